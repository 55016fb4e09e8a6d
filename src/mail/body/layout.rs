//! Which role each leaf of a message plays.

use super::{absence, bare_id, content_id, is_calendar, is_html};
use crate::mail::params;
use crate::mail::part::{Content, Part};

const MAX_DEPTH: usize = 50;

/// The leaves of a message by the role that they play, each list in the message's order.
#[derive(Default)]
pub struct Layout<'a> {
    /// What a person is shown.
    pub shown: Vec<&'a Part>,
    /// Text of the alternatives that are not shown.
    pub unshown: Vec<&'a Part>,
    pub(super) files: Vec<&'a Part>,
    /// Unnamed invitations that stand as an alternative to the body.
    pub(super) calendars: Vec<&'a Part>,
    pub notes: Vec<String>,
}

impl<'a> Layout<'a> {
    pub fn of(root: &'a Part) -> Self {
        let mut layout = Self::default();
        layout.add(root, 0);
        layout.notes.sort();
        layout.notes.dedup();
        layout
    }

    /// Every plain and HTML text, shown or not. The main text comes before what a mailing list adds below it.
    pub(super) fn texts(&self) -> impl Iterator<Item = &'a Part> {
        self.unshown
            .iter()
            .filter(|part| merit(part) != Merit::Other)
            .chain(&self.shown)
            .copied()
    }

    fn add(&mut self, part: &'a Part, depth: usize) {
        if !is_container(part) {
            return if is_body_text(part) {
                self.shown.push(part)
            } else {
                self.files.push(part)
            };
        }
        if depth >= MAX_DEPTH {
            self.notes.push(format!(
                "Parts nested over {MAX_DEPTH} deep were flattened."
            ));
            return self.flatten(part);
        }
        match part.mime_type.as_str() {
            "multipart/alternative" => self.add_alternatives(part, depth),
            "multipart/related" => self.add_related(part, depth),
            _ => part
                .children
                .iter()
                .for_each(|child| self.add(child, depth + 1)),
        }
    }

    /// Takes the HTML if there is any, since plain text beside it is most likely its unseen alternative.
    fn flatten(&mut self, container: &'a Part) {
        let (mut texts, mut pending) = (Vec::new(), vec![container]);
        while let Some(part) = pending.pop() {
            match part {
                _ if is_container(part) => pending.extend(part.children.iter().rev()),
                _ if is_body_text(part) => texts.push(part),
                _ => self.files.push(part),
            }
        }
        let has_html = texts.iter().any(|part| is_html(part));
        for part in texts {
            if is_html(part) == has_html {
                &mut self.shown
            } else {
                &mut self.unshown
            }
            .push(part);
        }
    }

    fn add_alternatives(&mut self, container: &'a Part, depth: usize) {
        let mut alternatives: Vec<Self> = Vec::new();
        for child in &container.children {
            let mut alternative = Self::default();
            alternative.add(child, depth + 1);
            if is_calendar(child) && child.filename.is_empty() {
                self.calendars.push(child);
            }
            alternatives.push(alternative);
        }
        let chosen = (0..alternatives.len()).max_by_key(|&index| {
            alternatives[index]
                .shown
                .iter()
                .map(|part| merit(part))
                .max()
        });
        for (index, mut alternative) in alternatives.into_iter().enumerate() {
            if Some(index) != chosen {
                let lost_html = alternative
                    .shown
                    .iter()
                    .filter(|part| is_html(part))
                    .filter_map(|part| absence(part));
                self.notes.extend(lost_html);
                self.unshown.append(&mut alternative.shown);
            }
            self.shown.append(&mut alternative.shown);
            self.unshown.append(&mut alternative.unshown);
            self.files.append(&mut alternative.files);
            self.calendars.append(&mut alternative.calendars);
            self.notes.append(&mut alternative.notes);
        }
    }

    /// One part is the document, and the others are there for it to refer to.
    fn add_related(&mut self, container: &'a Part, depth: usize) {
        let start = container
            .headers
            .get("Content-Type")
            .and_then(|value| params::get(value, "start"));
        let children = || container.children.iter();
        let document = (start.and_then(|start| {
            children().position(|child| content_id(child) == Some(bare_id(&start)))
        }))
        .or_else(|| {
            children()
                .position(|child| is_container(child) || is_html(child) && is_body_text(child))
        });
        for (index, child) in children().enumerate() {
            match document {
                Some(document) if document != index && !is_container(child) => {
                    self.files.push(child)
                }
                _ => self.add(child, depth + 1),
            }
        }
    }
}

/// How good a part is as the one alternative to show, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    Other,
    Missing,
    Plain,
    Html,
}

fn merit(part: &Part) -> Merit {
    match (part.mime_type.as_str(), &part.content) {
        ("text/html" | "text/plain", Content::Empty | Content::Unreadable(_)) => Merit::Missing,
        ("text/html", _) => Merit::Html,
        ("text/plain", _) => Merit::Plain,
        _ => Merit::Other,
    }
}

fn is_container(part: &Part) -> bool {
    part.mime_type.starts_with("multipart/") && !part.children.is_empty()
}

fn is_body_text(part: &Part) -> bool {
    let is_attached = part
        .headers
        .get("Content-Disposition")
        .is_some_and(|value| params::main_value(value) == "attachment");
    let is_text = match part.mime_type.split_once('/') {
        Some(("text", kind)) => {
            matches!(
                kind,
                "plain" | "html" | "enriched" | "richtext" | "markdown" | "rfc822-headers"
            ) || kind.ends_with("-html")
        }
        Some(("message", kind)) => {
            kind.ends_with("delivery-status")
                || kind.ends_with("disposition-notification")
                || kind == "feedback-report"
        }
        // A multipart whose boundary never appears, or a type that makes no sense, still holds what was written.
        Some(("multipart", _)) | None => true,
        Some(_) => false,
    };
    is_text && part.filename.is_empty() && !is_attached
}
