//! What the headers say about the kind of a message.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::mail::address::{self, Address};
use crate::mail::params::main_value;
use crate::mail::part::Headers;

pub const HEADERS: &[&str] = &[
    "From",
    "Reply-To",
    "List-Id",
    "List-Unsubscribe",
    "Precedence",
    "Auto-Submitted",
    "X-Auto-Response-Suppress",
    "Content-Type",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Signal {
    Newsletter,
    Automated,
    Calendar,
    ReplyToMismatch,
}

/// Words that mark the local part of an address as a program's.
const MACHINE_NAMES: [&str; 12] = [
    "noreply",
    "noreplies",
    "donotreply",
    "dontreply",
    "mailerdaemon",
    "postmaster",
    "notification",
    "notifications",
    "alert",
    "alerts",
    "bounce",
    "bounces",
];

/// `Calendar` only when the whole message is an invitation: headers do not show its parts.
pub fn of(headers: &Headers) -> BTreeSet<Signal> {
    let mut signals = BTreeSet::new();
    if is_newsletter(headers) {
        signals.insert(Signal::Newsletter);
    }
    if is_automated(headers) {
        signals.insert(Signal::Automated);
    }
    if says(headers, "Content-Type", &["text/calendar"]) {
        signals.insert(Signal::Calendar);
    }
    if reply_to_mismatch(headers) {
        signals.insert(Signal::ReplyToMismatch);
    }
    signals
}

fn is_newsletter(headers: &Headers) -> bool {
    let has = |name| headers.all(name).any(|value| !value.trim().is_empty());
    has("List-Id")
        || has("List-Unsubscribe")
        || says(headers, "Precedence", &["bulk", "list", "junk"])
}

fn is_automated(headers: &Headers) -> bool {
    says_other_than(headers, "Auto-Submitted", "no")
        || says(headers, "Precedence", &["auto_reply"])
        || suppresses_all_replies(headers)
        || is_a_machine(&address::sender(headers))
}

/// Exchange's distribution lists add the narrower values to people's mail.
fn suppresses_all_replies(headers: &Headers) -> bool {
    let mut values = headers
        .all("X-Auto-Response-Suppress")
        .flat_map(|header| header.split(','));
    values.any(|value| main_value(value) == "all")
}

fn says(headers: &Headers, name: &str, words: &[&str]) -> bool {
    headers
        .all(name)
        .any(|value| words.contains(&main_value(value).as_str()))
}

fn says_other_than(headers: &Headers, name: &str, word: &str) -> bool {
    headers
        .all(name)
        .map(main_value)
        .any(|value| !value.is_empty() && value != word)
}

/// Whether a reply would go to another registrable domain than the sender's.
pub fn reply_to_mismatch(headers: &Headers) -> bool {
    let sender = address::sender(headers);
    let elsewhere = |reply_to: Address| {
        !reply_to.email.is_empty() && !sender.shares_domain_with(reply_to.host())
    };
    !sender.email.is_empty()
        && headers
            .all("Reply-To")
            .flat_map(address::parse_list)
            .any(elsewhere)
}

pub fn is_a_machine(sender: &Address) -> bool {
    // A bounce may have a name and no address.
    let mailbox = if sender.email.is_empty() {
        sender.name.to_lowercase()
    } else {
        sender.email.clone()
    };
    let mailbox = mailbox.split(['@', '+']).next().unwrap_or_default();
    let words: Vec<_> = mailbox
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    // Up to three words in a row make a name, as in `do-not-reply`.
    let mut phrases = (1..=3).flat_map(|length| words.windows(length));
    mailbox.contains("noreply")
        || phrases.any(|phrase| MACHINE_NAMES.contains(&phrase.concat().as_str()))
}
