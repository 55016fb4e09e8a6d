//! Finds the passages of a text that stand round some words.

use std::ops::Range;

use crate::error::{Error, Result};

/// What a word introduces, such as an amount or a date, mostly follows it.
const CHARS_BEFORE: usize = 100;
const CHARS_AFTER: usize = 200;

/// Words or phrases, found in any case and also inside longer words.
pub struct Finder(Vec<String>);

impl Finder {
    /// `None` when nothing is asked for.
    pub fn new(words: &[String]) -> Result<Option<Self>> {
        if words.iter().any(|word| word.trim().is_empty()) {
            return Err(Error::invalid(
                "find has a blank entry. Give words, such as total.",
            ));
        }
        if words.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self(
            words.iter().map(|word| fold(word.trim())).collect(),
        )))
    }

    /// With `…` for the text that is left out. Empty when none of the words is there.
    pub fn passages(&self, text: &str) -> String {
        let folded = fold(text);
        let mut found: Vec<Range<usize>> = Vec::new();
        for word in &self.0 {
            let mut passages: Vec<Range<usize>> = Vec::new();
            for (start, _) in folded.match_indices(word) {
                let end = start + word.len();
                match passages.last_mut() {
                    // Enough of what follows this one is there already.
                    Some(last) if end + CHARS_AFTER / 2 <= last.end || last.end == text.len() => {}
                    Some(last) if start <= last.end => {
                        last.end = last.end.max(end_of_passage(text, end))
                    }
                    _ => passages.push(start_of_passage(text, start)..end_of_passage(text, end)),
                }
            }
            found.extend(passages);
        }
        found.sort_by_key(|passage| passage.start);
        let mut joined = String::new();
        let mut done = 0;
        for passage in found {
            if passage.start > done {
                joined.push_str(if joined.is_empty() { "… " } else { "\n… " });
            }
            let end = done.max(passage.end);
            joined.push_str(&text[done.max(passage.start)..end]);
            done = end;
        }
        if done > 0 && done < text.len() {
            joined.push_str(" …");
        }
        joined
    }
}

/// Lower case, with every line break a space. Each character keeps its length in bytes, so offsets fit the original.
fn fold(text: &str) -> String {
    let fold_char = |c: char| match c {
        'ς' => 'σ',
        _ if c.is_ascii_whitespace() => ' ',
        _ => c
            .to_lowercase()
            .find(|lower| lower.len_utf8() == c.len_utf8())
            .unwrap_or(c),
    };
    text.chars().map(fold_char).collect()
}

/// At the start of a word, where the text has spaces.
fn start_of_passage(text: &str, hit: usize) -> usize {
    let Some((start, _)) = text[..hit].char_indices().nth_back(CHARS_BEFORE) else {
        return 0;
    };
    match text[start..hit].find([' ', '\n']) {
        Some(space) => start + space + 1,
        None => start,
    }
}

/// At the end of a word, so that no amount is shown without its last digits.
fn end_of_passage(text: &str, hit_end: usize) -> usize {
    let Some((length, _)) = text[hit_end..].char_indices().nth(CHARS_AFTER) else {
        return text.len();
    };
    match text[hit_end..hit_end + length].rfind([' ', '\n']) {
        Some(space) if space > length / 2 => hit_end + space,
        _ => hit_end + length,
    }
}
