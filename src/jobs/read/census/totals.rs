//! Every matching message with its age and marks, from lists that run side by side and can stop and go on.

use std::collections::HashMap;
use std::sync::Mutex;

use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::allowance;
use crate::call::lock;
use crate::error::Result;
use crate::id::{LabelId, MessageId, ThreadId};
use crate::jobs::read::sample::AGES;
use crate::mail::query::Query;
use crate::reader::RestReader;
use crate::upstream::{Listing, Pager};

/// One list, and so one bit of what is known about a message.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Day,
    Week,
    Month,
    Older,
    Unread,
    Starred,
    Attachment,
    Personal,
    Social,
    Promotions,
    Updates,
    Forums,
}

pub struct Entry {
    pub thread: ThreadId,
    marks: u16,
    /// The index of its sender, once that is found.
    pub owner: Option<u32>,
}

pub struct Totals {
    pub listing: Listing,
    lists: Vec<(Mark, Pager)>,
    pub entries: HashMap<MessageId, Entry>,
}

impl Mark {
    const AGES: [Self; 4] = [Self::Day, Self::Week, Self::Month, Self::Older];
    /// In the order of [`LabelId::CATEGORIES`].
    pub const CATEGORIES: [Self; 5] = [
        Self::Personal,
        Self::Social,
        Self::Promotions,
        Self::Updates,
        Self::Forums,
    ];
}

impl Entry {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks & (1 << mark as u16) != 0
    }

    /// `None` for mail that came after the lists by age had passed its place, which is left out of every count.
    pub fn age(&self) -> Option<usize> {
        Mark::AGES.iter().position(|mark| self.has(*mark))
    }
}

impl Totals {
    pub fn new(query: &Query) -> Self {
        let listing = Listing::of(query);
        let now = Timestamp::now();
        // The slices overlap by a second, so that no message falls between two; the younger one has it.
        let ends = AGES.map(|age| now - age);
        let slices = Mark::AGES.into_iter().enumerate().map(|(index, mark)| {
            let after = ends
                .get(index)
                .map(|end| Query::after(*end))
                .unwrap_or_default();
            let start = index.checked_sub(1).and_then(|younger| ends.get(younger));
            let before = start
                .map(|start| Query::before(*start + SignedDuration::from_secs(1)))
                .unwrap_or_default();
            (mark, listing.and(&after.and(&before)))
        });
        let labels = Mark::CATEGORIES
            .into_iter()
            .zip(LabelId::CATEGORIES)
            .chain([
                (Mark::Unread, LabelId::UNREAD),
                (Mark::Starred, LabelId::STARRED),
            ]);
        let labelled = labels.map(|(mark, label)| (mark, listing.with(&label)));
        let attachments = (
            Mark::Attachment,
            listing.and(&Query::term("has", "attachment")),
        );
        let lists = slices
            .chain(labelled)
            .chain([attachments])
            .map(|(mark, listing)| (mark, Pager::new(listing)))
            .collect();
        Self {
            listing,
            lists,
            entries: HashMap::new(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.lists.iter().all(|(_, pager)| pager.is_done())
    }

    pub fn messages(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| entry.age().is_some())
    }

    /// Reads on until the lists end or the call's allowance does.
    pub async fn count(&mut self, rest: RestReader<'_>) -> Result<()> {
        let entries = Mutex::new(&mut self.entries);
        let mut reads = Vec::new();
        for (mark, pager) in &mut self.lists {
            let entries = &entries;
            reads.push(async move {
                while !pager.is_done() && allowance(rest.call()) > 0 {
                    let page = rest.next_page(pager).await?;
                    let mut entries = lock(entries);
                    for message in page {
                        let entry = entries.entry(message.id).or_insert(Entry {
                            thread: message.thread,
                            marks: 0,
                            owner: None,
                        });
                        entry.marks |= 1 << *mark as u16;
                    }
                    rest.call()
                        .progress(|| format!("Counted {} messages", entries.len()));
                }
                Ok(())
            });
        }
        join_all(reads).await.into_iter().collect()
    }
}
