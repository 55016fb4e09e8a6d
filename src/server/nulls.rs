//! Many clients write what is absent from a tool call as `null`, which rmcp refuses before any handler sees it.

use serde_json::Value;

/// The message without its null parameters, if it is a tool call that has any.
pub fn without_nulls(mut message: Value) -> Option<Value> {
    if message["method"] != "tools/call" {
        return None;
    }
    let params = message.get_mut("params")?.as_object_mut()?;
    let given = params.len();
    params.retain(|_, value| !value.is_null());
    (params.len() < given).then_some(message)
}
