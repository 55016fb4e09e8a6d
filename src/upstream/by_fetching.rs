//! The plain way to learn messages' labels, which any upstream has: fetch each of their threads.

use std::collections::{HashMap, HashSet};

use super::allowance::{Allowance, Share};
use super::prices::Price;
use super::{Detail, Located, MessageRef, ReadMail, Selected};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::id::ThreadId;

/// Fetched whatever has been spent, so that every call gets somewhere.
const ALWAYS_FETCHED: usize = 5;

pub async fn fetch_states(
    upstream: &dyn ReadMail,
    call: &Call,
    (allowance, price): (Allowance, Price),
    threads: &[ThreadId],
    selected: &mut Selected,
) {
    // Counted beforehand, because fetches that wait side by side have not been charged yet.
    let affordable = allowance.units_left(call, Share::Fetching) / u64::from(price.units);
    let mut fetches = Vec::new();
    for (index, id) in threads.iter().enumerate() {
        fetches.push(async move {
            if index >= ALWAYS_FETCHED
                && (index as u64 >= affordable || !allowance.covers(call, Share::Fetching))
            {
                return Err(Allowance::spent());
            }
            upstream.thread(call, id, Detail::Labels).await
        });
    }
    for (id, result) in threads
        .iter()
        .zip(call.each("Reading labels", fetches).await)
    {
        match result {
            Ok(thread) => selected.messages.extend(thread.states()),
            Err(error) if matches!(error.code, Code::NotFound | Code::InvalidInput) => {
                selected.missing_threads.push(id.clone())
            }
            Err(error) => {
                selected.more = true;
                selected.unreached_threads.push(id.clone());
                selected.stopped.get_or_insert(error);
            }
        }
    }
}

pub async fn locate_by_threads(
    upstream: &dyn ReadMail,
    call: &Call,
    messages: &[MessageRef],
) -> Result<Located> {
    let mut known = HashSet::new();
    let threads: Vec<_> = messages
        .iter()
        .map(|message| &message.thread)
        .filter(|id| known.insert(*id))
        .cloned()
        .collect();
    let selected = upstream.select_threads(call, &threads, &[]).await?;
    let unreached: HashSet<_> = selected.unreached_threads.iter().collect();
    let labels: HashMap<_, _> = selected
        .messages
        .iter()
        .map(|state| (&state.message.id, &*state.labels))
        .collect();
    let mut located = Located::default();
    for message in messages {
        if unreached.contains(&message.thread) {
            located.unreached.insert(message.id.clone());
        } else {
            located.note(&message.id, labels.get(&message.id).copied());
        }
    }
    Ok(Located {
        stopped: selected.stopped,
        whole_threads: selected.messages,
        ..located
    })
}
