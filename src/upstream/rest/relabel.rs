//! Writes label changes by the cheapest request that is sure to work.

use super::request::Request;
use super::{Rest, payload};
use crate::call::Call;
use crate::error::{Code, Error};
use crate::id::{LabelId, ThreadId};
use crate::upstream::{Detail, LabelChange, MessageRef, Upstream, WriteError, unless_gone};

/// Up to here, a request for each message costs less than one batch.
const FEW_MESSAGES: usize = 5;

pub async fn thread(rest: &Rest, call: &Call, id: &ThreadId, change: &LabelChange) -> Result<(), WriteError> {
    let trashing = change.add.contains(&LabelId::TRASH);
    // Trashing takes INBOX off by itself.
    let others = change.without(|label| *label == LabelId::TRASH || (trashing && *label == LabelId::INBOX));
    let requests = [
        change.remove.contains(&LabelId::TRASH).then_some(Request::UntrashThread(id)),
        (!others.is_empty()).then_some(Request::ModifyThread(id, &others)),
        trashing.then_some(Request::TrashThread(id)),
    ];
    for (index, request) in requests.into_iter().flatten().enumerate() {
        rest.perform(call, request).await.map_err(|failure| WriteError::from(failure).after_progress(index > 0))?;
    }
    Ok(())
}

pub async fn messages(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let moves_trash = trash_wanted(change).is_some();
    if messages.len() <= FEW_MESSAGES || (moves_trash && rest.batch_honours_trash.get() == Some(&false)) {
        return one_by_one(rest, call, messages, change).await;
    }
    rest.perform(call, Request::BatchModify(messages, change)).await?;
    if !moves_trash || rest.batch_honours_trash.get() == Some(&true) {
        return Ok(());
    }
    let made = |error| WriteError { error, maybe_applied: true };
    for message in messages {
        if let Some(now) = unless_gone(rest.message(call, &message.id, Detail::Labels).await).map_err(made)? {
            if *rest.batch_honours_trash.get_or_init(|| Some(now.has(&LabelId::TRASH)) == trash_wanted(change)) {
                break;
            }
            return one_by_one(rest, call, messages, change).await.map_err(|failure| failure.after_progress(true));
        }
    }
    Ok(())
}

fn trash_wanted(change: &LabelChange) -> Option<bool> {
    let (adds, removes) = (change.add.contains(&LabelId::TRASH), change.remove.contains(&LabelId::TRASH));
    (adds || removes).then_some(adds)
}

async fn one_by_one(rest: &Rest, call: &Call, messages: &[MessageRef], change: &LabelChange) -> Result<(), WriteError> {
    let writes = messages.iter().map(|message| one(rest, call, message, messages, change));
    let results = futures::future::join_all(writes.collect::<Vec<_>>()).await;
    let progressed = results.iter().any(|result| result.as_ref().err().is_none_or(|failure| failure.maybe_applied));
    results.into_iter().collect::<Result<(), _>>().map_err(|failure| failure.after_progress(progressed))
}

async fn one(
    rest: &Rest,
    call: &Call,
    message: &MessageRef,
    all: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let now =
        match rest.send(call, Request::ModifyMessage(&message.id, change), |body| Some(payload::message(body))).await {
            // As in a batch, a message that is gone needs no change.
            Err(failure) if failure.error.code == Code::NotFound => return Ok(()),
            reply => reply?,
        };
    match (trash_wanted(change), now) {
        (Some(wanted), Some(now)) if now.has(&LabelId::TRASH) != wanted => {
            move_with_thread(rest, call, &message.thread, all, wanted)
                .await
                .map_err(|failure| failure.after_progress(true))
        }
        _ => Ok(()),
    }
}

/// The last resort, taken only when it moves no message that was not chosen.
async fn move_with_thread(
    rest: &Rest,
    call: &Call,
    id: &ThreadId,
    chosen: &[MessageRef],
    trash: bool,
) -> Result<(), WriteError> {
    let thread = rest.thread(call, id, Detail::Labels).await?;
    if thread.states().any(|state| state.has(&LabelId::TRASH) != trash && !chosen.contains(&state.message)) {
        let message = format!("Gmail would move only the whole of thread {id}. Use trash or untrash on it.");
        return Err(Error::new(Code::UpstreamUnavailable, message).lasting().into());
    }
    Ok(rest.perform(call, if trash { Request::TrashThread(id) } else { Request::UntrashThread(id) }).await?)
}
