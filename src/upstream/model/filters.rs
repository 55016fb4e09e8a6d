//! Filters.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::LabelChange;
use crate::id::{FilterId, LabelId};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Criteria {
    #[schemars(length(min = 1))]
    pub from: Option<String>,
    #[schemars(length(min = 1))]
    pub to: Option<String>,
    #[schemars(length(min = 1))]
    pub subject: Option<String>,
    /// Gmail search syntax.
    #[schemars(length(min = 1))]
    pub query: Option<String>,
    /// Mail that matches this is left out.
    #[schemars(length(min = 1))]
    pub negated_query: Option<String>,
    pub has_attachment: Option<bool>,
    pub exclude_chats: Option<bool>,
    /// Bytes; needs sizeComparison.
    pub size: Option<u32>,
    pub size_comparison: Option<SizeComparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SizeComparison {
    Smaller,
    Larger,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub id: FilterId,
    pub criteria: Criteria,
    pub change: LabelChange,
    /// Only ever read: nothing that makes a filter takes one.
    pub forward: Option<String>,
}

impl Filter {
    /// Whether it does just that, however Gmail has ordered the labels or spelled what is unset.
    pub fn is(&self, criteria: &Criteria, change: &LabelChange) -> bool {
        let plain = |criteria: &Criteria| Criteria {
            has_attachment: criteria.has_attachment.filter(|on| *on),
            exclude_chats: criteria.exclude_chats.filter(|on| *on),
            ..criteria.clone()
        };
        let same =
            |a: &[LabelId], b: &[LabelId]| a.iter().collect::<HashSet<_>>() == b.iter().collect();
        self.forward.is_none()
            && plain(&self.criteria) == plain(criteria)
            && same(&self.change.add, &change.add)
            && same(&self.change.remove, &change.remove)
    }
}
