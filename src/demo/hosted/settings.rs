//! The hosted tools for labels and filters.

use serde_json::{Value, json};

use super::tools::{page_size, text};
use crate::demo::State;
use crate::demo::counts;
use crate::demo::failure::{Failure, Outcome};
use crate::demo::labels::{FIRST_USER, Key, Labels};
use crate::demo::wire::{merged, strings};

fn label(labels: &Labels, key: Key) -> Outcome<Value> {
    let label = labels.get(key)?;
    let kind = if key < FIRST_USER { "SYSTEM" } else { "USER" };
    Ok(
        json!({"labelId": label.id, "name": label.name, "labelType": kind, "colorPreset": label.preset}),
    )
}

pub fn list_labels(state: &mut State, _: &Value) -> Outcome<Value> {
    let (labels, mut counts) = (
        &state.store.labels,
        counts::by_label(&state.store, |_| true),
    );
    let counted = |(key, _)| {
        Ok(merged(
            label(labels, key)?,
            json!(counts.remove(&key).unwrap_or_default()),
        ))
    };
    Ok(json!({"labels": labels.iter().map(counted).collect::<Outcome<Value>>()?}))
}

pub fn create_label(state: &mut State, given: &Value) -> Outcome<Value> {
    let created = write_label(&mut state.store.labels, given, Labels::create)?;
    if given["autoCreateParentLabels"] != false {
        let name = text(given, "displayName").unwrap_or_default();
        for (end, _) in name.match_indices('/').filter(|(end, _)| *end > 0) {
            state.store.labels.ensure(&name[..end]);
        }
    }
    Ok(created)
}

pub fn update_label(state: &mut State, given: &Value) -> Outcome<Value> {
    let key = state
        .store
        .labels
        .by_id(text(given, "labelId").unwrap_or_default())?;
    write_label(&mut state.store.labels, given, |labels, fields| {
        labels.patch(key, fields).map(|()| key)
    })
}

/// `write` takes the label's fields as REST has them.
fn write_label(
    labels: &mut Labels,
    given: &Value,
    write: impl Fn(&mut Labels, &Value) -> Outcome<Key>,
) -> Outcome<Value> {
    let preset = text(given, "colorPreset");
    if preset.is_some_and(|preset| !preset.starts_with("LABEL_COLOR_PRESET_")) {
        return Err(Failure::invalid("Invalid value at 'colorPreset'"));
    }
    // How this server spells visibilities is not documented, so any value that speaks of hiding hides.
    let visibility = |name, hidden, shown| {
        text(given, name).map(|value| {
            if value.to_lowercase().contains("hide") {
                hidden
            } else {
                shown
            }
        })
    };
    let fields = json!({
        "name": given["displayName"],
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

pub fn list_filters(state: &mut State, given: &Value) -> Outcome<Value> {
    let start = text(given, "pageToken")
        .map_or(Ok(0), str::parse)
        .map_err(|_| Failure::invalid("Invalid pageToken"))?;
    let filters = &state.store.filters;
    let page: Vec<Value> = filters
        .iter()
        .skip(start)
        .take(page_size(state, given)?)
        .map(filter)
        .collect();
    let next = Some(start + page.len()).filter(|next| *next < filters.len());
    Ok(json!({"filters": page, "nextPageToken": next.map(|next| next.to_string())}))
}

pub fn create_filter(state: &mut State, given: &Value) -> Outcome<Value> {
    let asked = &given["criteria"];
    let words = |name| Some(strings(&asked[name]).join(" ")).filter(|words| !words.is_empty());
    let (wanted, unwanted) = (words("containWords"), words("doesNotContainWords"));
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
        .create_filter(&json!({"criteria": criteria, "action": given["action"]}))
        .map(|stored| filter(&stored))
}
