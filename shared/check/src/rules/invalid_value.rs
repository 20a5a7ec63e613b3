//! A typed value breaks the validation of its own cell.
//!
//! The cell allows 0 to 1, and holds 19. Excel tests only what is typed, so a paste or a script gets past it.
//! Limits and lists are tested where the rule spells them out.
//!
//! Correct the value, or the validation.

use xldiff_snapshot::{Cell, Kind, Object};

use crate::audit::Audit;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (sheet, scope) in audit.scope() {
        for rule in audit.sheet(sheet).objects_of(Kind::Validation) {
            let ranges = rule.ranges.iter().filter_map(|it| it.intersection(scope));
            let typed = ranges
                .flat_map(|range| audit.within((sheet, range)))
                .filter(Cell::is_hardcoded);
            faults.extend(
                typed
                    .filter(|cell| allows(rule, cell) == Some(false))
                    .map(|cell| {
                        let fault = Fault::at(
                            Rule::InvalidValue,
                            (sheet, cell.at),
                            "the value is not one that the cell's validation allows",
                        );
                        // A rule on a whole column takes in its heading, and one that shows no error only offers choices.
                        if cell.value.text().is_some() {
                            fault.minor()
                        } else {
                            fault
                        }
                    }),
            );
        }
    }
}

fn allows(rule: &Object, cell: &Cell<'_>) -> Option<bool> {
    let limit = |key| rule.fields.get(key)?.parse::<f64>().ok();
    let number = cell.value.number().map(|it| it.to_f64());
    match rule.fields.get("type")? {
        "list" => {
            let choices = rule
                .fields
                .get("formula")?
                .strip_prefix('"')?
                .strip_suffix('"')?;
            let mut choices = choices.split(',').map(str::trim);
            match cell.value.text() {
                Some(text) => Some(
                    text.trim().is_empty()
                        || choices.any(|it| it.to_lowercase() == text.trim().to_lowercase()),
                ),
                None => Some(
                    choices
                        .map(|it| it.parse().ok())
                        .collect::<Option<Vec<f64>>>()?
                        .contains(&number?),
                ),
            }
        }
        "whole" if number?.fract() != 0.0 => Some(false),
        "whole" | "decimal" | "date" => {
            let (number, first) = (number?, limit("formula")?);
            let is_between = || Some((first..=limit("second formula")?).contains(&number));
            match rule.fields.get("operator")? {
                "between" => is_between(),
                "not between" => is_between().map(|it| !it),
                "equal" => Some(number == first),
                "not equal" => Some(number != first),
                "greater than" => Some(number > first),
                "greater than or equal" => Some(number >= first),
                "less than" => Some(number < first),
                "less than or equal" => Some(number <= first),
                _ => None,
            }
        }
        _ => None,
    }
}
