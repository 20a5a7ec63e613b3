//! `grid`

use serde::{Deserialize, Serialize};
use xldiff_report::Grids;

use crate::{Answer, Command, Context, Format, Inline, Input, Inputs, NoHeadline, Result};

/// Give a workbook's cells as the web page draws them, in JSON that may change with any release
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Grid {
    /// Of a large sheet, give the rows around this cell, name or label [default: its first rows]
    pub cell: Option<String>,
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
        let snapshot = context.snapshot(Input::FILE)?;
        let place = self
            .cell
            .map(|cell| xldiff_layout::locate(&snapshot, &cell));
        let place = place.transpose()?;
        let grids = Grids::new(&snapshot, place.map(|(sheet, range)| (sheet, range.first)));
        Ok(Answer::new(grids.warnings.clone(), NoHeadline {}, grids))
    }
}
