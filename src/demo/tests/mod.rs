//! The stand-in as a client meets it, over HTTP.

mod gate;
mod hosted;
mod load;
mod rest;
mod sample;
mod search;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT;
use bytes::Bytes;
use futures::FutureExt;
use serde_json::{Value, json};

use super::{Added, Delivery, Demo, Fault, Mail, Verdict};

fn note(subject: &str) -> Mail {
    Mail::new("Ann Lee <ann@lee.example>", subject).text("Hello.")
}

/// `line` is a verb and a path below `users/me/`.
fn request(line: &str, body: &Value) -> http::Request<Bytes> {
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
fn exchange(demo: &Demo, request: http::Request<Bytes>) -> http::Response<Bytes> {
    demo.respond(request).now_or_never().unwrap().unwrap()
}

fn parsed(response: &http::Response<Bytes>) -> (u16, Value) {
    (
        response.status().as_u16(),
        serde_json::from_slice(response.body()).unwrap_or_default(),
    )
}

fn call(demo: &Demo, line: &str, body: Value) -> (u16, Value) {
    parsed(&exchange(demo, request(line, &body)))
}

fn get(demo: &Demo, path: &str) -> Value {
    let (status, body) = call(demo, &format!("GET {path}"), Value::Null);
    assert!(status < 300, "{path}: {body}");
    body
}

fn refusal((status, body): (u16, Value)) -> String {
    format!(
        "{status} {}",
        body["error"]["errors"][0]["reason"]
            .as_str()
            .unwrap_or_default()
    )
}

fn column(list: &Value, member: &str) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| item[member].as_str().unwrap().to_owned())
        .collect()
}

fn decoded(data: &Value) -> Vec<u8> {
    URL_SAFE_PAD_INDIFFERENT
        .decode(data.as_str().unwrap())
        .unwrap()
}

fn header(message: &Value, name: &str) -> String {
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
