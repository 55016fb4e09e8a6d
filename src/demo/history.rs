//! The record of changes that `history.list` reads.

use std::collections::VecDeque;

use super::failure::{Failure, Outcome};

/// The id of whatever has not changed since the mailbox was filled.
pub const FIRST_ID: u64 = 700_000;
const MAX_RECORDS: usize = 500_000;

/// The latest records. Their ids count up by one.
#[derive(Clone)]
pub struct History<Record> {
    records: VecDeque<Record>,
    latest_id: u64,
}

impl<Record> Default for History<Record> {
    fn default() -> Self {
        Self {
            records: VecDeque::new(),
            latest_id: FIRST_ID,
        }
    }
}

impl<Record> History<Record> {
    /// Returns the record's id.
    pub fn push(&mut self, record: Record) -> u64 {
        if self.records.len() == MAX_RECORDS {
            self.records.pop_front();
        }
        self.records.push_back(record);
        self.latest_id += 1;
        self.latest_id
    }

    pub fn latest_id(&self) -> u64 {
        self.latest_id
    }

    /// The records after `start`, each with its id. A start that is no longer kept is not found, as in Gmail.
    pub fn since(&self, start: u64) -> Outcome<impl Iterator<Item = (u64, &Record)>> {
        let oldest_start = self.latest_id - self.records.len() as u64;
        if !(oldest_start..=self.latest_id).contains(&start) {
            return Err(Failure::not_found());
        }
        let skipped = (start - oldest_start) as usize;
        Ok((start + 1..).zip(self.records.range(skipped..)))
    }

    /// Puts every id that was given out so far out of date.
    #[cfg(feature = "internals")]
    pub fn expire(&mut self) {
        self.records.clear();
        self.latest_id += 1;
    }
}
