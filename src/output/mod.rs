//! The one way out for results and errors: cleaned, then fenced as untrusted.

mod fence;
mod images;
mod masking;
#[cfg(test)]
mod tests;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Map, Value, json};

pub use self::masking::{mask_result, mask_sentence};
use crate::error::Error;
use crate::mail::invisible;

/// A tool's answer. Its fields are private, so holding one proves that it has been cleaned.
#[derive(Clone, Debug)]
pub struct Reply {
    json: Value,
    is_error: bool,
    image: Option<ContentBlock>,
}

impl Reply {
    pub fn success(value: &impl Serialize) -> Self {
        match serde_json::to_value(value) {
            Ok(json) => Self {
                json: clean_json(json),
                is_error: false,
                image: None,
            },
            Err(cause) => Self::failure(&Error::internal(format!(
                "The result could not be written as JSON: {cause}. Please report this as a bug."
            ))),
        }
    }

    pub fn failure(error: &Error) -> Self {
        let mut details =
            json!({ "code": error.code, "message": error.message, "retryable": error.retryable });
        if let Some(seconds) = error.retry_after_seconds() {
            details["retryAfterSeconds"] = seconds.into();
        }
        Self {
            json: clean_json(json!({ "error": details })),
            is_error: true,
            image: None,
        }
    }

    pub fn with_image(self, mime_type: &'static str, bytes: &[u8]) -> Self {
        Self {
            image: Some(ContentBlock::image(STANDARD.encode(bytes), mime_type)),
            ..self
        }
    }

    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The cleaned result, or the error envelope.
    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn into_mcp(self) -> CallToolResult {
        let mut content = vec![ContentBlock::text(fence::around(&self.json))];
        if let Some(image) = self.image {
            content.push(image);
        }
        if self.is_error {
            // A client checks a structured copy against the tool's output schema, which an error does not fit.
            return CallToolResult::error(content);
        }
        let mut result = CallToolResult::success(content);
        result.structured_content = Some(self.json);
        result
    }
}

/// Outside text for a terminal or a log: cleaned as a result is, and on one line.
pub fn line(text: &str) -> String {
    clean(text).replace(['\n', '\t'], " ")
}

/// Invisible characters go first, since they could split what the later steps look for.
fn clean(text: &str) -> String {
    images::defuse(&fence::remove_tags(&invisible::clean(text)))
}

fn clean_json(value: Value) -> Value {
    match value {
        Value::String(text) => Value::String(clean(&text)),
        Value::Array(items) => items.into_iter().map(clean_json).collect(),
        Value::Object(members) => {
            let mut cleaned = Map::with_capacity(members.len());
            for (key, value) in members {
                let mut key = clean(&key);
                // Two keys may differ only in what was removed, and neither value may be lost.
                while cleaned.contains_key(&key) {
                    key.push('_');
                }
                cleaned.insert(key, clean_json(value));
            }
            Value::Object(cleaned)
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value,
    }
}
