//! The limits on the work for a bridge.

/// How much calculation a bridge may take.
#[derive(Clone, Copy)]
pub(in crate::effects) struct Effort {
    /// Steps of calculation, of some tens of nanoseconds each.
    pub steps: u64,
    /// Cells copied, to apply the edits that reshape the workbook.
    pub copied_cells: usize,
    /// More edits than this share steps with their neighbours.
    pub edits: usize,
}

impl Effort {
    /// For `reconcile`, which a person is ready to wait for: up to a minute or so.
    pub const THOROUGH: Self = Self {
        steps: 2_000_000_000,
        copied_cells: 20_000_000,
        edits: 400,
    };

    /// For `compare`: a few tenths of a second, and on a large workbook about as long as reading it.
    pub fn quick(cells: usize) -> Self {
        Self {
            steps: 5_000_000 + 20 * cells as u64,
            copied_cells: 200_000,
            edits: 60,
        }
    }
}
