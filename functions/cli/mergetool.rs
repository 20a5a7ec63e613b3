//! What `git mergetool` runs: it asks how to settle each conflict.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use xldiff_merge::Conflict;
use xldiff_ops::git::{MergeFiles, shell_word};
use xldiff_ops::{App, ErrorKind, files};

use crate::output::{self, Destination::Stdout};

/// Gives a path as one word for a shell.
pub fn quoted(path: &Path) -> String {
    shell_word(&xldiff_report::printable(&path.to_string_lossy()))
}

pub fn run(app: &App, files: &MergeFiles) -> Result<u8> {
    let path = quoted(&files.path);
    ensure!(
        files::has_workbook_name(&files.path.to_string_lossy()),
        "{path} is not a workbook. Name another tool for it, as in `git mergetool --tool=vimdiff -- {path}`"
    );
    let mut answers = BTreeMap::new();
    let mut merged = app.merge_files(files, &answers)?;
    if let Some(bytes) = &merged.bytes
        && files.was_edited(bytes)?
    {
        let answer = ask(&format!(
            "{path} was changed after git stopped. Drop those changes? [y/N] "
        ))?;
        if !answer.is_some_and(|it| ["y", "yes"].contains(&it.to_lowercase().as_str())) {
            return Ok(1);
        }
    }
    // An answer can bring new conflicts, as when it restores rows that both had changed.
    while merged.bytes.is_some()
        && merged
            .outcome
            .conflicts
            .iter()
            .any(|it| !answers.contains_key(&it.id))
    {
        let conflicts = &merged.outcome.conflicts;
        for (number, conflict) in (1..).zip(conflicts) {
            Stdout.write_listing(|color, out| {
                writeln!(out, "\nConflict {number} of {}", conflicts.len())?;
                xldiff_report::write_conflict(conflict, color, out)
            })?;
            let refusal = |typed: &str| {
                let mut tried = answers.clone();
                tried.insert(conflict.id.clone(), typed.to_owned());
                let error = app.merge_files(files, &tried).err();
                error.filter(|it| matches!(it.kind, ErrorKind::OptionFile(_)))
            };
            let Some(answer) = answer_to(conflict, refusal)? else {
                Stdout.write(|out| {
                    writeln!(
                        out,
                        "
Stopped. {path} stays as it was."
                    )
                })?;
                return Ok(1);
            };
            answers.insert(conflict.id.clone(), answer);
        }
        merged = app.merge_files(files, &answers)?;
    }
    if let Some(bytes) = &merged.bytes {
        files::write_file(&files.path, bytes)?;
    }
    Stdout.write_listing(|color, out| xldiff_report::write_merge(&merged.outcome, color, out))?;
    output::warn(&merged.outcome.warnings);
    Ok(u8::from(
        merged.bytes.is_none() || !merged.outcome.conflicts.is_empty(),
    ))
}

/// Gives `None` if the person gives up.
fn answer_to(
    conflict: &Conflict,
    refusal: impl Fn(&str) -> Option<xldiff_ops::Error>,
) -> Result<Option<String>> {
    let options = conflict.choices.iter().map(|&it| {
        if it == "value" {
            "a (v)alue".to_owned()
        } else {
            format!("({}){}", &it[..1], &it[1..])
        }
    });
    let question = format!("Take {}, or (q)uit? ", Vec::from_iter(options).join(", "));
    loop {
        let typed = match ask(&question)?.map(|it| it.to_lowercase()).as_deref() {
            None | Some("q" | "quit") => return Ok(None),
            Some("o" | "ours") => "ours".to_owned(),
            Some("t" | "theirs") => "theirs".to_owned(),
            Some("v" | "value") if conflict.choices.contains(&"value") => {
                match ask("Type it as in Excel, or nothing to clear the cell: ")? {
                    Some(typed) => typed,
                    None => return Ok(None),
                }
            }
            Some(_) => continue,
        };
        if typed == "ours" || (typed == "theirs" && conflict.choices.contains(&"theirs")) {
            return Ok(Some(typed));
        }
        match refusal(&typed) {
            None => return Ok(Some(typed)),
            Some(why) => output::say("error", &why.to_string()),
        }
    }
}

/// Gives `None` at the end of the input.
fn ask(question: &str) -> Result<Option<String>> {
    write!(io::stdout(), "{question}").and_then(|()| io::stdout().flush())?;
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()?
        .map(|line| line.trim().to_owned()))
}
