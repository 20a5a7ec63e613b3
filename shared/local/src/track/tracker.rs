//! One round of `track`: look at the folder, place what is new, and commit it.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use xldiff_history::Lineage;
use xldiff_ops::files::Stamp;
use xldiff_ops::settings::FILE_NAMES;
use xldiff_ops::sign_off::Recorded;
use xldiff_repo::RepoPath;

use super::commit::{Committer, NewVersion};
use super::known::Known;
use super::memory::{Memory, Run, SeenVersion};
use super::options::TrackOptions;
use super::placing::place;
use super::scan::{self, Stamps};
use super::settings::{Wanted, objection};
use crate::data_dir::DataDir;
use crate::repo::LocalRecords;

/// A watcher tries a file or a commit that failed again after so many rounds, or when any file changes.
const ROUNDS_BEFORE_RETRY: u32 = 20;

pub struct Tracker<'a> {
    committer: Committer<'a>,
    into: RepoPath,
    memory: Memory,
    last: Run,
    last_look: Option<Stamps>,
    /// This is how the folder and its settings file were in the last round that did any work.
    last_worked_on: Option<(Stamps, Option<Stamp>)>,
    rounds_since_failure: Option<u32>,
}

pub struct Tracked {
    pub lineage: Lineage,
    /// These are the hashes of the files that were new to the repo.
    pub added: HashSet<String>,
    /// Some file could not be read or committed.
    pub is_incomplete: bool,
}

impl<'a> Tracker<'a> {
    /// `local` is needed only if the application has no service.
    pub fn new(
        options: &'a TrackOptions,
        recorded: Recorded<'a>,
        local: Option<&'a LocalRecords>,
        data: &DataDir,
    ) -> Result<Self> {
        ensure!(
            options.folder.is_dir(),
            "{} is not a folder",
            options.folder.display()
        );
        let (into, remote) = (
            RepoPath::of_folder(&options.into)?,
            local.map(|it| it.repo().remote.to_string()),
        );
        let identity = (
            options.folder.canonicalize()?,
            &into,
            remote,
            recorded.repo_url,
            options.allow_plaintext,
        );
        let memory = Memory::open(&data.join("tracked"), &format!("{identity:?}"))?;
        Ok(Self {
            committer: Committer {
                options,
                recorded,
                local,
            },
            last: memory.last_run(),
            into,
            memory,
            last_look: None,
            last_worked_on: None,
            rounds_since_failure: None,
        })
    }

    /// Gives `None` if there was nothing to do since the last round.
    pub fn round(&mut self) -> Result<Option<Tracked>> {
        let options = self.committer.options;
        ensure!(
            options.folder.is_dir(),
            "{} cannot be reached",
            options.folder.display()
        );
        let mut stamps = scan::stamps(options);
        ensure!(
            options.watch || !stamps.is_empty(),
            "{} holds no workbook",
            options.folder.display()
        );
        if options.watch {
            let now = stamps;
            stamps = scan::settled(&now, self.last_look.as_ref(), &self.last);
            self.last_look = Some(now);
        }
        let state = (
            stamps,
            FILE_NAMES
                .iter()
                .find_map(|it| Stamp::of(&options.folder.join(it)).ok()),
        );
        self.rounds_since_failure = self.rounds_since_failure.map(|it| it + 1);
        if self.last_worked_on.as_ref() == Some(&state)
            && self.rounds_since_failure < Some(ROUNDS_BEFORE_RETRY)
        {
            return Ok(None);
        }
        let tracked = self.catch_up(&state.0);
        self.rounds_since_failure = tracked
            .as_ref()
            .map_or(true, |it| it.is_incomplete)
            .then_some(0);
        self.last_worked_on = Some(state);
        tracked.map(Some)
    }

    fn catch_up(&mut self, stamps: &Stamps) -> Result<Tracked> {
        let Committer {
            options, recorded, ..
        } = self.committer;
        let mut known = Known::read(recorded, &self.into)?;
        let (mut added, mut failures) = (HashSet::new(), Vec::new());
        let mut run = self.last.clone();
        if !self.is_up_to_date(stamps, &known) {
            let (files, copies) = scan::read(
                recorded.app,
                options,
                &self.memory,
                stamps,
                &self.last,
                &known,
            );
            run.files = files;
            run.lineage = place(copies, &run, &known, &options.assignments, recorded)?;
            failures.extend(run.files.values().filter_map(|it| it.failure.clone()));
            let mut new = self.new_versions(&run, &known, &mut failures);
            let wanted = Wanted::read(&options.folder, &run.lineage, &known, &run.configured);
            let mut held_back = BTreeMap::new();
            new.retain_mut(|version| {
                // Settings that are about to change must not call a version routine.
                version.is_assessed = version.is_newest
                    && wanted
                        .as_ref()
                        .is_ok_and(|it| !it.changed.contains_key(version.name));
                let objection = objection(&wanted, version.name, &known);
                held_back.extend(objection.map(|why| (version.name, why)));
                objection.is_none()
            });
            failures.extend(held_back.iter().map(|(name, why)| {
                format!("the new versions of {name} are not committed, since {why}")
            }));
            let results = match options.dry_run {
                true => new.iter().map(|it| (it, Ok(()))).collect(),
                false => self.committer.commit(&new),
            };
            for (new, result) in results {
                match result {
                    Ok(()) => drop(added.insert(new.version.sha256.clone())),
                    Err(why) => failures.push(format!("{}: {why}", new.version.file)),
                }
            }
            if !options.dry_run {
                self.memory.keep_run(&run)?;
                self.last = run.clone();
                known = Known::read(recorded, &self.into)?;
            }
        }
        let mut lineage = run.lineage;
        if !options.dry_run {
            let stored = self.store_settings(&known);
            failures.extend(stored.err().map(|why| format!("{why:#}")));
        }
        let is_incomplete = !failures.is_empty();
        lineage.schema_version = xldiff_snapshot::SCHEMA_VERSION;
        lineage.warnings.extend(failures);
        Ok(Tracked {
            lineage,
            added,
            is_incomplete,
        })
    }

    fn store_settings(&mut self, known: &Known) -> Result<()> {
        let Committer {
            options, recorded, ..
        } = self.committer;
        let wanted = Wanted::read(
            &options.folder,
            &self.last.lineage,
            known,
            &self.last.configured,
        )?;
        wanted.store(known, recorded)?;
        if self.last.configured != wanted.named {
            self.last.configured = wanted.named;
            self.memory.keep_run(&self.last)?;
        }
        Ok(())
    }

    /// Whether every file is as it was in the last run, and in the repo.
    fn is_up_to_date(&self, stamps: &Stamps, known: &Known) -> bool {
        let mut failures = Vec::new();
        self.committer.options.assignments.is_empty()
            && self.last.files.values().all(|it| it.failure.is_none())
            && stamps.iter().eq(self
                .last
                .files
                .iter()
                .map(|(file, seen)| (file, &seen.stamp)))
            && self
                .new_versions(&self.last, known, &mut failures)
                .is_empty()
            && failures.is_empty()
    }

    fn new_versions<'r>(
        &self,
        run: &'r Run,
        known: &Known,
        failures: &mut Vec<String>,
    ) -> Vec<NewVersion<'r>> {
        let mut all = Vec::new();
        for workbook in &run.lineage.workbooks {
            let folder = match self.into.below(&workbook.name) {
                Ok(folder) => folder,
                Err(why) => {
                    failures.push(why.to_string());
                    continue;
                }
            };
            let (first, mut taken) = (all.len(), HashSet::new());
            for version in &workbook.versions {
                let seen = run
                    .files
                    .get(&version.file)
                    .and_then(|it| it.version.as_ref());
                let is_new = |it: &&SeenVersion| {
                    it.sha256 == version.sha256
                        && !known.has(&workbook.name, &it.sha256, it.put_back_at)
                };
                if let Some(seen) = seen.filter(is_new).filter(|it| taken.insert(&it.sha256)) {
                    let children = workbook.versions.iter().filter(|it| {
                        it.parents.contains(&version.sha256)
                            && known.has(&workbook.name, &it.sha256, None)
                    });
                    all.push(NewVersion {
                        children: children
                            .filter(|_| seen.put_back_at.is_none())
                            .map(|it| it.sha256.clone())
                            .collect(),
                        name: &workbook.name,
                        workbook: folder.clone(),
                        version,
                        time: seen.time,
                        is_newest: false,
                        is_assessed: false,
                    });
                }
            }
            let recorded_until = known
                .workbooks
                .get(&workbook.name)
                .map(|it| it.newest.saved_at);
            all[first..]
                .last_mut()
                .into_iter()
                .for_each(|it| it.is_newest = Some(it.time) >= recorded_until);
        }
        all
    }
}
