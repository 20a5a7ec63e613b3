//! A reference over several sheets, such as `Jan:Dec!B7`, stays as it is when only some of them gain
//! or lose a line. It then reads another line on those, and the insert or delete is flagged.

use xldiff_formula::Range;

use super::evidence::{MAX_NAMED, full_name};
use crate::mapping::{Mapper, Target};
use crate::model::{Change, Flag, Operation};

pub(in crate::explain) fn on_shifts(mapper: &Mapper<'_>, changes: &mut [Change]) {
    let is_shift = |change: &Change| {
        matches!(
            change.operation,
            Operation::InsertLines { .. } | Operation::DeleteLines { .. }
        )
    };
    let shifts: Vec<usize> = (0..changes.len())
        .filter(|&index| is_shift(&changes[index]))
        .collect();
    if shifts.is_empty() || !mapper.vocabulary.has_sheet_spans() {
        return;
    }
    for (sheet, cells) in mapper
        .new
        .sheets
        .iter()
        .map(|sheet| &sheet.cells)
        .enumerate()
    {
        for cell in cells.iter() {
            for reference in cell
                .formula
                .iter()
                .flat_map(|&id| cells.formula(id).references())
            {
                let target = mapper.vocabulary.new_target(reference.prefix, Some(sheet));
                let read = reference.area.placed_at(cell.at).range();
                if matches!(*target, Target::Sheets(..)) && is_misaligned(mapper, &target, read) {
                    let holder = full_name(mapper.new, (sheet, cell.at));
                    shifts.iter().for_each(|&index| {
                        flag_if_cause(mapper, &mut changes[index], &target, read, &holder)
                    });
                }
            }
        }
    }
}

/// Whether the cells that it reads were in different places on different sheets.
fn is_misaligned(mapper: &Mapper<'_>, target: &Target, read: Range) -> bool {
    let pairs = target
        .sheets()
        .filter_map(|sheet| mapper.alignment.of_new(sheet));
    let mut sources = pairs.map(|pair| [read.first, read.last].map(|at| pair.backward(at)));
    sources
        .next()
        .is_some_and(|first| sources.any(|other| other != first))
}

fn flag_if_cause(
    mapper: &Mapper<'_>,
    change: &mut Change,
    target: &Target,
    read: Range,
    holder: &str,
) {
    let is_cause = change.operation.lines().is_some_and(|lines| {
        let pair = lines
            .sheet
            .new
            .filter(|sheet| target.sheets().contains(sheet));
        let last = read.last.line(lines.axis);
        let pair = pair.and_then(|sheet| mapper.alignment.of_new(sheet));
        lines.span().0 <= last
            && pair.is_some_and(|pair| pair.map(lines.axis).backward(last) != Some(last))
    });
    if is_cause {
        change.add_flag(Flag::StaleReference);
        let named = &mut change.evidence.get_or_insert_default().stale;
        named.extend((named.len() < MAX_NAMED).then(|| holder.to_owned()));
    }
}
