//! Checks the queries that a caller or the owner wrote, before they are sent.

use crate::error::Result;
use crate::mail::query::Query;

/// What a query is for, which decides what a mistake in it can cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It finds mail to show. A blank one finds all of it.
    Read,
    /// It selects mail to change.
    Change,
    /// It spares mail.
    Guard,
}

pub fn check(text: &str, name: &str, purpose: Purpose) -> Result<Query> {
    match purpose {
        Purpose::Read => Query::parse(text),
        Purpose::Change | Purpose::Guard => Query::parse_not_blank(text, name),
    }
}
