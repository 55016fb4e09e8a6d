//! The tags round a result, and the removal of whatever inside it could be read as one of them.

use std::collections::VecDeque;
use std::ops::Range;

use serde_json::Value;

use crate::mail::glyph;

const TAG: &str = "untrusted-tool-output";
const LETTERS: &str = "untrustedtooloutput";
/// How many letters of the name may be foreign ones that no table lists as look-alikes.
const MAX_UNLISTED: usize = 6;
pub const REMOVED: &str = "(fence tag removed)";

pub fn around(json: &Value) -> String {
    format!("<{TAG}>\n{json}\n</{TAG}>")
}

/// Replaces the tag's name wherever it has an angle bracket before or after it, however either is written.
///
/// A model reads loosely, so this does too: case, punctuation, spaces, look-alikes and escapes make no difference.
pub fn remove_tags(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    // The latest letters, each with where it starts and where a bracket just before it does.
    let mut recent: VecDeque<(char, usize, Option<usize>)> = VecDeque::with_capacity(LETTERS.len());
    let mut bracket = None;
    for (seen, span) in glyphs(text) {
        if !seen.is_alphanumeric() {
            bracket = if seen == '<' {
                bracket.or(Some(span.start))
            } else {
                bracket
            };
            continue;
        }
        if recent.len() == LETTERS.len() {
            recent.pop_front();
        }
        recent.push_back((seen, span.start, bracket.take()));
        if recent.len() < LETTERS.len()
            || !spells_the_name(recent.iter().map(|(letter, ..)| *letter))
        {
            continue;
        }
        let (_, start, opening) = recent[0];
        let next = glyphs(&text[span.end..])
            .find(|(seen, _)| !seen.is_whitespace() && !matches!(seen, '/' | '\\'));
        let closing = next
            .filter(|(seen, _)| *seen == '>')
            .map(|(_, after)| span.end + after.end);
        if opening.is_some() || closing.is_some() {
            kept.push_str(&text[done..opening.unwrap_or(start)]);
            kept.push_str(REMOVED);
            done = closing.unwrap_or(span.end);
            recent.clear();
        }
    }
    kept + &text[done..]
}

fn spells_the_name(letters: impl Iterator<Item = char>) -> bool {
    let mut unlisted = 0;
    letters
        .zip(LETTERS.chars())
        .all(|(seen, wanted)| match (seen.to_ascii_lowercase(), wanted) {
            ('0', 'o') | ('1' | 'i', 'l') => true,
            (seen, _) if seen.is_ascii() => seen == wanted,
            _ => {
                unlisted += 1;
                unlisted <= MAX_UNLISTED
            }
        })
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
            '%' => hex(tail.trim_start_matches("25"), 2),
            '\\' => tail
                .strip_prefix('u')
                .and_then(|tail| hex(tail, 4))
                .or_else(|| hex(tail.strip_prefix('x')?, 2)),
            _ => None,
        };
        let (meant, after) = escaped.unwrap_or((first, tail));
        rest = after;
        Some((glyph::plain(meant), start..text.len() - rest.len()))
    })
}

/// Reads what follows an ampersand, escaped any number of times, and with or without its semicolon.
fn entity(text: &str) -> Option<(char, &str)> {
    let text = text.trim_start_matches("amp;");
    let (meant, rest) = if let Some(number) = text.strip_prefix('#') {
        let (digits, radix) = number
            .strip_prefix(['x', 'X'])
            .map_or((number, 10), |digits| (digits, 16));
        let (digits, rest) = digits.split_at(
            digits
                .find(|c: char| !c.is_digit(radix))
                .unwrap_or(digits.len()),
        );
        (
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?,
            rest,
        )
    } else {
        named_entity(text)?
    };
    Some((meant, rest.strip_prefix(';').unwrap_or(rest)))
}

fn named_entity(text: &str) -> Option<(char, &str)> {
    let (name, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_alphanumeric())
            .unwrap_or(text.len()),
    );
    let whole = html_escape::decode_html_entities(&format!("&{name};"))
        .chars()
        .next()
        .filter(|c| *c != '&');
    match (text.get(..2).map(str::to_ascii_lowercase).as_deref(), whole) {
        (Some("lt"), _) if name.len() == 2 || whole.is_none() => Some(('<', &text[2..])),
        (Some("gt"), _) if name.len() == 2 || whole.is_none() => Some(('>', &text[2..])),
        _ => Some((whole?, rest)),
    }
}

fn hex(text: &str, length: usize) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
}
