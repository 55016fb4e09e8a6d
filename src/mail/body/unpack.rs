//! Opens the body parts that hold something else: signed messages, reports and text with uuencoded
//! files.

use super::layout::find_mut;
use crate::mail::part::{Content, Part};
use crate::mail::{charset, cms, raw, uuencode};

/// A gateway may sign a message that its sender has signed already.
const MAX_SIGNATURES: usize = 3;
/// Once a message has given this many files, its other texts are left as they are.
const MAX_UUENCODED_FILES: usize = 100;

/// Call it once the parts that [`super::stored_text`] names are fetched.
pub fn unpack(root: &mut Part) {
    for _ in 0..MAX_SIGNATURES {
        let Some(envelope) = find_mut(root, |layout| layout.envelopes).pop() else {
            break;
        };
        open_envelope(envelope);
    }
    let mut files = 0;
    for part in find_mut(root, |layout| layout.shown) {
        if part.is_report() {
            join_report(part);
        } else if part.mime_type == "text/plain" && files < MAX_UUENCODED_FILES {
            add_uuencoded_files(part);
            files += part.children.len();
        }
    }
}

/// The signed message becomes the envelope's child.
fn open_envelope(envelope: &mut Part) {
    let Some(Ok(content)) = envelope.bytes().map(cms::signed_content) else {
        return;
    };
    let inner = raw::parse_with_id(&content, raw::child_id(&envelope.id, 0));
    // Anything else is a file, which `read_attachment` reads through its envelope.
    let is_bare_text =
        str::from_utf8(&content).is_ok_and(|text| !text.trim_start().starts_with(['<', '%', '{']));
    if inner.headers.get("Content-Type").is_some() || is_bare_text {
        envelope.children = vec![inner];
    }
}

/// Gmail parses a report as if it were a mail: the first block of fields becomes the headers of a
/// child, and the blocks about each recipient its text.
fn join_report(report: &mut Part) {
    if !matches!(report.content, Content::Empty) {
        return;
    }
    let mut text = String::new();
    for child in std::mem::take(&mut report.children) {
        for (name, value) in child.headers.iter() {
            text.push_str(&format!("{name}: {value}\n"));
        }
        text.push('\n');
        match charset::text_of(&child) {
            Some(recipients) => text.push_str(&recipients),
            None if matches!(child.content, Content::Empty) => {}
            None => text.push_str("[The rest of this report could not be read]"),
        }
        text.push('\n');
    }
    report.size = text.len() as u64;
    report.content = Content::Inline(text.into_bytes());
}

/// The files become the part's children. Its own text stays as it was sent.
fn add_uuencoded_files(part: &mut Part) {
    let text = charset::text_of(part).unwrap_or_default();
    let files = uuencode::blocks(&text)
        .into_iter()
        .enumerate()
        .map(|(index, block)| Part {
            id: raw::child_id(&part.id, index),
            mime_type: "application/octet-stream".to_owned(),
            filename: block.name.to_owned(),
            size: block.bytes.len() as u64,
            content: Content::Original(block.bytes),
            ..Part::default()
        });
    part.children = files.collect();
}
