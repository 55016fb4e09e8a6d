//! The kinds of secret that are masked in results.

use std::fmt;

use super::environment::{SWITCH_WORDS, choose};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask {
    pub codes: bool,
    pub links: bool,
    pub numbers: bool,
}

impl Mask {
    const NONE: Self = Self {
        codes: false,
        links: false,
        numbers: false,
    };

    pub(super) const WORDS: &[(&str, Self)] = &[
        (
            "codes",
            Self {
                codes: true,
                ..Self::NONE
            },
        ),
        (
            "links",
            Self {
                links: true,
                ..Self::NONE
            },
        ),
        (
            "numbers",
            Self {
                numbers: true,
                ..Self::NONE
            },
        ),
    ];

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            codes: self.codes || other.codes,
            links: self.links || other.links,
            numbers: self.numbers || other.numbers,
        }
    }

    /// Reads the items of the variable. An item is a word, or a word with a switch, as in
    /// `links=false`, which is how the tick boxes of a client's form arrive.
    pub(super) fn parse(items: &[String]) -> Result<Self, String> {
        let mut mask = Self::NONE;
        for item in items {
            let (word, switch) = item.split_once('=').unwrap_or((item, "on"));
            let kind = choose(word, Self::WORDS)?;
            if choose(switch, SWITCH_WORDS)? {
                mask = mask.union(kind);
            }
        }
        Ok(mask)
    }
}

impl fmt::Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        for (word, kind) in Self::WORDS {
            if self.union(*kind) == *self {
                words.push(*word);
            }
        }
        f.write_str(&words.join(", "))
    }
}
