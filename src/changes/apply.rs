//! Makes an approved change, chunk by chunk, and notes on the receipt how to take it back.

use std::collections::HashMap;

use super::journal::Reversal;
use super::{Approved, Changes, Edit, Receipt, Step, record};
use crate::distinct::distinct;
use crate::error::{Error, Result, quoted};
use crate::id::{LabelId, ThreadId};
use crate::reader::{LabelIndex, Reader};
use crate::upstream::{LabelChange, MessageRef, MessageState, Target, WriteError};

const BATCH: usize = 1000;
const WRITES_AT_ONCE: usize = 12;

#[derive(Default)]
pub struct Outcome {
    pub changed: Vec<MessageRef>,
    pub failed: Vec<Failed>,
}

pub struct Failed {
    pub messages: Vec<MessageRef>,
    pub failure: WriteError,
}

/// One request's worth of a step.
struct Chunk {
    change: LabelChange,
    whole_thread: Option<ThreadId>,
    /// Each with the index of its reversal.
    messages: Vec<(MessageRef, usize)>,
}

impl Outcome {
    pub fn changed_threads(&self) -> Vec<ThreadId> {
        distinct(self.changed.iter().map(|message| message.thread.clone()))
    }

    pub fn changed_nothing(&self) -> bool {
        self.changed.is_empty()
            && !self
                .failed
                .iter()
                .any(|failed| failed.failure.maybe_applied)
    }

    /// The error that kept later chunks from being tried.
    pub fn halted_by(&self) -> Option<&Error> {
        self.failed
            .iter()
            .map(|failed| &failed.failure.error)
            .find(|error| error.halts_the_job())
    }
}

impl Failed {
    pub fn in_words(&self) -> String {
        let state = if self.failure.maybe_applied {
            "These may or may not have changed."
        } else {
            "These were not changed."
        };
        format!("{} {state}", self.failure.error.message)
    }
}

impl Changes {
    /// An error means that no mail was changed. Without a receipt, as for an undo, the change cannot be taken back.
    pub async fn apply(
        &self,
        reader: &Reader<'_>,
        plan: Approved,
        mut receipt: Option<&mut Receipt>,
    ) -> Result<Outcome> {
        let _turn = self.recheck(reader, &plan).await?;
        let recorded_as = receipt
            .as_deref()
            .filter(|receipt| receipt.in_mailbox)
            .map(|receipt| receipt.id.as_str());
        let (chunks, mut reversals) = self.prepare(reader, plan, recorded_as).await?;
        let results = self.write_all(reader, &chunks).await;
        let mut outcome = Outcome::default();
        for (chunk, result) in chunks.into_iter().zip(results) {
            if result
                .as_ref()
                .err()
                .is_none_or(|failure| failure.maybe_applied)
            {
                chunk
                    .messages
                    .iter()
                    .for_each(|(message, index)| reversals[*index].push(message));
            }
            let messages = chunk.messages.into_iter().map(|(message, _)| message);
            match result {
                Ok(()) => outcome.changed.extend(messages),
                Err(failure) => outcome.failed.push(Failed {
                    messages: messages.collect(),
                    failure,
                }),
            }
        }
        if let Some(receipt) = &mut receipt {
            receipt.add(reversals, outcome.changed.len());
        }
        let failed: usize = outcome
            .failed
            .iter()
            .map(|failed| failed.messages.len())
            .sum();
        if failed > 0 || !outcome.changed.is_empty() {
            let undo_id = receipt.as_deref().map(|receipt| receipt.id.as_str());
            let threads = outcome.changed_threads().len();
            tracing::info!(
                tool = reader.call().name,
                messages = outcome.changed.len(),
                threads,
                failed,
                undoId = undo_id,
                "changed"
            );
        }
        Ok(outcome)
    }

    /// Makes the labels that the plan needs, and cuts it into requests.
    async fn prepare(
        &self,
        reader: &Reader<'_>,
        plan: Approved,
        recorded_as: Option<&str>,
    ) -> Result<(Vec<Chunk>, Vec<Reversal>)> {
        let steps: Vec<_> = plan
            .steps
            .into_iter()
            .filter(|step| !step.messages.is_empty())
            .collect();
        let makes_labels = steps
            .iter()
            .any(|step| recorded_as.is_some() || !step.edit.create.is_empty());
        let mut labels_now = if makes_labels {
            reader.labels().await?
        } else {
            LabelIndex::default()
        };
        let (mut chunks, mut reversals) = (Vec::new(), Vec::new());
        for mut step in steps {
            self.create_labels(reader, &mut labels_now, &mut step.edit)
                .await?;
            let mut messages = with_reversals(&step, &mut reversals);
            let Some(undo_id) = recorded_as else {
                chunks.extend(self.chunks(
                    &step.edit.change(),
                    step.whole_thread.as_ref(),
                    &messages,
                ));
                continue;
            };
            // The record goes on in the same request as the change, so there is never one without the other.
            messages.sort_by_key(|(_, reversal)| *reversal);
            let groups: Vec<_> = messages.chunk_by(|a, b| a.1 == b.1).collect();
            for group in groups {
                let mut change = step.edit.change();
                for name in record::marker_names(undo_id, &reversals[group[0].1]) {
                    change.add.push(
                        self.ensure_one(reader, &mut labels_now, &name, true)
                            .await?
                            .id,
                    );
                }
                chunks.extend(self.chunks(&change, None, group));
            }
        }
        Ok((chunks, reversals))
    }

    pub async fn create_labels(
        &self,
        reader: &Reader<'_>,
        labels_now: &mut LabelIndex,
        edit: &mut Edit,
    ) -> Result<()> {
        for name in std::mem::take(&mut edit.create) {
            let label = self.ensure_label(reader, labels_now, &name).await?;
            // Some of the mail may carry that other label already, which the plan does not know.
            if label.name.to_lowercase() != name.to_lowercase() {
                let (name, other) = (quoted(&name), quoted(&label.name));
                return Err(Error::invalid(format!(
                    "Gmail takes {name} for the existing label {other}. Use that name, or another."
                )));
            }
            edit.add.push(label);
        }
        Ok(())
    }

    fn chunks(
        &self,
        change: &LabelChange,
        whole_thread: Option<&ThreadId>,
        messages: &[(MessageRef, usize)],
    ) -> Vec<Chunk> {
        let chunk = |messages: &[_]| Chunk {
            change: change.clone(),
            whole_thread: whole_thread.cloned(),
            messages: messages.to_vec(),
        };
        if whole_thread.is_none() && self.changes_single_messages() {
            messages.chunks(BATCH).map(chunk).collect()
        } else {
            messages
                .chunk_by(|a, b| a.0.thread == b.0.thread)
                .map(chunk)
                .collect()
        }
    }

    /// A chunk that fails does not stop the others, unless they would all fail alike.
    async fn write_all(
        &self,
        reader: &Reader<'_>,
        chunks: &[Chunk],
    ) -> Vec<Result<(), WriteError>> {
        // Where Google may ask a person about each one, a no has to stop the next from being asked.
        let asks_each = !self.changes_single_messages()
            && chunks
                .iter()
                .any(|chunk| chunk.change.add.iter().any(LabelId::is_bin));
        let at_once = if asks_each { 1 } else { WRITES_AT_ONCE };
        let writes = chunks
            .iter()
            .map(|chunk| self.write(reader, chunk))
            .collect();
        reader
            .call()
            .each_by(
                "Sending changes",
                at_once,
                |failure: &WriteError| &failure.error,
                writes,
            )
            .await
    }

    async fn write(&self, reader: &Reader<'_>, chunk: &Chunk) -> Result<(), WriteError> {
        let messages: Vec<_> = chunk
            .messages
            .iter()
            .map(|(message, _)| message.clone())
            .collect();
        let target = chunk
            .whole_thread
            .as_ref()
            .map_or(Target::Messages(&messages), Target::Thread);
        for (index, change) in in_turn(&chunk.change).iter().enumerate() {
            self.writer
                .relabel(reader.call(), target, change)
                .await
                .map_err(|failure| failure.after_progress(index > 0))?;
        }
        Ok(())
    }
}

/// The step's messages, each with the index of the reversal that it needs.
fn with_reversals(step: &Step, reversals: &mut Vec<Reversal>) -> Vec<(MessageRef, usize)> {
    let mut by_labels: HashMap<&[LabelId], usize> = HashMap::new();
    let mut messages = Vec::with_capacity(step.messages.len());
    for state in &step.messages {
        let index = by_labels.entry(&state.labels).or_insert_with(|| {
            let needed = reversal_for(&step.edit, state);
            reversals
                .iter()
                .position(|known| *known == needed)
                .unwrap_or_else(|| {
                    reversals.push(needed);
                    reversals.len() - 1
                })
        });
        messages.push((state.message.clone(), *index));
    }
    messages
}

fn reversal_for(edit: &Edit, before: &MessageState) -> Reversal {
    let left_in = |bin: &LabelId| edit.adds(bin) || (before.has(bin) && !edit.removes(bin));
    Reversal::new(
        edit.inverse(before),
        [LabelId::TRASH, LabelId::SPAM]
            .into_iter()
            .filter(left_in)
            .collect(),
    )
}

/// Gmail adds only one of TRASH, SPAM and INBOX in a request, and an undo may have to restore more. INBOX comes last,
/// because the others take it off.
fn in_turn(change: &LabelChange) -> Vec<LabelChange> {
    let mut places: Vec<_> = [LabelId::TRASH, LabelId::SPAM, LabelId::INBOX]
        .into_iter()
        .filter(|place| change.add.contains(place))
        .collect();
    places.pop();
    let rest = change.without(|label| places.contains(label));
    places
        .into_iter()
        .map(|place| LabelChange {
            add: vec![place],
            remove: Vec::new(),
        })
        .chain([rest])
        .collect()
}
