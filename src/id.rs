//! Ids, checked once, so that each is safe as a segment of a URL path.

use std::borrow::Cow;
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;

use crate::error::{Error, Result, quoted};

fn is_well_formed(text: &str, max_bytes: usize) -> bool {
    (1..=max_bytes).contains(&text.len())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'='))
}

macro_rules! id {
    ($name:ident, $what:literal, $source:literal, $max_bytes:literal) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(SmolStr);

        impl $name {
            pub fn parse(text: &str) -> Result<Self> {
                if is_well_formed(text, $max_bytes) {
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

impl MessageId {
    /// When Gmail took the message in. All but the last 20 bits of an id are that time, in epoch milliseconds. Google
    /// does not document this, so a time before Gmail existed or far ahead of this machine's clock gives `None`.
    pub fn arrival(&self) -> Option<Timestamp> {
        const START_OF_2004: i64 = 1_072_915_200_000;
        const MAX_CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(30 * 24);
        let number = u64::from_str_radix(self.as_str(), 16).ok()?;
        let milliseconds = i64::try_from(number >> 20).ok()?;
        let arrival = Timestamp::from_millisecond(milliseconds).ok()?;
        let is_plausible =
            milliseconds >= START_OF_2004 && arrival <= Timestamp::now() + MAX_CLOCK_ERROR;
        is_plausible.then_some(arrival)
    }

    /// Gmail's ids are hexadecimal numbers that grow with the time of arrival.
    pub fn in_time_order(&self) -> (usize, &str) {
        (self.0.len(), self.as_str())
    }
}

/// The system labels that the program itself speaks of.
impl LabelId {
    pub const INBOX: Self = Self::system("INBOX");
    pub const UNREAD: Self = Self::system("UNREAD");
    pub const STARRED: Self = Self::system("STARRED");
    pub const IMPORTANT: Self = Self::system("IMPORTANT");
    pub const SENT: Self = Self::system("SENT");
    pub const DRAFT: Self = Self::system("DRAFT");
    pub const CHAT: Self = Self::system("CHAT");
    pub const SPAM: Self = Self::system("SPAM");
    pub const TRASH: Self = Self::system("TRASH");
    pub const PERSONAL: Self = Self::system("CATEGORY_PERSONAL");
    pub const SOCIAL: Self = Self::system("CATEGORY_SOCIAL");
    pub const PROMOTIONS: Self = Self::system("CATEGORY_PROMOTIONS");
    pub const UPDATES: Self = Self::system("CATEGORY_UPDATES");
    pub const FORUMS: Self = Self::system("CATEGORY_FORUMS");
    pub const CATEGORIES: [Self; 5] = [
        Self::PERSONAL,
        Self::SOCIAL,
        Self::PROMOTIONS,
        Self::UPDATES,
        Self::FORUMS,
    ];

    const fn system(id: &'static str) -> Self {
        Self(SmolStr::new_static(id))
    }

    /// The system label of that name, in any case.
    pub fn system_named(name: &str) -> Option<Self> {
        let states = [Self::UNREAD, Self::STARRED, Self::IMPORTANT];
        let places = [
            Self::INBOX,
            Self::SENT,
            Self::DRAFT,
            Self::CHAT,
            Self::SPAM,
            Self::TRASH,
        ];
        states
            .into_iter()
            .chain(places)
            .chain(Self::CATEGORIES)
            .find(|id| id.as_str().eq_ignore_ascii_case(name))
    }

    /// Spam or Trash, both of which Gmail empties after 30 days.
    pub fn is_bin(&self) -> bool {
        *self == Self::TRASH || *self == Self::SPAM
    }
}
