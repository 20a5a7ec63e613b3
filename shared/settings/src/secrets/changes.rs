//! Takes what is sensitive out of a diff, and leaves the rest as it is.

use std::sync::Arc;

use xldiff_diff::{Bridge, CellEdit, Change, Content, Diff, ObjectEdit, Operation, Place};
use xldiff_layout::Captions;

use super::version::Secrets;

const NO_STEPS: &str = "it is calculated from sensitive cells, which its steps would give away";

pub fn hide_diff(diff: &mut Diff, [old, new]: [&Secrets; 2]) {
    hide_changes(&mut diff.changes, [old, new]);
    new.hide_in_warnings(&mut diff.warnings);
    let (results, captions) = (&mut diff.results, new.captions());
    results.outputs.retain(|it| !new.hides_output(&it.output));
    for bridge in &mut results.outputs {
        new.hide_output(&captions, &mut bridge.output);
        if new
            .place_of(&bridge.output)
            .is_some_and(|it| new.are_under(it))
        {
            keep_only_ends(bridge);
        }
    }
    let lists = [
        &mut results.breaches,
        &mut results.new_errors,
        &mut results.failed_checks,
        &mut results.unexplained,
    ];
    for moved in lists.into_iter().flat_map(|list| &mut list.cells) {
        new.hide_output(&captions, &mut moved.output);
        moved.reason.take_if(|reason| new.are_in(reason));
    }
}

/// What a deleted row did to a public total is that row's salary.
fn keep_only_ends(bridge: &mut Bridge) {
    *bridge = Bridge {
        output: bridge.output.clone(),
        old_value: bridge.old_value,
        new_value: bridge.new_value,
        total: None,
        steps: Vec::new(),
        unexplained: None,
        reason: Some(NO_STEPS.to_owned()),
        number_format: std::mem::take(&mut bridge.number_format),
    };
}

pub fn hide_changes(changes: &mut [Change], versions @ [old, new]: [&Secrets; 2]) {
    let (old_captions, new_captions) = (old.captions(), new.captions());
    for change in changes {
        for output in change
            .impact
            .iter_mut()
            .flat_map(|it| &mut Arc::make_mut(it).outputs)
        {
            new.hide_output(&new_captions, output);
        }
        hide_labels(change, [&old_captions, &new_captions]);
        change.evidence.iter_mut().for_each(|it| it.followed = None);
        match &mut change.operation {
            Operation::SetCell(edit) => hide_cell(edit, versions, Secrets::hides_content),
            Operation::ChangeDisplay(edit) => hide_cell(edit, versions, Secrets::hides_value),
            other if gives_away(other, versions) => *change = change.clone().redacted(),
            _ => {}
        }
    }
}

fn hide_labels(change: &mut Change, [old, new]: [&Captions<'_>; 2]) {
    let sheet = change.operation.sheet();
    let (captions, sheet) = match change.has_old_address() {
        true => (old, sheet.and_then(|it| it.old)),
        false => (new, sheet.and_then(|it| it.new)),
    };
    if change.labels != Default::default() {
        let place = sheet.zip(change.place());
        let labels = place.map(|(sheet, range)| (captions.labels(sheet), range.first));
        let [row, column] = labels
            .map(|(it, at)| [it.row(at), it.column(at)])
            .unwrap_or_default();
        change.labels.keep_only(row, column);
    }
}

fn hide_cell(edit: &mut CellEdit, [old, new]: [&Secrets; 2], hides: fn(&Secrets, Place) -> bool) {
    let was_hidden = edit.from.is_some_and(|place| hides(old, place));
    let is_hidden = edit.new_place().is_some_and(|place| hides(new, place));
    let old_type = edit.old.as_ref().map(Content::kind).filter(|_| was_hidden);
    if let Some(kind) = old_type {
        edit.old = Some(Content::hidden(kind, ""));
    }
    if let Some(kind) = edit.new.as_ref().map(Content::kind).filter(|_| is_hidden) {
        let word = if old_type == Some(kind) { "other " } else { "" };
        edit.new = Some(Content::hidden(kind, word));
    }
}

/// Each kind of operation is named here, so that a new one cannot slip through.
fn gives_away(operation: &Operation, [old, new]: [&Secrets; 2]) -> bool {
    use Operation::*;
    let sheet = operation.sheet();
    let sheets = [sheet.and_then(|it| it.old), sheet.and_then(|it| it.new)];
    let is_on_hidden = || {
        let mut ranges = operation.ranges().iter();
        sheets[1].is_some_and(|sheet| ranges.any(|&range| new.touch(sheet, range)))
    };
    let hides_object = |edit: &ObjectEdit| {
        let mut sides = [(old, &edit.old), (new, &edit.new)].into_iter().zip(sheets);
        sides.any(|((secrets, object), sheet)| {
            object
                .as_ref()
                .is_some_and(|it| secrets.sieve.hides_object(&secrets.shown, sheet, it))
        })
    };
    match operation {
        AddSheet { .. } | RemoveSheet { .. } | RenameSheet { .. } | MoveSheet { .. } => false,
        SetSheetProperties { .. } | SetDefaultFormat { .. } | SetCalendar { .. } => false,
        InsertLines { .. } | DeleteLines { .. } | FillLines { .. } | EmptyLines { .. } => false,
        MoveLines { .. } | SortLines { .. } | SortRange { .. } | MoveBlock { .. } => false,
        SetLineState { .. } | ResizeLines(_) | DropResults { .. } => false,
        SetCell(_) | ChangeDisplay(_) => true,
        // A change of font within a text quotes that text.
        SetFormats(_) | ReorderRules(_) => is_on_hidden(),
        ReplaceObject(edit) => hides_object(edit),
        Refresh(refresh) => refresh.resized.as_ref().is_some_and(hides_object),
        ReplaceScript(edit) => edit
            .old
            .iter()
            .chain(&edit.new)
            .any(|it| new.sieve.hides_script(it)),
    }
}
