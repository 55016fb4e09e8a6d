//! Writes label changes message by message, so that a reply which arrives meanwhile is not changed with its thread.
//!
//! Whether these requests honour TRASH is disputed, so a move in or out of Trash is read back.

use futures::future::join_all;

use super::request::Request;
use super::{Rest, payload};
use crate::call::Call;
use crate::error::{Code, Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::upstream::model::{Detail, LabelChange, MessageRef, WriteError, unless_gone};
use crate::upstream::reading::ReadMail;

/// Up to here, a request for each message costs less than one batch.
const FEW_MESSAGES: usize = 9;
const MAX_WITNESS_TRIES: usize = 5;

pub async fn messages(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let others = change.without(|label| *label == LabelId::TRASH);
    let is_unsure = rest.batch_honours_trash.get() != Some(&true);
    if is_unsure && change.remove.contains(&LabelId::TRASH) && !others.is_empty() {
        // An undo also takes its record off, which must not happen to mail that then stays in Trash.
        let untrash = LabelChange {
            add: Vec::new(),
            remove: vec![LabelId::TRASH],
        };
        write(rest, call, messages, &untrash).await?;
        return write(rest, call, messages, &others)
            .await
            .map_err(|failure| failure.after_progress(true));
    }
    write(rest, call, messages, change).await
}

async fn write(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    if messages.len() <= FEW_MESSAGES {
        return one_by_one(rest, call, messages, change).await;
    }
    match (trash_wanted(change), rest.batch_honours_trash.get()) {
        (None, _) | (Some(_), Some(true)) => Ok(rest
            .perform(call, Request::BatchModify(messages, change))
            .await?),
        (Some(_), Some(false)) => one_by_one(rest, call, messages, change).await,
        (Some(wanted), None) => try_batch(rest, call, messages, change, wanted).await,
    }
}

/// Sends a batch, and learns from one of its messages whether batches honour TRASH.
async fn try_batch(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
    wanted: bool,
) -> Result<(), WriteError> {
    let witness = find_witness(rest, call, messages, wanted).await?;
    rest.perform(call, Request::BatchModify(messages, change))
        .await?;
    let Some(witness) = witness else {
        return Ok(());
    };
    let read_back = is_trashed(rest, call, witness).await;
    let read_back = read_back.map_err(|error| WriteError {
        error,
        maybe_applied: true,
    })?;
    if let Some(is_trashed) = read_back
        && *rest
            .batch_honours_trash
            .get_or_init(|| is_trashed == wanted)
    {
        return Ok(());
    }
    one_by_one(rest, call, messages, change)
        .await
        .map_err(|failure| failure.after_progress(true))
}

/// A message that has yet to move. One that is there already would prove nothing about the batch.
async fn find_witness<'a>(
    rest: &Rest,
    call: &Call,
    messages: &'a [MessageRef],
    wanted: bool,
) -> Result<Option<&'a MessageRef>> {
    for message in messages
        .iter()
        .step_by(messages.len().div_ceil(MAX_WITNESS_TRIES))
    {
        if is_trashed(rest, call, message).await? == Some(!wanted) {
            return Ok(Some(message));
        }
    }
    Ok(None)
}

/// `None` for one that is gone.
async fn is_trashed(rest: &Rest, call: &Call, message: &MessageRef) -> Result<Option<bool>> {
    let now = unless_gone(rest.message(call, &message.id, Detail::Labels).await)?;
    Ok(now.map(|now| now.has(&LabelId::TRASH)))
}

/// Whether the messages are to end up in Trash, if the change is about that.
fn trash_wanted(change: &LabelChange) -> Option<bool> {
    if change.add.contains(&LabelId::TRASH) {
        Some(true)
    } else if change.remove.contains(&LabelId::TRASH) {
        Some(false)
    } else {
        None
    }
}

async fn one_by_one(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let writes: Vec<_> = messages
        .iter()
        .map(|message| write_one(rest, call, message, messages, change))
        .collect();
    let results = join_all(writes).await;
    let has_progressed = results.iter().any(|result| {
        result
            .as_ref()
            .err()
            .is_none_or(|failure| failure.maybe_applied)
    });
    let all: Result<(), WriteError> = results.into_iter().collect();
    all.map_err(|failure| failure.after_progress(has_progressed))
}

async fn write_one(
    rest: &Rest,
    call: &Call,
    message: &MessageRef,
    chosen: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let request = Request::ModifyMessage(&message.id, change);
    let now = match rest
        .send(call, request, |body| Some(payload::message(body)))
        .await
    {
        // As in a batch, a message that is gone needs no change.
        Err(failure) if failure.error.code == Code::NotFound => return Ok(()),
        reply => reply?,
    };
    match (trash_wanted(change), now) {
        (Some(wanted), Some(now)) if now.has(&LabelId::TRASH) != wanted => {
            let moved = move_with_thread(rest, call, &message.thread, chosen, wanted).await;
            moved.map_err(|failure| failure.after_progress(true))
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
    to_trash: bool,
) -> Result<(), WriteError> {
    let thread = rest.thread(call, id, Detail::Labels).await?;
    let would_move_others = thread
        .states()
        .any(|state| state.has(&LabelId::TRASH) != to_trash && !chosen.contains(&state.message));
    if would_move_others || thread.damaged > 0 {
        let message = format!("Gmail would move only the whole of thread {id}. Do it in Gmail.");
        return Err(Error::new(Code::UpstreamUnavailable, message)
            .lasting()
            .into());
    }
    let request = if to_trash {
        Request::TrashThread(id)
    } else {
        Request::UntrashThread(id)
    };
    Ok(rest.perform(call, request).await?)
}
