//! Reads a thread, as a person would see it or as it was sent, within a budget.

mod section;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::config::BodyFormat;
use crate::cursor;
use crate::error::{Error, Result};
use crate::id::{LabelId, MessageId, ThreadId};
use crate::jobs::attachments::Attachment;
use crate::jobs::text_pages::{self, DEFAULT_CHARS};
use crate::jobs::{is_zero, summary, yes};
use crate::mail::authentication::{SenderAuth, sender_auth};
use crate::mail::html::Links;
use crate::mail::lookalike::sender_is_lookalike;
use crate::mail::part::Content;
use crate::mail::quotes::Folder;
use crate::mail::{address, body, reader};
use crate::reader::{Reader, RestReader};
use crate::upstream::{Detail, Message, Thread};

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
    messages: Vec<Read>,
    /// Reaches the rest of a message that was split, and then the older ones.
    next_cursor: Option<String>,
    /// Messages that Google sent too damaged to show.
    #[serde(skip_serializing_if = "is_zero")]
    unreadable_messages: usize,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Read {
    id: MessageId,
    thread_id: ThreadId,
    label_ids: Vec<LabelId>,
    from: String,
    to: String,
    cc: Option<String>,
    reply_to: Option<String>,
    subject: String,
    date: String,
    snippet: String,
    /// What a person sees, as Markdown; in the original format, the plain part.
    plaintext_body: String,
    /// Empty in the reader format.
    html_body: String,
    /// Which characters of the body these are, when it was split.
    body_part: Option<String>,
    attachments: Vec<Attachment>,
    /// Gmail's own verdict on whether the mail comes from the domain in `from`.
    sender_auth: SenderAuth,
    /// Signs of deception.
    warnings: Vec<Warning>,
    /// Concealed text that was withheld. Honest newsletters hide a preview line, so a count is no alarm.
    hidden_chars: Option<usize>,
    /// Anything that was flattened or could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Warning {
    SenderAuthFailed,
    LookalikeSender,
    DeceptiveLink,
    PlainPartDiffers,
}

/// The message to go on with, and how many bytes of its body have been given.
#[derive(Serialize, Deserialize)]
struct Position(MessageId, usize);

pub async fn get_thread(
    reader: &Reader<'_>,
    default_format: BodyFormat,
    request: Request,
) -> Result<Report> {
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
    if let Some(rest) = reader.rest() {
        fetch_stored_text(rest, &mut messages).await?;
    }

    // Markup can take a while, and must not hold up other calls.
    let reading = tokio::task::spawn_blocking(move || read_all(&messages, format, links));
    let mut messages = reading
        .await
        .map_err(|_| Error::internal("Reading that thread failed. Try format: original."))?;
    let budget = match format {
        Some(BodyFormat::Reader) => request.max_chars.or(Some(DEFAULT_CHARS)),
        Some(BodyFormat::Original) => request.max_chars,
        None => None,
    };
    let from = start.map_or(0, |Position(_, offset)| offset);
    let next = spend(&mut messages, budget.unwrap_or(usize::MAX), from)?
        .or(older.map(|id| Position(id, 0)));
    let next_cursor = next.map(|position| cursor::encode(&scope, &position));
    Ok(Report {
        thread_id,
        url,
        message_count,
        messages,
        next_cursor,
        unreadable_messages: damaged,
    })
}

/// Gmail keeps a body of more than about a megabyte apart from its message.
async fn fetch_stored_text(rest: RestReader<'_>, messages: &mut [Message]) -> Result<()> {
    for message in messages {
        for part in body::stored_text(&mut message.root) {
            let Content::Stored(id) = &part.content else {
                continue;
            };
            part.content = match rest
                .attachment(&message.id, id)
                .await
                .and_then(|data| data.into_bytes())
            {
                Ok(bytes) => Content::Original(bytes),
                Err(error) if error.halts_the_job() => return Err(error),
                Err(error) => Content::Unreadable(error.message),
            };
        }
    }
    Ok(())
}

/// `format` is `None` for headers only.
fn read_all(messages: &[Message], format: Option<BodyFormat>, links: Links) -> Vec<Read> {
    let mut quotes = Folder::default();
    let read = |message: &Message| {
        let mut read = Read::headers_of(message);
        let filled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            read.fill(message, format, links, &mut quotes)
        }));
        read.notes.extend(
            filled
                .err()
                .map(|_| "This message's body could not be read. Open it in Gmail.".to_owned()),
        );
        read
    };
    messages.iter().map(read).collect()
}

impl Read {
    fn headers_of(message: &Message) -> Self {
        let optional =
            |header| Some(summary::addresses(message, header)).filter(|text| !text.is_empty());
        let sender_auth = sender_auth(message.headers());
        let warnings = [
            (sender_auth == SenderAuth::Fail).then_some(Warning::SenderAuthFailed),
            sender_is_lookalike(&address::sender(message.headers()))
                .then_some(Warning::LookalikeSender),
        ];
        Self {
            id: message.id.clone(),
            thread_id: message.thread.clone(),
            label_ids: message.labels.clone(),
            from: summary::from(message),
            to: summary::addresses(message, "To"),
            cc: optional("Cc"),
            reply_to: optional("Reply-To"),
            subject: summary::subject(message),
            date: summary::date(message),
            snippet: String::new(),
            plaintext_body: String::new(),
            html_body: String::new(),
            body_part: None,
            attachments: Vec::new(),
            sender_auth,
            warnings: warnings.into_iter().flatten().collect(),
            hidden_chars: None,
            notes: Vec::new(),
        }
    }

    fn fill(
        &mut self,
        message: &Message,
        format: Option<BodyFormat>,
        links: Links,
        quotes: &mut Folder,
    ) {
        if format.is_some() {
            self.attachments = Attachment::all_of(message);
        }
        match format {
            Some(BodyFormat::Reader) => {
                let reading = reader::read(&message.root, links);
                self.snippet = reading.snippet();
                self.plaintext_body = quotes.fold(&reading.text);
                self.warnings
                    .extend(reading.deceptive_link.then_some(Warning::DeceptiveLink));
                self.warnings.extend(
                    reading
                        .plain_part_differs
                        .then_some(Warning::PlainPartDiffers),
                );
                (self.hidden_chars, self.notes) = (Some(reading.hidden_chars), reading.notes);
            }
            Some(BodyFormat::Original) => {
                let original = body::original(&message.root);
                (self.plaintext_body, self.html_body, self.notes) =
                    (original.plain, original.html, original.notes);
                self.snippet = message.snippet.clone();
            }
            None => self.snippet = summary::snippet(message),
        }
    }

    /// Keeps the bytes from `from` on that fit in `chars`, taking the two bodies as one text. Returns where it cut.
    fn keep(&mut self, from: usize, chars: usize) -> Result<Option<usize>> {
        let whole = [self.plaintext_body.as_str(), &self.html_body].concat();
        let kept = text_pages::slice(&whole, from, chars)?;
        let seam = self.plaintext_body.len().clamp(kept.start, kept.end);
        (self.plaintext_body, self.html_body) = (
            whole[kept.start..seam].to_owned(),
            whole[seam..kept.end].to_owned(),
        );
        self.body_part = text_pages::describe(&whole, &kept);
        Ok((kept.end < whole.len()).then_some(kept.end))
    }

    fn chars(&self) -> usize {
        self.plaintext_body.chars().count() + self.html_body.chars().count()
    }
}

/// Cuts the thread down to what fits, from the newest message backwards, and says where to go on.
///
/// `from` is how many bytes of the newest one have been given.
fn spend(messages: &mut Vec<Read>, budget: usize, mut from: usize) -> Result<Option<Position>> {
    /// Headers cost context too: a thread of a thousand one-word replies must not come all at once.
    const CHARS_A_MESSAGE: usize = 200;
    let most_messages = budget.max(DEFAULT_CHARS) / CHARS_A_MESSAGE;
    let (mut left, mut kept, mut next) = (budget, 0, None);
    for message in messages.iter_mut().rev() {
        // A message that a result of its own would hold is not split.
        let size = message.chars();
        let waits = size > left && (size <= budget || left < budget.div_ceil(4));
        if kept > 0 && (waits || kept == most_messages) {
            next = Some(Position(message.id.clone(), 0));
            break;
        }
        kept += 1;
        if let Some(cut) = message.keep(std::mem::take(&mut from), left)? {
            next = Some(Position(message.id.clone(), cut));
            break;
        }
        left = left.saturating_sub(message.chars());
    }
    messages.drain(..messages.len() - kept);
    Ok(next)
}
