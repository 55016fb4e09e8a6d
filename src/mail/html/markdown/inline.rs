//! One line of text: its words, emphasis, links and pictures.

use std::collections::HashSet;
use std::rc::Rc;

use super::escape;
use crate::mail::html::Links;
use crate::mail::html::links::{Link, shorten_urls};
use crate::mail::html::sight::Emphasis;

const LONGEST_ALT: usize = 60;

struct Span {
    text: String,
    emphasis: Emphasis,
    link: Option<Rc<Link>>,
    is_picture: bool,
}

impl Span {
    fn has_link(&self, link: Option<&Rc<Link>>) -> bool {
        self.link.as_ref().map(Rc::as_ptr) == link.map(Rc::as_ptr)
    }
}

#[derive(Default)]
pub struct Inline {
    pub link: Option<Rc<Link>>,
    pub saw_deceptive_link: bool,
    links: Links,
    spans: Vec<Span>,
    wants_space: bool,
    targets: HashSet<String>,
}

impl Inline {
    pub fn new(links: Links) -> Self {
        Self {
            links,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn ends_with_digit(&self) -> bool {
        !self.wants_space
            && self
                .spans
                .last()
                .is_some_and(|last| last.text.ends_with(|c: char| c.is_ascii_digit()))
    }

    pub fn space(&mut self) {
        self.wants_space = true;
    }

    /// Adds text as it is, white space included.
    pub fn push(&mut self, text: &str, emphasis: Emphasis) {
        self.settle_space();
        match self.spans.last_mut() {
            Some(last)
                if last.emphasis == emphasis
                    && !last.is_picture
                    && last.has_link(self.link.as_ref()) =>
            {
                last.text.push_str(text)
            }
            _ => self.spans.push(Span {
                text: text.to_owned(),
                emphasis,
                link: self.link.clone(),
                is_picture: false,
            }),
        }
    }

    /// Adds text with each run of white space as one space.
    pub fn push_words(&mut self, text: &str, emphasis: Emphasis) {
        if text.starts_with(char::is_whitespace) {
            self.space();
        }
        let mut words = text.split_whitespace();
        if let Some(first) = words.next() {
            self.push(first, emphasis);
        }
        if let Some(last) = self.spans.last_mut() {
            last.text.reserve(text.len());
            for word in words {
                last.text.push(' ');
                last.text.push_str(word);
            }
        }
        if text.ends_with(char::is_whitespace) {
            self.space();
        }
    }

    /// A picture without a description is worth a mention only as the first link to somewhere.
    pub fn push_picture(&mut self, alt: &str) {
        let alt = alt
            .split_whitespace()
            .filter(|word| !word.contains("://"))
            .collect::<Vec<_>>()
            .join(" ");
        let is_new_link =
            |link: &Rc<Link>| !link.is_written.get() && !self.targets.contains(&link.target);
        if alt.is_empty() && !self.link.as_ref().is_some_and(is_new_link) {
            return;
        }
        let mut text: String = alt
            .chars()
            .filter(|c| !matches!(c, '[' | ']' | '\\' | '<'))
            .take(LONGEST_ALT)
            .collect();
        if alt.chars().nth(LONGEST_ALT).is_some() {
            text.push('…');
        }
        self.space();
        self.settle_space();
        self.spans.push(Span {
            text,
            emphasis: Emphasis::default(),
            link: self.link.clone(),
            is_picture: true,
        });
        self.space();
    }

    fn settle_space(&mut self) {
        if std::mem::take(&mut self.wants_space)
            && let Some(last) = self.spans.last_mut().filter(|last| {
                !last.text.ends_with(' ') && (last.is_picture || !last.text.is_empty())
            })
        {
            last.text.push(' ');
        }
    }

    /// Ends the line and gives it as Markdown.
    pub fn take(&mut self, is_heading: bool) -> String {
        let spans = std::mem::take(&mut self.spans);
        let mut line = String::new();
        if spans.first().is_some_and(|first| {
            first.link.is_none() && !first.is_picture && escape::opens_block(&first.text)
        }) {
            line.push('\\');
        }
        let mut groups = spans
            .chunk_by(|one, other| one.has_link(other.link.as_ref()))
            .peekable();
        while let Some(group) = groups.next() {
            let after = groups
                .peek()
                .and_then(|next| next.first())
                .and_then(|next| next.text.chars().next());
            match group.first().and_then(|first| first.link.as_deref()) {
                Some(link) => self.write_link(link, group, &mut line),
                None => self.write_spans(
                    group,
                    Setting {
                        is_link_text: false,
                        is_plain: is_heading,
                        after,
                    },
                    &mut line,
                ),
            }
        }
        line.truncate(line.trim_end().len());
        line
    }

    fn write_link(&mut self, link: &Link, spans: &[Span], line: &mut String) {
        if spans
            .iter()
            .all(|span| !span.is_picture && span.text.trim().is_empty())
        {
            return line.extend(spans.iter().map(|span| span.text.as_str()));
        }
        let words: String = spans
            .iter()
            .filter(|span| !span.is_picture)
            .map(|span| span.text.as_str())
            .collect();
        self.saw_deceptive_link |= link.is_misnamed_by(&words);
        let is_named = link.is_written.replace(true);
        if !is_named {
            self.targets.insert(link.target.clone());
        }
        let is_link_text = !is_named && !link.is_spelled_by(words.trim());
        let mut text = String::new();
        self.write_spans(
            spans,
            Setting {
                is_link_text,
                is_plain: true,
                after: None,
            },
            &mut text,
        );
        if !is_link_text {
            return line.push_str(&text);
        }
        if line.ends_with(['!', '\\']) {
            line.push(' ');
        }
        let label = text.trim();
        let (open, close) = if matches!(spans, [only] if only.is_picture) {
            ("", "")
        } else {
            ("[", "]")
        };
        line.extend([
            open,
            label,
            close,
            "(",
            &link.target,
            ")",
            if text.ends_with(' ') { " " } else { "" },
        ]);
    }

    fn write_spans(&self, spans: &[Span], setting: Setting, line: &mut String) {
        for (index, span) in spans.iter().enumerate() {
            let text = shorten_urls(&span.text, self.links);
            let core = text.trim_end();
            if span.is_picture {
                line.extend(["[image", if core.is_empty() { "" } else { ": " }, core, "]"]);
            } else {
                let next = spans
                    .get(index + 1)
                    .map_or(setting.after, |next| next.text.chars().next());
                let splits_word = line.ends_with(|c: char| c.is_alphanumeric() || c == '*')
                    || core.len() == text.len() && next.is_some_and(char::is_alphanumeric);
                let is_markable = !setting.is_plain
                    && !splits_word
                    && core.contains(char::is_alphanumeric)
                    && !core.contains('*');
                let mark = match span.emphasis {
                    _ if core.is_empty() || core.starts_with(' ') => "",
                    // Struck text says the opposite of what it would say unmarked.
                    Emphasis { struck: true, .. } => "~~",
                    Emphasis { bold: true, .. } if is_markable => "**",
                    Emphasis { italic: true, .. } if is_markable => "*",
                    _ => "",
                };
                line.push_str(mark);
                escape::push_inline(core, setting.is_link_text, line);
                line.push_str(mark);
            }
            line.push_str(text.get(core.len()..).unwrap_or_default());
        }
    }
}

#[derive(Clone, Copy)]
struct Setting {
    is_link_text: bool,
    /// Headings and links stand out already.
    is_plain: bool,
    after: Option<char>,
}
