//! Decides each loaded message's date, labels and thread.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::flags;
use super::mbox::Entry;
use super::takeout::{self, Vocabulary};
use crate::demo::DAY;
use crate::demo::index::{Index, parse_date};
use crate::demo::source::Source;
use crate::demo::store::{ID_SERIAL_BITS, NewMessage, Slot, Store, Times};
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

enum Labels {
    /// As Takeout names them, in a language that only the whole export tells.
    Takeout(Vec<String>),
    Ids(Vec<String>),
}

pub struct LoadedMessage {
    pub has_mail_headers: bool,
    bytes: Vec<u8>,
    index: Index,
    time: i64,
    labels: Labels,
    gmail_id: Option<u64>,
    gmail_thread: Option<u64>,
    message_id: Option<String>,
    /// The `Message-ID`s of the mail that it replies to.
    references: Vec<String>,
}

impl LoadedMessage {
    /// `saved` is the time of its file.
    pub fn read(entry: Entry, saved: i64) -> Self {
        let Entry {
            bytes,
            arrived,
            gmail_id,
        } = entry;

        let root = raw::parse(&bytes);
        let headers = &root.headers;
        let gmail_thread = headers.get("X-GM-THRID").and_then(|id| id.parse().ok());
        let labels = match headers.get("X-Gmail-Labels") {
            Some(list) => Labels::Takeout(takeout::label_names(list)),
            None if gmail_thread.is_some() => Labels::Takeout(Vec::new()),
            None => Labels::Ids(flags::labels(headers)),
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
            gmail_id,
            gmail_thread,
            message_id: message_ids(headers, "Message-ID").into_iter().next(),
            references,
            bytes,
        }
    }
}

fn message_ids(headers: &Headers, name: &str) -> Vec<String> {
    let bracketed = headers.all(name).flat_map(|value| value.split('<').skip(1));
    bracketed
        .filter_map(|rest| Some(rest.split_once('>')?.0.to_owned()))
        .filter(|id| !id.is_empty())
        .collect()
}

fn arrival_in(id: u64) -> i64 {
    (id >> ID_SERIAL_BITS) as i64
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

fn vocabulary_of(messages: &[LoadedMessage]) -> Vocabulary {
    let mut names = HashSet::new();
    for message in messages {
        if let Labels::Takeout(own) = &message.labels {
            names.extend(own.iter().map(String::as_str));
        }
    }
    Vocabulary::detect(&names)
}

/// Puts the messages into the store, oldest first, so that a thread takes the id of its first message.
pub fn file(store: &mut Store, messages: Vec<LoadedMessage>) {
    let mut messages = without_takeout_copies(messages);
    messages.sort_by_key(|message| message.time);

    let vocabulary = vocabulary_of(&messages);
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
            Some(id) => store.imported_thread(id),
            None => links
                .iter()
                .find_map(|id| thread_by_message_id.get(id))
                .copied(),
        };
        let labels = match message.labels {
            Labels::Takeout(names) => vocabulary.translate(&names),
            Labels::Ids(ids) => ids,
        };
        let labels: Vec<&str> = labels.iter().map(String::as_str).collect();
        let mut new = NewMessage {
            source: store.add_source(Source::raw(message.bytes, message.index)),
            serial: 0,
            times: Times::at(message.time),
            labels: &labels,
            thread,
        };
        // Lists go by id, so Takeout's id is kept only if the arrival that it holds fits the message.
        let slot = match message.gmail_id {
            Some(id) if (arrival_in(id) - message.time).abs() <= DAY => {
                new.times.arrival = arrival_in(id);
                store.insert_with_id(id, new)
            }
            _ => store.insert(new),
        };

        if thread.is_none()
            && let Some(id) = message.gmail_thread
        {
            store.import_thread_id(slot, id);
        }
        for id in links {
            thread_by_message_id
                .entry(id)
                .or_insert(thread.unwrap_or(slot));
        }
    }
}
