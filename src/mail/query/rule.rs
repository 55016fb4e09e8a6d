//! The part of a query that a search holds against live labels, since Gmail's index can be out of date.

use super::Query;
use super::tree::{Node, Polarity, Term};
use super::vocabulary::{Mention, Tie};
use crate::id::LabelId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelRule {
    pub required: Vec<LabelId>,
    pub ruled_out: Vec<LabelId>,
    /// Predicates that need not hold for every hit, such as those under an OR, written `+UNREAD` or `-INBOX`.
    pub unverifiable: Vec<String>,
    pub asks_for_spam_or_trash: bool,
}

/// Whether a term has to hold for every hit.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    EveryHit,
    SomeHits,
}

impl Query {
    pub fn label_rule(&self) -> LabelRule {
        let mut rule = LabelRule::default();
        for clause in &self.clauses {
            rule.add_node(clause, Polarity::Positive, Reach::EveryHit);
        }
        rule
    }
}

impl LabelRule {
    /// Whether one message, by itself, fits.
    pub fn admits(&self, labels: &[LabelId]) -> bool {
        self.counts(labels)
            && self.required.iter().all(|label| labels.contains(label))
            && !self.rules_out(labels)
    }

    /// One message has all the labels asked for, and none has one that is ruled out.
    pub fn admits_thread<'a>(&self, messages: impl Iterator<Item = &'a [LabelId]>) -> bool {
        let counted: Vec<_> = messages.filter(|labels| self.counts(labels)).collect();
        counted.iter().any(|labels| self.admits(labels))
            && !counted.iter().any(|labels| self.rules_out(labels))
    }

    /// For a source that may leave categories out of a message's labels: a category that is asked for is held against a
    /// thread only if the thread shows some category.
    pub fn as_far_as_shown<'a>(&self, messages: impl Iterator<Item = &'a [LabelId]>) -> Self {
        let is_category = |label: &LabelId| LabelId::CATEGORIES.contains(label);
        let mut rule = self.clone();
        if !messages.flatten().any(is_category) {
            rule.required.retain(|label| !is_category(label));
        }
        rule
    }

    /// The predicates that such a source cannot be relied on to check.
    pub fn unverifiable_without_categories(&self) -> Vec<String> {
        let mut predicates = self.predicates();
        predicates.retain(|name| name.contains("CATEGORY_") && !self.unverifiable.contains(name));
        predicates.extend(self.unverifiable.iter().cloned());
        predicates
    }

    /// Every label predicate of the query, in the notation of `unverifiable`.
    pub fn predicates(&self) -> Vec<String> {
        let required = self.required.iter().map(|label| format!("+{label}"));
        let ruled_out = self.ruled_out.iter().map(|label| format!("-{label}"));
        required
            .chain(ruled_out)
            .chain(self.unverifiable.iter().cloned())
            .collect()
    }

    fn rules_out(&self, labels: &[LabelId]) -> bool {
        self.ruled_out.iter().any(|label| labels.contains(label))
    }

    /// A message in Spam or Trash counts only if it is asked for. With `in:anywhere -in:trash`, a trashed reply is not,
    /// so it does not rule out its thread.
    fn counts(&self, labels: &[LabelId]) -> bool {
        let is_asked_for =
            |label: &LabelId| self.asks_for_spam_or_trash && !self.ruled_out.contains(label);
        labels
            .iter()
            .all(|label| !label.is_bin() || is_asked_for(label))
    }

    fn add_node(&mut self, node: &Node, polarity: Polarity, reach: Reach) {
        match node {
            Node::Term(term) => self.add_term(term, polarity, reach),
            Node::Not(inner) => self.add_node(inner, polarity.flipped(), reach),
            Node::All(nodes) | Node::Any(nodes) => {
                let each_binds = node.is_conjunction(polarity) || nodes.len() == 1;
                let reach = if each_binds { reach } else { Reach::SomeHits };
                for node in nodes {
                    self.add_node(node, polarity, reach);
                }
            }
        }
    }

    fn add_term(&mut self, term: &Term, polarity: Polarity, reach: Reach) {
        match term.tie() {
            Some(Tie::Anywhere) if polarity == Polarity::Positive => {
                self.asks_for_spam_or_trash = true;
            }
            Some(Tie::Has(Mention::System(label))) => self.add_label(label, polarity, reach),
            Some(Tie::Lacks(Mention::System(label))) => {
                self.add_label(label, polarity.flipped(), reach);
            }
            Some(Tie::Has(Mention::Primary)) => {
                self.unverifiable.push(signed("category:primary", polarity));
            }
            _ => {}
        }
    }

    fn add_label(&mut self, label: LabelId, polarity: Polarity, reach: Reach) {
        // These say who wrote a message: `-in:sent` is not meant to drop every conversation with a reply.
        if [LabelId::SENT, LabelId::DRAFT, LabelId::CHAT].contains(&label) {
            return;
        }
        if polarity == Polarity::Positive && label.is_bin() {
            self.asks_for_spam_or_trash = true;
        }
        if reach == Reach::SomeHits {
            self.unverifiable.push(signed(label.as_str(), polarity));
            return;
        }
        let list = match polarity {
            Polarity::Positive => &mut self.required,
            Polarity::Negative => &mut self.ruled_out,
        };
        if !list.contains(&label) {
            list.push(label);
        }
    }
}

fn signed(name: &str, polarity: Polarity) -> String {
    match polarity {
        Polarity::Positive => format!("+{name}"),
        Polarity::Negative => format!("-{name}"),
    }
}
