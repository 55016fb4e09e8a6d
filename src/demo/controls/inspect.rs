//! The truth about the mailbox, whatever its listings say.

use std::collections::BTreeSet;

use serde_json::Value;

use super::delivery::Added;
use super::thread_slot;
use crate::demo::Demo;
use crate::demo::labels::{FIRST_USER, SPAM, TRASH};
use crate::demo::query::Query;
use crate::demo::search::Search;

impl Demo {
    /// The labels that any of the thread's messages has, sorted.
    pub fn thread_labels(&self, thread: &str) -> Vec<String> {
        let store = &self.state().store;
        let names: BTreeSet<String> = store
            .members(thread_slot(store, thread))
            .flat_map(|slot| store.label_names(slot))
            .collect();
        names.into_iter().collect()
    }

    /// The user's own labels, oldest first.
    pub fn user_labels(&self) -> Vec<String> {
        let labels = &self.state().store.labels;
        labels
            .iter()
            .filter(|(key, _)| *key >= FIRST_USER)
            .map(|(_, label)| label.name.clone())
            .collect()
    }

    pub fn filters(&self) -> Vec<Value> {
        self.state().store.filters.clone()
    }

    /// Newest first, and never stale. Spam and Trash count when the query names them.
    pub fn matching(&self, query: &str) -> Vec<Added> {
        let state = self.state();
        let query = Query::parse(query, &state.store.labels).expect("the query is valid");
        let names_spam_or_trash = query.names_spam_or_trash();
        let mut search = Search::new(&state, query);
        if !names_spam_or_trash {
            search.excluded = vec![SPAM, TRASH];
        }
        let page = search
            .page(None, usize::MAX)
            .expect("the first page needs no token");
        page.hits
            .into_iter()
            .map(|slot| Added::at(&state.store, slot))
            .collect()
    }

    /// Each thread once, in the order of its newest match.
    pub fn matching_threads(&self, query: &str) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let mut threads = Vec::new();
        for hit in self.matching(query) {
            if seen.insert(hit.thread.clone()) {
                threads.push(hit.thread);
            }
        }
        threads
    }
}
