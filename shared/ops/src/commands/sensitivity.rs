//! `sensitivity`

use serde::{Deserialize, Serialize};

use crate::{Answer, Command, Context, Error, Format, Input, Inputs, NoHeadline, Result, hiding};

/// Move each input by 1%, and rank the inputs by their effect on an output
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Sensitivity {
    /// A cell such as 'Model!H101', a defined name or a label [default: the model's foremost output]
    #[arg(value_name = "OUTPUT")]
    pub outputs: Vec<String>,
    /// By how many percent of its value to move each input [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    #[serde(default)]
    pub step: Option<f64>,
    /// Read the workbooks that it links to, if they lie in its folder or below [default: use the values that it keeps of them]
    #[arg(long)]
    #[serde(default)]
    pub follow_links: bool,
}

const USUAL_STEP: f64 = 1.0;

fn percent(typed: &str) -> Result<f64, std::num::ParseFloatError> {
    typed.trim_end_matches('%').parse()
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

    fn validate(&self) -> Result<()> {
        match self.step.is_none_or(|it| it > 0.0 && it <= 100.0) {
            true => Ok(()),
            false => Err(Error::options(
                "the step must be above 0 and at most 100 percent",
            )),
        }
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let workbook = context.whole_workbook(Input::FILE, self.follow_links)?;
        let snapshot = workbook.snapshot();
        let mut ranking = xldiff_impact::sensitivity(
            snapshot,
            &self.outputs,
            self.step.unwrap_or(USUAL_STEP) / 100.0,
        )?;
        if let Some(secrets) = context.secrets(snapshot)? {
            hiding::in_sensitivity(&mut ranking, &secrets)?;
        }
        Ok(Answer::new(
            ranking.warnings.clone(),
            NoHeadline {},
            ranking,
        ))
    }
}
