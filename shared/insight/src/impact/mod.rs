//! Adds to a diff what its edits did to the numbers.

mod checks;
mod moved;
mod tracer;
mod unexplained;
mod versions;

use xldiff_diff::{Diff, Doubt, Flag, Options, Place, Results};
use xldiff_snapshot::Snapshot;

use crate::place::Spot;
use moved::Moved;
use tracer::{Traced, Tracer};
use versions::Versions;

/// An edit names no more of the errors and checks that it feeds.
const MAX_NAMED: usize = 20;

/// The diff, with what became of the stored results, and each edit's impact unless the options say
/// not to.
pub fn compare(old: &Snapshot, new: &Snapshot, options: &Options) -> Diff {
    let mut diff = xldiff_diff::compare(old, new, options);
    let versions = Versions::new(old, new, &diff.alignment);
    let moved = Moved::find(&versions, options);
    let mut results = Results {
        new_errors: versions.list(&moved.errors, |_| None),
        failed_checks: versions.list(&moved.failed_checks, |_| None),
        ..Results::default()
    };
    // An edit that was left out may be the cause.
    if diff.summary.ignored == 0 {
        unexplained::find(&versions, &diff.changes, &moved.all, &mut results);
    }

    let has_alarms = !(moved.errors.is_empty() && moved.failed_checks.is_empty());
    let edits = if options.impact || has_alarms {
        diff.edits()
    } else {
        Vec::new()
    };
    let (traced, untraced) = Tracer::new(&versions, &moved).all(edits);
    let feeds_formulas = traced.iter().any(|edit| edit.impact.cells > 0);
    results.doubt = doubt(old, new, feeds_formulas && moved.all.is_empty());
    if untraced > 0 && options.impact {
        let count = traced.len() + untraced;
        diff.warnings.push(format!(
            "impact was worked out for {} of {count} edits; the rest would take too long",
            traced.len()
        ));
    }

    let names = |places: &[Place]| {
        let named = places.iter().take(MAX_NAMED);
        Vec::from_iter(named.map(|&(sheet, at)| Spot::new(new, sheet, at).to_string()))
    };
    for Traced {
        change,
        impact,
        errors,
        checks,
    } in traced
    {
        let change = &mut diff.changes[change];
        change.impact = options.impact.then(|| Box::new(impact));
        if !errors.is_empty() {
            change.add_flag(Flag::NewError);
            change.evidence.get_or_insert_default().errors = names(&errors);
        }
        if !checks.is_empty() {
            change.add_flag(Flag::CheckFailed);
            change.evidence.get_or_insert_default().checks = names(&checks);
        }
    }
    diff.results = results;
    if has_alarms {
        diff.recount();
    }
    diff
}

fn doubt(old: &Snapshot, new: &Snapshot, is_unmoved: bool) -> Option<Doubt> {
    if new
        .sheets
        .iter()
        .all(|sheet| sheet.cells.formulas().is_empty())
    {
        None
    } else if !new.has_results() {
        Some(Doubt::Missing)
    } else if new.has_manual_calculation() {
        Some(Doubt::Manual)
    } else {
        (is_unmoved && old.has_results()).then_some(Doubt::Unmoved)
    }
}
