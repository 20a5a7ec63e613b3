//! Takes what is sensitive out of the reports that are made from whole workbooks. What is sensitive is
//! decided in `xldiff_settings`, and here it is only looked up.

use xldiff_calc::Scalar;
use xldiff_check::{Check, Finding, Rule};
use xldiff_diff::{Diff, HIDDEN, Options};
use xldiff_formula::Range;
use xldiff_history::{Blame, Log};
use xldiff_impact::{Calculation, Sensitivity};
use xldiff_layout::locate;
use xldiff_merge::Conflict;
use xldiff_settings::Secrets;
use xldiff_snapshot::Snapshot;

use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::merging::{Merged, Versions};

fn hide(text: &mut Option<String>) {
    text.iter_mut().for_each(|text| HIDDEN.clone_into(text));
}

/// Gives the two versions as they may be shown, or `None` if nothing is sensitive.
pub(crate) fn in_diff(
    diff: &mut Diff,
    [old, new]: [&Snapshot; 2],
    options: &Options,
    context: &Context<'_>,
) -> Result<Option<[Snapshot; 2]>> {
    // A comparison by address does not say where a cell went.
    let aligned = (context.has_secrets() && !options.align)
        .then(|| xldiff_diff::compare(old, new, &Options::default()));
    let alignment = &aligned.as_ref().unwrap_or(diff).alignment;
    let Ok([new, old]) = <[_; 2]>::try_from(context.secrets_of_versions(new, &[(old, alignment)])?)
    else {
        return Ok(None);
    };
    xldiff_settings::hide_diff(diff, [&old, &new]);
    in_findings(diff.findings.iter_mut(), &new);
    Ok(Some([old.shown, new.shown]))
}

/// A finding may quote the rest of its row, and some of a contract's rules read other sheets too.
pub(crate) fn in_check(check: &mut Check, secrets: &Secrets) {
    in_findings(check.findings.iter_mut(), secrets);
    secrets.hide_in_warnings(&mut check.warnings);
}

/// A contract's own findings already keep its sensitive columns to themselves. The others quote no
/// value in their messages, but they may quote a row's label there, in parentheses.
pub(crate) fn beside_contract(check: &mut Check, secrets: &Secrets) {
    for finding in check
        .findings
        .iter_mut()
        .filter(|it| !it.rule.is_of_contract())
    {
        let message = Some(finding.message.clone())
            .filter(|it| !it.contains('(') && finding.rule != Rule::TypedRate);
        in_findings(std::iter::once(&mut *finding), secrets);
        message.into_iter().for_each(|it| finding.message = it);
    }
}

fn in_findings<'f>(findings: impl Iterator<Item = &'f mut Finding>, secrets: &Secrets) {
    let sheets = 0..secrets.shown.sheets.len();
    let has_secrets = Vec::from_iter(sheets.map(|sheet| secrets.touch(sheet, Range::SHEET)));
    for finding in findings.filter(|it| it.rule != Rule::FailedCheck) {
        let sheet = finding
            .sheet
            .as_ref()
            .and_then(|name| secrets.shown.sheet_index(name));
        let reads_far = matches!(
            finding.rule,
            Rule::RowRule | Rule::Balance | Rule::RollForward
        );
        // A sheet's name ends in `!`, and a label from there may stand beside it.
        let texts = [
            &finding.context.label,
            &finding.context.formula,
            &finding.context.expected,
        ]
        .map(|it| it.as_deref().is_some_and(|it| secrets.are_in(it)));
        let quotes_secrets = finding.message.contains('!')
            || secrets.are_in(&finding.message)
            || texts.contains(&true);
        if reads_far || quotes_secrets || sheet.is_none_or(|it| has_secrets[it]) {
            finding.redact();
        }
        let is_open = |place| !secrets.hides_value(place) && !secrets.are_under(place);
        finding.context.effects.retain(|it| {
            let place = secrets
                .shown
                .sheet_index(&it.sheet)
                .map(|sheet| (sheet, it.cell));
            place.is_some_and(|place| {
                is_open(place) && it.label == secrets.captions().label(place.0, it.cell.into())
            })
        });
    }
}

/// In a what-if, a public cell is hidden too, since setting a salary to 0 would move it by that salary.
pub(crate) fn in_calculation(calculation: &mut Calculation, secrets: &Secrets) -> Result<()> {
    let digest = &mut calculation.digest;
    let why = "a formula could read a sensitive cell; try a value, or give --no-settings";
    ErrorKind::Sensitive.unless(!digest.tries_formula, why)?;
    let is_what_if = digest.is_what_if;
    let is_hidden = |place @ (sheet, at): xldiff_diff::Place| {
        // A cell that the workbook does not have is one that an array has grown into.
        let is_new = secrets.shown.sheets[sheet].cells.get(at).is_none();
        is_new || secrets.hides_value(place) || (is_what_if && secrets.are_under(place))
    };
    for cell in &mut calculation.cells {
        let sheet = secrets.shown.sheet_index(&cell.sheet);
        if sheet.is_none_or(|sheet| is_hidden((sheet, cell.cell))) {
            let values = [&mut cell.value, &mut cell.stored].into_iter();
            values
                .filter(|it| **it != Scalar::Empty)
                .for_each(|it| *it = Scalar::Text(HIDDEN.into()));
            cell.value_type = None;
        }
    }
    let captions = secrets.captions();
    let lists = [
        &mut digest.set,
        &mut digest.outputs,
        &mut digest.others,
        &mut digest.differing,
    ];
    for cell in lists.into_iter().flatten() {
        let (sheet, range) = locate(&secrets.shown, &cell.address)?;
        cell.label = captions.label(sheet, range);
        cell.formula
            .take_if(|_| secrets.hides_content((sheet, range.first)));
        if is_hidden((sheet, range.first)) {
            [&mut cell.stored, &mut cell.value]
                .into_iter()
                .for_each(hide);
        }
    }
    secrets.hide_in_warnings(&mut calculation.warnings);
    Ok(())
}

/// An output that rests on no sensitive cell has none among its inputs, so only labels are left to hide.
pub(crate) fn in_sensitivity(ranking: &mut Sensitivity, secrets: &Secrets) -> Result<()> {
    let captions = secrets.captions();
    for output in &mut ranking.outputs {
        let (sheet, range) = locate(&secrets.shown, &output.cell.address)?;
        let why = format!(
            "{} is calculated from sensitive cells, which their effects would give away; name another output, or give --no-settings",
            output.cell.address
        );
        ErrorKind::Sensitive.unless(!secrets.are_under((sheet, range.first)), why)?;
        for cell in output
            .inputs
            .iter_mut()
            .map(|it| &mut it.cell)
            .chain([&mut output.cell])
        {
            let (sheet, range) = locate(&secrets.shown, &cell.address)?;
            cell.label = captions.label(sheet, range);
        }
    }
    secrets.hide_in_warnings(&mut ranking.warnings);
    Ok(())
}

/// A cell is followed through the versions as one cell, so what is sensitive in the newest is so in all.
pub(crate) fn in_blame(blame: &mut Blame, secrets: &Secrets) {
    let (sheet, captions) = (blame.sheet, secrets.captions());
    let has_secrets = secrets.touch(sheet, Range::SHEET);
    let hide_cell = |at: xldiff_formula::CellRef,
                     label: &mut Option<String>,
                     contents: &mut [&mut Option<String>]| {
        if has_secrets {
            *label = captions.label(sheet, at.into());
        }
        let shows_formulas =
            secrets.hides_value((sheet, at)) && !secrets.hides_content((sheet, at));
        for content in contents {
            let text = content.as_deref().unwrap_or_default();
            let is_hidden =
                secrets.touch(sheet, at.into()) && !(shows_formulas && text.starts_with('='));
            if is_hidden || secrets.are_in(text) {
                hide(content);
            }
        }
    };
    if let Some(at) = blame.only_cell {
        hide_cell(at, &mut blame.label, &mut [&mut blame.content]);
    }
    for change in &mut blame.changes {
        hide_cell(
            change.current_cell,
            &mut change.label,
            &mut [&mut change.old, &mut change.new],
        );
    }
    secrets.hide_in_warnings(&mut blame.warnings);
}

/// The edits that a merge lost are in the addresses of old versions, which the settings need not fit.
pub(crate) fn in_log(log: &mut Log) {
    for version in &mut log.versions {
        let redacted = |lost: xldiff_history::LostEdits| xldiff_history::LostEdits {
            diff: lost.diff.redacted(),
            ..lost
        };
        version.lost = version.lost.drain(..).map(redacted).collect();
        version.changes = version.changes.take().map(Diff::redacted);
    }
}

pub(crate) fn in_merge(
    merged: &mut Merged,
    versions: &Versions,
    context: &Context<'_>,
) -> Result<()> {
    let result = merged
        .bytes
        .clone()
        .map(|bytes| context.read(bytes, &versions.ours))
        .transpose()?;
    let others = Vec::from_iter(
        [&versions.base, &versions.theirs]
            .into_iter()
            .chain(&result),
    );
    let diffs = Vec::from_iter(
        others
            .iter()
            .map(|it| xldiff_diff::compare(it, &versions.ours, &Options::default())),
    );
    let aligned = Vec::from_iter(others.into_iter().zip(diffs.iter().map(|it| &it.alignment)));
    let all = context.secrets_of_versions(&versions.ours, &aligned)?;
    let (ours, in_result, outcome) = (&all[0], all.get(3), &mut merged.outcome);
    in_result.inspect(|result| xldiff_settings::hide_changes(&mut outcome.applied, [ours, result]));
    for conflict in outcome.conflicts.iter_mut().chain(&mut outcome.resolved) {
        in_conflict(conflict, in_result, &all);
    }
    ours.hide_in_warnings(&mut outcome.warnings);
    ours.hide_in_warnings(outcome.refusal.as_mut_slice());
    Ok(())
}

/// A conflict over anything but one cell is told in words, which may quote any cell of its sheet.
fn in_conflict(conflict: &mut Conflict, result: Option<&Secrets>, all: &[Secrets]) {
    let sheet_in = |secrets: &Secrets| secrets.shown.sheet_index(conflict.sheet.as_ref()?);
    let place = result.and_then(|secrets| Some((secrets, sheet_in(secrets)?, conflict.cell?)));
    let is_hidden = match place {
        Some((secrets, sheet, at)) => secrets.touch(sheet, at.into()),
        None => all
            .iter()
            .any(|it| sheet_in(it).is_some_and(|sheet| it.touch(sheet, Range::SHEET))),
    };
    if let Some((secrets, sheet, at)) = place {
        let captions = secrets.captions();
        (conflict.row_label, conflict.column_label) = (
            captions.labels(sheet).row(at),
            captions.labels(sheet).column(at),
        );
    } else if is_hidden {
        (conflict.row_label, conflict.column_label) = (None, None);
    }
    for side in [&mut conflict.base, &mut conflict.ours, &mut conflict.theirs] {
        if is_hidden || side.as_ref().is_some_and(|text| all[0].are_in(text)) {
            hide(side);
        }
    }
    let may_quote = conflict
        .reason
        .contains(|c: char| c.is_ascii_digit() || c == '"');
    if (is_hidden && may_quote) || all[0].are_in(&conflict.reason) {
        "the reason is hidden, since it may quote a sensitive value"
            .clone_into(&mut conflict.reason);
    }
}
