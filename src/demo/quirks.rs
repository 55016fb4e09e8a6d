//! The points at which one real mailbox behaves unlike another.

use super::store::Slot;

/// How the hosted server leaves a thread out of a search.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "internals"), allow(dead_code))]
pub enum Withholding {
    /// The result says how many threads were left out.
    Counted,
    Silent,
}

/// The provided methods describe the shipped demo. The test controls override them.
pub trait Quirks {
    fn max_page_size(&self) -> usize {
        usize::MAX
    }

    /// Whether listings of threads take this thread for unread, whatever its labels.
    fn is_stale_unread(&self, _thread: Slot) -> bool {
        false
    }

    fn batch_ignores_trash(&self) -> bool {
        false
    }

    fn withholding(&self, _thread: Slot) -> Option<Withholding> {
        None
    }
}
