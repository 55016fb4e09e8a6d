//! Gmail's REST API: one table of methods, with their paths and prices.

mod history;
mod input;
mod listing;
mod mail;
mod payload;
mod settings;
#[cfg(test)]
mod tests;

use bytes::Bytes;
use serde_json::{Value, json};

use self::input::{Format, Input};
pub use self::mail::labelled;
pub use self::payload::{attachment_id, escaped_snippet};
use super::call::Call;
use super::call::Effect::{self, Changes, ChangesFilters, Forbidden, Reads, ReadsFilters};
use super::failure::{Failure, Outcome};
use super::wire::{Params, Reply, pruned};
use super::{Demo, State};

/// A reply of `Value::Null` is a 204.
type Handler = fn(&mut State, &Input) -> Outcome<Value>;

struct Method {
    name: &'static str,
    /// The verb and the path below `PATH_PREFIX`, where `*` stands for an id.
    pattern: &'static str,
    price: u32,
    effect: Effect,
    handler: Handler,
}

const fn method(
    name: &'static str,
    pattern: &'static str,
    price: u32,
    effect: Effect,
    handler: Handler,
) -> Method {
    Method {
        name,
        pattern,
        price,
        effect,
        handler,
    }
}

#[rustfmt::skip]
const METHODS: &[Method] = &[
    method("getProfile", "GET profile", 1, Reads, profile),
    method("messages.list", "GET messages", 5, Reads, listing::messages),
    method("messages.get", "GET messages/*", 20, Reads, mail::get_message),
    method("messages.modify", "POST messages/*/modify", 5, Changes, mail::modify_message),
    method("messages.batchModify", "POST messages/batchModify", 50, Changes, mail::batch_modify),
    method("attachments.get", "GET messages/*/attachments/*", 20, Reads, payload::get_attachment),
    method("threads.list", "GET threads", 10, Reads, listing::threads),
    method("threads.get", "GET threads/*", 40, Reads, mail::get_thread),
    method("threads.modify", "POST threads/*/modify", 10, Changes, mail::modify_thread),
    method("threads.trash", "POST threads/*/trash", 20, Changes, mail::trash_thread),
    method("threads.untrash", "POST threads/*/untrash", 10, Changes, mail::untrash_thread),
    method("history.list", "GET history", 2, Reads, history::list),
    method("labels.list", "GET labels", 1, Reads, settings::list_labels),
    method("labels.get", "GET labels/*", 1, Reads, settings::get_label),
    method("labels.create", "POST labels", 5, Changes, settings::create_label),
    method("labels.patch", "PATCH labels/*", 5, Changes, settings::patch_label),
    method("labels.update", "PUT labels/*", 5, Changes, settings::patch_label),
    method("labels.delete", "DELETE labels/*", 5, Changes, settings::delete_label),
    method("filters.list", "GET settings/filters", 1, ReadsFilters, settings::list_filters),
    method("filters.get", "GET settings/filters/*", 1, ReadsFilters, settings::get_filter),
    method("filters.create", "POST settings/filters", 5, ChangesFilters, settings::create_filter),
    method("filters.delete", "DELETE settings/filters/*", 5, ChangesFilters, settings::delete_filter),
];
/// Whatever is not in the table counts as forbidden, so no way of sending or deleting has to be foreseen.
const UNKNOWN: Method = method(
    "unknown",
    "",
    0,
    Forbidden,
    |_, _| Err(Failure::not_found()),
);
/// How many times its listed price a message or thread costs with its bodies.
const WITH_BODIES: u32 = 3;
pub const PATH_PREFIX: &str = "/gmail/v1/users/me/";

pub struct Route {
    handler: Handler,
    input: Input,
}

pub fn recognise(request: &http::Request<Bytes>) -> (Route, Call) {
    let (method, ids) = find_method(request).unwrap_or((&UNKNOWN, Vec::new()));
    let mut ids = ids.into_iter();
    let input = Input {
        id: ids.next().unwrap_or_default(),
        inner_id: ids.next().unwrap_or_default(),
        params: Params::parse(request.uri().query().unwrap_or_default().as_bytes()),
        body: serde_json::from_slice(request.body()).unwrap_or_default(),
    };
    let mut call = Call {
        method: method.name.into(),
        price: method.price,
        effect: method.effect,
    };
    if matches!(method.name, "messages.get" | "threads.get")
        && input.format().is_ok_and(Format::has_bodies)
    {
        call.price *= WITH_BODIES;
    }
    if !input.body["action"]["forward"].is_null() {
        call.effect = Forbidden;
    }
    (
        Route {
            handler: method.handler,
            input,
        },
        call,
    )
}

/// The method, and the ids in the request's path.
fn find_method(request: &http::Request<Bytes>) -> Option<(&'static Method, Vec<String>)> {
    if request.uri().host() != Some("gmail.googleapis.com") {
        return None;
    }
    let path = request.uri().path().strip_prefix(PATH_PREFIX)?;
    let line = format!("{} {path}", request.method());
    METHODS
        .iter()
        .find_map(|method| Some((method, match_pattern(method.pattern, &line)?)))
}

/// What each `*` stands for, if `line` fits the pattern.
fn match_pattern(pattern: &str, line: &str) -> Option<Vec<String>> {
    if pattern.split('/').count() != line.split('/').count() {
        return None;
    }
    let mut ids = Vec::new();
    for (wanted, found) in pattern.split('/').zip(line.split('/')) {
        if wanted == "*" {
            ids.push(found.into());
        } else if wanted != found {
            return None;
        }
    }
    Some(ids)
}

impl Route {
    pub(super) fn serve(&self, state: &mut State, request: &http::Request<Bytes>) -> Reply {
        if self.input.body.is_null() && !request.body().is_empty() {
            return Failure::new(400, "parseError", "Invalid JSON payload received.").into();
        }
        match (self.handler)(state, &self.input) {
            Ok(Value::Null) => Reply::no_content(),
            Ok(value) => Reply::json(200, &pruned(value)),
            Err(failure) => failure.into(),
        }
    }
}

fn profile(state: &mut State, _: &Input) -> Outcome<Value> {
    let store = &state.store;
    Ok(json!({
        "emailAddress": Demo::ADDRESS,
        "messagesTotal": store.messages().count(),
        "threadsTotal": store.threads().count(),
        "historyId": store.history.latest_id().to_string(),
    }))
}
