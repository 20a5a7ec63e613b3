//! The things that can be done to a workbook. Each holds what it takes to [apply](crate::apply) it.
//!
//! What is taken away is named by its old address, and all else by its new one. So the operations of
//! one diff are applied together, not one after another.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Calendar, Format, Object, Script};

use super::cell::CellEdit;
use super::fields::FieldChange;
use super::names::Action;
use super::sheet::{Appearance, SheetProperties, SheetRef};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Its cells and objects are operations of their own.
    AddSheet {
        sheet: Arc<SheetRef>,
        properties: SheetProperties,
        #[serde(skip)]
        appearance: Arc<Appearance>,
    },
    RemoveSheet {
        sheet: Arc<SheetRef>,
    },
    RenameSheet {
        sheet: Arc<SheetRef>,
        old_name: String,
    },
    MoveSheet {
        sheet: Arc<SheetRef>,
    },
    SetSheetProperties {
        sheet: Arc<SheetRef>,
        properties: SheetProperties,
        fields: Vec<FieldChange>,
    },

    /// Makes room. The cells in the new lines are operations of their own.
    InsertLines {
        lines: Lines,
        #[serde(skip)]
        appearance: Arc<Appearance>,
    },
    DeleteLines {
        lines: Lines,
    },
    /// Types into lines that were blank, or held another record. Nothing shifts.
    FillLines {
        lines: Lines,
    },
    /// Clears lines. Nothing shifts.
    EmptyLines {
        lines: Lines,
    },
    MoveLines {
        lines: Lines,
        from: Range,
    },
    SortLines {
        lines: Lines,
        order: Vec<LineMove>,
        #[serde(skip)]
        appearance: Arc<Appearance>,
    },
    /// Hides, shows, groups or ungroups lines.
    SetLineState {
        lines: Lines,
        field: Box<FieldChange>,
        #[serde(skip)]
        appearance: Arc<Appearance>,
    },

    /// Sorts the rows of a range, and leaves the cells beside it.
    SortRange {
        sheet: Arc<SheetRef>,
        range: Range,
        order: Vec<LineMove>,
    },
    /// Cuts and pastes a rectangle.
    MoveBlock {
        sheet: Arc<SheetRef>,
        to: Range,
        from_sheet: Arc<SheetRef>,
        from: Range,
    },

    SetCell(CellEdit),
    /// The text that a cell displays differs. That follows from the rest, so applying it does nothing.
    ChangeDisplay(Box<CellEdit>),

    SetFormats(FormatEdit),
    /// Sets the widths of columns or the heights of rows.
    ResizeLines(FormatEdit),
    /// Every format that is based on the default follows it, so this holds each sheet's appearance.
    SetDefaultFormat {
        format: Box<Format>,
        fields: Vec<FieldChange>,
        #[serde(skip)]
        sheets: Vec<Arc<Appearance>>,
    },
    SetCalendar {
        calendar: Calendar,
        field: FieldChange,
    },

    /// Forgets the stored results of so many formulas, as a script does that cannot calculate.
    DropResults {
        count: usize,
    },

    /// Adds, removes or replaces a name, table, chart, rule or any other object.
    ReplaceObject(Box<ObjectEdit>),
    ReorderRules(Box<RuleOrder>),
    /// Refreshes a pivot or a query. The cells that it wrote are operations of their own.
    Refresh(Box<Refresh>),
    /// Adds, removes or replaces a VBA module or a query's code.
    ReplaceScript(Box<ScriptEdit>),
}

/// Neighbouring rows or columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lines {
    pub sheet: Arc<SheetRef>,
    pub axis: Axis,
    pub range: Range,
}

impl Lines {
    pub fn span(&self) -> (u32, u32) {
        self.range.span(self.axis)
    }
}

/// Where a sort put one line. Lines count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineMove {
    pub old: u32,
    pub new: u32,
}

/// Ranges whose look changed in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormatEdit {
    pub sheet: Arc<SheetRef>,
    pub ranges: Vec<Range>,
    pub origin: FormatOrigin,
    pub fields: Vec<FieldChange>,
    #[serde(skip)]
    pub appearance: Arc<Appearance>,
}

/// What shows whether a person chose some formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormatOrigin {
    #[default]
    Person,
    /// To the right of all content, on a sheet whose lines shifted, with nothing new to see.
    Margin,
    /// Under a block that was moved, or a list that was sorted, with its formats.
    MovedCells,
    /// Another program wrote the same look in its own way, or fixed a size that was automatic.
    Save,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectEdit {
    /// `None` for an object of the workbook.
    pub sheet: Option<Arc<SheetRef>>,
    /// At least one of the two is there.
    pub old: Option<Object>,
    pub new: Option<Object>,
    pub action: Action,
    /// Where it is, or would be now. The old ranges if those were deleted.
    pub ranges: Vec<Range>,
    pub fields: Vec<FieldChange>,
}

impl ObjectEdit {
    /// The new object, or the old one if it was removed.
    pub fn object(&self) -> &Object {
        let object = self.new.as_ref().or(self.old.as_ref());
        object.expect("an object is on one side at least")
    }

    /// The old name, if it differs.
    pub fn old_name(&self) -> Option<&str> {
        let (old, object) = (self.old.as_ref()?, self.object());
        (old.name != object.name && !old.kind.is_known_by_place()).then_some(&old.name)
    }
}

/// Overlapping rules that changed their priority.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleOrder {
    pub sheet: Arc<SheetRef>,
    /// Where they overlap.
    pub ranges: Vec<Range>,
    pub fields: Vec<FieldChange>,
    /// All the sheet's rules of that kind, in their new order. There are at least two.
    pub rules: Vec<Object>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refresh {
    pub sheet: Arc<SheetRef>,
    pub name: String,
    pub is_pivot: bool,
    /// The cells that it writes now.
    pub ranges: Vec<Range>,
    pub lines: Vec<LineCount>,
    /// The pivot or table, if its size changed.
    pub resized: Option<ObjectEdit>,
}

/// How many rows or columns a refresh added, removed or moved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCount {
    pub axis: Axis,
    pub action: Action,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptEdit {
    /// At least one of the two is there.
    pub old: Option<Script>,
    pub new: Option<Script>,
    pub action: Action,
    pub fields: Vec<FieldChange>,
    /// Only the letter case of identifiers differs, which the VBA editor does by itself.
    pub is_case_only: bool,
}

impl ScriptEdit {
    /// The new script, or the old one if it was removed.
    pub fn script(&self) -> &Script {
        let script = self.new.as_ref().or(self.old.as_ref());
        script.expect("a script is on one side at least")
    }

    pub fn is_unreadable(&self) -> bool {
        self.old
            .iter()
            .chain(&self.new)
            .any(|script| script.code.is_none())
    }
}
