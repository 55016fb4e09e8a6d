//! The ways to opt out that one thread offers. It contacts nobody.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::error::Result;
use crate::id::ThreadId;
use crate::jobs::offers::{HEADERS_WITHHELD, Located, Offer, locate_offer};
use crate::jobs::{OneThread, summary};
use crate::mail::unsubscribe::Options;
use crate::reader::Reader;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    thread_id: ThreadId,
    /// The message that offers these, or else the newest received.
    message_id: String,
    from: String,
    subject: String,
    has_unsubscribe: bool,
    #[serde(flatten)]
    options: Options,
    /// Given when the headers could not be seen, so that `hasUnsubscribe` proves nothing.
    reason: Option<String>,
}

pub async fn list_unsubscribe(reader: &Reader<'_>, request: OneThread) -> Result<Report> {
    let Located { offer, shown } = locate_offer(reader, &request.thread_id).await?;
    let options = offer.options();
    let reason = match offer {
        Offer::Unknown => Some(HEADERS_WITHHELD.to_owned()),
        Offer::In(_) | Offer::None => None,
    };
    Ok(Report {
        thread_id: request.thread_id,
        message_id: shown.id.to_string(),
        from: summary::from(&shown),
        subject: summary::subject(&shown),
        has_unsubscribe: !options.https_urls.is_empty() || !options.mailtos.is_empty(),
        options,
        reason,
    })
}
