//! Changes to one thread.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::changes::{Changes, Edit, Guard, Receipt, Verdict, edit_from};
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::jobs::{OneThread, is_zero};
use crate::mail::query::Query;
use crate::reader::Reader;
use crate::upstream::{Detail, Thread, span_of};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModifyRequest {
    thread_id: ThreadId,
    /// Label names or ids. An unknown name is created.
    #[serde(default)]
    add: Vec<String>,
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    ok: bool,
    #[serde(flatten)]
    done: Done,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    created_labels: Vec<String>,
    /// Names in `remove` that are no label, and were ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_labels: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Done {
    /// 0 when the thread was that way already.
    modified_messages: usize,
    /// Drafts take no labels, and are left as they are.
    #[serde(skip_serializing_if = "is_zero")]
    skipped_drafts: usize,
    pub undo_id: String,
}

pub async fn archive(reader: &Reader<'_>, changes: &Changes, request: OneThread) -> Result<Report> {
    act(
        reader,
        changes,
        &request.thread_id,
        Edit::system(&[], &[LabelId::INBOX]),
    )
    .await
}

pub async fn mark_read(
    reader: &Reader<'_>,
    changes: &Changes,
    request: OneThread,
) -> Result<Report> {
    act(
        reader,
        changes,
        &request.thread_id,
        Edit::system(&[], &[LabelId::UNREAD]),
    )
    .await
}

pub async fn mark_unread(
    reader: &Reader<'_>,
    changes: &Changes,
    request: OneThread,
) -> Result<Report> {
    act(
        reader,
        changes,
        &request.thread_id,
        Edit::system(&[LabelId::UNREAD], &[]),
    )
    .await
}

pub async fn trash(reader: &Reader<'_>, changes: &Changes, request: OneThread) -> Result<Report> {
    act(
        reader,
        changes,
        &request.thread_id,
        Edit::system(&[LabelId::TRASH], &[]),
    )
    .await
}

pub async fn untrash(reader: &Reader<'_>, changes: &Changes, request: OneThread) -> Result<Report> {
    act(
        reader,
        changes,
        &request.thread_id,
        Edit::system(&[], &[LabelId::TRASH]),
    )
    .await
}

pub async fn modify_labels(
    reader: &Reader<'_>,
    changes: &Changes,
    request: ModifyRequest,
) -> Result<Report> {
    let (edit, unknown_labels) = edit_from(reader, &request.add, &request.remove).await?;
    Ok(Report {
        unknown_labels,
        ..act(reader, changes, &request.thread_id, edit).await?
    })
}

async fn act(reader: &Reader<'_>, changes: &Changes, id: &ThreadId, edit: Edit) -> Result<Report> {
    let thread = reader.thread(id, Detail::Labels).await?;
    let created = edit.create.clone();
    let done = change_thread(reader, changes, &thread, edit).await?;
    let created_labels = if done.modified_messages > 0 {
        created
    } else {
        Vec::new()
    };
    Ok(Report {
        ok: true,
        done,
        created_labels,
        unknown_labels: Vec::new(),
    })
}

/// `thread` has just been fetched: its labels are what undo will restore.
pub(super) async fn change_thread(
    reader: &Reader<'_>,
    changes: &Changes,
    thread: &Thread,
    edit: Edit,
) -> Result<Done> {
    let skipped_drafts = thread
        .messages
        .iter()
        .filter(|message| message.has(&LabelId::DRAFT))
        .count();
    if skipped_drafts == thread.messages.len() {
        return Err(Error::invalid(
            "That thread is only a draft, and drafts are never changed. Do it in Gmail.",
        ));
    }
    // A message that could not be read may lie outside the others' span.
    let span = if thread.damaged == 0 {
        span_of(&thread.messages)
    } else {
        Query::default()
    };
    let mut step = changes.step(reader, edit, &span).await?;
    if thread
        .states()
        .any(|state| step.offer(&state) == Verdict::Protected)
    {
        return Err(Guard::refusal());
    }
    if skipped_drafts == 0 {
        step.covers_thread(&thread.id);
    }
    let plan = changes.approve(reader, vec![step], None).await?;
    let mut receipt = Receipt::new(reader.call())?;
    let outcome = changes.apply(reader, plan, Some(&mut receipt)).await?;
    let undo_id = changes.file(receipt);
    match outcome
        .failed
        .into_iter()
        .next()
        .map(|failed| failed.failure)
    {
        None => Ok(Done {
            modified_messages: outcome.changed.len(),
            skipped_drafts,
            undo_id,
        }),
        Some(failure) if failure.maybe_applied => {
            let message = format!(
                "{} The change may have been made even so; its undoId is {undo_id}.",
                failure.error.message
            );
            Err(Error {
                message,
                ..failure.error
            })
        }
        Some(failure) => Err(failure.error),
    }
}
