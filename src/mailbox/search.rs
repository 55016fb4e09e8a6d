//! Search, checked against live labels.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::summary::{Gaps, Summary};
use super::{Mailbox, number};
use crate::call::Call;
use crate::error::Result;
use crate::id::ThreadId;
use crate::mail::query::Query;
use crate::upstream::{Capability, Found, Search, Thread};

pub(super) const NEXT_PAGE: &str = "These are the threads so far; nextPageToken goes on from here.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// Gmail search syntax, such as: in:inbox is:unread from:ada newer_than:7d
    query: String,
    #[serde(default = "number::<25>")]
    #[schemars(range(min = 1, max = 100))]
    max_results: usize,
    /// nextPageToken of the page before, with the same query.
    page_token: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    threads: Vec<Summary>,
    /// Only its absence means the end.
    next_page_token: Option<String>,
    /// Given when nothing was found.
    matches_in_spam: Option<bool>,
    #[serde(flatten)]
    gaps: Gaps,
}

/// A search whose hits are held to the query's label predicates.
pub(super) struct Hunt<'a> {
    pub query: &'a Query,
    pub want: usize,
    pub cursor: Option<&'a str>,
    pub skip: HashSet<ThreadId>,
    pub also: &'a (dyn Fn(&Thread) -> bool + Sync),
}

impl<'a> Hunt<'a> {
    pub fn of(query: &'a Query, want: usize) -> Self {
        Self {
            query,
            want,
            cursor: None,
            skip: HashSet::new(),
            also: &|_| true,
        }
    }
}

impl Mailbox {
    pub async fn search(&self, call: &Call, request: Request) -> Result<Report> {
        let query = Query::parse(&request.query)?;
        let rule = query.label_rule();
        let cursor = request.page_token.as_deref();
        let found = self
            .hunt(
                call,
                Hunt {
                    cursor,
                    ..Hunt::of(&query, request.max_results)
                },
            )
            .await?;
        let nothing =
            found.outlines.is_empty() && found.unreadable.is_empty() && found.next.is_none();
        let mut matches_in_spam = None;
        if nothing && cursor.is_none() && !rule.asks_for_spam_or_trash {
            // Only a hint, so its failure does not spoil the answer.
            matches_in_spam = self
                .upstream
                .matches_in_spam(call, &query.outside_the_inbox())
                .await
                .ok()
                .flatten();
        }
        Ok(Report {
            threads: found.outlines.iter().map(Summary::of).collect(),
            gaps: Gaps::of(&found, self.unverifiable(&query), NEXT_PAGE),
            next_page_token: found.next,
            matches_in_spam,
        })
    }

    pub(super) fn unverifiable(&self, query: &Query) -> Vec<String> {
        let rule = query.label_rule();
        if self.can(Capability::SeeCategories) {
            rule.unverifiable
        } else {
            rule.unverifiable_without_categories()
        }
    }

    /// Fails if it was stopped before it had anything to show.
    pub(super) async fn hunt(&self, call: &Call, hunt: Hunt<'_>) -> Result<Found> {
        let rule = hunt.query.label_rule();
        let accept = |thread: &Thread| {
            let shown = (!self.can(Capability::SeeCategories))
                .then(|| rule.as_far_as_shown(thread.label_sets()));
            shown
                .as_ref()
                .unwrap_or(&rule)
                .admits_thread(thread.label_sets())
                && (hunt.also)(thread)
        };
        let search = Search {
            query: hunt.query,
            want: hunt.want,
            cursor: hunt.cursor,
            skip: &hunt.skip,
            accept: &accept,
        };
        let found = self.upstream.search(call, &search).await?;
        match found.stopped {
            Some(error) if found.outlines.is_empty() && !found.advanced => Err(error),
            _ => Ok(found),
        }
    }
}
