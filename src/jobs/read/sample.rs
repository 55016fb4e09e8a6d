//! The newest threads of a search, grouped by sender and by age.

use std::cmp::Reverse;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::id::LabelId;
use crate::jobs::number;
use crate::jobs::summary::{Gaps, sender_of};
use crate::mail::address::Address;
use crate::reader::{Purpose, Reader};
use crate::upstream::{Outline, Search};

/// Where `last24h`, `last7d` and `last30d` end.
pub const AGES: [SignedDuration; 3] = [
    SignedDuration::from_hours(24),
    SignedDuration::from_hours(7 * 24),
    SignedDuration::from_hours(30 * 24),
];

#[derive(Deserialize, JsonSchema)]
pub struct SampleSize {
    /// Threads to look at, newest first.
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = 100))]
    max: usize,
}

/// The ranges do not overlap.
#[derive(Default, Serialize, JsonSchema)]
pub struct ByAge {
    last24h: usize,
    last7d: usize,
    last30d: usize,
    older: usize,
    undated: usize,
}

/// The newest threads of a query.
pub struct Sample {
    pub outlines: Vec<Outline>,
    pub has_more: bool,
    pub gaps: Gaps,
}

pub async fn sample(
    reader: &Reader<'_>,
    query: &str,
    SampleSize { max }: SampleSize,
) -> Result<Sample> {
    let query = reader.query(query, "query", Purpose::Read).await?;
    // The next candidate may fail the live check, so only one more that passes it shows that there are more.
    let mut found = reader.search(Search::of(&query, max + 1)).await?;
    let has_more = found.outlines.len() > max || found.next.is_some();
    found.outlines.truncate(max);
    let go_on = format!(
        "Only the newest {} threads are counted; call again for all.",
        found.outlines.len()
    );
    let gaps = Gaps::of(&found, &go_on);
    Ok(Sample {
        outlines: found.outlines,
        has_more,
        gaps,
    })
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

pub fn unread<'a>(outlines: impl IntoIterator<Item = &'a Outline>) -> usize {
    outlines
        .into_iter()
        .filter(|outline| outline.thread.has(&LabelId::UNREAD))
        .count()
}

/// By address, never by display name, which anyone can copy. Most threads first, and each sender's newest first.
pub fn by_sender(outlines: &[Outline]) -> Vec<(Address, Vec<&Outline>)> {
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
