//! Tells mail that a person wrote from mail that a program sent, and the user's addresses from other people's.

#[cfg(test)]
mod tests;

use crate::mail::address::{self, Address};
use crate::mail::params::{self, main_value};
use crate::mail::part::{Content, Headers, Part};
use crate::mail::signals;

/// The headers that are read here, besides those of the signals.
pub const HEADERS: &[&str] = &[
    "List-Post",
    "X-Autoreply",
    "X-Google-Group-Id",
    "X-Original-Sender",
    "X-MS-Exchange-Inbox-Rules-Loop",
    "X-MS-Exchange-Generated-Message-Source",
];

/// Whether a program sent this with no person behind it: an out-of-office reply, a bounce, a receipt or the answer to
/// an invitation.
///
/// `X-Auto-Response-Suppress` does not count, since Exchange's distribution lists add it to people's mail.
pub fn is_automatic(headers: &Headers) -> bool {
    let says_yes = |name| {
        headers
            .all(name)
            .map(main_value)
            .any(|value| !value.is_empty() && value != "no")
    };
    let is_low_precedence = |value: String| value == "junk" || value == "auto_reply";
    says_yes("Auto-Submitted")
        || says_yes("X-Autoreply")
        || headers
            .all("Precedence")
            .map(main_value)
            .any(is_low_precedence)
        || headers.get("X-MS-Exchange-Inbox-Rules-Loop").is_some()
        || headers
            .get("X-MS-Exchange-Generated-Message-Source")
            .is_some()
        || is_mailer_daemon(&address::sender(headers))
        || headers
            .get("Content-Type")
            .is_some_and(is_report_or_calendar_reply)
}

/// Whether `address` is the account's own, in any case and with or without a `+tag`. Both are bare addresses.
pub fn is_own_address(address: &str, account: &str) -> bool {
    let address = without_tag(address);
    address.is_some() && address == without_tag(account)
}

/// Whether a person wrote this to a group or discussion list, whose headers are otherwise a newsletter's.
pub fn is_through_group(headers: &Headers) -> bool {
    let takes_posts = |value: &str| value.to_ascii_lowercase().contains("mailto:");
    let is_group = headers.get("X-Google-Group-Id").is_some()
        || headers.get("List-Post").is_some_and(takes_posts);
    let authors = address::parse_list(headers.get("X-Original-Sender").unwrap_or_default());
    is_group && !authors.iter().any(signals::is_a_machine)
}

/// Whether a bare address says that nobody reads what is sent to it.
pub fn is_no_reply(address: &str) -> bool {
    const NAMES: [&str; 5] = [
        "noreply",
        "noreplies",
        "donotreply",
        "dontreply",
        "mailerdaemon",
    ];
    let mailbox = address
        .split(['@', '+'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let words: Vec<_> = mailbox.split(|c: char| !c.is_alphabetic()).collect();
    // A name has to begin where a word does, or `bruno.reply` would hold one.
    (0..words.len()).any(|start| {
        let phrase = words[start..words.len().min(start + 3)].concat();
        NAMES.iter().any(|name| phrase.starts_with(name))
    })
}

/// The invitations and answers to them in a message that was fetched with its parts.
pub fn calendar_parts(root: &Part) -> Vec<&Part> {
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(part) = pending.pop() {
        if matches!(part.mime_type.as_str(), "text/calendar" | "application/ics") {
            found.push(part);
        } else if part.mime_type.starts_with("multipart/") {
            pending.extend(&part.children);
        }
    }
    found
}

/// Whether a calendar part answers an invitation, by its type or by its text, where that is at hand.
pub fn is_calendar_reply(part: &Part) -> bool {
    if part
        .headers
        .get("Content-Type")
        .is_some_and(is_report_or_calendar_reply)
    {
        return true;
    }
    let (Content::Inline(bytes) | Content::Original(bytes)) = &part.content else {
        return false;
    };
    let mut lines = bytes.split(|byte| *byte == b'\n');
    lines.any(|line| line.trim_ascii_end().eq_ignore_ascii_case(b"METHOD:REPLY"))
}

fn without_tag(address: &str) -> Option<String> {
    let (local, host) = address.trim().rsplit_once('@')?;
    let user = local.split_once('+').map_or(local, |(user, _tag)| user);
    Some(format!("{user}@{host}").to_lowercase())
}

fn is_mailer_daemon(sender: &Address) -> bool {
    // A bounce may have a name and no address.
    let mailbox = match sender.email.split_once('@') {
        Some((local, _host)) => local,
        None => &sender.name,
    };
    mailbox.eq_ignore_ascii_case("mailer-daemon")
}

fn is_report_or_calendar_reply(content_type: &str) -> bool {
    match main_value(content_type).as_str() {
        "multipart/report" => true,
        "text/calendar" => params::get(content_type, "method")
            .is_some_and(|method| method.eq_ignore_ascii_case("reply")),
        _ => false,
    }
}
