//! The record that a bulk trash leaves in the mailbox, so that any process can undo it.
//!
//! This is stored data. Each trashed message carries hidden labels that spell its reversal:
//! `MCP/Undo/<undoId>/add/<label id>` and `…/remove/<label id>`, and `…/in/SPAM` if it was left in Spam too.
//! A filter that was made by the same call is named by a label that no message carries, `…/filter/<filter id>`.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::journal::Reversal;
use super::{Changes, Edit};
use crate::error::Result;
use crate::id::{FilterId, LabelId, MessageId};
use crate::reader::{LabelIndex, Reader, nested_under};
use crate::upstream::{Label, Listing, MessageRef};

const ROOT: &str = "MCP/Undo";
/// By then Gmail has emptied the trash.
const KEPT_DAYS: i64 = 30;

pub fn is_reserved(name: &str) -> bool {
    name.eq_ignore_ascii_case(ROOT) || nested_under(name, ROOT).is_some()
}

pub fn marker_names(undo_id: &str, reversal: &Reversal) -> Vec<String> {
    let change = reversal.edit.change();
    let spam = reversal
        .left_in
        .iter()
        .filter(|bin| **bin == LabelId::SPAM)
        .map(|id| ("in", id));
    let markers = change
        .add
        .iter()
        .map(|id| ("add", id))
        .chain(change.remove.iter().map(|id| ("remove", id)))
        .chain(spam);
    markers
        .map(|(verb, id)| format!("{ROOT}/{undo_id}/{verb}/{id}"))
        .collect()
}

#[derive(Clone)]
pub struct Marker {
    pub label: Label,
    verb: String,
    about: String,
}

/// The records in the mailbox, by `undoId`.
pub fn records(labels_now: &LabelIndex) -> BTreeMap<String, Vec<Marker>> {
    let mut records: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (label, rest) in labels_now.under(ROOT) {
        if let [id, verb @ ("add" | "remove" | "in" | "filter"), about] =
            rest.split('/').collect::<Vec<_>>()[..]
            && date_of(id).is_some()
        {
            let marker = Marker {
                label: label.clone(),
                verb: verb.to_owned(),
                about: about.to_owned(),
            };
            records.entry(id.to_owned()).or_default().push(marker);
        }
    }
    records
}

pub fn filter_in(markers: &[Marker]) -> Option<FilterId> {
    FilterId::parse(&markers.iter().find(|marker| marker.verb == "filter")?.about).ok()
}

pub fn date_of(undo_id: &str) -> Option<Date> {
    Date::strptime("%Y%m%d", undo_id.split_once('-')?.0).ok()
}

impl Changes {
    /// Without this, another process would restore the mail and leave the filter to trash more.
    pub async fn record_filter(
        &self,
        reader: &Reader<'_>,
        undo_id: &str,
        filter: &FilterId,
    ) -> Result<()> {
        self.writer
            .create_label(
                reader.call(),
                &format!("{ROOT}/{undo_id}/filter/{filter}"),
                true,
            )
            .await
            .map(drop)
    }

    /// The reversals that the markers spell. Each also takes its markers off, so that what is left is what is still to do.
    pub(super) async fn read_record(
        &self,
        reader: &Reader<'_>,
        labels_now: &LabelIndex,
        markers: &[Marker],
    ) -> Result<Vec<Reversal>> {
        let Some(rest) = reader.rest() else {
            return Ok(Vec::new());
        };
        let lists = markers
            .iter()
            .map(|marker| rest.list_all(Listing::anywhere().with(&marker.label.id)));
        let mut carried: HashMap<MessageId, (MessageRef, Vec<usize>)> = HashMap::new();
        for (index, listed) in reader
            .call()
            .each("Reading the record", lists.collect())
            .await
            .into_iter()
            .enumerate()
        {
            for message in listed? {
                carried
                    .entry(message.id.clone())
                    .or_insert((message, Vec::new()))
                    .1
                    .push(index);
            }
        }
        let mut reversals: BTreeMap<Vec<usize>, Reversal> = BTreeMap::new();
        for (message, indexes) in carried.into_values() {
            let spelled = |indexes: &Vec<usize>| {
                reversal(
                    labels_now,
                    indexes.iter().filter_map(|index| markers.get(*index)),
                )
            };
            reversals
                .entry(indexes)
                .or_insert_with_key(spelled)
                .push(&message);
        }
        Ok(reversals.into_values().collect())
    }

    pub(super) async fn erase_record(&self, reader: &Reader<'_>, markers: &[Marker]) -> Result<()> {
        let deletions = markers
            .iter()
            .map(|marker| self.delete_label(reader, &marker.label.id))
            .collect();
        reader
            .call()
            .each("Removing the record", deletions)
            .await
            .into_iter()
            .collect()
    }

    pub async fn erase_expired_records(
        &self,
        reader: &Reader<'_>,
        labels_now: &LabelIndex,
    ) -> Result<()> {
        let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();
        for (id, markers) in records(labels_now) {
            if date_of(&id).is_some_and(|made| made.saturating_add(KEPT_DAYS.days()) < today) {
                self.erase_record(reader, &markers).await?;
            }
        }
        Ok(())
    }
}

fn reversal<'a>(labels_now: &LabelIndex, markers: impl Iterator<Item = &'a Marker>) -> Reversal {
    let (mut edit, mut left_in) = (Edit::default(), vec![LabelId::TRASH]);
    for marker in markers {
        edit.remove.push(marker.label.clone());
        // The record has only the label's id, so one that was deleted cannot be made again.
        let Some(about) = LabelId::parse(&marker.about)
            .ok()
            .filter(|id| labels_now.has(id))
        else {
            continue;
        };
        match marker.verb.as_str() {
            "add" => edit.add.push(labels_now.label(&about)),
            "remove" => edit.remove.push(labels_now.label(&about)),
            _ => left_in.push(about),
        }
    }
    Reversal::new(edit, left_in)
}
