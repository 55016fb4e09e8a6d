//! A sheet's cells, held by place so that the empty ones cost nothing.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::styles::{Font, Styles};
use crate::error::Result;
use crate::mail::attachment::colour::{self, Backdrop};
use crate::mail::attachment::findings::{Concealed, Findings};
use crate::mail::attachment::office::cell_format::general;
use crate::mail::attachment::package::Package;
use crate::mail::attachment::xml::{Element, Then};

/// What a cell counts for in a sheet's room, in bytes. With the room, this bounds the cells that are read.
const LEAST_CELL: usize = 6;
/// Rows and cells that are only formatted take time too, and may fill a sheet to its last row.
const BLANK: usize = 2;
/// In points, and in widths of a digit: no letter shows in less.
const LOWEST_ROW: f64 = 2.0;
const NARROWEST_COLUMN: f64 = 0.2;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub row: u32,
    pub column: u32,
}

impl Place {
    /// From the likes of `B12`.
    pub fn parse(name: &str) -> Option<Self> {
        let (letters, digits) = name.split_at_checked(name.find(|c: char| c.is_ascii_digit())?)?;
        let add = |sum: u32, letter: char| {
            sum.checked_mul(26)?
                .checked_add(letter.to_digit(36)?.checked_sub(9)?)
        };
        Some(Self {
            row: digits.parse().ok()?,
            column: letters.chars().filter(|c| *c != '$').try_fold(0, add)?,
        })
    }
}

pub struct Area {
    pub first: Place,
    pub last: Place,
}

impl Area {
    pub fn parse(range: &str) -> Option<Self> {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        Some(Self {
            first: Place::parse(first)?,
            last: Place::parse(last)?,
        })
        .filter(|area| area.first <= area.last)
    }

    pub fn contains(&self, place: Place) -> bool {
        (self.first.row..=self.last.row).contains(&place.row)
            && (self.first.column..=self.last.column).contains(&place.column)
    }

    /// Merged cells show only the first one's value.
    pub fn covers(&self, place: Place) -> bool {
        place != self.first && self.contains(place)
    }
}

/// A stretch of a cell's text, which may have a font of its own.
pub struct Run {
    text: String,
    font: Option<Font>,
}

impl Run {
    pub fn all(string: &Element, styles: &Styles) -> Rc<[Self]> {
        let run = |part: &Element| match part.name() {
            "t" => Some(Self::plain(&part.text())),
            "r" => Some(Self {
                font: part.child("rPr").map(|font| styles.font(font)),
                ..Self::plain(&part.child("t")?.text())
            }),
            _ => None,
        };
        string.children().filter_map(run).collect()
    }

    /// Excel writes a control character as `_x000D_`, and protects a text that looks like that in the same way.
    fn plain(mut stored: &str) -> Self {
        let mut text = String::new();
        while let Some((before, after)) = stored.split_once("_x") {
            let code = after.split_at_checked(4).and_then(|(hex, rest)| {
                Some((
                    char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
                    rest.strip_prefix('_')?,
                ))
            });
            text.push_str(before);
            match code {
                Some((character, _)) => text.push(character),
                None => text.push_str("_x"),
            }
            stored = code.map_or(after, |(_, rest)| rest);
        }
        Self {
            text: text + stored,
            font: None,
        }
    }
}

/// What the sheets of a workbook share.
pub struct Book {
    pub strings: Vec<Rc<[Run]>>,
    pub styles: Styles,
    /// Whether its formulas are worked out on opening. A program that asks for that saves 0 as their results.
    pub is_recalculated: bool,
}

#[derive(Default)]
enum Value {
    #[default]
    Empty,
    Number(f64),
    Text(Rc<[Run]>),
    /// One whose result was not saved.
    Formula(String),
}

#[derive(Default)]
pub struct Cell {
    value: Value,
    style: Option<u32>,
}

impl Cell {
    pub fn plain(runs: Rc<[Run]>) -> Self {
        Self {
            value: Value::Text(runs),
            style: None,
        }
    }

    fn parse(cell: &Element, book: &Book) -> Option<Self> {
        let Book {
            strings,
            styles,
            is_recalculated,
        } = book;
        let text = |text: &str| Value::Text(Rc::new([Run::plain(text)]));
        let stored = cell
            .child("v")
            .map(Element::text)
            .filter(|stored| !stored.is_empty());
        let stored = stored
            .filter(|stored| !(*is_recalculated && stored == "0" && cell.child("f").is_some()));
        let value = match (cell.attribute("t").as_deref(), stored) {
            (Some("inlineStr"), None) => Value::Text(Run::all(cell.child("is")?, styles)),
            (Some("str"), None) if cell.child("v").is_some() => return None,
            (_, None) => Value::Formula(cell.child("f")?.text()),
            (Some("s"), Some(index)) => match index
                .trim()
                .parse::<usize>()
                .ok()
                .and_then(|index| strings.get(index))
            {
                Some(runs) => Value::Text(runs.clone()),
                None => text("[text missing from the file]"),
            },
            (Some("b"), Some(truth)) => text(if matches!(truth.trim(), "0" | "false") {
                "FALSE"
            } else {
                "TRUE"
            }),
            (None | Some("n"), Some(number)) => match number.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => Value::Number(number),
                _ => text(&number),
            },
            (_, Some(other)) => text(&other),
        };
        Some(Self {
            value,
            style: Some(cell.number("s").unwrap_or(0)),
        })
    }

    /// About how much text it makes, known without formatting it.
    fn size(&self) -> usize {
        let text = match &self.value {
            Value::Empty | Value::Number(_) => 0,
            Value::Text(runs) => runs.iter().map(|run| run.text.len()).sum(),
            Value::Formula(formula) => formula.len(),
        };
        LEAST_CELL.max(text + 1)
    }

    pub fn withhold(&self, styles: &Styles, reason: Concealed, findings: &mut Findings) {
        match &self.value {
            Value::Empty => {}
            Value::Number(number) => {
                findings.withhold(&styles.get(self.style).format.number(*number), reason)
            }
            Value::Text(runs) => runs
                .iter()
                .for_each(|run| findings.withhold(&run.text, reason)),
            Value::Formula(formula) => findings.withhold(formula, reason),
        }
    }

    pub fn show(
        &self,
        styles: &Styles,
        is_recoloured: impl Fn() -> bool,
        findings: &mut Findings,
    ) -> String {
        let style = styles.get(self.style);
        let judge = |font: Option<Font>| {
            let font = font.unwrap_or(style.font);
            colour::judge(
                font.points,
                font.colour,
                style.fill.unwrap_or(Backdrop::PAPER),
            )
            .filter(|reason| *reason != Concealed::Colour || !is_recoloured())
        };
        let mut out = String::new();
        let mut write = |findings: &mut Findings, text: &str, font: Option<Font>| {
            findings.show_marked(
                &mut out,
                text,
                font.unwrap_or(style.font).marks,
                judge(font),
            );
        };
        match &self.value {
            Value::Empty => {}
            Value::Number(number) => match style.format.number(*number) {
                // Many formats leave zeros blank, which conceals nothing.
                blank if blank.is_empty() && *number != 0.0 => {
                    findings.withhold(&general(*number), Concealed::Hidden)
                }
                shown => write(findings, &shown, None),
            },
            Value::Text(_) if style.format.hides_text() => {
                self.withhold(styles, Concealed::Hidden, findings)
            }
            Value::Text(runs) => runs
                .iter()
                .for_each(|run| write(findings, &run.text, run.font)),
            Value::Formula(formula) => {
                findings.note(
                    "Some formulas were saved without their results, and are given as formulas.",
                );
                write(findings, &format!("={formula}"), None);
            }
        }
        out
    }
}

#[derive(Default)]
pub struct Grid {
    pub cells: BTreeMap<Place, Cell>,
    pub hidden_rows: HashSet<u32>,
    pub is_cut: bool,
}

impl Grid {
    /// Stops at about `room` bytes of text. Also gives the rest of the sheet, without its rows.
    pub fn load(
        package: &mut Package,
        part: &str,
        book: &Book,
        room: usize,
    ) -> Result<(Element, Self)> {
        let mut size = 0_usize;
        let mut grid = Self::default();
        let mut place = Place::default();
        let sheet = package.stream(part, |row| {
            if row.name() != "row" {
                return Then::Keep;
            }
            if size > room {
                grid.is_cut = true;
                return Then::Stop;
            }
            place = Place {
                row: row.number("r").unwrap_or(place.row.saturating_add(1)),
                column: 0,
            };
            let is_hidden = row.flag("hidden") == Some(true)
                || row.number::<f64>("ht").is_some_and(|ht| ht < LOWEST_ROW);
            for cell in row.all("c") {
                let next = Place {
                    column: place.column.saturating_add(1),
                    ..place
                };
                place = cell
                    .attribute("r")
                    .and_then(|name| Place::parse(&name))
                    .unwrap_or(next);
                let cell = Cell::parse(cell, book);
                size = size.saturating_add(cell.as_ref().map_or(BLANK, Cell::size));
                grid.cells.extend(cell.map(|cell| (place, cell)));
            }
            size = size.saturating_add(BLANK);
            if is_hidden {
                grid.hidden_rows.insert(place.row);
            }
            Then::Discard
        })?;
        Ok((sheet, grid))
    }
}

pub fn hidden_columns(sheet: &Element) -> Vec<RangeInclusive<u32>> {
    let is_hidden = |span: &&Element| {
        span.flag("hidden") == Some(true)
            || span
                .number::<f64>("width")
                .is_some_and(|width| width < NARROWEST_COLUMN)
    };
    let spans = sheet
        .all("cols")
        .flat_map(Element::children)
        .filter(is_hidden);
    spans
        .filter_map(|span| Some(span.number("min")?..=span.number("max")?))
        .collect()
}
