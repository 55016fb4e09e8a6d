//! One line of a message, and the signs by which mailers announce a quotation.

use std::ops::Range;

use crate::mail::reader::prose::{self, Piece};

/// How the notice above a forwarded message starts its verb, in the languages of the common mailers.
const FORWARDED: &[&str] = &[
    "forwarded",
    "weitergeleitet",
    "transféré",
    "réexpédié",
    "reenviad",
    "inoltrat",
    "encaminhad",
    "doorgestuurd",
    "vidarebefordra",
    "videresend",
    "przekazan",
    "переслан",
    "пересылаем",
    "転送",
    "转发",
    "轉寄",
    "전달",
];
const LONGEST_LABEL: usize = 24;

pub struct Line<'a> {
    pub text: &'a str,
    /// The text after the quotation marks.
    pub content: &'a str,
    pub depth: usize,
    /// Its place among the words of the message.
    pub words: Range<usize>,
    /// Links and pictures, which each mailer quotes in its own way.
    pub extras: Vec<Piece<'a>>,
}

impl<'a> Line<'a> {
    /// Adds the line's words to `words`.
    pub fn new(text: &'a str, words: &mut Vec<u64>) -> Self {
        let content = text.trim_start_matches(['>', ' ', '\t']);
        let depth = text
            .bytes()
            .take(text.len() - content.len())
            .filter(|byte| *byte == b'>')
            .count();
        let (start, mut extras) = (words.len(), Vec::new());
        for piece in prose::pieces(content) {
            match piece {
                Piece::Words(text) => words.extend(prose::words(text).map(prose::fingerprint)),
                extra => extras.push(extra),
            }
        }
        Self {
            text,
            content,
            depth,
            words: start..words.len(),
            extras,
        }
    }

    /// As in `From: …`, in any language.
    pub fn is_header(&self) -> bool {
        self.content
            .split_once([':', '：'])
            .is_some_and(|(label, value)| {
                let is_label =
                    label.chars().count() <= LONGEST_LABEL && label.contains(char::is_alphabetic);
                is_label
                    && !label.contains(|c: char| c.is_ascii_digit())
                    && !value.starts_with("//")
                    && value.contains(char::is_alphanumeric)
            })
    }

    /// As in `On 3 May, Ada wrote:`.
    pub fn is_attribution(&self) -> bool {
        self.content
            .trim_end_matches(['*', ' '])
            .ends_with([':', '：'])
    }

    /// A row of dashes or underscores, with or without a title in it.
    pub fn is_separator(&self) -> bool {
        let content = self.content.trim_start_matches('*');
        content.starts_with("---") || content.starts_with("___") || content.starts_with("\\_\\_")
    }

    pub fn announces_forward(&self) -> bool {
        let is_notice = self.words.len() <= 12
            && (self.is_separator() || self.is_attribution() && self.words.len() <= 5);
        is_notice && {
            let lower = self.content.to_lowercase();
            FORWARDED.iter().any(|sign| lower.contains(sign))
        }
    }
}
