//! Carries over how they made cells look. Two changes to one cell both hold if they are to different
//! facets, such as the font and the fill.

mod facets;
mod line_states;
mod painter;

use std::sync::Arc;

use xldiff_diff::{Appearance, Category, Change, Flag, FormatEdit, FormatOrigin, Operation};
use xldiff_snapshot::RichText;

use crate::layout::{Kinship, SheetLayout};
use crate::ledger::Ledger;
use crate::output::Output;
use painter::Painter;

pub(crate) fn merge(output: &Output<'_>, sheet: &SheetLayout, ledger: &mut Ledger<'_>) {
    let (Some(ours), Some(theirs)) = (&sheet.ours, &sheet.theirs) else {
        return;
    };
    let changes = output.sides.theirs.on_sheet(theirs.old).iter().copied();
    let changes = changes.filter(|it| {
        sheet.tab.kinship != Kinship::KeepOurs && !it.flags.contains(&Flag::ContentLost)
    });
    let is_about_looks = |it: &&Change| {
        use Operation::*;
        matches!(
            it.operation,
            SetFormats(_)
                | ResizeLines(_)
                | SetLineState { .. }
                | SortLines { .. }
                | InsertLines { .. }
                | AddSheet { .. }
        )
    };
    let changes: Vec<&Change> = changes.filter(is_about_looks).collect();
    if changes.is_empty() {
        return;
    }
    let mut appearance = Appearance::of(output.sides.ours.snapshot, ours.old).carried(ours);
    let mut painter = Painter {
        output,
        sheet,
        painted: Vec::new(),
        fonts: Vec::new(),
    };
    let mut edits = Vec::new();
    for &change in changes.iter().filter(|it| {
        !matches!(
            it.operation,
            Operation::ResizeLines(_) | Operation::SetLineState { .. }
        )
    }) {
        let ranges = painter.paint(change, ledger);
        if !ranges.is_empty() && !matches!(change.operation, Operation::SortLines { .. }) {
            edits.push((change, ranges));
        }
    }
    let resized = line_states::merge(output, sheet, &changes, &mut appearance, ledger);
    let our_fonts = output.sides.ours.snapshot.sheets[ours.old].rich_text.iter();
    let our_fonts = our_fonts.filter_map(|(at, runs)| {
        Some((
            output.from_ours.alignment().forward((ours.old, at))?.1,
            runs.into(),
        ))
    });
    // A cell that they retyped brings its own fonts, which a new format over it must not undo.
    let retyped = ledger
        .operations()
        .filter_map(|it| it.cell_edit())
        .filter(|it| it.sheet == sheet.handle);
    let retyped = retyped.filter_map(|it| {
        Some((
            it.to?,
            it.new.as_ref().map_or(&[][..], |new| new.fonts()).into(),
        ))
    });
    appearance.rich_text = RichText::new(our_fonts.chain(painter.fonts).chain(retyped).collect());
    let appearance = Arc::new(appearance.painted(&painter.painted));

    for step in &mut ledger.steps {
        if let Operation::SortLines {
            lines,
            appearance: stand_in,
            ..
        } = &mut step.change.operation
            && lines.sheet == sheet.handle
        {
            *stand_in = Arc::clone(&appearance);
        }
    }
    let edit = |change: &Change, ranges| FormatEdit {
        sheet: Arc::clone(&sheet.handle),
        ranges,
        origin: FormatOrigin::Person,
        fields: change.operation.fields().to_vec(),
        appearance: Arc::clone(&appearance),
    };
    for (change, ranges) in edits {
        ledger.push(
            Operation::SetFormats(edit(change, ranges)),
            Some(change).filter(|it| it.category() == Category::Format),
        );
    }
    for (change, ranges) in resized {
        match &change.operation {
            Operation::SetLineState { lines, field, .. } => {
                for range in ranges {
                    let lines = xldiff_diff::Lines {
                        sheet: Arc::clone(&sheet.handle),
                        axis: lines.axis,
                        range,
                    };
                    ledger.push(
                        Operation::SetLineState {
                            lines,
                            field: field.clone(),
                            appearance: Arc::clone(&appearance),
                        },
                        Some(change),
                    );
                }
            }
            _ => ledger.push(
                Operation::ResizeLines(edit(change, ranges)),
                Some(change).filter(|it| it.category() == Category::Format),
            ),
        }
    }
}
