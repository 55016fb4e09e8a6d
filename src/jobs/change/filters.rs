//! Filters, with label actions only.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::bulk::{Counts, Order, Scope, bulk_receipt, plan_bulk};
use crate::changes::{Changes, Edit, FilterUndo, Receipt, edit_from};
use crate::error::{Code, Error, Result, quoted};
use crate::id::{FilterId, LabelId};
use crate::jobs::filters::{Row, query_for};
use crate::jobs::number;
use crate::mail::query::Query;
use crate::reader::Reader;
use crate::tier::Tier;
use crate::upstream::Criteria;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateRequest {
    #[serde(flatten)]
    criteria: Criteria,
    /// Label names or ids, at most one of them the user's own. TRASH trashes.
    #[serde(default)]
    add_labels: Vec<String>,
    /// INBOX skips the inbox; UNREAD marks as read.
    #[serde(default)]
    remove_labels: Vec<String>,
    /// Also change the mail that matches now, as bulk_modify would.
    #[serde(default)]
    apply_to_existing: bool,
    /// The most that applyToExisting changes.
    #[serde(default = "number::<1000>")]
    #[schemars(range(min = 1, max = 100_000))]
    max_messages: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteRequest {
    id: FilterId,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    #[serde(flatten)]
    filter: Row,
    already_existed: bool,
    /// Null without `applyToExisting`.
    #[serialize_always]
    applied: Option<Applied>,
    /// Names in `removeLabels` that are no label, and were ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_labels: Vec<String>,
    /// Given where forwarding cannot be seen.
    note: Option<&'static str>,
    undo_id: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Applied {
    /// The criteria, as the search that was run.
    query: String,
    #[serde(flatten)]
    counts: Counts,
    /// Why existing mail was not changed. The filter stands even so.
    error: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    ok: bool,
    undo_id: Option<String>,
}

pub async fn create_filter(
    reader: &Reader<'_>,
    changes: &Changes,
    request: CreateRequest,
) -> Result<Created> {
    let query = query_for(&request.criteria)?;
    let (mut edit, unknown_labels) =
        edit_from(reader, &request.add_labels, &request.remove_labels).await?;
    check_filter(changes, &request, &query, &edit)?;
    let mut applied = Applied {
        query: query.as_str().to_owned(),
        counts: Counts::default(),
        error: None,
    };
    // Planned before the filter is made, so that one question covers both and a no leaves nothing behind.
    let (scope, mut steps) = (Scope::Matching(query), Vec::new());
    if request.apply_to_existing {
        let order = Order {
            scope: &scope,
            except: None,
            edit: edit.clone(),
            max_messages: request.max_messages,
            dry_run: false,
        };
        match plan_bulk(reader, changes, order).await {
            Ok(planned) => (steps, applied.counts) = (vec![planned.step], planned.counts),
            Err(error) => applied.error = Some(error.message),
        }
    }
    let mut receipt = bulk_receipt(reader, changes, &edit)?;
    let leaves_record = receipt.in_mailbox && steps.iter().any(|step| !step.messages().is_empty());
    let plan = changes.approve(reader, steps, Some(&edit)).await?;
    if !edit.create.is_empty() {
        changes
            .create_labels(reader, &mut reader.labels().await?, &mut edit)
            .await?;
    }
    let (filter, already_existed) = changes
        .ensure_filter(reader, &request.criteria, &edit.change())
        .await?;
    receipt.filter = (!already_existed).then(|| FilterUndo::Delete(filter.id.clone()));
    let applying = async {
        if leaves_record && !already_existed {
            changes
                .record_filter(reader, &receipt.id, &filter.id)
                .await?;
        }
        changes.apply(reader, plan, Some(&mut receipt)).await
    };
    match applying.await {
        Ok(outcome) => drop(applied.counts.conclude(&outcome)),
        Err(error) => applied.error = Some(error.message),
    }
    Ok(Created {
        filter: Row::of(filter),
        already_existed,
        applied: request.apply_to_existing.then_some(applied),
        unknown_labels,
        note: reader.filter_caveat(),
        undo_id: file_if_undoable(changes, receipt),
    })
}

pub async fn delete_filter(
    reader: &Reader<'_>,
    changes: &Changes,
    request: DeleteRequest,
) -> Result<Deleted> {
    let (filters, labels_now) = tokio::try_join!(reader.filters(), reader.labels())?;
    let unknown = || {
        Error::not_found(format!(
            "There is no filter {}. list_filters shows them all.",
            quoted(request.id.as_str())
        ))
    };
    let filter = filters
        .into_iter()
        .find(|filter| filter.id == request.id)
        .ok_or_else(unknown)?;
    let labels = |ids: &[LabelId]| {
        ids.iter()
            .filter(|id| labels_now.has(id))
            .map(|id| labels_now.label(id))
            .collect()
    };
    let edit = Edit {
        add: labels(&filter.change.add),
        remove: labels(&filter.change.remove),
        create: Vec::new(),
    };
    let mut receipt = Receipt::new(reader.call())?;
    receipt.filter = Some(FilterUndo::Recreate(Box::new(filter), edit));
    // Filed first: if the reply is lost, the filter may be gone all the same.
    let undo_id = file_if_undoable(changes, receipt);
    changes.remove_filter(reader, &request.id).await?;
    Ok(Deleted { ok: true, undo_id })
}

fn check_filter(
    changes: &Changes,
    request: &CreateRequest,
    query: &Query,
    edit: &Edit,
) -> Result<()> {
    if (request.apply_to_existing || !edit.create.is_empty()) && !changes.tiers().has(Tier::Manage)
    {
        let message = "applyToExisting and new labels need the manage tier, which MAILWARDEN_TOOLS leaves out. Do without them.";
        return Err(Error::new(Code::ForbiddenOperation, message));
    }
    let fault = if edit.is_empty() {
        "None of removeLabels is a label, which leaves the filter nothing to do."
    } else if edit.adds(&LabelId::SPAM) {
        "Gmail lets no filter add SPAM. Use TRASH, or remove INBOX."
    } else if edit.create.len()
        + edit
            .add
            .iter()
            .filter(|label| label.is_user_label())
            .count()
        > 1
    {
        "Gmail lets a filter add only one of the user's own labels. Make a filter for each."
    } else if request.apply_to_existing && !query.narrows() {
        "These criteria only rule mail out, so applyToExisting would change nearly all of it. Add from, to, subject or a search term."
    } else {
        return Ok(());
    };
    Err(Error::invalid(fault))
}

/// `undo` belongs to the manage tier.
fn file_if_undoable(changes: &Changes, receipt: Receipt) -> Option<String> {
    changes
        .tiers()
        .has(Tier::Manage)
        .then(|| changes.file(receipt))
}
