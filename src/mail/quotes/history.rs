//! What the earlier messages of a thread said, indexed so that a quotation finds its source.

use std::collections::{HashMap, HashSet};

use super::line::Line;
use crate::mail::reader::prose::{Piece, fingerprint};

/// How many words in a row find a place.
const KEY: usize = 4;
/// How many places are kept for one key. Text that repeats itself more often may stay unfolded.
const PLACES: usize = 4;

/// What comes before a word. The later ones imply the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Start {
    Word,
    Line,
    Message,
}

#[derive(Default)]
pub struct History {
    words: Vec<u64>,
    starts: Vec<Start>,
    places: HashMap<u64, [Option<u32>; PLACES]>,
    extras: HashSet<u64>,
}

impl History {
    pub fn start(&self, place: usize) -> Start {
        self.starts.get(place).copied().unwrap_or(Start::Message)
    }

    pub fn has_at(&self, place: usize, words: &[u64]) -> bool {
        self.words
            .get(place..)
            .is_some_and(|rest| rest.starts_with(words))
    }

    /// Where the first `length` of `words` stand in a row, at best with the words after them too.
    pub fn find(&self, words: &[u64], length: usize) -> Option<usize> {
        let keys = [
            words.get(..KEY),
            words.get(..length).filter(|_| length < KEY),
        ];
        let places = keys
            .into_iter()
            .flatten()
            .filter_map(|key| self.places.get(&fingerprint(key)))
            .flatten()
            .flatten();
        let agreement = |place: usize| {
            self.words
                .iter()
                .skip(place)
                .zip(words)
                .take(length + 32)
                .take_while(|(one, other)| one == other)
                .count()
        };
        let best = places
            .map(|&place| {
                (
                    agreement(place as usize),
                    self.start(place as usize),
                    place as usize,
                )
            })
            .max()?;
        (best.0 >= length).then_some(best.2)
    }

    /// A link that one message gives in full may be only a host in another.
    pub fn knows(&self, extra: &Piece) -> bool {
        match extra {
            Piece::Link(link) => match split_link(link) {
                // The address or number is among the words.
                _ if link.starts_with("mailto:") || link.starts_with("tel:") => true,
                (host, "") => self.extras.contains(&fingerprint(host)),
                (host, path) => [path, ""]
                    .iter()
                    .any(|path| self.extras.contains(&fingerprint((host, path)))),
            },
            Piece::Picture(label) => label.is_empty() || self.extras.contains(&fingerprint(label)),
            Piece::Words(_) => true,
        }
    }

    /// Folded lines are kept, so that a quotation can run on through them, but need no keys of their own.
    pub fn add(&mut self, lines: &[Line], words: &[u64], is_folded: &[bool]) {
        let base = self.words.len();
        self.words.extend(words);
        for (line, is_folded) in lines.iter().zip(is_folded) {
            for at in line.words.clone() {
                let start = if at == 0 {
                    Start::Message
                } else if at == line.words.start {
                    Start::Line
                } else {
                    Start::Word
                };
                self.starts.push(start);
                let short_line = words
                    .get(line.words.clone())
                    .filter(|line| start != Start::Word && line.len() < KEY);
                for key in [words.get(at..at + KEY), short_line]
                    .into_iter()
                    .flatten()
                    .filter(|_| !is_folded)
                {
                    let places = self.places.entry(fingerprint(key)).or_default();
                    // The first place stays, and the others are the latest.
                    if places[0].is_some() {
                        places[1..].rotate_right(1);
                    }
                    places[usize::from(places[0].is_some())] = u32::try_from(base + at).ok();
                }
            }
            for extra in &line.extras {
                match extra {
                    Piece::Link(link) => self.extras.extend([
                        fingerprint(split_link(link)),
                        fingerprint(split_link(link).0),
                    ]),
                    Piece::Picture(label) | Piece::Words(label) => {
                        self.extras.extend([fingerprint(label)])
                    }
                }
            }
        }
    }
}

/// The host, and the rest if it is known.
fn split_link(link: &str) -> (&str, &str) {
    let link = link
        .split_once("://")
        .map_or(link, |(_, rest)| rest)
        .trim_end_matches(['/', '…']);
    link.split_once('/').unwrap_or((link, ""))
}
