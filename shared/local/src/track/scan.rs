//! Finds a folder's files, and reads those that have changed.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use xldiff_history::FileCopy;
use xldiff_history::record::RecordedVersion;
use xldiff_ops::files::{self, Stamp};
use xldiff_ops::{App, ErrorKind, Source};

use super::known::Known;
use super::memory::{Memory, Run, SeenFile, SeenVersion};
use super::options::TrackOptions;

/// A file that has changed this lately may still be being saved.
const SETTLING: Duration = Duration::from_secs(2);

pub(super) type Stamps = BTreeMap<String, Stamp>;

pub(super) fn stamps(options: &TrackOptions) -> Stamps {
    let found = files::in_folder(&options.folder).into_iter();
    found
        .filter_map(|it| Some((it.relative, Stamp::of(&it.path).ok()?)))
        .collect()
}

/// Gives the files as they are to be taken. One that is still changing stays as it last was.
///
/// A program that copies or syncs a file may give it its old time before it is whole.
pub(super) fn settled(now: &Stamps, a_moment_ago: Option<&Stamps>, last: &Run) -> Stamps {
    let taken = now.iter().filter_map(|(file, &stamp)| {
        let is_old = stamp.modified.elapsed().map_or(true, |it| it >= SETTLING);
        let is_settled = is_old && a_moment_ago.is_none_or(|it| it.get(file) == Some(&stamp));
        let stamp = if is_settled {
            stamp
        } else {
            last.files.get(file)?.stamp
        };
        Some((file.clone(), stamp))
    });
    taken.collect()
}

/// Gives each file as it is now, and the copies of those that can be read.
pub(super) fn read(
    app: &App,
    options: &TrackOptions,
    memory: &Memory,
    stamps: &Stamps,
    last: &Run,
    known: &Known,
) -> (BTreeMap<String, SeenFile>, Vec<FileCopy>) {
    let stamps = Vec::from_iter(stamps);
    let read = app.each(&stamps, |&(file, &stamp)| {
        if let Some(copy) = memory.copy(file, stamp) {
            return Ok(copy);
        }
        let snapshot = app.reader.open(&Source::at(&options.folder.join(file)))?;
        if snapshot.provenance.encrypted && !options.allow_plaintext {
            return Err(ErrorKind::Password.because(format!(
                "{file} is encrypted; --allow-plaintext commits its content as plain text"
            )));
        }
        let copy = FileCopy::new(
            file,
            Timestamp::try_from(stamp.modified).unwrap_or_default(),
            &snapshot,
        );
        memory.keep_copy(&copy, stamp);
        Ok(copy)
    });
    let (mut files, mut copies) = (BTreeMap::new(), Vec::new());
    for ((file, &stamp), copy) in stamps.into_iter().zip(read) {
        let before = last.files.get(file).and_then(|it| it.version.clone());
        let seen = match copy {
            Ok(mut copy) => {
                let version = match (before, known.by_file.get(file)) {
                    (None, Some(recorded)) => version_after_absence(recorded, &mut copy),
                    (before, _) => version_after(before, &mut copy),
                };
                copies.push(copy);
                SeenFile {
                    stamp,
                    version: Some(version),
                    failure: None,
                }
            }
            Err(why) => SeenFile {
                stamp,
                version: before,
                failure: Some(why.to_string()),
            },
        };
        files.insert(file.clone(), seen);
    }
    (files, copies)
}

/// The file was not seen in the last run, but `recorded` once came from its path. It may be of another workbook now.
fn version_after_absence(recorded: &RecordedVersion, copy: &mut FileCopy) -> SeenVersion {
    let before = SeenVersion {
        sha256: recorded.sha256.clone(),
        time: recorded.saved_at,
        put_back_at: Some(recorded.saved_at).filter(|it| *it > copy.time()),
        replaced: None,
    };
    SeenVersion {
        replaced: None,
        ..version_after(Some(before), copy)
    }
}

/// `before` is what the same path last held.
fn version_after(before: Option<SeenVersion>, copy: &mut FileCopy) -> SeenVersion {
    let before = match before {
        Some(same) if same.sha256 == copy.version.sha256 => {
            copy.put_back_at = same.put_back_at;
            return same;
        }
        other => other.filter(|_| copy.has_own_name()),
    };
    if let Some(later) = before.as_ref().filter(|it| it.time >= copy.time()) {
        copy.put_back_at = Some(Timestamp::now().max(later.time + Duration::from_secs(1)));
    }
    SeenVersion {
        sha256: copy.version.sha256.clone(),
        time: copy.time(),
        put_back_at: copy.put_back_at,
        replaced: before.map(|it| it.sha256),
    }
}
