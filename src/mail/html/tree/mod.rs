//! Parses HTML in linear time: by the standard within the limits, and more simply past them.
//!
//! html5gum tokenizes, because html5ever's own tokenizer is quadratic in the attributes of one tag.

mod dom;
mod simple;
mod standard;

use std::collections::HashSet;

use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::{State, Tokenizer};

pub use dom::{Data, Dom, Element, Id};
use simple::Simple;
use standard::Standard;

const MAX_SIZE: usize = 10 << 20;
const MAX_NODES: usize = 1_000_000;
/// Room past `MAX_NODES` for style sheets, which may conceal text that came before them.
const SPARE_NODES: usize = 100_000;
const MAX_UNUSUAL_NAMES: usize = 10_000;

/// The tree, and a sentence for each limit that was reached.
pub fn parse(html: &str) -> (Dom, Vec<String>) {
    let mut source = Source::new(html);
    let mut notes = Vec::new();
    let mut standard = Standard::new(html.len().min(MAX_SIZE));
    let reason = loop {
        if standard.can_hand_over() {
            if standard.is_strained() {
                break "is nested over 400 deep or too tangled";
            } else if source.consumed > MAX_SIZE || standard.nodes() > MAX_NODES {
                break "is over 10 MB or a million nodes";
            }
        }
        let Some(token) = source.next() else { return (standard.finish(), notes) };
        source.switch(standard.feed(token));
    };
    notes.push(format!("The HTML {reason}, so the rest of it was flattened."));
    let mut simple = standard.hand_over();
    while let Some(token) = source.next() {
        if simple.dom.len() > MAX_NODES && matches!(&token, Token::TagToken(tag) if tag.kind == TagKind::StartTag) {
            notes.push("The HTML was cut after a million nodes.".into());
            read_only_styles(token, &mut source, &mut simple);
            break;
        }
        source.switch(simple.feed(token));
    }
    (simple.dom, notes)
}

fn read_only_styles(first: Token, source: &mut Source, simple: &mut Simple) {
    let mut in_style = false;
    let mut next = Some(first);
    while let Some(token) = next {
        let mut wanted = in_style;
        if let Token::TagToken(tag) = &token {
            let starts = tag.kind == TagKind::StartTag;
            in_style = starts && &*tag.name == "style" && simple.dom.len() < MAX_NODES + SPARE_NODES;
            wanted |= in_style;
            source.switch(simple::raw_text_state(&tag.name).filter(|_| starts));
        }
        if wanted {
            simple.feed(token);
        }
        next = source.next();
    }
}

/// Tags and text as html5ever takes them. Comments and doctypes are left out.
struct Source<'a> {
    tokenizer: Tokenizer<html5gum::StringReader<'a>, html5gum::DefaultEmitter<usize>>,
    consumed: usize,
    unusual_names: HashSet<String>,
}

impl<'a> Source<'a> {
    fn new(html: &'a str) -> Self {
        let tokenizer = Tokenizer::new_with_emitter(html, html5gum::DefaultEmitter::new_with_span());
        Self { tokenizer, consumed: 0, unusual_names: HashSet::new() }
    }

    fn switch(&mut self, state: Option<State>) {
        if let Some(state) = state {
            self.tokenizer.set_state(state);
        }
    }

    fn next(&mut self) -> Option<Token> {
        loop {
            let Ok(token) = self.tokenizer.next()?;
            return Some(match token {
                html5gum::Token::StartTag(tag) => {
                    self.consumed = tag.span.end;
                    let attrs = tag.attributes.iter().map(|(name, value)| Attribute {
                        name: QualName::new(None, ns!(), self.name(name)),
                        value: String::from_utf8_lossy(value).as_ref().into(),
                    });
                    Token::TagToken(Tag {
                        kind: TagKind::StartTag,
                        attrs: attrs.collect(),
                        name: self.name(&tag.name),
                        self_closing: tag.self_closing,
                        had_duplicate_attributes: false,
                    })
                }
                html5gum::Token::EndTag(tag) => bare_tag(TagKind::EndTag, self.name(&tag.name)),
                html5gum::Token::String(text) => Token::CharacterTokens(String::from_utf8_lossy(&text).as_ref().into()),
                _ => continue,
            });
        }
    }

    /// Long names outside the standard go into one process-wide table, which slows down as it fills.
    fn name(&mut self, bytes: &[u8]) -> LocalName {
        let name = String::from_utf8_lossy(bytes);
        if name.len() < 8 {
            return LocalName::from(name);
        }
        LocalName::try_static(&name).unwrap_or_else(|| {
            if self.unusual_names.len() < MAX_UNUSUAL_NAMES {
                self.unusual_names.insert(name.to_string());
            }
            LocalName::from(if self.unusual_names.contains(&*name) { &name } else { "unusual" })
        })
    }
}

fn bare_tag(kind: TagKind, name: LocalName) -> Token {
    Token::TagToken(Tag { kind, name, self_closing: false, attrs: Vec::new(), had_duplicate_attributes: false })
}

/// The elements that the standard opens again when they are left unclosed.
fn is_formatting(tag: &str) -> bool {
    matches!(
        tag,
        "a" | "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike" | "strong" | "tt" | "u"
    )
}
