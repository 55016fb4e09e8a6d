//! Takes a thread's way out of a mailing list, where RFC 8058 lets a program do so.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::error::{Error, Result};
use crate::id::ThreadId;
use crate::jobs::offers::{Located, locate_offer};
use crate::jobs::summary;
use crate::mail::unsubscribe::Options;
use crate::optout::{OneClick, OptOut, Outcome};
use crate::reader::Reader;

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

pub async fn unsubscribe(
    reader: &Reader<'_>,
    opt_out: &OptOut,
    request: Request,
) -> Result<Report> {
    let located = locate_offer(reader, &request.thread_id).await?;
    let (mut report, target) = Report::begin(&request.thread_id, Ok(located));
    if let Some(target) = target {
        reader.call().may_continue()?;
        report.conclude(
            opt_out
                .request(&target, &request.thread_id, request.force)
                .await,
        );
    }
    tracing::info!(
        tool = reader.call().name,
        requests = usize::from(report.requested),
        "opt-out"
    );
    Ok(report)
}

pub async fn bulk_unsubscribe(
    reader: &Reader<'_>,
    opt_out: &OptOut,
    request: BulkRequest,
) -> Result<BulkReport> {
    let lookups = request
        .thread_ids
        .iter()
        .map(|id| locate_offer(reader, id))
        .collect();
    let located = reader.call().each("Reading opt-outs", lookups).await;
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
                rehearse(opt_out, &target, &mut planned, &mut report)
            }
            Some(_) if reader.call().may_continue().is_err() => {
                skipped_out_of_time += 1;
                report.reason = Some(
                    "Not reached in the time that one call has. Call again with this thread."
                        .to_owned(),
                );
            }
            Some(target) => report.conclude(opt_out.request(&target, id, false).await),
            None => {}
        }
        results.push(report);
        reader.call().progress(|| {
            format!(
                "Opting out: {} of {}",
                results.len(),
                request.thread_ids.len()
            )
        });
    }
    let count = |test: fn(&Report) -> bool| results.iter().filter(|report| test(report)).count();
    let (skipped_duplicates, requests) = (
        count(|report| report.duplicate_of.is_some()),
        count(|report| report.requested),
    );
    if !request.dry_run {
        tracing::info!(tool = reader.call().name, requests, "opt-out");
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
    opt_out: &OptOut,
    target: &OneClick,
    planned: &mut HashMap<String, (ThreadId, String)>,
    report: &mut Report,
) {
    if let Some(outcome) = opt_out.earlier(target) {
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
