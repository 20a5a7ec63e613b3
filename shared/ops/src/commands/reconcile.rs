//! `reconcile`

use serde::{Deserialize, Serialize};
use xldiff_diff::{Diff, Options};

use super::compare::{NEW, OLD};
use crate::{Answer, Context, Error, Format, Inputs, Operation};

/// Apply the edits one at a time, and say what each did to an output
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Reconcile {
    /// A cell of the new workbook such as 'Model!H101', a defined name or a label [default: the key outputs]
    #[arg(value_name = "OUTPUT")]
    outputs: Vec<String>,
    /// A column that identifies a row, as for compare. Repeatable
    #[arg(long = "key", value_name = "COLUMN")]
    keys: Vec<String>,
}

/// The JSON is that of a comparison, whose `results.outputs` are the bridges.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Reconciliation {
    diff: Diff,
    #[serde(skip)]
    names: [String; 2],
}

impl Operation for Reconcile {
    const NAME: &str = "reconcile";
    const INPUTS: Inputs = Inputs::Workbooks(&[OLD, NEW]);

    type Report = Reconciliation;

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

    fn run(self, context: &Context<'_>) -> Result<Answer<Reconciliation>, Error> {
        let [old, new] = context.pair(OLD, NEW)?;
        let options = Options {
            keys: self.keys,
            ..Options::default()
        };
        let diff = xldiff_impact::reconcile(&old, &new, &options, &self.outputs)
            .map_err(Error::invalid)?;
        let names = [old, new].map(|snapshot| snapshot.provenance.workbook_filename);
        Ok(Answer::new(
            diff.warnings.clone(),
            Reconciliation { diff, names },
        ))
    }
}
