//! Decides each loaded message's date, labels and thread.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use mail_parser::DateTime;

use super::labels;
use crate::demo::index::Index;
use crate::demo::store::{Slot, Store};
use crate::mail::part::Headers;
use crate::mail::raw;

/// Text with none of these is not mail.
const MAIL_HEADERS: [&str; 7] = [
    "From",
    "To",
    "Subject",
    "Date",
    "Message-ID",
    "Received",
    "Content-Type",
];

pub struct LoadedMessage {
    pub has_mail_headers: bool,
    bytes: Vec<u8>,
    index: Index,
    time: i64,
    labels: Vec<String>,
    gmail_thread: Option<u64>,
    message_id: Option<String>,
    /// The `Message-ID`s of the mail that it replies to.
    references: Vec<String>,
}

impl LoadedMessage {
    /// `arrived` is the time on its mbox separator, and `saved` that of its file.
    pub fn read(bytes: Vec<u8>, arrived: Option<i64>, saved: i64) -> Self {
        let root = raw::parse(&bytes);
        let headers = &root.headers;
        let gmail_thread = headers.get("X-GM-THRID").and_then(|id| id.parse().ok());
        let labels = match headers.get("X-Gmail-Labels") {
            Some(list) => labels::from_takeout(list),
            None if gmail_thread.is_some() => Vec::new(),
            None => labels::from_flags(headers),
        };
        let mut references = message_ids(headers, "In-Reply-To");
        references.extend(message_ids(headers, "References"));

        let written = headers.get("Date").and_then(parse_date);
        let received = headers
            .get("Received")
            .and_then(|trace| parse_date(trace.rsplit(';').next()?));
        // Takeout's separator has Gmail's own time. Other programs put the time of the export there.
        let best_first = match gmail_thread {
            Some(_) => [arrived, written, received, Some(saved)],
            None => [written, received, arrived, Some(saved)],
        };
        let now = Timestamp::now().as_millisecond();
        let time = best_first.into_iter().flatten().find(|time| *time <= now);
        Self {
            has_mail_headers: MAIL_HEADERS.iter().any(|name| headers.get(name).is_some()),
            index: Index::of_part(&root, bytes.len()),
            time: time.unwrap_or(now),
            labels,
            gmail_thread,
            message_id: message_ids(headers, "Message-ID").into_iter().next(),
            references,
            bytes,
        }
    }
}

fn parse_date(text: &str) -> Option<i64> {
    DateTime::parse_rfc822(text)
        .filter(DateTime::is_valid)
        .map(|date| date.to_timestamp() * 1000)
}

fn message_ids(headers: &Headers, name: &str) -> Vec<String> {
    let bracketed = headers.all(name).flat_map(|value| value.split('<').skip(1));
    bracketed
        .filter_map(|rest| Some(rest.split_once('>')?.0.to_owned()))
        .filter(|id| !id.is_empty())
        .collect()
}

/// Takeout writes a message into the file of each label that it has.
fn without_takeout_copies(messages: Vec<LoadedMessage>) -> Vec<LoadedMessage> {
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for message in messages {
        let length = message.bytes.trim_ascii_end().len();
        let identity = (
            message.gmail_thread,
            message.time,
            message.message_id.clone(),
            length,
        );
        if message.gmail_thread.is_none() || seen.insert(identity) {
            kept.push(message);
        }
    }
    kept
}

/// Puts the messages into the store, oldest first, so that a thread takes the id of its first message.
pub fn file(store: &mut Store, messages: Vec<LoadedMessage>) {
    let mut messages = without_takeout_copies(messages);
    messages.sort_by_key(|message| message.time);
    let mut gmail_threads: HashMap<u64, Slot> = HashMap::new();
    let mut thread_by_message_id: HashMap<String, Slot> = HashMap::new();
    let mut seen_message_ids = HashSet::new();
    for message in messages {
        // By its own id a message joins a reply that is dated before it, but not a copy of itself.
        let mut links = message.references;
        if let Some(id) = message.message_id
            && seen_message_ids.insert(id.clone())
        {
            links.push(id);
        }
        let thread = match message.gmail_thread {
            Some(id) => gmail_threads.get(&id).copied(),
            None => links
                .iter()
                .find_map(|id| thread_by_message_id.get(id))
                .copied(),
        };
        let labels: Vec<&str> = message.labels.iter().map(String::as_str).collect();
        let source = store.raw_source(message.bytes, message.index);
        let slot = store.insert(source, 0, message.time, &labels, thread);
        if thread.is_none()
            && let Some(id) = message.gmail_thread
        {
            gmail_threads.insert(id, slot);
            store.import_id(slot, id);
        }
        for id in links {
            thread_by_message_id
                .entry(id)
                .or_insert(thread.unwrap_or(slot));
        }
    }
}
