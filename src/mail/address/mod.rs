//! Address headers. Their structure is read before any name is decoded, so that a name cannot pose as an address.

#[cfg(test)]
mod tests;

use std::fmt;

use crate::mail::lexer::Token::{self, Atom, Comment, Quoted, Space, Special};
use crate::mail::part::Headers;
use crate::mail::{domain, glyph, invisible, lexer, words};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub name: String,
    /// Lower case; empty when there is none.
    pub email: String,
}

impl Address {
    /// What follows the `@`.
    pub fn host(&self) -> &str {
        self.email.rsplit_once('@').map_or("", |(_, host)| host)
    }

    /// Whether the address is under the same registrable domain as `host`.
    pub fn shares_domain_with(&self, host: &str) -> bool {
        !host.is_empty() && domain::same_owner(self.host(), host)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name.as_str(), self.email.as_str()) {
            ("", email) => f.write_str(email),
            (name, "") => f.write_str(&phrase(name)),
            (name, email) => write!(f, "{} <{email}>", phrase(name)),
        }
    }
}

/// Every mailbox of the header, members of groups included.
pub fn parse_list(raw: &str) -> Vec<Address> {
    let mailbox = |entry| match entry {
        Entry::Mailbox(Address { name, email }) => Some(Address {
            name,
            email: email.to_lowercase(),
        }),
        Entry::GroupStart(_) | Entry::GroupEnd => None,
    };
    entries(raw).into_iter().filter_map(mailbox).collect()
}

/// The first mailbox of the first `From`.
pub fn sender(headers: &Headers) -> Address {
    let mut listed = parse_list(headers.get("From").unwrap_or_default());
    let first = listed
        .iter()
        .position(|address| !address.email.is_empty())
        .unwrap_or(0);
    listed.drain(first..).next().unwrap_or_default()
}

/// The header as a result shows it. Whatever is not an address is shown as a name.
pub fn display(raw: &str) -> String {
    let mut shown = String::new();
    let mut separator = "";
    for entry in entries(raw) {
        let (text, next_separator) = match entry {
            Entry::Mailbox(address) => (format!("{separator}{address}"), ", "),
            Entry::GroupStart(name) => (format!("{separator}{}:", phrase(&name)), " "),
            Entry::GroupEnd => (";".to_owned(), ", "),
        };
        shown.push_str(&text);
        separator = next_separator;
    }
    shown
}

enum Entry {
    /// With its address still in the case that it was written in.
    Mailbox(Address),
    GroupStart(String),
    GroupEnd,
}

fn entries(raw: &str) -> Vec<Entry> {
    // Cleaned before it is divided: a character that went later could leave its backslash to escape a quote.
    let visible = invisible::clean(raw);
    let tokens = lexer::tokens(&visible);
    let last_semicolon = tokens
        .iter()
        .rposition(|token| *token == Special(";"))
        .unwrap_or(0);
    let mut entries = Vec::new();
    let (mut start, mut in_group, mut in_brackets, mut in_route) = (0, false, false, false);
    for (index, token) in tokens.iter().enumerate() {
        let Special(special) = *token else { continue };
        let pending = &tokens[start..index];
        match special {
            "<" | "[" => in_brackets = true,
            "@" if pending.last() == Some(&Special("<")) => in_route = true,
            ">" | "]" => (in_brackets, in_route) = (false, false),
            // A colon opens a group only when something closes it, and an address before it is not a group's name.
            ":" if !in_group
                && !in_brackets
                && index < last_semicolon
                && pending.last() != Some(&Special(">")) =>
            {
                entries.push(Entry::GroupStart(name(pending)));
                (start, in_group) = (index + 1, true);
            }
            "," | ";" if !in_route => {
                push_mailbox(&mut entries, pending);
                if special == ";" && std::mem::take(&mut in_group) {
                    entries.push(Entry::GroupEnd);
                }
                (start, in_brackets) = (index + 1, false);
            }
            _ => {}
        }
    }
    push_mailbox(&mut entries, &tokens[start..]);
    entries
}

fn push_mailbox(entries: &mut Vec<Entry>, tokens: &[Token<'_>]) {
    let bracketed = bracketed(tokens);
    let has_brackets = bracketed.is_some();
    let mut address = bracketed
        .or_else(|| bare(tokens))
        .unwrap_or_else(|| Address {
            name: name(tokens),
            email: String::new(),
        });
    // In `Moss, Ada <ada@example.com>` the sender forgot the quotes.
    let lacks_address =
        |entry: &mut Entry| matches!(entry, Entry::Mailbox(before) if before.email.is_empty());
    if has_brackets
        && !address.name.is_empty()
        && let Some(Entry::Mailbox(before)) = entries.pop_if(lacks_address)
    {
        address.name = words::decode(&format!("{}, {}", before.name, address.name));
    }
    if address != Address::default() {
        entries.push(Entry::Mailbox(Address {
            name: one_line(&address.name),
            ..address
        }));
    }
}

/// `Ada <ada@example.com>`. Of several bracketed addresses the last counts, since a name comes first.
fn bracketed(tokens: &[Token<'_>]) -> Option<Address> {
    let pieces = tokens.split_inclusive(|token| *token == Special("<"));
    let mut start = tokens.len();
    pieces.rev().find_map(|piece| {
        start -= piece.len();
        let before = tokens[..start].strip_suffix(&[Special("<")])?;
        let inside = piece.split(|token| *token == Special(">")).next()?;
        let after = tokens.get(start + inside.len() + 1..).unwrap_or_default();
        let route = inside
            .iter()
            .position(|token| *token == Special(":"))
            .filter(|_| inside[0] == Special("@"));
        let email = email(&inside[route.map_or(0, |colon| colon + 1)..])?;
        Some(Address {
            name: name(&[before, &[Space], after].concat()),
            email,
        })
    })
}

/// `ada@example.com (Ada)`, or an address among words with no brackets round it.
fn bare(tokens: &[Token<'_>]) -> Option<Address> {
    if let Some(email) = email(tokens) {
        let comments = tokens
            .iter()
            .filter(|token| matches!(token, Comment(_)))
            .map(|token| token.content());
        return Some(Address {
            name: one_line(&words::decode(&comments.collect::<Vec<_>>().join(" "))),
            email,
        });
    }
    let mut pieces: Vec<_> = tokens.split(|token| *token == Space).collect();
    let (index, email) = pieces
        .iter()
        .enumerate()
        .rev()
        .find_map(|(index, piece)| Some((index, email(piece)?)))?;
    pieces.remove(index);
    Some(Address {
        name: name(&pieces.join(&Space)),
        email,
    })
}

/// The address, if the tokens are exactly one.
fn email(tokens: &[Token<'_>]) -> Option<String> {
    let tokens: Vec<_> = tokens
        .iter()
        .copied()
        .filter(|token| !matches!(token, Space | Comment(_)))
        .collect();
    let (local, host) = tokens.split_at(tokens.iter().position(|token| *token == Special("@"))?);
    let is_word = |token: &Token<'_>| matches!(token, Atom(_) | Quoted(_));
    let is_dotted = |words: &[Token<'_>]| {
        words
            .windows(2)
            .all(|pair| pair[0].written().ends_with('.') || pair[1].written().starts_with('.'))
    };
    let host_is_sound = match &host[1..] {
        [Special("["), literal @ .., Special("]")] => literal
            .iter()
            .all(|token| matches!(token, Atom(_) | Special(":"))),
        labels => labels.iter().all(|token| matches!(token, Atom(_))) && is_dotted(labels),
    };
    let email = one_line(
        &tokens
            .iter()
            .map(|token| token.written())
            .collect::<String>(),
    );
    let is_whole = !email.starts_with('@') && !email.ends_with('@');
    (is_whole && host_is_sound && local.iter().all(is_word) && is_dotted(local)).then_some(email)
}

fn name(tokens: &[Token<'_>]) -> String {
    let text = |token: &Token<'_>| {
        if let Quoted(_) = token {
            token.content()
        } else {
            token.written().to_owned()
        }
    };
    one_line(&words::decode(&tokens.iter().map(text).collect::<String>()))
}

fn one_line(text: &str) -> String {
    invisible::clean(text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// A name, in quotes if any of it is or resembles address syntax.
fn phrase(name: &str) -> String {
    if name
        .chars()
        .any(|c| lexer::is_special(c) || (!c.is_alphabetic() && lexer::is_special(glyph::plain(c))))
    {
        format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        name.to_owned()
    }
}
