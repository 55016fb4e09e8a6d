//! A rule of the owner's file: a plan of one step that the sweep runs.

use serde::Deserialize;

use super::environment::choose;
use crate::error::quoted;

/// The name becomes part of a label's, which Gmail limits.
const MAX_NAME_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Unique, and only of `a-z`, `0-9` and `-`.
    pub name: String,
    pub query: String,
    pub except_threads_matching: Option<String>,
    /// At least one, and none twice.
    pub actions: Vec<RuleAction>,
    /// Present exactly when `actions` has `Label` or `Unlabel`, of which it never has both.
    pub label: Option<String>,
    /// How many of the newest matching conversations are spared.
    pub keep_newest: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum RuleAction {
    Archive,
    Read,
    Star,
    Trash,
    Label,
    Unlabel,
}

impl TryFrom<String> for RuleAction {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        let words = [
            ("archive", Self::Archive),
            ("read", Self::Read),
            ("star", Self::Star),
            ("trash", Self::Trash),
            ("label", Self::Label),
            ("unlabel", Self::Unlabel),
        ];
        choose(&word, &words)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct RuleName(pub String);

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if (1..=MAX_NAME_CHARS).contains(&name.len()) && name.chars().all(is_allowed) {
            return Ok(Self(name));
        }
        Err(format!(
            "{} cannot be a rule's name. Use 1 to {MAX_NAME_CHARS} lower-case letters, digits and hyphens",
            quoted(&name)
        ))
    }
}

impl Rule {
    /// Why the actions and the label do not go together, if they do not.
    pub(super) fn mismatch(&self) -> Option<&'static str> {
        let labels = self.actions.contains(&RuleAction::Label);
        let unlabels = self.actions.contains(&RuleAction::Unlabel);
        if self.actions.is_empty() {
            Some("has no actions. Give it at least one")
        } else if labels && unlabels {
            Some("would both add and remove its label. Make two rules of it")
        } else if (labels || unlabels) && self.label.is_none() {
            Some("has an action that needs a label. Add label = \"NAME\"")
        } else if !labels && !unlabels && self.label.is_some() {
            Some("has a label that no action uses. Add \"label\" or \"unlabel\" to its actions")
        } else {
            None
        }
    }
}
