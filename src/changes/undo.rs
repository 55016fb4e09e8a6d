//! Takes a change back, message by message. Whatever is not yet restored stays on its receipt, so it is safe to repeat.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::journal::Reversal;
use super::restoration::{Restoration, as_of_now};
use super::{Changes, Edit, FilterUndo, Outcome, Receipt, record};
use crate::call::lock;
use crate::distinct::distinct;
use crate::error::{Error, Result, cut_short, quoted};
use crate::id::{LabelId, MessageId};
use crate::reader::{LabelIndex, Reader};
use crate::tier::Tier;

const MOST_LISTED: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// From the result of the change. Without it, nothing changes and you get the list of what can be undone.
    undo_id: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    dry_run: bool,
    /// In a dry run, those that would be.
    restored_messages: usize,
    /// Trashed, marked as spam or gone since the change.
    skipped_messages: usize,
    /// Left as they are, because of `MAILWARDEN_PROTECT`.
    #[serde(skip_serializing_if = "is_zero")]
    protected_messages: usize,
    /// Still to restore; call again with the same `undoId`.
    #[serde(skip_serializing_if = "is_zero")]
    failed_messages: usize,
    /// What became of the filter, if the change was to one.
    filter: Option<String>,
    note: Option<String>,
    incomplete: Option<String>,
    /// Newest first, when no `undoId` was given.
    undoable: Option<Vec<Undoable>>,
    /// All that can be undone, of which `undoable` has the newest 20.
    undoable_count: Option<usize>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Undoable {
    undo_id: String,
    tool: &'static str,
    /// When, in UTC; only the date for a bulk trash by another process.
    at: String,
    /// How many it changed, where that is known.
    messages: Option<usize>,
}

impl Changes {
    pub async fn undo(&self, reader: &Reader<'_>, request: Request) -> Result<Report> {
        let _turn = reader.call().unless_cancelled(self.undoing.lock()).await?;
        let mut labels_now = reader.labels().await?;
        let mut report = Report {
            dry_run: request.dry_run,
            ..Report::default()
        };
        let Some(id) = request.undo_id.as_deref().map(str::trim) else {
            let mut undoable = self.undoable(&labels_now);
            report.undoable_count = Some(undoable.len());
            undoable.truncate(MOST_LISTED);
            return Ok(Report {
                undoable: Some(undoable),
                ..report
            });
        };
        let markers = self.records(&labels_now).remove(id).unwrap_or_default();
        let remembered = lock(&self.journal).get(id).cloned();
        let mut receipt = match remembered {
            Some(receipt) => receipt,
            None if markers.is_empty() => return Err(self.unknown_undo_id(id, &labels_now)),
            None => {
                let filter = record::filter_in(&markers).map(FilterUndo::Delete);
                Receipt {
                    id: id.to_owned(),
                    tool: "bulk_modify",
                    in_mailbox: true,
                    filter,
                    ..Receipt::new(reader.call())?
                }
            }
        };
        let reversals = if receipt.in_mailbox {
            self.read_record(reader, &labels_now, &markers).await?
        } else {
            receipt.reversals.clone()
        };
        let Restoration {
            steps,
            skipped,
            protected,
            mut unreached,
            stopped,
            notes,
        } = self
            .plan_undo(reader, &labels_now, &reversals, receipt.in_mailbox)
            .await?;
        (report.skipped_messages, report.protected_messages) = (skipped, protected);
        report.note = (!notes.is_empty()).then(|| notes.join(" "));
        let planned: usize = steps.iter().map(|step| step.messages().len()).sum();
        if !markers.is_empty() {
            // A message that is gone has taken its markers with it.
            report.skipped_messages += receipt
                .messages
                .saturating_sub(planned + report.skipped_messages + report.protected_messages);
        }
        if reversals.is_empty() && receipt.filter.is_none() {
            report.note =
                Some("That change has been undone already, or changed nothing.".to_owned());
        }
        if request.dry_run {
            report.filter = receipt
                .filter
                .as_ref()
                .map(|filter| self.filter_undo_in_words(filter, "would be"));
            let uncounted = format!("{} more messages are not counted.", unreached.len());
            report.incomplete = stopped.map(|error| cut_short(&error, &uncounted));
            return Ok(Report {
                restored_messages: planned,
                ..report
            });
        }

        let recreated = match &receipt.filter {
            Some(FilterUndo::Recreate(filter, edit)) if filter.forward.is_none() => {
                Some(as_of_now(edit, &labels_now))
            }
            _ => None,
        };
        let plan = self.approve(reader, steps, recreated.as_ref()).await?;
        if let Some(filter) = receipt.filter.take() {
            self.undo_filter(reader, &mut labels_now, &filter, recreated)
                .await?;
            report.filter = Some(self.filter_undo_in_words(&filter, "was"));
            self.file(receipt.clone());
        }
        let outcome = self.apply(reader, plan, None).await?;
        unreached.extend(
            outcome
                .failed
                .iter()
                .flat_map(|failed| &failed.messages)
                .map(|message| message.id.clone()),
        );
        report.conclude(&outcome, unreached.len(), stopped.as_ref());
        (receipt.messages, receipt.reversals) = (0, Vec::new());
        receipt.add(still_to_do(reversals, &unreached), report.failed_messages);
        self.file(receipt);
        if unreached.is_empty()
            && let Err(error) = self.erase_record(reader, &markers).await
        {
            report.incomplete = Some(format!(
                "{} The mail is restored; call again to remove the record's labels.",
                error.message
            ));
        }
        Ok(report)
    }

    async fn undo_filter(
        &self,
        reader: &Reader<'_>,
        labels_now: &mut LabelIndex,
        undo: &FilterUndo,
        recreated: Option<Edit>,
    ) -> Result<()> {
        match (undo, recreated) {
            (FilterUndo::Delete(id), _) if self.deletes_filters() => {
                self.remove_filter(reader, id).await
            }
            (FilterUndo::Recreate(filter, _), Some(mut edit)) => {
                self.create_labels(reader, labels_now, &mut edit).await?;
                self.ensure_filter(reader, &filter.criteria, &edit.change())
                    .await
                    .map(drop)
            }
            _ => Ok(()),
        }
    }

    fn deletes_filters(&self) -> bool {
        self.can_delete() && self.tiers.has(Tier::Filters)
    }

    fn filter_undo_in_words(&self, undo: &FilterUndo, tense: &str) -> String {
        match undo {
            FilterUndo::Delete(_) if self.deletes_filters() => format!("The filter {tense} deleted."),
            FilterUndo::Delete(_) => {
                "The filter stays: this server cannot delete filters. Delete it in Gmail's settings.".to_owned()
            }
            FilterUndo::Recreate(filter, _) if filter.forward.is_none() => {
                format!("The filter {tense} made again, with a new id.")
            }
            FilterUndo::Recreate(..) => {
                "The filter forwarded mail, so it cannot be made again here. Do that in Gmail's settings.".to_owned()
            }
        }
    }

    /// Reading a record takes the message index.
    fn records(
        &self,
        labels_now: &LabelIndex,
    ) -> std::collections::BTreeMap<String, Vec<record::Marker>> {
        if self.can_delete() {
            record::records(labels_now)
        } else {
            Default::default()
        }
    }

    fn undoable(&self, labels_now: &LabelIndex) -> Vec<Undoable> {
        let mut records = self.records(labels_now);
        let journal = lock(&self.journal);
        let open = journal
            .newest_first()
            .filter(|receipt| records.remove(&receipt.id).is_some() || receipt.has_work());
        let remembered = |receipt: &Receipt| Undoable {
            undo_id: receipt.id.clone(),
            tool: receipt.tool,
            at: format!("{:.0}", receipt.at),
            messages: Some(receipt.messages),
        };
        let mut undoable: Vec<_> = open.map(remembered).collect();
        undoable.extend(records.into_keys().rev().map(|undo_id| {
            let at = record::date_of(&undo_id)
                .map(|date| date.to_string())
                .unwrap_or_default();
            Undoable {
                undo_id,
                tool: "bulk_modify",
                at,
                messages: None,
            }
        }));
        undoable
    }

    fn unknown_undo_id(&self, id: &str, labels_now: &LabelIndex) -> Error {
        let open: Vec<_> = self
            .undoable(labels_now)
            .iter()
            .take(MOST_LISTED)
            .map(|open| format!("{} ({}, {})", open.undo_id, open.tool, open.at))
            .collect();
        let open = if open.is_empty() {
            "nothing".to_owned()
        } else {
            open.join("; ")
        };
        Error::not_found(format!(
            "The undoId {} is unknown, expired or undone already; only a bulk trash can be undone after a restart. What can be undone: {open}.",
            quoted(id)
        ))
    }
}

impl Report {
    fn conclude(&mut self, outcome: &Outcome, left: usize, stopped: Option<&Error>) {
        (self.restored_messages, self.failed_messages) = (outcome.changed.len(), left);
        let cause = outcome
            .halted_by()
            .or(outcome.failed.first().map(|failed| &failed.failure.error))
            .or(stopped);
        self.incomplete = cause.map(|cause| {
            cut_short(
                cause,
                "Call undo again with the same undoId to restore the rest.",
            )
        });
    }
}

fn still_to_do(reversals: Vec<Reversal>, failed: &HashSet<MessageId>) -> Vec<Reversal> {
    let narrowed = |whole: Reversal| {
        // This attempt may have got as far as putting them back in a bin.
        let bins = whole.edit.change().add.into_iter().filter(LabelId::is_bin);
        let mut left = Reversal::new(
            whole.edit.clone(),
            distinct(whole.left_in.iter().cloned().chain(bins)),
        );
        whole
            .messages()
            .filter(|message| failed.contains(&message.id))
            .for_each(|message| left.push(&message));
        left
    };
    reversals.into_iter().map(narrowed).collect()
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
