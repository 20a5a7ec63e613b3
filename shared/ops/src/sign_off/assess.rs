//! Counts what is risky in a version, and decides whether it is routine.

use std::sync::Arc;

use xldiff_check::Severity;
use xldiff_diff::{Category, Change, Diff, PartOf};
use xldiff_graph::OpenWorkbook;
use xldiff_history::last_save;
use xldiff_history::list::{Assessment, listed_name};
use xldiff_history::record::{RecordedVersion, State};
use xldiff_settings::Settings;
use xldiff_snapshot::{Snapshot, ValueType};

use super::versions::Versions;
use crate::{ErrorKind, Result, triggers};

/// To assess a larger version could take more memory than to commit it, and must not make that fail.
const MOST_CELLS: usize = 5_000_000;

impl Versions<'_> {
    /// Assesses a version that is about to become the newest.
    pub fn assess_new(&self, new: Snapshot) -> Result<Assessment> {
        let versions = self.record.versions();
        let approved = versions.iter().rfind(|it| it.state == State::Approved);
        self.assess(
            approved.or(versions.first()),
            &OpenWorkbook::new(new).into(),
        )
    }

    pub(super) fn assess(
        &self,
        reference: Option<&RecordedVersion>,
        new: &Arc<OpenWorkbook>,
    ) -> Result<Assessment> {
        let cells: usize = new.snapshot().sheets.iter().map(|it| it.cells.len()).sum();
        ErrorKind::Refused.unless(
            cells <= MOST_CELLS,
            format!("it has over {MOST_CELLS} cells"),
        )?;
        let findings = self.check(new)?.answer.report.check.findings;
        let count = |severity| findings.iter().filter(|it| it.severity == severity).count();
        let mut assessment = Assessment {
            saved_by: last_save(new.snapshot()).0.as_deref().map(listed_name),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            has_macros: new.snapshot().vba_project.is_some(),
            ..Assessment::default()
        };
        let Some(reference) = reference else {
            return Ok(assessment);
        };
        let old = self.open(reference)?;
        let judged = self.compare(&old, new, false)?;
        let diff = judged.answer.report.diff;
        let risks = diff
            .summary
            .edits_by_flag
            .iter()
            .filter(|(flag, _)| flag.is_risk());
        assessment.compared_with = Some(reference.sha256.clone());
        assessment.edits = diff.summary.edits;
        assessment.formula_edits = diff
            .summary
            .edits_by_category
            .get(&Category::Formula)
            .copied()
            .unwrap_or(0);
        assessment.flags = risks
            .map(|(flag, &count)| (flag.name().to_owned(), count))
            .collect();
        assessment.breaches = diff.results.breaches.count;
        assessment.routine = reference.state == State::Approved
            && assessment.flags.is_empty()
            && judged
                .settings
                .is_some_and(|settings| is_routine(&diff, &settings))
            && (diff.summary.ignored == 0
                || has_only_new_amounts(&xldiff_diff::compare(
                    old.snapshot(),
                    new.snapshot(),
                    &Default::default(),
                )));
        Ok(assessment)
    }
}

/// Any doubt means that a person must look.
fn is_routine(diff: &Diff, settings: &Settings) -> bool {
    let results = &diff.results;
    let lists = [
        &results.breaches,
        &results.new_errors,
        &results.failed_checks,
        &results.unexplained,
    ];
    let is_forbidden = |words: Vec<String>| {
        words
            .iter()
            .any(|it| triggers::is_triggered(it, &diff.summary))
    };
    let feeds_formulas = |change: &Change| change.impact.as_ref().is_some_and(|it| it.cells > 0);
    settings.allows_routine()
        && has_only_new_amounts(diff)
        && diff.edits().iter().all(|edit| feeds_formulas(edit.first))
        && lists.iter().all(|it| it.is_empty())
        && results.doubt.is_none()
        && diff.findings.is_empty()
        && diff.warnings.is_empty()
        && !triggers::of_settings(Some(settings)).map_or(true, is_forbidden)
}

fn has_only_new_amounts(diff: &Diff) -> bool {
    diff.changes
        .iter()
        .all(|it| it.part_of == Some(PartOf::Save) || is_new_amount(it))
}

/// Whether a typed number or date took the place of another.
fn is_new_amount(change: &Change) -> bool {
    let kinds = change
        .operation
        .cell_edit()
        .and_then(|it| Some((it.old.as_ref()?.kind(), it.new.as_ref()?.kind())));
    change.category() == Category::ValueHardcoded
        && kinds.is_some_and(|(old, new)| {
            old == new && matches!(new, ValueType::Number | ValueType::Date)
        })
}
