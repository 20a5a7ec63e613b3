//! Puts a folder's copies into histories, beside the versions that the Snapshot Repo already has.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use xldiff_history::{FileCopy, Lineage, lineage};
use xldiff_ops::sign_off::Recorded;

use super::known::Known;
use super::memory::Run;

/// Of a workbook's newest versions, so many are read from the repo if their files are gone.
const MOST_FROM_REPO: usize = 3;

/// `assignments` are those of `--as`.
pub(super) fn place(
    mut copies: Vec<FileCopy>,
    run: &Run,
    known: &Known,
    assignments: &[String],
    recorded: Recorded<'_>,
) -> Result<Lineage> {
    let mut twins: HashMap<String, usize> = HashMap::new();
    copies
        .iter()
        .for_each(|it| *twins.entry(it.version.sha256.clone()).or_default() += 1);
    for copy in &mut copies {
        let sha256 = &copy.version.sha256;
        let is_renamed = |from: &str| twins[sha256] == 1 && !run.files.contains_key(from);
        let replaced = run
            .files
            .get(&copy.version.file)
            .and_then(|it| it.version.as_ref()?.replaced.as_deref());
        let saved_over = || known.workbook_of(replaced?, copy, |_| false);
        copy.workbook = known
            .workbook_of(sha256, copy, is_renamed)
            .or_else(saved_over)
            .cloned();
    }
    assignments
        .iter()
        .try_for_each(|it| assign(it, &mut copies, known))?;
    let from_repo = gone_versions(&copies, known, recorded)?;
    let taken = Vec::from_iter(known.workbooks.keys().map(String::as_str));
    Ok(lineage(
        &Vec::from_iter(copies.iter().chain(&from_repo)),
        &taken,
    ))
}

fn assign(assignment: &str, copies: &mut [FileCopy], known: &Known) -> Result<()> {
    let (file, workbook) = assignment
        .rsplit_once('=')
        .context("write --as with a file and a workbook, as 'Plan B.xlsx=Budget.xlsx'")?;
    let (file, workbook) = (file.trim().replace('\\', "/"), workbook.trim());
    let copy = copies.iter_mut().find(|it| it.version.file == file);
    let copy =
        copy.with_context(|| format!("--as names {file}, which is no workbook of the folder"))?;
    let is_recorded = |own: &&str| known.has(own, &copy.version.sha256, None);
    let recorded = copy
        .workbook
        .as_deref()
        .filter(is_recorded)
        .unwrap_or(workbook);
    ensure!(
        recorded == workbook,
        "{file} is in the repo already, as a version of {recorded}; track into a new repo to move it"
    );
    copy.workbook = Some(workbook.to_owned());
    Ok(())
}

/// A new copy may have been made from a file that has since been saved over, or deleted.
fn gone_versions(
    copies: &[FileCopy],
    known: &Known,
    recorded: Recorded<'_>,
) -> Result<Vec<FileCopy>> {
    let present: HashSet<_> = copies
        .iter()
        .filter(|it| it.put_back_at.is_none())
        .map(|it| &it.version.sha256)
        .collect();
    let new = Vec::from_iter(copies.iter().filter(|it| {
        it.workbook
            .as_ref()
            .is_none_or(|own| !known.has(own, &it.version.sha256, it.put_back_at))
    }));
    let mut wanted = Vec::new();
    for (name, workbook) in &known.workbooks {
        let gone = Vec::from_iter(
            workbook
                .versions
                .iter()
                .take(MOST_FROM_REPO)
                .filter(|it| !present.contains(&it.sha256)),
        );
        let may_follow = |copy: &&FileCopy| {
            copy.workbook
                .as_ref()
                .map_or_else(|| copy.is_named_like(name), |own| own == name)
        };
        if !gone.is_empty() && new.iter().any(may_follow) {
            wanted.extend(gone.into_iter().map(|it| (name, it)));
        }
    }
    let read = recorded.app.each(&wanted, |(name, version)| {
        let snapshot = recorded.load(&version.snapshot_path)?;
        let folder = name
            .rsplit_once('/')
            .map(|it| format!("{}/", it.0))
            .unwrap_or_default();
        let mut copy = FileCopy::new(
            &(folder + &snapshot.provenance.workbook_filename),
            version.saved_at,
            &snapshot,
        );
        (copy.workbook, copy.is_from_repo, copy.put_back_at) =
            (Some((*name).clone()), true, Some(version.saved_at));
        Ok(copy)
    });
    Ok(read.into_iter().collect::<Result<_, _>>()?)
}
