//! A sheet of the result.

use xldiff_diff::SheetProperties;

/// A sheet of the result, by its index in each workbook that has it.
pub(crate) struct Tab {
    pub name: String,
    pub base: Option<usize>,
    pub ours: Option<usize>,
    pub theirs: Option<usize>,
    pub kinship: Kinship,
    pub is_moved: bool,
    pub properties: Option<SheetProperties>,
}

/// How our sheet and theirs are to be merged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kinship {
    /// Each side is compared with the base, and their edits are carried into ours.
    Edited,
    /// They are merged place by place, since they have the same cells, however each came by them.
    SameCells,
    /// They are merged place by place, and theirs wins everywhere.
    TakeTheirs,
    /// Ours stays as it is. Theirs only tells where their references point.
    KeepOurs,
}

impl Tab {
    pub(super) fn new(
        name: &str,
        base: Option<usize>,
        ours: Option<usize>,
        theirs: Option<usize>,
        kinship: Kinship,
    ) -> Self {
        Self {
            name: name.to_owned(),
            base,
            ours,
            theirs,
            kinship,
            is_moved: false,
            properties: None,
        }
    }
}
