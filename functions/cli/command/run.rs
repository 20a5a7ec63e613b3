//! Hands a subcommand's arguments to the application, and writes what it gives.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ArgMatches, FromArgMatches};
use xldiff_ops::files::{self, Protected};
use xldiff_ops::{
    AnyCommand, App, Artifact, FormatInfo, Given, Inputs, Options, Style, WorkbookInRepo,
};

use super::{arguments, copies, many};
use crate::app::{ReadArgs, ServerArgs, SettingsArgs, app};
use crate::output;

/// Gives the exit status.
pub fn run(command: &AnyCommand, matches: &ArgMatches) -> Result<u8> {
    let explained = |error| arguments::explained(error, matches);
    let read = ReadArgs::from_arg_matches(matches)?;
    let reads_settings =
        command.reads_settings && !SettingsArgs::from_arg_matches(matches)?.no_settings;
    let app = app(
        &read,
        &ServerArgs::from_arg_matches(matches)?,
        reads_settings,
    )?;
    let mut protected = read.protected();
    protected.extend(arguments::text_files(command, matches));
    let format = arguments::format(command, matches);
    let mut values = arguments::given_values(command, matches)?;
    let implied = format.filter(|format| format.is_workbook).map(|it| it.name);
    let implied = implied
        .into_iter()
        .chain(many::has_template(matches).then_some("template"));
    values.extend(implied.map(|flag| (flag.to_owned(), vec![true.to_string()])));
    let options = command.parse(&values).map_err(explained)?;

    if copies::are_many(command, matches) {
        return copies::run(
            &app,
            command,
            options,
            matches,
            format.unwrap_or(command.formats[0]),
            protected,
        );
    }
    let Some((many, paths)) = many::many(command.name, &options, matches)? else {
        return run_once(&app, command, options, matches, format, protected);
    };
    let plan = app.plan(many, paths).map_err(explained)?;
    protected.extend(plan.inputs());
    let destination = arguments::destination(command, matches, &protected)?;
    let format = format.unwrap_or(command.formats[0]);
    let batch = app.run_many(&plan, &format, format.is_listing && destination.has_color())?;
    output::write_batch(&batch, format.name, &destination)
}

fn run_once(
    app: &App,
    command: &AnyCommand,
    options: Options,
    matches: &ArgMatches,
    format: Option<FormatInfo>,
    mut protected: Protected,
) -> Result<u8> {
    let mut given = Given::default();
    if let Inputs::History = command.inputs {
        let workbook = given
            .in_repo
            .insert(WorkbookInRepo::from_arg_matches(matches)?);
        protected.extend([workbook.path_in_work_tree()]);
    }
    for input in command.inputs.workbooks() {
        if let Some(path) = arguments::path(matches, input.name) {
            protected.extend([path]);
            given.sources.insert(input.name, files::find(path)?);
        }
    }
    // An output that would cost the user a file is refused before any work is done.
    let output = arguments::output_path(matches);
    let report_to = arguments::destination(command, matches, &protected)?;
    if let Some((kind, path)) = command.makes.zip(output) {
        files::check_artifact(kind, path, &protected)?;
    }

    // git may ask on the terminal for the password of a repo that is named.
    let may_prompt = given.in_repo.as_ref().is_some_and(|it| it.repo.is_some());
    let reply = match may_prompt {
        true => command.run(app, options, given),
        false => output::with_spinner(app, |app| command.run(app, options, given)),
    };
    let reply = reply.map_err(|error| arguments::explained(error, matches))?;
    output::warn(&reply.warnings);
    if let Some(artifact) = &reply.artifact {
        let path = write_artifact(artifact, output, &protected)?;
        // With no report, a script learns from this where its result is.
        if format.is_none() {
            report_to.write(|out| writeln!(out, "{}", path.display()))?;
        }
    }
    if let Some(format) = &format {
        let report = reply.report(format)?;
        let render = |color, out: &mut dyn Write| {
            report(
                Style {
                    color,
                    indent: true,
                },
                out,
            )
        };
        match reply.is_listing(format) {
            true => report_to.write_listing(render)?,
            false => report_to.write(|out| render(false, out))?,
        }
    }
    let status = reply.exit_status;
    // The end of the process frees a large report much faster than dropping it does.
    std::mem::forget(reply);
    Ok(status)
}

fn write_artifact(
    artifact: &Artifact,
    output: Option<&Path>,
    protected: &Protected,
) -> Result<PathBuf> {
    let path = match (output, artifact) {
        (None, Artifact::Snapshot { snapshot, .. }) => snapshot.provenance.folder_name().into(),
        _ => output.map(Path::to_owned).unwrap_or_default(),
    };
    ensure!(!path.as_os_str().is_empty(), "say where to write, with -o");
    protected.check(&path)?;
    files::write_artifact(artifact, &path)?;
    Ok(path)
}
