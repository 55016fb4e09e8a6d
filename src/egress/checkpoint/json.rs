//! A request's JSON body, read so that Google cannot find anything in it that the checkpoint did not.

use std::collections::BTreeMap;
use std::fmt;

use bytes::Bytes;
use http::Request;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{FORWARDS, Refusal, Verdict, require, require_content_type};
use crate::error::quoted;

/// Unlike `serde_json::Value`, this refuses a repeated key, of which two readers may keep different ones.
pub enum Json {
    Null,
    /// A number or a boolean.
    Scalar,
    Text(String),
    List(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

impl Json {
    /// One object, so never a batch, with no `forward` field at any depth.
    pub fn of(request: &Request<Bytes>) -> Verdict<Self> {
        let Ok(body @ Self::Object(_)) = serde_json::from_slice(request.body()) else {
            return Err(Refusal::Unlisted(
                "a body that is not one JSON object with distinct keys".into(),
            ));
        };
        if body.forwards() {
            return Err(FORWARDS);
        }
        require_content_type(request, "application/json")?;
        Ok(body)
    }

    pub fn get(&self, name: &str) -> &Self {
        self.fields()
            .find(|(found, _)| *found == name)
            .map_or(&Self::Null, |(_, value)| value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn allow_fields(&self, listed: &[&str]) -> Verdict {
        require(matches!(self, Self::Object(_) | Self::Null), || {
            "anything but an object there".into()
        })?;
        self.fields().try_for_each(|(name, _)| {
            require(listed.contains(&name), || {
                format!("the field {}", quoted(name))
            })
        })
    }

    /// A filter may change labels and do nothing else, under whatever name Google may come to offer it.
    pub fn allow_filter_action(&self) -> Verdict {
        require(matches!(self, Self::Object(_) | Self::Null), || {
            "arguments that are not an object".into()
        })?;
        self.get("action")
            .allow_fields(&["addLabelIds", "removeLabelIds"])
    }

    /// Only names count: a label or a subject may hold the word.
    fn forwards(&self) -> bool {
        match self {
            Self::List(items) => items.iter().any(Self::forwards),
            _ => self
                .fields()
                .any(|(name, value)| name.to_lowercase().contains("forward") || value.forwards()),
        }
    }

    /// Those that are set. To Google a null field is an absent one, and its schema types write every unset field so.
    fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        let fields = if let Self::Object(fields) = self {
            Some(fields)
        } else {
            None
        };
        let set = fields
            .into_iter()
            .flatten()
            .filter(|(_, value)| !matches!(value, Self::Null));
        set.map(|(name, value)| (name.as_str(), value))
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Json, E> {
        Ok(Json::Scalar)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Json, E> {
        Ok(Json::Scalar)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Json, E> {
        Ok(Json::Scalar)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Json, E> {
        Ok(Json::Scalar)
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let mut fields = BTreeMap::new();
        while let Some((name, value)) = entries.next_entry()? {
            if fields.insert(name, value).is_some() {
                return Err(de::Error::custom("a repeated key"));
            }
        }
        Ok(Json::Object(fields))
    }
}
