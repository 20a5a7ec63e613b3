//! What is settled about one sheet.

use std::sync::Arc;

use xldiff_diff::{SheetPair, SheetRef};

use super::tab::Tab;

/// A sheet of the result, and where each side's lines are on it.
pub(crate) struct SheetLayout {
    pub tab: Tab,
    pub handle: Arc<SheetRef>,
    pub ours: Option<SheetPair>,
    pub theirs: Option<SheetPair>,
    /// Both typed into the same blank rows, so their cells there are new, whatever the base says.
    pub has_contested_lines: bool,
}
