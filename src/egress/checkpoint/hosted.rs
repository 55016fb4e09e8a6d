//! The deny list and the allowlist for Google's MCP server, where one URL does everything and the body says what.

use bytes::Bytes;
use http::{Method, Request};

use super::json::Json;
use super::{DRAFTS, FORWARDS, Refusal, SENDS, Verdict, header, require, unlisted_call};
use crate::error::quoted;
use crate::tier::Tier;

pub const HOST: &str = "gmailmcp.googleapis.com";

pub fn allow(request: &Request<Bytes>) -> Verdict<Tier> {
    if request.method() != Method::POST
        || request
            .uri()
            .path_and_query()
            .is_none_or(|target| target != "/mcp/v1")
    {
        return Err(unlisted_call(request));
    }
    let call = Json::of(request)?;
    let (method, params) = (call.get("method").text(), call.get("params"));
    let tool = params.get("name").text();
    for name in [tool, header(request, "mcp-name")].into_iter().flatten() {
        deny(name)?;
    }

    call.allow_fields(&["jsonrpc", "id", "method", "params"])?;
    params.allow_fields(&[
        "_meta",
        "name",
        "arguments",
        "cursor",
        "requestState",
        "inputResponses",
    ])?;
    params.get("arguments").allow_filter_action()?;
    // Google may route by the headers and act on the body, or the other way round.
    let agree = header(request, "mcp-method") == method && header(request, "mcp-name") == tool;
    require(agree, || {
        "an Mcp-Method or Mcp-Name header that differs from the body".into()
    })?;
    match (method.unwrap_or_default(), tool) {
        ("tools/list" | "server/discover", None) => Ok(Tier::Read),
        ("tools/call", Some(tool)) => tier_of(tool),
        (method, _) => Err(Refusal::Unlisted(format!(
            "this use of the method {}",
            quoted(method)
        ))),
    }
}

fn deny(tool: &str) -> Verdict {
    let tool = tool.to_lowercase();
    let denied = [
        ("send", SENDS),
        ("reply", SENDS),
        ("forward", FORWARDS),
        ("draft", DRAFTS),
    ];
    denied
        .into_iter()
        .find(|(word, _)| tool.contains(word))
        .map_or(Ok(()), |(_, refusal)| Err(refusal))
}

fn tier_of(tool: &str) -> Verdict<Tier> {
    match tool {
        "search_threads" | "get_thread" | "get_message" | "list_labels" | "list_filters" => {
            Ok(Tier::Read)
        }
        "create_label" | "update_label" | "update_message_labels" => Ok(Tier::Manage),
        "label_thread" | "unlabel_thread" | "label_message" | "unlabel_message" => Ok(Tier::Manage),
        "trash_thread" | "untrash_thread" | "mark_thread_spam" | "unmark_thread_spam" => {
            Ok(Tier::Manage)
        }
        "create_filter" => Ok(Tier::Filters),
        _ => Err(Refusal::Unlisted(format!("the tool {}", quoted(tool)))),
    }
}
