//! A query as a tree of terms, and the way back to text.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Term(Term),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// Lower case; empty for a bare word or phrase.
    pub operator: String,
    /// As typed, with its quotes.
    pub value: String,
    /// What Gmail is sent in its place, where it would read the term otherwise than it is meant.
    pub sent_as: Option<String>,
}

/// Whether a node stands under an even or an odd number of negations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    Positive,
    Negative,
}

impl Polarity {
    pub fn flipped(self) -> Self {
        match self {
            Self::Positive => Self::Negative,
            Self::Negative => Self::Positive,
        }
    }
}

impl Node {
    /// `None` for no nodes, and a single one as it is.
    pub fn group(mut nodes: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Option<Self> {
        if nodes.len() > 1 {
            Some(join(nodes))
        } else {
            nodes.pop()
        }
    }

    /// Two negations cancel, since nothing says that Gmail reads `--a`.
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// Whether every member of this group binds. Under a negation that is so of an OR, and not of an AND.
    pub fn is_conjunction(&self, polarity: Polarity) -> bool {
        match polarity {
            Polarity::Positive => matches!(self, Self::All(_)),
            Polarity::Negative => matches!(self, Self::Any(_)),
        }
    }

    pub fn collect_terms<'a>(&'a self, polarity: Polarity, terms: &mut Vec<(&'a Term, Polarity)>) {
        match self {
            Self::Term(term) => terms.push((term, polarity)),
            Self::Not(inner) => inner.collect_terms(polarity.flipped(), terms),
            Self::All(nodes) | Self::Any(nodes) => {
                for node in nodes {
                    node.collect_terms(polarity, terms);
                }
            }
        }
    }

    pub fn map_terms(&self, replace: &mut dyn FnMut(&Term) -> Self) -> Self {
        let mut map_each =
            |nodes: &[Self]| nodes.iter().map(|node| node.map_terms(replace)).collect();
        match self {
            Self::All(nodes) => Self::All(map_each(nodes)),
            Self::Any(nodes) => Self::Any(map_each(nodes)),
            Self::Not(inner) => inner.map_terms(replace).negated(),
            Self::Term(term) => replace(term),
        }
    }

    /// Whether every match has to satisfy some term that passes `test`.
    pub fn needs(&self, test: &dyn Fn(&Term) -> bool, polarity: Polarity) -> bool {
        match self {
            Self::Term(term) => polarity == Polarity::Positive && test(term),
            Self::Not(inner) => inner.needs(test, polarity.flipped()),
            Self::All(nodes) | Self::Any(nodes) => {
                if self.is_conjunction(polarity) {
                    nodes.iter().any(|node| node.needs(test, polarity))
                } else {
                    nodes.iter().all(|node| node.needs(test, polarity))
                }
            }
        }
    }

    /// The node with the terms that `is_dropped` picks taken as false where they are positive, and as true where they
    /// are negative. `None` when that settles the whole node, in the same way.
    pub fn without(
        &self,
        is_dropped: &dyn Fn(&Term, Polarity) -> bool,
        polarity: Polarity,
    ) -> Option<Self> {
        let (nodes, join): (_, fn(_) -> _) = match self {
            Self::Term(term) if is_dropped(term, polarity) => return None,
            Self::Term(_) => return Some(self.clone()),
            Self::Not(inner) => {
                return Some(inner.without(is_dropped, polarity.flipped())?.negated());
            }
            Self::All(nodes) => (nodes, Self::All),
            Self::Any(nodes) => (nodes, Self::Any),
        };
        let left: Vec<_> = nodes
            .iter()
            .filter_map(|node| node.without(is_dropped, polarity))
            .collect();
        if self.is_conjunction(polarity) && left.len() < nodes.len() {
            return None;
        }
        Self::group(left, join)
    }
}

impl Term {
    pub fn new(operator: &str, value: impl Into<String>) -> Self {
        Self {
            operator: operator.to_owned(),
            value: value.into(),
            sent_as: None,
        }
    }

    /// A term whose value can only be text.
    pub fn literal(operator: &str, value: &str) -> Self {
        let is_plain =
            |c: char| c.is_alphanumeric() || matches!(c, '@' | '.' | '_' | '+' | '-' | '=' | '/');
        if value.starts_with(char::is_alphanumeric) && value.chars().all(is_plain) {
            return Self::new(operator, value);
        }
        // Gmail has no way to escape a quote, and ignores punctuation in a phrase.
        let phrase = value.replace(cannot_be_quoted, " ");
        Self::new(operator, format!("\"{phrase}\""))
    }

    pub fn sent_as(&self, text: String) -> Self {
        Self {
            sent_as: Some(text),
            ..self.clone()
        }
    }

    /// The value without its quotes, in lower case.
    pub fn word(&self) -> String {
        self.value.trim_matches('"').to_lowercase()
    }

    /// The same text, with no meaning as an operator.
    pub fn as_word(&self) -> Self {
        if self.operator.is_empty() && !self.value.contains(':') {
            return self.clone();
        }
        Self::new("", format!("\"{}\"", self.to_string().replace('"', "")))
    }
}

pub fn cannot_be_quoted(c: char) -> bool {
    matches!(c, '"' | '“' | '”') || c.is_control()
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sent_as {
            Some(text) => f.write_str(text),
            None if self.operator.is_empty() => f.write_str(&self.value),
            None => write!(f, "{}:{}", self.operator, self.value),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = match self {
            Self::Term(term) => return term.fmt(f),
            Self::Not(inner) => return write!(f, "-{inner}"),
            Self::All(nodes) | Self::Any(nodes) => nodes,
        };
        let parts: Vec<_> = nodes.iter().map(Self::to_string).collect();
        match (parts.as_slice(), self) {
            ([only], _) if !only.starts_with('-') => f.write_str(only),
            (_, Self::All(_)) => write!(f, "({})", parts.join(" ")),
            _ => write!(f, "{{{}}}", parts.join(" ")),
        }
    }
}
