//! Proves the writer on real workbooks: `replay OLD NEW OUT` writes the diff of the two into OLD.
//! The output must then have no edit against NEW, but for the steps that were refused.

use std::process::ExitCode;

use xldiff_diff::{Options, Rewriter, compare};
use xldiff_workbook::ReadOptions;
use xldiff_writer::{SourceWorkbook, WriteError, WriteStep, calculated, refusal, write};

fn replay(old: &str, new: &str, out: &str) -> Result<(), Box<dyn std::error::Error>> {
    let old = xldiff_workbook::read(std::fs::read(old)?, &ReadOptions::default())?;
    let new = xldiff_workbook::read(std::fs::read(new)?, &ReadOptions::default())?;
    let changes = compare(&old, &new, &Options::default()).changes.into_iter();
    let step = |operation: xldiff_diff::Operation| WriteStep {
        original: Some(operation.clone()),
        operation,
    };
    let mut steps: Vec<WriteStep> = changes.map(|change| step(change.operation)).collect();
    let to_output = Rewriter::new(&new, []);
    let source = SourceWorkbook {
        snapshot: &new,
        to_output: &to_output,
    };
    let count = steps.len();
    steps.retain(|step| {
        refusal(step, &old, Some(&source))
            .inspect(|why| println!("refused: {why}"))
            .is_none()
    });
    let written = loop {
        match write(&old, &steps, Some(&source), &calculated) {
            Err(WriteError::Refused {
                steps: blamed,
                reason,
            }) => {
                println!("refused: {reason}");
                blamed
                    .iter()
                    .rev()
                    .for_each(|&index| drop(steps.remove(index)));
            }
            result => break result?,
        }
    };
    std::fs::write(out, &written.bytes)?;
    let left = compare(&written.snapshot, &new, &Options::default());
    match left.changes.iter().find(|change| change.part_of.is_none()) {
        Some(first) if steps.len() == count => Err(format!(
            "{} edits are left, first {:?} {:?} {:?}",
            left.summary.edits,
            first.category(),
            first.operation.place(),
            first.operation.details()
        )
        .into()),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match &arguments[..] {
        [old, new, out] => replay(old, new, out),
        _ => Err("usage: replay OLD NEW OUT".into()),
    };
    result
        .inspect_err(|error| println!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
