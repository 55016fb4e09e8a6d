//! Tags and text as html5ever takes them. Comments and doctypes are left out.
//!
//! html5gum tokenizes, because html5ever's own tokenizer is quadratic in the attributes of one tag.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, State, StringReader, Tokenizer};

const MAX_UNUSUAL_NAMES: usize = 10_000;

/// A token, and how many bytes of markup lie before its end.
type Placed = (Token, usize);

pub struct Source<'a> {
    tokenizer: Tokenizer<StringReader<'a>, Uncritical>,
    pub consumed: usize,
}

impl<'a> Source<'a> {
    pub fn new(html: &'a str) -> Self {
        let emitter = Uncritical(CallbackEmitter::new(Assembler::default()));
        Self {
            tokenizer: Tokenizer::new_with_emitter(html, emitter),
            consumed: 0,
        }
    }

    pub fn switch(&mut self, state: Option<State>) {
        if let Some(state) = state {
            self.tokenizer.set_state(state);
        }
    }

    pub fn next(&mut self) -> Option<Token> {
        let Ok((token, end)) = self.tokenizer.next()?;
        if matches!(&token, Token::TagToken(tag) if tag.kind == TagKind::StartTag) {
            self.consumed = end;
        }
        Some(token)
    }
}

pub fn bare_tag(kind: TagKind, name: LocalName) -> Token {
    Token::TagToken(Tag {
        kind,
        name,
        self_closing: false,
        attrs: Vec::new(),
        had_duplicate_attributes: false,
    })
}

/// Spares the tokenizer checking every byte for parse errors, which nobody reads.
struct Uncritical(CallbackEmitter<Assembler, Placed, usize>);

impl ForwardingEmitter for Uncritical {
    type Token = Placed;

    fn inner(&mut self) -> &mut impl Emitter<Token = Placed> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

/// Puts a start tag together from its pieces.
#[derive(Default)]
struct Assembler {
    tag: LocalName,
    attributes: BTreeMap<LocalName, StrTendril>,
    /// The attribute that a value belongs to. Of several with one name, only the first counts.
    open_attribute: Option<LocalName>,
    unusual_names: HashSet<String>,
}

impl Callback<Placed, usize> for Assembler {
    fn handle_event(&mut self, event: CallbackEvent<'_>, span: Span<usize>) -> Option<Placed> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                (self.tag, self.open_attribute) = (self.name(name), None);
                // An end tag may have had some.
                self.attributes.clear();
            }
            CallbackEvent::AttributeName { name } => {
                self.close_attribute(StrTendril::new());
                self.open_attribute = Some(self.name(name));
            }
            CallbackEvent::AttributeValue { value } => {
                self.close_attribute(text(value).as_ref().into())
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                return Some((self.start_tag(self_closing), span.end));
            }
            CallbackEvent::EndTag { name } => {
                return Some((bare_tag(TagKind::EndTag, self.name(name)), span.end));
            }
            CallbackEvent::String { value } => {
                return Some((
                    Token::CharacterTokens(text(value).as_ref().into()),
                    span.end,
                ));
            }
            _ => {}
        }
        None
    }
}

impl Assembler {
    fn close_attribute(&mut self, value: StrTendril) {
        if let Some(name) = self.open_attribute.take() {
            self.attributes.entry(name).or_insert(value);
        }
    }

    fn start_tag(&mut self, self_closing: bool) -> Token {
        self.close_attribute(StrTendril::new());
        let mut attrs = Vec::with_capacity(self.attributes.len());
        let attributes = std::mem::take(&mut self.attributes).into_iter();
        attrs.extend(attributes.map(|(name, value)| Attribute {
            name: QualName::new(None, ns!(), name),
            value,
        }));
        let name = std::mem::take(&mut self.tag);
        Token::TagToken(Tag {
            kind: TagKind::StartTag,
            name,
            self_closing,
            attrs,
            had_duplicate_attributes: false,
        })
    }

    /// Long names outside the standard go into one process-wide table, which slows down as it fills.
    fn name(&mut self, bytes: &[u8]) -> LocalName {
        let name = text(bytes);
        if name.len() < 8 {
            return LocalName::from(name);
        }
        LocalName::try_static(&name).unwrap_or_else(|| {
            if self.unusual_names.len() < MAX_UNUSUAL_NAMES {
                self.unusual_names.insert(name.to_string());
            }
            LocalName::from(if self.unusual_names.contains(&*name) {
                &name
            } else {
                "unusual"
            })
        })
    }
}

/// The strict check is the faster one, and the pieces of a `str` pass it.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
