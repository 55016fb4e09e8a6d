//! Rows of cells as a compact Markdown table, without its empty rows and columns.

use std::collections::BTreeSet;

use super::MAX_TEXT;

/// More pairs than this are a table of two columns.
const MAX_LABELS: usize = 20;

/// Cells are kept by column number, so that empty ones cost nothing however many there are.
type Row = Vec<(usize, String)>;

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    bytes: usize,
}

impl Table {
    /// Takes cells in rising order of column.
    pub fn push<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = (usize, S)>) {
        let mut row = Row::new();
        for (column, text) in cells {
            let text = text.as_ref().trim();
            if !text.is_empty() && !self.is_full() {
                self.bytes += text.len() + 1;
                row.push((column, text.to_owned()));
            }
        }
        if !row.is_empty() {
            self.rows.push(row);
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MAX_TEXT
    }

    /// Where the table proper starts: after any lone titles, and after pairs such as `Account, 12` above a heading.
    fn start(&self) -> usize {
        let first = self
            .rows
            .iter()
            .position(|row| row.len() > 1)
            .unwrap_or(self.rows.len());
        let is_label = |row: &Row| match row.as_slice() {
            [(left, _), (right, _)] => right.abs_diff(*left) == 1,
            other => other.len() == 1,
        };
        let is_heading = |row: &Row| {
            row.len() > 3
                && !row
                    .iter()
                    .any(|(_, text)| text.starts_with(|c: char| c.is_ascii_digit()))
        };
        let wide = self
            .rows
            .iter()
            .enumerate()
            .take(first + MAX_LABELS)
            .find(|(_, row)| !is_label(row));
        wide.filter(|(_, row)| is_heading(row))
            .map_or(first, |(index, _)| index)
    }

    /// The rows above the table proper become plain lines.
    pub fn render(&self) -> String {
        let (titles, rows) = self.rows.split_at(self.start());
        let line = |row: &Row| {
            row.iter()
                .map(|(_, text)| text.as_str())
                .collect::<Vec<_>>()
                .join("\t")
                + "\n"
        };
        let mut out: String = titles.iter().map(line).collect();
        let used: BTreeSet<usize> = rows.iter().flatten().map(|(column, _)| *column).collect();
        let columns: Vec<usize> = used.into_iter().collect();
        for (number, row) in rows.iter().enumerate() {
            if out.len() > MAX_TEXT {
                break;
            }
            let mut bars = 0;
            for (column, text) in row {
                let wanted = columns.partition_point(|used| used <= column);
                out.push_str(&"|".repeat(wanted.saturating_sub(bars).max(1)));
                out.push_str(
                    &text
                        .replace('|', "\\|")
                        .replace("\r\n", "\n")
                        .replace('\n', "<br>"),
                );
                bars = wanted;
            }
            if number == 0 {
                out.push_str(&"|".repeat(columns.len().saturating_sub(bars)));
                out.push_str("|\n");
                out.push_str(&"|-".repeat(columns.len()));
            }
            out.push_str("|\n");
        }
        out
    }

    /// Set apart from the text around it.
    pub fn append_to(&self, out: &mut String) {
        let table = self.render();
        if !table.is_empty() {
            blank_line(out);
            out.push_str(&table);
            out.push('\n');
        }
    }
}

/// Ends the text so far with one empty line.
pub fn blank_line(out: &mut String) {
    out.truncate(out.trim_end().len());
    if !out.is_empty() {
        out.push_str("\n\n");
    }
}
