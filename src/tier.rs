//! Tiers decide the tools on offer, the OAuth scopes asked for, and what the checkpoint lets through.

use std::fmt;

use crate::error::{Error, Result, quoted};

pub const SCOPE_READONLY: &str = "https://www.googleapis.com/auth/gmail.readonly";
pub const SCOPE_MODIFY: &str = "https://www.googleapis.com/auth/gmail.modify";
pub const SCOPE_SETTINGS: &str = "https://www.googleapis.com/auth/gmail.settings.basic";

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
}

/// A set of tiers that is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiers(u8);

impl Tiers {
    pub const ALL: Self = Self(0b111);
    pub const READ: Self = Self(1 << Tier::Read as u8);

    /// Reads a comma-separated list such as `read,manage`.
    pub fn parse(list: &str) -> Result<Self> {
        const FIX: &str =
            "Use read, manage or filters, separated by commas, or unset it for all three.";
        let mut bits = 0;
        for word in list
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty())
        {
            let tier = Tier::ALL
                .into_iter()
                .find(|tier| tier.name().eq_ignore_ascii_case(word));
            let unknown = || {
                Error::invalid(format!(
                    "MAILWARDEN_TOOLS has the unknown tier {}. {FIX}",
                    quoted(word)
                ))
            };
            bits |= 1 << tier.ok_or_else(unknown)? as u8;
        }
        if bits == 0 {
            return Err(Error::invalid(format!(
                "MAILWARDEN_TOOLS is set but names no tier. {FIX}"
            )));
        }
        Ok(Self(bits))
    }

    pub fn has(self, tier: Tier) -> bool {
        self.0 & (1 << tier as u8) != 0
    }

    /// The narrowest scopes that serve these tiers.
    pub fn scopes(self) -> Vec<&'static str> {
        let mail = if self.has(Tier::Manage) {
            SCOPE_MODIFY
        } else {
            SCOPE_READONLY
        };
        [
            Some(mail),
            self.has(Tier::Filters).then_some(SCOPE_SETTINGS),
        ]
        .into_iter()
        .flatten()
        .collect()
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
