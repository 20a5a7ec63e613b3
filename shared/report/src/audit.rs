//! A size audit for a terminal.

use std::io::{self, Write};

use xldiff_describe::Audit;

use crate::printable;
use crate::text::{STRONG, paint};
use crate::wording::{counted, listed, shortened};

const MOST_PARTS: usize = 8;

fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub fn write_audit(audit: &Audit, color: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{} in {}",
        size(audit.file_bytes),
        counted(audit.parts.len(), "part")
    )?;
    let mut section = |title: &str, lines: Vec<String>| {
        let title = (!lines.is_empty()).then(|| format!("\n{}", paint(color, STRONG, title)));
        title
            .into_iter()
            .chain(lines.iter().map(|line| format!("  {}", printable(line))))
            .try_for_each(|line| writeln!(out, "{line}"))
    };
    let mut kinds: Vec<_> = audit.bytes_by_kind.iter().collect();
    kinds.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
    let share = |(kind, &bytes): (&&str, &u64)| {
        format!(
            "{:>9} {:>3}%  {kind}",
            size(bytes),
            100 * bytes / audit.file_bytes.max(1)
        )
    };
    section(
        "Where the bytes are",
        kinds.into_iter().map(share).collect(),
    )?;
    section(
        "Largest parts",
        audit
            .parts
            .iter()
            .take(MOST_PARTS)
            .map(|part| format!("{:>9}  {}", size(part.bytes), part.name))
            .collect(),
    )?;

    let sheets = audit.sheets.iter().map(|sheet| {
        let mut line = format!(
            "{:>9}  {}: {}, {}",
            sheet.bytes.map_or("?".to_owned(), size),
            sheet.name,
            counted(sheet.values, "value"),
            counted(sheet.formulas, "formula")
        );
        line.extend(sheet.content_extent.map(|extent| format!(" in {extent}")));
        let beyond = sheet
            .format_extent
            .filter(|_| sheet.formatted_beyond_content > 0);
        line.extend(beyond.map(|extent| {
            format!(
                "; formats in {extent}, {} beyond the content",
                counted(sheet.formatted_beyond_content as usize, "cell")
            )
        }));
        line
    });
    section("Sheets", sheets.collect())?;
    let (styles, known) = (&audit.styles, |count: Option<usize>| {
        count.map_or("?".to_owned(), |count| count.to_string())
    });
    let formats = format!(
        "{} cell formats: {} duplicate, {} unused",
        known(styles.stored),
        known(styles.duplicate),
        styles.unused
    );
    section(
        "Styles",
        vec![
            formats,
            format!(
                "{}: {} unused",
                counted(styles.named, "named style"),
                known(styles.named_unused)
            ),
        ],
    )?;
    section(
        "Estimated savings",
        audit
            .savings
            .iter()
            .map(|saving| format!("{:>9}  {}", size(saving.bytes), saving.action))
            .collect(),
    )?;

    let dependencies = audit.dependencies.iter().flat_map(|it| {
        let target = it
            .target
            .as_ref()
            .map(|target| format!(": {}", shortened(target, 200)))
            .unwrap_or_default();
        let cells = (it.cell_count > 0).then(|| {
            format!(
                "  {}: {}",
                counted(it.cell_count as usize, "cell"),
                listed(&it.used_by, 5)
            )
        });
        let objects = (!it.used_by_objects.is_empty())
            .then(|| format!("  used by {}", listed(&it.used_by_objects, 5)));
        let unused = (cells.is_none() && objects.is_none())
            .then(|| "  no cell or object was found to use it".to_owned());
        [
            Some(format!(
                "{} \"{}\"{target}",
                it.kind.replace('_', " "),
                it.name
            )),
            cells,
            objects,
            unused,
        ]
    });
    section("Depends on", dependencies.flatten().collect())?;
    section("Not resolved", audit.unresolved.clone())
}
