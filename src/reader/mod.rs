//! The one way in which jobs read a mailbox. It checks their queries.

mod labels;
mod masking;
mod queries;

use std::collections::HashSet;

pub use self::labels::{LabelIndex, nested_under};
use self::masking::{masked_found, masked_message, masked_thread};
pub use self::queries::Purpose;
use self::queries::QueryChecker;
use crate::call::Call;
use crate::config::Mask;
use crate::error::Result;
use crate::id::{AttachmentId, LabelId, MessageId, ThreadId};
use crate::mail::query::Query;
use crate::upstream::{
    AttachmentData, Detail, Filter, Found, History, Label, Listing, Located, Message, MessageRef,
    Pager, Profile, ReadMail, RestReads, Search, Selected, Selection, Thread,
};

/// The mailbox as one call sees it. Nothing that it learns outlives the call.
pub struct Reader<'a> {
    source: &'a dyn ReadMail,
    call: &'a Call,
    queries: QueryChecker,
    mask: Mask,
}

/// The reads that only the REST API has.
#[derive(Clone, Copy)]
pub struct RestReader<'a> {
    reader: &'a Reader<'a>,
    source: &'a dyn RestReads,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a dyn ReadMail, call: &'a Call, mask: Mask) -> Self {
        Self {
            source,
            call,
            queries: QueryChecker::default(),
            mask,
        }
    }

    pub fn call(&self) -> &'a Call {
        self.call
    }

    /// What the owner has asked to have masked. Subjects and snippets already are.
    pub fn mask(&self) -> Mask {
        self.mask
    }

    /// `None` over Google's MCP server.
    pub fn rest(&self) -> Option<RestReader<'_>> {
        let source = self.source.rest()?;
        Some(RestReader {
            reader: self,
            source,
        })
    }

    /// Turns the text of a query into one that can be sent. `name` is what an error calls it.
    pub async fn query(&self, text: &str, name: &str, purpose: Purpose) -> Result<Query> {
        self.queries
            .check(self.source, self.call, text, name, purpose)
            .await
    }

    /// What was doubtful in the queries that were let through.
    pub fn query_notes(&self) -> Vec<String> {
        self.queries.notes()
    }

    pub async fn profile(&self) -> Result<Profile> {
        self.source.profile(self.call).await
    }

    /// Makes a live request, and fails if the upstream is not as this program expects it.
    pub async fn probe(&self) -> Result<Profile> {
        self.source.probe(self.call).await
    }

    /// Fails if it was stopped before it had anything to show.
    pub async fn search(&self, search: Search<'_>) -> Result<Found> {
        let found = self.source.search(self.call, &search).await?;
        match found.stopped {
            Some(error) if found.outlines.is_empty() && !found.advanced => Err(error),
            _ => Ok(masked_found(self.mask, found)),
        }
    }

    /// Every thread with a message that matches, in Spam and Trash too. It fails rather than give some of them.
    pub async fn threads_matching(&self, query: &Query) -> Result<HashSet<ThreadId>> {
        self.source.threads_matching(self.call, query).await
    }

    pub async fn thread(&self, id: &ThreadId, detail: Detail) -> Result<Thread> {
        let thread = self.source.thread(self.call, id, detail).await?;
        Ok(masked_thread(self.mask, thread))
    }

    pub async fn message(&self, id: &MessageId, detail: Detail) -> Result<Message> {
        let message = self.source.message(self.call, id, detail).await?;
        Ok(masked_message(self.mask, message))
    }

    pub async fn select(&self, selection: &Selection<'_>) -> Result<Selected> {
        self.source.select(self.call, selection).await
    }

    pub async fn select_threads(
        &self,
        threads: &[ThreadId],
        labels: &[LabelId],
    ) -> Result<Selected> {
        self.source.select_threads(self.call, threads, labels).await
    }

    pub async fn carrying(&self, labels: &[Label]) -> Result<Selected> {
        self.source.carrying(self.call, labels).await
    }

    pub async fn locate(&self, messages: &[MessageRef]) -> Result<Located> {
        self.source.locate(self.call, messages).await
    }

    /// The labels as they are now.
    pub async fn labels(&self) -> Result<LabelIndex> {
        Ok(LabelIndex::new(self.source.labels(self.call).await?))
    }

    pub async fn filters(&self) -> Result<Vec<Filter>> {
        self.source.filters(self.call).await
    }

    pub fn filter_caveat(&self) -> Option<&'static str> {
        self.source.filter_caveat()
    }
}

impl<'a> RestReader<'a> {
    pub fn reader(self) -> &'a Reader<'a> {
        self.reader
    }

    pub fn call(self) -> &'a Call {
        self.reader.call
    }

    /// The next page of a listing. It may be empty although the listing goes on.
    pub async fn next_page(self, pager: &mut Pager) -> Result<Vec<MessageRef>> {
        pager.next(self.source, self.call()).await
    }

    pub async fn list_all(self, listing: Listing) -> Result<Vec<MessageRef>> {
        let mut pager = Pager::new(listing);
        let mut messages = Vec::new();
        while !pager.is_done() {
            messages.extend(self.next_page(&mut pager).await?);
        }
        Ok(messages)
    }

    pub async fn has_any(self, listing: Listing) -> Result<bool> {
        let mut pager = Pager::new(listing);
        while !pager.is_done() {
            if !self.next_page(&mut pager).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn outline(self, threads: &[ThreadId]) -> Result<Found> {
        let found = self.source.outline(self.call(), threads).await?;
        Ok(masked_found(self.reader.mask, found))
    }

    /// `None` when the history no longer reaches back to `since`.
    pub async fn history(self, since: u64, page: Option<&str>) -> Result<Option<History>> {
        self.source.history(self.call(), since, page).await
    }

    pub async fn attachment(
        self,
        message: &MessageId,
        id: &AttachmentId,
    ) -> Result<AttachmentData> {
        self.source.attachment(self.call(), message, id).await
    }
}
