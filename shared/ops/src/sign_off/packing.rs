//! Makes the evidence pack that a seal asks for.

use std::sync::Arc;

use xldiff_graph::OpenWorkbook;
use xldiff_history::record::{RecordedVersion, State, WorkbookRecord, ancestors};
use xldiff_history::{Period, RepoRecords};
use xldiff_report::counted;
use xldiff_report::evidence::{Pack, PackedVersion, Seal};

use super::versions::Versions;
use crate::{Context, Result};

/// A version that cannot be read fails the pack, since a pack without its edits would mislead.
pub(super) fn pack(seal: Seal, read: &RepoRecords, context: &Context<'_>) -> Result<Pack> {
    let mut pack = Pack {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        commit: seal.commit.clone(),
        period: seal.period,
        seal,
        versions: Vec::new(),
        unchanged: Vec::new(),
        warnings: Vec::new(),
    };
    for record in &read.workbooks {
        add_workbook(&mut pack, record, context).map_err(|why| why.within(&record.folder))?;
    }
    pack.versions
        .sort_by_key(|it| (it.version.state.is_cleared(), it.covered_by.is_some()));
    Ok(pack)
}

fn belongs(version: &RecordedVersion, period: Period) -> bool {
    period.contains(version.saved_at) || version.approvals.iter().any(|it| period.contains(it.at))
}

fn add_workbook(pack: &mut Pack, record: &WorkbookRecord, context: &Context<'_>) -> Result<()> {
    let (records, period, all) = (context.records()?, pack.period, record.versions());
    let load = |path: &str| records.load(path);
    let versions = Versions::new(context.reader(), record, &load);
    pack.warnings.extend(gaps(record, &all, period));
    let approved = all
        .iter()
        .enumerate()
        .filter(|(_, it)| it.state == State::Approved);
    let approved = Vec::from_iter(approved.map(|(index, it)| (it, ancestors(&all, index))));

    let mut last: Option<(usize, Arc<OpenWorkbook>)> = None;
    for (index, version) in all.iter().enumerate().filter(|(_, it)| belongs(it, period)) {
        let mut packed = PackedVersion::new(
            &record.folder,
            version.clone(),
            "This is the first version in the repo.",
        );
        let covering = approved
            .iter()
            .find(|(_, before)| version.state == State::Superseded && before.contains(&index));
        packed.covered_by = covering.map(|(it, _)| it.sha256.clone());
        let new = versions.open(version)?;
        if let Some(&parent) = version.parent_indexes.first() {
            let old = last
                .filter(|it| it.0 == parent)
                .map_or_else(|| versions.open(&all[parent]), |it| Ok(it.1))?;
            let answer = versions.compare(&old, &new, false)?.answer;
            packed.add_edits(&answer.report.diff);
            packed
                .effects
                .extend(answer.warnings.iter().map(|it| format!("Warning: {it}")));
        }
        packed.add_findings(&versions.check(&new)?.answer.report.check.findings);
        pack.versions.push(packed);
        last = Some((index, new));
    }
    pack.unchanged
        .extend(last.is_none().then(|| record.folder.clone()));
    Ok(())
}

/// Says what an auditor could expect in the pack and will not find.
fn gaps(record: &WorkbookRecord, versions: &[RecordedVersion], period: Period) -> Vec<String> {
    let late = versions
        .iter()
        .filter(|it| !belongs(it, period) && period.contains(it.recorded_at))
        .count();
    let late = (late > 0).then(|| {
        format!("{} has {} recorded in the period but, by its own account, saved outside it, and so left out", record.folder, counted(late, "version"))
    });
    let archived = record
        .archived_until
        .filter(|until| period.since.is_none_or(|since| since.start() <= *until));
    let archived = archived.map(|until| format!("{} had versions up to {until:.0} that are now only in an archive; make a pack from that too", record.folder));
    late.into_iter().chain(archived).collect()
}
