//! Decides each loaded message's date, labels and thread.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use mail_parser::DateTime;

use crate::demo::reading::Index;
use crate::demo::store::{Slot, Store};
use crate::mail::part::Headers;
use crate::mail::{raw, words};

pub struct Letter {
    pub has_mail_headers: bool,
    bytes: Vec<u8>,
    index: Index,
    time: i64,
    labels: Vec<String>,
    gmail_thread: Option<u64>,
    id: Option<String>,
    answers: Vec<String>,
}

impl Letter {
    /// `arrived` is the time on its mbox separator, and `saved` that of its file.
    pub fn read(bytes: Vec<u8>, arrived: Option<i64>, saved: i64) -> Self {
        let root = raw::parse(&bytes);
        let headers = &root.headers;
        let gmail_thread = headers.get("X-GM-THRID").and_then(|id| id.parse().ok());
        let received = headers
            .get("Received")
            .and_then(|trace| trace.rsplit(';').next());
        let [written, received] =
            [headers.get("Date"), received].map(|date| date.and_then(parse_date));
        // Takeout's separator has Gmail's own time. Other programs put the time of the export there.
        let times = [
            arrived.filter(|_| gmail_thread.is_some()),
            written,
            received,
            arrived,
            Some(saved),
        ];
        let now = Timestamp::now().as_millisecond();
        Self {
            has_mail_headers: [
                "From",
                "To",
                "Subject",
                "Date",
                "Message-ID",
                "Received",
                "Content-Type",
            ]
            .iter()
            .any(|name| headers.get(name).is_some()),
            index: Index::of_part(&root, bytes.len()),
            time: times
                .into_iter()
                .flatten()
                .find(|time| *time <= now)
                .unwrap_or(now),
            labels: labels(headers, gmail_thread.is_some()),
            gmail_thread,
            id: message_ids(headers, "Message-ID").next(),
            answers: ["In-Reply-To", "References"]
                .iter()
                .flat_map(|name| message_ids(headers, name))
                .collect(),
            bytes,
        }
    }
}

fn parse_date(text: &str) -> Option<i64> {
    DateTime::parse_rfc822(text)
        .filter(DateTime::is_valid)
        .map(|date| date.to_timestamp() * 1000)
}

fn message_ids<'a>(headers: &'a Headers, name: &'a str) -> impl Iterator<Item = String> {
    let bracketed = headers.all(name).flat_map(|value| value.split('<').skip(1));
    bracketed
        .filter_map(|rest| Some(rest.split_once('>')?.0.to_owned()))
        .filter(|id| !id.is_empty())
}

fn labels(headers: &Headers, is_takeout: bool) -> Vec<String> {
    let Some(list) = headers
        .get("X-Gmail-Labels")
        .or(is_takeout.then_some(""))
        .map(words::decode)
    else {
        return labels_from_flags(headers);
    };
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
    if labels.iter().any(|label| {
        ["trash", "spam"]
            .iter()
            .any(|place| label.eq_ignore_ascii_case(place))
    }) {
        labels.retain(|label| !label.eq_ignore_ascii_case("inbox"));
    }
    labels
}

/// Thunderbird keeps its flags as bits, and leaves a deleted message in the file. Other programs use letters.
fn labels_from_flags(headers: &Headers) -> Vec<String> {
    let bits = headers
        .get("X-Mozilla-Status")
        .and_then(|hex| u16::from_str_radix(hex, 16).ok())
        .unwrap_or_default();
    let has = |bit: u16, header, letter| {
        bits & bit != 0 || headers.get(header).is_some_and(|set| set.contains(letter))
    };
    let labels = [
        Some(if has(8, "X-Status", 'D') {
            "TRASH"
        } else {
            "INBOX"
        }),
        (!has(1, "Status", 'R')).then_some("UNREAD"),
        has(4, "X-Status", 'F').then_some("STARRED"),
    ];
    labels.into_iter().flatten().map(String::from).collect()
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

/// Oldest first, so that a thread takes the id of its first message.
pub fn file(store: &mut Store, mut letters: Vec<Letter>) {
    // Takeout writes a message into the file of each label that it has.
    let mut exported = HashSet::new();
    letters.retain(
        |Letter {
             gmail_thread,
             time,
             id,
             bytes,
             ..
         }| {
            gmail_thread.is_none_or(|thread| {
                exported.insert((thread, *time, id.clone(), bytes.trim_ascii_end().len()))
            })
        },
    );
    letters.sort_by_key(|letter| letter.time);
    let mut gmail_threads: HashMap<u64, Slot> = HashMap::new();
    let (mut mentioned, mut seen) = (HashMap::<String, Slot>::new(), HashSet::new());
    for letter in letters {
        // A message joins a reply that is dated before it, but not a copy of itself.
        let own_id = letter.id.filter(|id| seen.insert(id.clone()));
        let links: Vec<String> = letter.answers.into_iter().chain(own_id).collect();
        let thread = match letter.gmail_thread {
            Some(id) => gmail_threads.get(&id).copied(),
            None => links.iter().find_map(|id| mentioned.get(id)).copied(),
        };
        let labels: Vec<&str> = letter.labels.iter().map(String::as_str).collect();
        let source = store.raw_source(letter.bytes, letter.index);
        let slot = store.insert(source, 0, letter.time, &labels, thread);
        if let (Some(id), None) = (letter.gmail_thread, thread) {
            gmail_threads.insert(id, slot);
            store.import_id(slot, id);
        }
        for id in links {
            mentioned.entry(id).or_insert(thread.unwrap_or(slot));
        }
    }
}
