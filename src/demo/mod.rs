//! A stand-in for Google, in memory: its token endpoint, Gmail's REST API and the hosted MCP server.
//!
//! `router` hands a request to `oauth`, `rest` or `hosted`, which work on one `store`. `sample` and `load` fill that
//! store. No type here is shared with the client, so the two cannot share a mistake.
//!
//! A request enters by one of two modules. In the shipped program it is `plain`, which only answers. With the
//! `internals` feature it is `controls`, which also lets a test arrange mail, inject faults and read a log.

mod call;
mod compose;
#[cfg(feature = "internals")]
pub mod controls;
mod counts;
mod failure;
mod filters;
mod history;
mod hosted;
mod index;
mod labels;
mod load;
mod modify;
mod oauth;
#[cfg(not(feature = "internals"))]
mod plain;
mod query;
mod quirks;
mod rest;
mod router;
mod sample;
mod search;
mod source;
mod store;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[cfg(feature = "internals")]
use self::controls::Controls;
use self::oauth::Grant;
#[cfg(not(feature = "internals"))]
use self::plain::Controls;
use self::store::Store;

const OWNER: &str = "Sam Rivera <sam@rivera.example>";
// Times are in milliseconds throughout, and instants count from the Unix epoch.
const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A handle on one mailbox. Clones share it.
#[derive(Clone)]
pub struct Demo(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    store: Store,
    grant: Grant,
    controls: Controls,
    /// The quota units charged so far.
    units: u64,
    /// Counts fetches of mail, so that an attachment's id differs on each, as in Gmail.
    fetches: u64,
}

impl Demo {
    pub const ADDRESS: &str = "sam@rivera.example";

    pub fn builtin() -> Self {
        Self::with_store(sample::builtin())
    }

    /// Every message's id, with the names of its labels.
    pub fn snapshot(&self) -> BTreeMap<String, BTreeSet<String>> {
        let store = &self.state().store;
        store
            .messages()
            .map(|slot| (store.id(slot), store.label_names(slot)))
            .collect()
    }

    /// The quota units that Google would have charged so far.
    pub fn units(&self) -> u64 {
        self.state().units
    }

    fn with_store(store: Store) -> Self {
        Self(Arc::new(Mutex::new(State {
            store,
            ..State::default()
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
