//! Carries over their VBA modules and queries, and what else belongs to the workbook as a whole.

use std::sync::Arc;

use xldiff_diff::{Action, Appearance, Change, Operation, ScriptEdit};
use xldiff_snapshot::{FormatId, Script, ScriptKind, ValueType};

use crate::ledger::{Clash, Ledger, Spot};
use crate::output::Output;
use crate::side::brief;

pub(crate) fn merge(output: &Output<'_>, ledger: &mut Ledger<'_>) {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    for &change in &them.on_workbook {
        match &change.operation {
            Operation::ReplaceScript(edit) if !edit.is_case_only => {
                merge_script(output, change, edit, ledger)
            }
            Operation::SetCalendar { calendar, .. } if us.snapshot.calendar != *calendar => {
                let mut typed = us
                    .diff
                    .changes
                    .iter()
                    .filter_map(|it| it.operation.cell_edit()?.new.as_ref());
                let clash = Clash::new(
                    change.category(),
                    brief(change),
                    Spot::Workbook,
                    "they changed the date system, so the dates that we typed would shift by four years",
                );
                if !typed.any(|it| it.kind() == ValueType::Date) || ledger.takes_theirs(clash) {
                    ledger.push(change.operation.clone(), Some(change));
                }
            }
            Operation::SetDefaultFormat { format, fields, .. }
                if us.snapshot.format(FormatId::DEFAULT) != &**format =>
            {
                // Every format follows the default, so it can be taken only with all of theirs.
                let has_formats = us.diff.changes.iter().any(|it| {
                    it.category() == change.category()
                        || matches!(it.operation, Operation::AddSheet { .. })
                });
                let sheets = output.sheets.iter().map(|sheet| {
                    Some(Arc::new(
                        Appearance::of(them.snapshot, sheet.tab.theirs?)
                            .carried(sheet.theirs.as_ref()?),
                    ))
                });
                match sheets.collect::<Option<_>>().filter(|_| !has_formats) {
                    Some(sheets) => ledger.push(
                        Operation::SetDefaultFormat {
                            format: format.clone(),
                            fields: fields.clone(),
                            sheets,
                        },
                        Some(change),
                    ),
                    None => {
                        let clash = Clash::new(
                            change.category(),
                            brief(change),
                            Spot::Workbook,
                            "they changed the default format, and we changed formats too",
                        );
                        ledger.decide(
                            clash
                                .between(None, None, change.operation.details())
                                .only_ours(),
                        );
                    }
                }
            }
            _ => {}
        }
    }
}

fn is_named(script: &Script, other: &Script) -> bool {
    (script.kind == ScriptKind::Query) == (other.kind == ScriptKind::Query)
        && script.name.eq_ignore_ascii_case(&other.name)
}

fn merge_script(output: &Output<'_>, change: &Change, edit: &ScriptEdit, ledger: &mut Ledger<'_>) {
    let us = &output.sides.ours;
    let our_edits = us.on_workbook.iter().filter_map(|it| match &it.operation {
        Operation::ReplaceScript(edit) => Some(edit),
        _ => None,
    });
    let our_edit = our_edits.clone().find(|it| {
        if edit.old.is_some() {
            it.old == edit.old
        } else {
            it.new
                .as_ref()
                .is_some_and(|new| is_named(new, edit.script()))
        }
    });
    let ours = match our_edit {
        Some(our_edit) => our_edit.new.as_ref(),
        None => us
            .snapshot
            .scripts
            .iter()
            .find(|it| is_named(it, edit.old.as_ref().unwrap_or(edit.script()))),
    };
    let mut new = edit.new.clone();
    if ours == new.as_ref() {
        return;
    }
    if our_edit.is_some_and(|it| !it.is_case_only) {
        let merged = edit
            .old
            .as_ref()
            .zip(ours)
            .zip(edit.new.as_ref())
            .and_then(|((base, ours), theirs)| merge_code(base, ours, theirs));
        let told = |script: Option<&Script>| Some(format!("{} lines", script?.body().count()));
        let reason = if ours.is_some() && new.is_some() {
            "both changed the same lines of it"
        } else {
            "one removed it, and the other changed it"
        };
        let clash = Clash::new(
            change.category(),
            format!("script {:?} {}", edit.script().kind, edit.script().name),
            Spot::Workbook,
            reason,
        );
        let clash = clash.named(&edit.script().name).between(
            told(edit.old.as_ref()),
            told(ours),
            told(edit.new.as_ref()),
        );
        match merged {
            Some(merged) if Some(&merged) == ours => return,
            Some(merged) => new = Some(merged),
            None if ledger.takes_theirs(clash) => {}
            None => return,
        }
    }
    let action = if ours.is_none() {
        Action::Added
    } else if edit.action == Action::Added {
        Action::Modified
    } else {
        edit.action
    };
    ledger.push(
        Operation::ReplaceScript(Box::new(ScriptEdit {
            old: ours.cloned(),
            new,
            action,
            ..edit.clone()
        })),
        Some(change),
    );
}

/// Line by line, as git merges text.
fn merge_code(base: &Script, ours: &Script, theirs: &Script) -> Option<Script> {
    let code = diffy::merge(
        base.code.as_deref()?,
        ours.code.as_deref()?,
        theirs.code.as_deref()?,
    )
    .ok()?;
    // A form's design is not text, so only one side may have changed it.
    let designed = match (
        ours.fields == base.fields && ours.name == base.name,
        theirs.fields == base.fields && theirs.name == base.name,
    ) {
        (true, _) => theirs,
        (_, true) => ours,
        _ => Some(ours).filter(|_| (&ours.fields, &ours.name) == (&theirs.fields, &theirs.name))?,
    };
    Some(Script {
        code: Some(code),
        ..designed.clone()
    })
}
