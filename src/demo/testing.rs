//! Helpers that meet the stand-in as a client does, over HTTP.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT;
pub use bytes::Bytes;
pub use futures::FutureExt;
pub use serde_json::{Value, json};

pub use super::Demo;
pub use super::controls::{Added, Delivery, Fault, Mail, OpenPoint, Verdict};

pub fn note(subject: &str) -> Mail {
    Mail::new("Ann Lee <ann@lee.example>", subject).text("Hello.")
}

/// `line` is a verb and a path below `users/me/`.
pub fn request(line: &str, body: &Value) -> http::Request<Bytes> {
    let (verb, path) = line.split_once(' ').unwrap();
    let uri = format!("https://gmail.googleapis.com/gmail/v1/users/me/{path}");
    let body = if body.is_null() {
        Bytes::new()
    } else {
        body.to_string().into()
    };
    http::Request::builder()
        .method(verb)
        .uri(uri)
        .header("authorization", "Bearer any")
        .body(body)
        .unwrap()
}

/// With no latency, a reply is ready at once.
pub fn exchange(demo: &Demo, request: http::Request<Bytes>) -> http::Response<Bytes> {
    demo.respond(request).now_or_never().unwrap().unwrap()
}

pub fn parsed(response: &http::Response<Bytes>) -> (u16, Value) {
    (
        response.status().as_u16(),
        serde_json::from_slice(response.body()).unwrap_or_default(),
    )
}

pub fn call(demo: &Demo, line: &str, body: Value) -> (u16, Value) {
    parsed(&exchange(demo, request(line, &body)))
}

pub fn get(demo: &Demo, path: &str) -> Value {
    let (status, body) = call(demo, &format!("GET {path}"), Value::Null);
    assert!(status < 300, "{path}: {body}");
    body
}

pub fn refusal((status, body): (u16, Value)) -> String {
    format!(
        "{status} {}",
        body["error"]["errors"][0]["reason"]
            .as_str()
            .unwrap_or_default()
    )
}

pub fn column(list: &Value, member: &str) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| item[member].as_str().unwrap().to_owned())
        .collect()
}

pub fn decoded(data: &Value) -> Vec<u8> {
    URL_SAFE_PAD_INDIFFERENT
        .decode(data.as_str().unwrap())
        .unwrap()
}

pub fn header(message: &Value, name: &str) -> String {
    let found = message["payload"]["headers"]
        .as_array()
        .unwrap()
        .iter()
        .find(|header| header["name"] == name);
    found
        .and_then(|header| header["value"].as_str())
        .unwrap_or_default()
        .to_owned()
}
