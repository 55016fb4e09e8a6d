//! The standard's tree builder, with a meter on the work that markup can make it do.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::collections::HashSet;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, Tracer, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, QualName, local_name, ns};
use html5gum::State;

use super::dom::{Data, Dom, Element, Id};
use super::is_formatting;
use super::simple::Simple;
use super::source::bare_tag;

const MAX_DEPTH: usize = 400;
/// What comparing one attribute of two formatting elements costs, in steps along the stack of open elements.
const COMPARISON: usize = 16;

pub struct Standard {
    builder: TreeBuilder<Id, Sink>,
    /// Bytes of element names and attributes that the markup itself holds.
    written: usize,
    max_steps: usize,
    too_deep: bool,
    in_raw_text: bool,
}

impl Standard {
    pub fn new(size: usize) -> Self {
        let sink = Sink {
            dom: RefCell::new(Dom::new()),
            steps: Cell::new(0),
            created: Cell::new(0),
            nameless: RefCell::new(QualName::new(None, ns!(), local_name!(""))),
        };
        let options = TreeBuilderOpts {
            scripting_enabled: false,
            ..Default::default()
        };
        let builder = TreeBuilder::new(sink, options);
        let mut standard = Self {
            builder,
            written: 0,
            max_steps: 500_000 + 8 * size,
            too_deep: false,
            in_raw_text: false,
        };
        // Gmail sets mail into a page of its own, so a message's doctype never brings quirks mode.
        standard.feed(Token::DoctypeToken(Doctype {
            name: Some("html".into()),
            ..Default::default()
        }));
        standard
    }

    /// Gives the state that the tokenizer has to take, if that changes.
    pub fn feed(&mut self, token: Token) -> Option<State> {
        if let Token::TagToken(tag) = &token {
            self.in_raw_text = false;
            if tag.kind == TagKind::StartTag {
                self.meter(tag);
            }
        }
        let state = match self.builder.process_token(token, 1) {
            TokenSinkResult::Plaintext => State::PlainText,
            TokenSinkResult::RawData(RawKind::Rcdata) => State::RcData,
            TokenSinkResult::RawData(RawKind::Rawtext) => State::RawText,
            TokenSinkResult::RawData(_) => State::ScriptData,
            _ => return None,
        };
        self.in_raw_text = true;
        Some(state)
    }

    /// The builder compares a new formatting element with each open one of its name, which no sink call shows.
    fn meter(&mut self, tag: &Tag) {
        self.written += weight(&tag.attrs);
        let (held, steps) = (Cell::new(0), &self.builder.sink.steps);
        let dom = self.builder.sink.dom.borrow();
        let compared = is_formatting(&tag.name);
        self.builder.trace_handles(&Each(|id| {
            held.set(held.get() + 1);
            if compared
                && let Some(open) = dom.element(id).filter(|open| open.name.local == tag.name)
            {
                steps.set(steps.get() + COMPARISON * (open.attributes.len() + tag.attrs.len()));
            }
        }));
        steps.set(steps.get() + held.get() / 4);
        self.too_deep |= held.get() > MAX_DEPTH;
    }

    /// Whether the markup is too deep, makes the builder search too much, or has it copy too many elements.
    pub fn is_strained(&self) -> bool {
        let sink = &self.builder.sink;
        self.too_deep
            || sink.steps.get() > self.max_steps
            || sink.created.get() > 2 * self.written + 100_000
    }

    pub fn can_hand_over(&self) -> bool {
        !self.in_raw_text
    }

    pub fn nodes(&self) -> usize {
        self.builder.sink.dom.borrow().len()
    }

    /// Goes on from the same open elements, so that whatever conceals the text so far conceals the rest.
    pub fn hand_over(mut self) -> Simple {
        // A template is put right where the builder stands, even between the rows of a table.
        self.feed(bare_tag(TagKind::StartTag, local_name!("template")));
        let held = RefCell::new(Vec::new());
        self.builder
            .trace_handles(&Each(|id| held.borrow_mut().push(id)));
        let dom = self.builder.sink.dom.into_inner();
        let mut open: Vec<Id> =
            std::iter::successors(dom[dom.newest()].parent, |&id| dom[id].parent).collect();
        open.reverse();
        let awaiting_reopening: Vec<Element> = (held.into_inner().into_iter())
            .filter(|id| !open.contains(id))
            .filter_map(|id| {
                dom.element(id)
                    .filter(|element| is_formatting(element.tag()))
            })
            .map(|element| Element {
                name: element.name.clone(),
                attributes: element.attributes.clone(),
            })
            .collect();
        let mut simple = Simple::new(dom, open);
        awaiting_reopening
            .into_iter()
            .for_each(|element| simple.open(element));
        simple
    }

    pub fn finish(mut self) -> Dom {
        self.feed(Token::EOFToken);
        self.builder.sink.finish()
    }
}

fn weight(attributes: &[Attribute]) -> usize {
    4 + attributes
        .iter()
        .map(|attribute| 4 + attribute.value.len())
        .sum::<usize>()
}

struct Each<F>(F);

impl<F: Fn(Id)> Tracer for Each<F> {
    type Handle = Id;

    fn trace_handle(&self, id: &Id) {
        self.0(*id);
    }
}

struct Sink {
    dom: RefCell<Dom>,
    steps: Cell<usize>,
    /// Like `Standard::written`, but with the copies that the builder makes of unclosed formatting elements.
    created: Cell<usize>,
    nameless: RefCell<QualName>,
}

impl Sink {
    fn step(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    fn insert(&self, parent: Id, before: Option<Id>, child: NodeOrText<Id>) {
        match child {
            NodeOrText::AppendNode(id) => self.dom.borrow_mut().insert(parent, before, id),
            NodeOrText::AppendText(text) => {
                self.dom.borrow_mut().insert_text(parent, before, &text)
            }
        }
    }

    fn parent(&self, id: Id) -> Option<Id> {
        self.dom.borrow()[id].parent
    }
}

impl TreeSink for Sink {
    type Handle = Id;
    type Output = Dom;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Dom {
        self.dom.into_inner()
    }

    fn get_document(&self) -> Id {
        Id::DOCUMENT
    }

    fn elem_name<'a>(&'a self, id: &'a Id) -> Ref<'a, QualName> {
        self.step(1);
        Ref::filter_map(self.dom.borrow(), |dom| {
            dom.element(*id).map(|element| &element.name)
        })
        .unwrap_or_else(|_| self.nameless.borrow())
    }

    fn same_node(&self, one: &Id, other: &Id) -> bool {
        self.step(1);
        one == other
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Id {
        self.created.set(self.created.get() + weight(&attributes));
        self.dom
            .borrow_mut()
            .create(Data::Element(Element { name, attributes }))
    }

    fn create_comment(&self, _: StrTendril) -> Id {
        self.dom.borrow_mut().create(Data::Other)
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Id {
        self.create_comment(data)
    }

    fn append(&self, parent: &Id, child: NodeOrText<Id>) {
        self.insert(*parent, None, child);
    }

    fn append_before_sibling(&self, sibling: &Id, child: NodeOrText<Id>) {
        if let Some(parent) = self.parent(*sibling) {
            self.insert(parent, Some(*sibling), child);
        }
    }

    fn append_based_on_parent_node(&self, table: &Id, fallback: &Id, child: NodeOrText<Id>) {
        match self.parent(*table) {
            Some(parent) => self.insert(parent, Some(*table), child),
            None => self.insert(*fallback, None, child),
        }
    }

    fn add_attrs_if_missing(&self, id: &Id, added: Vec<Attribute>) {
        if let Data::Element(element) = &mut self.dom.borrow_mut()[*id].data {
            self.step(COMPARISON * element.attributes.len());
            let present: HashSet<_> = element
                .attributes
                .iter()
                .map(|found| found.name.local.to_string())
                .collect();
            element.attributes.extend(
                added
                    .into_iter()
                    .filter(|new| !present.contains(&*new.name.local)),
            );
        }
    }

    fn remove_from_parent(&self, id: &Id) {
        self.dom.borrow_mut().detach(*id);
    }

    fn reparent_children(&self, id: &Id, new_parent: &Id) {
        let mut dom = self.dom.borrow_mut();
        while let Some(child) = dom[*id].first {
            self.step(4);
            dom.insert(*new_parent, None, child);
        }
    }

    fn get_template_contents(&self, template: &Id) -> Id {
        *template
    }

    fn allow_declarative_shadow_roots(&self, _: &Id) -> bool {
        false
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn parse_error(&self, _: Cow<'static, str>) {}
}
