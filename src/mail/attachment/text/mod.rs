//! Files that are text: plain, delimited, HTML, calendars and mail.

mod calendar;
mod delimited;
mod message;
#[cfg(test)]
mod tests;

use self::delimited::Expected;
use super::findings::{Concealed, Findings};
use super::{Document, Hints, corrupt, unreadable};
use crate::error::Result;
use crate::mail::charset;
use crate::mail::html::{self, Links};

/// How much of the start of a file decides what it is.
const HEAD_CHARS: usize = 4096;
const MAIL_NAMES: &[&str] = &["eml", "mht", "mhtml", "message/rfc822", "message/global"];
const BINARY_NAMES: &[&str] = &["pdf", "docx", "xlsx", "pptx", "ods", "odt", "odp"];
const TABLE_NAMES: &[&str] = &[
    "csv",
    "tsv",
    "tab",
    "psv",
    "xls",
    "text/csv",
    "application/csv",
    "text/tab-separated-values",
    "text/comma-separated-values",
    "application/vnd.ms-excel",
];
/// What a piece of HTML with no page around it may open with.
const OPENING_TAGS: &str = "a article b blockquote body br center div em font footer form h1 h2 h3 h4 h5 h6 head header \
    hr i img link main meta ol p pre script section span strong style table title u ul";

pub fn read(
    bytes: &[u8],
    hints: &Hints,
    depth: usize,
    findings: &mut Findings,
) -> Result<Document> {
    let text = decode(bytes, hints.charset.as_deref());
    let head = lower_case_head(&text);
    if is_mail(&head, hints) {
        // Its parts name their own encodings, so the bytes stay as they are unless an editor has saved them anew.
        let is_resaved = !bytes.contains(&b'\n') || bytes.iter().take(4).any(|byte| *byte == 0);
        let mail = if is_resaved {
            message::read(with_line_feeds(&text).as_bytes(), depth, findings)
        } else {
            message::read(bytes, depth, findings)
        };
        return Ok(Document::new("eml", mail));
    }
    if is_binary(&head) {
        if hints.say(BINARY_NAMES) {
            return Err(corrupt("its bytes are not of the type that its name says"));
        }
        return Err(unreadable(
            "The file is of an unknown type, and is not text",
        ));
    }
    if is_html(&head, hints) {
        let source = match declared_charset(&head) {
            Some(declared) if hints.charset.is_none() => decode(bytes, Some(declared)),
            _ => text,
        };
        return Ok(Document::new("html", render_html(&source, findings)));
    }

    // Padding, and the end-of-file mark that DOS programs write.
    let text = with_line_feeds(text.trim_end_matches(['\0', '\x1a']));
    if head.starts_with("begin:vcalendar") {
        if let Some(entries) = calendar::read(&text, findings) {
            return Ok(Document::new("ics", entries));
        }
        findings
            .note("The calendar is malformed or has no entries, so it is given as it was written.");
    }
    Ok(match delimited::read(&text, expected_shape(&head, hints)) {
        Some(table) => Document::new("csv", table.render()),
        None => Document::new("text", text),
    })
}

fn lower_case_head(text: &str) -> String {
    let head: String = text.trim_start().chars().take(HEAD_CHARS).collect();
    with_line_feeds(&head.to_ascii_lowercase())
}

fn is_mail(head: &str, hints: &Hints) -> bool {
    if hints.say(MAIL_NAMES) {
        return message::opens_with_field(head);
    }
    !hints.say_html() && message::opens_with_field(head) && message::has_transport_fields(head)
}

fn is_html(head: &str, hints: &Hints) -> bool {
    hints.say_html() || is_page(head) || (opens_with_tag(head) && !hints.say(&["md", "xml"]))
}

fn render_html(source: &str, findings: &mut Findings) -> String {
    let page = html::render(source, Links::Hosts);
    findings.withhold_count(page.hidden_chars, Concealed::Hidden);
    for note in page.notes {
        findings.note(note);
    }
    page.markdown
}

fn expected_shape(head: &str, hints: &Hints) -> Expected {
    if hints.say(TABLE_NAMES) && !head.starts_with("<?xml") {
        return Expected::Table;
    }
    // Gmail gives an attachment that is asked for by its id with neither a name nor a type.
    let is_nameless = hints.extension().is_empty() && !hints.say(&["text/plain"]);
    if is_nameless && !head.starts_with(['<', '{']) {
        Expected::Either
    } else {
        Expected::Text
    }
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A label is often a mail program's default, or outlives a change to UTF-8, so it only tells legacy encodings apart.
fn decode(bytes: &[u8], label: Option<&str>) -> String {
    let label = label.unwrap_or_default().to_ascii_lowercase();
    let is_default = matches!(label.as_str(), "utf-8" | "utf8" | "us-ascii");
    let is_unicode = str::from_utf8(bytes).is_ok() || bytes.contains(&0);
    if is_default || is_unicode {
        return charset::decode(bytes, None);
    }
    charset::decode(bytes, Some(&label))
}

fn declared_charset(head: &str) -> Option<&str> {
    let (_, rest) = head.split_once("charset=")?;
    rest.trim_start_matches(['"', '\''])
        .split(['"', '\'', '>', ' ', ';', '/'])
        .next()
}

fn is_binary(head: &str) -> bool {
    let is_odd = |c: &char| {
        c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r' | '\x0b' | '\x0c' | '\x1a' | '\x1b')
    };
    let text = head.trim_end_matches('\0');
    let odd = text.chars().filter(is_odd).count();
    (text.is_empty() && !head.is_empty()) || (odd > 1 && odd * 50 > text.chars().count())
}

fn is_page(head: &str) -> bool {
    head.starts_with('<')
        && ["<!doctype html", "<html"]
            .iter()
            .any(|tag| head.contains(tag))
}

fn opens_with_tag(head: &str) -> bool {
    let mut start = head;
    while let Some((_, rest)) = start
        .strip_prefix("<!--")
        .and_then(|comment| comment.split_once("-->"))
    {
        start = rest.trim_start();
    }
    let first_tag = start
        .strip_prefix('<')
        .and_then(|tag| tag.split(['>', '/', ' ', '\t', '\n']).next());
    first_tag.is_some_and(|name| OPENING_TAGS.split(' ').any(|known| known == name))
}
