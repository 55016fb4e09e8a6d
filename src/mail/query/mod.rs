//! Gmail's search syntax, read far enough to combine queries safely and to see what they say about labels.

mod labels;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

use jiff::Timestamp;

pub use self::labels::{Mention, label_spelling};
use crate::error::{Error, Result};

const LONGEST: usize = 8_000;

/// A query whose quotes and brackets all close, so that a term added to it stays a term of its own.
#[derive(Clone, Debug, Default)]
pub struct Query {
    text: String,
    /// All of these have to hold.
    clauses: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Term(Term),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
}

#[derive(Clone, Debug, PartialEq)]
struct Term {
    /// Lower case; empty for a bare word or phrase.
    operator: String,
    /// As typed, with its quotes.
    value: String,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > LONGEST {
            return Err(Error::invalid(format!(
                "The query is longer than {LONGEST} bytes. Split it into several."
            )));
        }
        parse::query(text)
    }

    /// For a query that selects mail to change or to spare, where a blank one would select everything.
    pub fn parse_not_blank(text: &str, argument: &str) -> Result<Self> {
        let query = Self::parse(text)?;
        if query.is_blank() {
            return Err(Error::invalid(format!(
                "{argument} has no search term. Give one, such as in:inbox."
            )));
        }
        Ok(query)
    }

    /// One `operator:value` term, in which `value` can only be text.
    pub fn term(operator: &str, value: &str) -> Self {
        let plain =
            |c: char| c.is_alphanumeric() || matches!(c, '@' | '.' | '_' | '+' | '-' | '=' | '/');
        let value = if value.starts_with(char::is_alphanumeric) && value.chars().all(plain) {
            value.to_owned()
        } else {
            // Gmail has no way to escape a quote, and ignores punctuation in a phrase.
            format!(
                "\"{}\"",
                value.replace(
                    |c: char| c == '"' || c == '“' || c == '”' || c.is_control(),
                    " "
                )
            )
        };
        Self::of(Node::Term(Term {
            operator: operator.to_owned(),
            value,
        }))
    }

    /// Epoch seconds, because Gmail reads a date as midnight Pacific time.
    pub fn after(moment: Timestamp) -> Self {
        Self::term("after", &moment.as_second().max(0).to_string())
    }

    pub fn before(moment: Timestamp) -> Self {
        Self::term("before", &moment.as_second().max(1).to_string())
    }

    /// Mail received from `first` to `last`, with a margin that makes it right whether or not Gmail includes the ends.
    pub fn spanning(first: Timestamp, last: Timestamp) -> Self {
        let shifted = |moment: Timestamp, by: i64| {
            Timestamp::from_second(moment.as_second() + by).unwrap_or(moment)
        };
        let until = Self::before(shifted(last, 2));
        if first.as_second() > 1 {
            Self::after(shifted(first, -1)).and(&until)
        } else {
            until
        }
    }

    pub fn any_of(queries: impl IntoIterator<Item = Self>) -> Self {
        Self::of(Node::Any(
            queries
                .into_iter()
                .map(|query| Node::All(query.clauses))
                .collect(),
        ))
    }

    pub fn negated(self) -> Self {
        Self::of(Node::Not(Box::new(Node::All(self.clauses))))
    }

    pub fn and(&self, other: &Self) -> Self {
        if self.is_blank() || other.is_blank() {
            return if self.is_blank() {
                other.clone()
            } else {
                self.clone()
            };
        }
        Self {
            text: format!("{} {}", self.bracketed(), other.bracketed()),
            clauses: [self.clauses.as_slice(), &other.clauses].concat(),
        }
    }

    /// The words and structure of `text` under one operator, as in `from:(a OR b)`. An operator inside it is only a word.
    pub fn under(operator: &str, text: &str) -> Result<Self> {
        let inner = Node::All(Self::parse_not_blank(text, operator)?.clauses).into_words();
        Self::parse(&format!("{operator}:{inner}"))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_blank(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Whether it asks for something, rather than only ruling things out.
    pub fn narrows(&self) -> bool {
        let narrows = |term: &Term| !(term.operator == "in" && term.word() == "anywhere");
        self.clauses
            .iter()
            .any(|clause| clause.needs(&narrows, true))
    }

    /// Whether every match has to have some sender, recipient, list or word, and not merely a state, size or age.
    pub fn is_specific(&self) -> bool {
        const EVERYONE: [&str; 9] = [
            "me",
            "com",
            "net",
            "org",
            "the",
            "gmail.com",
            "outlook.com",
            "hotmail.com",
            "yahoo.com",
        ];
        let specific = |term: &Term| {
            let word = term.word();
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            matches!(
                term.operator.as_str(),
                "" | "from" | "to" | "cc" | "bcc" | "deliveredto" | "subject" | "list" | "filename"
            ) && word.len() > 1
                && !EVERYONE.contains(&word)
        };
        self.clauses
            .iter()
            .any(|clause| clause.needs(&specific, true))
    }

    /// The values of the terms that are not negated, in lower case.
    pub fn words_asked_for(&self) -> Vec<String> {
        let mut words = Vec::new();
        let mut open: Vec<_> = self
            .clauses
            .iter()
            .rev()
            .map(|clause| (clause, true))
            .collect();
        while let Some((node, positive)) = open.pop() {
            match node {
                Node::Term(term) => words.extend(positive.then(|| term.word())),
                Node::Not(inner) => open.push((inner, !positive)),
                Node::All(nodes) | Node::Any(nodes) => {
                    open.extend(nodes.iter().rev().map(|node| (node, positive)))
                }
            }
        }
        words
    }

    fn of(node: Node) -> Self {
        Self {
            text: node.to_string(),
            clauses: vec![node],
        }
    }

    /// Goes by the text, because an OR with nothing before it is not in the tree and would still take a neighbour.
    fn bracketed(&self) -> String {
        let has_or = self.text.contains('|')
            || self
                .text
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| word == "OR");
        if has_or {
            format!("({})", self.text)
        } else {
            self.text.clone()
        }
    }
}

impl Node {
    fn into_words(self) -> Self {
        match self {
            Self::Term(term) if term.operator.is_empty() && !term.value.contains(':') => {
                Self::Term(term)
            }
            Self::Term(_) => Self::Term(Term {
                operator: String::new(),
                value: format!("\"{}\"", self.to_string().replace('"', "")),
            }),
            Self::Not(inner) => Self::Not(Box::new(inner.into_words())),
            Self::All(nodes) => Self::All(nodes.into_iter().map(Self::into_words).collect()),
            Self::Any(nodes) => Self::Any(nodes.into_iter().map(Self::into_words).collect()),
        }
    }

    /// Whether every match has to satisfy some term of the given sort.
    fn needs(&self, sort: &dyn Fn(&Term) -> bool, positive: bool) -> bool {
        match self {
            Self::Term(term) => positive && sort(term),
            Self::Not(inner) => inner.needs(sort, !positive),
            Self::All(nodes) | Self::Any(nodes) if matches!(self, Self::All(_)) == positive => {
                nodes.iter().any(|node| node.needs(sort, positive))
            }
            Self::All(nodes) | Self::Any(nodes) => {
                nodes.iter().all(|node| node.needs(sort, positive))
            }
        }
    }
}

impl Term {
    fn word(&self) -> String {
        self.value.trim_matches('"').to_lowercase()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Term(Term { operator, value }) if operator.is_empty() => f.write_str(value),
            Self::Term(Term { operator, value }) => write!(f, "{operator}:{value}"),
            Self::Not(inner) => write!(f, "-{inner}"),
            Self::All(nodes) | Self::Any(nodes) => {
                let parts: Vec<_> = nodes.iter().map(Self::to_string).collect();
                match (parts.as_slice(), self) {
                    ([only], _) if !only.starts_with('-') => f.write_str(only),
                    (_, Self::All(_)) => write!(f, "({})", parts.join(" ")),
                    _ => write!(f, "{{{}}}", parts.join(" ")),
                }
            }
        }
    }
}
