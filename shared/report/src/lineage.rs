//! What `track` found in a folder.

use std::collections::HashSet;
use std::io::{self, Write};

use xldiff_history::Lineage;

use crate::{counted, printable};

pub fn write_lineage(
    lineage: &Lineage,
    added: &HashSet<String>,
    is_dry_run: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    for workbook in &lineage.workbooks {
        writeln!(out, "{}", printable(&workbook.name))?;
        for (index, version) in workbook.versions.iter().enumerate() {
            let mark = if added.contains(&version.file) {
                '+'
            } else {
                ' '
            };
            let time = version
                .saved_at
                .map_or("no time of saving".to_owned(), |it| {
                    it.strftime("%Y-%m-%d %H:%M UTC").to_string()
                });
            let saver = version.saved_by.iter().map(|it| format!(", saved by {it}"));
            let branch = version
                .parent
                .iter()
                .filter(|it| **it != workbook.versions[index - 1].file)
                .map(|it| format!(", most like {it}"));
            writeln!(
                out,
                "{mark} {time}  {}",
                printable(&(version.file.clone() + &String::from_iter(saver.chain(branch))))
            )?;
        }
    }
    let verb = if is_dry_run {
        "would be added"
    } else {
        "added"
    };
    let (workbooks, versions) = (
        counted(lineage.workbooks.len(), "workbook"),
        counted(added.len(), "version"),
    );
    writeln!(
        out,
        "\n{workbooks}; {versions} {verb}. Names and times are what the files say."
    )
}
