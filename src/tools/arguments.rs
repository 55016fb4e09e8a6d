//! Fits arguments, as clients and models really send them, to a tool's schema.

use serde_json::{Map, Value};

use crate::error::{Error, Result, quoted};

/// The arguments in the schema's own types, and the names of those that were ignored.
pub fn fit(
    schema: &Map<String, Value>,
    given: Map<String, Value>,
    changes_things: bool,
) -> Result<(Map<String, Value>, Vec<String>)> {
    let none = Map::new();
    let properties = schema
        .get("properties")
        .and_then(Value::as_object)
        .unwrap_or(&none);
    let required = || {
        schema
            .get("required")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    };
    let (mut fitted, mut ignored) = (Map::new(), Vec::new());
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(property) = properties.get(&name) else {
            if let Some(real) = lookalike(&name, properties.keys().map(String::as_str)) {
                return Err(Error::invalid(format!(
                    "There is no argument {}. Use {real}.",
                    quoted(&name)
                )));
            }
            // Ignoring this one would make the very change that the caller only wanted to see.
            if changes_things
                && lookalike(&name, ["dryRun"].into_iter()).is_some()
                && value != false
            {
                return Err(Error::invalid(format!(
                    "This tool has no dry run, so nothing was done. Call it without {}.",
                    quoted(&name)
                )));
            }
            ignored.push(name);
            continue;
        };
        // Models fill in an optional token or cursor with an empty string.
        if value == ""
            && property.get("minLength").is_none()
            && required().all(|other| other != name)
        {
            continue;
        }
        let value = coerce(property, value)
            .map_err(|wanted| Error::invalid(format!("The argument {name} has to be {wanted}.")))?;
        fitted.insert(name, value);
    }
    match required().find(|name| !fitted.contains_key(*name)) {
        Some(missing) => Err(Error::invalid(format!(
            "The argument {missing} is missing. Give it and call again."
        ))),
        None => Ok((fitted, ignored)),
    }
}

/// The error completes "has to be".
fn coerce(property: &Value, value: Value) -> Result<Value, String> {
    let bound = |key: &str| property[key].as_u64();
    match (property["type"].as_str().unwrap_or_default(), value) {
        ("boolean", Value::Bool(flag)) => Ok(flag.into()),
        ("boolean", value) => {
            let text = value.as_str().map_or_else(
                || value.to_string(),
                |text| text.trim().to_ascii_lowercase(),
            );
            let known = [("true", true), ("1", true), ("false", false), ("0", false)]
                .into_iter()
                .find(|(word, _)| *word == text);
            known
                .map(|(_, flag)| flag.into())
                .ok_or_else(|| "true or false".to_owned())
        }
        ("integer", value) => {
            let (least, most) = (
                bound("minimum").unwrap_or(0),
                bound("maximum").unwrap_or(u32::MAX.into()),
            );
            let number = value
                .as_f64()
                .or_else(|| value.as_str()?.trim().parse().ok());
            let whole = number.filter(|number| {
                number.fract() == 0.0 && (least as f64..=most as f64).contains(number)
            });
            whole
                .map(|number| (number as u64).into())
                .ok_or_else(|| format!("a whole number from {least} to {most}"))
        }
        ("array", value) => {
            let items = match value {
                Value::Array(items) => items,
                Value::String(text) if text.trim_start().starts_with('[') => {
                    match serde_json::from_str(&text) {
                        Ok(items) => items,
                        // Some labels are named like "[Imap]/Sent", but a list that is only broken must not become a label.
                        Err(_)
                            if !text.contains(['"', '\'', ','])
                                && !text.trim_end().ends_with(']') =>
                        {
                            vec![text.into()]
                        }
                        Err(_) => return Err("a list in valid JSON".to_owned()),
                    }
                }
                single => vec![single],
            };
            let (least, most) = (
                bound("minItems").unwrap_or(0),
                bound("maxItems").unwrap_or(u64::MAX),
            );
            if !(least..=most).contains(&(items.len() as u64)) {
                return Err(format!("a list of {least} to {most} items"));
            }
            let item = |item| {
                coerce(&property["items"], item)
                    .map_err(|wanted| format!("a list in which each item is {wanted}"))
            };
            items.into_iter().map(item).collect()
        }
        (_, Value::Number(number)) => coerce(property, number.to_string().into()),
        (_, Value::String(text)) => match property["enum"].as_array() {
            Some(choices) => {
                let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
                let chosen = choices
                    .iter()
                    .find(|choice| choice.eq_ignore_ascii_case(text.trim()));
                chosen
                    .map(|choice| (*choice).into())
                    .ok_or_else(|| format!("one of {}", choices.join(", ")))
            }
            None if bound("minLength").is_some() && text.trim().is_empty() => {
                Err("text that is not blank".to_owned())
            }
            None => Ok(text.into()),
        },
        _ => Err("text".to_owned()),
    }
}

/// The real name that `name` is a misspelling or another style of, or that starts with the same words.
fn lookalike<'a>(name: &str, real: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 64;
    let given = words(name.get(..name.len().min(LONGEST_NAME))?);
    let distance = |real: &str| {
        let real = words(real);
        let (a, b) = (given.concat(), real.concat());
        let edits = strsim::damerau_levenshtein(&a, &b);
        let shares_start =
            !given.is_empty() && (given.starts_with(&real) || real.starts_with(&given));
        (edits <= a.len().min(b.len()) / 4 && edits <= 2 || shares_start).then_some(edits)
    };
    real.filter_map(|real| Some((distance(real)?, real)))
        .min()
        .map(|(_, real)| real)
}

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && after_lower) {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tools::CATALOG;
    use crate::tools::schema::into_object;

    fn fit_to(tool: &str, given: Value) -> Result<(Value, Vec<String>)> {
        let tool = CATALOG.iter().find(|row| row.name == tool).unwrap();
        fit(&tool.input_schema(), into_object(given), true)
            .map(|(fitted, ignored)| (fitted.into(), ignored))
    }

    #[test]
    fn values_that_arrive_as_strings_get_their_types() {
        let given = json!({"query": 2027, "add": "[\"A\", \"B\"]", "remove": "INBOX", "maxMessages": " 50", "dryRun": "True", "threadIds": null});
        let fitted = json!({"query": "2027", "add": ["A", "B"], "remove": ["INBOX"], "maxMessages": 50, "dryRun": true});
        assert_eq!(fit_to("bulk_modify", given).unwrap().0, fitted);
        assert_eq!(
            fit_to("search", json!({"query": "", "pageToken": ""}))
                .unwrap()
                .0,
            json!({"query": ""})
        );
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused_by_name() {
        for (name, value) in [
            ("maxMessages", json!(0)),
            ("maxMessages", json!(1.5)),
            ("dryRun", json!("maybe")),
            ("add", json!("['A']")),
            ("add", json!([{}])),
            ("query", json!(" ")),
        ] {
            assert!(
                fit_to("bulk_modify", json!({name: value}))
                    .unwrap_err()
                    .message
                    .contains(name),
                "{name}: {value}"
            );
        }
    }

    #[test]
    fn a_near_miss_is_refused_with_the_right_name() {
        for (wrong, right) in [
            ("dry_run", "dryRun"),
            ("DRYRUN", "dryRun"),
            ("dry", "dryRun"),
            ("maxMessage", "maxMessages"),
            ("addLabelIds", "add"),
            ("threadId", "threadIds"),
        ] {
            assert!(
                fit_to("bulk_modify", json!({wrong: true}))
                    .unwrap_err()
                    .message
                    .ends_with(&format!("Use {right}.")),
                "{wrong}"
            );
        }
    }

    #[test]
    fn what_a_client_adds_is_ignored_and_named() {
        assert_eq!(
            fit_to("create_filter", json!({"toolCallId": "x", "forward": "y"}))
                .unwrap()
                .1,
            ["toolCallId", "forward"]
        );
    }

    #[test]
    fn a_dry_run_of_a_tool_without_one_is_refused() {
        assert!(
            fit_to("trash", json!({"threadId": "a", "dryRun": true}))
                .unwrap_err()
                .message
                .contains("no dry run")
        );
    }
}
