//! What the settings ask of one version of a workbook.

use xldiff_calc::{Model, Scalar, Status};
use xldiff_graph::{Graph, Place};
use xldiff_snapshot::Snapshot;

use crate::places;
use crate::terms::{Output, Settings, SettingsError};
use xldiff_check::Check;
use xldiff_check::{Finding, Rule};
use xldiff_layout::passes;
use xldiff_layout::stored_value;

impl Settings {
    /// The check cells that do not surely pass, each with the reason. A stored result may be stale,
    /// so a cell must pass both as stored and as calculated afresh.
    pub(crate) fn failed_checks(
        &self,
        snapshot: &Snapshot,
    ) -> Result<Vec<(Place, &'static str)>, SettingsError> {
        let checks = places::formulas(snapshot, "checks", &self.checks)?;
        if checks.is_empty() {
            return Ok(Vec::new());
        }
        let graph = Graph::new(snapshot);
        let model = Model::new(&graph);
        let afresh = model.recalculation();
        let failure = |place: Place| {
            let stored = stored_value(snapshot, place).filter(|it| it.value_type().is_some());
            let outcome = afresh.outcome(place);
            let calculated = outcome
                .value
                .as_ref()
                .map(Scalar::to_value)
                .filter(|_| outcome.status != Status::NotCalculated);
            let passes = |value| passes(snapshot, place, value);
            match (stored.map(passes), calculated.map(passes)) {
                (Some(false), _) | (None, Some(false)) => Some("this check does not pass"),
                (Some(true), Some(false)) => {
                    Some("this check passes as stored, but not when xldiff calculates it")
                }
                (None, None) => {
                    Some("this check has no result, so xldiff cannot tell whether it passes")
                }
                _ => None,
            }
        };
        Ok(checks
            .into_iter()
            .filter_map(|place| Some((place, failure(place)?)))
            .collect())
    }

    /// Leaves out the outputs that are no formulas, which only a comparison refuses.
    pub fn output_cells(&self, snapshot: &Snapshot) -> Vec<Place> {
        let found = |output: &Output| {
            places::formulas(snapshot, "outputs", std::slice::from_ref(&output.cell))
        };
        self.outputs.iter().flat_map(found).flatten().collect()
    }

    /// Puts the failed check cells before the other findings.
    pub fn add_failed_checks(
        &self,
        snapshot: &Snapshot,
        check: &mut Check,
    ) -> Result<(), SettingsError> {
        let finding = |((sheet, at), why): (Place, &str)| Finding {
            rule: Rule::FailedCheck,
            severity: Rule::FailedCheck.severity(),
            sheet: Some(snapshot.sheets[sheet].name.clone()),
            range: Some(at.into()),
            message: why.to_owned(),
            context: Default::default(),
        };
        check
            .findings
            .splice(0..0, self.failed_checks(snapshot)?.into_iter().map(finding));
        check.passed = !check.findings.iter().any(Finding::fails);
        Ok(())
    }
}
