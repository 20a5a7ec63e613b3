//! What each version changed, and what each merge lost.

use serde::Serialize;
use xldiff_diff::{Diff, Summary};
use xldiff_snapshot::SCHEMA_VERSION;

use crate::ancestry::common_ancestor;
use crate::loader::Loader;
use crate::lost::lost_edits;
use crate::period::Period;
use crate::store::{Store, Version};

#[derive(Debug, Serialize)]
pub struct Log {
    pub schema_version: u32,
    /// Each comes before those that it was made from.
    pub versions: Vec<LogEntry>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct LogEntry {
    #[serde(flatten)]
    pub version: Version,
    /// The commits of the versions that it was made from, passing over those that cannot be read.
    pub parents: Vec<String>,
    /// Against the first of `parents`. A first version has none.
    pub summary: Option<Summary>,
    /// These are the edits that `summary` counts, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Diff>,
    /// For a merge: each side whose edits are not all in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<LostEdits>,
    /// Why this version cannot be read.
    pub error: Option<String>,
}

/// The edits that one side of a merge made, and that the merge does not have.
#[derive(Debug, Serialize)]
pub struct LostEdits {
    /// That side's last version, as `COMMIT:PATH`. The entries have its addresses.
    pub side: String,
    /// The version from which the sides parted, in the same form.
    pub base: String,
    /// Of that side's last version.
    pub author: Option<String>,
    pub subject: String,
    #[serde(flatten)]
    pub diff: Diff,
}

#[derive(Clone, Copy, Default)]
pub struct LogOptions {
    /// Only so many of the period's versions are listed, the newest first.
    pub limit: Option<usize>,
    pub period: Period,
    pub with_edits: bool,
}

pub fn log(store: &dyn Store, options: LogOptions) -> Log {
    let mut loader = Loader::new(store);
    let mut entries = Vec::new();
    let in_period = store
        .versions()
        .iter()
        .enumerate()
        .filter(|(_, it)| options.period.contains(it.date));
    let listed = Vec::from_iter(in_period.take(options.limit.unwrap_or(usize::MAX)));
    let end = listed.last().map_or(0, |(index, _)| index + 1);
    for (index, version) in listed {
        let mut entry = LogEntry {
            version: version.clone(),
            parents: Vec::new(),
            summary: None,
            changes: None,
            lost: Vec::new(),
            error: None,
        };
        loader.look_ahead(index..end);
        entry.error = fill_in(&mut entry, index, options.with_edits, store, &mut loader).err();
        entries.push(entry);
        loader.forget(index);
    }
    Log {
        schema_version: SCHEMA_VERSION,
        versions: entries,
        warnings: loader.warnings,
    }
}

fn fill_in(
    entry: &mut LogEntry,
    index: usize,
    with_edits: bool,
    store: &dyn Store,
    loader: &mut Loader<'_>,
) -> Result<(), String> {
    let versions = store.versions();
    loader.check(index)?;
    let parents = loader.readable_parents(index);
    let commits = parents.iter().filter_map(|&it| versions[it].commit.clone());
    entry.parents = commits.collect();
    if let Some(&first) = parents.first() {
        entry.summary = Some(loader.step(first, index)?.summary.clone());
        if with_edits {
            entry.changes = Some(loader.compare(first, index)?.diff);
        }
    }
    let sides = store.parents(index);
    if sides.len() < 2 {
        return Ok(());
    }
    for &side in &sides {
        match lost_by_side(index, side, store, loader) {
            Ok(lost) => entry.lost.extend(lost),
            Err(why) => loader.warnings.push(format!(
                "cannot tell whether the merge {} kept the edits of {}: {why}",
                versions[index].name(),
                versions[side].name()
            )),
        }
    }
    Ok(())
}

fn lost_by_side(
    merge: usize,
    side: usize,
    store: &dyn Store,
    loader: &mut Loader<'_>,
) -> Result<Option<LostEdits>, String> {
    let others = store.parents(merge).into_iter().filter(|&it| it != side);
    let bases = others.filter_map(|other| common_ancestor(side, other, |it| store.parents(it)));
    let base = bases.min();
    if base == Some(side) {
        return Ok(None);
    }
    if loader.step(side, merge)?.summary.edits == 0 {
        return Ok(None);
    }
    let side_to_merge = loader.compare(side, merge)?.diff;
    let base = base.ok_or("the sides have no version in common")?;
    let base_to_side = loader.compare(base, side)?.diff;
    let base_to_merge = loader.compare(base, merge)?.diff;
    let diff = lost_edits(base_to_side, &side_to_merge, &base_to_merge);
    let (side, base) = (&store.versions()[side], &store.versions()[base]);
    let git_name = |version: &Version| format!("{}:{}", version.name(), version.path);
    Ok((!diff.changes.is_empty()).then(|| LostEdits {
        side: git_name(side),
        base: git_name(base),
        author: side.author.clone(),
        subject: side.subject.clone(),
        diff,
    }))
}
