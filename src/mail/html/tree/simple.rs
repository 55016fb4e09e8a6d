//! A linear tree builder for markup past the limits: tags nest as written, with little repair.

use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{QualName, ns};
use html5gum::State;

use super::dom::{Data, Dom, Element, Id};
use super::is_formatting;

/// How many unclosed elements an end tag can close along with its own.
const REACH: usize = 16;

pub struct Simple {
    pub dom: Dom,
    open: Vec<Id>,
}

impl Simple {
    pub fn new(dom: Dom, open: Vec<Id>) -> Self {
        Self { dom, open }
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
        self.open.push(id);
    }

    fn start(&mut self, tag: Tag) -> Option<State> {
        let name = &*tag.name;
        if !matches!(name, "style" | "script" | "title" | "meta" | "link" | "base") {
            self.close("head");
        }
        if matches!(name, "p" | "li" | "td" | "th" | "tr") && self.tag_of(self.current()) == name {
            self.open.pop();
        }
        self.open(Element { name: QualName::new(None, ns!(html), tag.name.clone()), attributes: tag.attrs });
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
        let closes_cells = matches!(name, "table" | "tbody" | "thead" | "tfoot" | "tr" | "td" | "th");
        for (depth, &id) in self.open.iter().enumerate().rev().take(REACH) {
            let Some(element) = self.dom.element(id) else { return };
            let tag = element.tag();
            if tag == name {
                return self.open.truncate(depth);
            }
            let yields = match tag {
                "table" | "template" => false,
                _ if closes_cells => true,
                _ => element.attributes.is_empty() && (is_formatting(tag) || matches!(tag, "p" | "li" | "span")),
            };
            if !yields {
                return;
            }
        }
    }

    fn current(&self) -> Id {
        self.open.last().copied().unwrap_or(Id::DOCUMENT)
    }

    fn tag_of(&self, id: Id) -> &str {
        self.dom.element(id).map_or("", Element::tag)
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

fn is_void(tag: &str) -> bool {
    matches!(
        tag,
        "area" | "base" | "br" | "col" | "embed" | "hr" | "img" | "input" | "link" | "meta" | "source" | "wbr"
    )
}
