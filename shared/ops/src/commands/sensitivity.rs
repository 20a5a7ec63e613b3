//! `sensitivity`

use serde::{Deserialize, Serialize};

use crate::{Answer, Command, Context, Format, Input, Inputs, NoHeadline, Result, hiding};

/// Move each input by 1%, and rank the inputs by their effect on an output
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Sensitivity {
    /// A cell such as 'Model!H101', a defined name or a label [default: the model's foremost output]
    #[arg(value_name = "OUTPUT")]
    pub outputs: Vec<String>,
}

impl Command for Sensitivity {
    const NAME: &str = "sensitivity";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = xldiff_impact::Sensitivity;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::text("sensitivity.txt", |it, style, out| {
                xldiff_report::write_sensitivity(it, style.color, out)
            }),
            Format::json("sensitivity.json"),
            Format::html(|it, _, out| xldiff_report::write_tornado(it, out)),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let snapshot = context.whole_snapshot(Input::FILE)?;
        let mut ranking = xldiff_impact::sensitivity(&snapshot, &self.outputs)?;
        if let Some(secrets) = context.secrets(&snapshot)? {
            hiding::in_sensitivity(&mut ranking, &secrets)?;
        }
        Ok(Answer::new(
            ranking.warnings.clone(),
            NoHeadline {},
            ranking,
        ))
    }
}
