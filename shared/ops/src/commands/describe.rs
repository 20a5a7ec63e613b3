//! `describe`

use serde::{Deserialize, Serialize};

use crate::{Answer, Command, Context, Format, Input, Inputs, NoHeadline, Result};

/// Describe a workbook for a newcomer or a language model
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Describe {}

impl Command for Describe {
    const NAME: &str = "describe";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = xldiff_describe::Description;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Self::Report>> {
        vec![
            Format::markdown("description.md", |description, _, out| {
                xldiff_report::write_description(description, out)
            })
            .alias("text"),
            Format::json("description.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let mut description = xldiff_describe::describe(&context.snapshot(Input::FILE)?);
        xldiff_report::add_passages(&mut description);
        Ok(Answer::new(
            description.warnings.clone(),
            NoHeadline {},
            description,
        ))
    }
}
