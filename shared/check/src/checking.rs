//! Checks a workbook before it is accepted: by rules that need no settings, and by a contract.

use std::collections::HashSet;

use serde::Serialize;
use xldiff_calc::{Model, with_missing_results};
use xldiff_diff::{Alignment, Category, Diff};
use xldiff_formula::{CellRef, Range};
use xldiff_graph::{Graph, Place};
use xldiff_snapshot::{Snapshot, Value};

use crate::audit::Audit;
use crate::context::Contexts;
use crate::groups::grouped;
use crate::{Choices, Fault, Finding, Rule, Severity, harm, rules};

/// The rules that a team wrote for itself, such as a contract.
pub trait TeamRules {
    fn test(&self, graph: &Graph<'_>, faults: &mut Vec<Fault>) -> Tested;
}

#[derive(Default)]
pub struct Tested {
    /// This counts the rows of tables, and the periods of other roll-forwards.
    pub rows: usize,
    /// The whole columns that the rules call sensitive, each with its sheet.
    pub sensitive: Vec<(usize, Range)>,
}

#[derive(Default)]
pub struct Options<'a> {
    pub contract: Option<&'a dyn TeamRules>,
    /// What this has too is left out, wherever its cells have moved since.
    pub baseline: Option<&'a Snapshot>,
    pub choices: Choices,
    /// Harm is measured by these cells. Without any, the key outputs are guessed.
    pub outputs: Vec<Place>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub schema_version: u32,
    pub passed: bool,
    /// They are in order of severity, of harm, and then of place. Neighbouring cells with one fault are one finding.
    pub findings: Vec<Finding>,
    /// How many findings are left out because the baseline has them too.
    pub in_baseline: usize,
    /// So many are left out because the settings accept them.
    pub accepted: usize,
    /// How many rows of the contract's tables were tested.
    pub rows_tested: usize,
    pub warnings: Vec<String>,
    /// The ranges whose content no report may show, each with its sheet.
    #[serde(skip)]
    pub sensitive: Vec<(usize, Range)>,
}

impl Check {
    pub fn redacted(mut self) -> Self {
        self.findings.iter_mut().for_each(Finding::redact);
        Self {
            warnings: xldiff_diff::hidden_warnings(&self.warnings),
            ..self
        }
    }
}

pub fn check(snapshot: &Snapshot, options: &Options<'_>) -> Check {
    let snapshot = &*with_missing_results(snapshot, options.baseline);
    let known = options.baseline.map(|baseline| {
        let alignment = xldiff_diff::compare(baseline, snapshot, &Default::default()).alignment;
        known_faults(baseline, &alignment, options.contract, Depth::Whole)
    });
    let graph = Graph::new(snapshot);
    let (audit, model) = (Audit::new(&graph, None), Model::new(&graph));
    let (faults, tested) = all_faults(&audit, Some(&model), options.contract);
    let is_new = |fault: &Fault| known.as_ref().is_none_or(|known| is_unknown(fault, known));
    let mut listed = Listed::new(&audit, faults, is_new, &options.choices);
    harm::weigh(&audit, &model, &options.outputs, &mut listed.findings);
    let findings = Vec::from_iter(listed.findings.into_iter().map(|it| it.0));
    Check {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        passed: !findings.iter().any(Finding::fails),
        findings,
        in_baseline: listed.known,
        accepted: listed.accepted,
        rows_tested: tested.rows,
        sensitive: tested.sensitive,
        warnings: warnings(snapshot),
    }
}

/// What a workbook has wrong that none of its sources had. Each comes with where its cells are now.
pub fn new_findings(snapshot: &Snapshot, sources: &[(&Snapshot, &Alignment)]) -> Vec<Finding> {
    let graph = Graph::new(snapshot);
    let audit = Audit::new(&graph, None);
    unknown_findings(
        &audit,
        all_faults(&audit, None, None).0,
        sources,
        &Choices::default(),
    )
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
        .flat_map(|(source, alignment)| known_faults(source, alignment, None, Depth::Cells));
    let known = known.collect();
    let listed = Listed::new(audit, faults, |it| is_unknown(it, &known), choices);
    listed.findings.into_iter().map(|it| it.0).collect()
}

fn all_faults(
    audit: &Audit<'_>,
    model: Option<&Model<'_>>,
    contract: Option<&dyn TeamRules>,
) -> (Vec<Fault>, Tested) {
    let mut faults = rules::find(audit, model);
    rules::find_errors(audit, &mut faults);
    let tested = contract.map(|contract| contract.test(audit.graph, &mut faults));
    (faults, tested.unwrap_or_default())
}

#[derive(Default)]
struct Listed {
    findings: Vec<(Finding, Fault)>,
    known: usize,
    accepted: usize,
}

impl Listed {
    fn new(
        audit: &Audit<'_>,
        faults: Vec<Fault>,
        is_new: impl Fn(&Fault) -> bool,
        choices: &Choices,
    ) -> Self {
        let (mut listed, mut contexts) = (Self::default(), Contexts::new(audit));
        for group in grouped(faults, is_new) {
            let fault = group.fault;
            let Some(severity) = choices.severity(fault.rule, fault.is_minor) else {
                continue;
            };
            let finding = Finding {
                rule: fault.rule,
                severity,
                sheet: fault.cells.map(|it| audit.sheet(it.0).name.clone()),
                range: fault.cells.map(|it| it.1),
                message: fault.message.clone(),
                context: contexts.of(&fault),
            };
            match (group.is_new, choices.accepts(&finding)) {
                (false, _) => listed.known += 1,
                (true, true) => listed.accepted += 1,
                (true, false) => listed.findings.push((finding, fault)),
            }
        }
        listed
    }
}

/// What makes a fault the same in two versions: its rule, and a corner of its cells or else its message.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Corner(Rule, Place),
    Message(Rule, String),
}

fn identities(fault: &Fault, place_now: impl Fn(Place) -> Option<Place>) -> Vec<Identity> {
    let Some((sheet, range)) = fault.cells else {
        return vec![Identity::Message(fault.rule, fault.message.clone())];
    };
    let corners = [range.first, range.last]
        .into_iter()
        .filter_map(|at| place_now((sheet, at)));
    corners
        .map(|place| Identity::Corner(fault.rule, place))
        .collect()
}

/// A rule that tests nothing is never excused.
fn is_unknown(fault: &Fault, known: &HashSet<Identity>) -> bool {
    fault.rule == Rule::NothingMatched
        || !identities(fault, Some).iter().any(|it| known.contains(it))
}

#[derive(PartialEq)]
enum Depth {
    /// This leaves out the rules that need a calculation.
    Cells,
    Whole,
}

/// The baseline's faults, at the places that their cells have now.
fn known_faults(
    baseline: &Snapshot,
    alignment: &Alignment,
    contract: Option<&dyn TeamRules>,
    depth: Depth,
) -> HashSet<Identity> {
    let baseline = with_missing_results(baseline, None);
    let graph = Graph::new(&baseline);
    let model = (depth == Depth::Whole).then(|| Model::new(&graph));
    let (faults, _) = all_faults(&Audit::new(&graph, None), model.as_ref(), contract);
    faults
        .iter()
        .flat_map(|fault| identities(fault, |place| alignment.forward(place)))
        .collect()
}

fn warnings(snapshot: &Snapshot) -> Vec<String> {
    let mut warnings = snapshot.warnings.clone();
    let cells = snapshot.sheets.iter().flat_map(|sheet| sheet.cells.iter());
    if let missing @ 1.. = cells.filter(|cell| cell.value == Value::Empty).count() {
        warnings.push(format!(
            "{missing} formulas have no stored result and cannot be calculated for sure, so error values in them cannot be seen"
        ));
    }
    warnings
}
