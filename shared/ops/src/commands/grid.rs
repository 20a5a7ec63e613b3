//! `grid`

use serde::{Deserialize, Serialize};
use xldiff_impact::{CalcOptions, Calculation};
use xldiff_report::{Grids, Recalculated};
use xldiff_snapshot::{Snapshot, Value};

use crate::{Answer, Command, Context, Format, Inline, Input, Inputs, NoHeadline, Result, hiding};

/// Give a workbook's cells as the web page draws them, in JSON that may change with any release
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Grid {
    /// Of a large sheet, give the rows around this cell, name or label [default: its first rows]
    pub cell: Option<String>,
    /// Try a value in a cell, as calc does. Repeatable
    #[arg(long, value_name = "CELL=VALUE")]
    #[serde(default)]
    pub set: Vec<String>,
    /// List this cell's value, with what is tried. Repeatable
    #[arg(long = "pin", value_name = "CELL")]
    #[serde(default)]
    pub pins: Vec<String>,
}

impl Command for Grid {
    const NAME: &str = "grid";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Grids;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Grids>> {
        vec![Format::json("grid.json").inline(Inline::Nothing)]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let workbook = context.whole_workbook(Input::FILE, false)?;
        let whole = workbook.snapshot();
        let secrets = context.secrets(whole)?;
        let calculate = |set: &[String], cells: &[String]| -> Result<Calculation> {
            let (set, cells) = (set.to_vec(), cells.to_vec());
            let options = CalcOptions { set, cells };
            let mut calculation = xldiff_impact::calculate(&workbook.graph(), &options)?;
            if let Some(secrets) = &secrets {
                hiding::in_calculation(&mut calculation, secrets)?;
            }
            Ok(calculation)
        };
        let (set, pins) = (&self.set, &self.pins);
        let recalculated = Recalculated {
            missing: lacks_results(whole)
                .then(|| calculate(&[], &[]))
                .transpose()?,
            tried: (!set.is_empty()).then(|| calculate(set, &[])).transpose()?,
            pinned: (!pins.is_empty())
                .then(|| calculate(set, pins))
                .transpose()?,
        };
        let shown = secrets.as_ref().map_or(whole, |it| &it.shown);
        let place = self.cell.map(|cell| xldiff_layout::locate(shown, &cell));
        let place = place
            .transpose()?
            .map(|(sheet, range)| (sheet, range.first));
        let grids = Grids::new(shown, place, &recalculated);
        Ok(Answer::new(grids.warnings.clone(), NoHeadline {}, grids))
    }
}

/// A script stores no results, and the writer drops those that it cannot vouch for.
fn lacks_results(snapshot: &Snapshot) -> bool {
    let mut cells = snapshot.sheets.iter().flat_map(|sheet| sheet.cells.iter());
    cells.any(|cell| cell.formula.is_some() && cell.value == Value::Empty)
}
