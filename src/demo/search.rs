//! Runs a query, one message at a time, and pages through its hits.

use std::cell::RefCell;

use super::State;
use super::failure::{Failure, Outcome};
use super::index::{Field, Index};
use super::labels::{FIRST_USER, LabelKey, UNREAD};
use super::query::Query;
use super::quirks::{OpenPoint, Quirks};
use super::store::{Slot, Store};

/// Gathering more of one sender's mail than this for every page is slower than passing the whole mailbox once.
const MAX_SENDER_MESSAGES: usize = 2_000;

/// What a search lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    Messages,
    /// Each thread once, from an index that can be stale.
    Threads,
}

pub struct Search<'a> {
    store: &'a Store,
    quirks: &'a dyn Quirks,
    query: Query,
    /// Every hit has all of these labels.
    pub required: Vec<LabelKey>,
    /// No hit has any of these labels.
    pub excluded: Vec<LabelKey>,
    pub rows: Rows,

    /// Whether each source can hold each term's words, once that is known.
    found: RefCell<Vec<Vec<Option<bool>>>>,
}

pub struct Page {
    /// Newest first. A thread is stood for by its newest matching message.
    pub hits: Vec<Slot>,
    pub next: Option<String>,
}

impl<'a> Search<'a> {
    pub(super) fn new(state: &'a State, query: Query) -> Self {
        Self {
            store: &state.store,
            quirks: &state.controls,
            query,
            required: Vec::new(),
            excluded: Vec::new(),
            rows: Rows::Messages,
            found: RefCell::default(),
        }
    }

    /// A token is an id, below which the page starts. So it is tied to no query, and outlives its message.
    pub fn page(&self, token: Option<&str>, size: usize) -> Outcome<Page> {
        let id_of = |slot: &Slot| self.store.message(*slot).id;
        let start = match token {
            Some(token) => token
                .parse()
                .map_err(|_| Failure::invalid("Invalid pageToken"))?,
            None => u64::MAX,
        };
        let narrowed = self.senders_mail();
        let candidates = narrowed.as_deref().unwrap_or(&self.store.by_id);
        let older = &candidates[..candidates.partition_point(|slot| id_of(slot) < start)];
        let mut found = older
            .iter()
            .rev()
            .copied()
            .filter(|slot| self.is_listed(*slot));
        let hits: Vec<Slot> = found.by_ref().take(size).collect();
        let next_start = match (found.next(), hits.last()) {
            (None, _) => None,
            (Some(_), Some(last)) => Some(id_of(last)),
            (Some(first), None) => Some(id_of(&first) + 1),
        };
        Ok(Page {
            hits,
            next: next_start.map(|id| format!("{id:020}")),
        })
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
        let mut slots = Vec::new();
        for (source, messages) in self.store.sources.iter().zip(&self.store.by_source) {
            if !holds(&source.index, &[Field::From], sender) {
                continue;
            }
            if slots.len() + messages.len() > MAX_SENDER_MESSAGES {
                return None;
            }
            slots.extend(messages);
        }
        slots.sort_by_key(|slot| self.store.message(*slot).id);
        Some(slots)
    }

    fn is_listed(&self, slot: Slot) -> bool {
        if !self.is_hit(slot) {
            return false;
        }
        if self.rows == Rows::Messages {
            return true;
        }
        let store = self.store;
        let is_newer_hit =
            |other: Slot| store.message(other).id > store.message(slot).id && self.is_hit(other);
        !store
            .members(store.message(slot).thread)
            .rev()
            .any(is_newer_hit)
    }

    fn is_hit(&self, slot: Slot) -> bool {
        !self.store.message(slot).is_deleted
            && self.required.iter().all(|key| self.has_label(slot, *key))
            && !self.excluded.iter().any(|key| self.has_label(slot, *key))
            && self.matches(&self.query, slot)
    }

    fn has_label(&self, slot: Slot, key: LabelKey) -> bool {
        let message = self.store.message(slot);
        if message.labels.contains(&key) {
            return true;
        }
        key == UNREAD && self.rows == Rows::Threads && self.quirks.is_stale_unread(message.thread)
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
            Query::HasTabs => !self.quirks.assumes(OpenPoint::TabsAreOff),
            Query::Since(time) if self.quirks.assumes(OpenPoint::SearchesByInternalDate) => {
                self.quirks.internal_date(message.times) >= *time
            }
            Query::Since(time) => message.times.arrival >= *time,
            Query::Larger(size) => index.size > *size,
            Query::Words {
                fields,
                words,
                term,
            } => self.has_words(slot, fields, words, *term),
        }
    }

    fn has_words(&self, slot: Slot, fields: &[Field], words: &str, term: usize) -> bool {
        let source = self.store.message(slot).source;
        let index = &self.store.sources[source as usize].index;
        if !varies_within_a_source(fields, words) {
            return self.cached(term, source, || holds(index, fields, words));
        }
        // Only the message itself has the right digits. Making it is slow, so its source is first asked for the rest.
        let has_the_rest = |field: &Field| {
            let mut pieces = words.split(|c: char| c.is_ascii_digit());
            pieces.all(|piece| index.field(*field).contains(piece))
        };
        self.cached(term, source, || fields.iter().any(has_the_rest))
            && holds(&self.store.index(slot), fields, words)
    }

    fn cached(&self, term: usize, source: u32, find: impl FnOnce() -> bool) -> bool {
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
    for field in fields {
        let text = index.field(*field);
        // This test is much faster than finding every match, and most texts fail it.
        if !text.contains(words) {
            continue;
        }
        for (start, _) in text.match_indices(words) {
            if !runs_on(&text[..start], words) && !runs_on(words, &text[start + words.len()..]) {
                return true;
            }
        }
    }
    false
}
