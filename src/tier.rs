//! Tiers decide the tools on offer, the OAuth scopes asked for, and what the checkpoint lets through.

use std::fmt;

use crate::error::{Error, Result, quoted};

pub const SCOPE_READONLY: &str = "https://www.googleapis.com/auth/gmail.readonly";
pub const SCOPE_MODIFY: &str = "https://www.googleapis.com/auth/gmail.modify";
pub const SCOPE_SETTINGS: &str = "https://www.googleapis.com/auth/gmail.settings.basic";

/// A tier of the TypeScript mailwarden 0.33, which may be named and turns nothing on.
pub const DRAFTS: &str = "drafts";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Read,
    Manage,
    Filters,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Read, Self::Manage, Self::Filters];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Manage => "manage",
            Self::Filters => "filters",
        }
    }

    fn named(word: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|tier| tier.name().eq_ignore_ascii_case(word))
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A set of tiers that is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiers(u8);

impl Tiers {
    pub const ALL: Self = Self(0b111);
    pub const READ: Self = Self(Tier::Read.bit());

    /// Reads a comma-separated list such as `read,manage`.
    pub fn parse(list: &str) -> Result<Self> {
        const FIX: &str =
            "Use read, manage or filters, separated by commas, or unset it for all three.";
        let mut bits = 0;
        for word in list.split(',').map(str::trim) {
            if word.is_empty() || word.eq_ignore_ascii_case(DRAFTS) {
                continue;
            }
            let Some(tier) = Tier::named(word) else {
                return Err(Error::invalid(format!(
                    "MAILWARDEN_TOOLS has the unknown tier {}. {FIX}",
                    quoted(word)
                )));
            };
            bits |= tier.bit();
        }
        if bits == 0 {
            return Err(Error::invalid(format!(
                "MAILWARDEN_TOOLS is set but names no tier that this program has. {FIX}"
            )));
        }
        Ok(Self(bits))
    }

    pub fn has(self, tier: Tier) -> bool {
        self.0 & tier.bit() != 0
    }

    /// The narrowest scopes that serve these tiers.
    pub fn scopes(self) -> Vec<&'static str> {
        let mail = if self.has(Tier::Manage) {
            SCOPE_MODIFY
        } else {
            SCOPE_READONLY
        };
        let mut scopes = vec![mail];
        if self.has(Tier::Filters) {
            scopes.push(SCOPE_SETTINGS);
        }
        scopes
    }
}

impl fmt::Display for Tiers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Tier::ALL
            .into_iter()
            .filter(|tier| self.has(*tier))
            .map(Tier::name)
            .collect();
        f.write_str(&names.join(","))
    }
}
