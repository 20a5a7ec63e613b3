//! What the child does for each kind of job.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_snapshot::{Snapshot, escape_name, folder};
use xldiff_workbook::{Converter, ReadOptions};

use super::child::{Parent, enter};
use super::history::History;
use super::{Results, SNAPSHOT, Task, analyses, input_path};
use crate::job::{Failure, FailureCode, Stage};
use crate::outcome::Outcome;
use crate::request::{Archive, Extract, Work};

pub(super) fn perform(task: &Task, parent: &Parent) -> Result<Outcome, Failure> {
    let mut results = Results::new(task.job_id, Path::new("."))?;
    enter(Stage::Reading);
    match &task.work {
        Work::Extract(work) => extract(task, work, &mut results)?,
        Work::Flatten { format } => flatten(task, *format, &mut results)?,
        Work::Compare(work) => analyses::compare(task, work, &mut results)?,
        Work::Trace(options) => analyses::trace(task, options, &mut results)?,
        Work::Check { contract } => analyses::check(task, contract.as_deref(), &mut results)?,
        Work::Audit { reveal_paths } => analyses::audit(task, *reveal_paths, &mut results)?,
        Work::Describe => analyses::describe(task, &mut results)?,
        Work::Log { limit, .. } => History { task, parent }.log(*limit, &mut results)?,
        Work::Blame { cell, .. } => History { task, parent }.blame(cell, &mut results)?,
        Work::Download { .. } | Work::Workbooks | Work::Versions { .. } => {
            return Err(FailureCode::Internal.because("this job reads no workbook"));
        }
    }
    Ok(results.outcome)
}

impl Task {
    pub(super) fn read_options(&self, filename: &str, password: Option<String>) -> ReadOptions {
        ReadOptions {
            filename: filename.to_owned(),
            password,
            include_evaluated: self.include_evaluated,
            converter: Converter {
                path: self.converter_path.clone(),
                timeout: self.timeout,
                for_xlsb: self.convert_xlsb,
            },
        }
    }

    pub(super) fn bad_input(&self, index: usize, error: impl std::fmt::Display) -> Failure {
        FailureCode::InvalidInput.because(format!("{}: {error}", self.inputs[index].0))
    }

    pub(super) fn workbook(&self, index: usize, bytes: Vec<u8>) -> Result<Snapshot, Failure> {
        let (filename, password) = &self.inputs[index];
        let read = xldiff_workbook::read(bytes, &self.read_options(filename, password.clone()));
        let mut snapshot = read.map_err(|error| self.bad_input(index, error))?;
        // So that each attempt at a job gives the same manifest.
        if std::env::var_os("SOURCE_DATE_EPOCH").is_none() {
            let accepted = Timestamp::from_second(self.accepted_at.as_second());
            snapshot.provenance.extracted_at = accepted.unwrap_or(self.accepted_at);
        }
        Ok(snapshot)
    }

    fn only_workbook(&self) -> Result<Snapshot, Failure> {
        self.workbook(0, fs::read(input_path(Path::new("."), 0))?)
    }

    /// An input that may be a workbook, a snapshot's archive, or a snapshot from the repo.
    pub(super) fn snapshot(&self, index: usize) -> Result<Snapshot, Failure> {
        let path = input_path(Path::new("."), index);
        if path.is_dir() {
            return folder::read(&path).map_err(|error| self.bad_input(index, error));
        }
        let bytes = fs::read(path)?;
        match ArchiveFormat::of_content(&bytes) {
            Some(format) => archive::read(&bytes, format).map_err(|why| self.bad_input(index, why)),
            None => self.workbook(index, bytes),
        }
    }
}

/// Whether a snapshot may go into the Snapshot Repo.
pub fn admit(snapshot: &Snapshot, extract: &Extract) -> Result<(), Failure> {
    if snapshot.provenance.encrypted && !extract.allow_plaintext {
        return Err(FailureCode::InvalidInput.because(
            "the workbook is encrypted, and its snapshot would put its content in git as plain \
             text; if that is wanted, set allow_plaintext=true (--allow-plaintext)",
        ));
    }
    if let Some(contract) = analyses::contract(extract.contract.as_deref())? {
        let check = xldiff_insight::check(snapshot, Some(&contract), None);
        if !check.passed {
            let mut findings =
                b"the workbook fails its contract, so it was not committed\n".to_vec();
            xldiff_report::write_check(&check, false, &mut findings)?;
            return Err(
                FailureCode::ContractFailed.because(String::from_utf8_lossy(&findings).trim_end())
            );
        }
    }
    Ok(())
}

fn extract(task: &Task, work: &Extract, results: &mut Results) -> Result<(), Failure> {
    let mut snapshot = task.only_workbook()?;
    admit(&snapshot, work)?;
    snapshot.provenance.origin = work.origin.clone();
    enter(Stage::Writing);
    let manifest = folder::write(&snapshot, Path::new(SNAPSHOT)).map_err(anyhow::Error::from)?;
    Ok(results.manifest(&manifest)?)
}

fn flatten(task: &Task, format: Archive, results: &mut Results) -> Result<(), Failure> {
    let snapshot = task.only_workbook()?;
    enter(Stage::Writing);
    let (format, extension) = match format {
        Archive::Zip => (ArchiveFormat::Zip, "zip"),
        Archive::TarGz => (ArchiveFormat::TarGz, "tar.gz"),
    };
    let name = format!("snapshot.{extension}");
    let filename = format!(
        "{}-{name}",
        escape_name(&snapshot.provenance.workbook_filename)
    );
    let path = results.link("archive_url", &name, &filename);
    let manifest = archive::write(&snapshot, format, &path).map_err(anyhow::Error::from)?;
    results
        .outcome
        .set("size_bytes", &fs::metadata(path)?.len())?;
    Ok(results.manifest(&manifest)?)
}
