//! Runs a query, one message at a time, and pages through its hits.

use std::cell::RefCell;
use std::collections::HashSet;

use super::failure::{Failure, Outcome};
use super::labels::{FIRST_USER, Key, UNREAD};
use super::query::Query;
use super::reading::{Field, Index};
use super::store::{Slot, Store};

/// Gathering more of one sender's mail than this for every page is slower than passing the whole mailbox once.
const FEW: usize = 2_000;

pub struct Search<'a> {
    store: &'a Store,
    query: Query,
    /// Every hit has all of these labels.
    pub required: Vec<Key>,
    /// No hit has any of these labels.
    pub excluded: Vec<Key>,
    /// When set, each thread is listed once, and these threads are taken for unread whatever their labels.
    pub thread_index: Option<&'a HashSet<Slot>>,
    /// Whether each source can hold each term's words, once that is known.
    found: RefCell<Vec<Vec<Option<bool>>>>,
}

pub struct Page {
    /// Newest first. A thread is stood for by its newest matching message.
    pub hits: Vec<Slot>,
    pub next: Option<String>,
}

impl<'a> Search<'a> {
    pub fn new(store: &'a Store, query: Query) -> Self {
        Self {
            store,
            query,
            required: Vec::new(),
            excluded: Vec::new(),
            thread_index: None,
            found: RefCell::default(),
        }
    }

    /// A token is a point in time, so it is tied to no query and a page costs only the mail that it passes.
    pub fn page(&self, token: Option<&str>, size: usize) -> Outcome<Page> {
        let store = self.store;
        let narrowed = self.senders_mail();
        let candidates = narrowed.as_deref().unwrap_or(&store.by_time);
        let end = match token {
            None => candidates.len(),
            Some(token) => {
                let last = token
                    .parse()
                    .ok()
                    .filter(|slot| (*slot as usize) < store.by_time.len());
                let last =
                    store.position(last.ok_or_else(|| Failure::invalid("Invalid pageToken"))?);
                candidates.partition_point(|slot| store.position(*slot) < last)
            }
        };
        let mut found = candidates[..end]
            .iter()
            .rev()
            .copied()
            .filter(|slot| self.is_listed(*slot));
        let hits: Vec<Slot> = found.by_ref().take(size).collect();
        let next = found
            .next()
            .and(hits.last())
            .map(|last| format!("{last:020}"));
        Ok(Page { hits, next })
    }

    /// When the query demands a sender who writes little, only that sender's mail, oldest first.
    fn senders_mail(&self) -> Option<Vec<Slot>> {
        fn demanded(query: &Query) -> Option<&str> {
            match query {
                Query::All(parts) => parts.iter().find_map(demanded),
                Query::Words {
                    fields: [Field::From],
                    words,
                    ..
                } => Some(words),
                _ => None,
            }
        }
        let sender = demanded(&self.query)?;
        let sources = self
            .store
            .sources
            .iter()
            .filter(|source| holds(&source.index, &[Field::From], sender));
        let mut slots: Vec<Slot> = sources
            .flat_map(|source| &source.messages)
            .copied()
            .take(FEW + 1)
            .collect();
        slots.sort_by_key(|slot| self.store.position(*slot));
        (slots.len() <= FEW).then_some(slots)
    }

    fn is_listed(&self, slot: Slot) -> bool {
        let store = self.store;
        let is_newer_hit =
            |other: Slot| store.position(other) > store.position(slot) && self.is_hit(other);
        self.is_hit(slot)
            && (self.thread_index.is_none()
                || !store
                    .members(store.message(slot).thread)
                    .rev()
                    .any(is_newer_hit))
    }

    fn is_hit(&self, slot: Slot) -> bool {
        self.required.iter().all(|key| self.has_label(slot, *key))
            && !self.excluded.iter().any(|key| self.has_label(slot, *key))
            && self.matches(&self.query, slot)
    }

    fn has_label(&self, slot: Slot, key: Key) -> bool {
        let message = self.store.message(slot);
        message.labels.contains(&key)
            || key == UNREAD
                && self
                    .thread_index
                    .is_some_and(|stale| stale.contains(&message.thread))
    }

    fn matches(&self, query: &Query, slot: Slot) -> bool {
        let message = self.store.message(slot);
        let index = &self.store.sources[message.source as usize].index;
        match query {
            Query::All(parts) => parts.iter().all(|part| self.matches(part, slot)),
            Query::Any(parts) => parts.iter().any(|part| self.matches(part, slot)),
            Query::Not(part) => !self.matches(part, slot),
            Query::Label(key) => self.has_label(slot, *key),
            Query::Anywhere => true,
            Query::HasUserLabel => message.labels.iter().any(|key| *key >= FIRST_USER),
            Query::HasAttachment => !index.field(Field::Filename).is_empty(),
            Query::Since(time) => message.time >= *time,
            Query::Larger(size) => index.size > *size,
            Query::Words {
                fields,
                words,
                term,
            } if varies_within_a_source(fields, words) => {
                let has_the_rest = |field: &Field| {
                    words
                        .split(|c: char| c.is_ascii_digit())
                        .all(|piece| index.field(*field).contains(piece))
                };
                self.remembered(*term, message.source, || fields.iter().any(has_the_rest))
                    && holds(&self.store.index(slot), fields, words)
            }
            Query::Words {
                fields,
                words,
                term,
            } => self.remembered(*term, message.source, || holds(index, fields, words)),
        }
    }

    fn remembered(&self, term: usize, source: u32, find: impl FnOnce() -> bool) -> bool {
        let mut found = self.found.borrow_mut();
        while found.len() <= term {
            found.push(vec![None; self.store.sources.len()]);
        }
        *found[term][source as usize].get_or_insert_with(find)
    }
}

fn varies_within_a_source(fields: &[Field], words: &str) -> bool {
    let is_numbered = |field: &Field| {
        matches!(
            field,
            Field::Subject | Field::Filename | Field::MessageId | Field::Body
        )
    };
    fields.iter().any(is_numbered) && words.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whole words only, but any punctuation parts words: `from:ann@lee.example` also finds `mary.ann@lee.example`.
fn holds(index: &Index, fields: &[Field], words: &str) -> bool {
    // From here on come the scripts that are written without spaces.
    const UNSPACED: char = '\u{2E80}';
    let is_letter = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < UNSPACED);
    let runs_on = |left: &str, right: &str| {
        is_letter(left.chars().next_back()) && is_letter(right.chars().next())
    };
    fields
        .iter()
        .map(|field| index.field(*field))
        .filter(|text| text.contains(words))
        .any(|text| {
            text.match_indices(words).any(|(at, _)| {
                !runs_on(&text[..at], words) && !runs_on(words, &text[at + words.len()..])
            })
        })
}
