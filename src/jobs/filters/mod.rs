//! A filter as results show it.

mod criteria;
mod risks;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

pub use self::criteria::query_for;
use self::risks::Risk;
use crate::id::{FilterId, LabelId};
use crate::upstream::{Criteria, Filter};

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    id: FilterId,
    criteria: Criteria,
    add_label_ids: Vec<LabelId>,
    remove_label_ids: Vec<LabelId>,
    /// Where a filter that was made elsewhere forwards to.
    forward: Option<String>,
    risks: Vec<Risk>,
}

impl Row {
    pub fn of(filter: Filter) -> Self {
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
