//! Goes through the document in order, writing what is seen and counting what is not.

use std::rc::Rc;

use url::Url;

use super::css::number::Basis;
use super::css::{Cascade, Property, Style};
use super::element::{
    Shown, bulks, count, heading_level, input_text, marker, number, shown_children,
};
use super::links::Link;
use super::markdown::{Writer, defuse_images};
use super::sight::{Bulk, Display, Flow, Sight, Verdict};
use super::tree::{Data, Dom, Element, Id};
use super::{Links, Rendered};
use crate::mail::invisible::clean;

const LONGEST_BASE: usize = 500;

pub fn walk(dom: &Dom, cascade: &mut Cascade, links: Links) -> Rendered {
    let elements = || {
        dom.descendants(Id::DOCUMENT)
            .filter_map(|id| dom.element(id))
    };
    let base = elements()
        .filter(|element| element.tag() == "base")
        .find_map(|base| base.get("href"));
    let mut walk = Walk {
        dom,
        cascade,
        links,
        base: base
            .filter(|href| href.len() < LONGEST_BASE)
            .and_then(|href| Url::parse(href).ok()),
        bulks: bulks(dom),
        writer: Writer::new(links),
        flow: Flow::default(),
        rendered: Rendered::default(),
    };
    walk.run();
    walk.writer.end_line();
    let deceptive_link = walk.writer.inline.saw_deceptive_link;
    // Joining text can make new sequences, so cleaning comes again and defusing last.
    Rendered {
        markdown: defuse_images(&clean(&walk.writer.finish())),
        deceptive_link,
        ..walk.rendered
    }
}

/// An element whose children are being visited.
struct Frame<'a> {
    element: Option<&'a Element>,
    next: Option<Id>,
    style: Style,
    sight: Sight,
    shown: Shown,
    /// What leaving the element restores.
    flow: Flow,
    link: Option<Rc<Link>>,
    heading: Option<usize>,
    first_line: usize,
    /// The number of the next item, in an ordered list.
    number: Option<i64>,
}

struct Walk<'a, 'b> {
    dom: &'a Dom,
    cascade: &'a mut Cascade<'b>,
    links: Links,
    base: Option<Url>,
    bulks: Vec<Bulk>,
    writer: Writer,
    flow: Flow,
    rendered: Rendered,
}

impl<'a> Walk<'a, '_> {
    fn run(&mut self) {
        let mut frames = vec![self.frame(Id::DOCUMENT, Style::default(), Sight::page())];
        while let Some(parent) = frames.last_mut() {
            let Some(id) = parent.next else {
                frames.pop().into_iter().for_each(|frame| self.leave(frame));
                continue;
            };
            parent.next = self.dom[id].next;
            match (&self.dom[id].data, parent.shown) {
                (_, Shown::Only(only)) if only != Some(id) => self.withhold(id),
                (Data::Text(_), Shown::Elements) => self.withhold(id),
                (Data::Text(text), _) => self.text(text, &parent.sight),
                (Data::Element(element), _) if !element.is_machinery() => {
                    let frame = self.enter(id, element, parent);
                    frames.extend(frame);
                }
                _ => {}
            }
        }
    }

    fn frame(&self, id: Id, style: Style, sight: Sight) -> Frame<'a> {
        let element = self.dom.element(id);
        Frame {
            element,
            next: self.dom[id].first,
            style,
            sight,
            shown: element.map_or(Shown::All, |element| shown_children(self.dom, id, element)),
            flow: self.flow,
            link: self.writer.inline.link.clone(),
            heading: self.writer.heading,
            first_line: self.writer.position(),
            number: element
                .filter(|list| list.tag() == "ol")
                .map(|list| number(list, "start").unwrap_or(1)),
        }
    }

    fn withhold(&mut self, id: Id) {
        self.rendered.hidden_chars += self.bulks[id.index()].chars;
    }

    fn enter(&mut self, id: Id, element: &'a Element, parent: &mut Frame) -> Option<Frame<'a>> {
        let style = self.cascade.style(id, element, &parent.style);
        let mut flow = self.flow;
        let sight = parent
            .sight
            .child(element, &style, self.bulks[id.index()], &mut flow);
        if sight.display == Display::None {
            self.withhold(id);
            return None;
        }
        self.flow = flow;
        self.separate(element, &style, &sight, Property::MarginTop);
        let frame = self.frame(id, style, sight);
        if !matches!(sight.display, Display::Inline | Display::Contents) {
            (self.flow.line, self.flow.is_past_first_line) = (0.0, false);
        }
        match sight.display {
            Display::Table => self
                .writer
                .start_table(element.is("role", "presentation") || element.is("role", "none")),
            Display::Row => self.writer.start_row(),
            Display::ListItem => {
                self.writer
                    .start_item(marker(element, &sight, &mut parent.number))
            }
            _ if element.tag() == "blockquote" => self.writer.indent("> "),
            _ => {}
        }
        self.start_content(element, &frame);
        Some(frame)
    }

    fn start_content(&mut self, element: &Element, frame: &Frame) {
        match element.tag() {
            "br" => self.break_line(),
            "hr" if frame.sight.shows_picture(&Style::default(), &self.flow) => self.writer.rule(),
            "img" => self.picture(element, frame),
            "input" if element.is("type", "image") => self.picture(element, frame),
            "input" => self.text(input_text(element), &frame.sight),
            "a" => {
                if let Some(link) = element
                    .get("href")
                    .and_then(|href| Link::new(href, self.base.as_ref(), self.links))
                {
                    self.writer.inline.link = Some(Rc::new(link));
                }
            }
            // A raised digit would otherwise become part of the number before it.
            "sup"
                if self.writer.inline.ends_with_digit()
                    && frame
                        .next
                        .and_then(|id| self.dom.text(id))
                        .is_some_and(starts_with_digit) =>
            {
                self.text("^", &frame.sight);
            }
            tag if frame.sight.display == Display::Block => {
                self.writer.heading = heading_level(tag).or(self.writer.heading)
            }
            _ => {}
        }
    }

    fn leave(&mut self, frame: Frame) {
        let Some(element) = frame.element else { return };
        let span = |name| number(element, name).unwrap_or(1);
        match frame.sight.display {
            Display::Table => self.writer.end_table(),
            Display::Cell => self.writer.end_cell(
                frame.first_line,
                span("colspan"),
                span("rowspan"),
                element.tag() == "th",
            ),
            Display::ListItem => self.writer.outdent(),
            _ => {}
        }
        if element.tag() == "blockquote"
            && !matches!(
                frame.sight.display,
                Display::Table | Display::Row | Display::ListItem
            )
        {
            self.writer.outdent();
        }
        self.separate(element, &frame.style, &frame.sight, Property::MarginBottom);
        (self.writer.inline.link, self.writer.heading) = (frame.link, frame.heading);
        if frame.sight.is_alongside {
            self.flow = Flow {
                reach: self.flow.reach,
                has_scenery: self.flow.has_scenery,
                ..frame.flow
            };
        } else if !matches!(frame.sight.display, Display::Inline | Display::Contents) {
            self.flow.end_line();
            self.flow.is_past_first_line = true;
        }
    }

    /// Sets an element off from the text before or after it.
    fn separate(&mut self, element: &Element, style: &Style, sight: &Sight, margin: Property) {
        let is_spaced = matches!(element.tag(), "p" | "pre" | "blockquote" | "dl")
            || heading_level(element.tag()).is_some();
        let is_list = matches!(element.tag(), "ul" | "ol") && !self.writer.is_in_item();
        match sight.display {
            Display::Inline | Display::Contents => {}
            Display::InlineBlock if element.tag() == "img" => {}
            Display::InlineBlock => self.writer.inline.space(),
            _ if (is_spaced || is_list)
                && style
                    .length(margin, Basis::DEFAULT)
                    .is_none_or(|margin| margin >= 1.0) =>
            {
                self.writer.end_paragraph()
            }
            _ => self.writer.end_line(),
        }
    }

    fn break_line(&mut self) {
        self.writer.break_line();
        self.flow.end_line();
        self.flow.is_past_first_line = true;
    }

    fn picture(&mut self, element: &Element, frame: &Frame) {
        let alt = clean(element.get("alt").unwrap_or_default());
        if frame.sight.shows_picture(&frame.style, &self.flow) {
            (self.flow.has_scenery, self.rendered.has_pictures) = (true, true);
            self.writer.inline.push_picture(&alt);
        } else {
            self.rendered.hidden_chars += count(&alt);
        }
    }

    fn text(&mut self, text: &str, sight: &Sight) {
        let text = clean(text);
        if !sight.keeps_newlines {
            return self.line_of_text(&text, sight);
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.break_line();
            }
            self.line_of_text(line, sight);
        }
    }

    fn line_of_text(&mut self, text: &str, sight: &Sight) {
        let verdict = if text.trim().is_empty() {
            Verdict::Blank
        } else {
            sight.judge_text(&mut self.flow)
        };
        let inline = &mut self.writer.inline;
        match verdict {
            _ if text.is_empty() => {}
            Verdict::Seen if sight.keeps_spaces => {
                inline.push(&text.replace('\u{a0}', " "), sight.emphasis)
            }
            Verdict::Seen => inline.push_words(text, sight.emphasis),
            Verdict::Blank | Verdict::Gone => {
                self.rendered.hidden_chars += count(text);
                if verdict == Verdict::Blank {
                    inline.space();
                }
                // Outlook writes an empty line as a paragraph that holds one no-break space.
                if text == "\u{a0}" && inline.is_empty() {
                    inline.push("", sight.emphasis);
                }
            }
        }
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
