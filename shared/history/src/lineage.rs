//! Works out which of a folder's files are versions of one workbook, and which each was made from.
//!
//! Two models on one template share their labels and formulas, so content alone never joins two files
//! with different names. The names must allow it, and the typed numbers must bear it out.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xldiff_snapshot::Snapshot;

use crate::copy_name::CopyName;
use crate::likeness::{Sketch, Tally};

/// Copies with one name in one folder need share only so much of their content.
const LIKE_NAMESAKES: f64 = 0.3;
/// Other copies must share so much of their content, and of their typed numbers.
const LIKE_COPIES: f64 = 0.6;
/// Files whose names differ in a number, as `Plant 1` and `Plant 2` do, must share so much.
const LIKE_NUMBERED: f64 = 0.9;
/// A version's parent is looked for among so many before it, by a sample of so many of their values.
const MOST_PARENTS: usize = 20;
const FINE_SAMPLE: usize = 8192;

/// One file of the folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileCopy {
    pub version: FileVersion,
    /// This is the workbook that a person or an earlier run has put it in.
    pub workbook: Option<String>,
    /// It was read from the Snapshot Repo, where a file of the same name may be from another folder.
    pub is_from_repo: bool,
    /// It took a newer file's place then, and so comes after that one whatever it claims.
    pub put_back_at: Option<Timestamp>,
    name: CopyName,
    created: Option<String>,
    file_time: Timestamp,
    content: Sketch,
    numbers: Sketch,
    fine: Sketch,
    tally: Tally,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileVersion {
    /// This is its path in the folder.
    pub file: String,
    pub sha256: String,
    /// These two are what the file claims.
    pub saved_by: Option<String>,
    pub saved_at: Option<Timestamp>,
    /// This is the earlier file that it is most like.
    pub parent: Option<String>,
    /// These are the hashes of that file, and of any other whose edits were merged in.
    pub parents: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackedWorkbook {
    pub name: String,
    /// The oldest is first.
    pub versions: Vec<FileVersion>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lineage {
    pub schema_version: u32,
    pub workbooks: Vec<TrackedWorkbook>,
    pub warnings: Vec<String>,
}

fn said(snapshot: &Snapshot, key: &str) -> Option<String> {
    let text = snapshot.metadata.get(key).map(str::trim);
    text.filter(|it| !it.is_empty()).map(String::from)
}

/// Gives who saved a file and when, as it claims. A time that is still a day away counts as none.
pub fn last_save(snapshot: &Snapshot) -> (Option<String>, Option<Timestamp>) {
    let tomorrow = Timestamp::now() + jiff::SignedDuration::from_hours(24);
    let time = said(snapshot, "modified").and_then(|it| it.parse().ok());
    (
        said(snapshot, "last_modified_by"),
        time.filter(|it| *it < tomorrow),
    )
}

impl FileCopy {
    pub fn new(file: &str, file_time: Timestamp, snapshot: &Snapshot) -> Self {
        let (saved_by, saved_at) = last_save(snapshot);
        Self {
            version: FileVersion {
                file: file.to_owned(),
                sha256: snapshot.provenance.original_sha256.clone(),
                saved_by,
                saved_at,
                parent: None,
                parents: Vec::new(),
            },
            workbook: None,
            is_from_repo: false,
            put_back_at: None,
            name: CopyName::new(file),
            created: said(snapshot, "created"),
            file_time,
            content: Sketch::of(snapshot),
            numbers: Sketch::of_numbers(snapshot),
            fine: Sketch::of_size(snapshot, FINE_SAMPLE),
            tally: Tally::of(snapshot),
        }
    }

    /// A file that does not say when it was saved goes by the file system.
    pub fn time(&self) -> Timestamp {
        self.put_back_at
            .or(self.version.saved_at)
            .unwrap_or(self.file_time)
    }

    pub fn is_named_like(&self, file: &str) -> bool {
        let other = CopyName::new(file);
        self.name.is_within(&other) || other.is_within(&self.name)
    }

    pub fn may_be_kin(&self, other: &Self) -> bool {
        self.kinship(other).is_some()
    }

    /// A name such as `Book1.xlsx` is given to one workbook after another.
    pub fn has_own_name(&self) -> bool {
        !self.name.says_nothing()
    }

    fn kinship(&self, other: &Self) -> Option<(Kinship, f64)> {
        let has_one_origin = self.created.is_some() && self.created == other.created;
        let (own, its) = (&self.name, &other.name);
        let is_named_alike = own.is_within(its) || its.is_within(own);
        if !(is_named_alike || has_one_origin || own.differs_by_numbers(its)) {
            return None;
        }
        let content = self.content.likeness(&other.content);
        let both = if self.numbers.is_empty() && other.numbers.is_empty() {
            content
        } else {
            content.min(self.numbers.likeness(&other.numbers))
        };
        let is_copy = match () {
            _ if self.version.sha256 == other.version.sha256 => is_named_alike,
            _ if own.is_namesake(its) && !(self.is_from_repo || other.is_from_repo) => {
                content >= LIKE_NAMESAKES || (has_one_origin && content > LIKE_NAMESAKES / 3.0)
            }
            _ if is_named_alike => both >= LIKE_COPIES,
            _ => own.differs_by_numbers(its) && both >= LIKE_NUMBERED,
        };
        let kinship = if is_copy {
            Kinship::Copy
        } else {
            Kinship::Doubtful
        };
        (is_copy || both >= LIKE_COPIES || (own.is_namesake(its) && content >= LIKE_NAMESAKES))
            .then_some((kinship, content))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kinship {
    Copy,
    Doubtful,
}

/// No new workbook gets a name that is `taken`.
pub fn lineage(copies: &[&FileCopy], taken: &[&str]) -> Lineage {
    let mut copies = copies.to_vec();
    copies.sort_by_key(|it| (it.time(), it.file_time, &it.version.file));
    let mut warnings = Vec::new();
    let groups = groups(&copies, &mut warnings);
    let assigned = copies.iter().filter_map(|it| it.workbook.as_deref());
    let mut taken =
        BTreeSet::from_iter(assigned.chain(taken.iter().copied()).map(str::to_lowercase));
    let mut workbooks = Vec::from_iter(groups.into_iter().map(|group| {
        let name = group.iter().find_map(|it| it.workbook.clone()).unwrap_or_else(|| {
            let plainest = group.iter().map(|it| &it.name).min_by_key(|it| it.length()).unwrap_or(&group[0].name);
            (1..).map(|count| plainest.spell(count)).find(|it| taken.insert(it.to_lowercase())).unwrap_or_default()
        });
        for pair in group.windows(2).filter(|it| it[0].version.sha256 != it[1].version.sha256 && it[1].put_back_at.is_none()) {
            let [earlier, later] = [0, 1].map(|index| &pair[index].version);
            if earlier.saved_at.is_none() || later.saved_at.is_none() || earlier.saved_at == later.saved_at {
                warnings.push(format!("{} and {} do not say which was saved first, so their order is that of the file system", earlier.file, later.file));
            }
        }
        TrackedWorkbook { name, versions: with_parents(&group) }
    }));
    workbooks.sort_by(|a, b| a.name.cmp(&b.name));
    Lineage {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        workbooks,
        warnings,
    }
}

/// Joins the most alike first. A file whose name says nothing joins only one workbook.
fn groups<'c>(copies: &[&'c FileCopy], warnings: &mut Vec<String>) -> Vec<Vec<&'c FileCopy>> {
    let pairs = (0..copies.len())
        .into_par_iter()
        .flat_map_iter(|later| (0..later).map(move |earlier| (earlier, later)));
    let kin =
        |(a, b): (usize, usize)| match copies[a].workbook.as_ref().zip(copies[b].workbook.as_ref())
        {
            Some((one, other)) => (one == other).then_some((Kinship::Copy, f64::INFINITY, a, b)),
            None => copies[a]
                .kinship(copies[b])
                .map(|(kinship, likeness)| (kinship, likeness, a, b)),
        };
    let mut pairs = pairs.filter_map(kin).collect::<Vec<_>>();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut group_of = Vec::from_iter(0..copies.len());
    let mut workbook_of = Vec::from_iter(copies.iter().map(|it| it.workbook.as_ref()));
    let mut is_named = Vec::from_iter(copies.iter().map(|it| !it.name.says_nothing()));
    for &(.., a, b) in pairs.iter().filter(|it| it.0 == Kinship::Copy) {
        let (kept, joined) = (group_of[a], group_of[b]);
        let are_told_apart = workbook_of[kept]
            .zip(workbook_of[joined])
            .map(|(one, other)| one != other);
        let is_bridge = is_named[kept]
            && is_named[joined]
            && (copies[a].name.says_nothing() || copies[b].name.says_nothing());
        if kept != joined && !are_told_apart.unwrap_or(is_bridge) {
            group_of
                .iter_mut()
                .filter(|it| **it == joined)
                .for_each(|it| *it = kept);
            workbook_of[kept] = workbook_of[kept].or(workbook_of[joined]);
            is_named[kept] |= is_named[joined];
        }
    }
    let mut told = BTreeSet::new();
    for &(.., a, b) in &pairs {
        let is_open = group_of[a] != group_of[b]
            && (workbook_of[group_of[a]].is_none() || workbook_of[group_of[b]].is_none());
        if is_open && told.insert(group_of[a].max(group_of[b])) {
            let [one, other] = [a, b].map(|it| &copies[it].version.file);
            warnings.push(format!("cannot tell whether {one} and {other} are one workbook or two on one template, so they are kept apart; --as puts them together"));
        }
    }
    let mut groups: BTreeMap<usize, Vec<&FileCopy>> = BTreeMap::new();
    copies
        .iter()
        .zip(group_of)
        .for_each(|(copy, group)| groups.entry(group).or_default().push(copy));
    groups.into_values().collect()
}

/// Of two that are equally near, the later is taken. A version is a merge if it also has all that
/// another branch added.
fn with_parents(group: &[&FileCopy]) -> Vec<FileVersion> {
    let mut parents: Vec<Vec<usize>> = Vec::new();
    let mut ancestors: Vec<BTreeSet<usize>> = Vec::new();
    for (index, copy) in group.iter().enumerate() {
        let earlier = (0..index).rev().take(MOST_PARENTS);
        // The tally counts double, since it alone knows where a value stands.
        let distance = |it: &usize| {
            group[*it].fine.distance(&copy.fine) + 2 * group[*it].tally.distance(&copy.tally)
        };
        let mut own = Vec::from_iter(earlier.clone().min_by_key(distance));
        let mut before = own
            .first()
            .map(|&it| ancestors[it].clone())
            .unwrap_or_default();
        for side in earlier {
            let base = ancestors[side]
                .intersection(&before)
                .max()
                .filter(|&&base| base != side);
            if base.is_some_and(|&base| {
                copy.fine
                    .takes_from(&group[side].fine, &group[base].fine, &group[own[0]].fine)
            }) {
                own.push(side);
                before.extend(&ancestors[side]);
            }
        }
        before.insert(index);
        parents.push(own);
        ancestors.push(before);
    }
    let versions = group
        .iter()
        .zip(parents)
        .map(|(copy, parents)| FileVersion {
            parent: parents.first().map(|&it| group[it].version.file.clone()),
            parents: Vec::from_iter(parents.iter().map(|&it| group[it].version.sha256.clone())),
            ..copy.version.clone()
        });
    versions.collect()
}
