//! Filters, with label actions only.

mod risks;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use self::risks::Risk;
use super::bulk::{Counts, Order, Scope};
use super::change::{Edit, FilterUndo, Receipt};
use super::{Mailbox, NoArguments, number};
use crate::call::Call;
use crate::error::{Code, Error, Result, quoted};
use crate::id::{FilterId, LabelId};
use crate::mail::query::Query;
use crate::tier::Tier;
use crate::upstream::{Capability, Criteria, Filter, LabelChange, SizeComparison};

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
pub struct Listed {
    filters: Vec<Row>,
    /// Given where forwarding cannot be seen.
    note: Option<&'static str>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    id: FilterId,
    criteria: Criteria,
    add_label_ids: Vec<LabelId>,
    remove_label_ids: Vec<LabelId>,
    /// Where a filter that was made elsewhere forwards to.
    forward: Option<String>,
    risks: Vec<Risk>,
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

impl Mailbox {
    pub async fn list_filters(&self, call: &Call, _: NoArguments) -> Result<Listed> {
        Ok(Listed {
            filters: self
                .upstream
                .filters(call)
                .await?
                .into_iter()
                .map(Row::of)
                .collect(),
            note: self.forwarding_note(),
        })
    }

    pub async fn create_filter(&self, call: &Call, request: CreateRequest) -> Result<Created> {
        let query = query_for(&request.criteria)?;
        let (mut edit, unknown_labels) = self
            .edit_from(call, &request.add_labels, &request.remove_labels)
            .await?;
        self.check_filter(&request, &query, &edit)?;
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
            match self.plan_bulk(call, order).await {
                Ok(planned) => (steps, applied.counts) = (vec![planned.step], planned.counts),
                Err(error) => applied.error = Some(error.message),
            }
        }
        let mut receipt = self.bulk_receipt(call, &edit)?;
        let leaves_record =
            receipt.in_mailbox && steps.iter().any(|step| !step.messages().is_empty());
        let plan = self.guard.approve(call, steps, Some(&edit)).await?;
        if !edit.create.is_empty() {
            self.create_labels(call, &mut self.book(call).await?, &mut edit)
                .await?;
        }
        let (filter, already_existed) = self
            .ensure_filter(call, &request.criteria, &edit.change())
            .await?;
        receipt.filter = (!already_existed).then(|| FilterUndo::Delete(filter.id.clone()));
        let applying = async {
            if leaves_record && !already_existed {
                self.record_filter(call, &receipt.id, &filter.id).await?;
            }
            self.apply(call, plan, Some(&mut receipt)).await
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
            note: self.forwarding_note(),
            undo_id: self.file_if_undoable(receipt),
        })
    }

    pub async fn delete_filter(&self, call: &Call, request: DeleteRequest) -> Result<Deleted> {
        let (filters, book) = tokio::try_join!(self.upstream.filters(call), self.book(call))?;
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
                .filter(|id| book.has(id))
                .map(|id| book.label(id))
                .collect()
        };
        let edit = Edit {
            add: labels(&filter.change.add),
            remove: labels(&filter.change.remove),
            create: Vec::new(),
        };
        let mut receipt = Receipt::new(call)?;
        receipt.filter = Some(FilterUndo::Recreate(Box::new(filter), edit));
        // Filed first: if the reply is lost, the filter may be gone all the same.
        let undo_id = self.file_if_undoable(receipt);
        self.remove_filter(call, &request.id).await?;
        Ok(Deleted { ok: true, undo_id })
    }

    /// The filter, and whether it was there before.
    pub(super) async fn ensure_filter(
        &self,
        call: &Call,
        criteria: &Criteria,
        change: &LabelChange,
    ) -> Result<(Filter, bool)> {
        let before = self.upstream.filters(call).await?;
        let same = |filters: Vec<Filter>| {
            filters
                .into_iter()
                .find(|filter| filter.is(criteria, change))
        };
        if let Some(filter) = same(before.clone()) {
            return Ok((filter, true));
        }
        let filter = match self.upstream.create_filter(call, criteria, change).await? {
            Some(filter) => Some(filter),
            None => same(self.upstream.filters(call).await?),
        };
        let filter = filter.ok_or_else(|| {
            Error::invalid("Gmail says that such a filter exists already. list_filters shows it.")
        })?;
        tracing::info!(tool = call.name, filters = 1, "created");
        let existed = before.iter().any(|known| known.id == filter.id);
        Ok((filter, existed))
    }

    pub(super) async fn remove_filter(&self, call: &Call, id: &FilterId) -> Result<()> {
        self.upstream.delete_filter(call, id).await?;
        tracing::info!(tool = call.name, filters = 1, "deleted");
        Ok(())
    }

    fn check_filter(&self, request: &CreateRequest, query: &Query, edit: &Edit) -> Result<()> {
        if (request.apply_to_existing || !edit.create.is_empty()) && !self.tiers.has(Tier::Manage) {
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
    fn file_if_undoable(&self, receipt: Receipt) -> Option<String> {
        self.tiers.has(Tier::Manage).then(|| self.file(receipt))
    }

    fn forwarding_note(&self) -> Option<&'static str> {
        (!self.can(Capability::SeeForwarding)).then_some("Forwarding cannot be seen through this upstream: a filter may forward mail without showing it. Check in Gmail's settings.")
    }
}

impl Row {
    fn of(filter: Filter) -> Self {
        let risks = risks::of(&filter);
        let Filter {
            id,
            criteria,
            change,
            forward,
        } = filter;
        Self {
            id,
            criteria,
            add_label_ids: change.add,
            remove_label_ids: change.remove,
            forward,
            risks,
        }
    }
}

/// The search that selects what the criteria do. Each is bracketed, so none can reach outside its own field.
fn query_for(criteria: &Criteria) -> Result<Query> {
    let mut parts = Vec::new();
    for (field, text) in [
        ("from", &criteria.from),
        ("to", &criteria.to),
        ("subject", &criteria.subject),
    ] {
        if let Some(text) = text {
            parts.push(Query::under(field, text)?);
        }
    }
    if let Some(text) = &criteria.query {
        parts.push(Query::parse_not_blank(text, "query")?);
    }
    if let Some(text) = &criteria.negated_query {
        parts.push(Query::parse_not_blank(text, "negatedQuery")?.negated());
    }
    parts.extend((criteria.has_attachment == Some(true)).then(|| Query::term("has", "attachment")));
    match (criteria.size, criteria.size_comparison) {
        (Some(size), Some(way)) if (1..=i32::MAX as u32).contains(&size) => {
            parts.push(Query::term(
                if way == SizeComparison::Larger {
                    "larger"
                } else {
                    "smaller"
                },
                &size.to_string(),
            ));
        }
        (None, None) => {}
        _ => {
            return Err(Error::invalid(
                "size, a positive number of bytes, and sizeComparison come together. Give both or neither.",
            ));
        }
    }
    if parts.is_empty() {
        return Err(Error::invalid(
            "A filter needs a criterion: from, to, subject, query, negatedQuery, hasAttachment or size.",
        ));
    }
    parts.extend(
        (criteria.exclude_chats == Some(true)).then(|| Query::term("in", "chats").negated()),
    );
    Ok(parts
        .iter()
        .fold(Query::default(), |all, part| all.and(part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_criterion_stays_in_its_own_field() {
        let text = |text: &str| Some(text.to_owned());
        let criteria = Criteria {
            from: text("a@x.example OR b@x.example"),
            subject: text("Re: hi) OR (is:unread"),
            negated_query: text("a b"),
            ..Criteria::default()
        };
        let query = query_for(&criteria).unwrap();
        assert_eq!(
            query.as_str(),
            r#"from:{a@x.example b@x.example} subject:("Re:" {hi "is:unread"}) -(a b)"#
        );
        assert!(query.label_rule().predicates().is_empty());
    }
}
