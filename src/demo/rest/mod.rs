//! Gmail's REST API: one table of methods, with their paths and prices.

mod history;
mod listing;
mod mail;
mod payload;
mod settings;

use bytes::Bytes;
use serde_json::{Value, json};

pub use self::mail::labelled;
pub use self::payload::{attachment_id, escaped_snippet};
use super::failure::{Failure, Outcome};
use super::gate::Call;
use super::oauth::Effect::{self, Changes, ChangesFilters, Forbidden, Reads, ReadsFilters};
use super::wire::{Params, Reply, pruned};
use super::{Demo, State};

/// A reply of `Value::Null` is a 204.
type Handler = fn(&mut State, &Input) -> Outcome<Value>;

/// Name, verb and path, price in units, effect, handler. `*` in a path is an id.
const METHODS: &[(&str, &str, u32, Effect, Handler)] = &[
    ("getProfile", "GET profile", 1, Reads, profile),
    ("messages.list", "GET messages", 5, Reads, listing::messages),
    (
        "messages.get",
        "GET messages/*",
        20,
        Reads,
        mail::get_message,
    ),
    (
        "messages.modify",
        "POST messages/*/modify",
        5,
        Changes,
        mail::modify_message,
    ),
    (
        "messages.batchModify",
        "POST messages/batchModify",
        50,
        Changes,
        mail::batch_modify,
    ),
    (
        "attachments.get",
        "GET messages/*/attachments/*",
        20,
        Reads,
        payload::get_attachment,
    ),
    ("threads.list", "GET threads", 10, Reads, listing::threads),
    ("threads.get", "GET threads/*", 40, Reads, mail::get_thread),
    (
        "threads.modify",
        "POST threads/*/modify",
        10,
        Changes,
        mail::modify_thread,
    ),
    (
        "threads.trash",
        "POST threads/*/trash",
        20,
        Changes,
        mail::trash_thread,
    ),
    (
        "threads.untrash",
        "POST threads/*/untrash",
        10,
        Changes,
        mail::untrash_thread,
    ),
    ("history.list", "GET history", 2, Reads, history::list),
    ("labels.list", "GET labels", 1, Reads, settings::list_labels),
    ("labels.get", "GET labels/*", 1, Reads, settings::get_label),
    (
        "labels.create",
        "POST labels",
        5,
        Changes,
        settings::create_label,
    ),
    (
        "labels.patch",
        "PATCH labels/*",
        5,
        Changes,
        settings::patch_label,
    ),
    (
        "labels.update",
        "PUT labels/*",
        5,
        Changes,
        settings::patch_label,
    ),
    (
        "labels.delete",
        "DELETE labels/*",
        5,
        Changes,
        settings::delete_label,
    ),
    (
        "filters.list",
        "GET settings/filters",
        1,
        ReadsFilters,
        settings::list_filters,
    ),
    (
        "filters.get",
        "GET settings/filters/*",
        1,
        ReadsFilters,
        settings::get_filter,
    ),
    (
        "filters.create",
        "POST settings/filters",
        5,
        ChangesFilters,
        settings::create_filter,
    ),
    (
        "filters.delete",
        "DELETE settings/filters/*",
        5,
        ChangesFilters,
        settings::delete_filter,
    ),
];
/// How many times its listed price a message or thread costs with its bodies.
const WITH_BODIES: u32 = 3;

pub struct Input {
    /// The first and second `*` of the path.
    id: String,
    inner_id: String,
    params: Params,
    /// Null when there is none, or it is no JSON.
    body: Value,
}

pub struct Route {
    handler: Handler,
    input: Input,
}

/// Whatever is not in the table counts as forbidden, so no way of sending or deleting has to be foreseen.
pub fn recognise(request: &http::Request<Bytes>) -> (Route, Call) {
    let uri = request.uri();
    let params = Params::parse(uri.query().unwrap_or_default().as_bytes());
    let body = serde_json::from_slice(request.body()).unwrap_or_default();
    let path = uri
        .path()
        .strip_prefix("/gmail/v1/users/me/")
        .filter(|_| uri.host() == Some("gmail.googleapis.com"));
    let line = format!("{} {}", request.method(), path.unwrap_or_default());
    let Some((&(method, _, price, effect, handler), ids)) = METHODS
        .iter()
        .find_map(|row| Some((row, ids(row.1, &line)?)))
    else {
        let input = Input {
            id: String::new(),
            inner_id: String::new(),
            params,
            body,
        };
        let target = format!("{} {uri}", request.method());
        let call = Call {
            method: "unknown".into(),
            target,
            price: 0,
            effect: Forbidden,
        };
        return (
            Route {
                handler: |_, _| Err(Failure::not_found()),
                input,
            },
            call,
        );
    };
    let mut ids = ids.into_iter().map(String::from);
    let input = Input {
        id: ids.next().unwrap_or_default(),
        inner_id: ids.next().unwrap_or_default(),
        params,
        body,
    };
    let has_bodies = matches!(method, "messages.get" | "threads.get")
        && input.format().is_ok_and(mail::Format::has_bodies);
    let call = Call {
        method: method.into(),
        target: format!("{}?{}", path.unwrap_or_default(), input.params.readable())
            .trim_end_matches('?')
            .into(),
        price: if has_bodies {
            price * WITH_BODIES
        } else {
            price
        },
        effect: if input.body["action"]["forward"].is_null() {
            effect
        } else {
            Forbidden
        },
    };
    (Route { handler, input }, call)
}

fn ids<'a>(pattern: &str, line: &'a str) -> Option<Vec<&'a str>> {
    let steps = || pattern.split('/').zip(line.split('/'));
    let fits = pattern.split('/').count() == line.split('/').count()
        && steps().all(|(wanted, found)| wanted == found || wanted == "*");
    fits.then(|| {
        steps()
            .filter(|(wanted, _)| *wanted == "*")
            .map(|(_, id)| id)
            .collect()
    })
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

impl Input {
    fn page_size(&self, state: &State) -> Outcome<usize> {
        let asked = self
            .params
            .get("maxResults")
            .map_or(Ok(100), str::parse::<usize>)
            .ok()
            .filter(|size| *size > 0);
        let asked = asked.ok_or_else(|| Failure::invalid("Invalid maxResults"))?;
        Ok(state.quirks.shortened(asked.min(500)))
    }
}

fn profile(state: &mut State, _: &Input) -> Outcome<Value> {
    let store = &state.store;
    Ok(json!({
        "emailAddress": Demo::ADDRESS,
        "messagesTotal": store.by_time.len(),
        "threadsTotal": store.threads().count(),
        "historyId": store.history_id().to_string(),
    }))
}
