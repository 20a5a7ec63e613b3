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
    let mut shown = HashSet::new();
    for workbook in &lineage.workbooks {
        writeln!(out, "{}", printable(&workbook.name))?;
        for (index, version) in workbook.versions.iter().enumerate() {
            let mark = if added.contains(&version.sha256) && shown.insert(&version.sha256) {
                '+'
            } else {
                ' '
            };
            let time = version
                .saved_at
                .map_or("no time of saving".to_owned(), crate::approvals::time);
            let saver = version.saved_by.iter().map(|it| format!(", saved by {it}"));
            let branch = version
                .parent
                .iter()
                .filter(|it| **it != workbook.versions[index - 1].file)
                .map(|it| format!(", most like {it}"));
            let file_of =
                |sha256: &String| workbook.versions.iter().find(|it| it.sha256 == *sha256);
            let merged = version.parents.iter().skip(1).filter_map(file_of);
            let branch = branch.chain(merged.map(|it| format!(", with the edits of {}", it.file)));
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
