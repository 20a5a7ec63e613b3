//! The jobs that only look: each gives what its subcommand does, in every format.

use std::fs;

use serde::Serialize;
use xldiff_insight::{Contract, TraceOptions};
use xldiff_report as report;

use super::child::enter;
use super::{Results, Task};
use crate::job::{Failure, FailureCode, Stage};
use crate::request::{Compare, Output};

/// In a result. The linked file has them all.
const MOST_WARNINGS: usize = 200;

pub(super) fn compare(task: &Task, work: &Compare, results: &mut Results) -> Result<(), Failure> {
    let (old, new) = rayon::join(|| task.snapshot(0), || task.snapshot(1));
    let (mut old, mut new) = (old?, new?);
    old.provenance.include_evaluated |= task.include_evaluated;
    new.provenance.include_evaluated |= task.include_evaluated;
    xldiff_diff::with_same_reader(&mut old, &mut new, |bytes, _| {
        task.workbook(0, bytes.clone())
            .or_else(|_| task.workbook(1, bytes))
    });
    enter(Stage::Analysing);
    let diff = xldiff_insight::compare(&old, &new, &work.options);

    enter(Stage::Writing);
    let json = results.json("diff_json_url", "diff.json", &diff)?;
    let patch = results.write("diff_unified_url", "diff.patch", |out| {
        diff.write_patch(&old, &new, work.diff_context, out)
    })?;
    results.write("text_url", "diff.txt", |out| {
        report::write_text(&diff, false, out)
    })?;

    results.write("report_url", "report.html", |out| {
        report::write_html(&diff, &old, &new, out)
    })?;
    results.write("markdown_url", "diff.md", |out| {
        report::write_markdown(&diff, usize::MAX, out)
    })?;

    let (wants_json, wants_patch) = (work.output != Output::Text, work.output != Output::Json);
    let wanted = [wants_json.then_some(&*json), wants_patch.then_some(&*patch)];
    let inline = results.inline(&wanted.into_iter().flatten().collect::<Vec<_>>())?;
    let outcome = &mut results.outcome;
    outcome.set("schema_version", &diff.schema_version)?;
    outcome.set("summary", &diff.summary)?;
    outcome.set(
        "warnings",
        &diff.warnings[..diff.warnings.len().min(MOST_WARNINGS)],
    )?;
    if inline && wants_json {
        outcome.set("diff_json", &diff.changes)?;
    }
    if inline && wants_patch {
        outcome.set("diff_unified", &String::from_utf8_lossy(&fs::read(patch)?))?;
    }
    Ok(())
}

pub(super) fn trace(
    task: &Task,
    options: &TraceOptions,
    results: &mut Results,
) -> Result<(), Failure> {
    let snapshot = task.snapshot(0)?;
    enter(Stage::Analysing);
    let trace =
        xldiff_insight::trace(&snapshot, options).map_err(|error| task.bad_input(0, error))?;
    results.write("text_url", "trace.txt", |out| {
        report::write_trace(&trace, options.direction, false, out)
    })?;
    results.write("mermaid_url", "trace.mmd", |out| {
        report::write_mermaid(&trace, out)
    })?;
    add_json(results, "trace.json", &trace, &trace.warnings)
}

pub(super) fn contract(yaml: Option<&str>) -> Result<Option<Contract>, Failure> {
    let parsed = yaml
        .map(|yaml| Contract::parse(yaml.as_bytes()))
        .transpose();
    parsed.map_err(|error| FailureCode::InvalidInput.because(error))
}

pub(super) fn check(task: &Task, yaml: Option<&str>, results: &mut Results) -> Result<(), Failure> {
    let (contract, snapshot) = (contract(yaml)?, task.snapshot(0)?);
    let baseline = (task.inputs.len() > 1)
        .then(|| task.snapshot(1))
        .transpose()?;
    enter(Stage::Analysing);
    let check = xldiff_insight::check(&snapshot, contract.as_ref(), baseline.as_ref());
    let name = &snapshot.provenance.workbook_filename;
    results.write("text_url", "check.txt", |out| {
        report::write_check(&check, false, out)
    })?;
    results.write("sarif_url", "check.sarif", |out| {
        report::write_sarif(&check, name, out)
    })?;
    // However many the findings, the verdict is inline.
    results.outcome.set("passed", &check.passed)?;
    add_json(results, "check.json", &check, &check.warnings)
}

pub(super) fn audit(task: &Task, reveal_paths: bool, results: &mut Results) -> Result<(), Failure> {
    let snapshot = task.snapshot(0)?;
    enter(Stage::Analysing);
    let audit = xldiff_insight::audit(&snapshot, task.inputs[0].1.as_deref(), reveal_paths);
    results.write("text_url", "audit.txt", |out| {
        report::write_audit(&audit, false, out)
    })?;
    add_json(results, "audit.json", &audit, &audit.warnings)
}

pub(super) fn describe(task: &Task, results: &mut Results) -> Result<(), Failure> {
    let snapshot = task.snapshot(0)?;
    enter(Stage::Analysing);
    let description = xldiff_insight::describe(&snapshot);
    results.write("markdown_url", "description.md", |out| {
        report::write_description(&description, out)
    })?;
    add_json(
        results,
        "description.json",
        &description,
        &description.warnings,
    )
}

/// Links to the JSON and, if it is small, makes its fields the result's own.
pub(super) fn add_json(
    results: &mut Results,
    name: &str,
    value: &impl Serialize,
    warnings: &[String],
) -> Result<(), Failure> {
    let file = results.json("json_url", name, value)?;
    results
        .outcome
        .set("warnings", &warnings[..warnings.len().min(MOST_WARNINGS)])?;
    if results.inline(&[&file])? {
        results.outcome.extend(value)?;
    }
    Ok(())
}
