//! Log and blame. The child cannot reach the repo, so it asks the parent for each version in turn.

use std::fs;
use std::path::Path;

use xldiff_history::Store;
use xldiff_snapshot::{Snapshot, folder};

use super::analyses::add_json;
use super::child::{Parent, enter};
use super::{Results, SNAPSHOT, Task};
use crate::job::{Failure, FailureCode, Stage};

pub(super) struct History<'a> {
    pub task: &'a Task,
    pub parent: &'a Parent,
}

impl History<'_> {
    pub fn log(&self, limit: Option<usize>, results: &mut Results) -> Result<(), Failure> {
        enter(Stage::Analysing);
        let log = xldiff_history::log(&self.task.versions, limit.unwrap_or(usize::MAX), self);
        results.write("text_url", "log.txt", |out| {
            xldiff_report::write_log(&log, false, out)
        })?;
        add_json(results, "log.json", &log, &log.warnings)
    }

    pub fn blame(&self, cell: &str, results: &mut Results) -> Result<(), Failure> {
        enter(Stage::Analysing);
        let blame = xldiff_history::blame(&self.task.versions, cell, self);
        let blame = blame.map_err(|error| FailureCode::InvalidInput.because(error))?;
        results.write("text_url", "blame.txt", |out| {
            xldiff_report::write_blame(&blame, false, out)
        })?;
        add_json(results, "blame.json", &blame, &blame.warnings)
    }
}

impl Store for History<'_> {
    fn load(&self, index: usize) -> Result<Snapshot, String> {
        self.parent.ask_for_version(index)?;
        let snapshot = folder::read(Path::new(SNAPSHOT));
        fs::remove_dir_all(SNAPSHOT).map_err(|error| error.to_string())?;
        snapshot.map_err(|error| error.to_string())
    }

    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String> {
        let options = self.task.read_options(filename, None);
        xldiff_workbook::read(original, &options).map_err(|error| error.to_string())
    }
}
