//! Marks what a reviewer must not miss.
//!
//! Most flags show in one operation, and [`of`] gives those. The others are about cells elsewhere,
//! which they name as their evidence.
//!
//! To add a flag, put it in `Flag` by its risk, and raise it here, or in `shared/impact/src/effects` if it needs the
//! graph. The compiler then asks for its words in `report`. List it in `docs/reference/compare.md` and in
//! `docs/diff.schema.json`.

mod cells;
mod deletions;
mod evidence;
mod macros;
mod sheet_spans;
mod totals;

use xldiff_snapshot::{Kind, SheetKind, Visibility};

pub(super) use deletions::on_deletions;
pub(super) use sheet_spans::on_shifts;
pub(super) use totals::on_additions;

use super::saves::{self, Author};
use crate::mapping::{Mapper, broken_references};
use crate::model::{Action, Change, FieldChange, Flag, Flags, ObjectEdit, Operation, PartOf};

/// The fields that say where a connection gets its data.
const SOURCES: [&str; 4] = ["connection string", "url", "source file", "odc file"];

/// The flags that show in the change itself.
pub(super) fn of(mapper: &Mapper<'_>, change: &Change) -> Flags {
    let mut flags = Flags::default();
    let mut raise = |flag: Flag, applies: bool| flags.extend(applies.then_some(flag));
    raise(
        Flag::ContentLost,
        change.is_edit() && saves::author(mapper, &change.operation) == Author::LossySave,
    );
    match &change.operation {
        _ if change.part_of == Some(PartOf::Save) => {}
        Operation::SetCell(edit) if !change.is_carried() => {
            cells::on_cell(mapper, edit, &mut raise)
        }
        Operation::AddSheet { properties, .. } => {
            raise(Flag::NewMacro, properties.kind == SheetKind::Macro);
            raise(
                Flag::VeryHidden,
                properties.visibility == Visibility::VeryHidden,
            );
            raise(Flag::Hidden, properties.visibility == Visibility::Hidden);
        }
        Operation::SetSheetProperties { sheet, .. } => {
            let was = sheet.old.map(|old| mapper.old.sheets[old].visibility);
            raise(
                Flag::VeryHidden,
                sheet.visibility == Visibility::VeryHidden && was != Some(sheet.visibility),
            );
        }
        Operation::ReplaceScript(edit) => {
            raise(Flag::CaseOnly, edit.is_case_only);
            raise(Flag::NewMacro, macros::adds_macro(edit));
            raise(Flag::MacrosRemoved, macros::removes_macros(edit));
        }
        Operation::SetLineState { .. } => {}
        operation => {
            if let Some(lines) = operation.lines() {
                cells::on_lines(mapper, lines, operation.action(), &mut raise);
            }
            if let Some(edit) = operation.object_edit() {
                on_object(edit, &mut raise);
            }
        }
    }
    flags
}

fn on_object(edit: &ObjectEdit, raise: &mut impl FnMut(Flag, bool)) {
    let (kind, action, fields) = (edit.object().kind, edit.action, &edit.fields);
    let broken = |side: &Option<String>| side.as_deref().map_or(0, broken_references);
    let breaks = |field: &FieldChange| broken(&field.new) > broken(&field.old);
    let repoints = |field: &FieldChange| field.new.is_some() && SOURCES.contains(&&*field.field);
    raise(
        Flag::StaleReference,
        // Excel splits and stretches these by itself, and no number rests on them.
        !matches!(kind, Kind::MergedRange | Kind::ConditionalFormat)
            && fields.iter().any(|field| field.old == field.new),
    );
    raise(Flag::BrokenReference, fields.iter().any(breaks));
    let is_now_manual =
        |field: &FieldChange| field.field == "mode" && field.new.as_deref() == Some("manual");
    raise(
        Flag::ManualCalculation,
        kind == Kind::Setting && fields.iter().any(is_now_manual),
    );
    raise(
        Flag::NewExternalLink,
        kind == Kind::ExternalLink && action != Action::Removed,
    );
    raise(
        Flag::NewConnection,
        kind == Kind::Connection && (action == Action::Added || fields.iter().any(repoints)),
    );
}
