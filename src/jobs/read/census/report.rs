//! What a census has found so far, as a result.

use std::cmp::Reverse;
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::senders::Sender;
use super::totals::{Entry, Mark, Totals};
use crate::id::{MessageId, ThreadId};
use crate::jobs::read::ages::ByAge;
use crate::mail::query::Query;
use crate::mail::unsubscribe::Kind;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    query: String,
    /// Every count is of messages, but for `threads` and `sendersFound`.
    messages: usize,
    threads: usize,
    unread: usize,
    by_age: ByAge,
    by_category: ByCategory,
    /// The largest of all found so far, by this call and those before it.
    senders: Vec<Row>,
    /// Including those beyond `topN`.
    senders_found: usize,
    /// Messages of no sender found yet.
    unattributed: usize,
    /// Works in this process, for 30 minutes.
    pub(super) next_cursor: Option<String>,
    pub(super) incomplete: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ByCategory {
    personal: usize,
    social: usize,
    promotions: usize,
    updates: usize,
    forums: usize,
    /// In no category.
    none: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    /// The address.
    sender: String,
    name: String,
    messages: usize,
    unread: usize,
    starred: usize,
    with_attachments: usize,
    newest_thread_id: ThreadId,
    /// The easiest way out that the sender offers.
    opt_out: Kind,
    /// Selects just this mail, for `search` or `bulk_modify`.
    query: String,
}

impl Report {
    pub(super) fn new(query: &Query, totals: &Totals, senders: &[Sender], top_n: usize) -> Self {
        let mut owned = vec![Vec::new(); senders.len()];
        let mut by_age = ByAge::default();
        let mut threads = HashSet::new();
        let mut unattributed = 0;
        for (id, entry) in totals.messages() {
            by_age.add(entry.age);
            threads.insert(&entry.thread);
            match entry.owner.and_then(|owner| owned.get_mut(owner as usize)) {
                Some(theirs) => theirs.push((id, entry)),
                None => unattributed += 1,
            }
        }
        let mut rows = Vec::new();
        for (sender, theirs) in senders.iter().zip(owned) {
            rows.extend(Row::new(sender, &theirs, query));
        }
        let senders_found = rows.len();
        rows.sort_by_key(|row| Reverse(row.messages));
        rows.truncate(top_n);
        Self {
            query: query.as_str().to_owned(),
            messages: totals.messages().count(),
            threads: threads.len(),
            unread: totals.count(Mark::Unread),
            by_age,
            by_category: ByCategory::of(totals),
            senders: rows,
            senders_found,
            unattributed,
            next_cursor: None,
            incomplete: None,
        }
    }
}

impl ByCategory {
    fn of(totals: &Totals) -> Self {
        let has_category = |entry: &Entry| Mark::CATEGORIES.iter().any(|mark| entry.has(*mark));
        Self {
            personal: totals.count(Mark::Personal),
            social: totals.count(Mark::Social),
            promotions: totals.count(Mark::Promotions),
            updates: totals.count(Mark::Updates),
            forums: totals.count(Mark::Forums),
            none: totals
                .messages()
                .filter(|(_, entry)| !has_category(entry))
                .count(),
        }
    }
}

impl Row {
    /// `None` for a sender who has no mail.
    fn new(sender: &Sender, theirs: &[(&MessageId, &Entry)], within: &Query) -> Option<Self> {
        let (_, newest) = theirs.iter().max_by_key(|(id, _)| id.in_time_order())?;
        let count = |mark| theirs.iter().filter(|(_, entry)| entry.has(mark)).count();
        Some(Self {
            sender: sender.address.email.clone(),
            name: sender.address.name.clone(),
            messages: theirs.len(),
            unread: count(Mark::Unread),
            starred: count(Mark::Starred),
            with_attachments: count(Mark::Attachment),
            newest_thread_id: newest.thread.clone(),
            opt_out: sender.opt_out,
            query: sender.query(within).as_str().to_owned(),
        })
    }
}
