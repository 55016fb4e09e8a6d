//! Censuses that a cursor can go on with. The lists behind one are too long to fit in the cursor itself.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use super::Census;
use crate::error::{Error, Result};

const KEPT_FOR: Duration = Duration::from_secs(30 * 60);
const MAX_KEPT: usize = 2;

/// Newest first.
#[derive(Default)]
pub struct Unfinished(VecDeque<Kept>);

struct Kept {
    since: Instant,
    census: Census,
}

impl Unfinished {
    pub(super) fn take(&mut self, cursor: &str) -> Result<Census> {
        self.forget_old();
        let place = self.0.iter().position(|kept| kept.census.cursor == cursor);
        match place.and_then(|place| self.0.remove(place)) {
            Some(kept) => Ok(kept.census),
            None => Err(Error::invalid(
                "That census cursor is unknown or used up: one lasts 30 minutes, in the process that made it. Call again without it.",
            )),
        }
    }

    pub(super) fn keep(&mut self, census: Census) {
        self.0.push_front(Kept {
            since: Instant::now(),
            census,
        });
        self.0.truncate(MAX_KEPT);
    }

    pub fn forget_old(&mut self) {
        self.0.retain(|kept| kept.since.elapsed() < KEPT_FOR);
    }
}
