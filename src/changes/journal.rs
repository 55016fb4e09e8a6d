//! What it takes to undo each recent change: ids and labels, in memory, oldest out first.

use std::collections::VecDeque;

use jiff::Timestamp;

use super::{Changes, Edit};
use crate::call::{Call, lock, random_hex};
use crate::error::Result;
use crate::id::{FilterId, LabelId, MessageId, ThreadId};
use crate::upstream::{Filter, MessageRef};

const MOST_MESSAGES: usize = 500_000;
/// A receipt or reversal takes about the memory of this many messages, so many small changes are bounded too.
const OVERHEAD: usize = 10;

#[derive(Default)]
pub struct Journal {
    receipts: VecDeque<Receipt>,
    weight: usize,
}

#[derive(Clone)]
pub struct Receipt {
    pub id: String,
    pub tool: &'static str,
    pub at: Timestamp,
    /// The reversals are kept as labels in the mailbox, and not here.
    pub in_mailbox: bool,
    /// Messages that are still to be restored.
    pub messages: usize,
    pub filter: Option<FilterUndo>,
    pub(super) reversals: Vec<Reversal>,
}

#[derive(Clone)]
pub enum FilterUndo {
    Delete(FilterId),
    /// With its labels by name too, in case one has to be made again.
    Recreate(Box<Filter>, Edit),
}

/// One edit that restores some messages.
#[derive(Clone, PartialEq)]
pub struct Reversal {
    pub edit: Edit,
    /// Trash or Spam, where the change left them there. In any other bin, someone has put them since.
    pub left_in: Vec<LabelId>,
    /// `message` or `message:thread`, each followed by a space: a third of the memory of the ids themselves.
    packed: String,
    count: usize,
}

impl Reversal {
    pub fn new(edit: Edit, left_in: Vec<LabelId>) -> Self {
        Self {
            edit,
            left_in,
            packed: String::new(),
            count: 0,
        }
    }

    pub fn push(&mut self, message: &MessageRef) {
        self.packed.push_str(message.id.as_str());
        if !message.opens_thread() {
            self.packed.extend([":", message.thread.as_str()]);
        }
        self.packed.push(' ');
        self.count += 1;
    }

    pub fn messages(&self) -> impl Iterator<Item = MessageRef> {
        self.packed.split_terminator(' ').filter_map(|entry| {
            let (id, thread) = entry.split_once(':').unwrap_or((entry, entry));
            Some(MessageRef {
                id: MessageId::parse(id).ok()?,
                thread: ThreadId::parse(thread).ok()?,
            })
        })
    }
}

impl Receipt {
    /// The id starts with the date, from which a record in the mailbox knows when it has expired.
    pub fn new(call: &Call) -> Result<Self> {
        let at = Timestamp::now();
        let id = format!("{}-{}", at.strftime("%Y%m%d"), random_hex(4)?);
        Ok(Self {
            id,
            tool: call.name,
            at,
            in_mailbox: false,
            messages: 0,
            filter: None,
            reversals: Vec::new(),
        })
    }

    pub(super) fn add(&mut self, reversals: Vec<Reversal>, changed: usize) {
        if self.in_mailbox {
            self.messages += changed;
            return;
        }
        for mut reversal in reversals.into_iter().filter(|reversal| reversal.count > 0) {
            reversal.packed.shrink_to_fit();
            self.messages += reversal.count;
            self.reversals.push(reversal);
        }
        self.reversals.shrink_to_fit();
    }

    pub fn has_work(&self) -> bool {
        self.messages > 0 || self.filter.is_some()
    }

    fn weight(&self) -> usize {
        OVERHEAD
            + self
                .reversals
                .iter()
                .map(|reversal| reversal.count.max(OVERHEAD))
                .sum::<usize>()
    }
}

impl Journal {
    pub fn get(&self, id: &str) -> Option<&Receipt> {
        self.receipts.iter().rfind(|receipt| receipt.id == id)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Receipt> {
        self.receipts.iter().rev()
    }

    /// Adds a receipt, or replaces it with what is left of it.
    fn put(&mut self, receipt: Receipt) {
        self.weight += receipt.weight();
        match self
            .receipts
            .iter_mut()
            .rfind(|known| known.id == receipt.id)
        {
            Some(known) => self.weight -= std::mem::replace(known, receipt).weight(),
            None => self.receipts.push_back(receipt),
        }
        // The margin lets changes that come to the full number of messages stay, with their overhead.
        while self.weight > MOST_MESSAGES + 100 * OVERHEAD {
            self.weight -= self
                .receipts
                .pop_front()
                .map_or(self.weight, |oldest| oldest.weight());
        }
    }
}

impl Changes {
    /// Keeps the receipt, and gives its `undoId`.
    pub fn file(&self, receipt: Receipt) -> String {
        let id = receipt.id.clone();
        lock(&self.journal).put(receipt);
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn receipt(messages: u64) -> Receipt {
        let mut reversal = Reversal::new(Edit::system(&[LabelId::INBOX], &[]), Vec::new());
        for number in 0..messages {
            let id = MessageId::parse(&format!("{number:016x}")).unwrap();
            reversal.push(&MessageRef {
                id,
                thread: ThreadId::parse(&format!("{:016x}", number / 2)).unwrap(),
            });
        }
        let mut receipt = Receipt::new(&Call::unattended("test")).unwrap();
        receipt.add(vec![reversal], 0);
        receipt
    }

    #[test]
    fn packed_ids_come_back_as_they_went_in() {
        let threads: Vec<_> = receipt(3).reversals[0]
            .messages()
            .map(|message| (message.id.to_string(), message.thread.to_string()))
            .collect();
        assert_eq!(
            threads,
            [(0, 0), (1, 0), (2, 1)]
                .map(|(id, thread)| (format!("{id:016x}"), format!("{thread:016x}")))
        );
    }

    #[test]
    fn a_full_journal_drops_its_oldest_and_holds_under_30_megabytes() {
        let (mut journal, large) = (Journal::default(), receipt(100_000));
        for number in 0..6 {
            journal.put(Receipt {
                id: number.to_string(),
                ..large.clone()
            });
        }
        assert!(journal.get("0").is_none() && journal.get("1").is_some());
        let bytes: usize = journal
            .newest_first()
            .map(|receipt| receipt.reversals[0].packed.capacity())
            .sum();
        assert_eq!(bytes, 5 * (100_000 * 34 - 17));
    }
}
