//! Exact counts over a whole mailbox, from lists alone, and its largest senders, from a few fetches.

mod senders;
mod totals;

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use tokio::time::Instant;

use self::senders::Senders;
use self::totals::{Mark, Totals};
use super::sample::ByAge;
use crate::call::{Call, lock, random_hex};
use crate::error::{Error, Result, cut_short};
use crate::id::ThreadId;
use crate::jobs::{inbox, number};
use crate::mail::query::Query;
use crate::mail::unsubscribe::Kind;
use crate::reader::{Purpose, RestReader};

/// Two thirds of a minute's quota, which leaves room to act on what was found.
const UNITS_A_CALL: u32 = 4_000;
const TIME_RESERVE: Duration = Duration::from_secs(8);
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);
const MOST_KEPT: usize = 2;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(default = "inbox")]
    #[schemars(length(min = 1))]
    query: String,
    /// Senders to list.
    #[serde(default = "number::<25>")]
    #[schemars(range(min = 1, max = 200))]
    top_n: usize,
    /// nextCursor of the call before, to find more senders.
    cursor: Option<String>,
}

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
    next_cursor: Option<String>,
    incomplete: Option<String>,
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

struct Census {
    query: Query,
    totals: Totals,
    senders: Senders,
}

/// Censuses that a cursor can go on with. The lists behind one are too long to fit in the cursor itself.
#[derive(Default)]
pub struct Unfinished(VecDeque<(String, Instant, Census)>);

pub async fn mailbox_census(
    rest: RestReader<'_>,
    unfinished: &Mutex<Unfinished>,
    request: Request,
) -> Result<Report> {
    let (cursor, mut census) = match &request.cursor {
        Some(cursor) => (
            cursor.trim().to_owned(),
            lock(unfinished).take(cursor.trim())?,
        ),
        None => {
            let query = rest
                .reader()
                .query(&request.query, "query", Purpose::Read)
                .await?;
            (
                random_hex(6)?,
                Census {
                    totals: Totals::new(&query),
                    senders: Senders::default(),
                    query,
                },
            )
        }
    };
    let mut fault = census.totals.count(rest).await.err();
    if fault.is_none() && census.totals.is_complete() {
        fault = census.senders.find(rest, &mut census.totals).await.err();
    }
    if let Some(error) = fault
        .as_ref()
        .filter(|_| request.cursor.is_none() && census.totals.messages().next().is_none())
    {
        return Err(error.clone());
    }
    let mut report = census.report(request.top_n);
    report.incomplete = match (census.totals.is_complete(), fault) {
        (true, fault) => fault.map(|error| {
            cut_short(
                &error,
                "The totals are exact; nextCursor finds more senders.",
            )
        }),
        (false, fault) => Some(format!(
            "{} Every count is only of the mail listed so far; call again with nextCursor to finish.",
            fault.map_or(
                "This much mail takes more than one call to count.".to_owned(),
                |error| error.message
            )
        )),
    };
    if !census.totals.is_complete() || census.senders.can_find_more(&census.totals) {
        report.next_cursor = Some(cursor.clone());
        lock(unfinished).keep(cursor, census);
    }
    Ok(report)
}

impl Unfinished {
    fn take(&mut self, cursor: &str) -> Result<Census> {
        self.forget_old();
        let found = self
            .0
            .iter()
            .position(|(known, ..)| known == cursor)
            .and_then(|index| self.0.remove(index));
        found.map(|(.., census)| census).ok_or_else(|| {
            Error::invalid("That census cursor is unknown or used up: one lasts 30 minutes, in the process that made it. Call again without it.")
        })
    }

    fn keep(&mut self, cursor: String, census: Census) {
        self.0.push_front((cursor, Instant::now(), census));
        self.0.truncate(MOST_KEPT);
    }

    pub fn forget_old(&mut self) {
        self.0.retain(|(_, since, _)| since.elapsed() < KEPT_FOR);
    }
}

impl Census {
    fn report(&self, top_n: usize) -> Report {
        let count = |mark| {
            self.totals
                .messages()
                .filter(|entry| entry.has(mark))
                .count()
        };
        let [personal, social, promotions, updates, forums] = Mark::CATEGORIES.map(count);
        let none = self
            .totals
            .messages()
            .filter(|entry| !Mark::CATEGORIES.iter().any(|mark| entry.has(*mark)))
            .count();
        let mut by_age = ByAge::default();
        self.totals
            .messages()
            .for_each(|entry| by_age.count(entry.age()));
        let mut rows: Vec<_> = self
            .senders
            .found()
            .iter()
            .map(|sender| Row {
                sender: sender.address.email.clone(),
                name: sender.address.name.clone(),
                messages: 0,
                unread: 0,
                starred: 0,
                with_attachments: 0,
                newest_thread_id: sender.newest_thread.clone(),
                opt_out: sender.opt_out,
                query: sender.query(&self.query).as_str().to_owned(),
            })
            .collect();
        for entry in self.totals.messages() {
            if let Some(row) = entry.owner.and_then(|owner| rows.get_mut(owner as usize)) {
                row.messages += 1;
                row.unread += usize::from(entry.has(Mark::Unread));
                row.starred += usize::from(entry.has(Mark::Starred));
                row.with_attachments += usize::from(entry.has(Mark::Attachment));
            }
        }
        rows.sort_by_key(|row| Reverse(row.messages));
        let senders_found = rows.len();
        rows.truncate(top_n);
        Report {
            query: self.query.as_str().to_owned(),
            messages: self.totals.messages().count(),
            threads: self
                .totals
                .messages()
                .map(|entry| &entry.thread)
                .collect::<HashSet<_>>()
                .len(),
            unread: count(Mark::Unread),
            by_age,
            by_category: ByCategory {
                personal,
                social,
                promotions,
                updates,
                forums,
                none,
            },
            senders: rows,
            senders_found,
            unattributed: self
                .totals
                .messages()
                .filter(|entry| entry.owner.is_none())
                .count(),
            next_cursor: None,
            incomplete: None,
        }
    }
}

/// The units that this call may still spend; none once its time is nearly up.
fn allowance(call: &Call) -> u32 {
    if call.time_left() > TIME_RESERVE {
        UNITS_A_CALL.saturating_sub(call.units())
    } else {
        0
    }
}
