//! Folds quoted text that repeats an earlier message of the thread.
//!
//! A line is folded only if it is set as a quotation and its words stand, in the same order, in an earlier message.

mod history;
mod line;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use crate::mail::reader::prose::fingerprint;
use history::{History, Start};
use line::Line;

const MARKER: &str = "[quoted text folded]";
/// Fewer words in a row may match by chance.
const FEWEST_WORDS: usize = 4;
/// How many words a marker keeps to show which passage an answer is to.
const CUE_WORDS: usize = 4;
/// Comparing takes up to eighty times the memory of the text, so a message of more bytes is left as it is.
const LONGEST_COMPARED: usize = 1 << 20;

#[derive(Default)]
pub struct Folder {
    history: History,
    /// Messages that quoted nothing earlier. One that is the same again is a repeat, not a reply.
    originals: HashSet<u64>,
}

/// Lines that follow each other both in this message and in an earlier one.
struct Stretch {
    first_line: usize,
    last_line: usize,
    source: std::ops::Range<usize>,
}

impl Folder {
    /// Takes the messages of one thread, oldest first.
    pub fn fold(&mut self, text: &str) -> String {
        if text.len() > LONGEST_COMPARED || self.originals.contains(&fingerprint(text)) {
            return text.to_owned();
        }
        let mut words = Vec::new();
        let lines: Vec<Line> = text
            .lines()
            .map(|line| Line::new(line, &mut words))
            .collect();
        let stretches = self.stretches(&lines, &words);
        let mut is_folded = vec![false; lines.len()];
        let mut cues = vec![false; lines.len()];
        for (index, stretch) in stretches.iter().enumerate() {
            if stretch.source.len() >= FEWEST_WORDS || self.is_whole_message(stretch) {
                is_folded[stretch.first_line..=stretch.last_line].fill(true);
                cues[stretch.last_line] = !self.is_whole_message(stretch);
            }
            if let Some(before) = index.checked_sub(1).map(|before| &stretches[before])
                && self.is_spliced(before, stretch)
            {
                (is_folded[before.last_line], is_folded[stretch.first_line]) = (false, false);
            }
        }
        self.settle_wordless_lines(&lines, &mut is_folded);
        let folded = write(&lines, &is_folded, &cues);
        self.history.add(&lines, &words, &is_folded);
        if !is_folded.contains(&true) {
            self.originals.insert(fingerprint(text));
            return text.to_owned();
        }
        folded
    }

    fn stretches(&self, lines: &[Line], words: &[u64]) -> Vec<Stretch> {
        let mut stretches: Vec<Stretch> = Vec::new();
        let mut signs = Signs::default();
        let mut previous_line = None;
        for (index, line) in lines.iter().enumerate() {
            let (rest, length) = (&words[line.words.start..], line.words.len());
            if length == 0 {
                signs.pass(line, false);
                continue;
            }
            let open = stretches
                .last_mut()
                .filter(|stretch| Some(stretch.last_line) == previous_line);
            let open =
                open.filter(|stretch| self.history.has_at(stretch.source.end, &rest[..length]));
            let place = open
                .as_ref()
                .map(|stretch| stretch.source.end)
                .or_else(|| self.history.find(rest, length));
            let starts_message =
                place.is_some_and(|place| self.history.start(place) == Start::Message);
            match (
                place.filter(|_| signs.is_quoted(line, starts_message)),
                open,
            ) {
                (Some(_), Some(stretch)) => {
                    (stretch.last_line, stretch.source.end) = (index, stretch.source.end + length)
                }
                (Some(place), None) => stretches.push(Stretch {
                    first_line: index,
                    last_line: index,
                    source: place..place + length,
                }),
                (None, _) => {}
            }
            signs.pass(line, place.is_some());
            previous_line = Some(index);
        }
        stretches
    }

    fn is_whole_message(&self, stretch: &Stretch) -> bool {
        [stretch.source.start, stretch.source.end]
            .iter()
            .all(|&place| self.history.start(place) == Start::Message)
    }

    /// Whether words were cut out of a sentence right at a line break, which changes it though both halves are old.
    fn is_spliced(&self, before: &Stretch, after: &Stretch) -> bool {
        let is_mid_line = [before.source.end, after.source.start]
            .iter()
            .any(|&place| self.history.start(place) == Start::Word);
        before.last_line + 1 == after.first_line && is_mid_line
    }

    /// Keeps lines with a new link or picture, and folds blank lines and old links along with the text above them.
    fn settle_wordless_lines(&self, lines: &[Line], is_folded: &mut [bool]) {
        let mut folded_depth = None;
        for (line, is_folded) in lines.iter().zip(is_folded) {
            let is_old = line.extras.iter().all(|extra| self.history.knows(extra));
            if line.words.is_empty() {
                let is_blank = line.content.is_empty();
                let is_decoration = !line.extras.is_empty()
                    || line.is_separator()
                    || line.content.starts_with(['|', '='])
                    || line.content == "--";
                *is_folded = folded_depth
                    .is_some_and(|depth| is_blank || is_decoration && line.depth >= depth);
            }
            *is_folded &= is_old;
            if !line.words.is_empty() || !*is_folded {
                folded_depth = is_folded.then_some(line.depth);
            }
        }
    }
}

/// What the lines so far say about whether the next one is a quotation, where no `>` marks it.
#[derive(Default)]
struct Signs {
    /// The header lines just passed, and whether one of them had an address, and one was new to the thread.
    headers: usize,
    has_address: bool,
    has_news: bool,
    is_announced: bool,
    is_open: bool,
    /// The depth at which a forwarded message began.
    forward: Option<usize>,
}

impl Signs {
    fn is_quoted(&mut self, line: &Line, starts_message: bool) -> bool {
        self.is_open |= line.depth == 0 && self.is_announced && starts_message;
        (line.depth > 0 || self.is_open) && self.forward.is_none_or(|depth| line.depth < depth)
    }

    fn pass(&mut self, line: &Line, is_old: bool) {
        if line.content.is_empty() {
            return;
        }
        self.forward = self
            .forward
            .filter(|depth| line.depth >= *depth)
            .or((!is_old && line.announces_forward()).then_some(line.depth));
        if line.is_header() {
            self.headers += 1;
            self.has_address |= self.headers == 1 && line.content.contains('@');
            self.has_news |= !is_old;
        } else {
            (self.headers, self.has_address, self.has_news) = (0, false, false);
        }
        self.is_announced |= self.headers >= 2 || line.is_attribution() || line.is_separator();
        // A block that is plainly a mail's header opens a quotation even if the first line after it was changed.
        self.is_open |= self.headers >= 4 && self.has_address && self.has_news;
    }
}

fn write(lines: &[Line], is_folded: &[bool], cues: &[bool]) -> String {
    let marked: Vec<(&Line, bool, bool)> = lines
        .iter()
        .zip(is_folded)
        .zip(cues)
        .map(|((line, folded), cue)| (line, *folded, *cue))
        .collect();
    let mut written: Vec<String> = Vec::new();
    let mut runs = marked.chunk_by(|one, other| one.1 == other.1).peekable();
    while let Some(run) = runs.next() {
        let size: usize = run.iter().map(|(line, ..)| line.text.len()).sum();
        let last = run
            .iter()
            .rfind(|(line, ..)| !line.words.is_empty())
            .filter(|(_, is_folded, _)| *is_folded && size > MARKER.len());
        let Some(&(last, _, wants_cue)) = last else {
            written.extend(run.iter().map(|(line, ..)| line.text.to_owned()));
            continue;
        };
        let is_answered = runs
            .peek()
            .and_then(|next| next.first())
            .is_some_and(|(next, ..)| {
                next.depth < last.depth && !next.is_separator() && next.content != "--"
            });
        let quoted: Vec<&str> = last.content.split_whitespace().collect();
        let cue = quoted
            .get(..CUE_WORDS.min(quoted.len().saturating_sub(1)))
            .unwrap_or_default()
            .join(" ");
        let cue: String = cue
            .chars()
            .filter(|c| !matches!(c, '[' | ']' | '\\' | '<'))
            .take(40)
            .collect();
        let mark = if run
            .iter()
            .all(|(line, ..)| line.depth > 0 || line.content.is_empty())
        {
            "> "
        } else {
            ""
        };
        written.push(if wants_cue && is_answered && !cue.is_empty() {
            format!("{mark}[quoted: {cue}…]")
        } else {
            format!("{mark}{MARKER}")
        });
        if runs.peek().is_some() && run.last().is_some_and(|(line, ..)| line.content.is_empty()) {
            written.push(String::new());
        }
    }
    written.join("\n")
}
