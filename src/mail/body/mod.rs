//! Sorts a message's parts into its body and its attachments.

#[cfg(test)]
pub mod tests;

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use crate::mail::part::{Content, Part};
use crate::mail::{charset, params};

const MAX_DEPTH: usize = 50;

/// The leaves of a message by the role that they play, each list in the message's order.
#[derive(Default)]
pub struct Layout<'a> {
    /// What a person is shown.
    pub shown: Vec<&'a Part>,
    /// Text of the alternatives that are not shown.
    pub unshown: Vec<&'a Part>,
    files: Vec<&'a Part>,
    /// Unnamed invitations that stand as an alternative to the body.
    calendars: Vec<&'a Part>,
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

    fn add(&mut self, part: &'a Part, depth: usize) {
        if !is_container(part) {
            return if is_body_text(part) { self.shown.push(part) } else { self.files.push(part) };
        }
        if depth >= MAX_DEPTH {
            self.notes.push(format!("Parts nested over {MAX_DEPTH} deep were flattened."));
            return self.flatten(part);
        }
        match part.mime_type.as_str() {
            "multipart/alternative" => self.add_alternatives(part, depth),
            "multipart/related" => self.add_related(part, depth),
            _ => part.children.iter().for_each(|child| self.add(child, depth + 1)),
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
            if is_html(part) == has_html { &mut self.shown } else { &mut self.unshown }.push(part);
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
        let chosen =
            (0..alternatives.len()).max_by_key(|&index| alternatives[index].shown.iter().map(|part| merit(part)).max());
        for (index, mut alternative) in alternatives.into_iter().enumerate() {
            if Some(index) != chosen {
                let lost_html = alternative.shown.iter().filter(|part| is_html(part)).filter_map(|part| absence(part));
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
        let start = container.headers.get("Content-Type").and_then(|value| params::get(value, "start"));
        let children = || container.children.iter();
        let document = (start
            .and_then(|start| children().position(|child| content_id(child) == Some(bare_id(&start)))))
        .or_else(|| children().position(|child| is_container(child) || is_html(child) && is_body_text(child)));
        for (index, child) in children().enumerate() {
            match document {
                Some(document) if document != index && !is_container(child) => self.files.push(child),
                _ => self.add(child, depth + 1),
            }
        }
    }
}

/// The plain and the HTML text as they were written.
#[derive(Debug, Default)]
pub struct Original {
    pub plain: String,
    pub html: String,
    pub notes: Vec<String>,
}

pub fn original(root: &Part) -> Original {
    let Layout { shown, unshown, mut notes, .. } = Layout::of(root);
    // The main text comes before what a mailing list adds below it.
    let parts: Vec<&Part> = unshown.into_iter().filter(|part| merit(part) != Merit::Other).chain(shown).collect();
    for note in parts.iter().filter_map(|part| absence(part)) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let join = |html: bool| {
        parts
            .iter()
            .filter(|part| is_html(part) == html)
            .filter_map(|part| charset::text_of(part))
            .collect::<Vec<_>>()
            .join("\n")
    };
    Original { plain: join(false), html: join(true), notes }
}

/// The body parts that have yet to be fetched.
pub fn stored_text(root: &mut Part) -> Vec<&mut Part> {
    let Layout { shown, unshown, .. } = Layout::of(root);
    let parts = unshown.into_iter().filter(|part| merit(part) != Merit::Other).chain(shown);
    let wanted: HashSet<*const Part> =
        parts.filter(|part| matches!(part.content, Content::Stored(_))).map(std::ptr::from_ref).collect();
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(part) = pending.pop() {
        if wanted.contains(&std::ptr::from_ref(part)) {
            found.push(part);
        } else {
            pending.extend(part.children.iter_mut().rev());
        }
    }
    found
}

/// Every part that is not body text, but for pictures shown in the body and the second copy of an invitation.
pub fn attachments(root: &Part) -> Vec<&Part> {
    let Layout { shown, mut files, calendars, .. } = Layout::of(root);
    let is_picture = |part: &Part| part.mime_type.starts_with("image/") && content_id(part).is_some();
    if files.iter().any(|part| is_picture(part)) {
        let referred = referred_ids(&shown);
        files.retain(|part| !is_picture(part) || !content_id(part).is_some_and(|id| referred.contains(id)));
    }
    let named_sizes: HashSet<u64> =
        files.iter().filter(|part| is_calendar(part) && !part.filename.is_empty()).map(|part| part.size).collect();
    let alternatives: HashSet<*const Part> = calendars.into_iter().map(std::ptr::from_ref).collect();
    let mut seen = HashMap::new();
    files.retain(|&part| match part.filename.as_str() {
        // An empty part with no name holds nothing that could be missed.
        "" if part.size == 0 && part.children.is_empty() && matches!(part.content, Content::Empty) => false,
        _ if !is_calendar(part) => true,
        "" if alternatives.contains(&std::ptr::from_ref(part)) => named_sizes.is_empty(),
        "" => !named_sizes.contains(&part.size),
        name => {
            // Two copies differ in their type, where two invitations that share a name do not.
            *seen.entry((name, part.size)).or_insert(&part.mime_type) == &part.mime_type
        }
    });
    files
}

/// The part's own name, or else one made from its place in the message.
pub fn file_name(part: &Part) -> String {
    if !part.filename.is_empty() {
        return part.filename.clone();
    }
    let extension = match part.mime_type.split_once('/').unwrap_or_default() {
        (_, "calendar" | "ics") => "ics",
        ("message", "rfc822" | "global") => "eml",
        (_, "jpeg") => "jpg",
        (_, "svg+xml") => "svg",
        (_, "vcard" | "x-vcard") => "vcf",
        (_, "pgp-signature") => "asc",
        (_, "pkcs7-signature" | "x-pkcs7-signature") => "p7s",
        (_, known @ ("png" | "gif" | "webp" | "bmp" | "tiff" | "pdf" | "zip" | "html" | "csv" | "xml" | "json")) => {
            known
        }
        ("text", _) => "txt",
        _ => "bin",
    };
    format!("part-{}.{extension}", if part.id.is_empty() { "0" } else { &part.id })
}

/// Why a body part has no text at hand, as a sentence.
pub fn absence(part: &Part) -> Option<String> {
    let kind = if is_html(part) { "An HTML" } else { "A text" };
    match &part.content {
        Content::Unreadable(reason) => {
            Some(format!("{kind} part could not be read: {}.", reason.trim_end_matches('.')))
        }
        Content::Stored(_) => Some(format!("{kind} part was not fetched.")),
        _ => None,
    }
}

pub fn is_html(part: &Part) -> bool {
    part.mime_type == "text/html"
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
    let is_attached =
        part.headers.get("Content-Disposition").is_some_and(|value| params::main_value(value) == "attachment");
    let is_text = match part.mime_type.split_once('/') {
        Some(("text", kind)) => {
            matches!(kind, "plain" | "html" | "enriched" | "richtext" | "markdown" | "rfc822-headers")
                || kind.ends_with("-html")
        }
        Some(("message", kind)) => {
            kind.ends_with("delivery-status") || kind.ends_with("disposition-notification") || kind == "feedback-report"
        }
        // A multipart whose boundary never appears, or a type that makes no sense, still holds what was written.
        Some(("multipart", _)) | None => true,
        Some(_) => false,
    };
    is_text && part.filename.is_empty() && !is_attached
}

fn is_calendar(part: &Part) -> bool {
    matches!(part.mime_type.as_str(), "text/calendar" | "application/ics")
        || part.filename.to_ascii_lowercase().ends_with(".ics")
}

fn content_id(part: &Part) -> Option<&str> {
    part.headers.get("Content-ID").map(bare_id)
}

fn bare_id(id: &str) -> &str {
    id.trim().trim_matches(['<', '>'])
}

/// What follows each `cid:` in the text.
fn referred_ids(parts: &[&Part]) -> HashSet<String> {
    let mut ids = HashSet::new();
    for text in parts.iter().filter(|part| is_html(part)).filter_map(|part| charset::text_of(part)) {
        for word in text.split(|c: char| c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | '(' | ')')) {
            if let Some((before, id)) = word.split_once(':')
                && before.rsplit(['=', ';']).next().is_some_and(|scheme| scheme.eq_ignore_ascii_case("cid"))
            {
                ids.extend([
                    id.to_owned(),
                    percent_decode_str(&html_escape::decode_html_entities(id)).decode_utf8_lossy().into_owned(),
                ]);
            }
        }
    }
    ids
}
