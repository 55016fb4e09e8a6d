//! Switches for the points at which one real mailbox behaves unlike another.

use std::collections::{HashMap, HashSet};

use super::{Controls, thread_slot};
use crate::demo::quirks::{Quirks, Withholding};
use crate::demo::store::Slot;
use crate::demo::{Demo, State};

#[derive(Clone, Default)]
pub struct Switches {
    max_page_size: Option<usize>,
    stale_unread: HashSet<Slot>,
    batch_ignores_trash: bool,
    withheld: HashMap<Slot, Withholding>,
}

impl Quirks for Controls {
    fn max_page_size(&self) -> usize {
        self.quirks.max_page_size.unwrap_or(usize::MAX)
    }

    fn is_stale_unread(&self, thread: Slot) -> bool {
        self.quirks.stale_unread.contains(&thread)
    }

    fn batch_ignores_trash(&self) -> bool {
        self.quirks.batch_ignores_trash
    }

    fn withholding(&self, thread: Slot) -> Option<Withholding> {
        self.quirks.withheld.get(&thread).copied()
    }
}

impl Demo {
    pub fn shorten_pages(&self, max_size: usize) {
        self.state().controls.quirks.max_page_size = Some(max_size.max(1));
    }

    /// Thread listings take this thread for unread, whatever its labels.
    pub fn make_stale_unread(&self, thread: &str) {
        let State {
            store, controls, ..
        } = &mut *self.state();
        controls
            .quirks
            .stale_unread
            .insert(thread_slot(store, thread));
    }

    pub fn ignore_trash_in_batches(&self) {
        self.state().controls.quirks.batch_ignores_trash = true;
    }

    pub fn expire_history(&self) {
        self.state().store.history.expire();
    }

    /// The hosted server leaves the thread out of searches, and says so if `counted`.
    pub fn hosted_withholds(&self, thread: &str, counted: bool) {
        let how = if counted {
            Withholding::Counted
        } else {
            Withholding::Silent
        };
        let State {
            store, controls, ..
        } = &mut *self.state();
        controls
            .quirks
            .withheld
            .insert(thread_slot(store, thread), how);
    }
}
