//! An address in the settings means the cell that had it when its line was committed.

use std::collections::BTreeMap;

use anyhow::Result;
use xldiff_layout::is_address;
use xldiff_ops::{Reader, Source};
use xldiff_settings::followed;

use super::found::{FILE_NAME, Found, WorkbookSettings};

impl Found {
    /// Turns each address into that of the same cell in `new`. An address that is not committed yet,
    /// or is older than the workbook, is taken to be of `old`, or else of `new` itself.
    pub fn follow_addresses(
        &self,
        own: &mut WorkbookSettings,
        old: Option<&Source>,
        new: &Source,
        reader: &Reader,
    ) -> Result<()> {
        let mut by_commit: BTreeMap<Option<String>, Vec<&mut String>> = BTreeMap::new();
        for address in own.settings.places_mut().filter(|place| is_address(place)) {
            by_commit
                .entry(self.commit_of(address))
                .or_default()
                .push(address);
        }
        let mut now = None;
        for (commit, addresses) in by_commit {
            let then = match (
                commit.and_then(|commit| self.committed(&commit, &own.path).ok()),
                old,
            ) {
                (Some(bytes), _) => reader.read(bytes, &own.path, None)?,
                (None, Some(old)) => reader.open(old)?,
                (None, None) => continue,
            };
            let now = match &mut now {
                Some(now) => now,
                unread => unread.insert(reader.open(new)?),
            };
            let alignment = xldiff_diff::compare(&then, now, &Default::default()).alignment;
            for address in addresses {
                *address = followed(address, [&then, now], &alignment)?;
            }
        }
        Ok(())
    }

    /// The commit that wrote the address's line. Moving or indenting the line does not count.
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
        let ((repo, prefix), lines) = (self.repo().ok()?, format!("-L{number},{number}"));
        let file = format!("{prefix}{FILE_NAME}");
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
