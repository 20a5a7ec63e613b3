//! All that the Snapshot Repo says of one workbook, and the state of each version that follows from it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::approval::{Actor, Approval, ApprovalRule, Decision, Verdict};
use crate::list::{Assessment, FORMAT_VERSION, Line, parents_of};

/// The names inside a workbook's folder.
pub const SETTINGS: &str = "settings.json";
pub const ARCHIVED: &str = "archived-until.txt";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WorkbookRecord {
    pub folder: String,
    /// These are the tracked ones, oldest first.
    pub lines: Vec<Line>,
    pub approvals: Vec<Approval>,
    pub settings: Option<StoredSettings>,
    /// The newest version that went to an archive was made then.
    pub archived_until: Option<Timestamp>,
}

/// `settings.json`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSettings {
    pub format_version: u32,
    /// The addresses in the settings are those of this version.
    pub snapshot: String,
    /// These addresses stood in earlier settings, and are still those of the version given here.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept_addresses: BTreeMap<String, String>,
    /// It has the shape of one entry of `.xldiff.yaml`.
    pub settings: Value,
}

impl StoredSettings {
    /// `snapshot` names the newest version.
    pub fn new(settings: Value, snapshot: &str, earlier: Option<&Self>) -> Self {
        let mut kept_addresses = BTreeMap::new();
        if let Some(earlier) = earlier {
            for address in addresses_in(&settings).intersection(&addresses_in(&earlier.settings)) {
                kept_addresses.insert(address.to_string(), earlier.snapshot_of(address).to_owned());
            }
        }
        Self {
            format_version: FORMAT_VERSION,
            snapshot: snapshot.to_owned(),
            kept_addresses,
            settings,
        }
    }

    /// Names the version in which `address` means the cell that has it.
    pub fn snapshot_of(&self, address: &str) -> &str {
        self.kept_addresses.get(address).unwrap_or(&self.snapshot)
    }

    /// Names the versions that are needed to follow the addresses.
    pub fn snapshots(&self) -> BTreeSet<&str> {
        self.kept_addresses
            .values()
            .chain([&self.snapshot])
            .map(String::as_str)
            .collect()
    }
}

fn addresses_in(settings: &Value) -> BTreeSet<&str> {
    match settings {
        Value::String(text) if xldiff_layout::is_address(text) => BTreeSet::from([text.as_str()]),
        Value::Array(all) => all.iter().flat_map(addresses_in).collect(),
        Value::Object(all) => all.values().flat_map(addresses_in).collect(),
        _ => BTreeSet::new(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Waiting,
    Approved,
    Rejected,
    Routine,
    /// A later version came before this one was decided.
    Superseded,
}

impl State {
    pub fn is_cleared(self) -> bool {
        matches!(self, Self::Approved | Self::Routine)
    }
}

/// One file, however many times in a row it was committed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedVersion {
    pub snapshot_path: String,
    pub sha256: String,
    pub subject: String,
    /// These two are what the file or its sender claims.
    pub saved_by: Option<String>,
    pub saved_at: Timestamp,
    pub recorded_at: Timestamp,
    /// The service proved this name.
    pub submitted_by: Option<String>,
    /// These are the hashes of the versions that it was made from.
    pub parents: Vec<String>,
    pub state: State,
    /// This is the path of the last approved version before it, or else of the first.
    pub compare_with: Option<String>,
    pub approvals: Vec<Approval>,
    #[serde(skip)]
    pub assessment: Option<Assessment>,
    /// These are indexes into the workbook's versions.
    #[serde(skip)]
    pub parent_indexes: Vec<usize>,
    #[serde(skip)]
    pub last_approved: Option<usize>,
    /// These people saved, committed or sent this file, at any time.
    #[serde(skip)]
    authors: BTreeSet<String>,
}

impl RecordedVersion {
    pub fn snapshot(&self) -> &str {
        self.snapshot_path.rsplit('/').next().unwrap_or_default()
    }

    /// Gives the version that `compare_with` names, from all those of its workbook.
    pub fn reference<'v>(&self, versions: &'v [Self]) -> Option<&'v Self> {
        self.compare_with
            .as_ref()
            .and(versions.get(self.last_approved.unwrap_or(0)))
    }

    /// Gives the people whose last word on this version is `verdict`.
    pub fn people_who(&self, verdict: Verdict) -> Vec<&str> {
        let decisions = self
            .approvals
            .iter()
            .filter(|it| it.verdict != Verdict::Comment);
        let last = BTreeMap::from_iter(decisions.map(|it| (it.by.to_lowercase(), it)));
        Vec::from_iter(
            last.into_values()
                .filter(|it| it.verdict == verdict)
                .map(|it| &*it.by),
        )
    }

    /// Gives the versions whose edits it has and the last approved one lacks, unless they need nobody.
    fn unapproved_ancestors<'v>(&self, versions: &'v [Self]) -> Vec<&'v Self> {
        let Some(approved) = self.last_approved else {
            return Vec::new();
        };
        let covered = ancestors(versions, approved);
        let own = self
            .parent_indexes
            .iter()
            .flat_map(|&it| ancestors(versions, it));
        let open = own
            .filter(|it| !covered.contains(it))
            .map(|it| &versions[it]);
        open.filter(|it| !it.state.is_cleared()).collect()
    }

    fn decided(&self) -> Option<State> {
        if !self.people_who(Verdict::Rejected).is_empty() {
            return Some(State::Rejected);
        }
        // Once a version had its approvals, a stricter rule does not take them away.
        let approvals = self
            .approvals
            .iter()
            .filter(|it| it.verdict == Verdict::Approved);
        let needed = approvals.map(|it| it.needed).min()?;
        (self.people_who(Verdict::Approved).len() >= needed).then_some(State::Approved)
    }
}

impl WorkbookRecord {
    pub fn owner(&self) -> Option<&str> {
        self.settings.as_ref()?.settings["owner"].as_str()
    }

    pub fn rule(&self) -> Result<ApprovalRule, String> {
        let stored = self
            .settings
            .as_ref()
            .and_then(|it| it.settings.get("approvals"));
        let rule = stored.map(ApprovalRule::deserialize).transpose();
        rule.map(Option::unwrap_or_default)
            .map_err(|why| format!("the {SETTINGS} of {} is not valid: {why}", self.folder))
    }

    /// The oldest is first.
    pub fn versions(&self) -> Vec<RecordedVersion> {
        let runs = Vec::from_iter(
            self.lines
                .chunk_by(|one, next| one.sha256() == next.sha256()),
        );
        let parents = parents_of(&Vec::from_iter(runs.iter().map(|run| &run[0])));
        let mut authors = BTreeMap::<_, BTreeSet<_>>::new();
        for line in &self.lines {
            let people = [line.author(), line.saver(), line.submitted_by.as_deref()];
            authors
                .entry(line.sha256())
                .or_default()
                .extend(people.into_iter().flatten().map(String::from));
        }
        let mut versions: Vec<RecordedVersion> = Vec::new();
        let (mut last_approved, mut is_disputed) = (None, false);
        for (index, (run, parent_indexes)) in runs.iter().zip(parents).enumerate() {
            let is_own =
                |approval: &&Approval| run.iter().any(|line| line.snapshot == approval.snapshot);
            let reference = versions.get(last_approved.unwrap_or(0));
            let is_current =
                |it: &&Assessment| it.compared_with.as_deref() == reference.map(|it| &*it.sha256);
            let first_sent = run
                .iter()
                .min_by_key(|it| it.accepted_at)
                .unwrap_or(&run[0]);
            let mut version = RecordedVersion {
                authors: authors[run[0].sha256()].clone(),
                snapshot_path: run[0].snapshot_path(&self.folder),
                sha256: run[0].sha256().to_owned(),
                subject: run[0].subject.clone(),
                saved_by: run[0].author().or(run[0].saver()).map(String::from),
                saved_at: run[0].made_at(),
                recorded_at: first_sent.accepted_at,
                submitted_by: first_sent.submitted_by.clone(),
                parents: Vec::from_iter(
                    parent_indexes.iter().map(|&it| versions[it].sha256.clone()),
                ),
                state: if index + 1 == runs.len() {
                    State::Waiting
                } else {
                    State::Superseded
                },
                compare_with: reference.map(|it| it.snapshot_path.clone()),
                approvals: self.approvals.iter().filter(is_own).cloned().collect(),
                assessment: run
                    .iter()
                    .rev()
                    .filter_map(|it| it.assessment.as_ref())
                    .find(is_current)
                    .cloned(),
                parent_indexes,
                last_approved,
            };
            is_disputed |= versions
                .iter()
                .any(|it| it.state == State::Rejected && it.sha256 == version.sha256);
            let is_routine = last_approved.is_some()
                && !is_disputed
                && version.assessment.as_ref().is_some_and(|it| it.routine);
            version.state = version
                .decided()
                .or(is_routine.then_some(State::Routine))
                .unwrap_or(version.state);
            match version.state {
                State::Approved => (last_approved, is_disputed) = (Some(index), false),
                State::Rejected => is_disputed = true,
                _ => {}
            }
            versions.push(version);
        }
        versions
    }

    /// Says why `actor` may not approve or reject one of `versions`, if there is a reason.
    pub fn objection(
        &self,
        versions: &[RecordedVersion],
        version: &RecordedVersion,
        actor: &Actor,
        verdict: Verdict,
    ) -> Option<String> {
        let Some(name) = &actor.name else {
            return Some(match actor.is_checked {
                true => "only a named user can decide or comment; the service's USERS setting names them".to_owned(),
                false => "git does not know who you are; say it with: git config --global user.name 'Your Name'".to_owned(),
            });
        };
        let rule = match self.rule() {
            Ok(rule) => rule,
            Err(why) => return Some(why),
        };
        let is_own = |version: &RecordedVersion| version.authors.iter().any(|it| actor.may_be(it));
        match verdict {
            Verdict::Comment => {
                (!actor.may_comment).then(|| format!("{name} may read, but not comment"))
            }
            _ if !actor.may_approve => Some(format!("{name} does not have the role approve")),
            _ if !rule.from.is_empty() && !rule.from.iter().any(|it| actor.is(it)) => {
                Some(format!(
                    "{name} is not among those who approve {}: {}",
                    self.folder,
                    rule.from.join(", ")
                ))
            }
            Verdict::Approved if is_own(version) => Some(format!(
                "{name} made or submitted this version, so someone else must approve it"
            )),
            Verdict::Approved
                if version
                    .unapproved_ancestors(versions)
                    .into_iter()
                    .any(is_own) =>
            {
                Some(format!(
                    "this version was made from one of {name}'s own that nobody has approved, so someone else must approve one of them"
                ))
            }
            _ => None,
        }
    }

    pub fn approval(
        &self,
        decision: &Decision,
        actor: &Actor,
        id: &str,
    ) -> Result<Approval, String> {
        let versions = self.versions();
        let version = versions
            .iter()
            .find(|it| it.snapshot() == decision.snapshot);
        let version =
            version.ok_or_else(|| format!("{} no longer has that version", self.folder))?;
        if let Some(objection) = self.objection(&versions, version, actor, decision.verdict) {
            return Err(objection);
        }
        Ok(Approval {
            format_version: FORMAT_VERSION,
            id: id.to_owned(),
            snapshot: decision.snapshot.clone(),
            sha256: version.sha256.clone(),
            compared_with: version.last_approved.map(|it| versions[it].sha256.clone()),
            by: actor.name.clone().unwrap_or_default(),
            name_checked: actor.is_checked,
            at: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
            verdict: decision.verdict,
            needed: self.rule()?.needed(),
            comment: decision.comment.clone(),
            notes: decision.notes.clone(),
        })
    }
}

/// Gives the indexes of a version and of all that it was made from.
pub fn ancestors(versions: &[RecordedVersion], index: usize) -> BTreeSet<usize> {
    crate::list::ancestors(index, |it| &versions[it].parent_indexes)
}
