//! Holds a result to its tool's output schema, as strict clients do.

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::World;

/// Every tool with its tier, as `tools/list` gives it.
pub static TOOLS: LazyLock<Vec<(&str, Value)>> = LazyLock::new(|| {
    let tools = World::new(&[]).server.tools();
    tools
        .into_iter()
        .map(|(tier, tool)| (tier, serde_json::to_value(tool).unwrap()))
        .collect()
});

pub fn assert_fits(name: &str, result: &Value) {
    let (_, tool) = TOOLS.iter().find(|(_, tool)| tool["name"] == name).unwrap();
    if let Err(fault) = check(&tool["outputSchema"], result) {
        panic!("{name} breaks its output schema: {fault}");
    }
}

/// A keyword that may be one value or a list of them.
pub fn one_or_many(keyword: &Value) -> &[Value] {
    match keyword {
        Value::Null => &[],
        Value::Array(values) => values,
        one => std::slice::from_ref(one),
    }
}

/// A field that the schema does not declare is a fault too.
fn check(schema: &Value, value: &Value) -> Result<(), String> {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let any = |keyword: &str, fits: &dyn Fn(&Value) -> bool| {
        schema[keyword].is_null() || one_or_many(&schema[keyword]).iter().any(fits)
    };
    let fits = any("type", &|wanted| wanted == kind)
        && ["enum", "const"]
            .iter()
            .all(|keyword| any(keyword, &|choice| choice == value))
        && ["anyOf", "oneOf"]
            .iter()
            .all(|keyword| any(keyword, &|branch| check(branch, value).is_ok()));
    if !fits {
        return Err(format!("{value} is not {schema}"));
    }
    let (Some(fields), Some(declared)) = (value.as_object(), schema["properties"].as_object())
    else {
        return value
            .as_array()
            .into_iter()
            .flatten()
            .try_for_each(|item| check(&schema["items"], item));
    };
    let mut required = one_or_many(&schema["required"])
        .iter()
        .filter_map(Value::as_str);
    if let Some(missing) = required.find(|name| !fields.contains_key(*name)) {
        return Err(format!("{missing} is missing"));
    }
    fields.iter().try_for_each(|(name, field)| {
        let schema = declared
            .get(name)
            .ok_or_else(|| format!("{name} is not declared"))?;
        check(schema, field).map_err(|fault| format!("{name}: {fault}"))
    })
}

#[test]
fn a_missing_mistyped_or_undeclared_field_is_noticed() {
    use serde_json::json;
    let schema = json!({"required": ["ids"], "properties": {"ids": {"type": "array", "items": {"type": "string"}}}});
    assert_eq!(check(&schema, &json!({"ids": ["a"]})), Ok(()));
    for wrong in [
        json!({}),
        json!({"ids": [1]}),
        json!({"ids": null}),
        json!({"ids": [], "more": true}),
    ] {
        assert!(check(&schema, &wrong).is_err(), "{wrong}");
    }
}
