//! A comparison under the settings.

use xldiff_diff::{Bridge, Diff, Options};
use xldiff_graph::Place;
use xldiff_snapshot::Snapshot;

use crate::places::{self, no_match};
use crate::terms::{Settings, SettingsError, Tolerance};
use xldiff_impact::{compare_outputs, result_list};
use xldiff_layout::Spot;
use xldiff_layout::find_sheet;

/// A change this much past its tolerance is only rounding.
const ROUNDING: f64 = 1e-9;

impl Settings {
    /// As [`compare_outputs`], with `results.breaches`. Addresses are those of `new`.
    pub fn compare(
        &self,
        [old, new]: [&Snapshot; 2],
        options: &Options,
        outputs: &[String],
    ) -> Result<Diff, SettingsError> {
        let own_outputs = Vec::from_iter(self.outputs.iter().map(|output| output.cell.clone()));
        places::formulas(new, "outputs", &own_outputs)?;
        let outputs = [&own_outputs, outputs].concat();
        let diff = compare_outputs(old, new, &self.options(new, options)?, &outputs);
        let mut diff = diff.map_err(|why| SettingsError(why.to_string()))?;

        let mut breaches = self.moved_too_far(new, &diff)?;
        breaches.extend(
            self.failed_checks(new)?
                .into_iter()
                .map(|(place, why)| (place, why.to_owned())),
        );
        diff.results.breaches = result_list(old, new, &diff.alignment, &breaches);
        Ok(diff)
    }

    fn options(&self, new: &Snapshot, given: &Options) -> Result<Options, SettingsError> {
        let mut options = given.clone();
        xldiff_diff::check_keys(new, &self.keys).map_err(|why| no_match("keys", why))?;
        if options.align && options.keys.is_empty() {
            options.keys.clone_from(&self.keys);
        }
        for name in &self.ignore.sheets {
            find_sheet(new, name).map_err(|why| no_match("ignore", why))?;
        }
        options.ignore_sheets.extend_from_slice(&self.ignore.sheets);
        let ranges = places::ranges(new, "ignore", &self.ignore.ranges)?;
        options.ignore_ranges.extend(
            ranges
                .into_iter()
                .map(|(sheet, range)| Spot::new(new, sheet, range).to_string()),
        );
        options
            .ignore_categories
            .extend_from_slice(&self.ignore.categories);
        options.impact |= self.outputs.iter().any(|output| output.tolerance.is_some());
        Ok(options)
    }

    fn moved_too_far(
        &self,
        new: &Snapshot,
        diff: &Diff,
    ) -> Result<Vec<(Place, String)>, SettingsError> {
        let mut breaches = Vec::new();
        // A new workbook has nothing to move from.
        for output in self
            .outputs
            .iter()
            .filter(|_| !diff.alignment.pairs().is_empty())
        {
            let Some(tolerance) = output.tolerance else {
                continue;
            };
            for place in places::formulas(new, "outputs", std::slice::from_ref(&output.cell))? {
                let is_it = |bridge: &&Bridge| {
                    (&bridge.output.sheet, bridge.output.cell)
                        == (&new.sheets[place.0].name, place.1)
                };
                breaches.extend(
                    excess(diff.results.outputs.iter().find(is_it), tolerance)
                        .map(|why| (place, why)),
                );
            }
        }
        Ok(breaches)
    }
}

fn excess(bridge: Option<&Bridge>, tolerance: Tolerance) -> Option<String> {
    let Some((bridge, (old, new))) =
        bridge.and_then(|it| Some((it, it.old_value.zip(it.new_value)?)))
    else {
        let is_same =
            bridge.is_some_and(|it| it.output.new.is_some() && it.output.old == it.output.new);
        return (!is_same).then(|| {
            format!("it may move by {tolerance}, and xldiff cannot tell how far it moved")
        });
    };
    let allowed = tolerance.around(old) + ROUNDING * old.abs();
    let by_edits: f64 = bridge
        .steps
        .iter()
        .filter(|step| step.cause.is_none())
        .map(|step| step.amount.change)
        .sum();
    match () {
        _ if (new - old).abs() > allowed => Some(format!("it may move by {tolerance}")),
        _ if by_edits.abs() > allowed => Some(format!(
            "it may move by {tolerance}, and the edits move it further than its stored result shows"
        )),
        _ => None,
    }
}
