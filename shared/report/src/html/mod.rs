//! The visual report: one file that works offline. The workbook's text reaches the page only as
//! JSON, which the script sets as text, and the page's policy lets nothing else run or load.

mod grid;
mod styles;

use std::io::{self, Write};

use serde::Serialize;
use xldiff_diff::{Category, Change, Diff, Edit, Results};
use xldiff_snapshot::Snapshot;

use crate::marks::changed_tokens;
use crate::wording::{self, ImpactWriter};

const PAGE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");
/// More edits than this are counted, and left to the JSON.
const MAX_EDITS: usize = 50_000;

#[derive(Serialize)]
struct Report<'a> {
    old: &'a str,
    new: &'a str,
    conclusion: String,
    /// Each with whether it is an alarm.
    notices: Vec<(String, bool)>,
    warnings: Vec<String>,
    edits: Vec<Item<'a>>,
    sheets: Vec<grid::Grid>,
    styles: Vec<styles::Look>,
}

#[derive(Serialize)]
struct Item<'a> {
    category: Category,
    sheet: Option<&'a str>,
    subject: String,
    labels: Option<String>,
    text: Option<String>,
    /// Before and after, in stretches with whether each changed.
    values: Option<[Vec<(String, bool)>; 2]>,
    notes: Option<String>,
    risks: Vec<String>,
    impact: Vec<String>,
    code: Option<String>,
    /// Its place in the grids: the sheet, then the first and last row and column.
    at: Option<[usize; 5]>,
}

fn marked(change: &Change) -> Option<[Vec<(String, bool)>; 2]> {
    let [old, new] = wording::values(change)?;
    if !wording::has_two_formulas(change) {
        return Some([old, new].map(|text| vec![(text, false)]));
    }
    let owned = |(text, changed): (&str, bool)| (text.to_owned(), changed);
    Some(changed_tokens(&old, &new).map(|side| side.into_iter().map(owned).collect()))
}

fn item<'a>(edit: &Edit<'a>, sheets: &[grid::Grid], results: &Results) -> Item<'a> {
    let change = edit.first;
    Item {
        category: change.category(),
        sheet: change.sheet_name(),
        subject: wording::subject(edit),
        labels: wording::labels(edit),
        text: change
            .operation
            .cell_edit()
            .is_none()
            .then(|| wording::happened(edit)),
        values: marked(change),
        notes: wording::notes(edit),
        risks: wording::risks(edit)
            .map(|flag| wording::warning(flag, edit))
            .collect(),
        impact: ImpactWriter::new(results, false).lines(edit),
        code: change.operation.text_diff(),
        at: sheets
            .iter()
            .enumerate()
            .find_map(|(index, grid)| grid.find(index, edit)),
    }
}

/// `old` and `new` are the snapshots that were compared.
pub fn write_html(
    diff: &Diff,
    old: &Snapshot,
    new: &Snapshot,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut edits = diff.edits();
    let notices = wording::overview(diff, &edits);
    edits.sort_by_cached_key(wording::rank);
    let mut warnings = diff.warnings.clone();
    let mut looks = styles::Looks::new([old, new]);
    let sheets = grid::all(diff, [old, new], &mut looks, &mut warnings);
    if edits.len() > MAX_EDITS {
        warnings.push(format!(
            "only the first {} are listed here; the JSON has them all",
            wording::counted(MAX_EDITS, "edit")
        ));
    }
    let report = Report {
        old: &old.provenance.workbook_filename,
        new: &new.provenance.workbook_filename,
        conclusion: wording::conclusion(diff, wording::flagged_count(&edits), false),
        notices: notices
            .iter()
            .map(|it| (it.paragraph(), it.is_alarm))
            .collect(),
        warnings,
        edits: edits
            .iter()
            .take(MAX_EDITS)
            .map(|edit| item(edit, &sheets, &diff.results))
            .collect(),
        sheets,
        styles: looks.finish(),
    };
    // In JSON a `<` can only be in a string, where its escape cannot end the script element.
    let data = serde_json::to_string(&report)?.replace('<', "\\u003c");
    let (head, tail) = PAGE.split_once("{data}").unwrap_or_default();
    let hash = |text: &str| {
        base64::Engine::encode(
            &base64::prelude::BASE64_STANDARD,
            <sha2::Sha256 as sha2::Digest>::digest(text),
        )
    };
    let head = head
        .replace("{style hash}", &hash(STYLE))
        .replace("{script hash}", &hash(SCRIPT))
        .replace("{style}", STYLE);
    [head, data, tail.replace("{script}", SCRIPT)]
        .iter()
        .try_for_each(|part| out.write_all(part.as_bytes()))
}
