//! Wakes the snoozes that are due.

use std::collections::{HashMap, HashSet};

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Snoozes, now};
use crate::call::{Call, lock};
use crate::error::Result;
use crate::id::{LabelId, ThreadId};
use crate::mail::query::Query;
use crate::mailbox::change::{Edit, Guard, Receipt, Verdict};
use crate::mailbox::labels::Book;
use crate::mailbox::{Mailbox, capped, distinct};
use crate::upstream::{
    Capability, Detail, Label, LabelUpdate, MessageState, Selected, unless_gone,
};

/// Each costs a fetch to make sure of; the next sweep takes the rest.
const MOST_STRAYS: usize = 25;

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

/// What is due at one moment.
#[derive(Default)]
struct Due {
    labels: Vec<Label>,
    /// Each with the snooze labels to take off it.
    threads: Vec<(ThreadId, Vec<Label>)>,
    /// Due labels that are still on mail which could not be listed.
    is_partial: bool,
    is_cut_short: bool,
    /// The snoozed messages, from an upstream whose lists show all of a message's labels.
    known: Option<Vec<MessageState>>,
}

#[derive(Default)]
struct Pass {
    woken: Vec<ThreadId>,
    failed: HashSet<ThreadId>,
    errors: Vec<String>,
}

impl Mailbox {
    pub async fn sweep_snoozed(&self, call: &Call, request: Request) -> Result<Report> {
        let now = now(self.zone_is_named)?;
        let _turn = call.unless_cancelled(self.snoozing.lock()).await?;
        let book = self.book(call).await?;
        let due = self.due(call, &book, &now).await?;
        let mut due_threads: Vec<_> = due.threads.iter().map(|(id, _)| id.clone()).collect();
        let (mut pass, mut undo_id) = (Pass::default(), None);
        if !request.dry_run {
            let mut receipt = Receipt::new(call)?;
            pass = self.sweep_once(call, &due, &now, &mut receipt).await;
            // Another process may have snoozed to a label just as it was deleted, or have deleted one first.
            if !due.labels.is_empty() && self.can(Capability::DeleteLabels) {
                match self.sweep_again(call, &due, &now, &mut receipt).await {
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
            if self.can(Capability::DeleteLabels) {
                pass.errors.extend(
                    self.erase_expired_records(call, &book)
                        .await
                        .err()
                        .map(|error| error.message),
                );
            }
            due_threads = distinct([due_threads, pass.woken.clone()].concat());
            undo_id = receipt.has_work().then(|| self.file(receipt));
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

    pub(in crate::mailbox) async fn overdue_snoozes(
        &self,
        call: &Call,
        book: &Book,
    ) -> Result<usize> {
        Ok(self
            .due(call, book, &now(self.zone_is_named)?)
            .await?
            .threads
            .len())
    }

    /// `None` when no label has gone, so that a second pass would find nothing new.
    async fn sweep_again(
        &self,
        call: &Call,
        first: &Due,
        now: &ZonedDateTime,
        receipt: &mut Receipt,
    ) -> Result<Option<Pass>> {
        let book = self.book(call).await?;
        if first.labels.iter().all(|label| book.has(&label.id)) {
            return Ok(None);
        }
        let due = self.due(call, &book, now).await?;
        Ok(Some(self.sweep_once(call, &due, now, receipt).await))
    }

    async fn due(&self, call: &Call, book: &Book, now: &ZonedDateTime) -> Result<Due> {
        let snoozes = Snoozes::of(book);
        let keeps_labels = !self.can(Capability::DeleteLabels);
        let is_spent = |label: &Label| {
            let is_retired = label.hidden && label.in_use != Some(true);
            // Today's label is never retired, and a search for it every five minutes would take half the day's requests.
            let is_idle = label.in_use == Some(false) && is_todays(label, now);
            keeps_labels
                && (is_retired || is_idle || lock(&self.memory).spent_snoozes.contains(&label.id))
        };
        let labels = snoozes
            .dated
            .iter()
            .filter(|(label, until)| until.is_due(now) && !is_spent(label));
        let mut due = Due {
            labels: labels.map(|(label, _)| label.clone()).collect(),
            ..Due::default()
        };
        if keeps_labels && due.labels.is_empty() {
            return Ok(due);
        }
        let listed = self.snoozed_messages(call, &snoozes).await?;
        (due.is_partial, due.is_cut_short) = (listed.more || listed.withheld > 0, listed.more);
        let mut carried: HashMap<&ThreadId, HashSet<&LabelId>> = HashMap::new();
        for state in &listed.messages {
            carried
                .entry(&state.message.thread)
                .or_default()
                .extend(state.labels.iter());
        }
        let mut strays = Vec::new();
        for id in distinct(listed.messages.iter().map(|state| &state.message.thread)) {
            let has = |label: &Label| {
                carried
                    .get(id)
                    .is_some_and(|labels| labels.contains(&label.id))
            };
            let (ripe, later): (Vec<_>, Vec<_>) = snoozes
                .dated
                .iter()
                .filter(|(label, _)| has(label))
                .partition(|(_, until)| until.is_due(now));
            if !ripe.is_empty() {
                let root = snoozes.root.iter().filter(|_| later.is_empty());
                due.threads.push((
                    id.clone(),
                    ripe.into_iter()
                        .map(|(label, _)| label)
                        .chain(root)
                        .cloned()
                        .collect(),
                ));
            } else if later.is_empty() && !snoozes.others.iter().any(has) {
                strays.push(id.clone());
            }
        }
        due.threads.extend(self.confirm_strays(call, strays).await?);
        due.known = (!self.can(Capability::MessageIndex)).then_some(listed.messages);
        Ok(due)
    }

    /// A thread with `MCP/Snoozed` and no date would never come back, so it is due. But a snooze made between two lists
    /// looks the same, and so each is fetched, and the labels listed once more after that.
    async fn confirm_strays(
        &self,
        call: &Call,
        strays: Vec<ThreadId>,
    ) -> Result<Vec<(ThreadId, Vec<Label>)>> {
        if strays.is_empty() {
            return Ok(Vec::new());
        }
        let fetches = strays
            .iter()
            .take(MOST_STRAYS)
            .map(|id| self.upstream.thread(call, id, Detail::Labels))
            .collect();
        let fetched = call.each("Checking snoozes", fetches).await;
        let snoozes = Snoozes::of(&self.book(call).await?);
        let mut confirmed = Vec::new();
        for thread in fetched {
            if let (Some(thread), Some(root)) = (unless_gone(thread)?, &snoozes.root)
                && thread.has(&root.id)
                && snoozes.dated_on(&thread).is_empty()
                && !snoozes.others.iter().any(|label| thread.has(&label.id))
            {
                confirmed.push((thread.id, vec![root.clone()]));
            }
        }
        Ok(confirmed)
    }

    async fn sweep_once(
        &self,
        call: &Call,
        due: &Due,
        now: &ZonedDateTime,
        receipt: &mut Receipt,
    ) -> Pass {
        let mut pass = self
            .wake(call, due, receipt)
            .await
            .unwrap_or_else(|error| Pass {
                woken: Vec::new(),
                failed: due.threads.iter().map(|(id, _)| id.clone()).collect(),
                errors: vec![error.message],
            });
        if due.is_cut_short {
            pass.errors.push(
                "There are more snoozes than one call can list, so some may still be due."
                    .to_owned(),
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
                self.retire(call, label, now)
                    .await
                    .err()
                    .map(|error| error.message),
            );
        }
        pass
    }

    async fn wake(&self, call: &Call, due: &Due, receipt: &mut Receipt) -> Result<Pass> {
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
            None => self.upstream.select_threads(call, &ids, &labels).await?,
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
            let mut step = self.step(call, edit_for(remove), &Query::default()).await?;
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
        let outcome = self
            .apply(
                call,
                self.guard.approve(call, steps, None).await?,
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
    async fn retire(&self, call: &Call, label: &Label, now: &ZonedDateTime) -> Result<()> {
        if self.can(Capability::DeleteLabels) {
            if self.is_unused(call, &label.id).await? {
                self.upstream.delete_label(call, &label.id).await?;
            }
        } else if !is_todays(label, now) {
            // Today's label is left alone, because mail can still be snoozed to it.
            self.upstream
                .update_label(
                    call,
                    &label.id,
                    &LabelUpdate {
                        hide: true,
                        ..LabelUpdate::default()
                    },
                )
                .await?;
            lock(&self.memory).spent_snoozes.insert(label.id.clone());
        }
        Ok(())
    }
}

fn is_todays(label: &Label, now: &ZonedDateTime) -> bool {
    label.name.ends_with(&now.date().to_string())
}
