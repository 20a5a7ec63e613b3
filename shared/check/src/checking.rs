//! Checks a workbook before it is accepted: by rules that need no settings, and by a contract.

use serde::Serialize;
use xldiff_calc::{Model, with_missing_results};
use xldiff_formula::Range;
use xldiff_graph::{Graph, Place};
use xldiff_snapshot::{Snapshot, Value};

use crate::audit::Audit;
use crate::known::{Known, identities, is_unknown};
use crate::listed::Listed;
use crate::{Choices, Fault, Finding, harm, rules};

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
        let baseline = with_missing_results(baseline, None);
        let graph = Graph::new(&baseline);
        let (faults, _) = all_faults(
            &Audit::new(&graph, None),
            &Model::new(&graph),
            options.contract,
        );
        Known::from_iter(
            faults
                .iter()
                .flat_map(|fault| identities(fault, |place| alignment.forward(place))),
        )
    });
    let graph = Graph::new(snapshot);
    let (audit, model) = (Audit::new(&graph, None), Model::new(&graph));
    let (faults, tested) = all_faults(&audit, &model, options.contract);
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

fn all_faults(
    audit: &Audit<'_>,
    model: &Model<'_>,
    contract: Option<&dyn TeamRules>,
) -> (Vec<Fault>, Tested) {
    let mut faults = rules::find(audit, Some(model));
    rules::find_errors(audit, &mut faults);
    let tested = contract.map(|contract| contract.test(audit.graph, &mut faults));
    (faults, tested.unwrap_or_default())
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
