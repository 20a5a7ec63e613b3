//! What `git mergetool` runs: it asks how to settle each conflict.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use xldiff_history::git::Repo;
use xldiff_merge::Conflict;
use xldiff_ops::Reader;
use xldiff_ops::merging::{Answers, choice};
use xldiff_snapshot::Calendar;

use super::merge::Files;
use crate::input;
use crate::output::{self, Destination::Stdout};

pub fn run(repo: &Repo, reader: &Reader, files: &Files) -> Result<ExitCode> {
    let path = files.quoted();
    ensure!(
        input::has_workbook_name(&files.path.to_string_lossy()),
        "{path} is not a workbook. Name another tool for it, as in `git mergetool --tool=vimdiff -- {path}`"
    );
    let (versions, mut answers) = (files.read(repo, reader)?, Answers::default());
    let keys = files.keys()?;
    let mut merged = versions.merge(&keys, &answers)?;
    let working = Some(input::read_file(&files.path)?);
    if merged.bytes.is_some() && working != merged.bytes && working != versions.ours.original {
        let answer = ask(&format!(
            "{path} was changed after git stopped. Drop those changes? [y/N] "
        ))?;
        if !answer.is_some_and(|it| ["y", "yes"].contains(&it.to_lowercase().as_str())) {
            return Ok(ExitCode::FAILURE);
        }
    }
    // An answer can bring new conflicts, as when it restores rows that both had changed.
    while merged.bytes.is_some()
        && merged
            .outcome
            .conflicts
            .iter()
            .any(|it| !answers.by_id.contains_key(&it.id))
    {
        let conflicts = &merged.outcome.conflicts;
        for (number, conflict) in (1..).zip(conflicts) {
            Stdout.write_listing(|color, out| {
                writeln!(out, "\nConflict {number} of {}", conflicts.len())?;
                xldiff_report::write_conflict(conflict, color, out)
            })?;
            let Some(answer) = answer_to(conflict, versions.ours.calendar)? else {
                Stdout.write(|out| writeln!(out, "\nStopped. {path} stays as it was."))?;
                return Ok(ExitCode::FAILURE);
            };
            answers.by_id.insert(conflict.id.clone(), answer);
        }
        merged = versions.merge(&keys, &answers)?;
    }
    if let Some(bytes) = &merged.bytes {
        output::write_whole(&files.path, |out| out.write_all(bytes))
            .with_context(|| format!("cannot write {path}"))?;
    }
    Stdout.write_listing(|color, out| xldiff_report::write_merge(&merged.outcome, color, out))?;
    output::warn(&merged.outcome.warnings);
    Ok(ExitCode::from(u8::from(
        merged.bytes.is_none() || !merged.outcome.conflicts.is_empty(),
    )))
}

/// `None` if the person gives up.
fn answer_to(conflict: &Conflict, calendar: Calendar) -> Result<Option<String>> {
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
        match choice(&typed, Some(conflict), calendar) {
            Ok(_) => return Ok(Some(typed)),
            Err(why) => output::say("error", &why),
        }
    }
}

/// `None` at the end of the input.
fn ask(question: &str) -> Result<Option<String>> {
    write!(io::stdout(), "{question}").and_then(|()| io::stdout().flush())?;
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()?
        .map(|line| line.trim().to_owned()))
}
