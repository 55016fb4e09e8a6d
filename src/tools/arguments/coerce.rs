//! Gives a value the type that its schema names. An error completes the words "has to be".

use serde_json::{Map, Value};

pub fn value(schema: &Value, given: Value) -> Result<Value, String> {
    match schema["type"].as_str() {
        Some("boolean") => boolean(&given)
            .map(Value::from)
            .ok_or("true or false".into()),
        Some("integer") => integer(schema, &given).map(Value::from),
        Some("array") => {
            let mut items = Vec::new();
            for item in list(schema, given)? {
                let item = value(&schema["items"], item)
                    .map_err(|wanted| format!("a list in which each item is {wanted}"))?;
                items.push(item);
            }
            Ok(items.into())
        }
        _ => text(schema, given).map(Value::from),
    }
}

pub fn boolean(given: &Value) -> Option<bool> {
    let word = match given {
        Value::String(text) => text.trim().to_ascii_lowercase(),
        other => other.to_string(),
    };
    match word.as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn integer(schema: &Value, given: &Value) -> Result<u64, String> {
    let min = schema["minimum"].as_u64().unwrap_or(0);
    let max = schema["maximum"].as_u64().unwrap_or(u32::MAX.into());
    let number = match given {
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    match number {
        Some(number) if number.fract() == 0.0 && (min as f64..=max as f64).contains(&number) => {
            Ok(number as u64)
        }
        _ => Err(format!("a whole number from {min} to {max}")),
    }
}

fn text(schema: &Value, given: Value) -> Result<String, String> {
    let text = match given {
        Value::String(text) => text,
        Value::Number(number) => number.to_string(),
        _ => return Err("text".to_owned()),
    };
    let choices = strings(&schema["enum"]);
    if !choices.is_empty() {
        return match choices
            .iter()
            .find(|choice| choice.eq_ignore_ascii_case(text.trim()))
        {
            Some(choice) => Ok((*choice).to_owned()),
            None => Err(format!("one of {}", choices.join(", "))),
        };
    }
    if schema.get("minLength").is_some() && text.trim().is_empty() {
        return Err("text that is not blank".to_owned());
    }
    Ok(text)
}

/// The items, not yet coerced themselves. A single value is a list of one.
pub fn list(schema: &Value, given: Value) -> Result<Vec<Value>, String> {
    let items = match given {
        Value::Array(items) => items,
        Value::String(text) => list_in_text(&schema["items"], text)?,
        single => vec![single],
    };
    let min = schema["minItems"].as_u64().unwrap_or(0);
    let count = items.len() as u64;
    match schema["maxItems"].as_u64() {
        Some(max) if !(min..=max).contains(&count) => {
            Err(format!("a list of {min} to {max} items"))
        }
        None if count < min => Err(format!("a list of {min} or more items")),
        _ => Ok(items),
    }
}

fn list_in_text(item_schema: &Value, text: String) -> Result<Vec<Value>, String> {
    if text.trim_start().starts_with('[') {
        if let Ok(items) = serde_json::from_str(&text) {
            return Ok(items);
        }
        // Some labels are named like "[Imap]/Sent", but a list that is only broken must not become a label.
        if text.contains(['"', '\'', ',']) || text.trim_end().ends_with(']') {
            return Err("a list in valid JSON".to_owned());
        }
    }
    // A comma can only be a separator between numbers or fixed words. In free text it may be part of a name.
    if item_schema["type"] == "integer" || item_schema.get("enum").is_some() {
        return Ok(text.split(',').map(Value::from).collect());
    }
    Ok(vec![text.into()])
}

pub fn object(given: Value) -> Option<Map<String, Value>> {
    match given {
        Value::Object(members) => Some(members),
        Value::String(text) => serde_json::from_str(&text).ok(),
        _ => None,
    }
}

/// The strings of a list in a schema, or none where the schema has no such list.
pub fn strings(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).collect()
}
