//! The name of an account, which becomes part of the names of its files.

use crate::error::{Error, Result, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account(String);

impl Account {
    /// An empty name is the default account.
    pub fn parse(name: &str) -> Result<Option<Self>> {
        let name = name.trim().to_lowercase();
        let Some(first) = name.chars().next() else {
            return Ok(None);
        };
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-');
        if first.is_ascii_alphanumeric() && name.chars().all(allowed) {
            return Ok(Some(Self(name)));
        }
        Err(Error::invalid(format!(
            "{} is not a valid name for --account or MAILWARDEN_ACCOUNT. Start with a letter or digit, and use only \
             letters, digits, dots, hyphens and underscores.",
            quoted(&name)
        )))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
