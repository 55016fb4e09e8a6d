//! Cuts a plan into as few requests as will do, sends them, and notes how to take each back.

use std::collections::{HashMap, HashSet};

use super::edit::Edit;
use super::journal::{Receipt, Reversal};
use super::order::UndoId;
use super::outcome::{Failed, StepOutcome};
use super::plan::Plan;
use super::record;
use crate::call::Call;
use crate::distinct::distinct;
use crate::error::{Code, Error};
use crate::id::LabelId;
use crate::reader::LabelIndex;
use crate::upstream::{Granularity, LabelChange, MessageRef, MessageState, WriteError, WriteMail};

const MAX_BATCH: usize = 1_000;
const WRITES_AT_ONCE: usize = 12;

/// The plan's messages, by the change that Gmail is asked for. Steps with the same edit share a batch.
pub struct Batches {
    batches: Vec<Batch>,
    reversals: Vec<Reversal>,
}

struct Batch {
    change: LabelChange,
    /// The record's labels go on in the same request as the change, so there is never one without the other.
    markers: Vec<String>,
    entries: Vec<Entry>,
}

struct Entry {
    message: MessageRef,
    step: usize,
    reversal: usize,
    is_partial: bool,
}

impl Batches {
    /// `record` is the record in the mailbox, if there is to be one. `mark` goes on every message, and is not undone.
    pub fn of(
        plan: &Plan,
        record: Option<&UndoId>,
        labels: &LabelIndex,
        mark: Option<LabelId>,
    ) -> Self {
        let mut all = Self {
            batches: Vec::new(),
            reversals: Vec::new(),
        };
        for (step, planned) in plan.steps.iter().enumerate() {
            for group in &planned.groups {
                // Messages with the same labels go in the same batch, and are undone alike.
                let mut places: HashMap<&[LabelId], (usize, usize)> = HashMap::new();
                for state in group
                    .messages
                    .iter()
                    .filter(|state| !plan.stale.contains(&state.message.thread))
                {
                    let (batch, reversal) = *places.entry(&state.labels).or_insert_with(|| {
                        let reversal = Reversal::of(&group.edit, state);
                        let markers = record
                            .map(|id| record::marker_names(labels, id, &reversal, state))
                            .unwrap_or_default();
                        let mut change = change_for(&group.edit, state);
                        change.add.extend(mark.clone());
                        (all.batch_for(change, markers), all.index_of(reversal))
                    });
                    let message = state.message.clone();
                    all.batches[batch].entries.push(Entry {
                        message,
                        step,
                        reversal,
                        is_partial: group.is_partial,
                    });
                }
            }
        }
        all
    }

    pub fn marker_names(&self) -> Vec<String> {
        distinct(
            self.batches
                .iter()
                .flat_map(|batch| &batch.markers)
                .cloned(),
        )
    }

    /// Adds a marker, now that it exists, to the batches that need it.
    pub fn resolve_marker(&mut self, name: &str, id: &LabelId) {
        for batch in &mut self.batches {
            if batch.markers.iter().any(|marker| marker == name) {
                batch.change.add.push(id.clone());
            }
        }
    }

    fn batch_for(&mut self, change: LabelChange, markers: Vec<String>) -> usize {
        let known = self
            .batches
            .iter()
            .position(|batch| batch.change == change && batch.markers == markers);
        known.unwrap_or_else(|| {
            self.batches.push(Batch {
                change,
                markers,
                entries: Vec::new(),
            });
            self.batches.len() - 1
        })
    }

    fn index_of(&mut self, reversal: Reversal) -> usize {
        self.reversals
            .iter()
            .position(|known| *known == reversal)
            .unwrap_or_else(|| {
                self.reversals.push(reversal);
                self.reversals.len() - 1
            })
    }
}

/// The whole edit, so that most messages can share requests. Only leaving a bin is asked for just where it applies, since
/// that can take requests of its own.
fn change_for(edit: &Edit, state: &MessageState) -> LabelChange {
    let mut change = edit.change();
    change
        .remove
        .retain(|label| !label.is_bin() || state.has(label));
    change
}

/// A request that fails does not stop the others, unless they would all fail alike. What is written leaves the plan.
pub async fn send(
    call: &Call,
    writer: &dyn WriteMail,
    all: Batches,
    plan: &mut Plan,
    receipt: &mut Receipt,
    outcomes: &mut [StepOutcome],
) {
    let Batches {
        batches,
        mut reversals,
    } = all;
    let mut requests: Vec<(&LabelChange, &[Entry])> = Vec::new();
    let mut at_once = WRITES_AT_ONCE;
    for batch in &batches {
        let chunks: Vec<_> = match writer.granularity() {
            Granularity::Messages => batch.entries.chunks(MAX_BATCH).collect(),
            Granularity::Threads => batch
                .entries
                .chunk_by(|a, b| a.message.thread == b.message.thread)
                .collect(),
        };
        requests.extend(chunks.into_iter().map(|entries| (&batch.change, entries)));
        // Google's MCP server may ask a person about each trash, and a no has to stop the next from being asked.
        if writer.granularity() == Granularity::Threads
            && batch.change.add.iter().any(LabelId::is_bin)
        {
            at_once = 1;
        }
    }
    let writes = requests
        .iter()
        .map(|(change, entries)| send_one(call, writer, change, entries))
        .collect();
    let results = call
        .each_by(
            "Sending changes",
            at_once,
            |failure: &WriteError| &failure.error,
            writes,
        )
        .await;

    report_unread(plan, outcomes);
    let mut written = HashSet::new();
    for ((_, entries), result) in requests.into_iter().zip(results) {
        if result
            .as_ref()
            .err()
            .is_none_or(|failure| failure.maybe_applied)
        {
            for entry in entries {
                reversals[entry.reversal].push(&entry.message);
            }
        }
        for of_one_step in entries.chunk_by(|a, b| a.step == b.step) {
            let outcome = &mut outcomes[of_one_step[0].step];
            match &result {
                Ok(()) => {
                    written.extend(
                        of_one_step
                            .iter()
                            .map(|entry| (entry.step, &entry.message.id)),
                    );
                    outcome.changed.extend(
                        of_one_step
                            .iter()
                            .filter(|entry| !entry.is_partial)
                            .map(|entry| entry.message.clone()),
                    );
                }
                Err(failure) => {
                    let messages = of_one_step
                        .iter()
                        .map(|entry| entry.message.clone())
                        .collect();
                    outcome.failed.push(Failed {
                        messages,
                        failure: failure.clone(),
                    });
                }
            }
        }
    }
    for (step, planned) in plan.steps.iter_mut().enumerate() {
        for group in &mut planned.groups {
            group
                .messages
                .retain(|state| !written.contains(&(step, &state.message.id)));
        }
    }
    receipt.add(reversals, written.len());
}

/// Messages whose labels could not be read again were not written, and wait for the next call.
fn report_unread(plan: &Plan, outcomes: &mut [StepOutcome]) {
    for (planned, outcome) in plan.steps.iter().zip(outcomes) {
        let unread = planned
            .messages()
            .filter(|state| plan.stale.contains(&state.message.thread));
        let messages: Vec<_> = unread.map(|state| state.message.clone()).collect();
        if !messages.is_empty() {
            let error = Error::new(
                Code::UpstreamUnavailable,
                "Their labels could not be read again in this call.",
            );
            outcome.failed.push(Failed {
                messages,
                failure: error.into(),
            });
        }
    }
}

async fn send_one(
    call: &Call,
    writer: &dyn WriteMail,
    change: &LabelChange,
    entries: &[Entry],
) -> Result<(), WriteError> {
    let messages: Vec<_> = entries.iter().map(|entry| entry.message.clone()).collect();
    for (index, change) in in_turn(change).iter().enumerate() {
        let written = writer.relabel(call, &messages, change).await;
        written.map_err(|failure| failure.after_progress(index > 0))?;
    }
    Ok(())
}

/// Gmail adds only one of TRASH, SPAM and INBOX in a request, and an undo may have to restore more. INBOX comes last,
/// because the others take it off.
fn in_turn(change: &LabelChange) -> Vec<LabelChange> {
    let mut places = vec![LabelId::TRASH, LabelId::SPAM, LabelId::INBOX];
    places.retain(|place| change.add.contains(place));
    places.pop();
    let last = change.without(|label| places.contains(label));
    let earlier = places.into_iter().map(|place| LabelChange {
        add: vec![place],
        remove: Vec::new(),
    });
    earlier.chain([last]).collect()
}
