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
    /// The same holds of flagged edits, which are counted apart.
    pub flagged_edits: usize,
    /// The steps for calculating all that the outputs rest on, and not only what the edits feed. With too
    /// few, the stored results are taken on trust.
    pub steps_afresh: u64,
}

impl Effort {
    /// For `reconcile`, which a person is ready to wait for: up to a minute or so.
    pub const THOROUGH: Self = Self {
        steps: 2_000_000_000,
        copied_cells: 20_000_000,
        edits: 400,
        flagged_edits: 10_000,
        steps_afresh: 2_000_000_000,
    };

    /// For `compare`: up to a second or two, and on a large workbook about as long as reading it.
    pub fn quick(cells: usize) -> Self {
        Self {
            steps: 5_000_000 + 20 * cells as u64,
            copied_cells: 200_000,
            edits: 60,
            flagged_edits: 500,
            steps_afresh: if cells <= 200_000 {
                (20_000_000 + 2000 * cells as u64).min(150_000_000)
            } else {
                0
            },
        }
    }
}
