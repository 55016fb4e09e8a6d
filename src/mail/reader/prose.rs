//! Takes the reader's text apart again, for comparing what two texts say whatever their form.

use std::hash::{DefaultHasher, Hash, Hasher};

/// How far to look for the end of a picture's description.
const LONGEST_LABEL: usize = 300;

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    Words(&'a str),
    /// A URL, or the host that stands for one.
    Link(&'a str),
    /// The description of a picture.
    Picture(&'a str),
}

pub fn pieces(line: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = line;
    let mut waiting = None;
    std::iter::from_fn(move || {
        if waiting.is_some() || rest.is_empty() {
            return waiting.take();
        }
        let starts = rest.match_indices([']', '[', '<', 'h']);
        let found = starts
            .filter_map(|(at, _)| rest.split_at_checked(at))
            .find_map(|(words, from)| Some((words, special(from)?)));
        let (words, (piece, after)) = found
            .map_or((rest, (None, "")), |(words, (piece, after))| {
                (words, (Some(piece), after))
            });
        (waiting, rest) = (piece, after);
        Some(Piece::Words(words))
    })
}

/// The line without its links and pictures.
pub fn texts(line: &str) -> impl Iterator<Item = &str> {
    pieces(line).filter_map(|piece| {
        if let Piece::Words(text) = piece {
            Some(text)
        } else {
            None
        }
    })
}

/// The link or picture that `text` starts with, and what follows it.
fn special(text: &str) -> Option<(Piece<'_>, &str)> {
    let until = |text: &str, ends: &str| {
        text.find(|c: char| !c.is_ascii_graphic() && c != '…' || ends.contains(c))
            .unwrap_or(text.len())
    };
    if let Some(label) = text
        .strip_prefix("[image")
        .filter(|rest| rest.starts_with([':', ']']))
        .or(text.strip_prefix("[cid:"))
    {
        let (label, after) = label.split_at(
            label
                .bytes()
                .take(LONGEST_LABEL)
                .position(|byte| byte == b']')?,
        );
        let label = if text.starts_with("[cid:") {
            ""
        } else {
            label.trim_start_matches([':', ' '])
        };
        // The bracket stays, since a link's target may follow it.
        return Some((Piece::Picture(label), after));
    }
    if let Some(target) = text.strip_prefix("](") {
        let (target, after) = target.split_at(until(target, "()"));
        return after
            .strip_prefix(')')
            .filter(|_| target.contains(['.', ':']))
            .map(|after| (Piece::Link(target), after));
    }
    if let Some(target) = text
        .strip_prefix('<')
        .filter(|target| target.starts_with("mailto:") || target.starts_with("tel:"))
    {
        let (target, after) = target.split_at(until(target, ">"));
        return Some((Piece::Link(target), after));
    }
    let url = (text.starts_with("http://") || text.starts_with("https://"))
        .then(|| text.split_at(until(text, "<>\"])")).0)?;
    let (url, after) = text.split_at(url.trim_end_matches(['.', ',', ';', '!', '?', '*']).len());
    Some((Piece::Link(url), after))
}

/// Words, figures with their separators and signs, symbols, and single characters of scripts that use no spaces.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let digit_follows = |at: usize| text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
        let is_sign = |at: usize, c: char| {
            matches!(c, '-' | '+')
                && digit_follows(at)
                && (at == 0 || text.as_bytes()[at - 1] == b' ')
        };
        let (start, first) =
            chars.find(|&(at, c)| c.is_alphanumeric() || is_symbol(c) || is_sign(at, c))?;
        let (mut end, mut last) = (start + first.len_utf8(), first);
        while let Some((at, c)) = chars.next_if(|&(at, c)| {
            let is_separator = matches!(c, '.' | ',') && last.is_ascii_digit() && digit_follows(at);
            !is_unspaced(first)
                && !is_symbol(first)
                && (c.is_alphanumeric() && !is_unspaced(c) || is_separator)
        }) {
            (end, last) = (at + c.len_utf8(), c);
        }
        text.get(start..end)
    })
}

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Currency signs, per cent, ticks, emoji and the tildes of struck text: they carry meaning, where punctuation varies
/// with the mailer.
fn is_symbol(c: char) -> bool {
    matches!(c, '$' | '%' | '~' | '£' | '¥' | '\u{20a0}'..='\u{20cf}' | '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}

/// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, whose lines may be wrapped at any character.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..)
}
