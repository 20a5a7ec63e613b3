//! Runs a command of `xldiff_ops` as a job, and writes its result in the formats that were asked for.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xldiff_history::Records;
use xldiff_ops::sign_off::Versions;
use xldiff_ops::{
    AnyCommand, App, Artifact, Content, FormatInfo, Given, Inline, Reply, Source, Style,
};
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_snapshot::escape_name;

use super::parent::enter;
use super::protocol::{Task, input_path};
use super::repo::Repo;
use super::results::Results;
use crate::job::{Failure, Stage};
use crate::request::Call;

/// In a result that is too large to be inline. The linked files have them all.
const MOST_WARNINGS: usize = 200;

pub(super) fn run(
    command: &AnyCommand,
    call: &Call,
    task: &Task,
    repo: &Repo<'_>,
    results: &mut Results,
) -> Result<(), Failure> {
    let mut given = Given {
        sources: sources(command, task),
        records: Some(repo),
        ..Given::default()
    };
    if !task.history.versions.is_empty() {
        given.versions = Some(repo);
        enter(Stage::Analysing);
    }
    let app = App {
        reader: task.reader(),
        on_progress: Some(Arc::new(|_| enter(Stage::Analysing))),
        ..App::default()
    };
    // Every route has this field, so it is stored beside the options.
    let mut options = call.options.clone();
    options.insert("include_evaluated".into(), task.include_evaluated.into());
    let load = |path: &str| repo.load(path);
    let reply = match &task.record {
        Some(record) => {
            Versions::new(&app.reader, record, &load).run(command, &options, &given.sources)?
        }
        None => command.run(&app, options, given)?,
    };

    enter(Stage::Writing);
    let warnings = &reply.warnings[..reply.warnings.len().min(MOST_WARNINGS)];
    results.outcome.set("warnings", warnings)?;
    results.outcome.extend(&reply.headline)?;
    let is_wanted = |format: &&FormatInfo| {
        let is_named = task.formats.is_empty() || task.formats.iter().any(|it| it == format.name);
        is_named && (!format.is_workbook || call.is_set(format.name))
    };
    write_formats(command.formats.iter().filter(is_wanted), &reply, results)?;
    if let Some((kind, artifact)) = command.makes.zip(reply.artifact.as_ref()) {
        let path = write_artifact(artifact, kind.link(), command.name, results)?;
        let size = fs::metadata(path)?.len();
        results.outcome.set("size_bytes", &size)?;
    }
    Ok(())
}

fn sources(command: &AnyCommand, task: &Task) -> BTreeMap<&'static str, Source> {
    let declared = command.inputs.workbooks();
    let mut sources = BTreeMap::new();
    for (index, given) in task.inputs.iter().enumerate() {
        let input = match &given.name {
            Some(name) => declared.iter().find(|input| input.name == name),
            None => declared.get(index),
        };
        let Some(input) = input else { continue };
        let source = Source {
            name: given.filename.clone(),
            content: Content::Path(input_path(Path::new("."), index)),
            home: None,
            password: given.password.clone(),
            may_be_snapshot: input.job_takes_snapshot,
        };
        sources.insert(input.name, source);
    }
    sources
}

fn write_formats<'a>(
    formats: impl Iterator<Item = &'a FormatInfo>,
    reply: &Reply<impl Sized>,
    results: &mut Results,
) -> Result<(), Failure> {
    let mut to_repeat = Vec::new();
    for format in formats {
        let report = reply.report(format)?;
        let path = results.write(format.link, format.file, |out| {
            report(Style::default(), out)
        })?;
        if format.inline != Inline::Nothing && !reply.not_inline.contains(&format.name) {
            to_repeat.push((format.inline, path));
        }
    }
    let paths: Vec<&Path> = to_repeat.iter().map(|(_, path)| &**path).collect();
    if !results.inline(&paths)? {
        return Ok(());
    }
    for (inline, path) in to_repeat {
        let bytes = fs::read(path)?;
        match inline {
            Inline::Text(field) => results
                .outcome
                .set(field, &String::from_utf8_lossy(&bytes))?,
            _ => results.outcome.extend_from_json(&bytes)?,
        }
    }
    Ok(())
}

fn write_artifact(
    artifact: &Artifact,
    link: &str,
    command_name: &str,
    results: &mut Results,
) -> Result<PathBuf, Failure> {
    match artifact {
        Artifact::Workbook { filename, bytes } => {
            let path = results.link(link, "workbook.bin", filename);
            fs::write(&path, bytes)?;
            Ok(path)
        }
        Artifact::Folder(folder) => {
            let name = format!("{command_name}.zip");
            let path = results.link(link, &name, &name);
            folder.write_zip(File::create(&path)?)?;
            folder.inspect(|| Ok(xldiff_ops::Folder::from_zip(&fs::read(&path)?)?.files))?;
            Ok(path)
        }
        Artifact::Snapshot { snapshot, archive } => {
            let name = match archive {
                ArchiveFormat::Zip => "snapshot.zip",
                ArchiveFormat::TarGz => "snapshot.tar.gz",
            };
            let workbook = escape_name(&snapshot.provenance.workbook_filename);
            let path = results.link(link, name, &format!("{workbook}-{name}"));
            let manifest = archive::write(snapshot, *archive, &path);
            results.manifest(&manifest.map_err(anyhow::Error::from)?)?;
            Ok(path)
        }
    }
}
