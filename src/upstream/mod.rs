//! What a mailbox can do, whichever of Google's interfaces it is reached through.

mod allowance;
mod by_fetching;
mod courier;
mod failure;
mod governor;
mod hosted;
mod model;
mod pager;
mod prices;
mod rest;

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;

use self::allowance::Allowance;
use self::courier::Courier;
pub use self::model::*;
pub use self::pager::Pager;
use crate::auth::Session;
use crate::call::Call;
use crate::config::{Config, UpstreamKind};
use crate::error::{Error, Result};
use crate::id::{AttachmentId, FilterId, LabelId, MessageId, ThreadId};
use crate::mail::query::Query;

pub fn connect(config: &Config, session: Arc<Session>) -> Box<dyn Upstream> {
    let allowance = Allowance {
        units_a_minute: config.quota,
    };
    match config.upstream {
        UpstreamKind::Rest => Box::new(rest::Rest::new(
            Courier::new(config, session, None),
            allowance,
        )),
        UpstreamKind::GoogleMcp => Box::new(hosted::Hosted::new(
            Courier::new(config, session, Some(prices::hosted::REQUESTS_A_DAY)),
            allowance,
        )),
    }
}

/// What only some upstreams can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    /// A query selects single messages, and listing them is cheap.
    MessageIndex,
    /// One request changes many messages, and a single message can be trashed.
    BatchChanges,
    AttachmentBytes,
    History,
    DeleteLabels,
    DeleteFilters,
    /// A filter's forwarding address is shown.
    SeeForwarding,
    /// A message's labels are sure to include its category.
    SeeCategories,
    /// Mail in Spam is shown, so that it can be told from mail that is gone.
    SeeSpam,
}

/// The methods with a body belong to a [`Capability`].
#[async_trait]
pub trait Upstream: Send + Sync {
    fn can(&self, capability: Capability) -> bool;

    /// The most messages that one call may change.
    fn bulk_limit(&self) -> usize;

    async fn profile(&self, call: &Call) -> Result<Profile>;

    /// Makes a live request, and fails if the upstream is not as this program expects it.
    async fn probe(&self, call: &Call) -> Result<Profile>;

    async fn search(&self, call: &Call, search: &Search<'_>) -> Result<Found>;

    /// Whether Spam has a match, or `None` where Spam cannot be searched.
    async fn matches_in_spam(&self, call: &Call, query: &Query) -> Result<Option<bool>>;

    /// Every thread with a message that matches, in Spam and Trash too. It fails rather than give some of them.
    async fn threads_matching(&self, call: &Call, query: &Query) -> Result<HashSet<ThreadId>>;

    async fn thread(&self, call: &Call, id: &ThreadId, detail: Detail) -> Result<Thread>;

    async fn message(&self, call: &Call, id: &MessageId, detail: Detail) -> Result<Message>;

    /// The messages that a change is about, newest first.
    async fn select(&self, call: &Call, selection: &Selection<'_>) -> Result<Selected>;

    /// All messages of these threads, each with at least those of `labels` that it has.
    async fn select_threads(
        &self,
        call: &Call,
        threads: &[ThreadId],
        labels: &[LabelId],
    ) -> Result<Selected>;

    /// The messages outside Spam and Trash that have any of `labels`, each with those that it has.
    async fn carrying(&self, call: &Call, labels: &[Label]) -> Result<Selected>;

    /// Which of these messages are in Spam or Trash now, or gone.
    async fn locate(&self, call: &Call, messages: &[MessageRef]) -> Result<Located>;

    async fn relabel(
        &self,
        call: &Call,
        target: Target<'_>,
        change: &LabelChange,
    ) -> Result<(), WriteError>;

    async fn labels(&self, call: &Call) -> Result<Vec<Label>>;

    /// `None` when the name is taken, perhaps by an earlier attempt whose reply was lost.
    async fn create_label(&self, call: &Call, name: &str, hidden: bool) -> Result<Option<Label>>;

    async fn update_label(&self, call: &Call, id: &LabelId, update: &LabelUpdate) -> Result<()>;

    async fn filters(&self, call: &Call) -> Result<Vec<Filter>>;

    /// `None` when such a filter exists, perhaps from an earlier attempt whose reply was lost.
    async fn create_filter(
        &self,
        call: &Call,
        criteria: &Criteria,
        change: &LabelChange,
    ) -> Result<Option<Filter>>;

    async fn list_messages(&self, _: &Call, _: &Listing, _page: Option<&str>) -> Result<Page> {
        Err(unsupported("list single messages"))
    }

    async fn outline(&self, _: &Call, _: &[ThreadId]) -> Result<Found> {
        Err(unsupported("summarize chosen threads"))
    }

    /// `None` when the history no longer reaches back to `since`.
    async fn history(&self, _: &Call, _since: u64, _page: Option<&str>) -> Result<Option<History>> {
        Err(unsupported("read the mailbox's history"))
    }

    async fn attachment(
        &self,
        _: &Call,
        _: &MessageId,
        _: &AttachmentId,
    ) -> Result<AttachmentData> {
        Err(unsupported("fetch attachments"))
    }

    /// A label that is gone already counts as deleted.
    async fn delete_label(&self, _: &Call, _: &LabelId) -> Result<()> {
        Err(unsupported("delete labels"))
    }

    /// A filter that is gone already counts as deleted.
    async fn delete_filter(&self, _: &Call, _: &FilterId) -> Result<()> {
        Err(unsupported("delete filters"))
    }
}

fn unsupported(what: &str) -> Error {
    Error::forbidden(format!(
        "This upstream cannot {what}. Do it in Gmail itself."
    ))
}
