//! What the application hands to a command when it runs.
//!
//! [`Context::snapshot`] gives a workbook without its sensitive values, so a command that uses only
//! that cannot show one. A command that has to calculate takes the whole workbook and its
//! [`Context::secrets`], and passes its report through `hiding`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use xldiff_graph::OpenWorkbook;
use xldiff_history::{Records, RepoRecords, Selection, Store};
use xldiff_settings::{Aligned, Secrets, Settings};
use xldiff_snapshot::Snapshot;

use crate::error::{Error, ErrorKind, Result};
use crate::given::Given;
use crate::input::Input;
use crate::linked;
use crate::progress::{Listener, Progress};
use crate::reader::{Content, Reader, Source};
use crate::settings::Finder;

pub struct Context<'a> {
    reader: &'a Reader,
    finders: &'a [Finder],
    on_progress: Option<&'a Listener>,
    given: &'a Given<'a>,
    versions: Option<&'a (dyn Store + Sync)>,
    opened: AtomicUsize,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        reader: &'a Reader,
        finders: &'a [Finder],
        on_progress: Option<&'a Listener>,
        given: &'a Given<'a>,
        versions: Option<&'a (dyn Store + Sync)>,
    ) -> Self {
        Self {
            reader,
            finders,
            on_progress,
            given,
            versions,
            opened: AtomicUsize::new(0),
        }
    }

    pub fn settings(&self) -> Option<&Settings> {
        self.given.settings.as_ref()
    }

    /// Gives this context for other inputs and settings.
    pub(crate) fn with_given<'g>(&'g self, given: &'g Given<'g>) -> Context<'g> {
        Context::new(self.reader, self.finders, None, given, None)
    }

    pub fn has_secrets(&self) -> bool {
        self.settings().is_some_and(Settings::has_secrets)
    }

    /// The columns that identify a row: those that were typed, or else those of the settings.
    pub fn keys(&self, typed: Vec<String>) -> Vec<String> {
        match self.settings() {
            Some(settings) if typed.is_empty() => settings.keys.clone(),
            _ => typed,
        }
    }

    /// The workbook as a report may show it.
    pub fn snapshot(&self, input: Input) -> Result<Snapshot> {
        let whole = self.whole_snapshot(input)?;
        Ok(self.secrets(&whole)?.map_or(whole, |secrets| secrets.shown))
    }

    /// The workbook with its sensitive values.
    pub fn whole_snapshot(&self, input: Input) -> Result<Snapshot> {
        let snapshot = self.reader.open(self.source(input)?)?;
        if self.opened.fetch_add(1, Relaxed) + 1 == self.given.sources.len() {
            self.on_progress
                .inspect(|listener| listener(Progress::Read));
        }
        Ok(snapshot)
    }

    /// As [`Self::snapshot`], for a command that only looks. A workbook that is kept open is then not copied.
    pub fn workbook(&self, input: Input) -> Result<Arc<OpenWorkbook>> {
        match self.has_secrets() {
            true => Ok(OpenWorkbook::new(self.snapshot(input)?).into()),
            false => self.whole_workbook(input, false),
        }
    }

    /// The workbook with its sensitive values, and if it is to `follow` links, with the workbooks that it reads.
    pub fn whole_workbook(&self, input: Input, follow: bool) -> Result<Arc<OpenWorkbook>> {
        let source = self.source(input)?;
        if let (Content::Open(open), false) = (&source.content, follow) {
            return Ok(Arc::clone(open));
        }
        let mut snapshot = self.whole_snapshot(input)?;
        if follow {
            ErrorKind::Sensitive.unless(!self.has_secrets(), linked::HAS_SECRETS)?;
            snapshot = linked::follow(self.reader, self.finders, source, snapshot)?;
        }
        Ok(OpenWorkbook::new(snapshot).into())
    }

    /// This is `None` if the input was not given, or does not exist in that version.
    pub fn whole_snapshot_if_any(&self, input: Input) -> Result<Option<Snapshot>> {
        let exists = self.given.source(input).is_some_and(|it| !it.is_missing());
        exists.then(|| self.whole_snapshot(input)).transpose()
    }

    /// Reads two whole versions at once, and sees to it that one revision of the reader made both.
    pub fn whole_pair(&self, old: Input, new: Input) -> Result<[Snapshot; 2]> {
        let (before, after) = rayon::join(|| self.whole_snapshot(old), || self.whole_snapshot(new));
        let (mut before, mut after) = (before?, after?);
        self.with_same_reader([(old, &mut before), (new, &mut after)]);
        Ok([before, after])
    }

    /// This is `None` if the settings call nothing sensitive.
    pub fn secrets(&self, main: &Snapshot) -> Result<Option<Secrets>> {
        Ok(self.secrets_of_versions(main, &[])?.pop())
    }

    /// Gives those of `main` and then those of each other version, or none if nothing is sensitive.
    pub fn secrets_of_versions(
        &self,
        main: &Snapshot,
        others: &[Aligned<'_>],
    ) -> Result<Vec<Secrets>> {
        match self.settings().filter(|it| it.has_secrets()) {
            Some(settings) => Ok(settings.secrets(main, others)?),
            None => Ok(Vec::new()),
        }
    }

    pub fn with_same_reader(&self, [(old, before), (new, after)]: [(Input, &mut Snapshot); 2]) {
        xldiff_diff::with_same_reader(before, after, |original, filename| {
            let with_password_of = |input| {
                self.reader
                    .read(original.clone(), filename, self.password(input))
            };
            with_password_of(old).or_else(|_| with_password_of(new))
        });
    }

    /// Reads a workbook that was made from another.
    pub(crate) fn read(&self, bytes: Vec<u8>, from: &Snapshot) -> Result<Snapshot> {
        self.reader
            .read(bytes, &from.provenance.workbook_filename, None)
    }

    pub fn source(&self, input: Input) -> Result<&Source> {
        let missing = || Error::options(format!("no workbook was given as {}", input.name));
        self.given.source(input).ok_or_else(missing)
    }

    pub fn password(&self, input: Input) -> Option<&str> {
        let own = self.given.source(input)?.password.as_deref();
        own.or(self.reader.options.password.as_deref())
    }

    pub fn records(&self) -> Result<&dyn Records> {
        self.given
            .records
            .ok_or_else(|| Error::options("no Snapshot Repo was named"))
    }

    /// Reads these workbooks, or folders of them, as they are now. No names means all.
    pub(crate) fn read_records(&self, names: Vec<String>) -> Result<RepoRecords> {
        self.records()?
            .read(&Selection {
                names,
                commit: None,
            })
            .map_err(Error::git)
    }

    pub(crate) fn reader(&self) -> &Reader {
        self.reader
    }

    pub fn history(&self) -> Result<&dyn Store> {
        match self.versions {
            Some(versions) => Ok(versions),
            None => Err(Error::options("no workbook in a repo was named")),
        }
    }
}
