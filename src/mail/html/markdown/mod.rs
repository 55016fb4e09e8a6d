//! Writes compact Markdown: lines, paragraphs, headings, lists, quotations and tables.

mod escape;
mod inline;
mod table;

use std::rc::Rc;

use super::Links;
pub use escape::defuse_images;
use inline::Inline;
use table::{Cell, Table};

/// Deeper quotations and lists are indented no further, so that nesting cannot multiply the text.
const LONGEST_PREFIX: usize = 24;
/// Further lines become part of the last, since a line takes far more memory than its text.
const MAX_LINES: usize = 500_000;

struct Line {
    prefix: Rc<str>,
    /// Empty once it has been moved to another line.
    text: String,
    /// A blank line goes before it.
    has_gap: bool,
    is_heading: bool,
}

#[derive(Default)]
pub struct Writer {
    pub inline: Inline,
    pub heading: Option<usize>,
    lines: Vec<Line>,
    wants_gap: bool,
    prefixes: Vec<Rc<str>>,
    /// The bullet or number of a list item that has no text yet, and the prefix outside that item.
    marker: Option<(String, Rc<str>)>,
    tables: Vec<Table>,
}

impl Writer {
    pub fn new(links: Links) -> Self {
        Self {
            inline: Inline::new(links),
            ..Self::default()
        }
    }

    pub fn end_line(&mut self) {
        if self.inline.is_empty() {
            return;
        }
        let text = self.inline.take(self.heading.is_some());
        match self.heading {
            _ if text.is_empty() => self.wants_gap = true,
            Some(level) => self.push_line(format!("{} {text}", "#".repeat(level))),
            None => self.push_line(text),
        }
    }

    /// A forced break, which leaves a blank line where no text came before it.
    pub fn break_line(&mut self) {
        self.wants_gap |= self.inline.is_empty();
        self.end_line();
    }

    pub fn end_paragraph(&mut self) {
        self.end_line();
        self.wants_gap = true;
    }

    pub fn rule(&mut self) {
        self.end_paragraph();
        if self.lines.last().is_some_and(|last| last.text != "---") {
            self.push_line("---".into());
        }
    }

    fn push_line(&mut self, text: String) {
        let (text, prefix) = match self.marker.take() {
            Some((marker, outside)) => (marker + &text, outside),
            None => (text, self.prefix()),
        };
        let has_gap = std::mem::take(&mut self.wants_gap);
        match self.lines.get_mut(MAX_LINES..) {
            Some([.., last]) => {
                last.text
                    .extend([if has_gap { "\n\n" } else { "\n" }, &prefix, &text])
            }
            _ => self.lines.push(Line {
                prefix,
                text,
                has_gap,
                is_heading: self.heading.is_some(),
            }),
        }
    }

    fn prefix(&self) -> Rc<str> {
        self.prefixes.last().cloned().unwrap_or_default()
    }

    /// Puts `step` before each line until `outdent`.
    pub fn indent(&mut self, step: &str) {
        self.end_line();
        let prefix = self.prefix();
        self.prefixes.push(if prefix.len() < LONGEST_PREFIX {
            format!("{prefix}{step}").into()
        } else {
            prefix
        });
    }

    pub fn start_item(&mut self, marker: String) {
        self.end_line();
        let (outside, step) = (self.prefix(), " ".repeat(marker.len()));
        self.indent(&step);
        self.marker = Some((marker, outside));
    }

    pub fn is_in_item(&self) -> bool {
        self.prefix().ends_with("  ")
    }

    pub fn outdent(&mut self) {
        self.end_line();
        self.prefixes.pop();
        self.marker = None;
    }

    pub fn start_table(&mut self, is_presentational: bool) {
        self.end_line();
        self.tables.push(Table {
            first_line: self.lines.len(),
            is_presentational,
            ..Table::default()
        });
    }

    pub fn start_row(&mut self) {
        if let Some(table) = self.tables.last_mut() {
            table.rows.push(Vec::new());
        }
    }

    /// Where the lines of a cell that starts now will begin.
    pub fn position(&self) -> usize {
        self.lines.len()
    }

    pub fn end_cell(&mut self, start: usize, columns: usize, rows: usize, is_header: bool) {
        self.end_line();
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        let lines = start..self.lines.len();
        // Templates use header cells for columns of layout too, but mark their tables as such.
        table.has_header_cells |= is_header && !table.is_presentational && !lines.is_empty();
        if let Some(row) = table.rows.last_mut() {
            row.push(Cell {
                lines,
                columns,
                rows,
            });
        }
    }

    pub fn end_table(&mut self) {
        self.end_line();
        let Some(table) = self.tables.pop() else {
            return;
        };
        let is_grid = table.arrange(&mut self.lines);
        self.wants_gap |= is_grid;
        if let Some(outer) = self.tables.last_mut() {
            outer.has_tables |= self.lines.len() > table.first_line;
            outer.has_grids |= is_grid || table.has_grids;
        }
    }

    pub fn finish(mut self) -> String {
        self.end_line();
        let mut markdown = String::new();
        let mut previous: Option<&Line> = None;
        for line in self.lines.iter().filter(|line| !line.text.is_empty()) {
            if let Some(previous) = previous.replace(line) {
                markdown.push('\n');
                let depth = |line: &Line| line.prefix.matches('>').count();
                let outer = if depth(previous) < depth(line) {
                    previous
                } else {
                    line
                };
                if line.has_gap || depth(previous) > depth(line) {
                    markdown.extend([outer.prefix.trim_end(), "\n"]);
                }
            }
            markdown.extend([&line.prefix, line.text.as_str()]);
        }
        markdown
    }
}
