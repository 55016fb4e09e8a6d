//! Parses Gmail's search syntax.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::failure::{Failure, Outcome};
use super::index::{Field, single_spaced};
use super::labels::{INBOX, LabelKey, Labels, SPAM, TRASH};
use super::{DAY, Demo, HOUR};

const MAX_DEPTH: usize = 64;
/// Spelt as a rule, so that no time zone database is needed.
const PACIFIC: &str = "PST8PDT,M3.2.0,M11.1.0";
const ANY_FIELD: &[Field] = &[
    Field::From,
    Field::To,
    Field::Subject,
    Field::Filename,
    Field::Body,
];
const NOTHING: Query = Query::Any(Vec::new());

#[derive(Debug)]
pub enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    Label(LabelKey),
    Anywhere,
    /// True of all mail, unless the inbox's tabs are turned off.
    HasTabs,
    HasUserLabel,
    HasAttachment,
    /// Epoch milliseconds.
    Since(i64),
    Larger(usize),
    Words {
        fields: &'static [Field],
        words: String,
        /// Numbers the query's `Words` from 0, so that a search can cache what each finds.
        term: usize,
    },
}

impl Query {
    pub fn parse(text: &str, labels: &Labels) -> Outcome<Self> {
        let mut parser = Parser {
            rest: text,
            labels,
            terms: 0,
        };
        Ok(Self::All(parser.group(None, None, 0)?))
    }

    pub fn names_spam_or_trash(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::names_spam_or_trash),
            other => matches!(other, Self::Anywhere | Self::Label(SPAM | TRASH)),
        }
    }

    fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

struct Parser<'a> {
    rest: &'a str,
    labels: &'a Labels,
    terms: usize,
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "(){}\"".contains(c)
}

impl<'a> Parser<'a> {
    /// `operator` is the one that the group belongs to, as in `from:(ann OR bob)`.
    fn group(
        &mut self,
        operator: Option<&str>,
        closer: Option<char>,
        depth: usize,
    ) -> Outcome<Vec<Query>> {
        let mut choices: Vec<Vec<Query>> = Vec::new();
        let mut after_or = false;
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() {
                break;
            }
            if let Some(closer) = closer
                && self.eat(closer)
            {
                break;
            }
            // Gmail passes over stray brackets and signs.
            if self.eat(')') || self.eat('}') || self.eat_keyword("AND") || self.eat_keyword("-") {
                continue;
            }
            if self.eat_keyword("OR") || self.eat_keyword("|") {
                after_or = true;
                continue;
            }
            let operand = self.operand(operator, depth)?;
            match choices.last_mut() {
                Some(choice) if after_or => choice.push(operand),
                _ => choices.push(vec![operand]),
            }
            after_or = false;
        }
        let query = |mut choice: Vec<Query>| {
            if choice.len() == 1 {
                choice.remove(0)
            } else {
                Query::Any(choice)
            }
        };
        Ok(choices.into_iter().map(query).collect())
    }

    fn operand(&mut self, operator: Option<&str>, depth: usize) -> Outcome<Query> {
        if depth > MAX_DEPTH {
            return Err(Failure::invalid("Invalid query"));
        }
        if self.eat('-') {
            return self.operand(operator, depth + 1).map(Query::negated);
        }
        if self.eat('(') {
            return self.group(operator, Some(')'), depth + 1).map(Query::All);
        }
        if self.eat('{') {
            return self.group(operator, Some('}'), depth + 1).map(Query::Any);
        }
        if self.eat('"') {
            let (phrase, rest) = self.rest.split_once('"').unwrap_or((self.rest, ""));
            self.rest = rest;
            return Ok(self.term(operator, phrase));
        }
        let (word, rest) = self.next_word();
        if operator.is_none()
            && let Some((name, _)) = word.split_once(':')
        {
            self.rest = self.rest.get(name.len() + 1..).unwrap_or_default();
            return self.operand(Some(&name.to_lowercase()), depth + 1);
        }
        self.rest = rest;
        Ok(self.term(operator, word))
    }

    fn next_word(&self) -> (&'a str, &'a str) {
        self.rest
            .split_at(self.rest.find(ends_word).unwrap_or(self.rest.len()))
    }

    /// Moves past `mark` if it comes next.
    fn eat(&mut self, mark: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(mark) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Moves past `keyword` if it is the next word.
    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let (word, rest) = self.next_word();
        let negates_group = word == "-" && rest.starts_with(['(', '{', '"']);
        if word != keyword || negates_group {
            return false;
        }
        self.rest = rest;
        true
    }

    fn term(&mut self, operator: Option<&str>, value: &str) -> Query {
        let value = single_spaced(value).to_lowercase();
        let Some(operator) = operator else {
            return self.words(ANY_FIELD, &value);
        };
        let person = if value == "me" { Demo::ADDRESS } else { &value };
        let understood = match operator {
            "from" => Some(self.words(&[Field::From], person)),
            "to" | "deliveredto" => Some(self.words(&[Field::To], person)),
            "cc" => Some(self.words(&[Field::Cc], person)),
            "bcc" => Some(self.words(&[Field::Bcc], person)),
            "subject" => Some(self.words(&[Field::Subject], &value)),
            "list" => Some(self.words(&[Field::List], &value.replace('@', "."))),
            "filename" => Some(self.words(&[Field::Filename], &value)),
            "rfc822msgid" => Some(self.words(&[Field::MessageId], &value)),
            "in" | "is" | "label" => Some(self.place(&value)),
            "category" => Some(self.category(&value)),
            "has" => Some(self.has(&value)),
            "after" | "newer" => instant(&value).map(Query::Since),
            "before" | "older" => instant(&value).map(|time| Query::Since(time).negated()),
            "newer_than" => ago(&value).map(Query::Since),
            "older_than" => ago(&value).map(|time| Query::Since(time).negated()),
            "larger" | "size" => size(&value).map(Query::Larger),
            "smaller" => size(&value).map(|size| Query::Larger(size.saturating_sub(1)).negated()),
            _ => None,
        };
        // Gmail searches for a term that it does not understand as if it were text.
        understood.unwrap_or_else(|| self.words(ANY_FIELD, &format!("{operator}:{value}")))
    }

    fn words(&mut self, fields: &'static [Field], words: &str) -> Query {
        self.terms += 1;
        Query::Words {
            fields,
            words: words.trim_start_matches(['+', '*']).into(),
            term: self.terms - 1,
        }
    }

    fn label(&self, name: &str) -> Query {
        self.labels.by_name(name).map_or(NOTHING, Query::Label)
    }

    fn place(&self, name: &str) -> Query {
        match name {
            "anywhere" => Query::Anywhere,
            "read" => self.label("unread").negated(),
            "unstarred" => self.label("starred").negated(),
            "drafts" => self.label("draft"),
            "chats" => self.label("chat"),
            "archive" if self.labels.by_name(name).is_none() => Query::Label(INBOX).negated(),
            _ => self.label(name),
        }
    }

    fn category(&self, name: &str) -> Query {
        if name != "primary" {
            return self.label(&format!("category_{name}"));
        }
        let other_tabs =
            ["social", "promotions", "updates", "forums"].map(|tab| self.category(tab));
        Query::All(vec![
            Query::HasTabs,
            Query::Label(INBOX),
            Query::Any(other_tabs.into()).negated(),
        ])
    }

    fn has(&self, what: &str) -> Query {
        match what {
            "attachment" => Query::HasAttachment,
            "userlabels" => Query::HasUserLabel,
            "nouserlabels" => Query::HasUserLabel.negated(),
            "yellow-star" => self.label("starred"),
            _ => NOTHING,
        }
    }
}

/// Reads epoch seconds, or a date as midnight Pacific time.
fn instant(value: &str) -> Option<i64> {
    if let Ok(seconds) = value.parse::<i64>() {
        return seconds.checked_mul(1000);
    }
    let numbers: Vec<i16> = value
        .split(['/', '-'])
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    let (&[year @ (1000..), month, day] | &[month, day, year]) = numbers.as_slice() else {
        return None;
    };
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    let midnight = TimeZone::posix(PACIFIC)
        .ok()?
        .to_timestamp(date.at(0, 0, 0, 0))
        .ok()?;
    Some(midnight.as_millisecond())
}

/// A number followed by one of `units`.
fn scaled(value: &str, units: &[(&str, i64)]) -> Option<i64> {
    for (unit, scale) in units {
        if let Some(digits) = value.strip_suffix(unit)
            && let Ok(number) = digits.parse::<u32>()
        {
            return i64::from(number).checked_mul(*scale);
        }
    }
    None
}

fn ago(value: &str) -> Option<i64> {
    let span = scaled(
        value,
        &[("h", HOUR), ("d", DAY), ("m", 30 * DAY), ("y", 365 * DAY)],
    )?;
    Some(Timestamp::now().as_millisecond() - span)
}

fn size(value: &str) -> Option<usize> {
    let units = [("", 1), ("k", 1 << 10), ("m", 1 << 20)];
    let bytes = scaled(value.trim_end_matches('b'), &units)?;
    bytes.try_into().ok()
}
