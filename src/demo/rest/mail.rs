//! Fetching and relabelling messages and threads.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use serde_json::{Value, json};

use super::input::{Format, Input};
use super::payload;
use crate::demo::State;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::quirks::{OpenPoint, Quirks};
use crate::demo::store::{Slot, Store};
use crate::demo::wire::strings;

const MAX_BATCH_IDS: usize = 1_000;

pub fn reference(store: &Store, slot: Slot) -> Value {
    json!({"id": store.id(slot), "threadId": store.thread_id(slot)})
}

pub fn labelled(store: &Store, slot: Slot) -> Value {
    let mut message = reference(store, slot);
    message["labelIds"] = store.labels.ids(store.message(slot).labels.iter()).into();
    message
}

pub fn thread_history_id(store: &Store, thread: Slot) -> Option<String> {
    store
        .members(thread)
        .map(|slot| store.message(slot).history_id)
        .max()
        .map(|id| id.to_string())
}

fn fetched(state: &State, slot: Slot, input: &Input) -> Outcome<Value> {
    let store = &state.store;
    let index = store.index(slot);
    let mut message = labelled(store, slot);
    message["snippet"] = payload::escaped_snippet(&index).into();
    match input.format()? {
        Format::Minimal => {}
        Format::Metadata => {
            message["payload"] =
                payload::metadata(&store.outline(slot), &input.params.all("metadataHeaders"));
        }
        Format::Full => {
            message["payload"] =
                payload::full(&store.bytes(slot), store.message(slot).id, state.fetches)
        }
        Format::Raw => message["raw"] = URL_SAFE.encode(store.bytes(slot)).into(),
    }
    message["sizeEstimate"] = index.size.into();
    message["historyId"] = store.message(slot).history_id.to_string().into();
    message["internalDate"] = state
        .controls
        .internal_date(store.message(slot).times)
        .to_string()
        .into();
    Ok(message)
}

pub fn get_message(state: &mut State, input: &Input) -> Outcome<Value> {
    state.fetches += 1;
    fetched(state, state.store.find_message(&input.id)?, input)
}

pub fn get_thread(state: &mut State, input: &Input) -> Outcome<Value> {
    if input.format()? == Format::Raw {
        return Err(Failure::invalid("Invalid value at 'format'"));
    }
    state.fetches += 1;
    let store = &state.store;
    let thread = store.find_thread(&input.id)?;
    let mut reply =
        json!({"id": store.thread_id(thread), "historyId": thread_history_id(store, thread)});
    reply["messages"] = store
        .members(thread)
        .map(|slot| fetched(state, slot, input))
        .collect::<Outcome<_>>()?;
    Ok(reply)
}

pub fn modify_message(state: &mut State, input: &Input) -> Outcome<Value> {
    let slot = state.store.find_message(&input.id)?;
    state
        .store
        .modify(&[slot], &input.labels_to_add(), &input.labels_to_remove())?;

    Ok(labelled(&state.store, slot))
}

pub fn batch_modify(state: &mut State, input: &Input) -> Outcome<Value> {
    let ids = strings(&input.body["ids"]);
    if !(1..=MAX_BATCH_IDS).contains(&ids.len()) {
        return Err(Failure::invalid(
            "The number of ids must be between 1 and 1000",
        ));
    }
    let mut slots = Vec::new();
    for id in ids {
        match state.store.find_message(id) {
            Ok(slot) => slots.push(slot),
            // Gmail skips an unknown id in silence.
            Err(Failure { status: 404, .. }) => {}
            Err(failure) => return Err(failure),
        }
    }
    let mut add = input.labels_to_add();
    let mut remove = input.labels_to_remove();
    if state.controls.assumes(OpenPoint::BatchIgnoresTrash)
        && add.iter().chain(&remove).any(|id| *id == "TRASH")
    {
        add.retain(|id| *id != "TRASH");
        remove.retain(|id| *id != "TRASH");
        if add.is_empty() && remove.is_empty() {
            return Ok(Value::Null);
        }
    }
    state.store.modify(&slots, &add, &remove)?;
    Ok(Value::Null)
}

pub fn modify_thread(state: &mut State, input: &Input) -> Outcome<Value> {
    change_thread(
        &mut state.store,
        &input.id,
        &input.labels_to_add(),
        &input.labels_to_remove(),
    )
}

pub fn trash_thread(state: &mut State, input: &Input) -> Outcome<Value> {
    change_thread(&mut state.store, &input.id, &["TRASH"], &[])
}

pub fn untrash_thread(state: &mut State, input: &Input) -> Outcome<Value> {
    change_thread(&mut state.store, &input.id, &[], &["TRASH"])
}

fn change_thread(store: &mut Store, id: &str, add: &[&str], remove: &[&str]) -> Outcome<Value> {
    let members: Vec<Slot> = store.members(store.find_thread(id)?).collect();
    store.modify(&members, add, remove)?;
    let messages: Value = members.iter().map(|slot| labelled(store, *slot)).collect();
    Ok(json!({"id": id, "messages": messages}))
}
