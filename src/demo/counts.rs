//! How much mail each label holds.

use std::collections::HashMap;

use serde::Serialize;

use super::labels::{Key, UNREAD};
use super::store::{Slot, Store};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    messages_total: u32,
    messages_unread: u32,
    threads_total: u32,
    threads_unread: u32,
    #[serde(skip)]
    last_thread: Option<Slot>,
    #[serde(skip)]
    last_unread_thread: Option<Slot>,
}

/// In one pass over the mailbox, for the labels that `wanted` accepts.
pub fn by_label(store: &Store, wanted: impl Fn(Key) -> bool) -> HashMap<Key, Counts> {
    let mut all: HashMap<Key, Counts> = HashMap::new();
    for message in store
        .threads()
        .flat_map(|thread| store.members(thread))
        .map(|slot| store.message(slot))
    {
        let thread = Some(message.thread);
        for key in message.labels.iter().filter(|key| wanted(**key)) {
            let counts = all.entry(*key).or_default();
            counts.messages_total += 1;
            counts.threads_total += u32::from(counts.last_thread != thread);
            counts.last_thread = thread;
            if message.labels.contains(&UNREAD) {
                counts.messages_unread += 1;
                counts.threads_unread += u32::from(counts.last_unread_thread != thread);
                counts.last_unread_thread = thread;
            }
        }
    }
    all
}
