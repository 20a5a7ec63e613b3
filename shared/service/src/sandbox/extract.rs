//! The child's part of an extract job: it writes the snapshot that the parent will commit.

use std::fs;
use std::path::Path;

use xldiff_contract::Contract;
use xldiff_history::Records;
use xldiff_ops::sign_off::Versions;
use xldiff_snapshot::{Snapshot, folder};

use super::parent::enter;
use super::protocol::{ASSESSMENT, SNAPSHOT, Task, input_path};
use super::repo::Repo;
use super::results::Results;
use crate::job::{Failure, FailureCode, Stage};
use crate::request::Extract;

pub(super) fn run(
    task: &Task,
    work: &Extract,
    repo: &Repo<'_>,
    results: &mut Results,
) -> Result<(), Failure> {
    let input = &task.inputs[0];
    let bytes = fs::read(input_path(Path::new("."), 0))?;
    let mut snapshot = task
        .reader()
        .read(bytes, &input.filename, input.password.as_deref())
        .map_err(|why| FailureCode::InvalidInput.because(format!("{}: {why}", input.filename)))?;
    admit(&snapshot, work)?;
    snapshot.provenance.origin = work.origin_of(&snapshot);
    enter(Stage::Writing);
    let manifest = folder::write(&snapshot, Path::new(SNAPSHOT)).map_err(anyhow::Error::from)?;
    if let Some(record) = &task.record {
        // A version that cannot be assessed is still committed. It then waits for a person.
        let load = |path: &str| repo.load(path);
        let assessment = Versions::new(&task.reader(), record, &load).assess_new(snapshot);
        results.outcome.set(ASSESSMENT, &assessment.ok())?;
    }
    Ok(results.manifest(&manifest)?)
}

/// Whether a snapshot may go into the Snapshot Repo.
pub fn admit(snapshot: &Snapshot, extract: &Extract) -> Result<(), Failure> {
    if snapshot.provenance.encrypted && !extract.allow_plaintext {
        return Err(FailureCode::InvalidInput.because(
            "the workbook is encrypted, and its snapshot would put its content in git as plain \
             text; if that is wanted, set allow_plaintext=true (--allow-plaintext)",
        ));
    }
    let Some(yaml) = &extract.contract else {
        return Ok(());
    };
    let contract = Contract::parse(yaml.as_bytes());
    let contract = contract.map_err(|why| FailureCode::InvalidInput.because(why))?;
    let check = xldiff_check::check(
        snapshot,
        &xldiff_check::Options {
            contract: Some(&contract),
            ..Default::default()
        },
    );
    if check.passed {
        return Ok(());
    }
    let mut findings = b"the workbook fails its contract, so it was not committed\n".to_vec();
    xldiff_report::write_check(&check, false, &mut findings)?;
    Err(FailureCode::ContractFailed.because(String::from_utf8_lossy(&findings).trim_end()))
}
