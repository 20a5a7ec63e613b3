//! An address in the settings means the cell that had it when its line was committed.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use xldiff_diff::Diff;
use xldiff_layout::{is_address, locate};
use xldiff_settings::{Settings, followed, followed_with_its_list};
use xldiff_snapshot::Snapshot;

use super::found::{Found, WorkbookSettings};
use crate::error::Result;
use crate::reader::{Reader, Source};

/// The workbooks of a run. They are read only if the settings have an address.
pub(super) struct Versions<'a, F> {
    pub reader: &'a Reader,
    pub old: Option<&'a Source>,
    pub new: LazyCell<Result<Option<Snapshot>>, F>,
}

/// The addresses that one commit wrote.
#[derive(Default)]
struct Written<'a> {
    sensitive: Vec<String>,
    others: Vec<&'a mut String>,
}

impl Found {
    /// Turns each address into that of the same cell in the new workbook. An address that is not
    /// committed yet, or is older than the workbook, is taken to be of the old one. If it is sensitive,
    /// it counts for the new one as well.
    pub(super) fn follow_addresses(
        &self,
        own: &mut WorkbookSettings,
        versions: &Versions<'_, impl FnOnce() -> Result<Option<Snapshot>>>,
    ) -> Result<()> {
        let (addresses, mut sensitive): (Vec<_>, _) = own
            .settings
            .sensitive
            .drain(..)
            .partition(|it| is_address(it));
        let mut by_commit: BTreeMap<Option<String>, Written<'_>> = BTreeMap::new();
        for address in addresses {
            by_commit
                .entry(self.commit_of(&address))
                .or_default()
                .sensitive
                .push(address);
        }
        for address in own.settings.places_mut().filter(|place| is_address(place)) {
            by_commit
                .entry(self.commit_of(address))
                .or_default()
                .others
                .push(address);
        }
        for (commit, written) in by_commit {
            let committed = commit.and_then(|commit| self.committed(&commit, &own.path).ok());
            let is_certain = committed.is_some();
            let then = match committed {
                Some(bytes) => Some(versions.reader.read(bytes, &own.path, None)?),
                None => versions
                    .old
                    .map(|old| versions.reader.open(old))
                    .transpose()?,
            };
            let both = match &then {
                Some(then) => versions
                    .new
                    .as_ref()
                    .map_err(Clone::clone)?
                    .as_ref()
                    .map(|now| [then, now]),
                None => None,
            };
            let Some(both @ [then, now]) = both else {
                sensitive.extend(written.sensitive);
                continue;
            };
            let alignment = xldiff_diff::compare(then, now, &Default::default()).alignment;
            for address in written.others {
                *address = followed(address, both, &alignment)?;
            }
            for address in written.sensitive {
                let moved = followed_with_its_list(&address, both, &alignment)?;
                let stands = moved.is_empty() || (!is_certain && locate(now, &address).is_ok());
                sensitive.extend(moved.into_iter().chain(stands.then_some(address)));
            }
        }
        own.settings.sensitive = sensitive;
        Ok(())
    }

    /// Gives the commit that wrote the address's line. Moving or indenting the line does not count.
    fn commit_of(&self, address: &str) -> Option<String> {
        let has = |line: &str, text: &str| {
            line.match_indices(text).any(|(start, _)| {
                !line[start + text.len()..].starts_with(|c: char| c.is_alphanumeric() || c == ':')
            })
        };
        // YAML may have doubled the quotes around a sheet's name.
        let spellings = [address.to_owned(), address.replace('\'', "''")];
        let is_it = |line: &str| {
            !line.trim_start().starts_with('#') && spellings.iter().any(|text| has(line, text))
        };
        let number = self.text.lines().position(is_it)? + 1;
        let ((repo, prefix), lines) = (self.repo(), format!("-L{number},{number}"));
        let file = format!("{prefix}{}", self.name);
        let words = ["blame", "--porcelain", "-w", "-M", &lines]
            .into_iter()
            .chain(self.commit.as_deref())
            .chain(["--", &file]);
        let blame = repo.text(&Vec::from_iter(words)).ok()?;
        blame
            .split(' ')
            .next()
            .filter(|id| id.bytes().any(|digit| digit != b'0'))
            .map(String::from)
    }
}

/// Turns the addresses of the first version into those of the second.
pub(crate) fn followed_through(
    settings: &Settings,
    both: [&Snapshot; 2],
    diff: &LazyCell<Diff, impl FnOnce() -> Diff>,
) -> Result<Settings> {
    let mut settings = settings.clone();
    for address in settings.places_mut().filter(|it| is_address(it)) {
        *address = followed(address, both, &diff.alignment)?;
    }
    for address in Vec::from_iter(settings.sensitive.extract_if(.., |it| is_address(it))) {
        let moved = followed_with_its_list(&address, both, &diff.alignment)?;
        settings.sensitive.extend(if moved.is_empty() {
            vec![address]
        } else {
            moved
        });
    }
    Ok(settings)
}
