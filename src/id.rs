//! Ids, checked once, so that each is safe as a segment of a URL path.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Error, Result, quoted};

fn is_well_formed(text: &str, longest: usize) -> bool {
    (1..=longest).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'='))
}

macro_rules! id {
    ($name:ident, $what:literal, $source:literal, $longest:literal) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn parse(text: &str) -> Result<Self> {
                if is_well_formed(text, $longest) {
                    return Ok(Self(text.into()));
                }
                Err(Error::invalid(format!("{} is not {}. Use one that {} returned.", quoted(text), $what, $source)))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(String::deserialize(deserializer)?.trim()).map_err(serde::de::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string"})
            }
        }
    };
}

id!(ThreadId, "a thread id", "search", 64);
id!(MessageId, "a message id", "get_thread", 64);
id!(AttachmentId, "an attachment id", "get_thread", 4096);
id!(LabelId, "a label id", "list_labels", 128);
id!(FilterId, "a filter id", "list_filters", 256);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_hold_path_or_query_syntax() {
        for bad in ["", "..", "../drafts", "a/b", "a?alt=media", "a#b", "%2e%2e", "a b", "é", &"a".repeat(65)] {
            assert!(ThreadId::parse(bad).is_err(), "{bad:?}");
        }
        assert_eq!(ThreadId::parse("18c0ffee18c0ffee").unwrap().as_str(), "18c0ffee18c0ffee");
    }
}
