//! A linear tree builder for markup past the limits: tags nest as written, with little repair.

use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{QualName, ns};
use html5gum::State;

use super::dom::{Data, Dom, Element, Id};
use super::is_formatting;

/// How many unclosed elements an end tag can close along with its own.
const REACH: usize = 16;

/// Past this depth, a bare wrapper inside another of its kind gets no node of its own.
const MAX_DEPTH: usize = 2000;

#[derive(Clone, Copy)]
struct Open {
    element: Id,
    /// Where its content goes: itself, unless it is such a repeat.
    holder: Id,
}

pub struct Simple {
    pub dom: Dom,
    open: Vec<Open>,
}

impl Simple {
    pub fn new(dom: Dom, open: Vec<Id>) -> Self {
        Self {
            dom,
            open: open
                .into_iter()
                .map(|id| Open {
                    element: id,
                    holder: id,
                })
                .collect(),
        }
    }

    /// Gives the state that the tokenizer has to take, if that changes.
    pub fn feed(&mut self, token: Token) -> Option<State> {
        match token {
            Token::TagToken(tag) if tag.kind == TagKind::StartTag => return self.start(tag),
            Token::TagToken(tag) => self.close(&tag.name),
            Token::CharacterTokens(text) => self.dom.insert_text(self.current(), None, &text),
            _ => {}
        }
        None
    }

    pub fn open(&mut self, element: Element) {
        let id = self.dom.create(Data::Element(element));
        self.dom.insert(self.current(), None, id);
        self.open.push(Open {
            element: id,
            holder: id,
        });
    }

    /// Opens `tag` as a repeat of a bare element just above, if there is one.
    fn repeat(&mut self, tag: &str) -> Option<()> {
        let above = self
            .open
            .iter()
            .rev()
            .take(REACH)
            .map_while(|open| Some((open.element, self.dom.element(open.element)?)));
        let (element, _) = above
            .take_while(|(_, found)| found.attributes.is_empty())
            .find(|(_, found)| found.tag() == tag)?;
        self.open.push(Open {
            element,
            holder: self.current(),
        });
        if !is_formatting(tag) && tag != "span" {
            self.dom.insert_text(self.current(), None, "\n");
        }
        Some(())
    }

    fn start(&mut self, tag: Tag) -> Option<State> {
        let name = &*tag.name;
        if !matches!(
            name,
            "style" | "script" | "title" | "meta" | "link" | "base"
        ) {
            self.close("head");
        }
        let innermost = self
            .open
            .last()
            .and_then(|open| self.dom.element(open.element));
        let ends_current = match innermost.map_or("", Element::tag) {
            "p" => {
                matches!(
                    name,
                    "p" | "div"
                        | "table"
                        | "ul"
                        | "ol"
                        | "blockquote"
                        | "pre"
                        | "hr"
                        | "h1"
                        | "h2"
                        | "h3"
                )
            }
            current => current == name && matches!(name, "li" | "td" | "th" | "tr"),
        };
        if ends_current {
            self.open.pop();
        }
        if self.open.len() > MAX_DEPTH
            && tag.attrs.is_empty()
            && is_wrapper(name)
            && self.repeat(name).is_some()
        {
            return None;
        }
        self.open(Element {
            name: QualName::new(None, ns!(html), tag.name.clone()),
            attributes: tag.attrs,
        });
        if is_void(name) {
            self.open.pop();
        }
        raw_text_state(name)
    }

    /// An end tag that a browser might ignore is ignored, since closing too much could uncover concealed text.
    fn close(&mut self, name: &str) {
        if matches!(name, "body" | "html") {
            return;
        }
        let closes_cells = matches!(
            name,
            "table" | "tbody" | "thead" | "tfoot" | "tr" | "td" | "th"
        );
        for (depth, open) in self.open.iter().enumerate().rev().take(REACH) {
            let Some(element) = self.dom.element(open.element) else {
                return;
            };
            let tag = element.tag();
            if tag == name {
                return self.open.truncate(depth);
            }
            let yields = match tag {
                "table" | "template" => false,
                _ if closes_cells => true,
                _ => {
                    element.attributes.is_empty()
                        && (is_formatting(tag) || matches!(tag, "p" | "li" | "span"))
                }
            };
            if !yields {
                return;
            }
        }
    }

    fn current(&self) -> Id {
        self.open.last().map_or(Id::DOCUMENT, |open| open.holder)
    }
}

pub fn raw_text_state(tag: &str) -> Option<State> {
    match tag {
        "textarea" | "title" => Some(State::RcData),
        "style" | "iframe" | "xmp" | "noembed" | "noframes" => Some(State::RawText),
        "script" => Some(State::ScriptData),
        "plaintext" => Some(State::PlainText),
        _ => None,
    }
}

/// Nesting one in itself changes nothing about what can be seen.
fn is_wrapper(tag: &str) -> bool {
    let is_block = matches!(
        tag,
        "div"
            | "section"
            | "center"
            | "blockquote"
            | "ul"
            | "ol"
            | "li"
            | "table"
            | "tbody"
            | "tr"
            | "td"
    );
    is_block || tag == "span" || is_formatting(tag) && tag != "small"
}

fn is_void(tag: &str) -> bool {
    matches!(
        tag,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "source"
            | "wbr"
    )
}
