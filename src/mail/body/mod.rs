//! Sorts a message's parts into its body and its attachments.

mod files;
mod layout;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ptr;

pub use self::files::{attachments, file_name};
pub use self::layout::{Layout, missing_text_note};
use crate::mail::charset;
use crate::mail::part::{Content, Part};

/// The plain and the HTML text as they were written.
#[derive(Debug, Default)]
pub struct Original {
    pub plain: String,
    pub html: String,
    pub notes: Vec<String>,
}

pub fn original(root: &Part) -> Original {
    let layout = Layout::of(root);
    let mut notes = layout.notes.clone();
    let mut plain = Vec::new();
    let mut html = Vec::new();
    for part in layout.texts() {
        if let Some(note) = missing_text_note(part)
            && !notes.contains(&note)
        {
            notes.push(note);
        }
        match charset::text_of(part) {
            Some(text) if part.is_html() => html.push(text),
            Some(text) => plain.push(text),
            None => {}
        }
    }
    Original {
        plain: plain.join("\n"),
        html: html.join("\n"),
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
    // The layout only lends its parts, so they are found again by their addresses.
    let wanted: HashSet<*const Part> = Layout::of(root)
        .texts()
        .filter(|part| matches!(part.content, Content::Stored(_)))
        .map(ptr::from_ref)
        .collect();
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(part) = pending.pop() {
        if wanted.contains(&ptr::from_ref(part)) {
            found.push(part);
        } else {
            pending.extend(part.children.iter_mut().rev());
        }
    }
    found
}
