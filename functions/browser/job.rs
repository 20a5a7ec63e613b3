//! Runs one command on workbooks in memory. Inputs, options and results have the names that they have
//! in the API, so that the page can treat both alike.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;

use serde::Deserialize;
use xldiff_ops::commands::{
    audit, calc, check, compact, compare, describe, edit, grid, mask, merge, order, sensitivity,
    trace,
};
use xldiff_ops::{
    AnyCommand, App, Artifact, Content, Error, ErrorKind, FieldValues, Folder, Given, Source, Style,
};

/// Only those that the page has a screen for, since each adds to the download.
const COMMANDS: [fn() -> AnyCommand; 13] = [
    AnyCommand::of::<audit::Audit>,
    AnyCommand::of::<calc::Calc>,
    AnyCommand::of::<check::Check>,
    AnyCommand::of::<compact::Compact>,
    AnyCommand::of::<compare::Compare>,
    AnyCommand::of::<describe::Describe>,
    AnyCommand::of::<edit::Edit>,
    AnyCommand::of::<grid::Grid>,
    AnyCommand::of::<mask::Mask>,
    AnyCommand::of::<merge::Merge>,
    AnyCommand::of::<order::Order>,
    AnyCommand::of::<sensitivity::Sensitivity>,
    AnyCommand::of::<trace::Trace>,
];

#[derive(Deserialize)]
pub struct Request {
    command: String,
    inputs: Vec<GivenInput>,
    options: FieldValues,
    /// The results to write, by the names of their links: `json_url`, `workbook_url`.
    links: Vec<String>,
}

#[derive(Deserialize)]
struct GivenInput {
    /// As [`xldiff_ops::Input::suffix`].
    suffix: String,
    name: String,
    password: Option<String>,
}

/// `workbooks` has the bytes of each input, and the answer those of each link that the command gave.
/// `tell` hears the name of each stage.
pub fn run(
    request: Request,
    workbooks: Vec<Vec<u8>>,
    tell: fn(&str),
) -> Result<BTreeMap<String, Vec<u8>>, Error> {
    let unknown =
        |what: &str| ErrorKind::Options.because(format!("{} has no {what}", request.command));
    let command = (COMMANDS.iter().map(|make| make()))
        .find(|command| command.name == request.command)
        .ok_or_else(|| unknown("implementation here"))?;
    let options = command.parse(&request.options)?;
    let mut sources = BTreeMap::new();
    for (given, bytes) in request.inputs.into_iter().zip(workbooks) {
        let mut inputs = command.inputs.workbooks().iter();
        let input = inputs.find(|input| input.suffix == given.suffix);
        let source = Source {
            password: given.password,
            ..Source::new(given.name, Content::Bytes(bytes))
        };
        sources.insert(input.ok_or_else(|| unknown("such input"))?.name, source);
    }

    tell("reading");
    let app = App {
        on_progress: Some(Arc::new(move |_| tell("analysing"))),
        ..App::default()
    };
    let reply = command.run(
        &app,
        options,
        Given {
            sources,
            ..Given::default()
        },
    )?;

    tell("writing");
    let mut files = BTreeMap::new();
    let is_wanted = |link: &str| request.links.iter().any(|wanted| wanted == link);
    for format in command.formats.iter().filter(|it| is_wanted(it.link)) {
        let mut bytes = Vec::new();
        reply.report(format)?(Style::default(), &mut bytes)?;
        files.insert(format.link.to_owned(), bytes);
    }
    let made = match reply.artifact {
        Some(Artifact::Workbook { bytes, .. }) => Some(bytes),
        Some(Artifact::Folder(folder)) => Some(zipped(&folder)?),
        Some(Artifact::Snapshot { .. }) | None => None,
    };
    files.extend(command.makes.map(|kind| kind.link().to_owned()).zip(made));
    Ok(files)
}

fn zipped(folder: &Folder) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    folder.write_zip(Cursor::new(&mut bytes))?;
    folder.inspect(|| Ok(Folder::from_zip(&bytes)?.files))?;
    Ok(bytes)
}
