//! Two commands that make something besides a report: one a workbook, and one a folder.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xldiff_ops::{Answer, Artifact, ArtifactKind, Command, Context, Folder, Format};
use xldiff_ops::{Input, Inputs, NoHeadline, Result};

const BASE: Input = Input::new("base", "_base", "The common version").workbook_only();
const OURS: Input = Input::new("ours", "_ours", "One side").workbook_only();
const THEIRS: Input = Input::new("theirs", "_theirs", "The other side").workbook_only();

/// Write whichever side differs from the base
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Pick {}

impl Command for Pick {
    const NAME: &str = "pick";
    const INPUTS: Inputs = Inputs::Workbooks(&[BASE, OURS, THEIRS]);
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Workbook { may_replace: false });

    type Headline = NoHeadline;
    type Report = Value;

    fn formats() -> Vec<Format<Value>> {
        vec![Format::json("pick.json")]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let is_ours_unchanged = context.source(OURS)?.bytes()? == context.source(BASE)?.bytes()?;
        let side = if is_ours_unchanged { THEIRS } else { OURS };
        let source = context.source(side)?;
        let workbook = Artifact::Workbook {
            filename: source.file_name(),
            bytes: source.bytes()?,
        };
        Ok(
            Answer::new(Vec::new(), NoHeadline {}, json!({"side": side.name}))
                .with_artifact(workbook),
        )
    }
}

/// Write a folder with a file for each sheet
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Split {}

impl Command for Split {
    const NAME: &str = "split";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Folder);

    type Headline = NoHeadline;
    type Report = ();

    fn formats() -> Vec<Format<()>> {
        Vec::new()
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let mut folder = Folder::default();
        for (index, sheet) in context.snapshot(Input::FILE)?.sheets.iter().enumerate() {
            let path = format!("sheets/{index}.txt");
            folder.files.insert(path, sheet.name.clone().into_bytes());
        }
        Ok(Answer::new(Vec::new(), NoHeadline {}, ()).with_artifact(Artifact::Folder(folder)))
    }
}
