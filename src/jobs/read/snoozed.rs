//! Lists the snoozed threads.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::error::{Result, cut_short};
use crate::id::{MessageId, ThreadId};
use crate::jobs::snoozes::when::Until;
use crate::jobs::snoozes::{Snoozes, snoozed_messages};
use crate::jobs::{NoArguments, is_zero, summary};
use crate::reader::Reader;
use crate::upstream::{Detail, Selected};

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Listed {
    /// Soonest first.
    snoozed: Vec<Row>,
    /// Threads that Google says it left out.
    #[serde(skip_serializing_if = "is_zero")]
    withheld: usize,
    incomplete: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    thread_id: ThreadId,
    subject: String,
    /// YYYY-MM-DD or YYYY-MM-DD HH:MM, in local time.
    snoozed_until: String,
}

pub async fn list_snoozed(reader: &Reader<'_>, _: NoArguments) -> Result<Listed> {
    let snoozes = Snoozes::of(&reader.labels().await?);
    if snoozes.dated.is_empty() {
        return Ok(Listed::default());
    }
    let Selected {
        messages,
        withheld,
        more,
        ..
    } = snoozed_messages(reader, &snoozes).await?;
    let mut threads: HashMap<ThreadId, (Until, MessageId)> = HashMap::new();
    for state in messages {
        let Some((_, until)) = snoozes.dated.iter().find(|(label, _)| state.has(&label.id)) else {
            continue;
        };
        let (soonest, subject_from) = threads
            .entry(state.message.thread.clone())
            .or_insert((*until, state.message.id.clone()));
        *soonest = *until.min(soonest);
        if state.message.opens_thread() {
            *subject_from = state.message.id;
        }
    }
    let mut threads: Vec<_> = threads
        .into_iter()
        .map(|(id, (until, message))| (until, id, message))
        .collect();
    threads.sort();
    let fetches = threads
        .iter()
        .map(|(_, _, message)| reader.message(message, Detail::Summary))
        .collect();
    let fetched = reader.call().each("Reading subjects", fetches).await;
    let fault = fetched.iter().find_map(|result| result.as_ref().err());
    let incomplete = fault.map(|error| {
        cut_short(
            error,
            "Every snooze is listed, but some lack their subject.",
        )
    });
    let incomplete =
        incomplete.or(more.then(|| "There are more snoozes than one call can list.".to_owned()));
    let row = |((until, thread_id, _), message): ((Until, _, _), Result<_>)| Row {
        thread_id,
        subject: message.as_ref().map(summary::subject).unwrap_or_default(),
        snoozed_until: until.to_string(),
    };
    Ok(Listed {
        snoozed: threads.into_iter().zip(fetched).map(row).collect(),
        withheld,
        incomplete,
    })
}
