//! Reads `Authentication-Results` (RFC 8601), in whose comments and quotes Gmail repeats the sender's own text.

use crate::mail::lexer::{self, Token};
use crate::mail::part::Headers;

/// One clause, such as `dkim=pass header.i=@example.com`.
pub struct Check {
    pub method: String,
    pub result: String,
    properties: Vec<(String, String)>,
}

impl Check {
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties
            .iter()
            .find(|(found, _)| found == name)
            .map(|(_, value)| value.as_str())
    }

    /// The domain that the result is about.
    pub fn domain(&self) -> Option<&str> {
        let identity = match self.method.as_str() {
            "dmarc" => self.property("header.from"),
            "dkim" => self
                .property("header.d")
                .or_else(|| self.property("header.i")),
            "spf" => self.property("smtp.mailfrom"),
            _ => None,
        };
        identity?.rsplit('@').next()
    }

    fn parse(clause: &[Token<'_>]) -> Option<Self> {
        let mut pairs = words(clause).filter_map(name_and_value);
        let (method, result) = pairs.next()?;
        Some(Self {
            method,
            result: result.to_ascii_lowercase(),
            properties: pairs.collect(),
        })
    }
}

/// The checks in the topmost header, if that is Gmail's. Any other could have come with the message.
pub fn of_gmail(headers: &Headers) -> Vec<Check> {
    let tokens = lexer::tokens(headers.get("Authentication-Results").unwrap_or_default());
    let mut clauses = tokens.split(|token| *token == Token::Special(";"));
    let server = clauses.next().and_then(|clause| words(clause).next());
    if !matches!(server, Some([Token::Atom(name)]) if name.eq_ignore_ascii_case("mx.google.com")) {
        return Vec::new();
    }
    let mut checks: Vec<_> = clauses.filter_map(Check::parse).collect();
    // When the sender's text may have ended a comment early, a pass may be the sender's own work.
    if tokens.iter().any(is_unbalanced) {
        checks.retain(|check| check.result != "pass");
    }
    checks
}

fn is_unbalanced(token: &Token<'_>) -> bool {
    match token {
        Token::Comment(text) => text.matches('"').count() % 2 == 1,
        Token::Special(text) => matches!(*text, "(" | ")" | "\""),
        _ => false,
    }
}

/// Reads `name=value`, where the value may go on in quoted strings. A quoted string is never a name.
fn name_and_value(word: &[Token<'_>]) -> Option<(String, String)> {
    let [Token::Atom(start), rest @ ..] = word else {
        return None;
    };
    let (name, value) = start.split_once('=')?;
    let rest: String = rest.iter().map(|token| token.content()).collect();
    Some((name.to_ascii_lowercase(), format!("{value}{rest}")))
}

/// The runs of tokens between spaces and comments.
fn words<'a>(clause: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    clause
        .split(|token| matches!(token, Token::Space | Token::Comment(_)))
        .filter(|word| !word.is_empty())
}
