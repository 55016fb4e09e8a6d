//! Who sends the bulk mail, and the way out that each offers. It contacts nobody.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::sample::{Sample, SampleSize, SenderThreads, by_sender, count_unread, sample};
use crate::error::{Result, cut_short};
use crate::id::ThreadId;
use crate::jobs::number;
use crate::jobs::offers::{Offer, offer_among};
use crate::jobs::summary::{Gaps, iso_date};
use crate::mail::unsubscribe::{Kind, Options};
use crate::reader::Reader;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(default = "promotions")]
    #[schemars(length(min = 1))]
    query: String,
    #[serde(flatten)]
    size: SampleSize,
    /// Senders to list.
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = 25))]
    top_n: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    query: String,
    /// Threads looked at.
    sampled: usize,
    /// More threads match than were sampled.
    has_more: bool,
    /// Including those beyond `topN`.
    senders_found: usize,
    subscriptions: Vec<Subscription>,
    #[serde(flatten)]
    gaps: Gaps,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Subscription {
    /// The address.
    sender: String,
    name: String,
    threads: usize,
    /// Threads.
    unread: usize,
    newest_thread_id: ThreadId,
    /// ISO 8601, as is `oldestDate`.
    newest_date: String,
    oldest_date: String,
    /// The easiest way out that the sender offers; unknown where its headers could not be seen.
    opt_out: Kind,
    /// The thread to unsubscribe from, where the newest offers no way out and an earlier one does.
    opt_out_thread_id: Option<ThreadId>,
    options: Options,
}

fn promotions() -> String {
    "category:promotions".to_owned()
}

pub async fn list_subscriptions(reader: &Reader<'_>, request: Request) -> Result<Report> {
    let Sample {
        outlines,
        has_more,
        mut gaps,
    } = sample(reader, &request.query, request.size).await?;
    let mut senders = by_sender(&outlines);
    let senders_found = senders.len();
    senders.truncate(request.top_n);
    let mut lookups = Vec::new();
    for sender in &senders {
        let newest_first = sender
            .outlines
            .iter()
            .flat_map(|outline| outline.thread.messages.iter().rev());
        lookups.push(offer_among(reader, newest_first.collect()));
    }
    let offers = reader.call().each("Reading opt-outs", lookups).await;
    let mut subscriptions = Vec::new();
    for (sender, offer) in senders.into_iter().zip(offers) {
        if let Err(error) = &offer {
            gaps.incomplete.get_or_insert(cut_short(
                error,
                "Some senders' optOut is unknown; call again for it.",
            ));
        }
        subscriptions.extend(row(sender, offer.unwrap_or(Offer::Unknown)));
    }
    Ok(Report {
        query: request.query,
        sampled: outlines.len(),
        has_more,
        senders_found,
        subscriptions,
        gaps,
    })
}

fn row(SenderThreads { address, outlines }: SenderThreads, offer: Offer) -> Option<Subscription> {
    let newest = &outlines.first()?.thread;
    let oldest = &outlines.last()?.thread;
    let options = offer.options();
    Some(Subscription {
        sender: address.email,
        name: address.name,
        threads: outlines.len(),
        unread: count_unread(outlines.iter().copied()),
        newest_thread_id: newest.id.clone(),
        newest_date: iso_date(newest.received()),
        oldest_date: iso_date(oldest.received()),
        opt_out: if matches!(offer, Offer::Unknown) {
            Kind::Unknown
        } else {
            options.kind()
        },
        opt_out_thread_id: offer
            .message()
            .map(|message| message.thread.clone())
            .filter(|id| *id != newest.id),
        options,
    })
}
