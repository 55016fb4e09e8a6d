//! Runs of words, put back into lines and tables. Distances are in ems, the size of the font at hand.

use std::collections::BTreeMap;
use std::mem;

use hayro_interpret::kurbo::{Rect, Vec2};

use super::canvas::Glyph;
use super::pieces::{self, Breaks, Piece, reading_order};
use crate::mail::attachment::table::{Table, blank_line};

const PARAGRAPH_GAP: f64 = 1.9;
const TABLE_GAP: f64 = 4.0;
/// In characters: a line of prose, and not a label or a figure.
const PROSE: usize = 25;
/// In degrees. A scan's lines lean a little, and are still lines.
const ANGLE_STEP: f64 = 15.0;

type Line = Vec<Piece>;

pub fn text(glyphs: Vec<Glyph>, mut rules: Vec<Rect>) -> String {
    let mut by_angle: BTreeMap<i32, Vec<Glyph>> = BTreeMap::new();
    for glyph in glyphs {
        let degrees = (glyph.direction.atan2().to_degrees() / ANGLE_STEP).round() * ANGLE_STEP;
        by_angle
            .entry((degrees as i32).rem_euclid(360))
            .or_default()
            .push(glyph);
    }
    let mut out = String::new();
    for (degrees, glyphs) in by_angle {
        blank_line(&mut out);
        // The rules are upright, so they part only text that is level.
        let breaks = Breaks::new(
            &glyphs,
            if degrees == 0 {
                mem::take(&mut rules)
            } else {
                Vec::new()
            },
        );
        let pieces = pieces::join(
            glyphs,
            Vec2::from_angle(f64::from(degrees).to_radians()),
            &breaks,
        );
        write(&lines(pieces, &breaks), &mut out);
    }
    out
}

/// Top to bottom, which keeps an invoice's labels with their figures however it was drawn. A page set in columns
/// would be read across that way, so there the order of drawing is followed instead.
fn lines(mut pieces: Vec<Piece>, breaks: &Breaks) -> Vec<Line> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines = group(pieces);
    if is_in_columns(&lines) {
        let mut pieces: Vec<Piece> = lines.into_iter().flatten().collect();
        pieces.sort_by_key(|piece| piece.order);
        lines = group(pieces);
    }
    for line in &mut lines {
        line.sort_by(|a, b| a.start.total_cmp(&b.start));
        line.dedup_by(|next, last| last.absorb(next, breaks));
        line.iter_mut()
            .for_each(|piece| piece.text = reading_order(piece.text.trim()));
        // A list is no table, however far its bullets stand from their text.
        if let [bullet, item] = line.as_mut_slice()
            && matches!(bullet.text.as_str(), "•" | "◦" | "▪" | "‣" | "●")
        {
            bullet.text = format!("{} {}", bullet.text, item.text);
            bullet.end = item.end;
            line.pop();
        }
    }
    lines
}

/// Whether prose often stands beside prose that was drawn long before or after it.
fn is_in_columns(lines: &[Line]) -> bool {
    let is_split = |(index, line): &(usize, &Line)| {
        // The lines of one column may fall between those of the other.
        let between = lines
            .get(index + 1)
            .filter(|next| drop_between(line, next) < 0.9);
        let beside = || line.iter().chain(between.into_iter().flatten());
        let prose = || {
            beside()
                .filter(|piece| piece.text.chars().count() >= PROSE)
                .map(|piece| piece.order)
        };
        prose()
            .max()
            .zip(prose().min())
            .is_some_and(|(last, first)| last - first > beside().count() + 3)
    };
    lines.iter().enumerate().filter(is_split).count() >= 5
}

fn group(pieces: Vec<Piece>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for piece in pieces {
        match lines.last_mut().filter(|line| {
            line.first()
                .is_some_and(|first| first.is_level_with(&piece))
        }) {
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
        out.push_str(
            &line
                .iter()
                .map(|piece| piece.text.as_str())
                .collect::<Vec<_>>()
                .join("\t"),
        );
        out.push('\n');
        (previous, lines) = (Some(line), rest);
    }
}

fn drop_between(above: &Line, below: &Line) -> f64 {
    above
        .first()
        .zip(below.first())
        .map_or(0.0, |(above, below)| {
            (below.baseline - above.baseline).abs() / below.em
        })
}

/// The table that these lines open with, and the lines after it. Only columns tell a debit from a credit.
fn table(lines: &[Line]) -> Option<(Table, &[Line])> {
    let mut previous = lines.first().filter(|line| line.len() >= 3)?;
    let mut columns = Vec::new();
    let mut length = 0;
    for (index, line) in lines.iter().enumerate() {
        let is_close = drop_between(mem::replace(&mut previous, line), line) <= TABLE_GAP;
        let Some(wider) = widen(&columns, line).filter(|_| is_close) else {
            break;
        };
        columns = wider;
        if line.len() > 1 {
            length = index + 1;
        }
    }
    let (rows, rest) = lines.split_at_checked(length).filter(|_| length > 1)?;
    let mut table = Table::default();
    for row in rows {
        table.push(row.iter().map(|piece| {
            (
                columns.partition_point(|(_, end)| *end < piece.start),
                &piece.text,
            )
        }));
    }
    Some((table, rest))
}

/// The columns' extents with this line added, unless it would run two columns or two cells together.
fn widen(columns: &[(f64, f64)], line: &Line) -> Option<Vec<(f64, f64)>> {
    let mut spans: Vec<_> = columns
        .iter()
        .map(|(start, end)| (*start, *end, true))
        .collect();
    spans.extend(
        line.iter()
            .map(|piece| (piece.start, piece.end.max(piece.start), false)),
    );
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
