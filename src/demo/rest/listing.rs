//! `messages.list` and `threads.list`.

use serde_json::{Value, json};

use super::Input;
use super::mail::{reference, thread_history_id};
use super::payload::escaped_snippet;
use crate::demo::State;
use crate::demo::failure::Outcome;
use crate::demo::labels::{SPAM, TRASH};
use crate::demo::query::Query;
use crate::demo::search::Search;
use crate::demo::store::Slot;

/// Gmail's estimate for any listing that has more pages.
const STUCK_ESTIMATE: usize = 201;

pub fn messages(state: &mut State, input: &Input) -> Outcome<Value> {
    list(state, input, "messages", |slot| {
        reference(&state.store, slot)
    })
}

pub fn threads(state: &mut State, input: &Input) -> Outcome<Value> {
    let store = &state.store;
    list(state, input, "threads", |slot| {
        let thread = store.message(slot).thread;
        let snippet = escaped_snippet(&store.index(slot));
        json!({"id": store.id(thread), "snippet": snippet, "historyId": thread_history_id(store, thread)})
    })
}

fn list(state: &State, input: &Input, kind: &str, row: impl Fn(Slot) -> Value) -> Outcome<Value> {
    let (store, params) = (&state.store, &input.params);
    let mut search = Search::new(
        store,
        Query::parse(params.get("q").unwrap_or_default(), &store.labels)?,
    );
    search.required = store.labels.keys(&params.all("labelIds"))?;
    if params.get("includeSpamTrash") != Some("true") {
        search.excluded = [SPAM, TRASH]
            .into_iter()
            .filter(|key| !search.required.contains(key))
            .collect();
    }
    search.thread_index = (kind == "threads").then_some(&state.quirks.stale_unread);
    let page = search.page(params.get("pageToken"), input.page_size(state)?)?;
    // Gmail has nothing left to say when `fields` masks the estimate of an empty listing.
    if page.hits.is_empty()
        && params
            .get("fields")
            .is_some_and(|fields| !fields.contains("resultSizeEstimate"))
    {
        return Ok(Value::Null);
    }
    let estimate = if page.next.is_some() {
        STUCK_ESTIMATE
    } else {
        page.hits.len()
    };
    let mut reply = json!({kind: null, "nextPageToken": page.next, "resultSizeEstimate": estimate});
    reply[kind] = page.hits.into_iter().map(row).collect();
    Ok(reply)
}
