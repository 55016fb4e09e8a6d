//! Reads the arguments that several hosted tools share.

use serde_json::Value;

use crate::demo::failure::{Failure, Outcome};
use crate::demo::quirks::Quirks;

/// An empty string counts as absent, as it does in Google's protocol buffers.
pub fn text<'a>(arguments: &'a Value, name: &str) -> Option<&'a str> {
    arguments[name].as_str().filter(|text| !text.is_empty())
}

pub fn page_size(arguments: &Value, quirks: &impl Quirks) -> Outcome<usize> {
    match arguments["pageSize"].as_u64().unwrap_or(20) {
        size @ 1..=50 => Ok(quirks.max_page_size().min(size as usize)),
        _ => Err(Failure::invalid("pageSize must be between 1 and 50.")),
    }
}
