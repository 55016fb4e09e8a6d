//! Conversations in which someone is waiting: for the user's reply, or the user for theirs.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::id::{LabelId, ThreadId};
use crate::jobs::number;
use crate::jobs::summary::{self, Gaps, NEXT_PAGE, Summary};
use crate::mail::address;
use crate::mail::query::Query;
use crate::mail::signals::{self, Signal};
use crate::reader::{Purpose, Reader, RestReader};
use crate::upstream::{Listing, Message, Outline, Search, Thread};

const MACHINE_CATEGORIES: [LabelId; 3] = [LabelId::PROMOTIONS, LabelId::UPDATES, LabelId::SOCIAL];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// needs_reply: in the inbox, and a person wrote last. awaiting_reply: the user wrote last.
    #[serde(default)]
    kind: Kind,
    /// How far to look back.
    #[serde(default = "number::<14>")]
    #[schemars(range(min = 1, max = 3650))]
    days: usize,
    /// Narrows the search, in Gmail syntax.
    query: Option<String>,
    #[serde(default = "number::<25>")]
    #[schemars(range(min = 1, max = 100))]
    max_results: usize,
    /// nextPageToken of the page before.
    page_token: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    NeedsReply,
    AwaitingReply,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    kind: Kind,
    threads: Vec<Followup>,
    next_page_token: Option<String>,
    #[serde(flatten)]
    gaps: Gaps,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Followup {
    #[serde(flatten)]
    summary: Summary,
    /// Whole days since the last message.
    waiting_days: Option<i64>,
    /// Who has not answered, for `awaiting_reply`.
    to: Option<String>,
}

pub async fn list_followups(reader: &Reader<'_>, request: Request) -> Result<Report> {
    let kind = request.kind;
    let recent = Query::term("newer_than", &format!("{}d", request.days));
    let place = match kind {
        Kind::NeedsReply => Query::term("in", "inbox"),
        Kind::AwaitingReply => Query::term("in", "sent"),
    };
    let narrowing = request.query.as_deref().unwrap_or_default();
    let narrowing = reader.query(narrowing, "query", Purpose::Read).await?;
    let query = place.and(&recent).and(&narrowing);
    let mut search = Search {
        cursor: request.page_token.as_deref(),
        accept: match kind {
            Kind::NeedsReply => &needs_reply,
            Kind::AwaitingReply => &awaits_reply,
        },
        ..Search::of(&query, request.max_results)
    };
    if kind == Kind::NeedsReply
        && let Some(rest) = reader.rest()
    {
        search.skip = machine_threads(rest, &recent).await?;
    }
    let found = reader.search(search).await?;
    Ok(Report {
        kind,
        threads: found
            .outlines
            .iter()
            .map(|outline| Followup::of(outline, kind))
            .collect(),
        gaps: Gaps::of(&found, NEXT_PAGE),
        next_page_token: found.next,
    })
}

/// Most of an inbox can be ruled out by lists alone: threads that a machine began in the period, with nothing sent.
async fn machine_threads(rest: RestReader<'_>, recent: &Query) -> Result<HashSet<ThreadId>> {
    let list = |listing| rest.list_all(listing);
    let recent = Listing::of(recent);
    let lists = MACHINE_CATEGORIES
        .each_ref()
        .map(|category| list(recent.with(&LabelId::INBOX).with(category)));
    let (machines, sent) = tokio::try_join!(
        futures::future::try_join_all(lists),
        list(recent.with(&LabelId::SENT))
    )?;
    let answered: HashSet<_> = sent.into_iter().map(|message| message.thread).collect();
    let openers = machines
        .into_iter()
        .flatten()
        .filter(|message| message.opens_thread());
    Ok(openers
        .map(|message| message.thread)
        .filter(|thread| !answered.contains(thread))
        .collect())
}

impl Followup {
    fn of(outline: &Outline, kind: Kind) -> Self {
        let last = said(&outline.thread).next_back();
        let waited = last
            .and_then(|last| last.received)
            .map(|received| Timestamp::now().duration_since(received));
        Self {
            summary: Summary::of(outline),
            waiting_days: waited.map(|waited| (waited.as_hours() / 24).max(0)),
            to: match kind {
                Kind::NeedsReply => None,
                Kind::AwaitingReply => last.map(|last| summary::addresses(last, "To")),
            },
        }
    }
}

/// A draft has not been said, and spam was not said to the user. A reply that was trashed still was.
fn said(thread: &Thread) -> impl DoubleEndedIterator<Item = &Message> {
    thread
        .messages
        .iter()
        .filter(|message| !message.has(&LabelId::DRAFT) && !message.has(&LabelId::SPAM))
}

fn needs_reply(thread: &Thread) -> bool {
    let from_a_machine = |message: &Message| {
        MACHINE_CATEGORIES
            .iter()
            .any(|category| message.has(category))
            || signals::of(message.headers())
                .iter()
                .any(|signal| matches!(signal, Signal::Newsletter | Signal::Automated))
    };
    said(thread)
        .rfind(|message| !message.has(&LabelId::TRASH))
        .is_some_and(|last| !last.has(&LabelId::SENT))
        && (thread.has(&LabelId::SENT) || !said(thread).any(from_a_machine))
}

fn awaits_reply(thread: &Thread) -> bool {
    said(thread).next_back().is_some_and(|last| {
        let recipients = address::parse_list(last.headers().get("To").unwrap_or_default());
        let user = address::sender(last.headers()).email;
        let note_to_self =
            last.has(&LabelId::INBOX) && recipients.iter().all(|recipient| recipient.email == user);
        last.has(&LabelId::SENT) && !last.has(&LabelId::TRASH) && !note_to_self
    })
}
