//! The newest threads of a search, for the jobs that count them.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::id::LabelId;
use crate::jobs::number;
use crate::jobs::summary::{Gaps, sender_of};
use crate::mail::address::Address;
use crate::reader::{Purpose, Reader};
use crate::upstream::{Outline, Search};

#[derive(Deserialize, JsonSchema)]
pub struct SampleSize {
    /// Threads to look at, newest first.
    #[serde(default = "number::<100>")]
    #[schemars(range(min = 1, max = 100))]
    max: usize,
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

pub fn count_unread<'a>(outlines: impl IntoIterator<Item = &'a Outline>) -> usize {
    outlines
        .into_iter()
        .filter(|outline| outline.thread.has(&LabelId::UNREAD))
        .count()
}

/// The threads that one address began, newest first.
pub struct SenderThreads<'a> {
    pub address: Address,
    pub outlines: Vec<&'a Outline>,
}

/// Groups by address, never by display name, which anyone can copy. The sender with most threads comes first.
pub fn by_sender(outlines: &[Outline]) -> Vec<SenderThreads<'_>> {
    let mut newest_first: Vec<_> = outlines.iter().collect();
    newest_first.sort_by_key(|outline| Reverse(outline.thread.received()));
    let mut senders: Vec<SenderThreads> = Vec::new();
    for outline in newest_first {
        let address = sender_of(&outline.thread);
        match senders
            .iter_mut()
            .find(|known| known.address.email == address.email)
        {
            Some(known) => known.outlines.push(outline),
            None => senders.push(SenderThreads {
                address,
                outlines: vec![outline],
            }),
        }
    }
    senders.sort_by_key(|sender| Reverse(sender.outlines.len()));
    senders
}
