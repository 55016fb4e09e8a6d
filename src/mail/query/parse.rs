//! From the text of a query to its tree.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::tree::{Node, Term};
use super::vocabulary::{Operator, is_prose, operator_named};
use crate::error::{Error, Result};

const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq)]
enum Token {
    Open(char),
    Close,
    Minus,
    Or,
    /// `name:` with its value directly after it.
    Operator(String),
    Word(String),
}

type Tokens = Peekable<IntoIter<Token>>;

/// The text with whatever was left open closed, as Gmail itself reads such a query, and its clauses.
pub fn parse(source: &str) -> Result<(String, Vec<Node>)> {
    let (text, tokens) = scan(source)?;
    let clauses = sequence(&mut tokens.into_iter().peekable(), "", 0)?;
    Ok((text, clauses))
}

fn scan(source: &str) -> Result<(String, Vec<Token>)> {
    let mut text = String::new();
    let mut tokens = Vec::new();
    let mut closers = Vec::new();
    // Where the text last ended in something other than a dangling OR, AND or minus.
    let mut complete = 0;
    let mut rest = source.trim();
    while let Some(first) = rest.chars().next() {
        let after_operator = matches!(tokens.last(), Some(Token::Operator(_)));
        let mut following = &rest[first.len_utf8()..];
        let mut piece = first.to_string();
        let token = match first {
            '(' | '{' => {
                closers.push(if first == '(' { ')' } else { '}' });
                Some(Token::Open(first))
            }
            ')' | '}' if closers.last() == Some(&first) => {
                closers.pop();
                Some(Token::Close)
            }
            // White space, or a bracket that closes nothing.
            _ if !starts_a_term(first) => {
                piece = " ".to_owned();
                None
            }
            '-' if !after_operator => following.starts_with(starts_a_term).then_some(Token::Minus),
            _ => {
                let (word, length) = word_at(rest, after_operator);
                following = &rest[length..];
                piece = word;
                classify(&piece, following, after_operator)
            }
        };
        text.push_str(&piece);
        if matches!(token, Some(Token::Word(_) | Token::Close | Token::Open(_))) {
            complete = text.len();
        }
        tokens.extend(token);
        rest = following;
        if closers.len() > MAX_DEPTH {
            return Err(too_deep());
        }
    }
    text.truncate(complete);
    text.extend(closers.iter().rev());
    Ok((text.trim().to_owned(), tokens))
}

fn starts_a_term(c: char) -> bool {
    !c.is_whitespace() && !c.is_control() && !matches!(c, ')' | '}')
}

fn is_in_a_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A quoted phrase, an operator or a word, and how much of `rest` it takes.
fn word_at(rest: &str, after_operator: bool) -> (String, usize) {
    if let Some(phrase) = rest.strip_prefix('"') {
        let inside = phrase.split('"').next().unwrap_or_default();
        let closed = format!("\"{}\"", inside.replace(char::is_control, " "));
        return (closed, (inside.len() + 2).min(rest.len()));
    }
    let (name, after_name) = rest.split_at(rest.find(|c| !is_in_a_name(c)).unwrap_or(rest.len()));
    let length = match after_name.strip_prefix(':') {
        Some(value) if !after_operator && !name.is_empty() && !is_prose(name, value) => {
            name.len() + 1
        }
        _ => rest
            .find(|c| !starts_a_term(c) || matches!(c, '(' | '{' | '"'))
            .unwrap_or(rest.len()),
    };
    (rest[..length].to_owned(), length)
}

/// `None` for AND, which says no more than a space does.
fn classify(piece: &str, following: &str, after_operator: bool) -> Option<Token> {
    if after_operator {
        return Some(Token::Word(piece.to_owned()));
    }
    if let Some(name) = piece.strip_suffix(':')
        && name.chars().all(is_in_a_name)
        && !is_prose(name, following)
        && following.starts_with(starts_a_term)
    {
        return Some(Token::Operator(name.to_ascii_lowercase()));
    }
    match piece {
        "OR" | "|" => Some(Token::Or),
        "AND" => None,
        _ => Some(Token::Word(piece.to_owned())),
    }
}

/// The clauses up to the closing bracket. OR binds tighter than the space between clauses. `operator` is the one that
/// the bracket belongs to, as in `from:(ann OR bob)`.
fn sequence(tokens: &mut Tokens, operator: &str, depth: usize) -> Result<Vec<Node>> {
    let mut clauses: Vec<Vec<Node>> = Vec::new();
    while tokens.peek().is_some() {
        if tokens.next_if_eq(&Token::Close).is_some() {
            break;
        }
        let is_alternative = tokens.next_if_eq(&Token::Or).is_some();
        let Some(node) = atom(tokens, operator, depth)? else {
            continue;
        };
        match clauses.last_mut() {
            Some(choices) if is_alternative => choices.push(node),
            _ => clauses.push(vec![node]),
        }
    }
    Ok(clauses
        .into_iter()
        .filter_map(|choices| Node::group(choices, Node::Any))
        .collect())
}

fn atom(tokens: &mut Tokens, operator: &str, depth: usize) -> Result<Option<Node>> {
    if depth > 2 * MAX_DEPTH {
        return Err(too_deep());
    }
    let Some(token) = tokens.next_if(|token| !matches!(token, Token::Close | Token::Or)) else {
        return Ok(None);
    };
    Ok(match token {
        Token::Minus => atom(tokens, operator, depth + 1)?.map(Node::negated),
        // In `subject:(note:1)` the colon is part of the subject.
        Token::Operator(name) if !operator.is_empty() && operator_named(&name).is_none() => {
            match tokens.next_if(|token| matches!(token, Token::Word(_))) {
                Some(Token::Word(value)) => {
                    let text = format!("{name}:{}", value.trim_matches('"'));
                    Some(Node::Term(Term::literal(operator, &text)))
                }
                _ => atom(tokens, operator, depth + 1)?,
            }
        }
        Token::Operator(name) => atom(tokens, &name, depth + 1)?,
        Token::Open('(') => Node::group(sequence(tokens, operator, depth + 1)?, Node::All),
        Token::Open(_) => Node::group(sequence(tokens, operator, depth + 1)?, Node::Any),
        Token::Word(value) if is_searchable(operator, &value) => {
            Some(Node::Term(Term::new(operator, value)))
        }
        Token::Word(_) | Token::Close | Token::Or => None,
    })
}

/// Gmail ignores punctuation, so a word with nothing else selects all mail. But a label may be called `!!!`.
fn is_searchable(operator: &str, value: &str) -> bool {
    operator_named(operator) == Some(Operator::Label)
        || value.contains(|c: char| !c.is_ascii_punctuation() && !c.is_whitespace())
}

fn too_deep() -> Error {
    Error::invalid(format!(
        "The query nests more than {MAX_DEPTH} deep. Simplify it."
    ))
}
