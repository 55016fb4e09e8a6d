//! Changes to one thread.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{Edit, Guard, Receipt, Verdict};
use super::{Mailbox, OneThread, is_zero};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::id::{LabelId, ThreadId};
use crate::mail::query::Query;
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

impl Mailbox {
    pub async fn archive(&self, call: &Call, request: OneThread) -> Result<Report> {
        self.act(
            call,
            &request.thread_id,
            Edit::system(&[], &[LabelId::INBOX]),
        )
        .await
    }

    pub async fn mark_read(&self, call: &Call, request: OneThread) -> Result<Report> {
        self.act(
            call,
            &request.thread_id,
            Edit::system(&[], &[LabelId::UNREAD]),
        )
        .await
    }

    pub async fn mark_unread(&self, call: &Call, request: OneThread) -> Result<Report> {
        self.act(
            call,
            &request.thread_id,
            Edit::system(&[LabelId::UNREAD], &[]),
        )
        .await
    }

    pub async fn trash(&self, call: &Call, request: OneThread) -> Result<Report> {
        self.act(
            call,
            &request.thread_id,
            Edit::system(&[LabelId::TRASH], &[]),
        )
        .await
    }

    pub async fn untrash(&self, call: &Call, request: OneThread) -> Result<Report> {
        self.act(
            call,
            &request.thread_id,
            Edit::system(&[], &[LabelId::TRASH]),
        )
        .await
    }

    pub async fn modify_labels(&self, call: &Call, request: ModifyRequest) -> Result<Report> {
        let (edit, unknown_labels) = self.edit_from(call, &request.add, &request.remove).await?;
        Ok(Report {
            unknown_labels,
            ..self.act(call, &request.thread_id, edit).await?
        })
    }

    async fn act(&self, call: &Call, id: &ThreadId, edit: Edit) -> Result<Report> {
        let thread = self.upstream.thread(call, id, Detail::Labels).await?;
        let created = edit.create.clone();
        let done = self.change_thread(call, &thread, edit).await?;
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
        &self,
        call: &Call,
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
        let mut step = self.step(call, edit, &span).await?;
        if thread
            .states()
            .any(|state| step.offer(&state) == Verdict::Protected)
        {
            return Err(Guard::refusal());
        }
        if skipped_drafts == 0 {
            step.covers_thread(&thread.id);
        }
        let plan = self.guard.approve(call, vec![step], None).await?;
        let mut receipt = Receipt::new(call)?;
        let outcome = self.apply(call, plan, Some(&mut receipt)).await?;
        let undo_id = self.file(receipt);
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
}
