//! Reads a message's labels from the flags that a mail program wrote into its headers.

use crate::mail::part::Headers;

// The bits of Thunderbird's `X-Mozilla-Status`. It leaves a deleted message in the file.
const MOZILLA_READ: u16 = 1;
const MOZILLA_STARRED: u16 = 4;
const MOZILLA_DELETED: u16 = 8;

/// Thunderbird keeps its flags as bits, and other programs as letters.
pub fn labels(headers: &Headers) -> Vec<String> {
    let bits = headers
        .get("X-Mozilla-Status")
        .and_then(|hex| u16::from_str_radix(hex, 16).ok())
        .unwrap_or_default();
    let has = |bit: u16, header, letter| {
        bits & bit != 0 || headers.get(header).is_some_and(|set| set.contains(letter))
    };
    let place = if has(MOZILLA_DELETED, "X-Status", 'D') {
        "TRASH"
    } else {
        "INBOX"
    };
    let mut labels = vec![place.to_owned()];
    if !has(MOZILLA_READ, "Status", 'R') {
        labels.push("UNREAD".into());
    }
    if has(MOZILLA_STARRED, "X-Status", 'F') {
        labels.push("STARRED".into());
    }
    labels
}
