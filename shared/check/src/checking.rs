//! Checks a workbook before it is accepted: by rules that need no settings, and by a contract.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use xldiff_diff::Alignment;
use xldiff_formula::{Axis, Range};
use xldiff_graph::{Graph, Place};
use xldiff_snapshot::{Snapshot, Value};

use crate::finding::{Fault, Finding, Rule};
use crate::{adjustments, errors, runs, text_numbers, totals};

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

#[derive(Debug, Serialize)]
pub struct Check {
    pub schema_version: u32,
    pub passed: bool,
    /// In order of sheet, row and column. Neighbouring cells with one fault are one finding.
    pub findings: Vec<Finding>,
    /// How many findings are left out because the baseline has them too.
    pub in_baseline: usize,
    /// How many rows of the contract's tables were tested.
    pub rows_tested: usize,
    pub warnings: Vec<String>,
    /// The ranges whose content no report may show, each with its sheet.
    #[serde(skip)]
    pub sensitive: Vec<(usize, Range)>,
}

impl Check {
    /// Each message becomes what its rule finds in general.
    pub fn redacted(mut self) -> Self {
        self.findings
            .iter_mut()
            .for_each(|it| it.message = it.rule.about().1.to_owned());
        Self {
            warnings: xldiff_diff::hidden_warnings(&self.warnings),
            ..self
        }
    }
}

/// With a `baseline`, only what it does not have too, wherever its cells have moved since.
pub fn check(
    snapshot: &Snapshot,
    contract: Option<&dyn TeamRules>,
    baseline: Option<&Snapshot>,
) -> Check {
    let found = Faults::of(snapshot, contract);
    let known = baseline.map(|baseline| {
        let alignment = xldiff_diff::compare(baseline, snapshot, &Default::default()).alignment;
        known_faults(baseline, &alignment, contract)
    });
    report(snapshot, found, known)
}

/// What a workbook has wrong that none of its sources had. Each comes with where its cells are now.
pub fn new_findings(snapshot: &Snapshot, sources: &[(&Snapshot, &Alignment)]) -> Vec<Finding> {
    let found = Faults::of(snapshot, None);
    if found.faults.is_empty() {
        return Vec::new();
    }
    let known = sources
        .iter()
        .flat_map(|(source, alignment)| known_faults(source, alignment, None));
    report(snapshot, found, Some(known.collect())).findings
}

fn report(snapshot: &Snapshot, found: Faults, known: Option<HashSet<Identity>>) -> Check {
    let is_new = |fault: &Fault| {
        // A rule that tests nothing is never excused.
        let may_excuse = known
            .as_ref()
            .filter(|_| fault.rule != Rule::NothingMatched);
        may_excuse.is_none_or(|known| !known.contains(&Identity::of(fault, fault.place)))
    };
    let mut groups = grouped(found.faults, is_new);
    let count = groups.len();
    groups.retain(|group| group.is_new);
    let finding = |group: Group| Finding {
        rule: group.rule,
        severity: group.rule.severity(),
        sheet: group.sheet.map(|sheet| snapshot.sheets[sheet].name.clone()),
        range: group.new_cells,
        message: group.message,
    };
    Check {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        passed: groups.is_empty(),
        in_baseline: count - groups.len(),
        findings: groups.into_iter().map(finding).collect(),
        rows_tested: found.tested.rows,
        sensitive: found.tested.sensitive,
        warnings: warnings(snapshot),
    }
}

struct Faults {
    faults: Vec<Fault>,
    tested: Tested,
}

impl Faults {
    /// The rules that need no settings quote no value, label or formula, so that nothing of a
    /// sensitive column can be in them.
    fn of(snapshot: &Snapshot, contract: Option<&dyn TeamRules>) -> Self {
        let graph = Graph::new(snapshot);
        let mut faults = Vec::new();
        errors::find(&graph, &mut faults);
        for sheet in 0..snapshot.sheets.len() {
            runs::find(&graph, sheet, &mut faults);
            text_numbers::find(&graph, sheet, &mut faults);
            totals::find(&graph, sheet, &mut faults);
            adjustments::find(&graph, sheet, &mut faults);
        }
        let tested = contract.map(|contract| contract.test(&graph, &mut faults));
        Self {
            faults,
            tested: tested.unwrap_or_default(),
        }
    }
}

/// What makes a fault the same in two versions: its rule, and its cell or else its message.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    rule: Rule,
    place: Option<Place>,
    message: Option<String>,
}

impl Identity {
    fn of(fault: &Fault, place: Option<Place>) -> Self {
        Self {
            rule: fault.rule,
            place,
            message: fault.place.is_none().then(|| fault.message.clone()),
        }
    }
}

/// The baseline's faults, at the places that their cells have now.
fn known_faults(
    baseline: &Snapshot,
    alignment: &Alignment,
    contract: Option<&dyn TeamRules>,
) -> HashSet<Identity> {
    let faults = Faults::of(baseline, contract).faults;
    let moved = |fault: &Fault| fault.place.and_then(|place| alignment.forward(place));
    faults
        .iter()
        .map(|fault| Identity::of(fault, moved(fault)))
        .collect()
}

fn warnings(snapshot: &Snapshot) -> Vec<String> {
    let mut warnings = snapshot.warnings.clone();
    let cells = snapshot.sheets.iter().flat_map(|sheet| sheet.cells.iter());
    if let missing @ 1.. = cells.filter(|cell| cell.value == Value::Empty).count() {
        warnings.push(format!(
            "{missing} formulas have no stored result, so error values in them cannot be seen"
        ));
    }
    warnings
}

/// A rectangle of cells with one fault. Groups are the same with and without a baseline, so that
/// the new and the known add up to all.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    sheet: Option<usize>,
    /// The rectangle around those of its cells whose fault is new.
    new_cells: Option<Range>,
    rule: Rule,
    message: String,
    is_new: bool,
}

/// Cells with one fault, while they are being joined.
struct Block {
    cells: Range,
    new_cells: Option<Range>,
}

fn grouped(faults: Vec<Fault>, is_new: impl Fn(&Fault) -> bool) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut alike: BTreeMap<(usize, Rule, String), Vec<Block>> = BTreeMap::new();
    for fault in faults {
        let is_new = is_new(&fault);
        let Fault {
            rule,
            place,
            message,
        } = fault;
        match place {
            Some((sheet, at)) => alike
                .entry((sheet, rule, message))
                .or_default()
                .push(Block {
                    cells: at.into(),
                    new_cells: is_new.then_some(at.into()),
                }),
            None => groups.push(Group {
                sheet: None,
                new_cells: None,
                rule,
                message,
                is_new,
            }),
        }
    }
    groups.sort();
    groups.dedup();
    for ((sheet, rule, message), mut blocks) in alike {
        Axis::BOTH
            .into_iter()
            .for_each(|axis| join_along(axis, &mut blocks));
        groups.extend(blocks.into_iter().map(|block| Group {
            sheet: Some(sheet),
            new_cells: block.new_cells,
            rule,
            message: message.clone(),
            is_new: block.new_cells.is_some(),
        }));
    }
    groups.sort();
    groups
}

fn join_along(axis: Axis, blocks: &mut Vec<Block>) {
    blocks.sort_unstable_by_key(|block| (block.cells.span(axis.other()), block.cells.span(axis)));
    blocks.dedup_by(|next, kept| {
        let adjoins = next.cells.span(axis.other()) == kept.cells.span(axis.other())
            && next.cells.first.line(axis) <= kept.cells.last.line(axis) + 1;
        if adjoins {
            kept.cells = kept.cells.union(next.cells);
            let new_cells = kept.new_cells.into_iter().chain(next.new_cells);
            kept.new_cells = new_cells.reduce(Range::union);
        }
        adjoins
    });
}
