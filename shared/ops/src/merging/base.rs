//! Finds the version from which some copies were made.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use xldiff_graph::OpenWorkbook;
use xldiff_history::{FileCopy, last_save};
use xldiff_snapshot::Snapshot;

use crate::files::{self, Stamp};
use crate::sign_off::Recorded;
use crate::{App, Content, ErrorKind, Result, Source};

/// So many of a recorded workbook's newest versions are tried as the base.
const MOST_RECORDED: usize = 20;

/// A file beside the copies is not read if it is over so many times as large or as small as they are.
const MOST_GROWTH: u64 = 4;

struct Candidate {
    source: Source,
    /// It was on the disk, or in the Snapshot Repo, by then.
    seen_at: Option<Timestamp>,
    is_known_kin: bool,
}

/// A candidate that is earlier than all the copies, and akin to them.
struct Weighed<'a> {
    source: &'a Source,
    saved_by: Option<String>,
    time: Option<Timestamp>,
    /// These are the edits from it to each copy.
    distances: Vec<usize>,
}

impl Weighed<'_> {
    fn total(&self) -> usize {
        self.distances.iter().sum()
    }

    /// If some copy is as near to an earlier version, this may be a draft of another copy.
    fn is_ruled_out_by(&self, other: &Self) -> bool {
        let mut both = other.distances.iter().zip(&self.distances);
        other.time < self.time && both.any(|(its, own)| its <= own)
    }

    /// Whether it is named after its saver, as some of the copies are and others are not.
    fn is_named_as_a_draft(&self, copies: &[Source]) -> bool {
        let words = |text: &str| {
            let all = text
                .split(|it: char| !it.is_alphabetic())
                .filter(|it| it.len() > 1);
            BTreeSet::from_iter(all.map(str::to_lowercase))
        };
        let saver = words(self.saved_by.as_deref().unwrap_or_default());
        saver
            .intersection(&words(&self.source.file_name()))
            .any(|word| {
                let named = copies
                    .iter()
                    .filter(|it| words(&it.file_name()).contains(word));
                (1..copies.len()).contains(&named.count())
            })
    }
}

struct Side {
    snapshot: Snapshot,
    described: FileCopy,
    written_at: Option<Timestamp>,
}

fn edits_between(old: &Snapshot, new: &Snapshot) -> usize {
    xldiff_diff::compare(old, new, &Default::default())
        .summary
        .edits
}

fn written_at(source: &Source) -> Option<Timestamp> {
    Stamp::of(source.home.as_ref()?)
        .ok()?
        .modified
        .try_into()
        .ok()
}

impl App {
    /// Looks among the workbooks beside the copies, and in the Snapshot Repo.
    ///
    /// A copy is never taken for the base: if the true base is gone, one copy looks like the other's
    /// parent, and its edits would be lost.
    pub(super) fn find_base(
        &self,
        sources: &[Source],
        recorded: Option<Recorded<'_>>,
    ) -> Result<Source> {
        let copies = self.each(sources, |source| self.side(source));
        let copies: Vec<Side> = copies.into_iter().collect::<Result<_>>()?;
        let mut candidates = neighbours(sources);
        candidates.extend(
            recorded
                .map(|it| recorded_versions(it, &copies))
                .transpose()?
                .into_iter()
                .flatten(),
        );
        let distances = self.each(&candidates, |candidate| {
            let own = self.side(&candidate.source)?;
            let is_kin = |copy: &Side| own.described.may_be_kin(&copy.described);
            let fits = copies
                .iter()
                .all(|it| it.follows(&own.snapshot, candidate.seen_at))
                && (candidate.is_known_kin || copies.iter().any(is_kin));
            let distance = |copy: &Side| edits_between(&own.snapshot, &copy.snapshot);
            Ok(fits.then(|| {
                (
                    last_save(&own.snapshot),
                    Vec::from_iter(copies.iter().map(distance)),
                )
            }))
        });
        let all = Vec::from_iter(distances.into_iter().zip(&candidates).filter_map(
            |(found, it)| {
                let ((saved_by, saved_at), distances) = found.ok()??;
                Some(Weighed {
                    source: &it.source,
                    saved_by,
                    time: saved_at.or(it.seen_at),
                    distances,
                })
            },
        ));
        let mut left = Vec::from_iter(
            all.iter()
                .filter(|it| !all.iter().any(|other| it.is_ruled_out_by(other))),
        );
        left.sort_by_key(|it| it.total());
        let why = "cannot tell which version these copies were made from: no earlier copy lies beside them or is tracked. Give the base first";
        let nearest = left
            .first()
            .ok_or_else(|| ErrorKind::Refused.because(why))?;
        let base = nearest.source;
        ErrorKind::Refused.unless(
            left.len() > 1 || !nearest.is_named_as_a_draft(sources),
            format!("cannot tell whether all these copies were made from {}, or only one. Give the base first", base.name),
        )?;
        for rival in left[1..]
            .iter()
            .filter(|it| it.total() == nearest.total())
            .map(|it| it.source)
        {
            let why = format!(
                "cannot tell whether these copies were made from {} or {}. Give the base first",
                base.name, rival.name
            );
            ErrorKind::Refused.unless(
                edits_between(&self.reader.open(base)?, &self.reader.open(rival)?) == 0,
                why,
            )?;
        }
        Ok(base.clone())
    }

    /// The first file was given as the base. Gives an earlier version that each of the others is nearer to, if
    /// there is one. The first is then just one more copy, whose edits a merge as given would undo.
    pub(super) fn truer_base(
        &self,
        sources: &[Source],
        recorded: Option<Recorded<'_>>,
    ) -> Option<Source> {
        let base = self.find_base(sources, recorded).ok()?;
        let [found, given] = [&base, &sources[0]].map(|it| self.reader.open(it).ok());
        let (found, given) = found.zip(given)?;
        let is_nearer =
            |copy: Snapshot| edits_between(&found, &copy) < edits_between(&given, &copy);
        sources[1..]
            .iter()
            .all(|it| self.reader.open(it).is_ok_and(is_nearer))
            .then_some(base)
    }

    fn side(&self, source: &Source) -> Result<Side> {
        let snapshot = self.reader.open(source)?;
        Ok(Side {
            described: FileCopy::new(
                &snapshot.provenance.workbook_filename,
                Default::default(),
                &snapshot,
            ),
            written_at: written_at(source),
            snapshot,
        })
    }
}

impl Side {
    /// An earlier merge of the copies is as near to them as their base, and claims the time of one of them.
    fn follows(&self, other: &Snapshot, seen_at: Option<Timestamp>) -> bool {
        let claimed = last_save(other)
            .1
            .zip(last_save(&self.snapshot).1)
            .filter(|(its, own)| its != own);
        other.provenance.original_sha256 != self.snapshot.provenance.original_sha256
            && claimed
                .or(seen_at.zip(self.written_at))
                .is_some_and(|(its, own)| its <= own)
    }
}

fn neighbours(copies: &[Source]) -> Vec<Candidate> {
    let folders = copies.iter().filter_map(|it| {
        Some(
            std::path::absolute(it.home.as_ref()?)
                .ok()?
                .parent()?
                .to_owned(),
        )
    });
    let entries = BTreeSet::from_iter(folders)
        .into_iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    let mut paths = Vec::from_iter(
        entries
            .filter(|it| files::is_workbook_path(&it.file_name().to_string_lossy()))
            .map(|it| it.path()),
    );
    let size = |path: &Path| path.metadata().map_or(0, |it| it.len());
    let sizes = Vec::from_iter(copies.iter().filter_map(|it| it.home.as_deref()).map(size));
    paths.retain(|path| {
        sizes
            .iter()
            .any(|&own| size(path).max(own) / MOST_GROWTH <= size(path).min(own))
    });
    paths.sort();
    let candidate = |source| Candidate {
        seen_at: written_at(&source),
        source,
        is_known_kin: false,
    };
    paths.iter().map(|it| candidate(Source::at(it))).collect()
}

/// Gives the versions of each workbook that has one of the copies, or the name of one.
fn recorded_versions(recorded: Recorded<'_>, copies: &[Side]) -> Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for workbook in recorded.status()?.workbooks {
        let name = workbook.workbook.rsplit('/').next().unwrap_or_default();
        let has_copy = workbook.versions.iter().any(|it| {
            copies
                .iter()
                .any(|copy| copy.described.version.sha256 == it.sha256)
        });
        if !has_copy && !copies.iter().any(|copy| copy.described.is_named_like(name)) {
            continue;
        }
        for version in workbook.versions.iter().take(MOST_RECORDED) {
            let snapshot = recorded.load(&version.snapshot_path)?;
            let name = format!(
                "version {:.7} of {}",
                version.sha256, snapshot.provenance.workbook_filename
            );
            let source = Source::new(name, Content::Open(OpenWorkbook::new(snapshot).into()));
            found.push(Candidate {
                source,
                seen_at: Some(version.recorded_at),
                is_known_kin: has_copy,
            });
        }
    }
    Ok(found)
}
