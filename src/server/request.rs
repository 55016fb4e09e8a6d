//! What both transports do to a request before rmcp reads it.

use serde_json::Value;

pub const MAX_REQUEST_BYTES: usize = 1 << 20;

/// The message without its null parameters, if it is a tool call that has any. Many clients write
/// an absent parameter as `null`, which rmcp refuses before any handler sees it.
pub fn without_nulls(mut message: Value) -> Option<Value> {
    if message["method"] != "tools/call" {
        return None;
    }
    let params = message.get_mut("params")?.as_object_mut()?;
    let given = params.len();
    params.retain(|_, value| !value.is_null());
    (params.len() < given).then_some(message)
}
