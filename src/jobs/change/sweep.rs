//! Wakes the snoozes that are due.

use std::collections::{HashMap, HashSet};

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::call::lock;
use crate::changes::{Changes, Edit, Guard, Receipt, Verdict};
use crate::distinct::distinct;
use crate::error::Result;
use crate::id::{LabelId, ThreadId};
use crate::jobs::capped;
use crate::jobs::snoozes::{self, Due, Snoozing, is_todays};
use crate::mail::query::Query;
use crate::reader::Reader;
use crate::upstream::{Label, LabelUpdate, MessageState, Selected};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(default)]
    dry_run: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Today, in local time.
    date: String,
    dry_run: bool,
    /// The dated snooze labels whose time has come.
    due_labels: Vec<String>,
    due_thread_count: usize,
    due_threads: Vec<ThreadId>,
    pub woken_count: usize,
    /// Thread ids, at most 500, as in `dueThreads`.
    woken: Vec<ThreadId>,
    /// Due threads that are still snoozed. The next sweep tries them again.
    pub failed_count: usize,
    pub errors: Vec<String>,
    undo_id: Option<String>,
}

#[derive(Default)]
struct Pass {
    woken: Vec<ThreadId>,
    failed: HashSet<ThreadId>,
    errors: Vec<String>,
}

pub async fn sweep_snoozed(
    reader: &Reader<'_>,
    changes: &Changes,
    snoozing: &Snoozing,
    request: Request,
) -> Result<Report> {
    let now = snoozing.now()?;
    let _turn = reader.call().unless_cancelled(snoozing.turn.lock()).await?;
    let labels_now = reader.labels().await?;
    let due = snoozes::due(reader, snoozing, &labels_now, &now).await?;
    let mut due_threads: Vec<_> = due.threads.iter().map(|(id, _)| id.clone()).collect();
    let (mut pass, mut undo_id) = (Pass::default(), None);
    if !request.dry_run {
        let mut receipt = Receipt::new(reader.call())?;
        pass = sweep_once(reader, changes, snoozing, &due, &now, &mut receipt).await;
        // Another process may have snoozed to a label just as it was deleted, or have deleted one first.
        if !due.labels.is_empty() && changes.can_delete() {
            match sweep_again(reader, changes, snoozing, &due, &now, &mut receipt).await {
                Ok(Some(again)) => {
                    pass = Pass {
                        woken: distinct([pass.woken, again.woken].concat()),
                        ..again
                    }
                }
                Ok(None) => {}
                Err(error) => pass.errors.push(error.message),
            }
        }
        if changes.can_delete() {
            pass.errors.extend(
                changes
                    .erase_expired_records(reader, &labels_now)
                    .await
                    .err()
                    .map(|error| error.message),
            );
        }
        due_threads = distinct([due_threads, pass.woken.clone()].concat());
        undo_id = receipt.has_work().then(|| changes.file(receipt));
    }
    Ok(Report {
        date: now.date().to_string(),
        dry_run: request.dry_run,
        due_labels: due.labels.into_iter().map(|label| label.name).collect(),
        due_thread_count: due_threads.len(),
        due_threads: capped(due_threads),
        woken_count: pass.woken.len(),
        woken: capped(pass.woken),
        failed_count: pass.failed.len(),
        errors: distinct(pass.errors),
        undo_id,
    })
}

/// `None` when no label has gone, so that a second pass would find nothing new.
async fn sweep_again(
    reader: &Reader<'_>,
    changes: &Changes,
    snoozing: &Snoozing,
    first: &Due,
    now: &ZonedDateTime,
    receipt: &mut Receipt,
) -> Result<Option<Pass>> {
    let labels_now = reader.labels().await?;
    if first.labels.iter().all(|label| labels_now.has(&label.id)) {
        return Ok(None);
    }
    let due = snoozes::due(reader, snoozing, &labels_now, now).await?;
    Ok(Some(
        sweep_once(reader, changes, snoozing, &due, now, receipt).await,
    ))
}

async fn sweep_once(
    reader: &Reader<'_>,
    changes: &Changes,
    snoozing: &Snoozing,
    due: &Due,
    now: &ZonedDateTime,
    receipt: &mut Receipt,
) -> Pass {
    let mut pass = wake(reader, changes, due, receipt)
        .await
        .unwrap_or_else(|error| Pass {
            woken: Vec::new(),
            failed: due.threads.iter().map(|(id, _)| id.clone()).collect(),
            errors: vec![error.message],
        });
    if due.is_cut_short {
        pass.errors.push(
            "There are more snoozes than one call can list, so some may still be due.".to_owned(),
        );
    }
    let mut stuck = due
        .threads
        .iter()
        .filter(|(id, _)| pass.failed.contains(id))
        .flat_map(|(_, labels)| labels)
        .collect::<HashSet<_>>();
    stuck.extend(due.labels.iter().filter(|_| due.is_partial));
    for label in due.labels.iter().filter(|label| !stuck.contains(label)) {
        pass.errors.extend(
            retire(reader, changes, snoozing, label, now)
                .await
                .err()
                .map(|error| error.message),
        );
    }
    pass
}

async fn wake(
    reader: &Reader<'_>,
    changes: &Changes,
    due: &Due,
    receipt: &mut Receipt,
) -> Result<Pass> {
    let mut pass = Pass::default();
    let edit_for = |remove: &[Label]| Edit {
        remove: remove.to_vec(),
        ..Edit::system(&[LabelId::INBOX, LabelId::UNREAD], &[])
    };
    let kinds = distinct(due.threads.iter().map(|(_, remove)| remove.as_slice()));
    let labels = distinct(
        kinds
            .iter()
            .flat_map(|remove| edit_for(remove).depends_on()),
    );
    let ids: Vec<_> = due.threads.iter().map(|(id, _)| id.clone()).collect();
    let live = match &due.known {
        Some(known) => Selected {
            messages: known.clone(),
            ..Selected::default()
        },
        None => reader.select_threads(&ids, &labels).await?,
    };
    let mut by_thread: HashMap<&ThreadId, Vec<&MessageState>> = HashMap::new();
    live.messages.iter().for_each(|state| {
        by_thread
            .entry(&state.message.thread)
            .or_default()
            .push(state)
    });
    if let Some(error) = live.stopped {
        pass.failed.extend(live.unreached_threads);
        pass.errors.push(error.message);
    }
    let mut steps = Vec::new();
    for remove in kinds {
        let mut step = changes
            .step(reader, edit_for(remove), &Query::default())
            .await?;
        for (id, _) in due.threads.iter().filter(|(_, labels)| labels == remove) {
            // The first label is the one that makes it due. Without it, the thread was woken or moved meanwhile.
            let states = by_thread.get(id).filter(|states| {
                states
                    .iter()
                    .any(|state| remove.first().is_some_and(|label| state.has(&label.id)))
            });
            let asleep = |state: &&&MessageState| {
                remove.iter().any(|label| state.has(&label.id))
                    && !state.labels.iter().any(LabelId::is_bin)
            };
            if states
                .into_iter()
                .flatten()
                .filter(asleep)
                .any(|state| step.offer(state) == Verdict::Protected)
            {
                pass.failed.insert(id.clone());
                pass.errors.push(Guard::refusal().message);
            }
        }
        steps.push(step);
    }
    let outcome = changes
        .apply(
            reader,
            changes.approve(reader, steps, None).await?,
            Some(receipt),
        )
        .await?;
    for failed in &outcome.failed {
        pass.failed
            .extend(failed.messages.iter().map(|message| message.thread.clone()));
        pass.errors.push(failed.failure.error.message.clone());
    }
    pass.woken = outcome
        .changed_threads()
        .into_iter()
        .filter(|id| !pass.failed.contains(id))
        .collect();
    Ok(pass)
}

/// Deletes a due label once a list shows that nothing carries it, not even in Trash.
async fn retire(
    reader: &Reader<'_>,
    changes: &Changes,
    snoozing: &Snoozing,
    label: &Label,
    now: &ZonedDateTime,
) -> Result<()> {
    if changes.can_delete() {
        if changes.is_unused(reader, &label.id).await? {
            changes.delete_label(reader, &label.id).await?;
        }
    } else if !is_todays(label, now) {
        // Today's label is left alone, because mail can still be snoozed to it.
        changes
            .update_label(
                reader,
                &label.id,
                &LabelUpdate {
                    hide: true,
                    ..LabelUpdate::default()
                },
            )
            .await?;
        lock(&snoozing.spent).insert(label.id.clone());
    }
    Ok(())
}
