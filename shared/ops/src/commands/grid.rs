//! `grid`

use serde::{Deserialize, Serialize};
use xldiff_report::Grids;

use crate::{Answer, Context, Error, Format, Inline, Input, Inputs, Operation};

/// Give a workbook's cells as the web page draws them, in JSON that may change with any release
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Grid {
    /// Of a large sheet, give the rows around this cell, name or label [default: its first rows]
    cell: Option<String>,
}

impl Operation for Grid {
    const NAME: &str = "grid";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Grids;

    fn formats() -> Vec<Format<Grids>> {
        vec![Format::json("grid.json").inline(Inline::Nothing)]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Grids>, Error> {
        let snapshot = context.snapshot(Input::FILE)?;
        let place = self
            .cell
            .map(|cell| xldiff_layout::locate(&snapshot, &cell));
        let place = place.transpose().map_err(Error::invalid)?;
        let grids = Grids::new(&snapshot, place.map(|(sheet, range)| (sheet, range.first)));
        Ok(Answer::new(grids.warnings.clone(), grids))
    }
}
