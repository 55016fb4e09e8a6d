//! The mailbox as jobs see it.

use std::collections::HashSet;
use std::io::Read;
use std::sync::Arc;

use base64::alphabet::URL_SAFE;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::read::DecoderReader;
use bytes::{Buf, Bytes};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::error::{Code, Error, Result};
use crate::id::{FilterId, LabelId, MessageId, ThreadId};
use crate::mail::part::{Headers, Part};
use crate::mail::query::Query;

/// Google sends base64url with or without padding.
pub(super) const BASE64URL: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

#[derive(Default)]
pub struct Profile {
    pub email: Option<String>,
    pub messages: Option<u64>,
    pub threads: Option<u64>,
    pub history_position: Option<u64>,
}

/// How much of a message to fetch; more costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Labels,
    /// The headers that a row of results needs.
    Summary,
    Headers,
    Full,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub id: MessageId,
    pub thread: ThreadId,
    pub labels: Vec<LabelId>,
    /// When Gmail took it in. The `Date` header is only the sender's word.
    pub received: Option<Timestamp>,
    pub snippet: String,
    pub root: Part,
    /// Only sender, recipients, subject and date are there, so a missing header proves nothing.
    pub headers_withheld: bool,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub id: ThreadId,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// Messages of which not even the id could be read.
    pub damaged: usize,
    pub url: Option<String>,
}

/// A thread with what a row of results needs.
pub struct Outline {
    pub thread: Thread,
    pub has_attachments: bool,
    pub has_calendar: bool,
}

pub struct Search<'a> {
    pub query: &'a Query,
    pub want: usize,
    pub cursor: Option<&'a str>,
    /// Known not to be wanted, and so not worth fetching.
    pub skip: &'a HashSet<ThreadId>,
    /// Judges a thread by its live state.
    pub accept: &'a (dyn Fn(&Thread) -> bool + Sync),
}

#[derive(Default)]
pub struct Found {
    pub outlines: Vec<Outline>,
    pub unreadable: Vec<ThreadId>,
    pub next: Option<String>,
    /// Threads that the upstream says it left out.
    pub withheld: usize,
    /// Some threads were looked at, so `next` is further on even if none of them was accepted.
    pub advanced: bool,
    /// Why there is less than was asked for.
    pub stopped: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MessageRef {
    pub id: MessageId,
    pub thread: ThreadId,
}

/// A message and its labels before a change. Most messages share one of a few sets.
#[derive(Clone, Debug)]
pub struct MessageState {
    pub message: MessageRef,
    pub labels: Arc<[LabelId]>,
}

pub struct Selection<'a> {
    pub query: &'a Query,
    /// The labels whose presence has to be known.
    pub labels: &'a [LabelId],
    /// The change can only be made to whole threads, so every message of a matching thread is wanted.
    pub whole_threads: bool,
    /// The listing may end once more than `enough` messages pass `counts`.
    pub enough: usize,
    pub counts: &'a (dyn Fn(&MessageState) -> bool + Sync),
    /// A narrower query is at hand, so a long listing in which little counts may be given up.
    pub may_give_up: bool,
}

#[derive(Default)]
pub struct Selected {
    pub messages: Vec<MessageState>,
    /// The listing ended before the matches did.
    pub more: bool,
    pub gave_up: bool,
    pub missing_threads: Vec<ThreadId>,
    pub unreached_threads: Vec<ThreadId>,
    pub withheld: usize,
    pub stopped: Option<Error>,
}

#[derive(Default)]
pub struct Located {
    pub trashed: HashSet<MessageId>,
    pub spam: HashSet<MessageId>,
    pub gone: HashSet<MessageId>,
    /// Messages that are in neither Spam nor Trash, and too far back to see cheaply whether they still exist.
    pub unchecked: usize,
    /// Messages of which nothing was learnt, because of `stopped`.
    pub unreached: HashSet<MessageId>,
    pub stopped: Option<Error>,
    /// All messages of their threads, where those were fetched.
    pub whole_threads: Vec<MessageState>,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub query: Query,
    /// A message has to have all of these.
    pub labels: Vec<LabelId>,
    pub spam_and_trash: bool,
}

#[derive(Default)]
pub struct Page {
    pub messages: Vec<MessageRef>,
    /// A short or empty page may still have one.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelChange {
    pub add: Vec<LabelId>,
    pub remove: Vec<LabelId>,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Thread(&'a ThreadId),
    Messages(&'a [MessageRef]),
}

#[derive(Clone, Debug)]
pub struct WriteError {
    pub error: Error,
    /// Some or all of the change may have been made even so.
    pub maybe_applied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub id: LabelId,
    pub name: String,
    /// `None` where the upstream does not say.
    pub is_system: Option<bool>,
    pub hidden: bool,
    /// Whether any mail carries it, where the list of labels says.
    pub in_use: Option<bool>,
}

#[derive(Default)]
pub struct LabelUpdate {
    pub name: Option<String>,
    pub color: Option<Color>,
    pub hide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    Red,
    Orange,
    Yellow,
    Green,
    Mint,
    Blue,
    Purple,
    Pink,
    Gray,
    Black,
    White,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Criteria {
    #[schemars(length(min = 1))]
    pub from: Option<String>,
    #[schemars(length(min = 1))]
    pub to: Option<String>,
    #[schemars(length(min = 1))]
    pub subject: Option<String>,
    /// Gmail search syntax.
    #[schemars(length(min = 1))]
    pub query: Option<String>,
    /// Mail that matches this is left out.
    #[schemars(length(min = 1))]
    pub negated_query: Option<String>,
    pub has_attachment: Option<bool>,
    pub exclude_chats: Option<bool>,
    /// Bytes; needs sizeComparison.
    pub size: Option<u32>,
    pub size_comparison: Option<SizeComparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SizeComparison {
    Smaller,
    Larger,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub id: FilterId,
    pub criteria: Criteria,
    pub change: LabelChange,
    /// Only ever read: nothing that makes a filter takes one.
    pub forward: Option<String>,
}

pub struct History {
    pub records: Vec<HistoryRecord>,
    pub next: Option<String>,
    pub position: Option<u64>,
}

pub struct HistoryRecord {
    pub position: u64,
    /// Each with the labels that it came with.
    pub added: Vec<MessageState>,
    pub relabelled: Vec<ThreadId>,
}

/// An attachment, left in the reply that brought it until it is read, so that it is never held twice.
pub enum AttachmentData {
    Base64(Bytes),
    Plain(Bytes),
}

impl Message {
    pub fn headers(&self) -> &Headers {
        &self.root.headers
    }

    pub fn has(&self, label: &LabelId) -> bool {
        self.labels.contains(label)
    }

    pub fn state(&self) -> MessageState {
        let message = MessageRef { id: self.id.clone(), thread: self.thread.clone() };
        MessageState { message, labels: self.labels.as_slice().into() }
    }
}

impl Thread {
    pub(super) fn new(id: ThreadId, mut messages: Vec<Message>, damaged: usize) -> Self {
        if messages.iter().all(|message| message.received.is_some()) {
            messages.sort_by_key(|message| message.received);
        }
        Self { id, messages, damaged, url: None }
    }

    pub fn has(&self, label: &LabelId) -> bool {
        self.messages.iter().any(|message| message.has(label))
    }

    pub fn states(&self) -> impl Iterator<Item = MessageState> {
        self.messages.iter().map(Message::state)
    }

    /// When its newest message came.
    pub fn received(&self) -> Option<Timestamp> {
        self.messages.iter().filter_map(|message| message.received).max()
    }
}

/// A query for the time in which these messages came; blank if that is not known for all of them.
pub fn span_of<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Query {
    let times: Vec<_> = messages.into_iter().map(|message| message.received).collect();
    match (times.iter().min(), times.iter().max()) {
        (Some(Some(first)), Some(Some(last))) => Query::spanning(*first, *last),
        _ => Query::default(),
    }
}

impl MessageRef {
    /// Gmail gives a thread the id of its first message.
    pub fn opens_thread(&self) -> bool {
        self.id.as_str() == self.thread.as_str()
    }
}

impl MessageState {
    pub fn has(&self, label: &LabelId) -> bool {
        self.labels.contains(label)
    }
}

impl Located {
    /// Notes where a message is, from its labels; one without any record is gone.
    pub(super) fn note(&mut self, id: &MessageId, labels: Option<&[LabelId]>) {
        let Some(labels) = labels else {
            self.gone.insert(id.clone());
            return;
        };
        self.trashed.extend(labels.contains(&LabelId::TRASH).then(|| id.clone()));
        self.spam.extend(labels.contains(&LabelId::SPAM).then(|| id.clone()));
    }
}

impl Listing {
    /// The labels that the query asks for go along as ids too, which Gmail answers from live labels.
    pub fn of(query: &Query) -> Self {
        let rule = query.label_rule();
        Self { query: query.clone(), labels: rule.required, spam_and_trash: rule.asks_for_spam_or_trash }
    }

    pub fn anywhere() -> Self {
        Self { spam_and_trash: true, ..Self::default() }
    }

    pub fn and(&self, query: &Query) -> Self {
        Self { query: self.query.and(query), ..self.clone() }
    }

    pub fn with(&self, label: &LabelId) -> Self {
        let mut narrowed = self.clone();
        narrowed.labels.extend((!self.labels.contains(label)).then(|| label.clone()));
        narrowed
    }
}

impl LabelChange {
    pub fn is_empty(&self) -> bool {
        self.add.is_empty() && self.remove.is_empty()
    }

    pub fn without(&self, unwanted: impl Fn(&LabelId) -> bool) -> Self {
        let kept = |labels: &[LabelId]| labels.iter().filter(|label| !unwanted(label)).cloned().collect();
        Self { add: kept(&self.add), remove: kept(&self.remove) }
    }
}

impl WriteError {
    /// For a later step of a change whose earlier steps were made.
    pub fn after_progress(self, progressed: bool) -> Self {
        Self { maybe_applied: self.maybe_applied || progressed, ..self }
    }
}

impl From<Error> for WriteError {
    fn from(error: Error) -> Self {
        Self { error, maybe_applied: false }
    }
}

impl Label {
    pub fn system(id: LabelId) -> Self {
        Self { name: id.to_string(), id, is_system: Some(true), hidden: false, in_use: None }
    }

    pub fn is_user_label(&self) -> bool {
        !self.is_system.unwrap_or_else(|| LabelId::system_named(self.id.as_str()).is_some())
    }
}

impl Filter {
    /// Whether it does just that, however Gmail has ordered the labels or spelled what is unset.
    pub fn is(&self, criteria: &Criteria, change: &LabelChange) -> bool {
        let plain = |criteria: &Criteria| Criteria {
            has_attachment: criteria.has_attachment.filter(|on| *on),
            exclude_chats: criteria.exclude_chats.filter(|on| *on),
            ..criteria.clone()
        };
        let same = |a: &[LabelId], b: &[LabelId]| a.iter().collect::<HashSet<_>>() == b.iter().collect();
        self.forward.is_none()
            && plain(&self.criteria) == plain(criteria)
            && same(&self.change.add, &change.add)
            && same(&self.change.remove, &change.remove)
    }
}

impl AttachmentData {
    pub fn size(&self) -> usize {
        match self {
            Self::Base64(text) => text.iter().rposition(|byte| *byte != b'=').map_or(0, |last| (last + 1) * 3 / 4),
            Self::Plain(bytes) => bytes.len(),
        }
    }

    pub fn reader(self) -> Box<dyn Read + Send> {
        match self {
            Self::Base64(text) => Box::new(DecoderReader::new(text.reader(), &BASE64URL)),
            Self::Plain(bytes) => Box::new(bytes.reader()),
        }
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size());
        let damaged = |_| Error::new(Code::UpstreamUnavailable, "Gmail sent a damaged attachment. Try again.");
        self.reader().read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}

/// Turns `not_found` into `None`, for something that may rightly have gone meanwhile.
pub fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == Code::NotFound => Ok(None),
        other => other.map(Some),
    }
}
