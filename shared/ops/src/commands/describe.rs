//! `describe`

use serde::{Deserialize, Serialize};

use crate::{Answer, Command, Context, Format, Input, Inputs, NoHeadline, Result};

/// Describe a workbook for a newcomer or a language model
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Describe {
    /// Describe only this sheet
    #[arg(long)]
    #[serde(default)]
    pub sheet: Option<String>,
    /// Leave out the least telling sections, until the Markdown takes about so many tokens
    #[arg(long, value_name = "N")]
    #[serde(default)]
    pub max_tokens: Option<usize>,
}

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
        let workbook = context.workbook(Input::FILE)?;
        let snapshot = workbook.snapshot();
        let mut description = xldiff_describe::describe(&workbook.graph());
        if let Some(name) = &self.sheet {
            description
                .keep_sheet(&snapshot.sheets[xldiff_layout::find_sheet(snapshot, name)?].name);
        }
        if let Some(most) = self.max_tokens {
            xldiff_report::fit_description(&mut description, most)?;
        }
        xldiff_report::add_passages(&mut description);
        Ok(Answer::new(
            description.warnings.clone(),
            NoHeadline {},
            description,
        ))
    }
}
