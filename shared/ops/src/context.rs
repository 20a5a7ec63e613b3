//! What the command line or a job hands to an operation when it runs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use xldiff_history::Store;
use xldiff_snapshot::Snapshot;

use crate::error::Error;
use crate::input::Input;
use crate::reader::{Reader, Source};

pub struct Context<'a> {
    reader: &'a Reader,
    /// By [`Input::name`].
    sources: BTreeMap<&'static str, Source>,
    opened: AtomicUsize,
    /// For an operation that reads [`crate::Inputs::History`].
    pub versions: Option<&'a (dyn Store + Sync)>,
    /// Is called once every input has been read, so that a job can show its progress.
    pub after_reading: fn(),
    /// Whether the names of the sources are paths that the user knows. A job's are not.
    pub names_are_paths: bool,
}

impl<'a> Context<'a> {
    pub fn new(reader: &'a Reader, sources: BTreeMap<&'static str, Source>) -> Self {
        Self {
            reader,
            sources,
            opened: AtomicUsize::new(0),
            versions: None,
            after_reading: || (),
            names_are_paths: false,
        }
    }

    pub fn snapshot(&self, input: Input) -> Result<Snapshot, Error> {
        let snapshot = self.reader.open(self.source(input)?)?;
        if self.opened.fetch_add(1, Relaxed) + 1 == self.sources.len() {
            (self.after_reading)();
        }
        Ok(snapshot)
    }

    /// `None` if the input was not given.
    pub fn optional_snapshot(&self, input: Input) -> Result<Option<Snapshot>, Error> {
        let is_given = self.sources.contains_key(input.name);
        is_given.then(|| self.snapshot(input)).transpose()
    }

    /// Reads two versions at once, and sees to it that one revision of the reader made both.
    pub fn pair(&self, old: Input, new: Input) -> Result<[Snapshot; 2], Error> {
        let (before, after) = rayon::join(|| self.snapshot(old), || self.snapshot(new));
        let (mut before, mut after) = (before?, after?);
        self.with_same_reader([(old, &mut before), (new, &mut after)]);
        Ok([before, after])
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

    pub fn source(&self, input: Input) -> Result<&Source, Error> {
        let missing = || Error::Invalid(format!("no workbook was given as {}", input.name));
        self.sources.get(input.name).ok_or_else(missing)
    }

    pub fn password(&self, input: Input) -> Option<&str> {
        let own = self.sources.get(input.name)?.password.as_deref();
        own.or(self.reader.options.password.as_deref())
    }

    /// The input's path as the user typed it, if there is one.
    pub fn path(&self, input: Input) -> Option<&str> {
        let source = self.sources.get(input.name)?;
        self.names_are_paths.then_some(&*source.name)
    }

    pub fn history(&self) -> Result<&dyn Store, Error> {
        match self.versions {
            Some(versions) => Ok(versions),
            None => Err(Error::invalid("no workbook in a repo was named")),
        }
    }
}
