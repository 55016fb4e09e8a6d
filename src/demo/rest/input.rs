//! A REST request's ids, parameters and body.

use serde_json::Value;

use crate::demo::failure::{Failure, Outcome};
use crate::demo::quirks::Quirks;
use crate::demo::wire::{Params, strings};

const DEFAULT_PAGE_SIZE: usize = 100;
const MAX_PAGE_SIZE: usize = 500;

pub struct Input {
    /// The first id in the path.
    pub id: String,
    /// The second id in the path, which only an attachment has.
    pub inner_id: String,
    pub params: Params,
    /// Null when there is none, or it is no JSON.
    pub body: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Minimal,
    Metadata,
    Full,
    Raw,
}

impl Format {
    pub fn has_bodies(self) -> bool {
        matches!(self, Self::Full | Self::Raw)
    }
}

impl Input {
    pub fn format(&self) -> Outcome<Format> {
        let name = self.params.get("format").unwrap_or("full").to_lowercase();
        match name.as_str() {
            "minimal" => Ok(Format::Minimal),
            "metadata" => Ok(Format::Metadata),
            "full" => Ok(Format::Full),
            "raw" => Ok(Format::Raw),
            _ => Err(Failure::invalid("Invalid value at 'format'")),
        }
    }

    pub fn page_size(&self, quirks: &impl Quirks) -> Outcome<usize> {
        let asked = match self.params.get("maxResults").map(str::parse) {
            None => DEFAULT_PAGE_SIZE,
            Some(Ok(size @ 1..)) => size,
            Some(_) => return Err(Failure::invalid("Invalid maxResults")),
        };
        Ok(asked.min(MAX_PAGE_SIZE).min(quirks.max_page_size()))
    }

    pub fn labels_to_add(&self) -> Vec<&str> {
        strings(&self.body["addLabelIds"])
    }

    pub fn labels_to_remove(&self) -> Vec<&str> {
        strings(&self.body["removeLabelIds"])
    }
}
