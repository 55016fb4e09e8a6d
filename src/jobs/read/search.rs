//! Search, checked against live labels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::id::LabelId;
use crate::jobs::number;
use crate::jobs::summary::{Gaps, NEXT_PAGE, Summary};
use crate::reader::{Purpose, Reader};
use crate::upstream::{Listing, Search};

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

pub async fn search(reader: &Reader<'_>, request: Request) -> Result<Report> {
    let query = reader.query(&request.query, "query", Purpose::Read).await?;
    let rule = query.label_rule();
    let cursor = request.page_token.as_deref();
    let found = reader
        .search(Search {
            cursor,
            ..Search::of(&query, request.max_results)
        })
        .await?;
    let nothing = found.outlines.is_empty() && found.unreadable.is_empty() && found.next.is_none();
    let mut matches_in_spam = None;
    if nothing
        && cursor.is_none()
        && !rule.asks_for_spam_or_trash
        && let Some(rest) = reader.rest()
    {
        let in_spam = Listing::anywhere()
            .and(&query.outside_the_inbox())
            .with(&LabelId::SPAM);
        // Only a hint, so its failure does not spoil the answer.
        matches_in_spam = rest.has_any(in_spam).await.ok();
    }
    Ok(Report {
        threads: found.outlines.iter().map(Summary::of).collect(),
        gaps: Gaps::of(&found, NEXT_PAGE),
        next_page_token: found.next,
        matches_in_spam,
    })
}
