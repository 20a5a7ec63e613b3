//! Formulas read each other.
//!
//! Interest is worked out from the closing debt, and that from the interest. `ROW(A1)` and the like read
//! no value, and so make no circle.
//!
//! Break the circle, for example by taking the opening debt. If it is meant, accept the finding.

use xldiff_graph::Place;
use xldiff_layout::Spot;
use xldiff_snapshot::Snapshot;

use crate::audit::Audit;
use crate::{Fault, Rule};

/// A message names so many cells of a cycle.
const MOST_SHOWN: usize = 6;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    let snapshot = audit.graph.snapshot;
    let iterates = snapshot.calculation_settings().iterates;
    faults.extend(
        xldiff_calc::cycles(audit.graph)
            .iter()
            .map(|cycle| circular(snapshot, cycle, iterates)),
    );
}

fn circular(snapshot: &Snapshot, cycle: &[Place], iterates: bool) -> Fault {
    let spell = |&(sheet, at): &Place| Spot::new(snapshot, sheet, at).to_string();
    let mut steps: Vec<String> = cycle.iter().take(MOST_SHOWN).map(spell).collect();
    if cycle.len() > MOST_SHOWN {
        steps.push(format!("{} more", cycle.len() - MOST_SHOWN));
    }
    steps.push(spell(&cycle[0]));
    let note = match iterates {
        true => " (iterative calculation is on, so it may be meant)",
        false => "",
    };
    let message = format!("circular reference: {}{note}", steps.join(" → "));
    Fault::at(Rule::CircularReference, cycle[0], message)
}
