//! CSV and its kin. CSV libraries mend stray quotes by dropping them; here a value is never changed.

use std::collections::BTreeMap;

use crate::mail::attachment::table::Table;

/// In order of preference: a comma is the likeliest to be part of a value.
const SEPARATORS: [char; 4] = ['\t', ';', '|', ','];
const SAMPLE_ROWS: usize = 200;

/// What the file's name and type say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Table,
    Text,
    Either,
}

/// `None` when no separator makes a table of the text, which is then best given as it is.
pub fn read(text: &str, expected: Expected) -> Option<Table> {
    let (separator, text) = match declared(text) {
        Some(declared) => declared,
        None if expected == Expected::Table => (guess(text)?, text),
        None if is_tabbed(text) => ('\t', text),
        None if expected == Expected::Either => (
            guess(text).filter(|separator| is_grid(text, *separator))?,
            text,
        ),
        None => return None,
    };
    let mut table = Table::default();
    for row in rows(text, separator) {
        if table.is_full() {
            break;
        }
        table.push(row.into_iter().enumerate());
    }
    Some(table)
}

/// Excel's `sep=;` line.
fn declared(text: &str) -> Option<(char, &str)> {
    let (first, rest) = text.split_once('\n')?;
    let (word, value) = first.trim_matches('"').split_once('=')?;
    let separator = value
        .chars()
        .next()
        .filter(|separator| !separator.is_alphanumeric() && *separator != '"')?;
    (word.eq_ignore_ascii_case("sep") && value.chars().all(|c| c == separator))
        .then_some((separator, rest))
}

/// What a spreadsheet saves as "text". Tabs that only indent do not count.
fn is_tabbed(text: &str) -> bool {
    let rows = sample(text, '\t');
    let body: Vec<_> = rows.iter().skip_while(|row| row.len() == 1).collect();
    let Some(first) = body
        .first()
        .filter(|_| body.len() > 1 && body.len() * 2 > rows.len())
    else {
        return false;
    };
    first.first().is_some_and(|cell| !cell.is_empty())
        && body.iter().all(|row| row.len() == first.len())
}

/// Whether a file with no name is a table, and not prose or code that happens to hold the separator.
fn is_grid(text: &str, separator: char) -> bool {
    let rows = sample(text, separator);
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let body: Vec<_> = rows
        .iter()
        .filter(|row| row.len() == width && filled(row) > 1)
        .collect();
    let is_spaced = |row: &&&Vec<String>| row.iter().skip(1).all(|cell| cell.starts_with(' '));
    // A sentence has a space after its commas, and seldom as many of them as the next two.
    let is_prose =
        body.iter().filter(is_spaced).count() * 2 > body.len() && (width < 3 || body.len() < 3);
    // Tabs that indent, and the bars of a Markdown table.
    let is_drawn = body
        .iter()
        .all(|row| row.first().is_some_and(String::is_empty))
        && matches!(separator, '\t' | '|');
    // A table opens with a heading, and not with the likes of `Total 1,200`.
    let is_digit = |c: char| c.is_ascii_digit();
    let is_figure = separator == ','
        && matches!(body.first().map(|row| row.as_slice()), Some([left, right, ..]) if left.ends_with(is_digit) && right.starts_with(is_digit));
    body.len() > 1 && body.len() * 3 >= rows.len() && !is_prose && !is_drawn && !is_figure
}

/// The separator that gives most rows the same number of cells.
fn guess(text: &str) -> Option<char> {
    let score = |separator: char| {
        let rows = sample(text, separator);
        if separator == ',' && is_one_column(&rows) {
            return None;
        }
        let mut widths: BTreeMap<usize, usize> = BTreeMap::new();
        // A quote left at the edge of a cell shows that this separator does not fit the quoting.
        let is_clean = |row: &&Vec<String>| {
            !row.iter()
                .any(|cell| cell.trim_start().starts_with('"') != cell.ends_with('"'))
        };
        for row in rows.iter().filter(|row| row.len() > 1) {
            *widths.entry(row.len()).or_default() += if is_clean(&row) { 2 } else { 1 };
        }
        let split = rows.iter().filter(|row| row.len() > 1).count();
        widths
            .into_values()
            .max()
            .filter(|_| split * 3 >= rows.len())
    };
    let scored = SEPARATORS
        .into_iter()
        .rev()
        .filter_map(|separator| Some((separator, score(separator)?)));
    let best = scored
        .max_by_key(|(_, score)| *score)
        .map(|(separator, _)| separator);
    // One column may still have quotes around its values.
    best.or_else(|| (!text.contains('\t')).then_some('\t'))
}

/// Under a lone heading, `12,50` and `Doe, Jane` are one value each.
fn is_one_column(rows: &[Vec<String>]) -> bool {
    let is_one_value = |row: &Vec<String>| match row.as_slice() {
        [_] => true,
        [left, right] if right.starts_with(' ') => !left.is_empty(),
        [left, rest @ ..] => {
            left.ends_with(|c: char| c.is_ascii_digit())
                && rest
                    .iter()
                    .all(|cell| cell.starts_with(|c: char| c.is_ascii_digit()))
        }
        [] => true,
    };
    rows.first().is_some_and(|heading| heading.len() == 1) && rows.iter().all(is_one_value)
}

fn sample(text: &str, separator: char) -> Vec<Vec<String>> {
    let is_filled = |row: &Vec<String>| {
        row.iter()
            .any(|cell| !cell.trim_matches([' ', '\t', ';', '|', ',']).is_empty())
    };
    rows(text, separator)
        .filter(is_filled)
        .take(SAMPLE_ROWS)
        .collect()
}

fn rows(mut rest: &str, separator: char) -> impl Iterator<Item = Vec<String>> {
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let mut row = Vec::new();
        loop {
            let (cell, after) = quoted(rest, separator).unwrap_or_else(|| {
                let (cell, after) =
                    rest.split_at(rest.find([separator, '\n']).unwrap_or(rest.len()));
                (cell.to_owned(), after)
            });
            row.push(cell);
            let mut after = after.chars();
            let end = after.next();
            rest = after.as_str();
            if end != Some(separator) {
                return Some(row);
            }
        }
    })
}

/// A cell that is in quotes from end to end, and what follows it.
fn quoted(text: &str, separator: char) -> Option<(String, &str)> {
    let is_padding = |c| c == ' ' && c != separator;
    let mut rest = text.trim_start_matches(is_padding).strip_prefix('"')?;
    let mut cell = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        cell.push_str(part);
        let Some(more) = after.strip_prefix('"') else {
            let after = after.trim_start_matches(is_padding);
            return (after.is_empty() || after.starts_with([separator, '\n']))
                .then_some((cell, after));
        };
        cell.push('"');
        rest = more;
    }
}
