//! Exact counts over a whole mailbox, from lists alone, and its largest senders, from a few fetches.

mod allowance;
mod report;
mod senders;
mod totals;
mod unfinished;

use std::sync::Mutex;

use schemars::JsonSchema;
use serde::Deserialize;

use self::report::Report;
use self::senders::Senders;
use self::totals::Totals;
pub use self::unfinished::Unfinished;
use crate::call::{lock, random_hex};
use crate::error::{Error, Result, cut_short};
use crate::jobs::{inbox, number};
use crate::mail::query::Query;
use crate::reader::{Purpose, RestReader};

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

struct Census {
    cursor: String,
    query: Query,
    totals: Totals,
    senders: Senders,
}

pub async fn mailbox_census(
    rest: RestReader<'_>,
    unfinished: &Mutex<Unfinished>,
    request: Request,
) -> Result<Report> {
    let mut census = match &request.cursor {
        Some(cursor) => lock(unfinished).take(cursor.trim())?,
        None => Census::new(
            rest.reader()
                .query(&request.query, "query", Purpose::Read)
                .await?,
        )?,
    };
    let fault = census.advance(rest).await.err();
    let has_nothing = request.cursor.is_none() && census.totals.messages().next().is_none();
    if has_nothing && let Some(error) = fault {
        return Err(error);
    }
    let mut report = Report::new(
        &census.query,
        &census.totals,
        census.senders.found(),
        request.top_n,
    );
    report.incomplete = census.why_incomplete(fault);
    if !census.totals.is_complete() || census.senders.can_find_more(&census.totals) {
        report.next_cursor = Some(census.cursor.clone());
        lock(unfinished).keep(census);
    }
    Ok(report)
}

impl Census {
    fn new(query: Query) -> Result<Self> {
        Ok(Self {
            cursor: random_hex(6)?,
            totals: Totals::new(&query),
            senders: Senders::default(),
            query,
        })
    }

    /// Counts, and then finds senders, for as long as the call's allowance lasts. An error loses nothing.
    async fn advance(&mut self, rest: RestReader<'_>) -> Result<()> {
        self.totals.read_lists(rest).await?;
        if self.totals.is_complete() {
            self.senders.find(rest, &mut self.totals).await?;
        }
        Ok(())
    }

    fn why_incomplete(&self, fault: Option<Error>) -> Option<String> {
        if self.totals.is_complete() {
            return Some(cut_short(
                &fault?,
                "The totals are exact; nextCursor finds more senders.",
            ));
        }
        let cause = match &fault {
            Some(error) => &error.message,
            None => "This much mail takes more than one call to count.",
        };
        Some(format!(
            "{cause} Every count is only of the mail listed so far; call again with nextCursor to finish."
        ))
    }
}
