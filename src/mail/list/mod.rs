//! Which mailing list a message belongs to.
//!
//! One address may send several lists, and one list may come from several addresses, so `List-Id` (RFC 2919) is the
//! better name. But bulk mailers fill it with a value that changes with each campaign, or that all their customers
//! share. Such an id is told from a worded one by its shape, and the `From` address is used in its place.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::mail::part::Headers;
use crate::mail::query::Query;
use crate::mail::{address, words};

/// RFC 2919's limit.
const MAX_ID_BYTES: usize = 255;
/// A shorter word may mix capitals, small letters and digits and still be a name: `b2b`, `i18n`, `PhD`.
const MIN_RANDOM_CHARS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ListIdentity {
    /// A worded `List-Id`, in lower case and without its brackets.
    ListId(String),
    /// The `From` address, in lower case.
    Sender(String),
}

impl ListIdentity {
    /// Returns `None` for a message with neither a worded `List-Id` nor a sender's address.
    pub fn of(headers: &Headers) -> Option<Self> {
        if let Some(id) = list_id(headers)
            && !is_machine_made(&id)
        {
            return Some(Self::ListId(id.to_ascii_lowercase()));
        }
        let sender = address::sender(headers).email;
        if sender.is_empty() {
            return None;
        }
        Some(Self::Sender(sender))
    }

    /// The query that selects this list's mail.
    ///
    /// Gmail also finds a longer id or address that holds this one, and `from:` finds the sender's worded lists too.
    /// So whichever of the `seen` messages would be found by mistake is ruled out.
    pub fn query<'a>(&self, seen: impl IntoIterator<Item = &'a Headers>) -> Query {
        let mut mistaken = BTreeSet::new();
        for headers in seen {
            if let Some(other) = Self::of(headers)
                && other != *self
                && self.term_finds(headers)
            {
                mistaken.insert(other);
            }
        }
        let mut query = self.term();
        for other in mistaken {
            query = query.and(&other.term().negated());
        }
        query
    }

    fn term(&self) -> Query {
        match self {
            Self::ListId(id) => Query::term("list", id),
            Self::Sender(address) => Query::term("from", address),
        }
    }

    fn term_finds(&self, headers: &Headers) -> bool {
        match self {
            Self::ListId(id) => match Self::of(headers) {
                Some(Self::ListId(other)) => other.contains(id),
                _ => false,
            },
            Self::Sender(address) => address::sender(headers).email.contains(address),
        }
    }
}

/// The id out of `Description <id>`, in the case that it was written in. Some senders leave the brackets out.
fn list_id(headers: &Headers) -> Option<String> {
    let header = words::decode(headers.get("List-Id")?);
    let id = match header.rsplit_once('<') {
        Some((_, rest)) => rest.split_once('>')?.0.trim(),
        None => header.trim(),
    };
    // The id goes into a query, where a quote or a space could not be matched exactly.
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-+=/@".contains(c);
    let is_usable = id.len() <= MAX_ID_BYTES
        && id.chars().all(is_allowed)
        && id.contains(|c: char| c.is_ascii_alphabetic());
    is_usable.then(|| id.to_owned())
}

fn is_machine_made(id: &str) -> bool {
    id.split(['.', '@']).any(|label| {
        // A label in Punycode looks random, and is a name all the same.
        if label.to_ascii_lowercase().starts_with("xn--") {
            return false;
        }
        let mut words = label.split(|c: char| !c.is_ascii_alphanumeric());
        holds_a_number(label)
            || label.ends_with('=')
            || has_random_case(label)
            || words.any(|word| is_hex(word) || has_scattered_digits(word))
    })
}

/// Whether the label is or holds a serial number or a date. A year, or the digits in `web3` or `cs101`, are neither.
fn holds_a_number(label: &str) -> bool {
    let is_year = |run: &str| run.len() == 4 && (run.starts_with("19") || run.starts_with("20"));
    let is_serial = |run: &str| (run.len() >= 4 || run == label) && !is_year(run);
    let runs: Vec<_> = label
        .split(|c: char| !c.is_ascii_digit())
        .filter(|run| !run.is_empty())
        .collect();
    runs.concat().len() > 5 || runs.into_iter().any(is_serial)
}

fn is_hex(word: &str) -> bool {
    word.len() >= 6
        && word.chars().all(|c| c.is_ascii_hexdigit())
        && word.contains(|c: char| c.is_ascii_digit())
}

/// In `TheMorningBrief` each capital begins a word, and a name such as `iOSWeekly` has one abbreviation. Base64 has
/// several runs of capitals that begin no word.
fn has_random_case(label: &str) -> bool {
    let mut stray_runs = 0;
    for word in label.split(['-', '_']) {
        if !word.contains(|c: char| c.is_ascii_lowercase()) {
            continue;
        }
        let bytes = word.as_bytes();
        let mut in_run = false;
        for (index, byte) in bytes.iter().enumerate() {
            let begins_word = matches!(bytes[index + 1..], [b'a'..=b'z', b'a'..=b'z', ..]);
            let is_stray = byte.is_ascii_uppercase() && !begins_word;
            if is_stray && !in_run {
                stray_runs += 1;
            }
            in_run = is_stray;
        }
    }
    label.len() >= MIN_RANDOM_CHARS && stray_runs >= 2
}

/// A name has one number in it, as `top10deals` does, and not several.
fn has_scattered_digits(word: &str) -> bool {
    let pairs = word.as_bytes().windows(2);
    let changes = pairs.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    word.len() >= MIN_RANDOM_CHARS && changes.count() >= 3
}
