//! Compares how cells look.

mod carried;
mod looks;
mod rectangles;
mod rich_text;
mod sweep;

use xldiff_snapshot::{Calendar, FormatId};

pub(super) use carried::with_moves;
pub(super) use rectangles::format_edit;
pub(super) use rich_text::within_text;
pub(crate) use sweep::{compare_formats, format_from};

use crate::mapping::Mapper;
use crate::model::{FieldChange, Operation};

pub(super) fn of_workbook(mapper: &Mapper<'_>) -> Vec<Operation> {
    let Mapper {
        old, new, sheets, ..
    } = *mapper;
    let mut operations = Vec::new();
    if old.calendar != new.calendar {
        let year = |calendar| match calendar {
            Calendar::From1900 => Some("1900".to_owned()),
            Calendar::From1904 => Some("1904".to_owned()),
        };
        let field = FieldChange::new("date system", year(old.calendar), year(new.calendar));
        operations.push(Operation::SetCalendar {
            calendar: new.calendar,
            field,
        });
    }
    let default = new.format(FormatId::DEFAULT);
    let fields = looks::differences(old.format(FormatId::DEFAULT), default, None);
    if !fields.is_empty() {
        operations.push(Operation::SetDefaultFormat {
            format: Box::new(default.clone()),
            fields,
            sheets: (0..new.sheets.len())
                .map(|sheet| sheets.appearance(new, sheet))
                .collect(),
        });
    }
    operations
}
