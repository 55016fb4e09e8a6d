//! What a query says about labels.

use super::parse::group;
use super::{Node, Query, Term};
use crate::id::LabelId;

/// The part of a query that can be held against a thread's live labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelRule {
    pub required: Vec<LabelId>,
    pub ruled_out: Vec<LabelId>,
    /// Predicates that need not hold for every hit, such as those under an OR, written `+UNREAD` or `-INBOX`.
    pub unverifiable: Vec<String>,
    pub asks_for_spam_or_trash: bool,
}

/// Labels that a term depends on.
#[derive(Clone, Debug, PartialEq)]
pub enum Mention {
    System(LabelId),
    /// In the spelling of [`label_spelling`].
    Named(String),
    AnyUserLabel,
    /// Inbox mail that is in no other tab.
    Primary,
}

/// Gmail's search does not tell case, spaces, slashes and hyphens apart in a label's name.
pub fn label_spelling(name: &str) -> String {
    name.trim().to_lowercase().replace(
        |c: char| c.is_whitespace() || matches!(c, '/' | '&' | '(' | ')'),
        "-",
    )
}

impl LabelRule {
    /// Whether one message, by itself, fits.
    pub fn admits(&self, labels: &[LabelId]) -> bool {
        self.counts(labels)
            && self.required.iter().all(|label| labels.contains(label))
            && !self.ruled_out.iter().any(|label| labels.contains(label))
    }

    /// One message has all the labels asked for, and none has one that is ruled out.
    pub fn admits_thread<'a>(&self, messages: impl Iterator<Item = &'a [LabelId]>) -> bool {
        let counted: Vec<_> = messages.filter(|labels| self.counts(labels)).collect();
        counted.iter().any(|labels| self.admits(labels))
            && !counted
                .iter()
                .any(|labels| self.ruled_out.iter().any(|label| labels.contains(label)))
    }

    /// For a source that may leave categories out of a message's labels: a category that is asked for is held against a
    /// thread only if the thread shows some category.
    pub fn as_far_as_shown<'a>(&self, messages: impl Iterator<Item = &'a [LabelId]>) -> Self {
        let is_category = |label: &LabelId| LabelId::CATEGORIES.contains(label);
        let shown = messages.flatten().any(is_category);
        Self {
            required: self
                .required
                .iter()
                .filter(|label| shown || !is_category(label))
                .cloned()
                .collect(),
            ..self.clone()
        }
    }

    /// The predicates that such a source cannot be relied on to check.
    pub fn unverifiable_without_categories(&self) -> Vec<String> {
        let categories = self
            .predicates()
            .into_iter()
            .filter(|name| name.contains("CATEGORY_") && !self.unverifiable.contains(name));
        categories
            .chain(self.unverifiable.iter().cloned())
            .collect()
    }

    /// Every label predicate of the query, in the notation of `unverifiable`.
    pub fn predicates(&self) -> Vec<String> {
        let required = self
            .required
            .iter()
            .map(|label| signed(label.as_str(), true));
        let ruled_out = self
            .ruled_out
            .iter()
            .map(|label| signed(label.as_str(), false));
        required
            .chain(ruled_out)
            .chain(self.unverifiable.iter().cloned())
            .collect()
    }

    fn counts(&self, labels: &[LabelId]) -> bool {
        // With `in:anywhere -in:trash`, a trashed reply is not asked for, so it does not rule out its thread.
        let unwanted =
            |label: &LabelId| !self.asks_for_spam_or_trash || self.ruled_out.contains(label);
        !labels.iter().any(|label| label.is_bin() && unwanted(label))
    }

    fn collect(&mut self, node: &Node, positive: bool, binding: bool) {
        match node {
            Node::Not(inner) => self.collect(inner, !positive, binding),
            Node::All(nodes) | Node::Any(nodes) => {
                let each_binds =
                    binding && (matches!(node, Node::All(_)) == positive || nodes.len() == 1);
                nodes
                    .iter()
                    .for_each(|node| self.collect(node, positive, each_binds));
            }
            Node::Term(term) => {
                self.asks_for_spam_or_trash |=
                    positive && term.operator == "in" && term.word() == "anywhere";
                match term.mention() {
                    Some((Mention::System(label), has)) => {
                        self.add(label, has == positive, binding)
                    }
                    Some((Mention::Primary, _)) => {
                        self.unverifiable.push(signed("category:primary", positive))
                    }
                    _ => {}
                }
            }
        }
    }

    fn add(&mut self, label: LabelId, wanted: bool, binding: bool) {
        // These say who wrote a message: `-in:sent` is not meant to drop every conversation with a reply.
        if [LabelId::SENT, LabelId::DRAFT, LabelId::CHAT].contains(&label) {
            return;
        }
        self.asks_for_spam_or_trash |= wanted && label.is_bin();
        let list = if wanted {
            &mut self.required
        } else {
            &mut self.ruled_out
        };
        if !binding {
            self.unverifiable.push(signed(label.as_str(), wanted));
        } else if !list.contains(&label) {
            list.push(label);
        }
    }
}

fn signed(name: &str, wanted: bool) -> String {
    format!("{}{name}", if wanted { '+' } else { '-' })
}

impl Query {
    pub fn label_rule(&self) -> LabelRule {
        let mut rule = LabelRule::default();
        self.clauses
            .iter()
            .for_each(|clause| rule.collect(clause, true, true));
        rule
    }

    /// The query without its `in:inbox`, which nothing in Spam could match.
    pub fn outside_the_inbox(&self) -> Self {
        let is_inbox = |node: &Node| matches!(node, Node::Term(term) if term.mention() == Some((Mention::System(LabelId::INBOX), true)));
        if !self.clauses.iter().any(is_inbox) {
            return self.clone();
        }
        group(
            self.clauses
                .iter()
                .filter(|node| !is_inbox(node))
                .cloned()
                .collect(),
            Node::All,
        )
        .map(Self::of)
        .unwrap_or_default()
    }

    /// What is sure to match still, after a change of labels. `breaks(mention, has)` says whether the change can make
    /// it untrue that a message has (or, with `false`, lacks) that label. `None` when no match is at risk; a blank
    /// query when none is safe.
    pub fn surviving(&self, breaks: &dyn Fn(&Mention, bool) -> bool) -> Option<Self> {
        let mut at_risk = false;
        let left = Node::All(self.clauses.clone()).without(true, breaks, &mut at_risk);
        at_risk.then(|| left.map(Self::of).unwrap_or_default())
    }
}

impl Node {
    /// The node with each breakable term taken at its worst. `None` is false where `positive`, and true where not.
    fn without(
        &self,
        positive: bool,
        breaks: &dyn Fn(&Mention, bool) -> bool,
        at_risk: &mut bool,
    ) -> Option<Self> {
        match self {
            Self::Term(term) => {
                let broken = term
                    .mention()
                    .is_some_and(|(mention, has)| breaks(&mention, has == positive));
                *at_risk |= broken;
                (!broken).then(|| self.clone())
            }
            Self::Not(inner) => inner
                .without(!positive, breaks, at_risk)
                .map(|inner| Self::Not(Box::new(inner))),
            Self::All(nodes) | Self::Any(nodes) => {
                let is_all = matches!(self, Self::All(_));
                let left: Vec<_> = nodes
                    .iter()
                    .filter_map(|node| node.without(positive, breaks, at_risk))
                    .collect();
                let needs_each = is_all == positive;
                if needs_each && left.len() < nodes.len() {
                    return None;
                }
                group(left, if is_all { Self::All } else { Self::Any })
            }
        }
    }
}

impl Term {
    /// The label that this term is about, and whether it asks for its presence.
    fn mention(&self) -> Option<(Mention, bool)> {
        let word = self.word();
        let system = |label| Mention::System(label);
        Some(match (self.operator.as_str(), word.as_str()) {
            ("in", "anywhere") => return None,
            ("is" | "in" | "label", "read") => (system(LabelId::UNREAD), false),
            ("is", "unstarred") => (system(LabelId::STARRED), false),
            ("is", "unimportant") => (system(LabelId::IMPORTANT), false),
            ("is" | "in" | "label", "drafts") => (system(LabelId::DRAFT), true),
            ("is" | "in" | "label", "chats") => (system(LabelId::CHAT), true),
            ("is" | "in" | "label" | "l", name) => (
                LabelId::system_named(name)
                    .map_or_else(|| Mention::Named(label_spelling(name)), system),
                true,
            ),
            ("category", "primary") => (Mention::Primary, true),
            ("category", name) => (
                system(LabelId::system_named(&format!("CATEGORY_{name}"))?),
                true,
            ),
            ("has", "userlabels") => (Mention::AnyUserLabel, true),
            ("has", "nouserlabels") => (Mention::AnyUserLabel, false),
            ("has", star)
                if [
                    "-star",
                    "-bang",
                    "-guillemet",
                    "-check",
                    "-info",
                    "-question",
                ]
                .iter()
                .any(|end| star.ends_with(end)) =>
            {
                (
                    Mention::Named(label_spelling(LabelId::STARRED.as_str())),
                    true,
                )
            }
            _ => return None,
        })
    }
}
