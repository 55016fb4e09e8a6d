//! The newest threads of a search, counted by sender, label and age.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::labels::Book;
use super::search::Hunt;
use super::summary::{Gaps, labels_of, sender_of, signals_of};
use super::{Mailbox, inbox, number};
use crate::call::Call;
use crate::error::Result;
use crate::id::LabelId;
use crate::mail::address::Address;
use crate::mail::query::Query;
use crate::mail::signals::Signal;
use crate::upstream::Outline;

/// Where `last24h`, `last7d` and `last30d` end.
pub(super) const AGES: [SignedDuration; 3] = [
    SignedDuration::from_hours(24),
    SignedDuration::from_hours(7 * 24),
    SignedDuration::from_hours(30 * 24),
];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(default = "inbox")]
    #[schemars(length(min = 1))]
    query: String,
    #[serde(flatten)]
    size: SampleSize,
    /// Senders and labels to list.
    #[serde(default = "number::<10>")]
    #[schemars(range(min = 1, max = 50))]
    top_n: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SampleSize {
    /// Threads to look at, newest first.
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = 100))]
    max: usize,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    query: String,
    /// Threads looked at. Every count below is of these.
    sampled: usize,
    /// More threads match than were sampled.
    has_more: bool,
    unread: usize,
    with_attachments: usize,
    by_age: ByAge,
    signals: SignalCounts,
    top_senders: Vec<Sender>,
    /// By name, without INBOX, UNREAD, SENT, DRAFT, TRASH, SPAM and CHAT.
    top_labels: Vec<LabelCount>,
    /// Threads that `sweep_snoozed` would wake.
    overdue_snoozes: Option<usize>,
    #[serde(flatten)]
    gaps: Gaps,
}

/// The ranges do not overlap.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct ByAge {
    last24h: usize,
    last7d: usize,
    last30d: usize,
    older: usize,
    undated: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SignalCounts {
    newsletter: usize,
    automated: usize,
    calendar: usize,
    reply_to_mismatch: usize,
}

#[derive(Serialize, JsonSchema)]
struct Sender {
    /// The address.
    sender: String,
    name: String,
    count: usize,
    unread: usize,
    signals: BTreeSet<Signal>,
}

#[derive(Serialize, JsonSchema)]
struct LabelCount {
    label: String,
    count: usize,
}

/// The newest threads of a query.
pub(super) struct Sample {
    pub outlines: Vec<Outline>,
    pub has_more: bool,
    pub gaps: Gaps,
}

impl Mailbox {
    pub async fn triage_digest(&self, call: &Call, request: Request) -> Result<Report> {
        let labels_and_snoozes = async {
            let book = self.book(call).await?;
            let overdue = self.overdue_snoozes(call, &book).await;
            Ok((book, overdue))
        };
        let (
            Sample {
                outlines,
                has_more,
                mut gaps,
            },
            (book, overdue),
        ) = tokio::try_join!(
            self.sample(call, &request.query, request.size),
            labels_and_snoozes
        )?;
        if let Err(error) = &overdue {
            gaps.incomplete
                .get_or_insert(format!("{} overdueSnoozes is left out.", error.message));
        }
        let signals: Vec<_> = outlines.iter().flat_map(signals_of).collect();
        let count = |wanted| signals.iter().filter(|signal| **signal == wanted).count();
        let (now, mut by_age) = (Timestamp::now(), ByAge::default());
        for outline in &outlines {
            let age = outline
                .thread
                .received()
                .map(|received| now.duration_since(received));
            by_age.count(age.map(|age| AGES.iter().take_while(|end| age >= **end).count()));
        }
        Ok(Report {
            query: request.query,
            sampled: outlines.len(),
            has_more,
            unread: unread(&outlines),
            with_attachments: outlines
                .iter()
                .filter(|outline| outline.has_attachments)
                .count(),
            by_age,
            signals: SignalCounts {
                newsletter: count(Signal::Newsletter),
                automated: count(Signal::Automated),
                calendar: count(Signal::Calendar),
                reply_to_mismatch: count(Signal::ReplyToMismatch),
            },
            top_senders: by_sender(&outlines)
                .into_iter()
                .take(request.top_n)
                .map(Sender::of)
                .collect(),
            top_labels: top_labels(&outlines, &book, request.top_n),
            overdue_snoozes: overdue.ok(),
            gaps,
        })
    }

    pub(super) async fn sample(
        &self,
        call: &Call,
        query: &str,
        SampleSize { max }: SampleSize,
    ) -> Result<Sample> {
        let query = Query::parse(query)?;
        // The next candidate may fail the live check, so only one more that passes it shows that there are more.
        let mut found = self.hunt(call, Hunt::of(&query, max + 1)).await?;
        let has_more = found.outlines.len() > max || found.next.is_some();
        found.outlines.truncate(max);
        let go_on = format!(
            "Only the newest {} threads are counted; call again for all.",
            found.outlines.len()
        );
        let gaps = Gaps::of(&found, self.unverifiable(&query), &go_on);
        Ok(Sample {
            outlines: found.outlines,
            has_more,
            gaps,
        })
    }
}

impl ByAge {
    /// `range` counts the [`AGES`] that have passed.
    pub fn count(&mut self, range: Option<usize>) {
        *match range {
            Some(0) => &mut self.last24h,
            Some(1) => &mut self.last7d,
            Some(2) => &mut self.last30d,
            Some(_) => &mut self.older,
            None => &mut self.undated,
        } += 1;
    }
}

impl Sender {
    fn of((address, outlines): (Address, Vec<&Outline>)) -> Self {
        Self {
            sender: address.email,
            name: address.name,
            count: outlines.len(),
            unread: unread(outlines.iter().copied()),
            signals: outlines.into_iter().flat_map(signals_of).collect(),
        }
    }
}

pub(super) fn unread<'a>(outlines: impl IntoIterator<Item = &'a Outline>) -> usize {
    outlines
        .into_iter()
        .filter(|outline| outline.thread.has(&LabelId::UNREAD))
        .count()
}

/// By address, never by display name, which anyone can copy. Most threads first, and each sender's newest first.
pub(super) fn by_sender(outlines: &[Outline]) -> Vec<(Address, Vec<&Outline>)> {
    let mut newest_first: Vec<_> = outlines.iter().collect();
    newest_first.sort_by_key(|outline| Reverse(outline.thread.received()));
    let mut senders: Vec<(Address, Vec<&Outline>)> = Vec::new();
    for outline in newest_first {
        let address = sender_of(&outline.thread);
        match senders
            .iter_mut()
            .find(|(known, _)| known.email == address.email)
        {
            Some((_, theirs)) => theirs.push(outline),
            None => senders.push((address, vec![outline])),
        }
    }
    senders.sort_by_key(|(_, theirs)| Reverse(theirs.len()));
    senders
}

fn top_labels(outlines: &[Outline], book: &Book, most: usize) -> Vec<LabelCount> {
    let everywhere = [
        LabelId::INBOX,
        LabelId::UNREAD,
        LabelId::SENT,
        LabelId::DRAFT,
        LabelId::TRASH,
        LabelId::SPAM,
        LabelId::CHAT,
    ];
    let mut counts: HashMap<String, usize> = HashMap::new();
    for id in outlines
        .iter()
        .flat_map(|outline| labels_of(&outline.thread))
        .filter(|id| !everywhere.contains(id))
    {
        *counts.entry(book.label(&id).name).or_default() += 1;
    }
    let mut counts: Vec<_> = counts
        .into_iter()
        .map(|(label, count)| LabelCount { label, count })
        .collect();
    counts.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.label.cmp(&b.label)));
    counts.truncate(most);
    counts
}
