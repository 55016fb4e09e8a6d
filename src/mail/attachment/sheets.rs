//! A workbook's text, shared among its sheets so that a long one does not crowd out those after it.

use super::MAX_TEXT;
use super::findings::Findings;
use super::table::blank_line;

/// What is kept back for each sheet still to come.
const RESERVE: usize = 256 << 10;

pub struct Sheets {
    text: String,
    left: usize,
    spent: usize,
}

impl Sheets {
    /// For a workbook with this many visible sheets.
    pub fn new(count: usize) -> Self {
        Self {
            text: String::new(),
            left: count,
            spent: 0,
        }
    }

    /// The bytes that the next sheet may take.
    pub fn room(&self) -> usize {
        // Some is left over for names and marks.
        let free = (MAX_TEXT - (16 << 10)).saturating_sub(self.spent);
        free - self
            .left
            .saturating_sub(1)
            .saturating_mul(RESERVE)
            .min(free / 2)
    }

    pub fn add(&mut self, name: &str, body: &str, is_cut: bool, findings: &mut Findings) {
        let fitting = body
            .get(..body.floor_char_boundary(self.room()))
            .unwrap_or_default();
        let is_long = fitting.len() < body.len();
        let kept = fitting
            .rsplit_once('\n')
            .filter(|_| is_long)
            .map_or(fitting, |(rows, _)| rows);
        blank_line(&mut self.text);
        self.text.extend(["[Sheet: ", name, "]\n", kept.trim_end()]);
        if is_cut || is_long {
            self.text.push_str("\n[The rest of this sheet is not read]");
            findings.note(
                "A sheet is too long to read whole, and is marked where it is cut; download_attachment has it all.",
            );
        }
        // A cut sheet has used its share of the time, however little text came of it.
        self.spent += if is_cut { self.room() } else { kept.len() };
        self.left = self.left.saturating_sub(1);
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
