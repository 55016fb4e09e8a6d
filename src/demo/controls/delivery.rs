//! A message that a test adds, and where it lands.

use std::time::Duration;

use jiff::Timestamp;

use super::thread_slot;
use crate::demo::compose::Mail;
use crate::demo::index::Index;
use crate::demo::store::{Slot, Store};
use crate::demo::{Demo, MINUTE, State};
use crate::mail::raw;

/// A message and where it lands: by default unread in the inbox, in a new thread, and newer than all before it.
pub struct Delivery {
    message: Written,
    labels: Vec<String>,
    thread: Option<String>,
    age: Duration,
}

enum Written {
    Composed(Mail),
    Raw(Vec<u8>),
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
            thread: store.id(store.message(slot).thread),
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
        let time = controls.clock - delivery.age.as_millis() as i64;
        let labels: Vec<&str> = delivery.labels.iter().map(String::as_str).collect();
        let thread = delivery.thread.map(|id| thread_slot(store, &id));
        let slot = match delivery.message {
            Written::Composed(mail) => store.insert_mail(mail, time, &labels, thread),
            Written::Raw(bytes) => {
                let index = Index::of_part(&raw::parse(&bytes), bytes.len());
                let source = store.raw_source(bytes, index);
                store.insert(source, 0, time, &labels, thread)
            }
        };
        store.record(slot, None);
        Added::at(store, slot)
    }
}
