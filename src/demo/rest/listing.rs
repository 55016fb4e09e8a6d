//! `messages.list` and `threads.list`.

use serde_json::{Value, json};

use super::input::Input;
use super::mail::{reference, thread_history_id};
use super::payload::escaped_snippet;
use crate::demo::State;
use crate::demo::failure::Outcome;
use crate::demo::labels::{SPAM, TRASH};
use crate::demo::query::Query;
use crate::demo::quirks::{OpenPoint, Quirks};
use crate::demo::search::{Rows, Search};
use crate::demo::store::{Slot, Store};

/// Gmail's estimate for any listing that has more pages.
const STUCK_ESTIMATE: usize = 201;

pub fn messages(state: &mut State, input: &Input) -> Outcome<Value> {
    list(state, input, Rows::Messages)
}

pub fn threads(state: &mut State, input: &Input) -> Outcome<Value> {
    list(state, input, Rows::Threads)
}

fn list(state: &State, input: &Input, rows: Rows) -> Outcome<Value> {
    let store = &state.store;
    let params = &input.params;
    let query = Query::parse(params.get("q").unwrap_or_default(), &store.labels)?;
    let includes_spam_and_trash = params.get("includeSpamTrash") == Some("true")
        || (state.controls.assumes(OpenPoint::QueryReachesSpamAndTrash)
            && query.names_spam_or_trash());
    let mut search = Search::new(state, query);
    search.rows = rows;
    search.required = store.labels.keys(&params.all("labelIds"))?;
    if !includes_spam_and_trash {
        search.excluded = vec![SPAM, TRASH];
        search.excluded.retain(|key| !search.required.contains(key));
    }
    let mut size = input.page_size(&state.controls)?;
    if state.controls.next_page_is_empty() {
        size = 0;
    }
    let page = search.page(params.get("pageToken"), size)?;

    // Gmail has nothing left to say when `fields` masks the estimate of an empty listing.
    let masks_estimate = params
        .get("fields")
        .is_some_and(|fields| !fields.contains("resultSizeEstimate"));
    if page.hits.is_empty() && page.next.is_none() && masks_estimate {
        return Ok(Value::Null);
    }
    let estimate = if page.next.is_some() {
        STUCK_ESTIMATE
    } else {
        page.hits.len()
    };
    let mut reply = json!({});
    let hits = page.hits.into_iter();
    match rows {
        Rows::Messages => reply["messages"] = hits.map(|slot| reference(store, slot)).collect(),
        Rows::Threads => reply["threads"] = hits.map(|slot| thread_row(store, slot)).collect(),
    }
    reply["nextPageToken"] = page.next.into();
    reply["resultSizeEstimate"] = estimate.into();
    Ok(reply)
}

fn thread_row(store: &Store, hit: Slot) -> Value {
    let thread = store.message(hit).thread;
    json!({
        "id": store.thread_id(thread),
        "snippet": escaped_snippet(&store.index(hit)),
        "historyId": thread_history_id(store, thread),
    })
}
