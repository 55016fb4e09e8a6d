//! Files that are text: plain, delimited, HTML, calendars and mail.

mod calendar;
mod delimited;
mod message;
mod when;

use self::delimited::Expected;
use super::findings::{Concealed, Findings};
use super::{Content, Hints, corrupt, unreadable};
use crate::error::Result;
use crate::mail::charset;
use crate::mail::html::{self, Links};

/// How much of the start of a file decides what it is.
const HEAD: usize = 4096;
/// What a piece of HTML with no page around it may open with.
const OPENING_TAGS: &str = "a article b blockquote body br center div em font footer form h1 h2 h3 h4 h5 h6 head header \
    hr i img link main meta ol p pre script section span strong style table title u ul";

pub fn read(bytes: &[u8], hints: &Hints, depth: usize, findings: &mut Findings) -> Result<Content> {
    let text = decode(bytes, hints.charset.as_deref());
    let head = with_line_feeds(
        &text
            .trim_start()
            .chars()
            .take(HEAD)
            .collect::<String>()
            .to_ascii_lowercase(),
    );
    let is_named_mail = hints.say(&["eml", "mht", "mhtml", "message/rfc822", "message/global"]);
    if (is_named_mail || !hints.say_html()) && message::is_mail(&head, is_named_mail) {
        // Its parts name their own encodings, so the bytes stay as they are unless an editor has saved them anew.
        let is_resaved = !bytes.contains(&b'\n') || bytes.iter().take(4).any(|byte| *byte == 0);
        let resaved = is_resaved.then(|| with_line_feeds(&text));
        return Ok((
            "eml",
            message::read(
                resaved.as_ref().map_or(bytes, String::as_bytes),
                depth,
                findings,
            ),
        ));
    }
    if is_binary(&head) {
        return Err(
            if hints.say(&["pdf", "docx", "xlsx", "pptx", "ods", "odt", "odp"]) {
                corrupt("its bytes are not of the type that its name says")
            } else {
                unreadable("The file is of an unknown type, and is not text")
            },
        );
    }
    if hints.say_html() || is_page(&head) || (opens_with_tag(&head) && !hints.say(&["md", "xml"])) {
        let source = declared_charset(&head).map_or(text, |declared| {
            decode(bytes, hints.charset.as_deref().or(Some(declared)))
        });
        let page = html::render(&source, Links::Hosts);
        findings.withhold_count(page.hidden_chars, Concealed::Hidden);
        page.notes.into_iter().for_each(|note| findings.note(note));
        return Ok(("html", page.markdown));
    }

    // Padding, and the end-of-file mark that DOS programs write.
    let text = with_line_feeds(text.trim_end_matches(['\0', '\x1a']));
    if head.starts_with("begin:vcalendar") {
        match calendar::read(&text, findings) {
            Some(entries) => return Ok(("ics", entries)),
            None => findings.note(
                "The calendar is malformed or has no entries, so it is given as it was written.",
            ),
        }
    }
    let is_named_table = hints.say(&[
        "csv",
        "tsv",
        "tab",
        "psv",
        "xls",
        "text/csv",
        "application/csv",
    ]) || hints.say(&[
        "text/tab-separated-values",
        "text/comma-separated-values",
        "application/vnd.ms-excel",
    ]);
    let expected = match () {
        () if is_named_table && !head.starts_with("<?xml") => Expected::Table,
        // Gmail gives an attachment that is asked for by its id with neither a name nor a type.
        () if hints.extension().is_empty()
            && !hints.say(&["text/plain"])
            && !head.starts_with(['<', '{']) =>
        {
            Expected::Either
        }
        () => Expected::Text,
    };
    Ok(match delimited::read(&text, expected) {
        Some(table) => ("csv", table.render()),
        None => ("text", text),
    })
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A label is often a mail program's default, or outlives a change to UTF-8, so it only tells legacy encodings apart.
fn decode(bytes: &[u8], label: Option<&str>) -> String {
    let is_default = |label: &&str| {
        ["utf-8", "utf8", "us-ascii"]
            .iter()
            .any(|name| label.eq_ignore_ascii_case(name))
    };
    match label.filter(|label| !is_default(label)) {
        Some(label) if str::from_utf8(bytes).is_err() && !bytes.contains(&0) => {
            charset::decode(bytes, Some(label))
        }
        _ => charset::saved_text(bytes),
    }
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
