//! What `git diff`, `git show` and `git log -p` run.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xldiff_history::git::Repo;
use xldiff_ops::Reader;
use xldiff_ops::commands::compare::compare_or_empty;
use xldiff_report::printable;
use xldiff_snapshot::Snapshot;

use super::open;
use crate::input;
use crate::output::{self, Destination::Stdout};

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
    let [_, old, _, _, new, ..] = words else {
        return Stdout.write(|out| writeln!(out, "* Unmerged path {}", name.display()));
    };
    let (old, new) = rayon::join(
        || open(repo, reader, old, name),
        || open(repo, reader, new, new_name),
    );
    let title = match (&old, &new) {
        (Ok(None), _) => format!("{} (added)", name.display()),
        (_, Ok(None)) => format!("{} (deleted)", name.display()),
        _ if name != new_name => format!("{} → {} (renamed)", name.display(), new_name.display()),
        _ => name.display().to_string(),
    };
    let diff = old.and_then(|old| Ok(compare_or_empty(old, new?, &Default::default())));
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
