//! Runs a query, one message at a time, and pages through its hits.

use std::cell::RefCell;

use super::State;
use super::failure::{Failure, Outcome};
use super::index::{Field, Index};
use super::labels::{FIRST_USER, LabelKey, UNREAD};
use super::query::Query;
use super::quirks::Quirks;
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
            .take(MAX_SENDER_MESSAGES + 1)
            .collect();
        slots.sort_by_key(|slot| self.store.position(*slot));
        (slots.len() <= MAX_SENDER_MESSAGES).then_some(slots)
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
            |other: Slot| store.position(other) > store.position(slot) && self.is_hit(other);
        !store
            .members(store.message(slot).thread)
            .rev()
            .any(is_newer_hit)
    }

    fn is_hit(&self, slot: Slot) -> bool {
        self.required.iter().all(|key| self.has_label(slot, *key))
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
            Query::Since(time) => message.time >= *time,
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
