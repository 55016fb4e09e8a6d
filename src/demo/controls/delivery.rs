//! A message that a test adds, and where it lands.

use std::time::Duration;

use jiff::Timestamp;

use super::thread_slot;
use crate::demo::compose::Mail;
use crate::demo::index::{Index, parse_date};
use crate::demo::source::Source;
use crate::demo::store::{Event, NewMessage, Slot, Store, Times};
use crate::demo::{Demo, MINUTE, State};
use crate::mail::raw;

/// As in recorded mail. It is not 0, so that code which mixes the two clocks up fails ordinary tests.
const USUAL_LAG_SECONDS: i64 = 5;

/// A message and where it lands: by default unread in the inbox, in a new thread, and newer than all before it.
#[derive(Clone)]
pub struct Delivery {
    message: Written,
    labels: Vec<String>,
    thread: Option<String>,
    age: Duration,
    id_time: Option<i64>,
    lag_seconds: Option<i64>,
}

#[derive(Clone)]
enum Written {
    Composed(Mail),
    Raw(Vec<u8>),
}

impl Written {
    /// Also returns the time in the message's `Date` header, if it has one.
    fn into_source(self) -> (Source, Option<i64>) {
        match self {
            Self::Composed(mail) => {
                let date = mail.get("Date").and_then(parse_date);
                (Source::single(mail), date)
            }
            Self::Raw(bytes) => {
                let root = raw::parse(&bytes);
                let date = root.headers.get("Date").and_then(parse_date);
                let index = Index::of_part(&root, bytes.len());
                (Source::raw(bytes, index), date)
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Added {
    pub id: String,
    pub thread: String,
}

impl Added {
    pub(super) fn at(store: &Store, slot: Slot) -> Self {
        Self {
            id: store.id(slot),
            thread: store.thread_id(slot),
        }
    }
}

impl Delivery {
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Written::Raw(bytes.into()), &["INBOX", "UNREAD"])
    }

    fn new(message: Written, labels: &[&str]) -> Self {
        Self {
            message,
            labels: Vec::new(),
            thread: None,
            age: Duration::ZERO,
            id_time: None,
            lag_seconds: None,
        }
        .labels(labels)
    }

    pub fn labels(self, labels: &[&str]) -> Self {
        Self {
            labels: labels.iter().map(|name| (*name).into()).collect(),
            ..self
        }
    }

    pub fn thread(self, thread: &str) -> Self {
        Self {
            thread: Some(thread.into()),
            ..self
        }
    }

    /// How long before its arrival the message is dated. A negative lag is a sender's clock that runs ahead.
    ///
    /// Without a lag, a message is dated by its own `Date` header, and else a few seconds before its arrival.
    pub fn lag(self, seconds: i64) -> Self {
        Self {
            lag_seconds: Some(seconds),
            ..self
        }
    }

    /// The exact arrival in epoch milliseconds, in place of an age. It alone decides the id, unless the mailbox has
    /// another message of that millisecond.
    pub fn id_time(self, milliseconds: i64) -> Self {
        Self {
            id_time: Some(milliseconds),
            ..self
        }
    }

    /// How long ago the message arrived.
    pub fn age(self, age: Duration) -> Self {
        Self { age, ..self }
    }

    pub fn days_old(self, days: u64) -> Self {
        self.age(Duration::from_hours(24 * days))
    }
}

impl From<Mail> for Delivery {
    fn from(mail: Mail) -> Self {
        let is_own = mail
            .get("From")
            .is_some_and(|from| from.contains(Demo::ADDRESS));
        let labels: &[&str] = if is_own {
            &["SENT"]
        } else {
            &["INBOX", "UNREAD"]
        };
        Self::new(Written::Composed(mail), labels)
    }
}

/// These let one chain of calls both compose a message and place it.
impl Mail {
    pub fn labels(self, labels: &[&str]) -> Delivery {
        Delivery::from(self).labels(labels)
    }

    pub fn thread(self, thread: &str) -> Delivery {
        Delivery::from(self).thread(thread)
    }

    pub fn lag(self, seconds: i64) -> Delivery {
        Delivery::from(self).lag(seconds)
    }

    pub fn id_time(self, milliseconds: i64) -> Delivery {
        Delivery::from(self).id_time(milliseconds)
    }

    pub fn age(self, age: Duration) -> Delivery {
        Delivery::from(self).age(age)
    }

    pub fn days_old(self, days: u64) -> Delivery {
        Delivery::from(self).days_old(days)
    }
}

impl Demo {
    pub fn add(&self, delivery: impl Into<Delivery>) -> Added {
        let delivery = delivery.into();
        let State {
            store, controls, ..
        } = &mut *self.state();
        // The clock runs a minute behind, so that each message can have its own millisecond and still be in the past.
        controls.clock = (controls.clock + 1).max(Timestamp::now().as_millisecond() - MINUTE);
        let arrival = delivery
            .id_time
            .unwrap_or(controls.clock - delivery.age.as_millis() as i64);
        let (source, header_date) = delivery.message.into_source();
        let date = match delivery.lag_seconds {
            Some(seconds) => arrival - seconds * 1000,
            None => header_date.unwrap_or(arrival - USUAL_LAG_SECONDS * 1000),
        };
        let labels: Vec<&str> = delivery.labels.iter().map(String::as_str).collect();
        let message = NewMessage {
            source: store.add_source(source),
            serial: 0,
            times: Times { arrival, date },
            labels: &labels,
            thread: delivery.thread.map(|id| thread_slot(store, &id)),
        };
        let slot = store.insert(message);
        store.record(slot, Event::Added);

        Added::at(store, slot)
    }
}
