//! `history.list`.

use serde_json::{Value, json};

use super::Input;
use super::mail::reference;
use crate::demo::State;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::labels::Key;
use crate::demo::store::{Change, Store};

const TYPES: [&str; 4] = [
    "messageAdded",
    "messageDeleted",
    "labelAdded",
    "labelRemoved",
];

pub fn list(state: &mut State, input: &Input) -> Outcome<Value> {
    let (store, params) = (&state.store, &input.params);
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
    let concerns = |change: &Change, key| {
        change
            .before
            .iter()
            .chain([&change.after])
            .any(|set| set.contains(key))
    };
    let mut records = store
        .history_since(start)?
        .filter(|(_, change)| labels.iter().all(|key| concerns(change, key)))
        .filter_map(|(id, change)| record(store, id, change, types));
    let page: Vec<Value> = records.by_ref().take(input.page_size(state)?).collect();
    let next = records.next().and(page.last()).map(|last| &last["id"]);
    Ok(json!({"history": page, "nextPageToken": next, "historyId": store.history_id().to_string()}))
}

/// `None` when the change is of none of the `types`.
fn record(store: &Store, id: u64, change: &Change, types: &[&str]) -> Option<Value> {
    let mut message = reference(store, change.message);
    let mut record = json!({"id": id.to_string(), "messages": [message]});
    message["labelIds"] = store.labels.ids(change.after.iter()).into();
    let Some(before) = &change.before else {
        record["messagesAdded"] = json!([{"message": message}]);
        return types.contains(&"messageAdded").then_some(record);
    };
    let only_in = |set: &[Key], other: &[Key]| {
        store
            .labels
            .ids(set.iter().filter(|key| !other.contains(key)))
    };
    let differences = [
        ("labelAdded", "labelsAdded", only_in(&change.after, before)),
        (
            "labelRemoved",
            "labelsRemoved",
            only_in(before, &change.after),
        ),
    ];
    let mut is_wanted = false;
    for (_, member, ids) in differences
        .iter()
        .filter(|(kind, _, ids)| types.contains(kind) && !ids.is_empty())
    {
        record[member] = json!([{"message": message, "labelIds": ids}]);
        is_wanted = true;
    }
    is_wanted.then_some(record)
}
