//! Reads a thread, as a person would see it or as it was sent, within a budget.

mod page;
mod row;
mod section;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use self::page::Position;
use self::row::MessageRow;
use super::bodies::read_bodies;
use crate::config::BodyFormat;
use crate::cursor;
use crate::error::Result;
use crate::id::ThreadId;
use crate::jobs::text_pages::DEFAULT_CHARS;
use crate::jobs::{is_zero, yes};
use crate::mail::html::Links;
use crate::reader::Reader;
use crate::upstream::{Detail, Thread};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    thread_id: ThreadId,
    /// false gives headers only.
    #[serde(default = "yes")]
    full: bool,
    /// reader (the usual default): what a person sees, as Markdown. original: the plain and HTML parts as sent, hidden text included.
    format: Option<BodyFormat>,
    /// hosts (default) shortens each link to its host; full keeps the URLs.
    links: Option<Links>,
    /// Characters of body text, spent on the newest messages first. Default 20000 for reader.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
    /// nextCursor of the call before, for the rest.
    cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    thread_id: ThreadId,
    /// Opens the thread in Gmail.
    url: Option<String>,
    /// In the whole thread.
    message_count: usize,
    /// Oldest first.
    messages: Vec<MessageRow>,
    /// Reaches the rest of a message that was split, and then the older ones.
    next_cursor: Option<String>,
    /// Messages that Google sent too damaged to show.
    #[serde(skip_serializing_if = "is_zero")]
    unreadable_messages: usize,
}

pub async fn get_thread(
    reader: &Reader<'_>,
    default_format: BodyFormat,
    request: Request,
) -> Result<Report> {
    // There is no format for headers only.
    let format = request
        .full
        .then(|| request.format.unwrap_or(default_format));
    let links = request.links.unwrap_or(Links::Hosts);
    let scope = format!(
        "{} {format:?} {}",
        request.thread_id,
        matches!(links, Links::Full)
    );
    let start: Option<Position> = request
        .cursor
        .map(|token| cursor::decode(&scope, &token))
        .transpose()?;
    let detail = if request.full {
        Detail::Full
    } else {
        Detail::Headers
    };
    let Thread {
        id: thread_id,
        mut messages,
        damaged,
        url,
    } = reader.thread(&request.thread_id, detail).await?;
    let message_count = messages.len() + damaged;
    if let Some(Position(id, _)) = &start {
        section::end_at(&mut messages, id)?;
    }
    let older = if format == Some(BodyFormat::Reader) {
        section::keep_newest(&mut messages)
    } else {
        None
    };
    let mut rows = Vec::new();
    match format {
        Some(format) => {
            for (message, body) in read_bodies(reader, messages, format, links).await? {
                rows.push(MessageRow::with_body(&message, body));
            }
        }
        None => rows.extend(messages.iter().map(MessageRow::headers_of)),
    }
    let budget = match format {
        Some(BodyFormat::Reader) => request.max_chars.unwrap_or(DEFAULT_CHARS),
        Some(BodyFormat::Original) => request.max_chars.unwrap_or(usize::MAX),
        None => usize::MAX,
    };
    let from = start.map_or(0, |Position(_, offset)| offset);
    let next = page::keep_newest(&mut rows, budget, from)?.or(older.map(|id| Position(id, 0)));
    Ok(Report {
        thread_id,
        url,
        message_count,
        messages: rows,
        next_cursor: next.map(|position| cursor::encode(&scope, &position)),
        unreadable_messages: damaged,
    })
}
