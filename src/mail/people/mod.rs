//! Tells mail that a person wrote from mail that a program sent, and the user's addresses from other people's.

#[cfg(test)]
mod tests;

use crate::mail::address::{self, Address};
use crate::mail::params::{self, main_value};
use crate::mail::part::Headers;

/// The headers that [`is_automatic`] reads, besides those of the signals.
pub const HEADERS: &[&str] = &[
    "X-Autoreply",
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
