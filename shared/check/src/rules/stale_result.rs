//! A formula's stored result is not what it gives from the cells that it reads.
//!
//! Calculation was set to manual, an input was changed, and the workbook was saved. Where the formula
//! calls more than `SUM`, it may be xldiff that is wrong, so that is a note unless calculation is manual.
//! A stored 0 counts only then too, since scripts store it in place of a result.
//!
//! Calculate the workbook in Excel, and save it.

use xldiff_calc::{Model, Status};

use crate::audit::Audit;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, model: &Model<'_>, faults: &mut Vec<Fault>) {
    let afresh = model.recalculation();
    let is_manual = audit.graph.snapshot.calculation_settings().is_manual;
    for (run, tree) in audit.trees() {
        let is_sure = is_manual || tree.calls().iter().all(|it| it.function.name == "SUM");
        // Programs that cannot calculate store 0, and Excel calculates their files on opening.
        let stored = audit
            .within((run.sheet, run.range))
            .filter(|it| is_manual || it.value.number().is_none_or(|it| it.to_f64() != 0.0));
        for place in stored.map(|it| (run.sheet, it.at)) {
            let outcome = afresh.outcome(place);
            if outcome.status == Status::Differs && outcome.origin.is_none_or(|it| it == place) {
                let fault = Fault::at(
                    Rule::StaleResult,
                    place,
                    "the stored result is not the one that the formula gives",
                );
                faults.push(if is_sure { fault } else { fault.minor() });
            }
        }
    }
}
