//! The ranges of age in which mail is counted.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Age {
    Day,
    Week,
    Month,
    Older,
}

/// The ranges do not overlap.
#[derive(Default, Serialize, JsonSchema)]
pub struct ByAge {
    last24h: usize,
    last7d: usize,
    last30d: usize,
    older: usize,
    undated: usize,
}

impl Age {
    /// Youngest first.
    pub const ALL: [Self; 4] = [Self::Day, Self::Week, Self::Month, Self::Older];

    pub fn of(age: SignedDuration) -> Self {
        let is_within = |range: &Self| range.end().is_some_and(|end| age < end);
        Self::ALL.into_iter().find(is_within).unwrap_or(Self::Older)
    }

    /// The age at which the next range begins.
    pub fn end(self) -> Option<SignedDuration> {
        match self {
            Self::Day => Some(SignedDuration::from_hours(24)),
            Self::Week => Some(SignedDuration::from_hours(7 * 24)),
            Self::Month => Some(SignedDuration::from_hours(30 * 24)),
            Self::Older => None,
        }
    }
}

impl ByAge {
    pub fn add(&mut self, age: Option<Age>) {
        match age {
            Some(Age::Day) => self.last24h += 1,
            Some(Age::Week) => self.last7d += 1,
            Some(Age::Month) => self.last30d += 1,
            Some(Age::Older) => self.older += 1,
            None => self.undated += 1,
        }
    }
}
