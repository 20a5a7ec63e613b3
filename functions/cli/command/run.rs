//! Hands a subcommand's arguments to the application, and writes what it gives.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ArgMatches, FromArgMatches};
use xldiff_ops::files::{self, Protected};
use xldiff_ops::sign_off::Recorded;
use xldiff_ops::{AnyCommand, App, Artifact, FormatInfo, Given, Inputs, Options, WorkbookInRepo};

use super::{arguments, copies, many};
use crate::app::{ReadArgs, ServerArgs, SettingsArgs, app};
use crate::output;

/// A subcommand with its arguments read.
pub struct Invocation<'a> {
    pub command: &'a AnyCommand,
    pub matches: &'a ArgMatches,
    pub app: App,
    pub options: Options,
    format: Option<FormatInfo>,
    protected: Protected,
}

impl<'a> Invocation<'a> {
    pub fn new(command: &'a AnyCommand, matches: &'a ArgMatches) -> Result<Self> {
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
        let options = command
            .parse(&values)
            .map_err(|error| arguments::explained(error, matches))?;
        Ok(Self {
            command,
            matches,
            app,
            options,
            format,
            protected,
        })
    }

    /// Adds the workbooks that the arguments name.
    pub fn with_sources<'g>(&self, mut given: Given<'g>) -> Result<Given<'g>> {
        if let (Inputs::History, None) = (self.command.inputs, &given.in_repo) {
            given.in_repo = Some(WorkbookInRepo::from_arg_matches(self.matches)?);
        }
        for input in self.command.inputs.workbooks() {
            if let Some(path) = arguments::path(self.matches, input.name) {
                given.sources.insert(input.name, files::find(path)?);
            }
        }
        Ok(given)
    }

    /// Gives the exit status. A merge may find its base in `recorded`.
    pub fn run(mut self, given: Given<'_>, recorded: Option<Recorded<'_>>) -> Result<u8> {
        let (command, matches) = (self.command, self.matches);
        if command.name == "merge" {
            return copies::run(
                &self.app,
                command,
                self.options,
                matches,
                self.protected,
                recorded,
            );
        }
        let Some((many, paths)) = many::many(command.name, &self.options, matches)? else {
            let given = self.with_sources(given)?;
            return run_once(self, given);
        };
        let plan = self
            .app
            .plan(many, paths)
            .map_err(|error| arguments::explained(error, matches))?;
        self.protected.extend(plan.inputs());
        let destination = arguments::destination(command, matches, &self.protected)?;
        let format = self.format.unwrap_or(command.formats[0]);
        let batch =
            self.app
                .run_many(&plan, &format, format.is_listing && destination.has_color())?;
        output::write_batch(&batch, format.name, &destination)
    }
}

fn run_once(invocation: Invocation<'_>, mut given: Given<'_>) -> Result<u8> {
    let Invocation {
        command,
        matches,
        ref app,
        options,
        format,
        mut protected,
    } = invocation;
    protected.extend(given.in_repo.iter().map(WorkbookInRepo::path_in_work_tree));
    protected.extend(
        command
            .inputs
            .workbooks()
            .iter()
            .filter_map(|it| arguments::path(matches, it.name)),
    );
    given.only_format = format.map(|it| it.name);
    // An output that would cost the user a file is refused before any work is done.
    let output = arguments::output_path(matches);
    let report_to = arguments::destination(command, matches, &protected)?;
    if let Some((kind, path)) = command.makes.zip(output) {
        files::check_artifact(kind, path, &protected)?;
    }

    // git may ask on the terminal for the password of a repo that is named.
    let may_prompt =
        given.in_repo.as_ref().is_some_and(|it| it.repo.is_some()) || given.records.is_some();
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
        report_to.write_report(&reply, format)?;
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
