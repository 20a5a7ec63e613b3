//! Compares and checks one workbook's recorded versions, under the settings that the repo holds for it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use xldiff_graph::OpenWorkbook;
use xldiff_history::list::SNAPSHOTS;
use xldiff_history::record::{RecordedVersion, WorkbookRecord};
use xldiff_settings::Settings;
use xldiff_snapshot::Snapshot;

use crate::commands::check::Check;
use crate::commands::compare::Compare;
use crate::settings::for_version;
use crate::{
    Answer, AnyCommand, AnyReply, App, Command, Content, Error, ErrorKind, Given, Input, Options,
    Reader, Result, Source,
};

const REDACT: &str = "redact";

type Load<'a> = &'a dyn Fn(&str) -> Result<Snapshot, String>;

pub struct Versions<'a> {
    pub(super) record: &'a WorkbookRecord,
    app: App,
    load: Load<'a>,
    /// The settings' addresses are those of these versions.
    addressed: RefCell<BTreeMap<String, Result<Arc<Snapshot>>>>,
}

/// An answer, with the settings if they fitted the version whole.
pub(super) struct Judged<C: Command> {
    pub answer: Answer<C>,
    pub settings: Option<Settings>,
}

impl<'a> Versions<'a> {
    /// `load` takes a snapshot's path in the repo.
    pub fn new(reader: &Reader, record: &'a WorkbookRecord, load: Load<'a>) -> Self {
        let app = App {
            reader: reader.clone(),
            ..App::default()
        };
        Self {
            record,
            app,
            load,
            addressed: RefCell::default(),
        }
    }

    pub(super) fn open(&self, version: &RecordedVersion) -> Result<Arc<OpenWorkbook>> {
        let snapshot = (self.load)(&version.snapshot_path).map_err(Error::git)?;
        let why = format!(
            "{} does not hold the file that its name gives",
            version.snapshot_path
        );
        ErrorKind::Git.unless(snapshot.provenance.original_sha256 == version.sha256, why)?;
        Ok(OpenWorkbook::new(snapshot).into())
    }

    pub(super) fn compare(
        &self,
        old: &Arc<OpenWorkbook>,
        new: &Arc<OpenWorkbook>,
        xlsx: bool,
    ) -> Result<Judged<Compare>> {
        let command = |redact| Compare {
            redact,
            xlsx,
            ..Compare::default()
        };
        self.judge(command, &[(Input::OLD, old), (Input::NEW, new)], new)
    }

    pub(super) fn check(&self, version: &Arc<OpenWorkbook>) -> Result<Judged<Check>> {
        self.judge(
            |redact| Check {
                redact,
                ..Check::default()
            },
            &[(Input::FILE, version)],
            version,
        )
    }

    fn judge<C: Command>(
        &self,
        command: impl Fn(bool) -> C,
        inputs: &[(Input, &Arc<OpenWorkbook>)],
        main: &OpenWorkbook,
    ) -> Result<Judged<C>> {
        let run = |redact, settings| {
            let source = |it: &Arc<OpenWorkbook>| {
                Source::new(
                    &it.snapshot().provenance.workbook_filename,
                    Content::Open(Arc::clone(it)),
                )
            };
            let sources = inputs
                .iter()
                .map(|(input, it)| (input.name, source(it)))
                .collect();
            self.app.answer(
                command(redact),
                Given {
                    sources,
                    settings,
                    ..Given::default()
                },
            )
        };
        let (mut answer, fit) = self.under_settings(main.snapshot(), run)?;
        answer.warnings.extend(fit.clone().err());
        Ok(Judged {
            answer,
            settings: fit.ok().flatten(),
        })
    }

    /// Runs any command whose inputs are, or are held against, versions of this workbook.
    pub fn run(
        &self,
        command: &AnyCommand,
        options: &Options,
        sources: &BTreeMap<&'static str, Source>,
    ) -> Result<AnyReply> {
        let main = sources
            .get(command.main.name)
            .ok_or_else(|| Error::options("no workbook was given"))?;
        let run = |redact, settings| {
            let mut options = options.clone();
            if redact {
                let why = "the workbook's stored settings name sensitive cells that this version lacks, so it cannot be shown; send settings of your own";
                ErrorKind::Sensitive
                    .unless(command.fields.iter().any(|it| it.name() == REDACT), why)?;
                options.insert(REDACT.to_owned(), true.into());
            }
            command.run(
                &self.app,
                options,
                Given {
                    sources: sources.clone(),
                    settings,
                    ..Given::default()
                },
            )
        };
        let (mut reply, fit) = self.under_settings(&self.app.reader.open(main)?, run)?;
        reply.warnings.extend(fit.err());
        Ok(reply)
    }

    /// An old version may lack a cell that the settings name. `run` is then given only what they call sensitive
    /// or, if that is what it lacks, is told to hide all values. Gives the settings that fitted, or else a warning.
    fn under_settings<T>(
        &self,
        main: &Snapshot,
        run: impl Fn(bool, Option<Settings>) -> Result<T>,
    ) -> Result<(T, Result<Option<Settings>, String>)> {
        let Some(stored) = &self.record.settings else {
            return Ok((run(false, None)?, Ok(None)));
        };
        let written = Settings::parse(&stored.settings.to_string())?;
        let under = |settings: &Settings| {
            let settings = for_version(settings, stored, |it| self.addressed(it), main)?;
            Ok::<_, Error>((run(false, Some(settings.clone()))?, Ok(Some(settings))))
        };
        under(&written).or_else(|why| {
            let answer = match under(&written.only_sensitive()) {
                Ok((answer, _)) => answer,
                Err(other) if !matches!(other.kind, ErrorKind::Settings | ErrorKind::Git) => return Err(other),
                Err(_) => run(written.has_secrets(), None)?,
            };
            Ok((answer, Err(format!("the settings do not fit this version, so their outputs and checks were not applied: {why}"))))
        })
    }

    fn addressed(&self, snapshot: &str) -> Result<Arc<Snapshot>> {
        let path = format!("{}/{SNAPSHOTS}/{snapshot}", self.record.folder);
        let load = |path: &String| (self.load)(path).map(Arc::new).map_err(Error::git);
        self.addressed
            .borrow_mut()
            .entry(path)
            .or_insert_with_key(load)
            .clone()
    }
}
