//! The deny list and the allowlist for Gmail's REST API.

use bytes::Bytes;
use http::{Method, Request};
use percent_encoding::percent_decode_str;

use super::json::Json;
use super::{DRAFTS, Refusal, SENDS, Verdict, require, unlisted_call};
use crate::error::quoted;
use crate::tier::Tier;

pub const HOST: &str = "gmail.googleapis.com";
const ROOT: &str = "/gmail/v1/users/me/";

const READ_PARAMETERS: [&str; 10] = [
    "format",
    "historyTypes",
    "includeSpamTrash",
    "labelId",
    "labelIds",
    "maxResults",
    "metadataHeaders",
    "pageToken",
    "q",
    "startHistoryId",
];
const RELABEL_FIELDS: &[&str] = &["ids", "addLabelIds", "removeLabelIds"];
const LABEL_FIELDS: &[&str] = &[
    "id",
    "name",
    "color",
    "labelListVisibility",
    "messageListVisibility",
];
const FILTER_FIELDS: &[&str] = &["id", "criteria", "action"];

/// Reads the path as loosely as any server might, on any host, so that it holds even if the allowlist is wrong.
pub fn deny(request: &Request<Bytes>) -> Verdict {
    let path = percent_decode_str(request.uri().path())
        .decode_utf8_lossy()
        .to_lowercase();
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\', ':', ';']) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    let call = segments
        .iter()
        .position(|segment| *segment == "users")
        .and_then(|users| segments.get(users + 2..));
    Err(
        match (request.method().as_str(), call.unwrap_or_default()) {
            (_, ["messages" | "drafts", "send", ..]) => SENDS,
            (_, ["drafts", ..]) => DRAFTS,
            (_, ["messages", "import" | "insert", ..]) | ("POST" | "PUT", ["messages"]) => {
                Refusal::Never("puts mail into the mailbox")
            }
            (_, ["messages", "batchdelete", ..]) | ("DELETE", ["messages" | "threads", ..]) => {
                Refusal::Never("deletes mail for good")
            }
            (_, ["settings", branch, ..]) if *branch != "filters" => {
                Refusal::Never("touches any setting but filters")
            }
            _ if matches!(segments.first(), Some(&("upload" | "resumable" | "batch"))) => {
                Refusal::Never("uploads or batches requests")
            }
            _ => return Ok(()),
        },
    )
}

/// Takes the path exactly as written, and returns the tier that the call belongs to.
pub fn allow(request: &Request<Bytes>) -> Verdict<Tier> {
    let segments: Vec<_> = request
        .uri()
        .path()
        .strip_prefix(ROOT)
        .unwrap_or_default()
        .split('/')
        .collect();
    let (tier, fields) = match (request.method().as_str(), segments.as_slice()) {
        _ if !segments.iter().all(|segment| is_plain(segment)) => {
            return Err(unlisted_call(request));
        }
        (
            "GET",
            ["profile" | "history"]
            | ["messages" | "threads" | "labels"]
            | ["messages" | "threads" | "labels", _]
            | ["messages", _, "attachments", _]
            | ["settings", "filters"],
        ) => (Tier::Read, None),
        ("POST", ["messages", "batchModify"] | ["messages" | "threads", _, "modify"]) => {
            (Tier::Manage, Some(RELABEL_FIELDS))
        }
        ("POST", ["threads", _, "trash" | "untrash"]) => (Tier::Manage, Some([].as_slice())),
        ("POST", ["labels"]) | ("PATCH", ["labels", _]) => (Tier::Manage, Some(LABEL_FIELDS)),
        ("DELETE", ["labels", _]) => (Tier::Manage, None),
        ("POST", ["settings", "filters"]) => (Tier::Filters, Some(FILTER_FIELDS)),
        ("DELETE", ["settings", "filters", _]) => (Tier::Filters, None),
        _ => return Err(unlisted_call(request)),
    };
    allow_query(request)?;
    if !request.body().is_empty() {
        let fields =
            fields.ok_or_else(|| Refusal::Unlisted(format!("a body with {}", request.method())))?;
        let body = Json::of(request)?;
        body.allow_fields(fields)?;
        body.allow_filter_action()?;
    }
    Ok(tier)
}

fn is_plain(segment: &str) -> bool {
    !segment.is_empty()
        && segment
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_=".contains(&byte))
}

/// Google takes a method, an upload or a body's fields from the query too, so only known parameters pass.
fn allow_query(request: &Request<Bytes>) -> Verdict {
    let query = request.uri().query().unwrap_or_default();
    require(!query.contains(';'), || {
        "a bare semicolon in a query".into()
    })?;
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        let listed = match &*name {
            "fields" | "prettyPrint" => true,
            "alt" => value == "json",
            name => request.method() == Method::GET && READ_PARAMETERS.contains(&name),
        };
        require(listed, || format!("the parameter {}", quoted(&name)))?;
    }
    Ok(())
}
