//! What a dry run shows of the mail at stake.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::Scope;
use crate::changes::{Step, Verdict};
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::jobs::summary;
use crate::mail::query::Query;
use crate::reader::Reader;
use crate::upstream::{Detail, Listing, MessageState};

pub const LABELS: [LabelId; 4] = [
    LabelId::STARRED,
    LabelId::IMPORTANT,
    LabelId::SENT,
    LabelId::PERSONAL,
];
const SAMPLES: usize = 5;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// What a real run with these arguments would change.
    would_modify_messages: usize,
    /// Spread from the newest to the oldest of those.
    samples: Vec<Sample>,
    /// Of the matched messages that are not protected.
    breakdown: Breakdown,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sample {
    thread_id: ThreadId,
    from: String,
    subject: String,
    date: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Breakdown {
    starred: usize,
    important: usize,
    sent: usize,
    /// In the Personal category.
    personal: usize,
    with_attachments: Option<usize>,
}

/// With the error, if any, that left a part of it out.
pub(super) async fn preview(
    reader: &Reader<'_>,
    scope: &Scope,
    step: &Step,
    matched: &[MessageState],
) -> (Preview, Option<Error>) {
    let at_stake: Vec<_> = matched
        .iter()
        .filter(|state| step.judge(state) != Verdict::Protected)
        .collect();
    let [starred, important, sent, personal] =
        LABELS.map(|label| at_stake.iter().filter(|state| state.has(&label)).count());
    let changing = step.messages();
    let picks = changing
        .iter()
        .step_by(changing.len().div_ceil(SAMPLES).max(1));
    let fetches = picks
        .map(|state| reader.message(&state.message.id, Detail::Summary))
        .collect();
    let (fetched, with_attachments) = tokio::join!(
        reader.call().each("Sampling", fetches),
        count_attachments(reader, scope, &at_stake)
    );
    let fault = fetched
        .iter()
        .find_map(|result| result.as_ref().err())
        .or(with_attachments.as_ref().err())
        .cloned();
    let samples = fetched.iter().flatten().map(|message| Sample {
        thread_id: message.thread.clone(),
        from: summary::from(message),
        subject: summary::subject(message),
        date: summary::date(message),
    });
    let breakdown = Breakdown {
        starred,
        important,
        sent,
        personal,
        with_attachments: with_attachments.ok().flatten(),
    };
    (
        Preview {
            would_modify_messages: changing.len(),
            samples: samples.collect(),
            breakdown,
        },
        fault,
    )
}

async fn count_attachments(
    reader: &Reader<'_>,
    scope: &Scope,
    messages: &[&MessageState],
) -> Result<Option<usize>> {
    let Some(rest) = reader.rest() else {
        return Ok(None);
    };
    let within = match scope {
        Scope::Matching(query) => Listing::of(query),
        Scope::Threads(_) => Listing::anywhere(),
    };
    let listed = rest
        .list_all(within.and(&Query::term("has", "attachment")))
        .await?;
    let listed: HashSet<_> = listed.into_iter().map(|message| message.id).collect();
    Ok(Some(
        messages
            .iter()
            .filter(|state| listed.contains(&state.message.id))
            .count(),
    ))
}
