//! `read`

use serde::{Deserialize, Serialize};
use xldiff_describe::{excerpt_ranges, stretches};
use xldiff_layout::Captions;
use xldiff_report::Excerpt;

use crate::fields::defaults;
use crate::{Answer, Command, Context, Format, Input, Inputs, Result};

/// Show cells with their labels, formulas and values, in few words
#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub struct Read {
    /// Ranges such as 'Model!A1:H20', sheets, tables, defined names or labels of rows [default: all sheets]
    pub cells: Vec<String>,
    /// Show only the rows in which a value or a formula holds this text
    #[arg(long, value_name = "TEXT")]
    pub find: Option<String>,
    /// The size of a page, in a language model's tokens
    #[arg(long, default_value_t = 4000, value_name = "N")]
    pub max_tokens: usize,
    /// The page to show
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub page: u32,
}

impl Default for Read {
    fn default() -> Self {
        defaults()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub next_page: Option<usize>,
}

impl Command for Read {
    const NAME: &str = "read";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);

    type Report = Excerpt;
    type Headline = Headline;

    fn formats() -> Vec<Format<Excerpt>> {
        vec![
            Format::text("read.txt", |it: &Excerpt, _, out| it.write_text(out)),
            Format::json("read.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let workbook = context.workbook(Input::FILE)?;
        let snapshot = workbook.snapshot();
        let (captions, ranges) = (
            Captions::new(snapshot),
            excerpt_ranges(snapshot, &self.cells)?,
        );
        let excerpt = Excerpt::new(
            stretches(&captions, ranges, self.find.as_deref()),
            self.max_tokens,
            self.page as usize,
        );
        Ok(Answer::new(
            snapshot.warnings.clone(),
            Headline {
                next_page: excerpt.next_page,
            },
            excerpt,
        ))
    }
}
