//! A bound on the work of styling one document.

use std::cell::Cell;

#[derive(Debug)]
pub struct Budget(Cell<usize>);

impl Budget {
    /// In proportion to the markup, so that many small parts cost no more than one large one.
    pub fn for_markup(size: usize) -> Self {
        Self(Cell::new((1_000 + 300 * size).min(4_000_000 + 6 * size)))
    }

    /// False once nothing is left.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub fn exhaust(&self) {
        self.0.set(0);
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
