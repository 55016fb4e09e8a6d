//! The plain way to learn messages' labels, which any upstream has: fetch each of their threads.

use std::collections::{BTreeSet, HashMap};

use super::{Detail, Located, MessageRef, Selected, Upstream, unless_gone};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::id::ThreadId;

pub async fn fetch_states(upstream: &dyn Upstream, call: &Call, threads: &[ThreadId], selected: &mut Selected) {
    let fetches = threads.iter().map(|id| upstream.thread(call, id, Detail::Labels)).collect();
    for (id, result) in threads.iter().zip(call.each("Reading labels", fetches).await) {
        match result {
            Ok(thread) => selected.messages.extend(thread.states()),
            Err(error) if matches!(error.code, Code::NotFound | Code::InvalidInput) => {
                selected.missing_threads.push(id.clone())
            }
            Err(error) => {
                selected.more = true;
                selected.stopped.get_or_insert(error);
            }
        }
    }
}

pub async fn locate_by_threads(upstream: &dyn Upstream, call: &Call, messages: &[MessageRef]) -> Result<Located> {
    let threads: BTreeSet<_> = messages.iter().map(|message| &message.thread).collect();
    let fetches = threads.into_iter().map(|id| upstream.thread(call, id, Detail::Labels)).collect();
    let mut labels = HashMap::new();
    for thread in call.each("Checking messages", fetches).await {
        let found = unless_gone(thread)?.into_iter().flat_map(|thread| thread.messages);
        labels.extend(found.map(|message| (message.id, message.labels)));
    }
    let mut located = Located::default();
    messages.iter().for_each(|message| located.note(&message.id, labels.get(&message.id).map(Vec::as_slice)));
    Ok(located)
}
