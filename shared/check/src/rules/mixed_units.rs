//! A formula adds amounts whose formats show different units.
//!
//! `=B2+B3` adds $1,200 and 19%, or $1,200 and €300.
//!
//! Multiply by the rate or convert the amount. If only a format is wrong, correct that.

use xldiff_graph::Place;

use crate::audit::{Audit, is_amount};
use crate::terms::terms;
use crate::{Fault, Rule};

/// So many cells of each range are looked at.
const MOST_CELLS: usize = 50;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit.trees() {
        let ranges = terms(tree)
            .into_iter()
            .filter_map(|it| audit.read(run, it.expr));
        let cells = ranges.flat_map(|(sheet, range)| {
            let cells = audit.within((sheet, range)).take(MOST_CELLS);
            cells
                .filter(|it| {
                    is_amount(it) && it.value.number().is_some_and(|it| it.to_f64() != 0.0)
                })
                .map(move |it| (sheet, it.at))
        });
        let mut units = cells.filter_map(|place| Some((place, unit(audit, place)?)));
        if let Some(one) = units.next()
            && let Some(other) = units.find(|it| it.1 != one.1)
        {
            let [one, other] = [one, other].map(|((sheet, at), unit)| {
                format!(
                    "{}, shown in {unit}",
                    audit.spell(run.sheet, (sheet, at.into()))
                )
            });
            faults.push(Fault::on(
                Rule::MixedUnits,
                run,
                format!("the formula adds {one}, and {other}"),
            ));
        }
    }
}

fn unit(audit: &Audit<'_>, place: Place) -> Option<char> {
    // In `[$€-407]` the dollar sign only opens the currency, and `_€` is a space as wide as the sign.
    let code = audit.captions.number_format(place).replace("[$", "[");
    let mut signs = code.chars().zip(" ".chars().chain(code.chars()));
    signs
        .find(|&(sign, before)| "%$€£¥₹".contains(sign) && before != '_')
        .map(|it| it.0)
}
