//! Google's thread search, at 700 units a page of 50.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Hosted;
use super::replies::{self, Hit};
use super::rpc::Tool;
use crate::call::Call;
use crate::cursor;
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::mail::body;
use crate::mail::query::Query;
use crate::upstream::failure::Failure;
use crate::upstream::prices::hosted as price;
use crate::upstream::{Detail, Found, Outline, ReadMail, Search, Thread, span_of, unless_gone};

const PAGE_SIZE: usize = 50;

pub struct Page {
    pub hits: Vec<Hit>,
    pub withheld: usize,
    pub next: Option<String>,
}

/// Google's page token, and within that page the first thread still to come, with the second of its newest message.
#[derive(Default, Serialize, Deserialize)]
struct Position(Option<String>, Option<(ThreadId, Option<i64>)>);

pub async fn page(
    hosted: &Hosted,
    call: &Call,
    query: &Query,
    trash: bool,
    view: &str,
    token: Option<&str>,
) -> Result<Page> {
    let view = format!("THREAD_VIEW_{view}");
    let arguments = json!({"query": query.as_str(), "pageSize": PAGE_SIZE, "pageToken": token, "includeTrash": trash, "view": view});
    let reply = hosted
        .rpc
        .call(call, Tool::SearchThreads, arguments)
        .await?;
    let rows = replies::rows(&reply, "threads").ok_or_else(Failure::garbled)?;
    let hits: Vec<_> = rows.iter().filter_map(replies::hit).collect();
    let nameless = rows.len() - hits.len();
    Ok(Page {
        hits,
        withheld: replies::withheld(&reply).saturating_add(nameless),
        next: replies::next_page(&reply)?,
    })
}

/// `None` for a thread that Google listed and does not give: it is withheld, or has gone meanwhile.
pub async fn whole(hosted: &Hosted, call: &Call, hit: Hit) -> Result<Option<Thread>> {
    if hit.is_whole {
        return Ok(Some(hit.thread));
    }
    unless_gone(hosted.thread(call, &hit.thread.id, Detail::Labels).await)
}

pub async fn run(hosted: &Hosted, call: &Call, search: &Search<'_>) -> Result<Found> {
    let scope = search.query.as_str();
    let mut position = Some(search.cursor.map_or(Ok(Position::default()), |token| {
        cursor::decode(scope, token)
    })?);
    let unverified = search.query.label_rule().unverifiable_without_categories();
    let mut found = Found {
        unverified,
        ..Found::default()
    };
    while found.outlines.len() < search.want && found.stopped.is_none() {
        let Some(start) = &position else { break };
        match add_page(hosted, call, search, start, &mut found).await {
            Ok(next) => (position, found.advanced) = (next, true),
            Err(error) => found.stopped = Some(error),
        }
    }
    found.next = position.map(|position| cursor::encode(scope, &position));
    Ok(found)
}

/// Gives the position after what it has added. On an error it has added nothing, so the same one can be tried again.
async fn add_page(
    hosted: &Hosted,
    call: &Call,
    search: &Search<'_>,
    start: &Position,
    found: &mut Found,
) -> Result<Option<Position>> {
    let rule = search.query.label_rule();
    let trash = rule.asks_for_spam_or_trash;
    let accept = |thread: &Thread| {
        // This server may leave a message's category out of its labels.
        let rule = rule.as_far_as_shown(thread.label_sets());
        rule.admits_thread(thread.label_sets()) && (search.accept)(thread)
    };
    let Page {
        hits,
        withheld,
        next,
    } = page(
        hosted,
        call,
        search.query,
        trash,
        "MINIMAL",
        start.0.as_deref(),
    )
    .await?;
    let second = |hit: &Hit| hit.thread.received().map(|moment| moment.as_second());
    let passed = start.1.as_ref().map_or(0, |(anchor, at)| {
        let by_time = || {
            hits.iter()
                .take_while(|hit| at.is_some() && second(hit) > *at)
                .count()
        };
        hits.iter()
            .position(|hit| hit.thread.id == *anchor)
            .unwrap_or_else(by_time)
    });
    let hits: Vec<_> = hits
        .into_iter()
        .skip(passed)
        .filter(|hit| !search.skip.contains(&hit.thread.id))
        .collect();
    let anchors: Vec<_> = hits
        .iter()
        .map(|hit| (hit.thread.id.clone(), second(hit)))
        .collect();
    let (mut fetched, mut missing) = (Vec::new(), search.want.saturating_sub(found.outlines.len()));
    let mut not_given = 0;
    for hit in hits {
        let thread = whole(hosted, call, hit).await;
        not_given += usize::from(matches!(thread, Ok(None)));
        let thread = thread.map(|thread| thread.filter(accept));
        missing = missing.saturating_sub(usize::from(matches!(thread, Ok(Some(_)))));
        let is_last = missing == 0 || thread.as_ref().is_err_and(Error::halts_the_job);
        fetched.push(thread);
        if is_last {
            break;
        }
    }
    let threads: Vec<&Thread> = fetched.iter().flatten().flatten().collect();
    let with_files = with_attachments(hosted, call, search.query, trash, &threads).await?;
    let outline = |thread: Option<Thread>| {
        let Some(thread) = thread else {
            return Ok(None);
        };
        let has_attachments = with_files.get(&thread.id).cloned().unwrap_or(Ok(false))?;
        Ok(Some(Outline {
            has_attachments,
            has_calendar: false,
            thread,
        }))
    };
    let rows = anchors
        .iter()
        .zip(fetched)
        .map(|((id, _), thread)| (id.clone(), thread.and_then(outline)));
    let handled = found.take(rows.collect());
    if let Some(error) = found.stopped.take_if(|_| handled == 0) {
        return Err(error);
    }
    found.withheld += not_given + if start.1.is_none() { withheld } else { 0 };
    Ok(match anchors.into_iter().nth(handled) {
        Some(anchor) => Some(Position(start.0.clone(), Some(anchor))),
        None => next.map(|token| Position(Some(token), None)),
    })
}

/// A search shows no attachments. A second one settles threads of one message; in a longer thread the attachment may
/// be on a message that the query does not match, so it is fetched. A thread that is left out has none.
async fn with_attachments(
    hosted: &Hosted,
    call: &Call,
    query: &Query,
    trash: bool,
    threads: &[&Thread],
) -> Result<HashMap<ThreadId, Result<bool>>> {
    let singles: Vec<_> = threads
        .iter()
        .filter(|thread| thread.messages.len() == 1)
        .flat_map(|thread| &thread.messages)
        .collect();
    let by_search = singles.len() as u32 * price::THREAD.units > price::SEARCH.units;
    let mut found = HashSet::new();
    if by_search {
        let narrowed = query
            .and(&Query::term("has", "attachment"))
            .and(&span_of(singles));
        found = ids(hosted, call, &narrowed, trash, Withheld::Skip).await?;
    }
    let is_settled =
        |thread: &Thread| found.contains(&thread.id) || by_search && thread.messages.len() == 1;
    let open: Vec<_> = threads
        .iter()
        .filter(|thread| !is_settled(thread))
        .map(|thread| thread.id.clone())
        .collect();
    let fetches = open
        .iter()
        .map(|id| hosted.fetch_thread(call, id, "PLAIN_TEXT"))
        .collect();
    let has_files = |hit: Hit| {
        hit.thread
            .messages
            .iter()
            .any(|message| !body::attachments(&message.root).is_empty())
    };
    let fetched = call
        .each("Looking for attachments", fetches)
        .await
        .into_iter()
        .map(|thread| thread.map(has_files));
    Ok(found
        .into_iter()
        .map(|id| (id, Ok(true)))
        .chain(open.into_iter().zip(fetched))
        .collect())
}

/// What a listing does when Google says that it has left threads out.
#[derive(Clone, Copy, PartialEq)]
enum Withheld {
    Skip,
    Fail,
}

/// The guards rely on this, so it fails wherever it is known to give less than all.
pub async fn all_matching(
    hosted: &Hosted,
    call: &Call,
    query: &Query,
) -> Result<HashSet<ThreadId>> {
    if query.asks_for(&LabelId::SPAM) {
        return Err(Error::forbidden(
            "Google's MCP server cannot search Spam, so a query with in:spam cannot show which mail to spare. \
             Take that term out, or do it in Gmail.",
        ));
    }
    ids(hosted, call, query, true, Withheld::Fail).await
}

async fn ids(
    hosted: &Hosted,
    call: &Call,
    query: &Query,
    trash: bool,
    withheld: Withheld,
) -> Result<HashSet<ThreadId>> {
    let mut found = HashSet::new();
    let mut token = None;
    loop {
        let page = page(hosted, call, query, trash, "IDS_ONLY", token.as_deref()).await?;
        // The number is not told, since the query may be one that hides mail.
        if page.withheld > 0 && withheld == Withheld::Fail {
            return Err(Error::forbidden(
                "Google withholds some of the mail that is to be spared, so nothing shows which conversations \
                 those are. Do it in Gmail.",
            ));
        }
        found.extend(page.hits.into_iter().map(|hit| hit.thread.id));
        token = page.next;
        if token.is_none() {
            return Ok(found);
        }
    }
}
