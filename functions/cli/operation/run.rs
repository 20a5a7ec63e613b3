//! Runs an operation, here or on a service, and writes what it gives.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ArgMatches, FromArgMatches};
use xldiff_history::Store;
use xldiff_ops::{Artifact, ArtifactKind, Command, Context, FieldValues, Folder};
use xldiff_ops::{FormatInfo, Inputs, Options, Reader, Source, Style};
use xldiff_snapshot::archive::{self, ArchiveFormat};

use super::arguments;
use crate::input::{self, ReadArgs};
use crate::output::{self, Destination, Protected};
use crate::remote::{Remote, Reply};
use crate::versions::WorkbookInRepo;

/// Gives the exit status.
pub fn run(command: &Command, matches: &ArgMatches) -> Result<u8> {
    let invocation = Invocation::new(command, matches)?;
    let mut values = arguments::given_values(command, matches)?;
    if let Some(format) = invocation.format.filter(|format| format.is_workbook) {
        ensure!(
            !invocation.report_to.is_terminal(),
            "a workbook cannot be shown in a terminal; name a file after -o"
        );
        values.insert(format.name.to_owned(), vec![true.to_string()]);
    }
    let options = command.parse(&values);
    options.map_err(|error| arguments::explained(error, matches))?;
    let mut sources = BTreeMap::new();
    for input in command.inputs.workbooks() {
        if let Some(path) = arguments::path(matches, input.name) {
            sources.insert(input.name, input::find(path)?);
        }
    }
    if let Some(settings) = arguments::settings(command, matches)? {
        settings.add_to_fields(command, &sources, &invocation.reader, &mut values)?;
    }
    let remote = Remote::from_arg_matches(matches)?;
    match remote.is_named() {
        true => invocation.on_service(&remote, values, &sources),
        false => invocation.here(command.parse(&values)?, sources),
    }
}

struct Invocation<'a> {
    command: &'a Command,
    matches: &'a ArgMatches,
    reader: Reader,
    /// For an operation that reads a history.
    workbook: Option<WorkbookInRepo>,
    protected: Protected,
    format: Option<FormatInfo>,
    report_to: Destination,
}

impl<'a> Invocation<'a> {
    /// Refuses an output that would cost the user a file, before any work is done.
    fn new(command: &'a Command, matches: &'a ArgMatches) -> Result<Self> {
        let read_args = ReadArgs::from_arg_matches(matches)?;
        let workbook = match command.inputs {
            Inputs::History => Some(WorkbookInRepo::from_arg_matches(matches)?),
            Inputs::Workbooks(_) => None,
        };
        let mut protected = Protected::default();
        let inputs = command.inputs.workbooks().iter();
        protected.extend(inputs.filter_map(|input| arguments::path(matches, input.name)));
        protected.extend(arguments::text_files(command, matches));
        protected.extend(read_args.password_file());
        protected.extend(workbook.as_ref().map(WorkbookInRepo::path_in_work_tree));

        let output = arguments::output_path(matches);
        let report_to = match command.makes {
            None => Destination::for_report(output, &protected)?,
            Some(_) => Destination::Stdout,
        };
        if let (Some(kind), Some(path)) = (command.makes, output) {
            output::check_artifact(kind, path, &protected)?;
        }
        Ok(Self {
            command,
            matches,
            reader: read_args.reader()?,
            workbook,
            protected,
            format: arguments::format(command, matches)?,
            report_to,
        })
    }

    fn here(&self, options: Options, sources: BTreeMap<&'static str, Source>) -> Result<u8> {
        let history = self.workbook.as_ref().map(|it| it.history(&self.reader));
        let history = history.transpose()?;
        let mut context = Context::new(&self.reader, sources);
        context.names_are_paths = true;
        context.versions = history.as_ref().map(|it| it as &(dyn Store + Sync));
        let finished = self.command.run(options, &context);
        let mut finished = finished.map_err(|error| arguments::explained(error, self.matches))?;

        output::warn(&finished.warnings);
        if let Some(artifact) = &finished.artifact {
            self.write_artifact(artifact)?;
        }
        if let Some(format) = &self.format {
            let render = |color, out: &mut dyn Write| {
                let indent = true;
                finished.write(format, Style { color, indent }, out)
            };
            match format.is_listing {
                true => self.report_to.write_listing(render)?,
                false => self.report_to.write(|out| render(false, out))?,
            }
        }
        let headline = std::mem::take(&mut finished.headline);
        // The end of the process frees a large report much faster than dropping it does.
        std::mem::forget(finished);
        Ok(self.command.exit_status(&headline.into()))
    }

    fn on_service(
        &self,
        remote: &Remote,
        mut values: FieldValues,
        sources: &BTreeMap<&'static str, Source>,
    ) -> Result<u8> {
        if let Some(workbook) = &self.workbook {
            values.extend(workbook.fields()?);
        }
        let reply = remote.run(self.command, values, sources, &self.reader)?;
        let artifact = self.download_artifact(&reply)?;
        match &artifact {
            Some(Artifact::Snapshot { snapshot, .. }) => output::warn(&snapshot.warnings),
            _ => output::warn(&reply.warnings()),
        }
        if let Some(artifact) = &artifact {
            self.write_artifact(artifact)?;
        }
        if let Some(format) = &self.format {
            let report = reply.download(format.link)?;
            self.report_to.write(|out| out.write_all(&report))?;
        }
        Ok(self.command.exit_status(&reply.result))
    }

    fn download_artifact(&self, reply: &Reply) -> Result<Option<Artifact>> {
        let was_made = |kind: &ArtifactKind| reply.result.get(kind.link()).is_some();
        let Some(kind) = self.command.makes.filter(was_made) else {
            return Ok(None);
        };
        let bytes = reply.download(kind.link())?;
        Ok(Some(match kind {
            ArtifactKind::Workbook { .. } => Artifact::Workbook {
                filename: String::new(),
                bytes,
            },
            ArtifactKind::Folder => Artifact::Folder(Folder::from_zip(&bytes)?),
            ArtifactKind::Snapshot => Artifact::Snapshot {
                snapshot: Box::new(archive::read(&bytes, ArchiveFormat::Zip)?),
                archive: ArchiveFormat::Zip,
            },
        }))
    }

    fn write_artifact(&self, artifact: &Artifact) -> Result<()> {
        let given = arguments::output_path(self.matches).map(Path::to_owned);
        let path = match artifact {
            Artifact::Snapshot { snapshot, .. } => {
                given.unwrap_or_else(|| PathBuf::from(snapshot.provenance.folder_name()))
            }
            _ => given.unwrap_or_default(),
        };
        ensure!(!path.as_os_str().is_empty(), "say where to write, with -o");
        self.protected.check(&path)?;
        output::write_artifact(artifact, &path)?;
        // With no report, a script learns from this where its result is.
        if self.format.is_none() {
            Destination::Stdout.write(|out| writeln!(out, "{}", path.display()))?;
        }
        Ok(())
    }
}
