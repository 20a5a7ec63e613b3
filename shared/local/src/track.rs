//! `track`: commits a folder of copies to the Snapshot Repo, as the histories of its workbooks.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use xldiff_history::{FileCopy, Lineage, lineage};
use xldiff_ops::files::{self, Workbook};
use xldiff_ops::{App, Source};
use xldiff_service::Settings;
use xldiff_snapshot::Origin;

use crate::extract::{ExtractOptions, Extractor};
use crate::repo::open_repo;

/// A file that has changed this lately may still be being saved.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct TrackOptions {
    /// The folder of copies. It is never changed
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The Snapshot Repo: a URL or a folder [default: SNAPSHOT_REPO_URL, or one in the data directory]
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    /// Say which workbook a file is a version of: 'Plan B.xlsx=Budget.xlsx'. Repeatable
    #[arg(long = "as", value_name = "FILE=WORKBOOK")]
    pub assignments: Vec<String>,
    /// Show the histories, and commit nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Keep running, and commit each new save
    #[arg(long, conflicts_with = "dry_run")]
    pub watch: bool,
}

/// A file has changed if its time or its size has.
type Stamp = (SystemTime, u64);

pub struct Tracker<'a> {
    app: &'a App,
    options: &'a TrackOptions,
    settings: Settings,
    /// Each file that has been read comes with what it holds, or why it could not be read.
    read: BTreeMap<String, (Stamp, PathBuf, Result<FileCopy, String>)>,
    is_up_to_date: bool,
}

pub struct Tracked {
    pub lineage: Lineage,
    /// These are the files that were new to the repo.
    pub added: HashSet<String>,
    /// Some file could not be read or committed.
    pub is_incomplete: bool,
}

impl<'a> Tracker<'a> {
    pub fn new(app: &'a App, options: &'a TrackOptions, settings: Settings) -> Self {
        Self {
            app,
            options,
            settings,
            read: BTreeMap::new(),
            is_up_to_date: false,
        }
    }

    /// Gives `None` if no file has changed since the last round.
    pub fn round(&mut self) -> Result<Option<Tracked>> {
        ensure!(
            self.options.folder.is_dir(),
            "{} is not a folder",
            self.options.folder.display()
        );
        self.read_changed()?;
        if self.is_up_to_date {
            return Ok(None);
        }
        let known = self.known()?;
        let copies = self.read.values_mut().filter_map(|it| it.2.as_mut().ok());
        copies.for_each(|copy| copy.workbook = known.get(&copy.version.sha256).cloned());
        self.assign()?;
        let mut lineage = lineage(&Vec::from_iter(
            self.read.values().filter_map(|it| it.2.as_ref().ok()),
        ));
        let mut failures = Vec::from_iter(
            self.read
                .values()
                .filter_map(|it| it.2.as_ref().err().cloned()),
        );
        let (mut added, mut seen) = (HashSet::new(), HashSet::new());
        self.is_up_to_date = true;
        for workbook in &lineage.workbooks {
            for version in workbook.versions.iter().filter(|it| {
                !known.contains_key(&it.sha256) && seen.insert((&workbook.name, &it.sha256))
            }) {
                match self.commit(&workbook.name, &version.file) {
                    Ok(()) => drop(added.insert(version.file.clone())),
                    Err(why) => {
                        failures.push(format!("{}: {why}", version.file));
                        self.is_up_to_date = false;
                    }
                }
            }
        }
        let is_incomplete = !failures.is_empty();
        lineage.warnings.extend(failures);
        Ok(Some(Tracked {
            lineage,
            added,
            is_incomplete,
        }))
    }

    fn read_changed(&mut self) -> Result<()> {
        let stamped = |workbook: Workbook| {
            let metadata = workbook.path.metadata().ok()?;
            Some(((metadata.modified().ok()?, metadata.len()), workbook))
        };
        let found = match files::workbooks(std::slice::from_ref(&self.options.folder)) {
            Err(_) if self.options.watch => Vec::new(),
            found => found?,
        };
        let mut found = Vec::from_iter(found.into_iter().filter_map(stamped));
        found.retain(|(stamp, _)| {
            !self.options.watch || stamp.0.elapsed().map_or(true, |it| it >= SETTLING)
        });
        let stamps: HashMap<_, _> = found
            .iter()
            .map(|(stamp, it)| (it.relative.clone(), *stamp))
            .collect();
        self.read
            .retain(|file, known| stamps.get(file) == Some(&known.0));
        found.retain(|(_, it)| !self.read.contains_key(&it.relative));
        let copies = self.app.each(&found, |(stamp, workbook)| {
            let snapshot = self.app.reader.open(&Source::at(&workbook.path))?;
            Ok(FileCopy::new(
                &workbook.relative,
                Timestamp::try_from(stamp.0).unwrap_or_default(),
                &snapshot,
            ))
        });
        for ((stamp, workbook), copy) in found.into_iter().zip(copies) {
            self.read.insert(
                workbook.relative,
                (
                    stamp,
                    workbook.path,
                    copy.map_err(|why: xldiff_ops::Error| why.to_string()),
                ),
            );
            self.is_up_to_date = false;
        }
        Ok(())
    }

    /// Gives the workbook of each version that the repo has, by its SHA-256.
    fn known(&self) -> Result<HashMap<String, String>> {
        let repo = open_repo(
            &self.settings,
            self.options.repo.as_deref(),
            self.settings.timeout,
        )?;
        let mut known = HashMap::new();
        for path in repo.workbooks()? {
            let Some(name) = path.as_str().strip_prefix("default/") else {
                continue;
            };
            for line in repo.versions(&path)?.iter() {
                let sha256 = line.snapshot.rsplit('-').next().unwrap_or_default();
                known.insert(
                    sha256.to_owned(),
                    percent_decode_str(name).decode_utf8_lossy().into_owned(),
                );
            }
        }
        Ok(known)
    }

    fn assign(&mut self) -> Result<()> {
        for assignment in &self.options.assignments {
            let (file, workbook) = assignment
                .rsplit_once('=')
                .context("write --as with a file and a workbook, as 'Plan B.xlsx=Budget.xlsx'")?;
            let copy = self
                .read
                .get_mut(&file.trim().replace('\\', "/"))
                .and_then(|it| it.2.as_mut().ok());
            let copy = copy.with_context(|| {
                format!("--as names {file}, which is no workbook of the folder")
            })?;
            let known = copy
                .workbook
                .get_or_insert_with(|| workbook.trim().to_owned());
            ensure!(
                known == workbook.trim(),
                "{file} is in the repo already, as a version of {known}; track into a new repo to move it"
            );
        }
        Ok(())
    }

    fn commit(&self, workbook: &str, file: &str) -> xldiff_ops::Result<()> {
        let (_, path, Ok(copy)) = &self.read[file] else {
            return Ok(());
        };
        let origin = Origin {
            origin_path: Some(workbook.to_owned()),
            origin_commit_message: Some(file.to_owned()),
            origin_author: Some(copy.version.saved_by.as_ref().map_or(
                "unknown".to_owned(),
                |it| {
                    format!(
                        "{} (as the file says)",
                        it.replace(['<', '>', '\n', '\r'], " ")
                    )
                },
            )),
            origin_committed_at: Some(copy.time()),
            ..Origin::default()
        };
        let options = ExtractOptions {
            repo: self.options.repo.clone(),
            ..ExtractOptions::default()
        };
        let extractor = Extractor {
            app: self.app,
            options: &options,
            settings: Some(&self.settings),
        };
        match self.options.dry_run {
            true => Ok(()),
            false => extractor.extract(path, origin).map(drop),
        }
    }
}
