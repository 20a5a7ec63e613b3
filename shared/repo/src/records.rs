//! Reads the workbooks' records, and commits approvals and settings to them.

use std::collections::{BTreeMap, HashSet};

use gix::ObjectId;
use gix::objs::Tree;
use jiff::Timestamp;
use xldiff_history::approval::{APPROVALS, Actor, Verdict};
use xldiff_history::list::{VERSIONS, folder_named};
use xldiff_history::record::{ARCHIVED, SETTINGS, StoredSettings, WorkbookRecord};
use xldiff_history::{NewEntry, RepoRecords, Selection, is_within};

use crate::cache::Cache;
use crate::history::COMMITS_PER_FETCH;
use crate::home::{Home, NewCommit};
use crate::read::{entry, homes, read_record, read_text};
use crate::tree::set_text;
use crate::{Error, Person, RepoPath, SnapshotRepo};

impl SnapshotRepo {
    pub fn records(&self, selection: &Selection) -> Result<RepoRecords, Error> {
        let wanted = selection.commit.as_deref().map(commit_id).transpose()?;
        self.retrying(|cache| {
            let commit = match wanted {
                Some(commit) => cache.need_commits(commit, 1).map(|()| wanted)?,
                None => cache.tip()?.commit,
            };
            let mut homes = homes(cache, commit)?;
            homes.retain(|path, _| self.allows(path).is_ok());
            let folders = selection
                .names
                .iter()
                .map(|name| folder_meant(name, &homes));
            let named: Vec<String> = folders.collect::<Result<_, _>>()?;
            let folders = self.own_part_of(named, &homes);
            homes.retain(|path, _| is_within(path.as_str(), &folders));
            let files = |home| {
                [VERSIONS, APPROVALS, SETTINGS, ARCHIVED].map(|name| Some(entry(home, name)?.oid))
            };
            cache.need(homes.values().flat_map(files).flatten())?;
            let records = homes
                .iter()
                .map(|(path, home)| read_record(cache, path, home));
            let mut workbooks: Vec<WorkbookRecord> = records.collect::<Result<_, _>>()?;
            workbooks.retain(|record| !record.lines.is_empty());
            Ok(RepoRecords {
                commit: commit.map(|it| it.to_string()),
                folders,
                workbooks,
            })
        })
    }

    /// Narrows some folders, or the whole repo, to what the configuration allows and holds a workbook.
    fn own_part_of(&self, named: Vec<String>, homes: &BTreeMap<RepoPath, Tree>) -> Vec<String> {
        let own = &self.config.folders;
        let is_used = |folder: &String| {
            homes.is_empty()
                || homes
                    .keys()
                    .any(|it| is_within(it.as_str(), std::slice::from_ref(folder)))
        };
        let inside_named = own
            .iter()
            .filter(|it| is_within(it, &named) && !named.contains(it) && is_used(it));
        named
            .iter()
            .filter(|it| is_within(it, own))
            .chain(inside_named)
            .cloned()
            .collect()
    }

    /// Gives the record of the workbook in exactly this folder. A new workbook's is empty.
    pub fn record(&self, workbook: &RepoPath) -> Result<WorkbookRecord, Error> {
        self.allows(workbook)?;
        self.retrying(|cache| {
            let tip = cache.tip()?.commit;
            let home = Home::open(cache, tip, workbook)?;
            read_record(cache, workbook, &home.tree)
        })
    }

    /// Whether the commit is the tip, or came before it.
    pub fn has_commit(&self, commit: &str) -> Result<bool, Error> {
        let wanted = commit_id(commit)?;
        self.retrying(|cache| {
            let (mut next, mut seen) = (Vec::from_iter(cache.tip()?.commit), HashSet::new());
            while let Some(id) = next.pop() {
                if id == wanted {
                    return Ok(true);
                }
                cache.need_commits(id, COMMITS_PER_FETCH)?;
                next.extend(
                    cache
                        .commit(id)?
                        .parents
                        .into_iter()
                        .filter(|it| seen.insert(*it)),
                );
            }
            Ok(false)
        })
    }

    /// Makes a commit for each entry, pushes them together, and gives the records as they then stand.
    /// Each try judges the entries against the tip, so of two at once the later sees the earlier.
    pub fn add(
        &self,
        entries: &[(String, NewEntry)],
        actor: &Actor,
        job_id: &str,
    ) -> Result<Vec<WorkbookRecord>, Error> {
        let entries = entries
            .iter()
            .map(|(workbook, entry)| Ok((RepoPath::parse(workbook)?, entry)));
        let entries: Vec<_> = entries.collect::<Result<_, Error>>()?;
        entries
            .iter()
            .try_for_each(|(workbook, _)| self.allows(workbook))?;
        let committer = &self.config.committer;
        let author = actor.name.clone().map(|name| Person {
            name,
            email: actor.email.clone().unwrap_or_default(),
        });
        self.retrying(|cache| {
            let tip = cache.tip()?;
            let (mut head, mut records) = (tip.commit, Vec::new());
            for (workbook, entry) in &entries {
                let mut home = Home::open(cache, head, workbook)?;
                let mut record = read_record(cache, workbook, &home.tree)?;
                if let Some(verb) = enter(cache, &mut home.tree, &mut record, entry, actor, job_id)?
                {
                    let commit = NewCommit {
                        author: author.as_ref().unwrap_or(committer),
                        authored_at: Timestamp::now(),
                        committer,
                        message: &format!("{verb} {workbook}"),
                        job_id,
                    };
                    home.commit(cache, &mut head, &commit)?;
                }
                records.push(record);
            }
            if let Some(head) = head.filter(|_| head != tip.commit) {
                cache.push(head, &tip.branch)?;
            }
            Ok(records)
        })
    }
}

/// Changes the folder and the record, and gives the commit's first words. Gives `None` if the entry is there already.
fn enter(
    cache: &mut Cache,
    home: &mut Tree,
    record: &mut WorkbookRecord,
    entry: &NewEntry,
    actor: &Actor,
    job_id: &str,
) -> Result<Option<&'static str>, Error> {
    let missing = || {
        Error::NotFound(format!(
            "the Snapshot Repo has no workbook {}",
            record.folder
        ))
    };
    let newest = record.lines.last().ok_or_else(missing)?;
    match entry {
        NewEntry::Decision(_) if record.approvals.iter().any(|it| it.id == job_id) => Ok(None),
        NewEntry::Decision(decision) => {
            let approval = record
                .approval(decision, actor, job_id)
                .map_err(Error::Invalid)?;
            let earlier = read_text(cache, home, APPROVALS)?.unwrap_or_default();
            let line = serde_json::to_string(&approval).map_err(Error::cache)?;
            set_text(
                cache,
                home,
                APPROVALS,
                &String::from_iter(earlier.lines().chain([&*line]).flat_map(|it| [it, "\n"])),
            )?;
            record.approvals.push(approval);
            Ok(Some(match decision.verdict {
                Verdict::Approved => "Approve a version of",
                Verdict::Rejected => "Reject a version of",
                Verdict::Comment => "Comment on a version of",
            }))
        }
        NewEntry::Settings(_) if !actor.may_configure => Err(Error::Invalid(
            "only an admin may change a workbook's settings".to_owned(),
        )),
        NewEntry::Settings(new)
            if record
                .settings
                .as_ref()
                .is_some_and(|it| it.settings == *new) =>
        {
            Ok(None)
        }
        NewEntry::Settings(new) => {
            let stored =
                StoredSettings::new(new.clone(), &newest.snapshot, record.settings.as_ref());
            let json = serde_json::to_string_pretty(&stored).map_err(Error::cache)?;
            set_text(cache, home, SETTINGS, &(json + "\n"))?;
            record.settings = Some(stored);
            Ok(Some("Change the settings of"))
        }
    }
}

fn commit_id(text: &str) -> Result<ObjectId, Error> {
    ObjectId::from_hex(text.as_bytes())
        .map_err(|_| Error::Invalid(format!("{text:?} is not the id of a commit")))
}

/// `name` is a workbook's folder or one above it, or the end of just one such folder.
fn folder_meant(name: &str, homes: &BTreeMap<RepoPath, Tree>) -> Result<String, Error> {
    let mut folders = std::collections::BTreeSet::new();
    for path in homes.keys().map(RepoPath::as_str) {
        folders.extend(
            path.match_indices('/')
                .map(|(at, _)| &path[..at])
                .chain([path]),
        );
    }
    for spelling in RepoPath::spellings(name)? {
        let exact = folders.get(spelling.as_str()).copied();
        if let Some(folder) = exact.map_or_else(
            || folder_named(spelling.as_str(), folders.iter().copied()),
            |it| Ok(Some(it)),
        )? {
            return Ok(folder.to_owned());
        }
    }
    Err(Error::NotFound(format!(
        "the Snapshot Repo has no workbook {name}"
    )))
}
