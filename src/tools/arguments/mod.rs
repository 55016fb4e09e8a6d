//! Fits arguments, as clients and models really send them, to a tool's schema.

mod coerce;
mod names;
mod restraint;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value};

use self::names::lookalike;
use self::restraint::Restraint;
use crate::error::{Error, Result, quoted};

/// n8n sends this in every call, along with any field of the workflow's item.
const N8N_MARKER: &str = "toolCallId";

type Object = Map<String, Value>;

/// What the tool that takes the arguments may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Reads,
    Changes,
}

/// Which unknown arguments are refused, besides those that resemble a real one. The rest are
/// ignored, since clients add arguments of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Refuse {
    Nothing,
    Previews,
    Restraints,
    Everything,
}

/// The arguments in the schema's own types, and the names of those that were ignored.
pub fn fit(schema: &Object, given: Object, access: Access) -> Result<(Object, Vec<String>)> {
    let refuse = if access == Access::Reads {
        Refuse::Nothing
    } else if given.get(N8N_MARKER).is_some_and(|id| !id.is_null()) {
        Refuse::Previews
    } else {
        Refuse::Restraints
    };
    fit_object(&schema.clone().into(), given, refuse)
}

fn fit_object(schema: &Value, given: Object, refuse: Refuse) -> Result<(Object, Vec<String>)> {
    let required = coerce::strings(&schema["required"]);
    let mut fitted = Map::new();
    let mut ignored = Vec::new();
    for (name, value) in given {
        if value.is_null() {
            continue;
        }
        let Some(property) = schema["properties"].get(&name) else {
            check_unknown(schema, &name, &value, refuse)?;
            ignored.push(name);
            continue;
        };
        // Models fill in an optional token or cursor with an empty string.
        let may_be_unset =
            property.get("minLength").is_none() && !required.contains(&name.as_str());
        if value == "" && may_be_unset {
            continue;
        }
        let value = fit_value(&name, property, value)?;
        fitted.insert(name, value);
    }
    match required.iter().find(|name| !fitted.contains_key(**name)) {
        Some(missing) => Err(Error::invalid(format!(
            "The argument {missing} is missing. Give it and call again."
        ))),
        None => Ok((fitted, ignored)),
    }
}

fn fit_value(name: &str, property: &Value, value: Value) -> Result<Value> {
    let unfit = |wanted| Error::invalid(format!("The argument {name} has to be {wanted}."));
    let item_schema = &property["items"];
    if item_schema["type"] != "object" {
        return coerce::value(property, value).map_err(unfit);
    }
    let mut objects = Vec::new();
    for item in coerce::list(property, value).map_err(unfit)? {
        let object = fit_item(item_schema, item).map_err(|error| {
            // A list of objects is named by a plural, such as `steps`.
            let noun = name.strip_suffix('s').unwrap_or(name);
            Error::invalid(format!("In {noun} {}: {error}", objects.len() + 1))
        })?;
        objects.push(Value::Object(object));
    }
    Ok(objects.into())
}

/// No client adds anything this deep, so every unknown name is the caller's own mistake.
fn fit_item(schema: &Value, item: Value) -> Result<Object> {
    let Some(given) = coerce::object(item) else {
        return Err(Error::invalid(format!(
            "It has to be an object, with arguments out of: {}.",
            known_names(schema).join(", ")
        )));
    };
    let (fitted, _) = fit_object(schema, given, Refuse::Everything)?;
    Ok(fitted)
}

fn check_unknown(schema: &Value, name: &str, value: &Value, refuse: Refuse) -> Result<()> {
    let known = known_names(schema);
    let unknown = format!("There is no argument {}", quoted(name));
    if let Some(real) = lookalike(name, &known) {
        return Err(Error::invalid(format!("{unknown}. Use {real}.")));
    }
    let listed = known.join(", ");
    let message = match (refuse, Restraint::of(name, value)) {
        (Refuse::Everything, _) => format!("{unknown}. The arguments are: {listed}."),
        (Refuse::Previews | Refuse::Restraints, Some(Restraint::Preview)) => {
            if known.contains(&"dryRun") {
                format!(
                    "{unknown}, so nothing was done. Call it without that; to only see what would change, use dryRun."
                )
            } else {
                format!(
                    "This tool has no dry run, so nothing was done. Call it without {}.",
                    quoted(name)
                )
            }
        }
        (Refuse::Restraints, Some(Restraint::Narrowing)) => format!(
            "{unknown}, and ignoring it could change more than you meant, so nothing was done. The arguments are: {listed}."
        ),
        _ => return Ok(()),
    };
    Err(Error::invalid(message))
}

fn known_names(schema: &Value) -> Vec<&str> {
    match schema["properties"].as_object() {
        Some(properties) => properties.keys().map(String::as_str).collect(),
        None => Vec::new(),
    }
}
