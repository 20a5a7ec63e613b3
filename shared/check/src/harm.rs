//! Works out what the formula that would fit does to the key outputs, and puts the worst finding first.

use xldiff_calc::{Change, Content, Model, Scalar, Status};
use xldiff_diff::FixEffect;
use xldiff_graph::Place;
use xldiff_layout::key_outputs;
use xldiff_snapshot::Value;

use crate::audit::Audit;
use crate::{Fault, Finding};

const KEY_OUTPUTS: usize = 5;
const MOST_EFFECTS: usize = 3;
/// Each finding takes a what-if, so only so many are weighed, and in a large model fewer.
const MOST_WEIGHED: usize = 50;
const STEPS_FOR_WEIGHING: u64 = 5_000_000;
const MOST_CELLS_CHANGED: usize = 2000;
const ROUNDING: f64 = 1e-9;

/// `outputs` are those that the settings name.
pub(crate) fn weigh(
    audit: &Audit<'_>,
    model: &Model<'_>,
    outputs: &[Place],
    findings: &mut [(Finding, Fault)],
) {
    let mut weighed = findings
        .iter_mut()
        .filter(|(finding, fault)| finding.fails() && fault.expected.is_some())
        .take(MOST_WEIGHED)
        .peekable();
    if weighed.peek().is_some() {
        let guessed = || {
            key_outputs(audit.graph, KEY_OUTPUTS)
                .iter()
                .map(|it| (it.sheet, it.cell))
                .collect()
        };
        let outputs: Vec<Place> = if outputs.is_empty() {
            guessed()
        } else {
            outputs.to_vec()
        };
        let least_left = model.budget().saturating_sub(STEPS_FOR_WEIGHING);
        for (finding, fault) in weighed.take_while(|_| model.budget() >= least_left) {
            finding.context.effects = effects(audit, model, &outputs, fault).unwrap_or_default();
        }
    }
    let harm = |finding: &Finding| {
        finding
            .context
            .effects
            .iter()
            .map(share_moved)
            .fold(0.0, f64::max)
    };
    findings.sort_by(|(a, _), (b, _)| {
        a.severity
            .cmp(&b.severity)
            .then(harm(b).total_cmp(&harm(a)))
    });
}

fn share_moved(effect: &FixEffect) -> f64 {
    (effect.new - effect.old).abs() / effect.new.abs().max(effect.old.abs())
}

/// Leaves out the outputs whose new value is not sure.
fn effects(
    audit: &Audit<'_>,
    model: &Model<'_>,
    outputs: &[Place],
    fault: &Fault,
) -> Option<Vec<FixEffect>> {
    let (cells, formula) = (fault.cells?, fault.expected.as_ref()?);
    let change = |at| Change {
        place: (cells.0, at),
        content: Content::Formula(formula.clone()),
    };
    let changes = Vec::from_iter(
        audit
            .within(cells)
            .take(MOST_CELLS_CHANGED + 1)
            .map(|it| change(it.at)),
    );
    let scenario = (changes.len() <= MOST_CELLS_CHANGED).then(|| model.what_if(&changes))?;
    let effect = |&place @ (sheet, cell): &Place| {
        let (stored, outcome) = (audit.cell(place)?.value, scenario.outcome(place));
        let value = outcome
            .value
            .filter(|_| outcome.status == Status::Calculated)?;
        let (Value::Number(old), &Scalar::Number(new)) = (stored, &value) else {
            return None;
        };
        Some(FixEffect {
            sheet: audit.sheet(sheet).name.clone(),
            cell,
            label: audit.captions.label(sheet, cell.into()),
            old: old.to_f64(),
            new,
            shown: audit
                .captions
                .display_pair(place, [stored, value.to_value()])
                .map(Option::unwrap_or_default),
        })
    };
    Some(
        outputs
            .iter()
            .filter_map(effect)
            .filter(|it| share_moved(it) > ROUNDING)
            .take(MOST_EFFECTS)
            .collect(),
    )
}
