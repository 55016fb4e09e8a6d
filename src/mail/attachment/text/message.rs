//! An attached mail, with the files attached to it, which no other call can reach.

use crate::mail::attachment::findings::{Concealed, Findings};
use crate::mail::attachment::{Hints, MAX_TEXT};
use crate::mail::html::Links;
use crate::mail::part::{Content, Part};
use crate::mail::{address, attachment, body, raw, reader, words};

const MAX_DEPTH: usize = 3;

/// The lines before the first empty one, without the line that an mbox puts before them.
fn header_lines(head: &str) -> impl Iterator<Item = &str> {
    let mbox_lines = usize::from(head.starts_with("from "));
    head.lines()
        .skip(mbox_lines)
        .take_while(|line| !line.is_empty())
}

/// `head` is the start of the file, in lower case.
pub fn opens_with_field(head: &str) -> bool {
    let first = header_lines(head).next().unwrap_or_default();
    first
        .split_once(':')
        .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_graphic()))
}

/// Whether the header has a field that only a mail program writes. A memo may well begin "From:".
pub fn has_transport_fields(head: &str) -> bool {
    let has = |field: &str| header_lines(head).any(|line| line.starts_with(field));
    has("received:")
        || has("return-path:")
        || has("delivered-to:")
        || (has("from:") && (has("message-id:") || has("mime-version:")))
}

pub fn read(bytes: &[u8], depth: usize, findings: &mut Findings) -> String {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let root = raw::parse(bytes.trim_ascii_start());
    let mut out = String::new();
    for name in ["From", "Reply-To", "To", "Cc", "Date", "Subject"] {
        if let Some(value) = root.headers.get(name) {
            let value = if matches!(name, "Date" | "Subject") {
                words::decode(value)
            } else {
                address::display(value)
            };
            out.push_str(&format!("{name}: {}\n", value.replace(['\r', '\n'], " ")));
        }
    }
    findings.note(
        "An attached mail's sender and date are as its file states them, and are not verified.",
    );
    let reading = reader::read(&root, Links::Hosts);
    findings.withhold_count(reading.hidden_chars, Concealed::Hidden);
    for note in reading.notes {
        findings.note(note);
    }
    out.extend(["\n", reading.text.trim_end()]);
    for part in body::attachments(&root) {
        if out.len() > MAX_TEXT {
            break;
        }
        let name = body::file_name(part);
        out.push_str(&format!("\n\n[Attachment: {name}]\n"));
        out.push_str(enclosed(part, depth, findings).trim_end());
    }
    out
}

fn enclosed(part: &Part, depth: usize, findings: &mut Findings) -> String {
    let hints = Hints::of(part);
    let cause = match &part.content {
        _ if depth >= MAX_DEPTH => {
            format!("It lies deeper than the limit of {MAX_DEPTH} attached mails")
        }
        Content::Inline(bytes) | Content::Original(bytes) => {
            match attachment::read(bytes, &hints, depth + 1, findings) {
                Ok(document) => return document.text,
                // The advice after the cause is for a file that can be downloaded by itself.
                Err(error) => error
                    .message
                    .split(". ")
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            }
        }
        Content::Unreadable(reason) => reason.clone(),
        Content::Empty | Content::Stored(_) => "It is empty".to_owned(),
    };
    findings.skip("files within the attached mail");
    format!("[Not read. {cause}.]")
}
