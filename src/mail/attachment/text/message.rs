//! An attached mail, with the files attached to it, which no other call can reach.

use crate::mail::attachment::findings::{Concealed, Findings};
use crate::mail::attachment::{Hints, MAX_TEXT};
use crate::mail::html::Links;
use crate::mail::part::{Content, Part};
use crate::mail::{address, attachment, body, raw, reader, words};

const MAX_DEPTH: usize = 3;

/// `head` is the start of the file, in lower case.
pub fn is_mail(head: &str, is_hinted: bool) -> bool {
    let is_field = |line: &str| {
        line.split_once(':')
            .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_graphic()))
    };
    let header: Vec<&str> = head
        .lines()
        .skip(usize::from(head.starts_with("from ")))
        .take_while(|line| !line.is_empty())
        .collect();
    let has = |names: &[&str]| {
        header
            .iter()
            .any(|line| names.iter().any(|name| line.starts_with(name)))
    };
    // A note may well begin "From:", so without a hint it takes a field that only a mail program writes.
    let is_posted = has(&["received:", "return-path:", "delivered-to:"])
        || (has(&["from:"]) && has(&["message-id:", "mime-version:"]));
    header.first().is_some_and(|line| is_field(line)) && (is_hinted || is_posted)
}

pub fn read(bytes: &[u8], depth: usize, findings: &mut Findings) -> String {
    let root = raw::parse(
        bytes
            .strip_prefix(b"\xef\xbb\xbf")
            .unwrap_or(bytes)
            .trim_ascii_start(),
    );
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
    reading
        .notes
        .into_iter()
        .for_each(|note| findings.note(note));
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
                Ok((_, text)) => return text,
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
