//! Finds the version from which some copies were made.

use xldiff_graph::OpenWorkbook;
use xldiff_history::{FileCopy, last_save, lineage};
use xldiff_snapshot::Snapshot;

use crate::sign_off::Recorded;
use crate::{App, Content, ErrorKind, Result, Source, files};

/// So many of a recorded workbook's newest versions are tried as the base.
const MOST_RECORDED: usize = 20;

impl App {
    /// Looks among the workbooks beside the copies, and in the Snapshot Repo.
    ///
    /// A copy is never taken for the base: if the true base is gone, one copy looks like the other's
    /// parent, and its edits would be lost.
    pub fn find_base(&self, copies: &[Source], recorded: Option<Recorded<'_>>) -> Result<Source> {
        let sides: Vec<Snapshot> = self
            .each(copies, |it| self.reader.open(it))
            .into_iter()
            .collect::<Result<_>>()?;
        let described = |source: &Source, snapshot: &Snapshot| {
            FileCopy::new(&source.file_name(), Default::default(), snapshot)
        };
        let own = Vec::from_iter(
            copies
                .iter()
                .zip(&sides)
                .map(|(source, side)| described(source, side)),
        );
        let is_earlier = |snapshot: &Snapshot| {
            let is_after = |side: &Snapshot| {
                last_save(side)
                    .1
                    .zip(last_save(snapshot).1)
                    .is_none_or(|(its, own)| its >= own)
            };
            sides.iter().all(|side| {
                is_after(side)
                    && side.provenance.original_sha256 != snapshot.provenance.original_sha256
            })
        };
        let mut candidates = Vec::from_iter(neighbours(copies).into_iter().map(|it| (it, false)));
        candidates.extend(
            recorded
                .map(|it| recorded_versions(it, &own))
                .transpose()?
                .into_iter()
                .flatten(),
        );
        let weighed = self.each(&candidates, |(source, is_known_kin)| {
            let snapshot = self.reader.open(source)?;
            let is_kin = || {
                let candidate = described(source, &snapshot);
                *is_known_kin
                    || own
                        .iter()
                        .any(|copy| lineage(&[&candidate, copy], &[]).workbooks.len() == 1)
            };
            let entries = |side| {
                xldiff_diff::compare(&snapshot, side, &Default::default())
                    .summary
                    .edits
            };
            let distance = (is_earlier(&snapshot) && is_kin())
                .then(|| sides.iter().map(entries).sum::<usize>());
            Ok(distance.map(|it| {
                (
                    it,
                    source.clone(),
                    snapshot.provenance.original_sha256.clone(),
                )
            }))
        });
        let mut weighed = Vec::from_iter(weighed.into_iter().flatten().flatten());
        weighed.sort_by_key(|it| it.0);
        let why = "cannot tell which version these copies were made from: no earlier copy lies beside them or is tracked. Give the base first";
        let (least, base, sha256) = weighed
            .first()
            .ok_or_else(|| ErrorKind::Refused.because(why))?;
        let nearest = self.reader.open(base)?;
        for (_, rival, _) in weighed
            .iter()
            .filter(|it| it.0 == *least && it.2 != *sha256)
        {
            let is_same =
                xldiff_diff::compare(&nearest, &self.reader.open(rival)?, &Default::default())
                    .summary
                    .edits
                    == 0;
            let why = format!(
                "cannot tell whether these copies were made from {} or {}. Give the base first",
                base.name, rival.name
            );
            ErrorKind::Refused.unless(is_same, why)?;
        }
        Ok(base.clone())
    }
}

fn neighbours(copies: &[Source]) -> Vec<Source> {
    let folders = copies.iter().filter_map(|it| {
        Some(
            std::path::absolute(it.home.as_ref()?)
                .ok()?
                .parent()?
                .to_owned(),
        )
    });
    let entries = std::collections::BTreeSet::from_iter(folders)
        .into_iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    let mut paths = Vec::from_iter(
        entries
            .filter(|it| files::is_workbook_path(&it.file_name().to_string_lossy()))
            .map(|it| it.path()),
    );
    paths.sort();
    paths.iter().map(|it| Source::at(it)).collect()
}

/// Gives the versions of each workbook that has one of the copies, or the name of one, and says which it was.
fn recorded_versions(recorded: Recorded<'_>, copies: &[FileCopy]) -> Result<Vec<(Source, bool)>> {
    let mut found = Vec::new();
    for workbook in recorded.status()?.workbooks {
        let name = workbook.workbook.rsplit('/').next().unwrap_or_default();
        let has_copy = workbook
            .versions
            .iter()
            .any(|it| copies.iter().any(|copy| copy.version.sha256 == it.sha256));
        if !has_copy && !copies.iter().any(|copy| copy.is_named_like(name)) {
            continue;
        }
        for version in workbook.versions.iter().take(MOST_RECORDED) {
            let snapshot = recorded.load(&version.snapshot_path)?;
            let name = snapshot.provenance.workbook_filename.clone();
            found.push((
                Source::new(name, Content::Open(OpenWorkbook::new(snapshot).into())),
                has_copy,
            ));
        }
    }
    Ok(found)
}
