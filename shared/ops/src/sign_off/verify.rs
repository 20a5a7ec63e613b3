//! Proves an evidence pack by making it again from the commit that it names.

use xldiff_history::record::WorkbookRecord;
use xldiff_history::{Selection, is_within};
use xldiff_report::evidence::{Pack, Seal, Verification, write_pack};
use xldiff_snapshot::Snapshot;
use xldiff_workbook::xml::to_text;

use super::packing::pack;
use crate::{Context, Error, ErrorKind, Result, Source};

pub(super) const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");

enum Shown {
    Workbook(Box<Snapshot>),
    Text(String),
}

pub(super) fn verify(source: &Source, context: &Context<'_>) -> Result<Verification> {
    let (records, bytes) = (context.records()?, source.bytes()?);
    let shown = match bytes.starts_with(b"PK") {
        true => Shown::Workbook(Box::new(context.reader().read(
            bytes,
            &source.file_name(),
            None,
        )?)),
        false => Shown::Text(to_text(&bytes).into_owned()),
    };
    let no_seal = || {
        Error::options(format!(
            "{} has no seal, so it is no evidence pack as HTML, xlsx or JSON",
            source.name
        ))
    };
    let seal = shown.seal().ok_or_else(no_seal)?;
    let own = &records.actor().folders;
    let sees_all = own.is_empty()
        || (!seal.folders.is_empty() && seal.folders.iter().all(|it| is_within(it, own)));
    ErrorKind::Refused.unless(
        sees_all,
        "this pack covers folders that are not yours, so you cannot verify it",
    )?;

    let (commit, failed) = (seal.commit.clone(), |message| {
        Ok(Verification {
            verified: false,
            message,
        })
    });
    if !records.has_commit(&commit).map_err(Error::git)? {
        return failed(format!(
            "The commit {commit} is not in this repo's history. History was rewritten, or the pack is of another repo. After xldiff repo archive, verify it against the archive."
        ));
    }
    let selection = Selection {
        names: seal.folders.clone(),
        commit: Some(commit.clone()),
    };
    let then = records.read(&selection).map_err(Error::git)?;
    let now = context.read_records(Vec::new())?.workbooks;
    if let Some(changed) = then
        .workbooks
        .iter()
        .find(|old| !now.iter().any(|new| goes_on_from(new, old)))
    {
        return failed(format!(
            "History was rewritten: a version or an approval of {} was changed or removed after the commit {commit}.",
            changed.folder
        ));
    }
    let made_by = seal.made_by.clone();
    let again = pack(seal, &then, context)?;
    match shown.first_difference(&again, context)? {
        None => Ok(Verification {
            verified: true,
            message: format!(
                "The pack is exactly what the commit {commit} gives, and that commit is in this repo's history."
            ),
        }),
        Some(_) if made_by != THIS_VERSION => Err(Error::refused(format!(
            "cannot tell: the commit is in this repo's history, but xldiff {made_by} made the pack and {THIS_VERSION} makes a different one; verify it with {made_by}"
        ))),
        Some(place) => failed(format!(
            "The pack is not what the commit {commit} gives. It first differs {place}."
        )),
    }
}

fn goes_on_from(new: &WorkbookRecord, old: &WorkbookRecord) -> bool {
    new.folder == old.folder
        && new.approvals.starts_with(&old.approvals)
        && old.lines.iter().all(|line| new.lines.contains(line))
}

impl Shown {
    fn seal(&self) -> Option<Seal> {
        match self {
            Self::Text(text) => Seal::first_in(text),
            Self::Workbook(book) => book
                .sheets
                .first()?
                .cells
                .iter()
                .find_map(|it| Seal::first_in(it.value.text()?)),
        }
    }

    fn first_difference(&self, pack: &Pack, context: &Context<'_>) -> Result<Option<String>> {
        match self {
            Self::Text(json) if json.trim_start().starts_with('{') => {
                let given: serde_json::Value =
                    serde_json::from_str(json).map_err(Error::options)?;
                Ok(first_other_line(
                    &format!("{given:#}"),
                    &format!("{:#}", serde_json::json!(pack)),
                ))
            }
            Self::Text(html) => {
                let mut again = Vec::new();
                write_pack(pack, &mut again)?;
                Ok(first_other_line(html, &String::from_utf8_lossy(&again)))
            }
            Self::Workbook(given) => {
                let bytes = xldiff_annotate::pack_workbook(pack).map_err(Error::refused)?;
                let diff =
                    xldiff_diff::compare(&context.read(bytes, given)?, given, &Default::default());
                Ok(diff.changes.iter().find(|it| it.is_edit()).map(|change| {
                    let place = change
                        .place()
                        .map(|it| format!(" {it}"))
                        .unwrap_or_default();
                    format!(
                        "in {}{place} ({} {})",
                        change.sheet_name().unwrap_or("the workbook"),
                        change.category(),
                        change.action()
                    )
                }))
            }
        }
    }
}

fn first_other_line(given: &str, expected: &str) -> Option<String> {
    let same = given
        .lines()
        .zip(expected.lines())
        .take_while(|(one, other)| one == other)
        .count();
    (!given.lines().eq(expected.lines())).then(|| format!("in line {}", same + 1))
}
