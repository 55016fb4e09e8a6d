//! The tags round a result, and the removal of whatever inside it could be read as one of them.

use std::collections::VecDeque;
use std::ops::Range;

use serde_json::Value;

use crate::mail::glyph;

const TAG: &str = "untrusted-tool-output";
const TAG_LETTERS: &str = "untrustedtooloutput";
/// How many letters of the name may be foreign ones that no table lists as look-alikes.
const MAX_FOREIGN_LETTERS: usize = 6;
pub const REMOVED: &str = "(fence tag removed)";

pub fn around(json: &Value) -> String {
    format!("<{TAG}>\n{json}\n</{TAG}>")
}

/// A letter or digit of the text, as the ASCII that it may be read as.
struct Letter {
    value: char,
    start: usize,
    /// Where a `<` starts that has no other letter between it and this one.
    bracket_before: Option<usize>,
}

/// Replaces the tag's name wherever it has an angle bracket before or after it, however either is written.
///
/// A model reads loosely, so this does too: case, punctuation, spaces, look-alikes and escapes make no difference.
pub fn remove_tags(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut copied_until = 0;
    let mut window: VecDeque<Letter> = VecDeque::with_capacity(TAG_LETTERS.len());
    let mut open_bracket = None;
    for (value, span) in glyphs(text) {
        if value == '<' && open_bracket.is_none() {
            open_bracket = Some(span.start);
        }
        if !value.is_alphanumeric() {
            continue;
        }
        if window.len() == TAG_LETTERS.len() {
            window.pop_front();
        }
        window.push_back(Letter {
            value,
            start: span.start,
            bracket_before: open_bracket.take(),
        });
        if !spells_tag_name(&window) {
            continue;
        }
        let first = &window[0];
        let closing = closing_bracket_len(&text[span.end..]);
        if first.bracket_before.is_some() || closing.is_some() {
            kept.push_str(&text[copied_until..first.bracket_before.unwrap_or(first.start)]);
            kept.push_str(REMOVED);
            copied_until = span.end + closing.unwrap_or(0);
            window.clear();
        }
    }
    kept + &text[copied_until..]
}

fn spells_tag_name(letters: &VecDeque<Letter>) -> bool {
    if letters.len() < TAG_LETTERS.len() {
        return false;
    }
    let mut foreign = 0;
    for (letter, wanted) in letters.iter().zip(TAG_LETTERS.chars()) {
        match (letter.value.to_ascii_lowercase(), wanted) {
            ('0', 'o') | ('1' | 'i', 'l') => {}
            (found, _) if found == wanted => {}
            (found, _) if found.is_ascii() => return false,
            _ => foreign += 1,
        }
    }
    foreign <= MAX_FOREIGN_LETTERS
}

/// The bytes up to the end of a `>`, if only spaces and slashes come before it.
fn closing_bracket_len(text: &str) -> Option<usize> {
    let (value, span) =
        glyphs(text).find(|(value, _)| !value.is_whitespace() && !matches!(value, '/' | '\\'))?;
    (value == '>').then_some(span.end)
}

/// Each character or escape of the text, as the ASCII that it may be read as, with its place.
fn glyphs(text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let tail = &rest[first.len_utf8()..];
        let escaped = match first {
            '&' => entity(tail),
            // A `%` that is escaped again is `%25`.
            '%' => hex(tail.trim_start_matches("25"), 2),
            '\\' => backslash_escape(tail),
            _ => None,
        };
        let (meant, after) = escaped.unwrap_or((first, tail));
        rest = after;
        Some((glyph::plain(meant), start..text.len() - rest.len()))
    })
}

// Each of these reads one escape from the start of `text`, and gives its character and what follows it.

fn backslash_escape(text: &str) -> Option<(char, &str)> {
    match text.split_at_checked(1)? {
        ("u", digits) => hex(digits, 4),
        ("x", digits) => hex(digits, 2),
        _ => None,
    }
}

/// What follows an ampersand, escaped any number of times, and with or without its semicolon.
fn entity(text: &str) -> Option<(char, &str)> {
    let text = text.trim_start_matches("amp;");
    let (meant, rest) = match text.strip_prefix('#') {
        Some(number) => numeric_entity(number)?,
        None => named_entity(text)?,
    };
    Some((meant, rest.strip_prefix(';').unwrap_or(rest)))
}

fn numeric_entity(text: &str) -> Option<(char, &str)> {
    let (text, radix) = match text.strip_prefix(['x', 'X']) {
        Some(digits) => (digits, 16),
        None => (text, 10),
    };
    let rest = text.trim_start_matches(|c: char| c.is_digit(radix));
    let code = u32::from_str_radix(text.strip_suffix(rest)?, radix).ok()?;
    Some((char::from_u32(code)?, rest))
}

fn named_entity(text: &str) -> Option<(char, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let name = text.strip_suffix(rest)?;
    let decoded = html_escape::decode_html_entities(&format!("&{name};"))
        .chars()
        .next()?;
    let is_known = decoded != '&';
    // `&lt` and `&gt` are read in any case, and also when a word runs on from them.
    match name.get(..2).map(str::to_ascii_lowercase).as_deref() {
        Some("lt") if name.len() == 2 || !is_known => Some(('<', &text[2..])),
        Some("gt") if name.len() == 2 || !is_known => Some(('>', &text[2..])),
        _ if is_known => Some((decoded, rest)),
        _ => None,
    }
}

fn hex(text: &str, length: usize) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
}
