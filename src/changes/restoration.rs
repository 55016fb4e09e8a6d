//! Plans an undo against the mailbox as it is now.

use std::collections::HashSet;
use std::sync::Arc;

use super::journal::Reversal;
use super::{Changes, Edit, Step, Verdict};
use crate::error::{Error, Result};
use crate::id::{LabelId, MessageId, ThreadId};
use crate::mail::query::Query;
use crate::reader::{LabelIndex, Reader};
use crate::upstream::{Label, Listing, Located, MessageState};

#[derive(Default)]
pub struct Restoration {
    pub steps: Vec<Step>,
    pub skipped: usize,
    pub protected: usize,
    /// Left for the next call, because of `stopped`.
    pub unreached: HashSet<MessageId>,
    pub stopped: Option<Error>,
    pub notes: Vec<String>,
}

impl Changes {
    pub(super) async fn plan_undo(
        &self,
        reader: &Reader<'_>,
        labels_now: &LabelIndex,
        reversals: &[Reversal],
        from_record: bool,
    ) -> Result<Restoration> {
        let located = self.whereabouts(reader, reversals, from_record).await?;
        let mut plan = Restoration::default();
        if located.unchecked > 0 {
            let count = located.unchecked;
            plan.notes.push(format!(
                "{count} old messages were not checked for having been deleted; any that were still count as restored."
            ));
        }
        let mixed = if self.changes_single_messages() {
            HashSet::new()
        } else {
            plan.weigh_threads(reversals, &located)
        };
        for reversal in reversals {
            let edit = as_of_now(&reversal.edit, labels_now);
            // The mail was not protected when it was binned, and what it has matched since must not keep it there.
            let rescues = edit.touches_a_bin() && !edit.bins();
            let mut step = if rescues {
                Step::harmless(edit)
            } else {
                self.step(reader, edit, &Query::default()).await?
            };
            // What the messages have now is not known, so they are taken to be as the change left them.
            let labels: Arc<[LabelId]> = step.edit().change().remove.into();
            let only_looks_gone =
                reversal.left_in.contains(&LabelId::SPAM) && reader.rest().is_none();
            for message in reversal
                .messages()
                .filter(|message| !located.unreached.contains(&message.id))
            {
                let moved_to = |bin, those: &HashSet<MessageId>| {
                    those.contains(&message.id) && !reversal.left_in.contains(&bin)
                };
                if (located.gone.contains(&message.id) && !only_looks_gone)
                    || moved_to(LabelId::TRASH, &located.trashed)
                    || moved_to(LabelId::SPAM, &located.spam)
                    || (step.edit().bins() && mixed.contains(&message.thread))
                {
                    plan.skipped += 1;
                } else if step.offer(&MessageState {
                    message,
                    labels: labels.clone(),
                }) == Verdict::Protected
                {
                    plan.protected += 1;
                }
            }
            plan.steps.push(step);
        }
        Ok(Restoration {
            unreached: located.unreached,
            stopped: located.stopped,
            ..plan
        })
    }

    async fn whereabouts(
        &self,
        reader: &Reader<'_>,
        reversals: &[Reversal],
        from_record: bool,
    ) -> Result<Located> {
        if reversals.is_empty() {
            return Ok(Located::default());
        }
        if from_record && let Some(rest) = reader.rest() {
            // Its messages have just been listed, so they exist, and Trash is where they are expected.
            let spam = rest
                .list_all(Listing::anywhere().with(&LabelId::SPAM))
                .await?;
            return Ok(Located {
                spam: spam.into_iter().map(|message| message.id).collect(),
                ..Located::default()
            });
        }
        let messages: Vec<_> = reversals.iter().flat_map(Reversal::messages).collect();
        match reader.locate(&messages).await? {
            Located {
                stopped: Some(error),
                unreached,
                ..
            } if unreached.len() == messages.len() => Err(error),
            located => Ok(located),
        }
    }
}

impl Restoration {
    /// For an upstream that moves only whole threads in and out of Trash. Gives the threads that must not go back
    /// there, because other messages would go with them, and notes what cannot be exact.
    fn weigh_threads(&mut self, reversals: &[Reversal], located: &Located) -> HashSet<ThreadId> {
        let bystanders = |entering: bool| -> Vec<&MessageState> {
            let moves = |edit: &Edit| {
                if entering {
                    edit.adds(&LabelId::TRASH)
                } else {
                    edit.removes(&LabelId::TRASH)
                }
            };
            let moving = reversals
                .iter()
                .filter(|reversal| moves(&reversal.edit))
                .flat_map(Reversal::messages);
            let (ids, threads): (HashSet<_>, HashSet<_>) =
                moving.map(|message| (message.id, message.thread)).unzip();
            let is_dragged = |state: &&MessageState| {
                threads.contains(&state.message.thread)
                    && !ids.contains(&state.message.id)
                    && state.has(&LabelId::TRASH) != entering
                    && !state.has(&LabelId::DRAFT)
            };
            located.whole_threads.iter().filter(is_dragged).collect()
        };
        let mixed: HashSet<_> = bystanders(true)
            .into_iter()
            .map(|state| state.message.thread.clone())
            .collect();
        if !mixed.is_empty() {
            let count = mixed.len();
            self.notes.push(format!(
                "This upstream trashes only whole conversations, so {count} that hold other mail too stay out of Trash."
            ));
        }
        if let count @ 1.. = bystanders(false).len() {
            self.notes.push(format!(
                "This upstream restores only whole conversations, so {count} other messages leave Trash with them."
            ));
        }
        mixed
    }
}

/// A label may have been deleted since, as a sweep does, and made again under a new id.
pub fn as_of_now(edit: &Edit, labels_now: &LabelIndex) -> Edit {
    let current = |label: &Label| {
        if labels_now.has(&label.id) {
            Some(labels_now.label(&label.id))
        } else {
            labels_now.named(&label.name).cloned()
        }
    };
    Edit {
        add: edit.add.iter().filter_map(current).collect(),
        remove: edit.remove.iter().filter_map(current).collect(),
        create: edit
            .add
            .iter()
            .filter(|label| current(label).is_none())
            .map(|label| label.name.clone())
            .collect(),
    }
}
