//! The hosted tools for labels and filters.

use serde_json::{Value, json};

use super::params::{page_size, text};
use crate::demo::State;
use crate::demo::counts;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::labels::{FIRST_USER, LabelKey, Labels};
use crate::demo::wire::{merged, strings};

fn label(labels: &Labels, key: LabelKey) -> Outcome<Value> {
    let label = labels.get(key)?;
    let kind = if key < FIRST_USER { "SYSTEM" } else { "USER" };
    Ok(
        json!({"labelId": label.id, "name": label.name, "labelType": kind, "colorPreset": label.preset}),
    )
}

pub fn list_labels(state: &mut State, _: &Value) -> Outcome<Value> {
    let labels = &state.store.labels;
    let mut counts = counts::by_label(&state.store, |_| true);
    let mut listed = Vec::new();
    for (key, _) in labels.iter() {
        let counts = counts.remove(&key).unwrap_or_default();
        listed.push(merged(label(labels, key)?, json!(counts)));
    }
    Ok(json!({"labels": listed}))
}

pub fn create_label(state: &mut State, arguments: &Value) -> Outcome<Value> {
    let created = write_label(&mut state.store.labels, arguments, Labels::create)?;
    if arguments["autoCreateParentLabels"] != false {
        let name = text(arguments, "displayName").unwrap_or_default();
        for (end, _) in name.match_indices('/').filter(|(end, _)| *end > 0) {
            state.store.labels.ensure(&name[..end]);
        }
    }
    Ok(created)
}

pub fn update_label(state: &mut State, arguments: &Value) -> Outcome<Value> {
    let key = state
        .store
        .labels
        .by_id(text(arguments, "labelId").unwrap_or_default())?;
    write_label(&mut state.store.labels, arguments, |labels, fields| {
        labels.patch(key, fields).map(|()| key)
    })
}

/// `write` takes the label's fields as REST has them.
fn write_label(
    labels: &mut Labels,
    arguments: &Value,
    write: impl Fn(&mut Labels, &Value) -> Outcome<LabelKey>,
) -> Outcome<Value> {
    let preset = text(arguments, "colorPreset");
    if preset.is_some_and(|preset| !preset.starts_with("LABEL_COLOR_PRESET_")) {
        return Err(Failure::invalid("Invalid value at 'colorPreset'"));
    }
    // How this server spells visibilities is not documented, so any value that speaks of hiding hides.
    let visibility = |name, hidden, shown| {
        text(arguments, name).map(|value| {
            if value.to_lowercase().contains("hide") {
                hidden
            } else {
                shown
            }
        })
    };
    let fields = json!({
        "name": arguments["displayName"],
        "labelListVisibility": visibility("labelListVisibility", "labelHide", "labelShow"),
        "messageListVisibility": visibility("messageListVisibility", "hide", "show"),
    });
    let key = write(labels, &fields)?;
    if let Some(preset) = preset {
        labels.set_preset(key, preset);
    }
    label(labels, key)
}

fn filter(stored: &Value) -> Value {
    let mut filter = stored.clone();
    if let Some(action) = filter["action"].as_object_mut() {
        action.remove("forward");
    }
    if let Some(criteria) = filter["criteria"].as_object_mut() {
        if let Some(Value::String(comparison)) = criteria.get_mut("sizeComparison") {
            comparison.make_ascii_uppercase();
        }
        if let Some(words) = criteria.remove("negatedQuery") {
            criteria.insert("doesNotContainWords".into(), json!([words]));
        }
    }
    filter
}

pub fn list_filters(state: &mut State, arguments: &Value) -> Outcome<Value> {
    let start = text(arguments, "pageToken")
        .map_or(Ok(0), str::parse)
        .map_err(|_| Failure::invalid("Invalid pageToken"))?;
    let filters = &state.store.filters;
    let page: Vec<Value> = filters
        .iter()
        .skip(start)
        .take(page_size(arguments, &state.controls)?)
        .map(filter)
        .collect();
    let end = start + page.len();
    let next = (end < filters.len()).then(|| end.to_string());
    Ok(json!({"filters": page, "nextPageToken": next}))
}

pub fn create_filter(state: &mut State, arguments: &Value) -> Outcome<Value> {
    let asked = &arguments["criteria"];
    let words = |name| Some(strings(&asked[name]).join(" ")).filter(|words| !words.is_empty());
    let wanted = words("containWords");
    let unwanted = words("doesNotContainWords");
    if text(asked, "query").is_some() && (wanted.is_some() || unwanted.is_some()) {
        return Err(Failure::invalid("Give either query or lists of words."));
    }
    let mut criteria = json!({
        "query": text(asked, "query").or(wanted.as_deref()),
        "negatedQuery": unwanted,
        "sizeComparison": text(asked, "sizeComparison").map(str::to_lowercase),
    });
    for name in ["from", "to", "subject", "hasAttachment", "size"] {
        criteria[name] = asked[name].clone();
    }
    state
        .store
        .create_filter(&json!({"criteria": criteria, "action": arguments["action"]}))
        .map(|stored| filter(&stored))
}
