//! JSON schemas in the plain dialect that every client accepts: no references, unions, constants or formats.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub fn input<T: JsonSchema>() -> Map<String, Value> {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize())
}

pub fn output<T: JsonSchema>() -> Map<String, Value> {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

pub fn into_object(value: Value) -> Map<String, Value> {
    if let Value::Object(members) = value {
        members
    } else {
        Map::new()
    }
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Map<String, Value> {
    settings.inline_subschemas = true;
    let mut schema = into_object(
        settings
            .into_generator()
            .into_root_schema_for::<T>()
            .to_value(),
    );
    schema.shift_remove("description");
    schema.entry("properties").or_insert(json!({}));
    flatten(&mut schema, false);
    schema
}

/// An optional field is left out rather than null, so only a required one keeps `null` among its types.
fn flatten(schema: &mut Map<String, Value>, required: bool) {
    schema.retain(|key, value| match key.as_str() {
        "$schema" | "title" | "format" | "uniqueItems" => false,
        "minimum" => *value != 0,
        "default" => !value.is_null(),
        _ => true,
    });
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if !required {
        drop_null(schema);
    }
    let required = schema.get("required").cloned().unwrap_or_default();
    for (name, property) in schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        let is_required = required
            .as_array()
            .is_some_and(|names| names.iter().any(|other| other == name));
        property
            .as_object_mut()
            .into_iter()
            .for_each(|property| flatten(property, is_required));
    }
    schema
        .get_mut("items")
        .and_then(Value::as_object_mut)
        .into_iter()
        .for_each(|items| flatten(items, false));
}

fn drop_null(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(only) = types.iter().find(|kind| *kind != "null").cloned()
    {
        schema.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}
