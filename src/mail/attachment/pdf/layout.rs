//! Placed glyphs, put back into words, lines and tables. Distances are in ems, the size of the font at hand.

use std::collections::BTreeMap;
use std::mem;

use hayro_interpret::kurbo::Vec2;
use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;

use super::canvas::Glyph;
use crate::mail::attachment::table::{Table, blank_line};

const WORD_GAP: f64 = 0.15;
const CELL_GAP: f64 = 1.25;
/// Lets raised and lowered letters stay on their line.
const SAME_LINE: f64 = 0.5;
const PARAGRAPH_GAP: f64 = 1.9;
const TABLE_GAP: f64 = 4.0;
/// In characters: a line of prose, and not a label or a figure.
const PROSE: usize = 25;
/// In degrees. A scan's lines lean a little, and are still lines.
const ANGLE_STEP: f64 = 15.0;

/// Text with no wide gap in it.
struct Piece {
    text: String,
    start: f64,
    end: f64,
    baseline: f64,
    em: f64,
    /// Its place in the order of drawing.
    order: usize,
}

impl Piece {
    fn is_level_with(&self, other: &Self) -> bool {
        (self.baseline - other.baseline).abs() <= SAME_LINE * self.em.max(other.em).min(2.0 * self.em.min(other.em))
    }

    /// Takes in `next` if that carries on from here.
    fn absorb(&mut self, next: &Self) -> bool {
        let gap = (next.start - self.end) / next.em;
        if !self.is_level_with(next) || !(-0.7..CELL_GAP).contains(&gap) {
            return false;
        }
        if gap > WORD_GAP && !self.text.ends_with(' ') {
            self.text.push(' ');
        }
        self.text.push_str(&next.text);
        self.end = self.end.max(next.end);
        true
    }
}

type Line = Vec<Piece>;

pub fn text(glyphs: Vec<Glyph>) -> String {
    let mut by_angle: BTreeMap<i32, Vec<Glyph>> = BTreeMap::new();
    for glyph in glyphs {
        let degrees = (glyph.direction.atan2().to_degrees() / ANGLE_STEP).round() * ANGLE_STEP;
        by_angle.entry((degrees as i32).rem_euclid(360)).or_default().push(glyph);
    }
    let mut out = String::new();
    for (degrees, glyphs) in by_angle {
        blank_line(&mut out);
        write(&lines(pieces(glyphs, Vec2::from_angle(f64::from(degrees).to_radians()))), &mut out);
    }
    out
}

fn pieces(glyphs: Vec<Glyph>, along: Vec2) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for glyph in glyphs {
        // Spaces have no width here, so that columns padded with them come apart too.
        if glyph.text.trim().is_empty() {
            if let Some(last) = pieces.last_mut().filter(|last| !last.text.ends_with(' ') && glyph.advance > 0.0) {
                last.text.push(' ');
            }
            continue;
        }
        let (start, baseline) = (glyph.origin.to_vec2().dot(along), glyph.origin.to_vec2().dot(along.turn_90()));
        // The line is turned round as a whole later, which must leave a ligature's letters in order.
        let text =
            if glyph.text.chars().all(is_right_to_left) { glyph.text.chars().rev().collect() } else { glyph.text };
        let em = glyph.height.min(glyph.width * 1.5);
        let piece = Piece { text, start, end: start + glyph.advance, baseline, em, order: pieces.len() };
        if !pieces.last_mut().is_some_and(|last| last.absorb(&piece)) {
            pieces.push(piece);
        }
    }
    pieces
}

/// Top to bottom, which keeps an invoice's labels with their figures however it was drawn. A page set in columns
/// would be read across that way, so there the order of drawing is followed instead.
fn lines(mut pieces: Vec<Piece>) -> Vec<Line> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines = group(pieces);
    let is_split = |line: &&Line| {
        let prose: Vec<usize> =
            line.iter().filter(|piece| piece.text.chars().count() >= PROSE).map(|piece| piece.order).collect();
        prose.iter().max().zip(prose.iter().min()).is_some_and(|(last, first)| last - first > line.len() + 3)
    };
    if lines.iter().filter(is_split).count() >= 5 {
        let mut pieces: Vec<Piece> = lines.into_iter().flatten().collect();
        pieces.sort_by_key(|piece| piece.order);
        lines = group(pieces);
    }
    for line in &mut lines {
        line.sort_by(|a, b| a.start.total_cmp(&b.start));
        line.dedup_by(|next, last| last.absorb(next));
        line.iter_mut().for_each(|piece| piece.text = reading_order(piece.text.trim()));
    }
    lines
}

fn group(pieces: Vec<Piece>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for piece in pieces {
        match lines.last_mut().filter(|line| line.first().is_some_and(|first| first.is_level_with(&piece))) {
            Some(line) => line.push(piece),
            None => lines.push(vec![piece]),
        }
    }
    lines
}

fn write(mut lines: &[Line], out: &mut String) {
    let mut previous: Option<&Line> = None;
    while let Some((line, rest)) = lines.split_first() {
        if let Some((table, rest)) = table(lines) {
            table.append_to(out);
            lines = rest;
            continue;
        }
        if previous.is_some_and(|previous| drop_between(previous, line) > PARAGRAPH_GAP) {
            blank_line(out);
        }
        out.push_str(&line.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join("\t"));
        out.push('\n');
        (previous, lines) = (Some(line), rest);
    }
}

fn drop_between(above: &Line, below: &Line) -> f64 {
    above.first().zip(below.first()).map_or(0.0, |(above, below)| (below.baseline - above.baseline).abs() / below.em)
}

/// The table that these lines open with, and the lines after it. Only columns tell a debit from a credit.
fn table(lines: &[Line]) -> Option<(Table, &[Line])> {
    let mut previous = lines.first().filter(|line| line.len() >= 3)?;
    let mut columns = Vec::new();
    let mut length = 0;
    for (index, line) in lines.iter().enumerate() {
        let is_close = drop_between(mem::replace(&mut previous, line), line) <= TABLE_GAP;
        let Some(wider) = widen(&columns, line).filter(|_| is_close) else { break };
        columns = wider;
        if line.len() > 1 {
            length = index + 1;
        }
    }
    let (rows, rest) = lines.split_at_checked(length).filter(|_| length > 1)?;
    let mut table = Table::default();
    for row in rows {
        table.push(row.iter().map(|piece| (columns.partition_point(|(_, end)| *end < piece.start), &piece.text)));
    }
    Some((table, rest))
}

/// The columns' extents with this line added, unless it would run two columns or two cells together.
fn widen(columns: &[(f64, f64)], line: &Line) -> Option<Vec<(f64, f64)>> {
    let mut spans: Vec<_> = columns.iter().map(|(start, end)| (*start, *end, true)).collect();
    spans.extend(line.iter().map(|piece| (piece.start, piece.end.max(piece.start), false)));
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut wider: Vec<(f64, f64)> = Vec::new();
    // What the last column is made of so far: an old column or a new cell alone, or else both.
    let mut alone = None;
    for (start, end, is_column) in spans {
        match wider.last_mut().filter(|last| start <= last.1) {
            Some(last) if alone.take() == Some(!is_column) => last.1 = last.1.max(end),
            Some(_) => return None,
            None => {
                wider.push((start, end));
                alone = Some(is_column);
            }
        }
    }
    Some(wider)
}

fn is_right_to_left(letter: char) -> bool {
    matches!(CodePointMapData::<BidiClass>::new().get(letter), BidiClass::RightToLeft | BidiClass::ArabicLetter)
}

/// A page holds Hebrew and Arabic from left to right, as they look. Numbers and Latin words within keep their order.
fn reading_order(visual: &str) -> String {
    let turned = visual.chars().filter(|letter| is_right_to_left(*letter)).count();
    if turned == 0 {
        return visual.to_owned();
    }
    let is_mostly_turned = turned * 2 >= visual.chars().filter(|letter| letter.is_alphabetic()).count();
    let mut letters: Vec<char> = visual.chars().collect();
    if is_mostly_turned {
        letters.reverse();
    }
    let is_minor = |letter: &char| letter.is_alphanumeric() && is_right_to_left(*letter) != is_mostly_turned;
    for stretch in letters.split_mut(|letter| letter.is_alphanumeric() && !is_minor(letter)) {
        let ends = stretch.iter().position(is_minor).zip(stretch.iter().rposition(is_minor));
        ends.and_then(|(first, last)| stretch.get_mut(first..=last)).unwrap_or_default().reverse();
    }
    letters.into_iter().collect()
}
