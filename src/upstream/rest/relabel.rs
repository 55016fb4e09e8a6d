//! Writes label changes by the cheapest request that is sure to work.

use super::request::Request;
use super::{Rest, payload};
use crate::call::Call;
use crate::error::{Code, Error};
use crate::id::{LabelId, ThreadId};
use crate::upstream::{Detail, LabelChange, MessageRef, ReadMail, WriteError, unless_gone};

/// Up to here, a request for each message costs less than one batch.
const FEW_MESSAGES: usize = 5;

pub async fn thread(
    rest: &Rest,
    call: &Call,
    id: &ThreadId,
    change: &LabelChange,
) -> Result<(), WriteError> {
    let trashing = change.add.contains(&LabelId::TRASH);
    // Trashing takes INBOX off by itself.
    let others =
        change.without(|label| *label == LabelId::TRASH || (trashing && *label == LabelId::INBOX));
    let requests = [
        change
            .remove
            .contains(&LabelId::TRASH)
            .then_some(Request::UntrashThread(id)),
        (!others.is_empty()).then_some(Request::ModifyThread(id, &others)),
        trashing.then_some(Request::TrashThread(id)),
    ];
    for (index, request) in requests.into_iter().flatten().enumerate() {
        rest.perform(call, request)
            .await
            .map_err(|failure| WriteError::from(failure).after_progress(index > 0))?;
    }
    Ok(())
}

pub async fn messages(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let (wanted, honoured) = (
        trash_wanted(change),
        rest.batch_honours_trash.get().copied(),
    );
    if messages.len() <= FEW_MESSAGES || (wanted.is_some() && honoured == Some(false)) {
        return one_by_one(rest, call, messages, change).await;
    }
    let witness = match wanted {
        Some(wanted) if honoured.is_none() => witness(rest, call, messages, wanted).await?,
        _ => None,
    };
    rest.perform(call, Request::BatchModify(messages, change))
        .await?;
    let Some(witness) = witness else {
        return Ok(());
    };
    let now = is_trashed(rest, call, witness)
        .await
        .map_err(|error| WriteError {
            error,
            maybe_applied: true,
        })?;
    if now.is_some() && *rest.batch_honours_trash.get_or_init(|| now == wanted) {
        return Ok(());
    }
    one_by_one(rest, call, messages, change)
        .await
        .map_err(|failure| failure.after_progress(true))
}

/// A message that has yet to move. One that is there already would prove nothing about the batch.
async fn witness<'a>(
    rest: &Rest,
    call: &Call,
    messages: &'a [MessageRef],
    wanted: bool,
) -> Result<Option<&'a MessageRef>, Error> {
    for message in messages
        .iter()
        .step_by(messages.len().div_ceil(FEW_MESSAGES))
    {
        if is_trashed(rest, call, message).await? == Some(!wanted) {
            return Ok(Some(message));
        }
    }
    Ok(None)
}

/// `None` for one that is gone.
async fn is_trashed(rest: &Rest, call: &Call, message: &MessageRef) -> Result<Option<bool>, Error> {
    Ok(
        unless_gone(rest.message(call, &message.id, Detail::Labels).await)?
            .map(|now| now.has(&LabelId::TRASH)),
    )
}

fn trash_wanted(change: &LabelChange) -> Option<bool> {
    let (adds, removes) = (
        change.add.contains(&LabelId::TRASH),
        change.remove.contains(&LabelId::TRASH),
    );
    (adds || removes).then_some(adds)
}

async fn one_by_one(
    rest: &Rest,
    call: &Call,
    messages: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let writes = messages
        .iter()
        .map(|message| one(rest, call, message, messages, change));
    let results = futures::future::join_all(writes.collect::<Vec<_>>()).await;
    let progressed = results.iter().any(|result| {
        result
            .as_ref()
            .err()
            .is_none_or(|failure| failure.maybe_applied)
    });
    results
        .into_iter()
        .collect::<Result<(), _>>()
        .map_err(|failure| failure.after_progress(progressed))
}

async fn one(
    rest: &Rest,
    call: &Call,
    message: &MessageRef,
    all: &[MessageRef],
    change: &LabelChange,
) -> Result<(), WriteError> {
    let now = match rest
        .send(call, Request::ModifyMessage(&message.id, change), |body| {
            Some(payload::message(body))
        })
        .await
    {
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
    if thread
        .states()
        .any(|state| state.has(&LabelId::TRASH) != trash && !chosen.contains(&state.message))
    {
        let message =
            format!("Gmail would move only the whole of thread {id}. Use trash or untrash on it.");
        return Err(Error::new(Code::UpstreamUnavailable, message)
            .lasting()
            .into());
    }
    Ok(rest
        .perform(
            call,
            if trash {
                Request::TrashThread(id)
            } else {
                Request::UntrashThread(id)
            },
        )
        .await?)
}
