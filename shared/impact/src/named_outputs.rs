//! The outputs that a user names.

use xldiff_graph::Place;
use xldiff_snapshot::Snapshot;

use crate::calculation::CalcError;
use xldiff_layout::Spot;
use xldiff_layout::locate;

/// A row of months is a fair thing to name, and a whole table is a slip.
const MAX_OUTPUTS: u64 = 20;

/// Each is a cell, a range, a defined name or a label.
pub(crate) fn named_outputs(
    snapshot: &Snapshot,
    typed: &[String],
) -> Result<Vec<Place>, CalcError> {
    let mut places = Vec::new();
    for text in typed {
        let (sheet, range) = locate(snapshot, text)?;
        let cells = snapshot.sheets[sheet].cells.within(range);
        let formulas = Vec::from_iter(
            cells
                .filter(|cell| !cell.is_hardcoded())
                .map(|cell| (sheet, cell.at)),
        );
        let spot = Spot::new(snapshot, sheet, range);
        match formulas.len() as u64 {
            0 => {
                return Err(CalcError::Output(format!(
                    "{spot} holds no formula, so nothing can move it"
                )));
            }
            1..=MAX_OUTPUTS => places.extend(formulas),
            _ => {
                return Err(CalcError::Output(format!(
                    "{spot} holds more than {MAX_OUTPUTS} formulas; name one of them"
                )));
            }
        }
    }
    Ok(places)
}

pub(crate) fn no_output() -> CalcError {
    CalcError::Output("no formula looks like an output; name one, as in Model!H101".to_owned())
}
