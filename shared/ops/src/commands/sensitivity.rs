//! `sensitivity`

use serde::{Deserialize, Serialize};

use crate::{Answer, Context, Error, Format, Input, Inputs, Operation};

/// Move each input by 1%, and rank the inputs by their effect on an output
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Sensitivity {
    /// A cell such as 'Model!H101', a defined name or a label [default: the model's foremost output]
    #[arg(value_name = "OUTPUT")]
    outputs: Vec<String>,
}

impl Operation for Sensitivity {
    const NAME: &str = "sensitivity";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = xldiff_impact::Sensitivity;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("sensitivity.txt", |it, style, out| {
                xldiff_report::write_sensitivity(it, style.color, out)
            }),
            Format::json("sensitivity.json"),
            Format::html(|it, _, out| xldiff_report::write_tornado(it, out)),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self::Report>, Error> {
        let snapshot = context.snapshot(Input::FILE)?;
        let ranking =
            xldiff_impact::sensitivity(&snapshot, &self.outputs).map_err(Error::invalid)?;
        Ok(Answer::new(ranking.warnings.clone(), ranking))
    }
}
