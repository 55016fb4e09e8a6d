//! Files that are text: plain, delimited, HTML, calendars and mail.

mod calendar;
mod delimited;
mod message;
mod when;

use super::findings::{Concealed, Findings};
use super::{Content, Hints, corrupt, unreadable};
use crate::error::Result;
use crate::mail::charset;
use crate::mail::html::{self, Links};

/// How much of the start of a file decides what it is.
const HEAD: usize = 4096;

pub fn read(bytes: &[u8], hints: &Hints, depth: usize, findings: &mut Findings) -> Result<Content> {
    let extension = hints.filename.trim().rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default();
    let mime_type = hints.mime_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let hinted = |names: &[&str]| names.contains(&extension.as_str()) || names.contains(&mime_type.as_str());

    let text = decode(bytes, hints.charset.as_deref());
    let head = text.trim_start().chars().take(HEAD).collect::<String>().to_ascii_lowercase();
    if message::is_mail(&head, hinted(&["eml", "mht", "mhtml", "message/rfc822", "message/global"])) {
        return Ok(("eml", message::read(bytes, depth, findings)));
    }
    if is_binary(&head) {
        return Err(if hinted(&["pdf", "docx", "xlsx", "pptx", "ods", "odt", "odp"]) {
            corrupt("its bytes are not of the type that its name says")
        } else {
            unreadable("The file is of an unknown type, and is not text")
        });
    }
    if is_html(&head, hinted(&["html", "htm", "xhtml", "text/html", "application/xhtml+xml"])) {
        let source =
            declared_charset(&head).map_or(text, |declared| decode(bytes, hints.charset.as_deref().or(Some(declared))));
        let page = html::render(&source, Links::Hosts);
        findings.withhold_count(page.hidden_chars, Concealed::Hidden);
        page.notes.into_iter().for_each(|note| findings.note(note));
        return Ok(("html", page.markdown));
    }

    // Padding, and the end-of-file mark that DOS programs write.
    let text = text.trim_end_matches(['\0', '\x1a']).replace("\r\n", "\n").replace('\r', "\n");
    if head.starts_with("begin:vcalendar") {
        match calendar::read(&text, findings) {
            Some(entries) => return Ok(("ics", entries)),
            None => findings.note("The calendar is malformed or has no entries, so it is given as it was written."),
        }
    }
    let is_named_table = hinted(&["csv", "tsv", "tab", "psv", "xls", "text/csv", "application/csv"])
        || hinted(&["text/tab-separated-values", "text/comma-separated-values", "application/vnd.ms-excel"]);
    Ok(match delimited::read(&text, is_named_table && !head.starts_with("<?xml")) {
        Some(table) => ("csv", table.render()),
        None => ("text", text),
    })
}

/// A label is often a mail program's default, or outlives a change to UTF-8, so it only tells legacy encodings apart.
fn decode(bytes: &[u8], label: Option<&str>) -> String {
    let is_default = |label: &&str| ["utf-8", "utf8", "us-ascii"].iter().any(|name| label.eq_ignore_ascii_case(name));
    match label.filter(|label| !is_default(label)) {
        Some(label) if str::from_utf8(bytes).is_err() && !bytes.contains(&0) => charset::decode(bytes, Some(label)),
        _ => charset::saved_text(bytes),
    }
}

fn declared_charset(head: &str) -> Option<&str> {
    let (_, rest) = head.split_once("charset=")?;
    rest.trim_start_matches(['"', '\'']).split(['"', '\'', '>', ' ', ';', '/']).next()
}

fn is_binary(head: &str) -> bool {
    let is_odd =
        |c: &char| c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r' | '\x0b' | '\x0c' | '\x1a' | '\x1b');
    let text = head.trim_end_matches('\0');
    let odd = text.chars().filter(is_odd).count();
    (text.is_empty() && !head.is_empty()) || (odd > 1 && odd * 50 > text.chars().count())
}

fn is_html(head: &str, is_hinted: bool) -> bool {
    let is_page = ["<!doctype html", "<html", "<body"].iter().any(|tag| head.contains(tag));
    let is_fragment = ["<head>", "<meta ", "<table", "<div", "<p>", "<style"].iter().any(|tag| head.starts_with(tag));
    is_hinted || is_fragment || (head.starts_with('<') && is_page)
}
