//! `history.list`.

use serde_json::{Value, json};

use super::input::Input;
use super::mail::reference;
use crate::demo::State;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::labels::LabelKey;
use crate::demo::store::{Change, Event, Store};

const TYPES: [&str; 4] = [
    "messageAdded",
    "messageDeleted",
    "labelAdded",
    "labelRemoved",
];

pub fn list(state: &mut State, input: &Input) -> Outcome<Value> {
    let store = &state.store;
    let params = &input.params;
    let start = params
        .get("pageToken")
        .or(params.get("startHistoryId"))
        .and_then(|start| start.parse().ok());
    let start = start.ok_or_else(|| Failure::invalid("Missing or invalid startHistoryId"))?;
    let asked = params.all("historyTypes");
    if !asked.iter().all(|kind| TYPES.contains(kind)) {
        return Err(Failure::invalid("Invalid value at 'history_types'"));
    }
    let types = if asked.is_empty() {
        &TYPES
    } else {
        asked.as_slice()
    };
    let labels = store.labels.keys(&params.all("labelId"))?;
    let concerns = |change: &Change, key| match &change.event {
        Event::Relabelled { before } if before.contains(key) => true,
        _ => change.labels.contains(key),
    };

    let mut records = store
        .history
        .since(start)?
        .filter(|(_, change)| labels.iter().all(|key| concerns(change, key)))
        .filter_map(|(id, change)| record(store, id, change, types));
    let page: Vec<Value> = records
        .by_ref()
        .take(input.page_size(&state.controls)?)
        .collect();
    let next = records.next().and(page.last()).map(|last| &last["id"]);
    Ok(
        json!({"history": page, "nextPageToken": next, "historyId": store.history.latest_id().to_string()}),
    )
}

/// `None` when the change is of none of the `types`.
fn record(store: &Store, id: u64, change: &Change, types: &[&str]) -> Option<Value> {
    let mut message = reference(store, change.message);
    let mut record = json!({"id": id.to_string(), "messages": [message]});
    message["labelIds"] = store.labels.ids(change.labels.iter()).into();
    let before = match &change.event {
        Event::Added => {
            record["messagesAdded"] = json!([{"message": message}]);
            return types.contains(&"messageAdded").then_some(record);
        }
        Event::Deleted => {
            record["messagesDeleted"] = json!([{"message": message}]);
            return types.contains(&"messageDeleted").then_some(record);
        }
        Event::Relabelled { before } => before,
    };

    let only_in = |set: &[LabelKey], other: &[LabelKey]| {
        store
            .labels
            .ids(set.iter().filter(|key| !other.contains(key)))
    };
    let added = only_in(&change.labels, before);
    let removed = only_in(before, &change.labels);
    let tells_added = types.contains(&"labelAdded") && !added.is_empty();
    let tells_removed = types.contains(&"labelRemoved") && !removed.is_empty();
    if tells_added {
        record["labelsAdded"] = json!([{"message": message, "labelIds": added}]);
    }
    if tells_removed {
        record["labelsRemoved"] = json!([{"message": message, "labelIds": removed}]);
    }
    (tells_added || tells_removed).then_some(record)
}
