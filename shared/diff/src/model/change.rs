//! One entry of a diff: an operation, and what was found out about it.

use std::num::NonZeroU32;
use std::sync::Arc;

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::Category;

use super::flags::Flags;
use super::impact::Impact;
use super::names::{Action, Flag, PartOf};
use super::operation::Operation;

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub operation: Operation,
    /// What it is a consequence of. `None` if a person did it directly.
    pub part_of: Option<PartOf>,
    /// Shared by the changes that one action made, such as the cells of one fill.
    pub group: Option<NonZeroU32>,
    pub flags: Flags,
    pub evidence: Option<Box<Evidence>>,
    pub labels: Labels,
    /// What the edit feeds. Of a group, its first change has it.
    pub impact: Option<Arc<Impact>>,
}

// A diff may hold millions.
const _: () = assert!(size_of::<Change>() <= 136);

/// What a person would call a cell. The cells of a row or a column share its label.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    pub(crate) row: Option<Arc<String>>,
    pub(crate) column: Option<Arc<String>>,
}

impl Labels {
    pub fn row(&self) -> Option<&str> {
        Some(self.row.as_ref()?)
    }

    /// Drops each of the two labels that is not the one given for it.
    pub fn keep_only(&mut self, row: Option<String>, column: Option<String>) {
        self.row.take_if(|own| Some(&**own) != row.as_ref());
        self.column.take_if(|own| Some(&**own) != column.as_ref());
    }

    pub fn column(&self) -> Option<&str> {
        Some(self.column.as_ref()?)
    }
}

/// The cells elsewhere that a change's flags are about, each as `Sheet!A1`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The names and cells in which a deletion left `#REF!`.
    pub broken: Vec<String>,
    /// The totals that stop just short of new lines.
    pub totals: Vec<String>,
    /// The formulas over several sheets that now read another line on this one.
    pub stale: Vec<String>,
    /// The results that it feeds and that became errors.
    pub errors: Vec<String>,
    /// The check cells that it feeds and that fail now.
    pub checks: Vec<String>,
    /// The old formula, as it would read had only its references followed their cells.
    pub followed: Option<String>,
}

impl Change {
    pub fn new(operation: Operation, part_of: Option<PartOf>) -> Self {
        Self {
            operation,
            part_of,
            group: None,
            flags: Flags::default(),
            evidence: None,
            labels: Labels::default(),
            impact: None,
        }
    }

    /// The changes that are given one index are one group.
    pub(crate) fn join_group(&mut self, index: usize) {
        self.group = Some(NonZeroU32::MIN.saturating_add(index as u32));
    }

    pub fn add_flag(&mut self, flag: Flag) {
        self.flags.extend([flag]);
    }

    pub fn is_edit(&self) -> bool {
        self.part_of.is_none()
    }

    /// Whether it only came or went with a row, a column or a sheet.
    pub fn is_carried(&self) -> bool {
        matches!(
            self.part_of,
            Some(PartOf::Row | PartOf::Column | PartOf::Sheet)
        )
    }

    /// Whether its cell and ranges are addresses in the old workbook.
    pub fn has_old_address(&self) -> bool {
        let is_lines_or_sheet = matches!(
            self.category(),
            Category::Sheet | Category::Row | Category::Column
        );
        self.action() == Action::Removed && (self.is_carried() || is_lines_or_sheet)
    }

    pub fn category(&self) -> Category {
        self.operation.category()
    }

    pub fn action(&self) -> Action {
        self.operation.action()
    }

    /// The new name whenever the sheet survives.
    pub fn sheet_name(&self) -> Option<&str> {
        Some(&self.operation.sheet()?.name)
    }

    pub fn cell(&self) -> Option<CellRef> {
        self.operation.cell()
    }

    /// Its cell, or the rectangle around its ranges.
    pub fn place(&self) -> Option<Range> {
        self.operation.place()
    }
}
