//! The methods for labels and filters.

use serde_json::{Value, json};

use super::input::Input;
use crate::demo::State;
use crate::demo::counts;
use crate::demo::failure::Outcome;
use crate::demo::labels::{FIRST_USER, LabelKey, Labels};
use crate::demo::wire::merged;

fn label(labels: &Labels, key: LabelKey) -> Outcome<Value> {
    let label = labels.get(key)?;
    let kind = if key < FIRST_USER { "system" } else { "user" };
    Ok(merged(
        json!({"id": label.id, "name": label.name, "type": kind}),
        label.style.clone(),
    ))
}

pub fn list_labels(state: &mut State, _: &Input) -> Outcome<Value> {
    let labels = &state.store.labels;
    let listed = labels.iter().map(|(key, _)| label(labels, key));
    Ok(json!({"labels": listed.collect::<Outcome<Value>>()?}))
}

pub fn get_label(state: &mut State, input: &Input) -> Outcome<Value> {
    let key = state.store.labels.by_id(&input.id)?;
    let counts = counts::by_label(&state.store, |other| other == key)
        .remove(&key)
        .unwrap_or_default();
    Ok(merged(label(&state.store.labels, key)?, json!(counts)))
}

pub fn create_label(state: &mut State, input: &Input) -> Outcome<Value> {
    let key = state.store.labels.create(&input.body)?;
    label(&state.store.labels, key)
}

pub fn patch_label(state: &mut State, input: &Input) -> Outcome<Value> {
    let labels = &mut state.store.labels;
    let key = labels.by_id(&input.id)?;
    labels.patch(key, &input.body)?;
    label(labels, key)
}

pub fn delete_label(state: &mut State, input: &Input) -> Outcome<Value> {
    let key = state.store.labels.by_id(&input.id)?;
    state.store.delete_label(key)?;

    Ok(Value::Null)
}

pub fn list_filters(state: &mut State, _: &Input) -> Outcome<Value> {
    let filters = &state.store.filters;
    Ok(if filters.is_empty() {
        Value::Null
    } else {
        json!({"filter": filters})
    })
}

pub fn get_filter(state: &mut State, input: &Input) -> Outcome<Value> {
    Ok(state.store.filters[state.store.find_filter(&input.id)?].clone())
}

pub fn create_filter(state: &mut State, input: &Input) -> Outcome<Value> {
    state.store.create_filter(&input.body)
}

pub fn delete_filter(state: &mut State, input: &Input) -> Outcome<Value> {
    let place = state.store.find_filter(&input.id)?;
    state.store.filters.remove(place);
    Ok(Value::Null)
}
