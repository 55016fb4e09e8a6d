//! Finds a thread's way out of a mailing list, and takes it where RFC 8058 lets a program do so.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::search::Hunt;
use super::{Mailbox, OneThread, summary};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::mail::address;
use crate::mail::query::Query;
use crate::mail::unsubscribe::Options;
use crate::optout::{OneClick, Outcome};
use crate::upstream::{Detail, Message};

const HEADERS_WITHHELD: &str = "Google does not show the headers of this sender's mail, so its way out is unknown. Unsubscribe in Gmail.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    thread_id: ThreadId,
    /// Contact a sender that was contacted already.
    #[serde(default)]
    force: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BulkRequest {
    #[schemars(length(min = 1, max = 25))]
    thread_ids: Vec<ThreadId>,
    #[serde(default)]
    dry_run: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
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

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    thread_id: ThreadId,
    message_id: String,
    from: String,
    unsubscribed: bool,
    /// The endpoint that answered.
    url: Option<String>,
    /// Its HTTP status.
    status: Option<u16>,
    /// Why `unsubscribed` is false.
    reason: Option<String>,
    /// The thread for which this sender was contacted before.
    duplicate_of: Option<ThreadId>,
    /// In a dry run, the endpoint that would be contacted.
    would_call: Option<String>,
    /// Every way out, for the user to take by hand.
    options: Options,
    #[serde(skip)]
    requested: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BulkReport {
    dry_run: bool,
    /// Threads given.
    requested: usize,
    /// Threads that were skipped neither as duplicates nor for lack of time.
    attempted: usize,
    unsubscribed: usize,
    skipped_duplicates: usize,
    skipped_out_of_time: usize,
    /// Senders contacted, or in a dry run those that would be.
    requests: usize,
    results: Vec<Report>,
}

pub(super) enum Offer {
    /// The newest message that has a `List-Unsubscribe` header.
    In(Box<Message>),
    None,
    /// The upstream would not show the headers.
    Unknown,
}

/// A thread's offer, and the message to name in a report on it.
struct Located {
    offer: Offer,
    shown: Message,
}

impl Mailbox {
    pub async fn list_unsubscribe(&self, call: &Call, request: OneThread) -> Result<Listed> {
        let Located { offer, shown } = self.locate_offer(call, &request.thread_id).await?;
        let options = offer.options();
        Ok(Listed {
            thread_id: request.thread_id,
            message_id: shown.id.to_string(),
            from: summary::from(&shown),
            subject: summary::subject(&shown),
            has_unsubscribe: !options.https_urls.is_empty() || !options.mailtos.is_empty(),
            options,
            reason: matches!(offer, Offer::Unknown).then(|| HEADERS_WITHHELD.to_owned()),
        })
    }

    pub async fn unsubscribe(&self, call: &Call, request: Request) -> Result<Report> {
        let located = self.locate_offer(call, &request.thread_id).await?;
        let (mut report, target) = Report::begin(&request.thread_id, Ok(located));
        if let Some(target) = target {
            call.may_continue()?;
            report.conclude(
                self.opt_out
                    .request(&target, &request.thread_id, request.force)
                    .await,
            );
        }
        tracing::info!(
            tool = call.name,
            requests = usize::from(report.requested),
            "opt-out"
        );
        Ok(report)
    }

    pub async fn bulk_unsubscribe(&self, call: &Call, request: BulkRequest) -> Result<BulkReport> {
        let lookups = request
            .thread_ids
            .iter()
            .map(|id| self.locate_offer(call, id))
            .collect();
        let located = call.each("Reading opt-outs", lookups).await;
        if let Some(Err(error)) = located.first().filter(|_| {
            located
                .iter()
                .all(|found| found.as_ref().is_err_and(Error::halts_the_job))
        }) {
            return Err(error.clone());
        }
        let (mut results, mut skipped_out_of_time) = (Vec::new(), 0);
        let mut planned = HashMap::new();
        for (id, located) in request.thread_ids.iter().zip(located) {
            let (mut report, target) = Report::begin(id, located);
            match target {
                Some(target) if request.dry_run => {
                    self.rehearse(&target, &mut planned, &mut report)
                }
                Some(_) if call.may_continue().is_err() => {
                    skipped_out_of_time += 1;
                    report.reason = Some(
                        "Not reached in the time that one call has. Call again with this thread."
                            .to_owned(),
                    );
                }
                Some(target) => report.conclude(self.opt_out.request(&target, id, false).await),
                None => {}
            }
            results.push(report);
            call.progress(|| {
                format!(
                    "Opting out: {} of {}",
                    results.len(),
                    request.thread_ids.len()
                )
            });
        }
        let count =
            |test: fn(&Report) -> bool| results.iter().filter(|report| test(report)).count();
        let (skipped_duplicates, requests) = (
            count(|report| report.duplicate_of.is_some()),
            count(|report| report.requested),
        );
        if !request.dry_run {
            tracing::info!(tool = call.name, requests, "opt-out");
        }
        Ok(BulkReport {
            dry_run: request.dry_run,
            requested: results.len(),
            attempted: results.len() - skipped_duplicates - skipped_out_of_time,
            unsubscribed: count(|report| report.unsubscribed),
            skipped_duplicates,
            skipped_out_of_time,
            requests,
            results,
        })
    }

    /// `planned` holds the senders that this dry run would have contacted by now.
    fn rehearse(
        &self,
        target: &OneClick,
        planned: &mut HashMap<String, (ThreadId, String)>,
        report: &mut Report,
    ) {
        if let Some(outcome) = self.opt_out.earlier(target) {
            return report.conclude(outcome);
        }
        if let Some((of, url)) = planned.get(target.sender()) {
            let endpoint = if url == target.url() {
                ""
            } else {
                " This thread names another endpoint."
            };
            let reason = format!("This sender would be contacted for an earlier thread.{endpoint}");
            return report.conclude(Outcome::Duplicate {
                of: of.clone(),
                reason,
            });
        }
        planned.insert(
            target.sender().to_owned(),
            (report.thread_id.clone(), target.url().to_owned()),
        );
        (report.would_call, report.requested) = (Some(target.url().to_owned()), true);
    }

    async fn locate_offer(&self, call: &Call, id: &ThreadId) -> Result<Located> {
        let thread = self.upstream.thread(call, id, Detail::Headers).await?;
        let newest = thread
            .messages
            .iter()
            .rfind(|message| !message.has(&LabelId::SENT))
            .or(thread.messages.last());
        let newest = newest.ok_or_else(|| Error::not_found("That thread has no message."))?;
        let mut offer = self
            .offer_among(call, thread.messages.iter().rev().collect())
            .await?;
        let sender = address::sender(newest.headers()).email;
        if matches!(offer, Offer::Unknown) && !sender.is_empty() {
            // Headers are refused for mail with attachments, and the sender's other mail has the same way out.
            let query =
                Query::term("from", &sender).and(&Query::term("has", "attachment").negated());
            let others = self.hunt(call, Hunt::of(&query, 3)).await?.outlines;
            let theirs = others.iter().flat_map(|outline| &outline.thread.messages);
            let theirs =
                theirs.filter(|message| address::sender(message.headers()).email == sender);
            if let found @ Offer::In(_) = self.offer_among(call, theirs.collect()).await? {
                offer = found;
            }
        }
        Ok(Located {
            shown: offer.message().unwrap_or(newest).clone(),
            offer,
        })
    }

    /// The first of `messages` with a `List-Unsubscribe` header. Headers that a summary lacks are fetched, for a few.
    pub(super) async fn offer_among(&self, call: &Call, messages: Vec<&Message>) -> Result<Offer> {
        const MOST_FETCHES: usize = 3;
        let (mut fetches, mut seen) = (0, false);
        for listed in messages
            .into_iter()
            .filter(|message| !message.has(&LabelId::DRAFT))
        {
            let mut message = listed.clone();
            if message.headers_withheld && fetches < MOST_FETCHES {
                fetches += 1;
                match self
                    .upstream
                    .message(call, &listed.id, Detail::Headers)
                    .await
                {
                    Ok(fetched) => message = fetched,
                    Err(error) if error.halts_the_job() => return Err(error),
                    Err(_) => {}
                }
            }
            if message.headers().get("List-Unsubscribe").is_some() {
                return Ok(Offer::In(Box::new(message)));
            }
            seen |= !message.headers_withheld;
        }
        Ok(if seen || fetches == 0 {
            Offer::None
        } else {
            Offer::Unknown
        })
    }
}

impl Offer {
    pub fn message(&self) -> Option<&Message> {
        if let Self::In(message) = self {
            Some(message)
        } else {
            None
        }
    }

    pub fn options(&self) -> Options {
        self.message()
            .map(|message| Options::of(message.headers()))
            .unwrap_or_default()
    }

    fn target(&self) -> Result<OneClick, String> {
        match self {
            Self::In(message) => OneClick::vet(message.headers()),
            Self::None => Err("No message of this thread has a List-Unsubscribe header. A filter can keep this sender out of the inbox.".to_owned()),
            Self::Unknown => Err(HEADERS_WITHHELD.to_owned()),
        }
    }
}

impl Report {
    /// The report before anyone is contacted, and the endpoint to contact if there is one.
    fn begin(id: &ThreadId, located: Result<Located>) -> (Self, Option<OneClick>) {
        let target = located
            .as_ref()
            .map_err(|error| error.message.clone())
            .and_then(|located| located.offer.target());
        let located = located.ok();
        let report = Self {
            thread_id: id.clone(),
            message_id: located
                .as_ref()
                .map(|located| located.shown.id.to_string())
                .unwrap_or_default(),
            from: located
                .as_ref()
                .map(|located| summary::from(&located.shown))
                .unwrap_or_default(),
            unsubscribed: false,
            url: None,
            status: None,
            reason: target.as_ref().err().cloned(),
            duplicate_of: None,
            would_call: None,
            options: located
                .map(|located| located.offer.options())
                .unwrap_or_default(),
            requested: false,
        };
        (report, target.ok())
    }

    fn conclude(&mut self, outcome: Outcome) {
        self.requested = matches!(outcome, Outcome::Answered { .. } | Outcome::Failed { .. });
        match outcome {
            Outcome::Answered { url, status } => {
                self.unsubscribed = (200..300).contains(&status);
                self.reason = (!self.unsubscribed)
                    .then(|| format!("The sender's server answered with HTTP {status}."));
                (self.url, self.status) = (Some(url), Some(status));
            }
            Outcome::Duplicate { of, reason } => {
                (self.duplicate_of, self.reason) = (Some(of), Some(reason))
            }
            Outcome::Refused { reason } | Outcome::Failed { reason } => self.reason = Some(reason),
        }
    }
}
