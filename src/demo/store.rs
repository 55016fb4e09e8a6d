//! The mail itself: messages, threads and the history of their labels.
//!
//! A message is a few numbers. Its words come from a source, which thousands of generated messages may share.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::compose::Mail;
use super::failure::{Failure, Outcome};
use super::history::{self, History};
use super::index::Index;
use super::labels::{DRAFT, INBOX, LabelKey, Labels, SENT, SPAM, TRASH};

const FIRST_ID: u64 = 0x19b0_4c1e_7a20_d000;
const ID_STEP: u64 = 0x3_9e37;

const MAX_LABELS_PER_CALL: usize = 100;

/// A message's place in the store. A thread goes by the slot of its first message.
pub type Slot = u32;
/// Sorted, and shared by all messages that have just these labels.
pub type LabelSet = Arc<Vec<LabelKey>>;
/// Makes a message from its serial number and its time. Only digits may vary with either, which search relies on.
pub type Pattern = Box<dyn Fn(u32, i64) -> Mail + Send>;

enum Origin {
    Raw(Vec<u8>),
    Made(Pattern),
}

pub struct Source {
    origin: Origin,
    pub index: Index,
    pub messages: Vec<Slot>,
}

pub struct Message {
    pub source: u32,
    pub serial: u32,
    pub thread: Slot,
    /// Epoch milliseconds.
    pub time: i64,
    pub labels: LabelSet,
    /// The id of the last record of history about it.
    pub history_id: u64,
}

/// One record of history. A message that has just arrived has no `before`.
pub struct Change {
    pub message: Slot,
    pub before: Option<LabelSet>,
    pub after: LabelSet,
}

#[derive(Default)]
pub struct Store {
    pub labels: Labels,
    pub filters: Vec<Value>,
    pub filters_made: u32,
    pub sources: Vec<Source>,
    /// Oldest first.
    pub by_time: Vec<Slot>,
    messages: Vec<Message>,
    replies: HashMap<Slot, Vec<Slot>>,
    label_sets: HashSet<LabelSet>,
    imported_ids: HashMap<Slot, u64>,
    imported_slots: HashMap<u64, Slot>,
    pub history: History<Change>,
}

impl Store {
    pub fn raw_source(&mut self, bytes: Vec<u8>, index: Index) -> u32 {
        self.add_source(Origin::Raw(bytes), index)
    }

    pub fn pattern_source(&mut self, pattern: Pattern) -> u32 {
        let index = Index::of_mail(&pattern(0, 0).dated(0));
        self.add_source(Origin::Made(pattern), index)
    }

    fn add_source(&mut self, origin: Origin, index: Index) -> u32 {
        self.sources.push(Source {
            origin,
            index,
            messages: Vec::new(),
        });
        self.sources.len() as u32 - 1
    }

    /// Adds a message that history knows nothing of. Labels go by name, and are made as needed.
    pub fn insert(
        &mut self,
        source: u32,
        serial: u32,
        time: i64,
        labels: &[&str],
        thread: Option<Slot>,
    ) -> Slot {
        let slot = self.messages.len() as Slot;
        let keys = labels.iter().map(|name| self.labels.ensure(name)).collect();
        let labels = self.label_set(keys);
        self.messages.push(Message {
            source,
            serial,
            thread: thread.unwrap_or(slot),
            time,
            labels,
            history_id: history::FIRST_ID,
        });
        self.sources[source as usize].messages.push(slot);
        let place = self
            .by_time
            .partition_point(|other| self.message(*other).time <= time);
        self.by_time.insert(place, slot);
        if let Some(thread) = thread {
            self.replies.entry(thread).or_default().push(slot);
        }
        slot
    }

    pub fn insert_mail(
        &mut self,
        mail: Mail,
        time: i64,
        labels: &[&str],
        thread: Option<Slot>,
    ) -> Slot {
        let source = self.pattern_source(Box::new(move |_, _| mail.clone()));
        self.insert(source, 0, time, labels, thread)
    }

    pub fn import_id(&mut self, slot: Slot, id: u64) {
        self.imported_ids.insert(slot, id);
        self.imported_slots.insert(id, slot);
    }

    pub fn id(&self, slot: Slot) -> String {
        format!(
            "{:016x}",
            self.imported_ids
                .get(&slot)
                .copied()
                .unwrap_or(FIRST_ID + u64::from(slot) * ID_STEP)
        )
    }

    pub fn find_message(&self, id: &str) -> Outcome<Slot> {
        let number =
            u64::from_str_radix(id, 16).map_err(|_| Failure::invalid("Invalid id value"))?;
        let counted = number
            .checked_sub(FIRST_ID)
            .filter(|offset| offset % ID_STEP == 0);
        let counted = counted.and_then(|offset| Slot::try_from(offset / ID_STEP).ok());
        let slot = self.imported_slots.get(&number).copied().or(counted);
        slot.filter(|slot| (*slot as usize) < self.messages.len())
            .ok_or_else(Failure::not_found)
    }

    pub fn find_thread(&self, id: &str) -> Outcome<Slot> {
        let slot = self.find_message(id)?;
        if self.message(slot).thread == slot {
            Ok(slot)
        } else {
            Err(Failure::not_found())
        }
    }

    pub fn message(&self, slot: Slot) -> &Message {
        &self.messages[slot as usize]
    }

    /// Oldest first.
    pub fn messages(&self) -> impl Iterator<Item = Slot> {
        self.by_time.iter().copied()
    }

    pub fn label_names(&self, slot: Slot) -> BTreeSet<String> {
        let keys = self.message(slot).labels.iter();
        keys.filter_map(|key| self.labels.get(*key).ok())
            .map(|label| label.name.clone())
            .collect()
    }

    /// Orders messages from old to new.
    pub fn position(&self, slot: Slot) -> (i64, Slot) {
        (self.message(slot).time, slot)
    }

    pub fn threads(&self) -> impl Iterator<Item = Slot> {
        (0..)
            .zip(&self.messages)
            .filter(|(slot, message)| message.thread == *slot)
            .map(|(slot, _)| slot)
    }

    /// In the order of arrival.
    pub fn members(&self, thread: Slot) -> impl DoubleEndedIterator<Item = Slot> {
        [thread]
            .into_iter()
            .chain(self.replies.get(&thread).into_iter().flatten().copied())
    }

    pub fn bytes(&self, slot: Slot) -> Cow<'_, [u8]> {
        let Message {
            source,
            serial,
            time,
            ..
        } = self.message(slot);
        match &self.sources[*source as usize].origin {
            Origin::Raw(bytes) => Cow::Borrowed(bytes),
            Origin::Made(pattern) => Cow::Owned(pattern(*serial, *time).dated(*time).bytes()),
        }
    }

    /// Exact to the digit, unlike the index of the message's source.
    pub fn index(&self, slot: Slot) -> Cow<'_, Index> {
        let Message {
            source,
            serial,
            time,
            ..
        } = self.message(slot);
        let source = &self.sources[*source as usize];
        match &source.origin {
            Origin::Raw(_) => Cow::Borrowed(&source.index),
            Origin::Made(pattern) => {
                let mut index = Index::of_mail(&pattern(*serial, *time).dated(*time));
                index.size = source.index.size;
                Cow::Owned(index)
            }
        }
    }

    /// Changes labels under the API's rules.
    pub fn modify(&mut self, messages: &[Slot], add: &[&str], remove: &[&str]) -> Outcome<()> {
        if add.len().max(remove.len()) > MAX_LABELS_PER_CALL {
            return Err(Failure::invalid("Too many labels in one request"));
        }
        let add = self.labels.keys(add)?;
        let mut remove = self.labels.keys(remove)?;

        if add.is_empty() && remove.is_empty() {
            return Err(Failure::invalid("No label add or removes specified"));
        }
        if let Some(key) = add
            .iter()
            .chain(&remove)
            .find(|key| matches!(**key, SENT | DRAFT))
        {
            return Err(Failure::invalid(format!(
                "Invalid label: {}",
                self.labels.get(*key)?.id
            )));
        }
        if add.iter().any(|key| remove.contains(key)) {
            return Err(Failure::invalid(
                "Cannot both add and remove the same label",
            ));
        }
        let places = [INBOX, TRASH, SPAM];
        if places.iter().filter(|place| add.contains(place)).count() > 1 {
            return Err(Failure::invalid(
                "Only one of INBOX, TRASH and SPAM can be added",
            ));
        }
        if add.contains(&TRASH) || add.contains(&SPAM) {
            remove.push(INBOX);
        }

        for &slot in messages {
            if !self.message(slot).labels.contains(&DRAFT) {
                self.relabel(slot, &add, &remove);
            }
        }
        Ok(())
    }

    pub fn relabel(&mut self, slot: Slot, add: &[LabelKey], remove: &[LabelKey]) {
        let before = self.message(slot).labels.clone();
        let after = self.label_set(
            before
                .iter()
                .filter(|key| !remove.contains(key))
                .chain(add)
                .copied()
                .collect(),
        );
        if after != before {
            self.messages[slot as usize].labels = after;
            self.record(slot, Some(before));
        }
    }

    pub fn delete_label(&mut self, key: LabelKey) -> Outcome<()> {
        self.labels.remove(key)?;
        for slot in 0..self.messages.len() as Slot {
            if self.message(slot).labels.contains(&key) {
                self.relabel(slot, &[], &[key]);
            }
        }
        self.label_sets.retain(|set| !set.contains(&key));
        Ok(())
    }

    fn label_set(&mut self, keys: BTreeSet<LabelKey>) -> LabelSet {
        let keys: Vec<LabelKey> = keys.into_iter().collect();
        if let Some(set) = self.label_sets.get(&keys) {
            return set.clone();
        }
        let set = Arc::new(keys);
        self.label_sets.insert(set.clone());
        set
    }

    pub fn record(&mut self, slot: Slot, before: Option<LabelSet>) {
        let message = &mut self.messages[slot as usize];
        message.history_id = self.history.push(Change {
            message: slot,
            before,
            after: message.labels.clone(),
        });
    }
}
