//! What `git diff`, `git show` and `git log -p` run.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use xldiff_history::git::Repo;
use xldiff_ops::Reader;
use xldiff_ops::commands::compare::compare_or_empty;
use xldiff_report::printable;
use xldiff_settings::Settings;
use xldiff_snapshot::Snapshot;

use super::versions::{open, source};
use crate::input;
use crate::output::{self, Destination::Stdout};
use crate::settings::{Finder, Found, WorkbookSettings};

/// A driver that fails would end git's whole listing, so what cannot be read is said in its place.
pub fn textconv(repo: &Repo, reader: &Reader, file: &Path) -> Result<()> {
    match open(repo, reader, file, Path::new("workbook")) {
        Ok(snapshot) => Stdout.write(|out| {
            snapshot
                .iter()
                .try_for_each(|snapshot| write_flat(snapshot, out))
        }),
        Err(error) => {
            let hash = xldiff_snapshot::sha256(&input::read_file(file)?);
            Stdout.write(|out| writeln!(out, "{}\nsha256 {hash}", printable(&format!("{error:#}"))))
        }
    }
}

pub fn diff(repo: &Repo, reader: &Reader, words: &[PathBuf]) -> Result<()> {
    let (name, new_name) = (&words[0], words.get(7).unwrap_or(&words[0]));
    let [_, old_file, _, _, new_file, ..] = words else {
        return Stdout.write(|out| writeln!(out, "* Unmerged path {}", name.display()));
    };
    let (old, new) = rayon::join(
        || open(repo, reader, old_file, name),
        || open(repo, reader, new_file, new_name),
    );
    let title = match (&old, &new) {
        (Ok(None), _) => format!("{} (added)", name.display()),
        (_, Ok(None)) => format!("{} (deleted)", name.display()),
        _ if name != new_name => format!("{} → {} (renamed)", name.display(), new_name.display()),
        _ => name.display().to_string(),
    };
    let diff = old.and_then(|old| {
        let (new, options) = (new?, Default::default());
        let settings = Finder::default();
        let has_secrets = settings.may_have_secrets(new_name);
        settings
            .for_workbook(new_name)
            .and_then(|found| followed(found, repo, reader, [old_file, new_file], new_name))
            .and_then(|it| Ok(compare_or_empty(old, new, &options, &it)?))
            .or_else(|why| {
                // git also shows versions from before the settings were written, which they need not fit.
                output::say("warning", &format!("the settings are not used: {why:#}"));
                let [old, new] = [(old_file, name), (new_file, new_name)]
                    .map(|(file, name)| open(repo, reader, file, name));
                let diff = compare_or_empty(old?, new?, &options, &Default::default())?;
                Ok(if has_secrets { diff.redacted() } else { diff })
            })
    });
    // Under git's pager the output is a pipe, and may have colour all the same.
    let is_paged =
        std::env::var_os("GIT_PAGER_IN_USE").is_some() && std::env::var_os("NO_COLOR").is_none();
    let may_color = is_paged
        && repo
            .text(&["config", "--get-colorbool", "color.diff", "true"])
            .is_ok_and(|answer| answer == "true");
    Stdout.write_listing(|color, out| {
        writeln!(out, "xldiff {}", printable(&title))?;
        match &diff {
            Ok(diff) => {
                output::warn(&diff.warnings);
                xldiff_report::write_text(
                    diff,
                    xldiff_report::Length::Summarised,
                    color || may_color,
                    out,
                )?;
            }
            Err(error) => writeln!(
                out,
                "cannot be compared: {}",
                printable(&format!("{error:#}"))
            )?,
        }
        writeln!(out)
    })
}

/// The settings, with their addresses as they are in the new version.
fn followed(
    found: Option<(Arc<Found>, WorkbookSettings)>,
    repo: &Repo,
    reader: &Reader,
    files: [&PathBuf; 2],
    name: &Path,
) -> Result<Settings> {
    let Some((found, mut own)) = found else {
        return Ok(Settings::default());
    };
    let [old, new] = files.map(|file| source(repo, file, name));
    if let Some(new) = new? {
        found.follow_addresses(&mut own, old?.as_ref(), &new, reader)?;
    }
    Ok(own.settings)
}

/// The snapshot's files that can be changes, one after the other. A title starts at the margin and
/// its lines do not, so git names the file in each hunk's header.
fn write_flat(snapshot: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    for file in snapshot
        .files()
        .iter()
        .filter(|file| file.is_compared && !file.path.ends_with(".csv"))
    {
        let text: String = file.pieces().collect();
        if !text.is_empty() {
            writeln!(out, "{}", printable(&file.path))?;
        }
        for line in text.lines() {
            writeln!(
                out,
                "  {}",
                line.split('\t')
                    .map(printable)
                    .collect::<Vec<_>>()
                    .join("\t")
            )?;
        }
    }
    Ok(())
}
