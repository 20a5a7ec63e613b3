//! A workbook's versions, and a cell's, for a terminal.

use std::io::{self, Write};

use xldiff_diff::{Diff, Summary};
use xldiff_formula::{CellRef, Range};
use xldiff_history::{Blame, CellChange, Log, LogEntry, LostEdits, Version};

use crate::digest::Length;
use crate::printable;
use crate::text::{FAINT, OLD, PLACE, RISK, paint, write_text};
use crate::wording::{counted, listed, shortened};

/// Enough of a commit's id to tell it from the others in a very large repo.
const COMMIT_DIGITS: usize = 10;
/// A merge's lost edits are listed if they take no more than this, about a third of a screen.
const MOST_LOST_LINES: usize = 20;
/// In the blame of a range, a version with more cells than this has them summed up.
const MOST_CELLS_LISTED: usize = 12;
/// About as many as fit on one line.
const MOST_RANGES_NAMED: usize = 8;
/// In characters. A cell can hold 32,767.
const LONGEST_CONTENT: usize = 300;

/// Shortens a commit's id, also in `COMMIT:PATH`.
fn short(name: &str) -> String {
    let (commit, path) = name.split_at(name.find(':').unwrap_or(name.len()));
    commit.chars().take(COMMIT_DIGITS).collect::<String>() + path
}

fn without_email(author: Option<&str>) -> &str {
    let author = author.unwrap_or_default();
    author.split(" <").next().unwrap_or(author)
}

fn heading(version: &Version, color: bool) -> String {
    let commit = short(version.commit.as_deref().unwrap_or("-"));
    let date = crate::approvals::time(version.date);
    let by = format!("{date}  {}", without_email(version.author.as_deref()));
    format!(
        "{}  {}  {}",
        paint(color, PLACE, &commit),
        paint(color, FAINT, by.trim_end()),
        printable(&version.subject)
    )
}

/// `3 formula, 1 row`
fn by_category(summary: &Summary) -> String {
    let counts = summary.edits_by_category.iter();
    let counts: Vec<String> = counts
        .map(|(name, count)| format!("{count} {name}"))
        .collect();
    counts.join(", ")
}

pub fn write_log(log: &Log, color: bool, out: &mut dyn Write) -> io::Result<()> {
    if log.versions.is_empty() {
        return writeln!(out, "No version was made in that time.");
    }
    for (index, entry) in log.versions.iter().enumerate() {
        writeln!(out, "{}", heading(&entry.version, color))?;
        if let ([parent], Some(next)) = (&entry.parents[..], log.versions.get(index + 1))
            && next.error.is_none()
            && next.version.commit.as_ref() != Some(parent)
        {
            writeln!(out, "    made from {}", short(parent))?;
        }
        match (&entry.error, &entry.summary) {
            (Some(error), _) => {
                let why = format!("cannot be read: {error}");
                writeln!(out, "    {}", paint(color, OLD, &why))?;
            }
            (None, Some(summary)) => write_changes(entry, summary, color, out)?,
            (None, None) => writeln!(out, "    first version")?,
        }
    }
    Ok(())
}

fn write_changes(
    entry: &LogEntry,
    summary: &Summary,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "    ")?;
    if let [first, others @ ..] = &entry.parents[..]
        && !others.is_empty()
    {
        let others: Vec<String> = others.iter().map(|it| short(it)).collect();
        write!(
            out,
            "merges {} into {}, with ",
            others.join(" and "),
            short(first)
        )?;
    }
    match summary.edits {
        0 => writeln!(out, "no changes")?,
        edits => writeln!(out, "{}: {}", counted(edits, "edit"), by_category(summary))?,
    }
    for lost in &entry.lost {
        write_lost(lost, color, out)?;
    }
    if let Some(diff) = &entry.changes {
        let lines = listing(diff, Length::All, color)?;
        return lines
            .iter()
            .try_for_each(|line| writeln!(out, "      {line}"));
    }
    for (flag, count) in &summary.edits_by_flag {
        writeln!(
            out,
            "    {}",
            paint(color, RISK, &format!("! {count} {flag}"))
        )?;
    }
    Ok(())
}

fn listing(diff: &Diff, length: Length, color: bool) -> io::Result<Vec<String>> {
    let mut listing = Vec::new();
    write_text(diff, length, color, &mut listing)?;
    let listing = String::from_utf8_lossy(&listing);
    let mut lines = Vec::from_iter(
        listing
            .lines()
            .filter(|line| !line.is_empty())
            .map(String::from),
    );
    // The last line counts the edits again.
    lines.pop();
    Ok(lines)
}

fn write_lost(lost: &LostEdits, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let summary = &lost.diff.summary;
    let warning = format!(
        "! lost {} of the side that ends at {} ({}: {})",
        counted(summary.edits, "edit"),
        short(lost.side.split(':').next().unwrap_or_default()),
        without_email(lost.author.as_deref()),
        lost.subject
    );
    writeln!(out, "    {}", paint(color, RISK, &warning))?;

    let lines = listing(&lost.diff, Length::Summarised, color)?;
    if lines.len() <= MOST_LOST_LINES {
        return lines
            .iter()
            .try_for_each(|line| writeln!(out, "      {line}"));
    }
    let quoted = |name: &str| format!("'{}'", printable(&short(name)).replace('\'', r"'\''"));
    let (base, side) = (quoted(&lost.base), quoted(&lost.side));
    writeln!(out, "      {}", by_category(summary))?;
    writeln!(
        out,
        "      for all that side's edits: xldiff compare {base} {side}"
    )
}

fn shown(content: &Option<String>) -> String {
    match content {
        Some(text) => printable(&shortened(text, LONGEST_CONTENT)).into_owned(),
        None => "(empty)".to_owned(),
    }
}

fn labelled(label: &Option<String>) -> String {
    label
        .as_ref()
        .map_or(String::new(), |it| format!("{}: ", printable(it)))
}

fn what_changed(change: &CellChange) -> String {
    match change.old {
        Some(_) => format!("{} → {}", shown(&change.old), shown(&change.new)),
        None => format!("entered as {}", shown(&change.new)),
    }
}

pub fn write_blame(blame: &Blame, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let place = paint(color, PLACE, &blame.cell);
    if blame.changes.is_empty() && blame.period != Default::default() {
        return writeln!(
            out,
            "{place}  no change in that time led to what it holds now"
        );
    }
    if blame.is_range && blame.changes.is_empty() {
        return writeln!(out, "{place}  holds nothing");
    }
    if blame.is_range {
        let cells = counted(blame.changes.len(), "cell");
        writeln!(
            out,
            "{place}  {cells}, each under the version that last changed it"
        )?;
        for changes in blame
            .changes
            .chunk_by(|one, next| one.version == next.version)
        {
            writeln!(out, "\n{}", heading(&changes[0].version, color))?;
            write_cells_of_version(changes, color, out)?;
        }
        return Ok(());
    }
    writeln!(
        out,
        "{place}  {}{}",
        labelled(&blame.label),
        shown(&blame.content)
    )?;
    for change in &blame.changes {
        writeln!(out, "\n{}", heading(&change.version, color))?;
        writeln!(
            out,
            "    {}  {}",
            printable(&change.cell),
            what_changed(change)
        )?;
    }
    if blame.changes.is_empty() {
        writeln!(out, "\nNo version has anything in this cell.")?;
    }
    Ok(())
}

fn write_cells_of_version(
    changes: &[CellChange],
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (changed, entered): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.old.is_some());
    for (changes, verb) in [(changed, "changed"), (entered, "entered")] {
        if changes.len() > MOST_CELLS_LISTED {
            let ranges = rectangles(changes.iter().map(|it| it.current_cell));
            let cells = counted(changes.len(), "cell");
            writeln!(
                out,
                "    {cells} {verb}: {}",
                listed(&ranges, MOST_RANGES_NAMED)
            )?;
            continue;
        }
        for change in changes {
            let place = paint(color, PLACE, &change.current_cell.to_string());
            writeln!(
                out,
                "    {place}  {}{}",
                labelled(&change.label),
                what_changed(change)
            )?;
        }
    }
    Ok(())
}

/// Covers exactly these cells, which come row by row.
fn rectangles(cells: impl Iterator<Item = CellRef>) -> Vec<Range> {
    let mut runs: Vec<Range> = Vec::new();
    for at in cells {
        match runs.last_mut() {
            Some(run) if run.last.offset(0, 1) == Some(at) => run.last = at,
            _ => runs.push(at.into()),
        }
    }
    // Runs of the same columns then follow each other, top to bottom.
    runs.sort_by_key(|run| (run.first.col, run.last.col, run.first.row));
    runs.dedup_by(|below, above| {
        let continues =
            below.first.col == above.first.col && above.last.offset(1, 0) == Some(below.last);
        if continues {
            above.last = below.last;
        }
        continues
    });
    runs.sort_by_key(|run| (run.first.row, run.first.col));
    runs
}

#[test]
fn neighbouring_cells_become_rectangles() {
    let cells = "A1 B1 D1 A2 B2 A3 A5"
        .split(' ')
        .map(|at| at.parse().unwrap());
    assert_eq!(Range::spell_list(&rectangles(cells)), "A1:B2 D1 A3 A5");
}
