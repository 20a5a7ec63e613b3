//! What every operation can say of itself, in the terms of a JSON entry: its category, its action,
//! where it is, and a sentence.

use std::borrow::Cow;
use std::slice::from_ref;

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Anchor, Category, Kind, Object, Script, ScriptKind};

use super::cell::CellEdit;
use super::fields::{FieldChange, sentence};
use super::names::Action;
use super::operation::Operation::*;
use super::operation::{LineCount, LineMove, Lines, ObjectEdit, Operation};
use super::sheet::SheetRef;
use crate::hunks;

impl Operation {
    pub fn category(&self) -> Category {
        match self {
            AddSheet { .. }
            | RemoveSheet { .. }
            | RenameSheet { .. }
            | MoveSheet { .. }
            | SetSheetProperties { .. } => Category::Sheet,
            InsertLines { lines, .. }
            | DeleteLines { lines }
            | FillLines { lines }
            | EmptyLines { lines }
            | MoveLines { lines, .. }
            | SortLines { lines, .. }
            | SetLineState { lines, .. } => Category::of_lines(lines.axis),
            SortRange { .. } | MoveBlock { .. } => Category::Range,
            SetCell(edit) if edit.has_formula() => Category::Formula,
            SetCell(_) => Category::ValueHardcoded,
            ChangeDisplay(_) => Category::ValueEvaluated,
            SetFormats(_) | ResizeLines(_) | SetDefaultFormat { .. } => Category::Format,
            SetCalendar { .. } | DropResults { .. } => Category::Workbook,
            ReplaceObject(edit) => edit.object().category(edit.sheet.is_some()),
            ReorderRules(order) => order.rules[0].category(true),
            Refresh(refresh) if refresh.is_pivot => Category::Pivot,
            Refresh(_) => Category::Query,
            ReplaceScript(edit) if edit.script().kind == ScriptKind::Query => Category::Query,
            ReplaceScript(_) => Category::Vba,
        }
    }

    pub fn action(&self) -> Action {
        match self {
            AddSheet { .. } | InsertLines { .. } | FillLines { .. } => Action::Added,
            RemoveSheet { .. } | DeleteLines { .. } | EmptyLines { .. } | DropResults { .. } => {
                Action::Removed
            }
            RenameSheet { .. } => Action::Renamed,
            MoveSheet { .. } | MoveLines { .. } | MoveBlock { .. } => Action::Moved,
            SortLines { .. } | SortRange { .. } => Action::Reordered,
            Refresh(_) => Action::Refreshed,
            SetCell(edit) => edit.action(),
            ChangeDisplay(edit) => edit.action(),
            ReplaceObject(edit) => edit.action,
            ReplaceScript(edit) => edit.action,
            SetSheetProperties { .. }
            | SetLineState { .. }
            | SetFormats(_)
            | ResizeLines(_)
            | SetDefaultFormat { .. }
            | SetCalendar { .. }
            | ReorderRules(_) => Action::Modified,
        }
    }

    /// `None` for an operation on the workbook as a whole.
    pub fn sheet(&self) -> Option<&SheetRef> {
        match self {
            AddSheet { sheet, .. }
            | RemoveSheet { sheet }
            | RenameSheet { sheet, .. }
            | MoveSheet { sheet }
            | SetSheetProperties { sheet, .. }
            | SortRange { sheet, .. }
            | MoveBlock { sheet, .. } => Some(sheet),
            InsertLines { lines, .. }
            | DeleteLines { lines }
            | FillLines { lines }
            | EmptyLines { lines }
            | MoveLines { lines, .. }
            | SortLines { lines, .. }
            | SetLineState { lines, .. } => Some(&lines.sheet),
            SetCell(edit) => Some(&edit.sheet),
            ChangeDisplay(edit) => Some(&edit.sheet),
            SetFormats(edit) | ResizeLines(edit) => Some(&edit.sheet),
            ReplaceObject(edit) => edit.sheet.as_deref(),
            ReorderRules(order) => Some(&order.sheet),
            Refresh(refresh) => Some(&refresh.sheet),
            SetDefaultFormat { .. }
            | SetCalendar { .. }
            | ReplaceScript(_)
            | DropResults { .. } => None,
        }
    }

    /// For an operation on whole rows or columns.
    pub fn lines(&self) -> Option<&Lines> {
        match self {
            InsertLines { lines, .. }
            | DeleteLines { lines }
            | FillLines { lines }
            | EmptyLines { lines }
            | MoveLines { lines, .. }
            | SortLines { lines, .. }
            | SetLineState { lines, .. } => Some(lines),
            _ => None,
        }
    }

    /// For an operation that has a cell's content before and after.
    pub fn cell_edit(&self) -> Option<&CellEdit> {
        match self {
            SetCell(edit) => Some(edit),
            ChangeDisplay(edit) => Some(edit),
            _ => None,
        }
    }

    /// For an operation that adds, removes or replaces an object.
    pub fn object_edit(&self) -> Option<&ObjectEdit> {
        match self {
            ReplaceObject(edit) => Some(edit),
            Refresh(refresh) => refresh.resized.as_ref(),
            _ => None,
        }
    }

    /// The one cell that it is about, such as the cell of a note.
    pub fn cell(&self) -> Option<CellRef> {
        match self {
            SetCell(_) | ChangeDisplay(_) => self.cell_edit().map(CellEdit::at),
            ReplaceObject(edit) if edit.object().kind.info().anchor == Anchor::Cell => {
                let place = edit.ranges.iter().copied().reduce(Range::union)?;
                (place.cell_count() == 1).then_some(place.first)
            }
            _ => None,
        }
    }

    /// Only where it differs from [`Self::cell`].
    pub fn old_cell(&self) -> Option<CellRef> {
        let edit = self.cell_edit()?;
        edit.from.map(|(_, at)| at).filter(|&at| at != edit.at())
    }

    pub fn ranges(&self) -> &[Range] {
        match self {
            SortRange { range, .. } | MoveBlock { to: range, .. } => from_ref(range),
            SetFormats(edit) | ResizeLines(edit) => &edit.ranges,
            ReplaceObject(edit) => &edit.ranges,
            ReorderRules(order) => &order.ranges,
            Refresh(refresh) => &refresh.ranges,
            other => other.lines().map_or(&[], |lines| from_ref(&lines.range)),
        }
    }

    /// Where it was, if that is worth saying.
    pub fn old_ranges(&self) -> Vec<Range> {
        let before = match (self, self.object_edit()) {
            (MoveLines { from, .. } | MoveBlock { from, .. }, _) => return vec![*from],
            (SortLines { lines, order, .. }, _) => {
                vec![Range::lines(
                    lines.axis,
                    order[0].old,
                    order[order.len() - 1].old,
                )]
            }
            (_, Some(ObjectEdit { old: Some(old), .. })) => old.ranges.clone(),
            _ => Vec::new(),
        };
        if before == self.ranges() {
            Vec::new()
        } else {
            before
        }
    }

    /// Its cell, or the rectangle around its ranges.
    pub fn place(&self) -> Option<Range> {
        let around = || self.ranges().iter().copied().reduce(Range::union);
        self.cell().map(Range::from).or_else(around)
    }

    /// Of a sort: each line that took part, in the old order.
    pub fn order(&self) -> &[LineMove] {
        match self {
            SortLines { order, .. } | SortRange { order, .. } => order,
            _ => &[],
        }
    }

    /// The sheet that a block came from, if it is another.
    pub fn old_sheet(&self) -> Option<&str> {
        match self {
            MoveBlock {
                sheet, from_sheet, ..
            } if from_sheet != sheet && from_sheet.new.is_some() => Some(&from_sheet.name),
            _ => None,
        }
    }

    /// Of the table, chart, module and so on; the new one if it was renamed.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        match self {
            SetDefaultFormat { .. } => Some("default format".into()),
            DropResults { .. } => Some("stored results".into()),
            SetCalendar { .. } => Some("calendar".into()),
            Refresh(refresh) => Some(refresh.name.as_str().into()),
            ReplaceScript(edit) => Some(edit.script().name.as_str().into()),
            ReplaceObject(edit) => object_name(edit.object()),
            _ => None,
        }
    }

    /// Only where it differs from the new name.
    pub fn old_name(&self) -> Option<&str> {
        match self {
            RenameSheet { old_name, .. } => Some(old_name),
            ReplaceScript(edit) => {
                let old_name = edit.old.as_ref()?.name.as_str();
                (old_name != edit.script().name).then_some(old_name)
            }
            other => other.object_edit()?.old_name(),
        }
    }

    /// What differs in an object or a format.
    pub fn fields(&self) -> &[FieldChange] {
        match self {
            SetSheetProperties { fields, .. } | SetDefaultFormat { fields, .. } => fields,
            SetLineState { field, .. } => from_ref(field),
            SetCalendar { field, .. } => from_ref(field),
            SetFormats(edit) | ResizeLines(edit) => &edit.fields,
            ReorderRules(order) => &order.fields,
            ReplaceScript(edit) => &edit.fields,
            other => other.object_edit().map_or(&[], |edit| &edit.fields),
        }
    }

    /// A sentence for people.
    pub fn details(&self) -> Option<String> {
        match self {
            MoveSheet { sheet } => Some(format!("tab {} → {}", sheet.old? + 1, sheet.new? + 1)),
            Refresh(refresh) => {
                let counts = refresh.lines.iter().map(line_count);
                counts.reduce(|all, next| format!("{all}, {next}"))
            }
            DropResults { count: 1 } => Some("1 formula has none now".to_owned()),
            DropResults { count } => Some(format!("{count} formulas have none now")),
            ReplaceScript(edit) if edit.is_unreadable() => {
                Some("its code cannot be read, and the project's bytes differ".to_owned())
            }
            ReplaceScript(edit) if edit.is_case_only => {
                Some("only the letter case of identifiers differs".to_owned())
            }
            other => sentence(other.fields(), other.action()),
        }
    }

    /// A unified diff of code, or of the description of content that has no reader.
    pub fn text_diff(&self) -> Option<String> {
        fn code(script: &Option<Script>) -> &str {
            script
                .as_ref()
                .and_then(|script| script.code.as_deref())
                .unwrap_or_default()
        }
        let listing = |object: &Option<Object>| -> String {
            let fields = object.iter().flat_map(|object| object.fields.iter());
            fields
                .map(|field| format!("{}: {}\n", field.key, field.value))
                .collect()
        };
        match self {
            ReplaceScript(edit) => Some(hunks::between(code(&edit.old), code(&edit.new))),
            ReplaceObject(edit) if edit.object().kind == Kind::Other => {
                Some(hunks::between(&listing(&edit.old), &listing(&edit.new)))
            }
            _ => None,
        }
    }
}

fn object_name(object: &Object) -> Option<Cow<'_, str>> {
    match object.kind.info().name_prefix {
        _ if object.kind == Kind::RichValue && object.category(true) == Category::File => {
            Some("data type".into())
        }
        "" => (!object.name.is_empty()).then(|| object.name.as_str().into()),
        prefix => Some(format!("{prefix}{}", object.name).into()),
    }
}

/// `3 rows added`
fn line_count(
    &LineCount {
        axis,
        action,
        count,
    }: &LineCount,
) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {}{plural} {action}", Category::of_lines(axis))
}
