//! Finds what a version has wrong that the versions before it did not.

use xldiff_calc::with_missing_results;
use xldiff_diff::{Alignment, Category, Diff};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;

use crate::audit::Audit;
use crate::known::{Identity, identities, is_unknown};
use crate::listed::Listed;
use crate::{Choices, Fault, Finding, Severity, rules};

/// What a workbook has wrong that none of its sources had. Each comes with where its cells are now.
pub fn new_findings(snapshot: &Snapshot, sources: &[(&Snapshot, &Alignment)]) -> Vec<Finding> {
    let snapshot = &*with_missing_results(snapshot, sources.first().map(|it| it.0));
    let graph = Graph::new(snapshot);
    let audit = Audit::new(&graph, None);
    let mut faults = rules::find(&audit, None);
    rules::find_errors(&audit, &mut faults);
    unknown_findings(&audit, faults, sources, &Choices::default())
}

/// Gives the slips at the edits of a comparison, and in the formulas that read them. The comparison
/// itself says what it did to error values.
pub fn findings_brought_in(
    [old, new]: [&Snapshot; 2],
    diff: &Diff,
    choices: &Choices,
) -> Vec<Finding> {
    let mut edited = vec![Vec::new(); new.sheets.len()];
    let content = diff.changes.iter().filter(|it| {
        it.is_edit()
            && matches!(
                it.category(),
                Category::Formula
                    | Category::ValueHardcoded
                    | Category::Row
                    | Category::Column
                    | Category::Range
            )
    });
    for (sheet, range) in
        content.filter_map(|it| Some((new.sheet_index(it.sheet_name()?)?, it.place()?)))
    {
        widen(&mut edited[sheet], range);
    }
    if edited.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let new = &*with_missing_results(new, Some(old));
    let graph = Graph::new(new);
    let mut scope = edited.clone();
    for (sheet, ranges) in edited.iter().enumerate() {
        for reader in ranges
            .iter()
            .flat_map(|&range| graph.dependents(sheet, range).take(MOST_RANGES))
        {
            widen(&mut scope[graph.runs[reader.run].sheet], reader.cells);
        }
    }
    let audit = Audit::new(&graph, Some(scope));
    unknown_findings(
        &audit,
        rules::find(&audit, None),
        &[(old, &diff.alignment)],
        choices,
    )
}

/// Beyond so many ranges on a sheet, the rectangle around them is looked at.
const MOST_RANGES: usize = 64;

/// Adds a range with the cells around it, since a total beside an edit may now stop short of it.
fn widen(ranges: &mut Vec<Range>, range: Range) {
    const MARGIN: u32 = 3;
    let first = CellRef::new(
        range.first.row.saturating_sub(MARGIN),
        range.first.col.saturating_sub(MARGIN),
    );
    let range = Range::new(
        first,
        range
            .last
            .offset(MARGIN as i32, MARGIN as i32)
            .unwrap_or(range.last),
    );
    match ranges
        .iter()
        .position(|it| it.intersection(range).is_some())
    {
        Some(index) => ranges[index] = ranges[index].union(range),
        None if ranges.len() >= MOST_RANGES => ranges[0] = ranges[0].union(range),
        None => ranges.push(range),
    }
}

fn unknown_findings(
    audit: &Audit<'_>,
    mut faults: Vec<Fault>,
    sources: &[(&Snapshot, &Alignment)],
    choices: &Choices,
) -> Vec<Finding> {
    faults.retain(|it| {
        choices
            .severity(it.rule, it.is_minor)
            .is_some_and(|it| it != Severity::Note)
    });
    if faults.is_empty() {
        return Vec::new();
    }
    let known = sources
        .iter()
        .flat_map(|(source, alignment)| known_near(&faults, source, alignment));
    let known = known.collect();
    let listed = Listed::new(audit, faults, |it| is_unknown(it, &known), choices);
    listed.findings.into_iter().map(|it| it.0).collect()
}

/// Gives a source's faults in the rows where the given ones were, at the places that they have now.
fn known_near(faults: &[Fault], source: &Snapshot, alignment: &Alignment) -> Vec<Identity> {
    let mut scope = vec![Vec::new(); source.sheets.len()];
    let corners = faults
        .iter()
        .filter_map(|it| it.cells)
        .flat_map(|(sheet, range)| [(sheet, range.first), (sheet, range.last)]);
    for (sheet, at) in corners.filter_map(|place| alignment.backward(place)) {
        widen(&mut scope[sheet], Range::lines(Axis::Row, at.row, at.row));
    }
    let source = with_missing_results(source, None);
    let graph = Graph::new(&source);
    let audit = Audit::new(&graph, Some(scope));
    let mut known = rules::find(&audit, None);
    if faults
        .iter()
        .any(|it| it.rule.severity() == Severity::Error)
    {
        rules::find_errors(&audit, &mut known);
    }
    known
        .iter()
        .flat_map(|fault| identities(fault, |place| alignment.forward(place)))
        .collect()
}
