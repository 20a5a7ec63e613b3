//! A merge's conflicts, for a terminal.

use std::io::{self, Write};

use xldiff_merge::{Conflict, Outcome};

use crate::printable;
use crate::text::{FAINT, PLACE, RISK, STRONG, paint};
use crate::wording::{counted, noun, range_name, shortened, visible};

/// In characters. The JSON has the whole.
const LONGEST_VERSION: usize = 400;

fn place(conflict: &Conflict) -> String {
    let cells = conflict
        .cell
        .map(|it| it.to_string())
        .or(conflict.range.map(range_name));
    let place = match (&conflict.sheet, cells) {
        (Some(sheet), Some(cells)) if cells.contains(' ') => format!("{sheet}, {cells}"),
        (Some(sheet), Some(cells)) => format!("{sheet}!{cells}"),
        (Some(sheet), None) => sheet.clone(),
        (None, _) => "Workbook".to_owned(),
    };
    let kind = (!conflict.category.is_content()).then(|| noun(conflict.category));
    match (
        kind.filter(|kind| !place.contains(&format!(", {kind}"))),
        conflict
            .name
            .as_ref()
            .filter(|&name| Some(name) != conflict.sheet.as_ref()),
    ) {
        (Some(kind), Some(name)) => format!("{place}: {kind} \"{name}\""),
        (Some(kind), None) => format!("{place}: {kind}"),
        (None, _) => place,
    }
}

pub fn write_conflict(conflict: &Conflict, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let labels = Vec::from_iter(
        [&conflict.row_label, &conflict.column_label]
            .into_iter()
            .flatten()
            .map(String::as_str),
    );
    let title = format!(
        "{}  {}",
        paint(color, PLACE, &place(conflict)),
        printable(&labels.join(" · "))
    );
    writeln!(out, "{}", title.trim_end())?;
    writeln!(
        out,
        "  {}",
        paint(color, RISK, &format!("! {}", conflict.reason))
    )?;
    for (side, version) in [
        ("base", &conflict.base),
        ("ours", &conflict.ours),
        ("theirs", &conflict.theirs),
    ] {
        let empty = conflict.category.is_content().then_some("(empty)");
        if let Some(text) = version.as_deref().or(empty).filter(|text| !text.is_empty()) {
            writeln!(
                out,
                "  {side:6}  {}",
                printable(&visible(&shortened(text, LONGEST_VERSION)))
            )?;
        }
    }
    let only_ours = if conflict.choices == ["ours"] {
        " (only ours can be chosen; mend the rest by hand)"
    } else {
        ""
    };
    writeln!(
        out,
        "  {}",
        paint(color, FAINT, &format!("id      {}{only_ours}", conflict.id))
    )
}

pub fn write_merge(outcome: &Outcome, color: bool, out: &mut dyn Write) -> io::Result<()> {
    for conflict in &outcome.conflicts {
        write_conflict(conflict, color, out)?;
        writeln!(out)?;
    }
    let summary = &outcome.summary;
    let conflicts = counted(summary.conflicts, "conflict");
    let mut conclusion = match (&outcome.refusal, summary.conflicts) {
        (Some(why), _) => {
            format!("Not merged: {why}. Ours stays as it is. The two sides have {conflicts}.")
        }
        (None, 0) if summary.applied == 0 => {
            "Merged. There was nothing to take from theirs.".to_owned()
        }
        (None, 0) => format!(
            "Merged, with {} from theirs.",
            counted(summary.applied, "edit")
        ),
        (None, _) if summary.applied == 0 => format!(
            "{conflicts}. The result has ours there, and there was nothing else to take from theirs."
        ),
        (None, _) => format!(
            "{conflicts}. The result has ours there, and {} from theirs.",
            counted(summary.applied, "other edit")
        ),
    };
    if summary.resolved > 0 {
        conclusion += &format!(
            " {} settled as you chose.",
            counted(summary.resolved, "conflict")
        );
    }
    writeln!(out, "{}", paint(color, STRONG, &conclusion))
}
