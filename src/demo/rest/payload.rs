//! A message's MIME tree as Gmail serves it, and the parts that it keeps apart.

use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::input::Input;
use crate::demo::State;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::index::{Index, decoded_header};

use crate::mail::part::{Content, Part};
use crate::mail::{charset, raw};

const MAX_INLINE_BYTES: u64 = 1 << 20;
const ID_PREFIX: &str = "ANGjdJ";

pub fn escaped_snippet(index: &Index) -> String {
    html_escape::encode_double_quoted_attribute(&index.snippet).replace('\'', "&#39;")
}

/// All of them when none is `wanted` by name.
fn headers(part: &Part, wanted: &[&str]) -> Value {
    let is_wanted = |name: &str| {
        wanted.is_empty()
            || wanted
                .iter()
                .any(|wanted| wanted.eq_ignore_ascii_case(name))
    };
    let fields = part.headers.iter().filter(|(name, _)| is_wanted(name));
    fields
        .map(|(name, value)| json!({"name": name, "value": decoded_header(name, value)}))
        .collect()
}

pub fn metadata(message: &[u8], wanted: &[&str]) -> Value {
    let root = raw::parse(message);
    json!({"mimeType": root.mime_type, "headers": headers(&root, wanted)})
}

pub fn full(message: &[u8], id: u64, fetch: u64) -> Value {
    tree(&raw::parse(message), &|part| {
        attachment_id(id, &part.id, fetch)
    })
}

fn tree(part: &Part, id_of: &impl Fn(&Part) -> String) -> Value {
    let mut json =
        json!({"partId": part.id, "mimeType": part.mime_type, "filename": part.filename});
    json["headers"] = headers(part, &[]);
    json["body"] = json!({"size": 0});
    let children = || -> Value {
        part.children
            .iter()
            .map(|child| tree(child, id_of))
            .collect()
    };
    match part.mime_type.as_str() {
        "message/delivery-status" => json["parts"] = json!([delivery_report(part)]),
        // Attached mail that has no name cannot be fetched whole.
        "message/rfc822" if part.filename.is_empty() => json["parts"] = children(),
        "message/global" => json["body"] = body(part, id_of),
        _ => {
            json["body"] = body(part, id_of);
            json["parts"] = children();
        }
    }
    json
}

/// Gmail reads a bounce's report as if it were a message: the first block as headers, and the rest as text.
fn delivery_report(report: &Part) -> Value {
    let inner = raw::parse(charset::text_of(report).unwrap_or_default().as_bytes());
    let id = format!("{}.0", report.id);
    json!({
        "partId": id.trim_start_matches('.'),
        "mimeType": "text/plain",
        "filename": "",
        "headers": headers(&inner, &[]),
        "body": inline_body(&charset::text_of(&inner).unwrap_or_default()),
    })
}

fn body(part: &Part, id_of: &impl Fn(&Part) -> String) -> Value {
    let is_text = part.mime_type.starts_with("text/");
    let is_inline = is_text && part.filename.is_empty() && part.size <= MAX_INLINE_BYTES;
    if is_inline && let Some(text) = charset::text_of(part) {
        return inline_body(&text);
    }
    match part.content {
        Content::Empty => json!({"size": 0}),
        _ => json!({"attachmentId": id_of(part), "size": part.size}),
    }
}

fn inline_body(text: &str) -> Value {
    if text.is_empty() {
        return json!({"size": 0});
    }
    json!({"size": text.len(), "data": URL_SAFE.encode(text)})
}

/// As long as Gmail's, since that is a real cost to a model. It names its part, so every earlier one still works.
pub fn attachment_id(message: u64, part: &str, fetch: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(fetch);
    let filler: String = (0..240).map(|_| rng.alphanumeric()).collect();
    format!(
        "{ID_PREFIX}{}",
        URL_SAFE_NO_PAD.encode(format!("{filler} {message} {part}"))
    )
}

fn part_named_by(id: &str, message: u64) -> Option<String> {
    let decoded = URL_SAFE_NO_PAD.decode(id.strip_prefix(ID_PREFIX)?).ok()?;
    let (_filler, names) = str::from_utf8(&decoded).ok()?.split_once(' ')?;
    let part = names.strip_prefix(&format!("{message} "))?;
    Some(part.into())
}

fn find<'a>(part: &'a Part, id: &str) -> Option<&'a Part> {
    if part.id == id {
        Some(part)
    } else {
        part.children.iter().find_map(|child| find(child, id))
    }
}

pub fn get_attachment(state: &mut State, input: &Input) -> Outcome<Value> {
    let message = state.store.find_message(&input.id)?;
    let root = raw::parse(&state.store.bytes(message));
    let part = part_named_by(&input.inner_id, state.store.message(message).id)
        .and_then(|id| find(&root, &id));
    let bytes = match part.map(|part| &part.content) {
        Some(Content::Original(bytes)) => bytes,
        Some(Content::Unreadable(reason)) => return Err(Failure::invalid(reason)),
        _ => return Err(Failure::invalid("Invalid attachment token")),
    };
    let mut reply = json!({"size": bytes.len()});
    reply["data"] = URL_SAFE_NO_PAD.encode(bytes).into();
    Ok(reply)
}
