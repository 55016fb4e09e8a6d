//! A change of labels, and what it does to one message.

use super::labels::checked_name;
use super::record;
use crate::distinct::distinct;
use crate::error::{Error, Result, quoted};
use crate::id::LabelId;
use crate::mail::query::Query;
use crate::reader::{LabelIndex, Reader};
use crate::upstream::{Label, LabelChange, MessageState};

/// Gmail takes 100 each way, and the record of a bulk trash needs room beside them.
const MOST_LABELS: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Edit {
    pub add: Vec<Label>,
    pub remove: Vec<Label>,
    /// Names of labels to add that do not exist yet. They are made only once the plan is approved.
    pub create: Vec<String>,
}

impl Edit {
    pub fn system(add: &[LabelId], remove: &[LabelId]) -> Self {
        let labels = |ids: &[LabelId]| ids.iter().cloned().map(Label::system).collect();
        Self {
            add: labels(add),
            remove: labels(remove),
            create: Vec::new(),
        }
    }

    /// Adds the label of that name, whether or not it exists yet.
    pub fn add_named(&mut self, labels_now: &LabelIndex, name: &str) {
        match labels_now.named(name) {
            Some(label) => self.add.push(label.clone()),
            None => self.create.push(name.to_owned()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.add.is_empty() && self.remove.is_empty() && self.create.is_empty()
    }

    pub fn adds(&self, id: &LabelId) -> bool {
        self.add.iter().any(|label| label.id == *id)
    }

    pub fn removes(&self, id: &LabelId) -> bool {
        self.remove.iter().any(|label| label.id == *id)
    }

    /// Whether it trashes or spams.
    pub fn bins(&self) -> bool {
        self.add.iter().any(|label| label.id.is_bin())
    }

    pub fn touches_a_bin(&self) -> bool {
        self.add
            .iter()
            .chain(&self.remove)
            .any(|label| label.id.is_bin())
    }

    pub fn change(&self) -> LabelChange {
        let ids = |labels: &[Label]| labels.iter().map(|label| label.id.clone()).collect();
        LabelChange {
            add: ids(&self.add),
            remove: ids(&self.remove),
        }
    }

    /// The labels whose presence beforehand decides what the edit does, and how it is undone.
    pub fn depends_on(&self) -> Vec<LabelId> {
        let LabelChange { add, remove } = self.change();
        let inbox = self.touches_a_bin().then_some(LabelId::INBOX);
        distinct(add.into_iter().chain(remove).chain(inbox).chain([
            LabelId::DRAFT,
            LabelId::TRASH,
            LabelId::SPAM,
        ]))
    }

    /// Drafts take no labels.
    pub fn alters(&self, state: &MessageState) -> bool {
        !state.has(&LabelId::DRAFT) && (!self.create.is_empty() || !self.inverse(state).is_empty())
    }

    /// A query for the messages that it alters. `None` where that is all of them, or cannot be put as a query.
    pub fn still_needed(&self) -> Option<Query> {
        // Naming Trash or Spam would widen a search to them.
        if self.is_empty()
            || !self.create.is_empty()
            || self.remove.iter().any(|label| label.id.is_bin())
        {
            return None;
        }
        let lacking = self
            .add
            .iter()
            .map(|label| search_term(label).map(Query::negated));
        lacking
            .chain(self.remove.iter().map(search_term))
            .collect::<Option<Vec<_>>>()
            .map(Query::any_of)
    }

    /// The edit that takes this one back, for one message.
    pub fn inverse(&self, before: &MessageState) -> Self {
        let mut add: Vec<_> = self
            .remove
            .iter()
            .filter(|label| before.has(&label.id))
            .cloned()
            .collect();
        let remove = self
            .add
            .iter()
            .filter(|label| !before.has(&label.id))
            .cloned()
            .collect();
        // Entering Trash or Spam costs a message its INBOX, whether by this edit or by its inverse.
        let loses_inbox = self.bins() || add.iter().any(|label| label.id.is_bin());
        if loses_inbox && before.has(&LabelId::INBOX) && !self.removes(&LabelId::INBOX) {
            add.push(Label::system(LabelId::INBOX));
        }
        Self {
            add,
            remove,
            create: Vec::new(),
        }
    }
}

/// The edit that a caller asked for by label names or ids, and the names in `remove` that are no label.
pub async fn edit_from(
    reader: &Reader<'_>,
    add: &[String],
    remove: &[String],
) -> Result<(Edit, Vec<String>)> {
    if add.is_empty() && remove.is_empty() {
        return Err(Error::invalid(
            "No label to add or remove was given. Name at least one, such as INBOX to remove.",
        ));
    }
    if add.len().max(remove.len()) > MOST_LABELS {
        return Err(Error::invalid(format!(
            "At most {MOST_LABELS} labels can be added, and as many removed, in one call."
        )));
    }
    let all_system = add
        .iter()
        .chain(remove)
        .all(|name| LabelId::system_named(name.trim()).is_some());
    let labels_now = if all_system {
        LabelIndex::default()
    } else {
        reader.labels().await?
    };
    let (mut edit, mut unknown) = (Edit::default(), Vec::new());
    for name in add {
        match labels_now.find(name) {
            Some(label) => edit.add.push(label),
            None if name
                .strip_prefix("Label_")
                .is_some_and(|rest| rest.parse::<u64>().is_ok()) =>
            {
                return Err(Error::invalid(format!(
                    "No label has the id {}. list_labels shows them all.",
                    quoted(name)
                )));
            }
            None => edit.add_named(&labels_now, &checked_name(name)?),
        }
    }
    for name in remove {
        match labels_now.find(name) {
            Some(label) => edit.remove.push(label),
            None => unknown.push(name.clone()),
        }
    }
    let mut names = std::collections::HashSet::new();
    edit.create.retain(|name| names.insert(name.to_lowercase()));
    let edit = Edit {
        add: distinct(edit.add),
        remove: distinct(edit.remove),
        ..edit
    };
    check(&edit)?;
    Ok((edit, unknown))
}

fn search_term(label: &Label) -> Option<Query> {
    let name = label.id.as_str().to_lowercase();
    match name.as_str() {
        _ if label.is_user_label() => Some(Query::term("label", &label.name)),
        "inbox" | "trash" | "spam" => Some(Query::term("in", &name)),
        "unread" | "starred" | "important" => Some(Query::term("is", &name)),
        _ => None,
    }
}

fn check(edit: &Edit) -> Result<()> {
    for label in edit.add.iter().chain(&edit.remove) {
        let fault = if [LabelId::SENT, LabelId::DRAFT, LabelId::CHAT].contains(&label.id) {
            "is set by Gmail alone"
        } else if record::is_reserved(&label.name) {
            "is part of mailwarden's record of a change"
        } else if edit.adds(&label.id) && edit.removes(&label.id) {
            "cannot be both added and removed"
        } else {
            continue;
        };
        return Err(Error::invalid(format!(
            "The label {} {fault}. Leave it out.",
            quoted(&label.name)
        )));
    }
    if [LabelId::INBOX, LabelId::TRASH, LabelId::SPAM]
        .iter()
        .filter(|place| edit.adds(place))
        .count()
        > 1
    {
        return Err(Error::invalid(
            "Only one of INBOX, TRASH and SPAM can be added at a time.",
        ));
    }
    Ok(())
}
