//! From the text of a query to its tree.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::{Node, Query, Term};
use crate::error::{Error, Result};

const DEEPEST: usize = 32;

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

pub fn query(text: &str) -> Result<Query> {
    let (text, tokens) = scan(text)?;
    let clauses = sequence(&mut tokens.into_iter().peekable(), "", 0)?;
    Ok(Query { text, clauses })
}

/// The tokens, and the text with whatever was left open closed, as Gmail itself reads such a query.
fn scan(source: &str) -> Result<(String, Vec<Token>)> {
    let (mut text, mut tokens, mut closers) = (String::new(), Vec::new(), Vec::new());
    // Where the text last ended in something other than a dangling OR, AND or minus.
    let mut complete = 0;
    let mut rest = source.trim();
    while let Some(first) = rest.chars().next() {
        let (mut piece, mut length) = (first.to_string(), first.len_utf8());
        let after_operator = matches!(tokens.last(), Some(Token::Operator(_)));
        let token = match first {
            '(' | '{' => {
                closers.push(if first == '(' { ')' } else { '}' });
                Some(Token::Open(first))
            }
            ')' | '}' if closers.last() == Some(&first) => closers.pop().map(|_| Token::Close),
            _ if first.is_whitespace() || first.is_control() || matches!(first, ')' | '}') => {
                piece = " ".to_owned();
                None
            }
            '-' if !after_operator => rest[1..].starts_with(starts_a_term).then_some(Token::Minus),
            _ => {
                (piece, length) = word_at(rest, after_operator);
                classify(&piece, &rest[length..], after_operator)
            }
        };
        text.push_str(&piece);
        if matches!(token, Some(Token::Word(_) | Token::Close | Token::Open(_))) {
            complete = text.len();
        }
        tokens.extend(token);
        rest = &rest[length..];
        if closers.len() > DEEPEST {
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

/// A quoted phrase, an operator or a word, and how much of `rest` it takes.
fn word_at(rest: &str, after_operator: bool) -> (String, usize) {
    if let Some(phrase) = rest.strip_prefix('"') {
        let inside = phrase.split('"').next().unwrap_or_default();
        return (
            format!("\"{}\"", inside.replace(char::is_control, " ")),
            (inside.len() + 2).min(rest.len()),
        );
    }
    let name = rest
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(rest.len());
    let is_operator = !after_operator && name > 0 && rest[name..].starts_with(':');
    let ends_a_word = |c: char| !starts_a_term(c) || matches!(c, '(' | '{' | '"');
    let length = if is_operator {
        name + 1
    } else {
        rest.find(ends_a_word).unwrap_or(rest.len())
    };
    (rest[..length].to_owned(), length)
}

fn classify(piece: &str, following: &str, after_operator: bool) -> Option<Token> {
    match piece.strip_suffix(':') {
        _ if after_operator => Some(Token::Word(piece.to_owned())),
        Some(name)
            if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && following.starts_with(starts_a_term) =>
        {
            Some(Token::Operator(name.to_ascii_lowercase()))
        }
        _ if piece == "OR" || piece == "|" => Some(Token::Or),
        _ if piece == "AND" => None,
        _ => Some(Token::Word(piece.to_owned())),
    }
}

type Tokens = Peekable<IntoIter<Token>>;

/// The clauses up to the closing bracket. OR binds tighter than the space between clauses.
fn sequence(tokens: &mut Tokens, operator: &str, depth: usize) -> Result<Vec<Node>> {
    let mut clauses: Vec<Vec<Node>> = Vec::new();
    while tokens.peek().is_some() && tokens.next_if_eq(&Token::Close).is_none() {
        let alternative = tokens.next_if_eq(&Token::Or).is_some();
        match (atom(tokens, operator, depth)?, clauses.last_mut()) {
            (Some(node), Some(clause)) if alternative => clause.push(node),
            (Some(node), _) => clauses.push(vec![node]),
            (None, _) => {}
        }
    }
    Ok(clauses
        .into_iter()
        .filter_map(|clause| group(clause, Node::Any))
        .collect())
}

fn atom(tokens: &mut Tokens, operator: &str, depth: usize) -> Result<Option<Node>> {
    if depth > 2 * DEEPEST {
        return Err(too_deep());
    }
    Ok(
        match tokens.next_if(|token| !matches!(token, Token::Close | Token::Or)) {
            Some(Token::Minus) => {
                atom(tokens, operator, depth + 1)?.map(|inner| Node::Not(Box::new(inner)))
            }
            Some(Token::Operator(name)) => atom(tokens, &name, depth + 1)?,
            Some(Token::Open('(')) => group(sequence(tokens, operator, depth + 1)?, Node::All),
            Some(Token::Open(_)) => group(sequence(tokens, operator, depth + 1)?, Node::Any),
            // Gmail ignores punctuation, so a word with nothing else selects all mail.
            Some(Token::Word(value))
                if value
                    .chars()
                    .any(|c| !c.is_ascii_punctuation() && !c.is_whitespace()) =>
            {
                Some(Node::Term(Term {
                    operator: operator.to_owned(),
                    value,
                }))
            }
            _ => None,
        },
    )
}

pub fn group(mut nodes: Vec<Node>, join: fn(Vec<Node>) -> Node) -> Option<Node> {
    if nodes.len() > 1 {
        Some(join(nodes))
    } else {
        nodes.pop()
    }
}

fn too_deep() -> Error {
    Error::invalid(format!(
        "The query nests more than {DEEPEST} deep. Simplify it."
    ))
}
