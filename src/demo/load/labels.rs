//! Reads a message's labels from the headers that Google Takeout or a mail program wrote.

use crate::mail::part::Headers;
use crate::mail::words;

// The bits of Thunderbird's `X-Mozilla-Status`. It leaves a deleted message in the file.
const MOZILLA_READ: u16 = 1;
const MOZILLA_STARRED: u16 = 4;
const MOZILLA_DELETED: u16 = 8;

pub fn from_takeout(header: &str) -> Vec<String> {
    let list = words::decode(header);
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(list.as_bytes());
    let records: Vec<csv::StringRecord> = reader.into_records().flatten().collect();
    let mut labels: Vec<String> = records
        .iter()
        .flatten()
        .filter_map(|name| takeout_label(name.trim()))
        .collect();
    let has = |wanted: &str| {
        labels
            .iter()
            .any(|label| label.eq_ignore_ascii_case(wanted))
    };
    if has("TRASH") || has("SPAM") {
        labels.retain(|label| !label.eq_ignore_ascii_case("INBOX"));
    }
    labels
}

/// Names such as `Inbox` need no change, since the store finds labels in any case.
fn takeout_label(name: &str) -> Option<String> {
    match name.to_lowercase().as_str() {
        // States and groupings that are no labels in the API.
        "" | "opened" | "archived" | "category purchases" | "category travel"
        | "category bills" => None,
        "drafts" => Some("DRAFT".into()),
        "bin" => Some("TRASH".into()),
        "category personal"
        | "category social"
        | "category promotions"
        | "category updates"
        | "category forums" => Some(name.replace(' ', "_")),
        _ => Some(name.into()),
    }
}

/// Thunderbird keeps its flags as bits, and other programs as letters.
pub fn from_flags(headers: &Headers) -> Vec<String> {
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
