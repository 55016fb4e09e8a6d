//! How much mail each label holds.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::labels::{LabelKey, UNREAD};
use super::store::Store;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    messages_total: u32,
    messages_unread: u32,
    threads_total: u32,
    threads_unread: u32,
}

/// Counts the labels that `is_wanted` accepts, in one pass over the mailbox.
pub fn by_label(store: &Store, is_wanted: impl Fn(LabelKey) -> bool) -> HashMap<LabelKey, Counts> {
    let mut all: HashMap<LabelKey, Counts> = HashMap::new();
    let mut seen = HashSet::new();
    let mut seen_unread = HashSet::new();
    for slot in store.messages() {
        let message = store.message(slot);
        for &key in message.labels.iter().filter(|key| is_wanted(**key)) {
            let counts = all.entry(key).or_default();
            counts.messages_total += 1;
            if seen.insert((key, message.thread)) {
                counts.threads_total += 1;
            }
            if message.labels.contains(&UNREAD) {
                counts.messages_unread += 1;
                if seen_unread.insert((key, message.thread)) {
                    counts.threads_unread += 1;
                }
            }
        }
    }
    all
}
