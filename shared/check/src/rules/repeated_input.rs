//! One assumption is typed in two places, with different values.
//!
//! "Tax rate" is 25% on Inputs and 21% on DCF, and formulas read both. A label that stands three times
//! or more is taken to belong to a section for each product or case.
//!
//! Keep one, and let the other cell refer to it.

use std::collections::BTreeMap;

use xldiff_snapshot::folded;

use crate::assumptions::Assumption;
use crate::audit::Audit;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, all: &[Assumption], faults: &mut Vec<Fault>) {
    let mut by_label: BTreeMap<String, Vec<&Assumption>> = BTreeMap::new();
    for assumption in all.iter().filter(|it| it.is_read) {
        by_label
            .entry(folded(&assumption.label))
            .or_default()
            .push(assumption);
    }
    for alike in by_label.values() {
        if let [first, second] = alike[..]
            && first.value != second.value
            && first.place.0 != second.place.0
            && (first.is_marked || second.is_marked)
        {
            let other = audit.spell(second.place.0, (first.place.0, first.place.1.into()));
            faults.push(Fault::at(
                Rule::RepeatedInput,
                second.place,
                format!("{other} has the same label and another value"),
            ));
        }
    }
}
