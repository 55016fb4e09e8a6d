//! Sorts a message's parts into its body and its attachments.

mod files;
mod layout;
#[cfg(test)]
pub mod tests;

use std::collections::HashSet;

use crate::mail::charset;
use crate::mail::part::{Content, Part};
pub use files::{attachments, file_name};
pub use layout::Layout;

/// The plain and the HTML text as they were written.
#[derive(Debug, Default)]
pub struct Original {
    pub plain: String,
    pub html: String,
    pub notes: Vec<String>,
}

pub fn original(root: &Part) -> Original {
    let layout = Layout::of(root);
    let parts: Vec<&Part> = layout.texts().collect();
    let mut notes = layout.notes;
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
    Original {
        plain: join(false),
        html: join(true),
        notes,
    }
}

/// The bytes of all body parts, fetched or not.
pub fn text_size(root: &Part) -> u64 {
    Layout::of(root)
        .texts()
        .map(|part| part.size)
        .fold(0, u64::saturating_add)
}

/// The body parts that have yet to be fetched.
pub fn stored_text(root: &mut Part) -> Vec<&mut Part> {
    let is_stored = |part: &&Part| matches!(part.content, Content::Stored(_));
    let wanted: HashSet<*const Part> = Layout::of(root)
        .texts()
        .filter(is_stored)
        .map(std::ptr::from_ref)
        .collect();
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

/// Why a body part has no text at hand, as a sentence.
pub fn absence(part: &Part) -> Option<String> {
    let kind = if is_html(part) { "An HTML" } else { "A text" };
    match &part.content {
        Content::Unreadable(reason) => Some(format!(
            "{kind} part could not be read: {}.",
            reason.trim_end_matches('.')
        )),
        Content::Stored(_) => Some(format!("{kind} part was not fetched.")),
        _ => None,
    }
}

pub fn is_html(part: &Part) -> bool {
    part.mime_type == "text/html"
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
