//! What the headers say about the kind of a message.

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

/// `Calendar` only when the whole message is an invitation: headers do not show its parts.
pub fn of(headers: &Headers) -> BTreeSet<Signal> {
    let says = |name, words: &[&str]| {
        headers
            .all(name)
            .any(|value| words.contains(&main_value(value).as_str()))
    };
    let says_other_than = |name, word| {
        headers
            .all(name)
            .map(main_value)
            .any(|value| !value.is_empty() && value != word)
    };
    let has = |name| headers.all(name).any(|value| !value.trim().is_empty());
    let newsletter =
        has("List-Id") || has("List-Unsubscribe") || says("Precedence", &["bulk", "list"]);
    let automated = says_other_than("Auto-Submitted", "no")
        || says("Precedence", &["auto_reply"])
        || says_other_than("X-Auto-Response-Suppress", "none")
        || is_a_machine(&address::sender(headers));
    let signals = [
        (Signal::Newsletter, newsletter),
        (Signal::Automated, automated),
        (Signal::Calendar, says("Content-Type", &["text/calendar"])),
        (Signal::ReplyToMismatch, reply_to_mismatch(headers)),
    ];
    signals
        .into_iter()
        .filter_map(|(signal, holds)| holds.then_some(signal))
        .collect()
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

fn is_a_machine(sender: &Address) -> bool {
    const NAMES: &str = "noreply noreplies donotreply dontreply mailerdaemon postmaster notification notifications \
                         alert alerts bounce bounces";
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
    let mut phrases = (1..=3)
        .flat_map(|length| words.windows(length))
        .map(<[&str]>::concat);
    mailbox.contains("noreply") || phrases.any(|phrase| NAMES.split(' ').any(|name| name == phrase))
}

#[cfg(test)]
mod tests {
    use super::Signal::*;
    use super::*;

    #[test]
    fn each_header_gives_its_signal() {
        for (name, value, signal) in [
            ("List-Id", "<news.a.example>", Some(Newsletter)),
            ("precedence", " Bulk", Some(Newsletter)),
            ("Precedence", "auto_reply", Some(Automated)),
            ("Precedence", "first-class", None),
            ("Auto-Submitted", "auto-generated; by=x", Some(Automated)),
            ("Auto-Submitted", "No (a person)", None),
            ("X-Auto-Response-Suppress", "OOF, DR", Some(Automated)),
            ("X-Auto-Response-Suppress", "None", None),
            (
                "Content-Type",
                "text/calendar; method=REQUEST",
                Some(Calendar),
            ),
            ("Reply-To", "help@Support.shop.co.uk", None),
            (
                "Reply-To",
                "a@shop.co.uk, b@other.co.uk",
                Some(ReplyToMismatch),
            ),
            (
                "Reply-To",
                "\"a@shop.co.uk\" <b@other.example>",
                Some(ReplyToMismatch),
            ),
            ("Reply-To", "nobody", None),
        ] {
            let headers = [("From", "ada@mail.shop.co.uk"), (name, value)]
                .into_iter()
                .collect();
            assert_eq!(
                of(&headers),
                signal.into_iter().collect(),
                "{name}: {value}"
            );
        }
    }

    #[test]
    fn machines_are_told_from_people_by_whole_words() {
        let automated =
            |from: &str| of(&[("From", from)].into_iter().collect()).contains(&Automated);
        for local in [
            "No-Reply",
            "do_not_reply",
            "shop.noreply2",
            "mailer-daemon",
            "bounces+12",
            "card-alerts",
        ] {
            assert!(automated(&format!("{local}@a.example")), "{local}");
        }
        for local in ["bruno.reply", "ada+alerts", "bouncer", "reply"] {
            assert!(!automated(&format!("{local}@alerts.example")), "{local}");
        }
        assert!(automated("MAILER-DAEMON"));
    }
}
