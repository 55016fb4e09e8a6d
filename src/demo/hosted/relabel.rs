//! The hosted tools that change the labels of a thread or a message.

use serde_json::{Value, json};

use super::params::text;
use crate::demo::State;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::rest::labelled;
use crate::demo::store::Slot;
use crate::demo::wire::strings;

pub fn add(state: &mut State, arguments: &Value) -> Outcome<Value> {
    change(
        state,
        arguments,
        &ordinary_labels(&arguments["labelIds"])?,
        &[],
    )
}

pub fn remove(state: &mut State, arguments: &Value) -> Outcome<Value> {
    change(state, arguments, &[], &strings(&arguments["labelIds"]))
}

pub fn update(state: &mut State, arguments: &Value) -> Outcome<Value> {
    let add = ordinary_labels(&arguments["addLabelIds"])?;
    let remove = ordinary_labels(&arguments["removeLabelIds"])?;
    let store = &mut state.store;
    let slot = store.find_message(text(arguments, "messageId").unwrap_or_default())?;
    store.modify(&[slot], &add, &remove)?;
    let message = labelled(store, slot);
    Ok(json!({"messageId": message["id"], "labelIds": message["labelIds"]}))
}

pub fn trash(state: &mut State, arguments: &Value) -> Outcome<Value> {
    change(state, arguments, &["TRASH"], &[])
}

pub fn untrash(state: &mut State, arguments: &Value) -> Outcome<Value> {
    change(state, arguments, &[], &["TRASH"])
}

pub fn mark_spam(state: &mut State, arguments: &Value) -> Outcome<Value> {
    change(state, arguments, &["SPAM"], &[])
}

pub fn unmark_spam(state: &mut State, arguments: &Value) -> Outcome<Value> {
    change(state, arguments, &[], &["SPAM"])
}

/// Changes the thread or the message that the arguments name.
fn change(state: &mut State, arguments: &Value, add: &[&str], remove: &[&str]) -> Outcome<Value> {
    let store = &mut state.store;
    let slots: Vec<Slot> = match text(arguments, "threadId") {
        Some(thread) => store.members(store.find_thread(thread)?).collect(),
        None => vec![store.find_message(text(arguments, "messageId").unwrap_or_default())?],
    };
    store.modify(&slots, add, remove)?;
    Ok(json!({}))
}

fn ordinary_labels(ids: &Value) -> Outcome<Vec<&str>> {
    let ids = strings(ids);
    if ids.iter().any(|id| matches!(*id, "TRASH" | "SPAM")) {
        return Err(Failure::invalid("TRASH and SPAM have tools of their own."));
    }
    Ok(ids)
}
