//! Tables: those that hold data stay tables, and those that only lay out a page become text.

use std::ops::Range;

use super::Line;

/// Cells up to this many bytes that stand side by side in a layout table share a line.
const SHORT_CELL: usize = 120;
const MAX_COLUMNS: usize = 1000;

pub struct Cell {
    pub lines: Range<usize>,
    pub columns: usize,
    pub rows: usize,
}

/// The lines of a table are written as if it were layout, and rearranged once all of it is known.
#[derive(Default)]
pub struct Table {
    pub first_line: usize,
    pub rows: Vec<Vec<Cell>>,
    pub is_presentational: bool,
    pub has_header_cells: bool,
    /// It holds another table that has text.
    pub has_tables: bool,
    /// It holds a table of data, which Markdown cannot put in a cell.
    pub has_grids: bool,
}

impl Table {
    /// True if the table was written as a grid.
    pub fn arrange(&self, lines: &mut Vec<Line>) -> bool {
        let grid = self.holds_data(lines).then(|| self.grid(lines)).flatten();
        match &grid {
            Some(grid) => self.write_grid(grid, lines),
            None => self
                .rows
                .iter()
                .for_each(|row| join_short_cells(row, lines)),
        }
        grid.is_some()
    }

    fn holds_data(&self, lines: &[Line]) -> bool {
        let most_lines = if self.has_header_cells { 40 } else { 4 };
        let is_brief = |cell: &Cell| {
            cell.lines.len() <= most_lines
                && !lines_of(cell, lines).iter().any(|line| line.is_heading)
        };
        let full_rows = self
            .rows
            .iter()
            .filter(|row| row.iter().filter(|cell| !cell.lines.is_empty()).count() > 1)
            .count();
        let is_layout =
            self.has_grids || (self.is_presentational || self.has_tables) && !self.has_header_cells;
        !is_layout && full_rows > 1 && self.rows.iter().flatten().all(is_brief)
    }

    /// The text of each cell by row and column. `None` when spans would make the grid far larger than the table.
    fn grid(&self, lines: &[Line]) -> Option<Vec<Vec<String>>> {
        let room = 8 * self.rows.iter().map(Vec::len).sum::<usize>() + 64;
        let mut taken_until: Vec<usize> = Vec::new();
        let mut placed = Vec::new();
        for (row, cells) in self.rows.iter().enumerate() {
            let mut column = 0;
            for cell in cells {
                while taken_until.get(column).is_some_and(|until| *until > row) {
                    column += 1;
                }
                let end = column + cell.columns.clamp(1, MAX_COLUMNS);
                if end > MAX_COLUMNS || (column + 1) * self.rows.len() > room {
                    return None;
                }
                taken_until.resize(taken_until.len().max(end), 0);
                taken_until
                    .get_mut(column..end)?
                    .fill(row.saturating_add(cell.rows.max(1)));
                if !cell.lines.is_empty() {
                    placed.push((row, column, cell));
                }
                column = end;
            }
        }
        let mut columns: Vec<usize> = placed.iter().map(|(_, column, _)| *column).collect();
        columns.sort_unstable();
        columns.dedup();
        let rows = placed.chunk_by(|one, other| one.0 == other.0).map(|cells| {
            let mut texts = vec![String::new(); columns.len()];
            for (_, column, cell) in cells {
                *texts.get_mut(columns.binary_search(column).ok()?)? =
                    text_of(lines_of(cell, lines)).replace('|', "\\|");
            }
            Some(texts)
        });
        rows.collect()
    }

    fn write_grid(&self, grid: &[Vec<String>], lines: &mut Vec<Line>) {
        let Some(prefix) = lines.get(self.first_line).map(|line| line.prefix.clone()) else {
            return;
        };
        for cell in self.rows.iter().flatten() {
            lines
                .get_mut(cell.lines.clone())
                .unwrap_or_default()
                .iter_mut()
                .for_each(|line| line.text.clear());
        }
        // What is left, such as a caption, goes above.
        let outside: Vec<Line> = lines
            .drain(self.first_line..)
            .filter(|line| !line.text.is_empty())
            .collect();
        lines.extend(outside);
        for (index, row) in grid.iter().enumerate() {
            let mut push = |text, has_gap| {
                lines.push(Line {
                    prefix: prefix.clone(),
                    text,
                    has_gap,
                    is_heading: false,
                })
            };
            push(format!("| {} |", row.join(" | ")), index == 0);
            if index == 0 {
                push(format!("|{}", "---|".repeat(row.len())), false);
            }
        }
    }
}

fn lines_of<'a>(cell: &Cell, lines: &'a [Line]) -> &'a [Line] {
    lines.get(cell.lines.clone()).unwrap_or_default()
}

fn text_of(lines: &[Line]) -> String {
    lines
        .iter()
        .map(|line| line.text.as_str())
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Keeps a label with its value, or a bullet with its text.
fn join_short_cells(row: &[Cell], lines: &mut [Line]) {
    let mut previous: Option<usize> = None;
    for cell in row.iter().filter(|cell| !cell.lines.is_empty()) {
        let is_single = cell.lines.len() <= 8
            && lines_of(cell, lines)
                .iter()
                .filter(|line| !line.text.is_empty())
                .count()
                == 1;
        let start = cell.lines.start;
        match previous.and_then(|previous| lines.get_disjoint_mut([previous, start]).ok()) {
            Some([left, right])
                if is_single
                    && !right.is_heading
                    && left.text.len().min(right.text.len()) <= SHORT_CELL
                    && right.text.len() <= 8 * SHORT_CELL =>
            {
                left.text.push(' ');
                left.text.push_str(&std::mem::take(&mut right.text));
            }
            _ => previous = is_single.then_some(start),
        }
    }
}
