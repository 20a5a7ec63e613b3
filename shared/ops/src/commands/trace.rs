//! `trace`

use serde::{Deserialize, Serialize};
use xldiff_describe::{Direction, TraceOptions};

use crate::{Answer, Command, Context, Format, Input, Inputs, NoHeadline, Result};

/// Show what feeds a cell, and what it feeds
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Trace {
    /// A cell such as 'Model!H101', a range, a defined name or a label [default: the whole workbook]
    pub cell: Option<String>,
    /// Which way to go from the cell
    #[arg(long, default_value = "both")]
    pub direction: Direction,
    /// How many steps to follow [default: all]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Read the workbooks that it links to, if they lie in its folder or below [default: use the values that it keeps of them]
    #[arg(long)]
    #[serde(default)]
    pub follow_links: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Traced {
    pub trace: xldiff_describe::Trace,
    #[serde(skip)]
    direction: Direction,
}

impl Command for Trace {
    const NAME: &str = "trace";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Traced;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Traced>> {
        vec![
            Format::text("trace.txt", |it: &Traced, style, out| {
                xldiff_report::write_trace(&it.trace, it.direction, style.color, out)
            }),
            Format::json("trace.json"),
            Format::new(
                "mermaid",
                "mermaid_url",
                "trace.mmd",
                |it: &Traced, _, out| xldiff_report::write_mermaid(&it.trace, out),
            ),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let direction = self.direction;
        let options = TraceOptions {
            cell: self.cell,
            direction,
            depth: self.depth,
        };
        let workbook = match self.follow_links {
            true => context.whole_workbook(Input::FILE, true)?,
            false => context.workbook(Input::FILE)?,
        };
        let trace = xldiff_describe::trace(workbook.graph(), &options)?;
        let warnings = trace.warnings.clone();
        Ok(Answer::new(
            warnings,
            NoHeadline {},
            Traced { trace, direction },
        ))
    }
}
