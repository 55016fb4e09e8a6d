//! Parses HTML in linear time: by the standard within the limits, and more simply past them.

mod dom;
mod simple;
mod source;
mod standard;

use html5ever::tokenizer::{TagKind, Token};
use html5ever::{QualName, local_name, ns};

pub use dom::{Data, Dom, Element, Id};
use simple::Simple;
use source::Source;
use standard::Standard;

const MAX_SIZE: usize = 10 << 20;
const MAX_NODES: usize = 1_000_000;
/// Room past `MAX_NODES` for style sheets, which may conceal text that came before them.
const SPARE_NODES: usize = 100_000;

/// The tree, and a sentence for each limit that was reached.
pub fn parse(html: &str) -> (Dom, Vec<String>) {
    let (mut dom, notes) = build(html);
    if html
        .trim_start()
        .get(.."<!doctype".len())
        .is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"))
    {
        mark_as_gmail(&mut dom);
    }
    (dom, notes)
}

/// Gmail leaves an empty `<u>` where the doctype was, so mail aims rules at Gmail alone with `u + .body`.
fn mark_as_gmail(dom: &mut Dom) {
    let Some((body, parent)) = dom.body().and_then(|body| Some((body, dom[body].parent?))) else {
        return;
    };
    let name = QualName::new(None, ns!(html), local_name!("u"));
    let mark = dom.create(Data::Element(Element {
        name,
        attributes: Vec::new(),
    }));
    dom.insert(parent, Some(body), mark);
}

fn build(html: &str) -> (Dom, Vec<String>) {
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
        let Some(token) = source.next() else {
            return (standard.finish(), notes);
        };
        source.switch(standard.feed(token));
    };
    notes.push(format!(
        "The HTML {reason}, so the rest of it was flattened."
    ));
    let mut simple = standard.hand_over();
    while let Some(token) = source.next() {
        if simple.dom.len() > MAX_NODES
            && matches!(&token, Token::TagToken(tag) if tag.kind == TagKind::StartTag)
        {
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
            in_style =
                starts && &*tag.name == "style" && simple.dom.len() < MAX_NODES + SPARE_NODES;
            wanted |= in_style;
            source.switch(simple::raw_text_state(&tag.name).filter(|_| starts));
        }
        if wanted {
            simple.feed(token);
        }
        next = source.next();
    }
}

/// The elements that the standard opens again when they are left unclosed.
fn is_formatting(tag: &str) -> bool {
    matches!(
        tag,
        "a" | "b"
            | "big"
            | "code"
            | "em"
            | "font"
            | "i"
            | "nobr"
            | "s"
            | "small"
            | "strike"
            | "strong"
            | "tt"
            | "u"
    )
}
