//! `reconcile`

use serde::{Deserialize, Serialize};
use xldiff_diff::{Diff, Options};

use crate::{
    Answer, Command, Context, ErrorKind, Format, Input, Inputs, NoHeadline, Result, hiding,
};

/// Apply the edits one at a time, and say what each did to an output
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Reconcile {
    /// A cell of the new workbook such as 'Model!H101', a defined name or a label [default: the key outputs]
    #[arg(value_name = "OUTPUT")]
    pub outputs: Vec<String>,
    /// A column that identifies a row, as for compare. Repeatable
    #[arg(long = "key", value_name = "COLUMN")]
    pub keys: Vec<String>,
}

/// The JSON is that of a comparison, whose `results.outputs` are the bridges.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Reconciliation {
    pub diff: Diff,
    #[serde(skip)]
    names: [String; 2],
}

impl Command for Reconcile {
    const NAME: &str = "reconcile";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::OLD, Input::NEW]);
    const MAIN: Input = Input::NEW;

    type Report = Reconciliation;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Reconciliation>> {
        vec![
            Format::text("reconcile.txt", |it: &Reconciliation, style, out| {
                xldiff_report::write_bridges(&it.diff, style.color, out)
            }),
            Format::json("reconcile.json"),
            Format::html(|it: &Reconciliation, _, out| {
                xldiff_report::write_waterfall(&it.diff, &it.names, out)
            }),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let [old, new] = context.whole_pair(Input::OLD, Input::NEW)?;
        let options = Options {
            keys: context.keys(self.keys),
            ..Options::default()
        };
        let mut diff = xldiff_impact::reconcile(&old, &new, &options, &self.outputs)?;
        hiding::in_diff(&mut diff, [&old, &new], &options, context)?;
        let why =
            "each output is calculated from sensitive cells; name another, or give --no-settings";
        ErrorKind::Sensitive.unless(!diff.results.outputs.is_empty(), why)?;
        let names = [old, new].map(|snapshot| snapshot.provenance.workbook_filename);
        Ok(Answer::new(
            diff.warnings.clone(),
            NoHeadline {},
            Reconciliation { diff, names },
        ))
    }
}
