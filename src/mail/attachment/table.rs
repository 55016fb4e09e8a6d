//! Rows of cells as a compact Markdown table, without its empty rows and columns.

use std::collections::BTreeSet;

use super::MAX_TEXT;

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

    /// Lone cells above the first real row are titles, and become plain lines.
    pub fn render(&self) -> String {
        let first = self.rows.iter().position(|row| row.len() > 1).unwrap_or(self.rows.len());
        let (titles, rows) = self.rows.split_at(first);
        let mut out: String = titles.iter().flatten().flat_map(|(_, title)| [title, "\n"]).collect();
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
                out.push_str(&text.replace('|', "\\|").replace("\r\n", "\n").replace('\n', "<br>"));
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

pub fn begin_sheet(name: &str, out: &mut String) {
    blank_line(out);
    out.extend(["[Sheet: ", name, "]\n"]);
}
