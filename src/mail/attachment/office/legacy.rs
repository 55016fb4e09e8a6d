//! Compound files: an Excel 97 to 2003 workbook is read, and the others are named.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};
use std::ops::RangeInclusive;

use calamine::{Data, Reader, SheetVisible, Xls, XlsError, XlsOptions};
use cfb::CompoundFile;

use super::cell_format::CellFormat;
use crate::error::{Error, Result};
use crate::mail::attachment::findings::{Concealed, Findings};
use crate::mail::attachment::sheets::Sheets;
use crate::mail::attachment::table::Table;
use crate::mail::attachment::{Content, corrupt, locked, unreadable, unsupported};

/// Empty ones count too, since a sheet is held as a full rectangle.
const MAX_CELLS: usize = 4_000_000;

// Record types, from [MS-XLS] 2.3.
const FORMULA: u16 = 0x06;
const EOF: u16 = 0x0A;
const NOTE: u16 = 0x1C;
const COL_INFO: u16 = 0x7D;
const BOUND_SHEET: u16 = 0x85;
const MUL_RK: u16 = 0xBD;
const XF: u16 = 0xE0;
const NUMBER: u16 = 0x203;
const ROW: u16 = 0x208;
const RK: u16 = 0x27E;
const FORMAT: u16 = 0x41E;
const BOF: u16 = 0x809;

pub fn read(bytes: &[u8], findings: &mut Findings) -> Result<Content> {
    let mut file = CompoundFile::open(Cursor::new(bytes)).map_err(|_| damaged())?;
    let has = |name: &str| file.exists(format!("/{name}"));
    match () {
        () if has("EncryptedPackage") => return Err(locked()),
        () if has("Workbook") => {}
        () if has("Book") => return Err(unsupported("an Excel 95 workbook")),
        () if has("WordDocument") => return Err(unsupported("a Word 97-2003 document (DOC)")),
        () if has("PowerPoint Document") => {
            return Err(unsupported("a PowerPoint 97-2003 presentation (PPT)"));
        }
        () if has("__properties_version1.0") => {
            return Err(unsupported("an Outlook message (MSG)"));
        }
        () => return Err(unsupported("a Microsoft compound file")),
    }
    let mut stream = Vec::new();
    file.open_stream("/Workbook")
        .and_then(|mut found| found.read_to_end(&mut stream))
        .map_err(|_| damaged())?;
    Ok(("xls", workbook(bytes, &stream, findings)?))
}

/// calamine gives the values. What hides or formats them is read here, from the same records.
fn workbook(bytes: &[u8], stream: &[u8], findings: &mut Findings) -> Result<String> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    let mut values =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|fault| match fault {
            XlsError::Password => locked(),
            XlsError::CellLimitExceeded { .. } => unreadable(format!(
                "The sheets span more than the limit of {MAX_CELLS} cells"
            )),
            _ => damaged(),
        })?;
    let formats = formats(stream, values.has_1904_epoch());
    let general = CellFormat::default();
    let starts = records(stream)
        .filter(|(kind, _)| *kind == BOUND_SHEET)
        .filter_map(|(_, body)| body.first_chunk());

    findings.note("In this older format, text concealed by its colour or size is not detected.");
    let sheets = values.sheets_metadata().to_vec();
    let mut out = Sheets::new(
        sheets
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .count(),
    );
    for (sheet, start) in sheets.into_iter().zip(starts) {
        let layout = Layout::read(
            stream
                .get(u32::from_le_bytes(*start) as usize..)
                .unwrap_or_default(),
            findings,
        );
        let range = values.worksheet_range(&sheet.name).map_err(|_| damaged())?;
        let (top, left) = range.start().unwrap_or_default();
        let is_shown = sheet.visible == SheetVisible::Visible;
        let mut table = Table::default();
        for (row, cells) in (top..).zip(range.rows()) {
            table.push((left..).zip(cells).map(|(column, value)| {
                let format = layout
                    .styles
                    .get(&(row, column))
                    .and_then(|style| formats.get(*style))
                    .unwrap_or(&general);
                let concealed = if is_shown {
                    layout.hides(row, column)
                } else {
                    Some(Concealed::Sheet)
                };
                let mut text = String::new();
                findings.show(&mut text, &show(value, format), concealed);
                (column as usize, text)
            }));
        }
        if is_shown {
            out.add(&sheet.name, &table.render(), false, findings);
        }
    }
    Ok(out.into_text())
}

fn show(value: &Data, format: &CellFormat) -> String {
    match value {
        Data::Int(number) => format.number(*number as f64),
        Data::Float(number) => format.number(*number),
        Data::DateTime(serial) => format.number(serial.as_f64()),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        other => other.to_string(),
    }
}

/// By style number.
fn formats(stream: &[u8], from_1904: bool) -> Vec<CellFormat> {
    let code = |body: &[u8]| {
        let text = body.get(5..)?;
        let is_wide = body.get(4)? & 1 == 1;
        let code = if is_wide {
            encoding_rs::UTF_16LE.decode(text).0
        } else {
            encoding_rs::mem::decode_latin1(text)
        };
        Some((word(body, 0), code.into_owned()))
    };
    let of_kind = |wanted| {
        records(stream)
            .filter(move |(kind, _)| *kind == wanted)
            .map(|(_, body)| body)
    };
    let codes: HashMap<u32, String> = of_kind(FORMAT).filter_map(code).collect();
    of_kind(XF)
        .map(|body| word(body, 1))
        .map(|id| CellFormat::new(id, codes.get(&id).map(String::as_str), from_1904))
        .collect()
}

#[derive(Default)]
struct Layout {
    hidden_rows: HashSet<u32>,
    hidden_columns: Vec<RangeInclusive<u32>>,
    /// The style of each number, by row and column.
    styles: HashMap<(u32, u32), usize>,
}

impl Layout {
    fn read(sheet: &[u8], findings: &mut Findings) -> Self {
        let mut layout = Self::default();
        for (kind, body) in records(sheet) {
            let (first, second) = (word(body, 0), word(body, 1));
            match kind {
                ROW if word(body, 6) & 0x20 != 0 => drop(layout.hidden_rows.insert(first)),
                COL_INFO if word(body, 4) & 1 != 0 || word(body, 2) == 0 => {
                    layout.hidden_columns.push(first..=second)
                }
                NUMBER | RK | FORMULA => drop(
                    layout
                        .styles
                        .insert((first, second), word(body, 2) as usize),
                ),
                MUL_RK => {
                    let cells = body.get(4..).unwrap_or_default().chunks_exact(6);
                    layout.styles.extend(
                        (second..)
                            .zip(cells)
                            .map(|(column, cell)| ((first, column), word(cell, 0) as usize)),
                    );
                }
                NOTE => findings.skip("comments"),
                _ => {}
            }
        }
        layout
    }

    fn hides(&self, row: u32, column: u32) -> Option<Concealed> {
        let is_hidden = self.hidden_rows.contains(&row)
            || self
                .hidden_columns
                .iter()
                .any(|span| span.contains(&column));
        is_hidden.then_some(Concealed::Cells)
    }
}

/// The records of one section of the stream, in which a chart's section may be nested.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0_u32;
    std::iter::from_fn(move || {
        let (head, after) = rest.split_first_chunk::<4>()?;
        let (kind, (body, after)) = (
            word(head, 0) as u16,
            after.split_at_checked(word(head, 1) as usize)?,
        );
        depth = (depth + u32::from(kind == BOF))
            .checked_sub(u32::from(kind == EOF))
            .filter(|depth| *depth > 0)?;
        rest = after;
        Some((kind, body))
    })
}

/// The `index`th 16-bit field, or 0 past the end.
fn word(body: &[u8], index: usize) -> u32 {
    body.as_chunks()
        .0
        .get(index)
        .map_or(0, |pair| u16::from_le_bytes(*pair).into())
}

fn damaged() -> Error {
    corrupt("its Office container is cut short or damaged")
}
