//! `order`

use serde::{Deserialize, Serialize};
use xldiff_report::VersionFacts;

use crate::{Answer, Command, Context, Format, Inline, Input, Inputs, NoHeadline, Result};

const COPIES: [Input; 3] = [
    Input::new("first", "_a", "A copy of a workbook"),
    Input::new("second", "_b", "Another copy").optional(),
    Input::new("third", "_c", "A third copy").optional(),
];

/// Say which of some copies came first, for the web page, in JSON that may change with any release
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Order {}

/// The two judgements by which `merge` doubts a base. Each is an index into `copies`.
#[derive(Serialize)]
pub struct Ordered {
    copies: Vec<VersionFacts>,
    saved_first: Option<usize>,
    /// Of three copies, this one is nearer to both others than they are to each other.
    between: Option<usize>,
}

impl Command for Order {
    const NAME: &str = "order";
    const INPUTS: Inputs = Inputs::Workbooks(&COPIES);
    const MAIN: Input = COPIES[0];

    type Report = Ordered;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Ordered>> {
        vec![Format::json("order.json").inline(Inline::Nothing)]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let read = |index: usize| context.whole_snapshot_if_any(COPIES[index]);
        let (first, (second, third)) =
            rayon::join(|| read(0), || rayon::join(|| read(1), || read(2)));
        let given = [first?, second?, third?];
        let copies = Vec::from_iter(given.iter().flatten());
        let ordered = Ordered {
            copies: copies.iter().map(|it| VersionFacts::of(it)).collect(),
            saved_first: xldiff_merge::saved_first(&copies),
            between: copies[..]
                .try_into()
                .ok()
                .and_then(xldiff_merge::one_between),
        };
        Ok(Answer::new(Vec::new(), NoHeadline {}, ordered))
    }
}
