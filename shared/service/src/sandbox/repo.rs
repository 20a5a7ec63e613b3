//! The Snapshot Repo, as the child reaches it through its parent.

use std::fs;
use std::path::Path;

use xldiff_history::approval::Actor;
use xldiff_history::record::{StoredSettings, WorkbookRecord};
use xldiff_history::{NewEntry, Records, RepoRecords, Selection, Store, Version};
use xldiff_snapshot::{Snapshot, folder};

use super::parent::Parent;
use super::protocol::{ASKED_FOR, Question, Task};

pub(super) struct Repo<'a> {
    pub task: &'a Task,
    pub parent: &'a Parent,
}

impl Records for Repo<'_> {
    fn actor(&self) -> &Actor {
        &self.task.actor
    }

    fn read(&self, selection: &Selection) -> Result<RepoRecords, String> {
        self.parent.ask(Question::Records(selection.clone()), Ok)
    }

    fn has_commit(&self, commit: &str) -> Result<bool, String> {
        self.parent.ask(Question::HasCommit(commit.to_owned()), Ok)
    }

    fn load(&self, snapshot_path: &str) -> Result<Snapshot, String> {
        self.parent
            .ask(Question::Snapshot(snapshot_path.to_owned()), |()| {
                let snapshot = folder::read(Path::new(ASKED_FOR));
                fs::remove_dir_all(ASKED_FOR).map_err(|error| error.to_string())?;
                snapshot.map_err(|error| error.to_string())
            })
    }

    fn add(&self, entries: Vec<(String, NewEntry)>) -> Result<Vec<WorkbookRecord>, String> {
        self.parent.ask(Question::Add(entries), Ok)
    }
}

impl Store for Repo<'_> {
    fn versions(&self) -> &[Version] {
        &self.task.history.versions
    }

    fn parents(&self, index: usize) -> Vec<usize> {
        self.task.history.parents[index].clone()
    }

    fn settings(&self) -> Option<&StoredSettings> {
        self.task.history.settings.as_ref()
    }

    fn load(&self, index: usize) -> Result<Snapshot, String> {
        Records::load(self, &self.versions()[index].path)
    }

    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String> {
        let snapshot = self.task.reader().read(original, filename, None);
        snapshot.map_err(|error| error.to_string())
    }
}
