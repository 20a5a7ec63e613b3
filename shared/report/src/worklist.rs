//! Edits or findings as a list to sign off, and as marks on their cells: all that a report in Excel says.

use xldiff_check::{Check, Severity};
use xldiff_diff::{Action, Category, Change, Diff, Edit};
use xldiff_formula::Range;
use xldiff_snapshot::Snapshot;

use crate::wording::{self, ImpactWriter};

pub struct Worklist {
    /// The name of the list's sheet.
    pub name: &'static str,
    pub title: String,
    pub summary: String,
    /// The headers of [`Line::texts`], each with a width in characters.
    pub columns: &'static [(&'static str, u16)],
    pub legend: &'static [(Tone, &'static str)],
    pub lines: Vec<Line>,
    /// So many of the first lines are about the whole workbook.
    pub notices: usize,
    /// Where two overlap, the later one's colour counts.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Added,
    Changed,
    Alarm,
}

pub struct Line {
    pub sheet: String,
    pub subject: String,
    /// What it links to, on a sheet of the workbook by its index.
    pub place: Option<(usize, Range)>,
    pub tone: Option<Tone>,
    pub texts: Vec<String>,
}

impl Line {
    /// From left to right.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let texts = [&self.sheet, &self.subject].into_iter().chain(&self.texts);
        texts.map(String::as_str)
    }
}

pub struct Mark {
    pub sheet: usize,
    pub range: Range,
    pub tone: Tone,
    /// For the range's first cell.
    pub note: Option<String>,
}

impl Worklist {
    /// `names` are those of the old and the new workbook.
    pub fn of_diff(diff: &Diff, [old, new]: [&str; 2]) -> Self {
        let edits = diff.edits();
        let mut impact = ImpactWriter::new(&diff.results, false);
        let notices = wording::overview(diff, &edits)
            .into_iter()
            .map(|notice| Line {
                sheet: String::new(),
                subject: "workbook".to_owned(),
                place: None,
                tone: notice.is_alarm.then_some(Tone::Alarm),
                texts: vec![
                    String::new(),
                    [vec![notice.text], notice.lines].concat().join("\n"),
                ],
            });
        let lines = edits.iter().map(|edit| line_of_edit(edit, &mut impact));
        let mut marks = Vec::from_iter(edits.iter().flat_map(marks_of_edit));
        marks.sort_by_key(|mark| mark.tone);
        Self {
            name: "Changes",
            title: format!("Changes from {old} to {new}"),
            summary: wording::conclusion(diff, wording::flagged_count(&edits), false),
            columns: &[
                ("Label", 22),
                ("Change", 46),
                ("Old", 22),
                ("New", 22),
                ("Effect", 38),
            ],
            legend: &[
                (Tone::Changed, "changed"),
                (Tone::Added, "added"),
                (Tone::Alarm, "flagged"),
            ],
            notices: notices.len(),
            lines: notices.chain(lines).collect(),
            marks,
        }
    }

    pub fn of_check(check: &Check, snapshot: &Snapshot) -> Self {
        let (mut lines, mut marks) = (Vec::new(), Vec::new());
        for finding in &check.findings {
            let sheet = finding
                .sheet
                .as_deref()
                .and_then(|it| snapshot.sheet_index(it));
            let place = sheet.zip(finding.range);
            let tone = match finding.severity {
                Severity::Error => Tone::Alarm,
                Severity::Warning | Severity::Note => Tone::Changed,
            };
            let level = crate::check::level(finding.severity);
            lines.push(Line {
                sheet: finding.sheet.clone().unwrap_or_default(),
                subject: finding
                    .range
                    .map_or("contract".to_owned(), wording::range_name),
                place,
                tone: Some(tone),
                texts: [
                    level,
                    &finding.message,
                    finding.rule.about().0,
                    &crate::check::details(finding).join("\n"),
                ]
                .map(String::from)
                .into(),
            });
            marks.extend(place.map(|(sheet, range)| Mark {
                sheet,
                range,
                tone,
                note: Some(finding.message.clone()),
            }));
        }
        marks.sort_by_key(|mark| mark.tone);
        Self {
            name: "Findings",
            title: format!("Findings in {}", snapshot.provenance.workbook_filename),
            summary: crate::check::conclusion(check),
            columns: &[
                ("Severity", 11),
                ("Finding", 70),
                ("Rule", 24),
                ("Details", 70),
            ],
            legend: &[(Tone::Alarm, "error"), (Tone::Changed, "warning or note")],
            lines,
            notices: 0,
            marks,
        }
    }
}

fn tone(edit: &Edit<'_>) -> Tone {
    match edit.first.action() {
        _ if wording::risks(edit).next().is_some() => Tone::Alarm,
        Action::Added => Tone::Added,
        _ => Tone::Changed,
    }
}

/// The new workbook's sheet that a change is on, unless its cells are gone.
fn sheet_now(change: &Change) -> Option<usize> {
    change
        .operation
        .sheet()?
        .new
        .filter(|_| !change.has_old_address())
}

fn line_of_edit(edit: &Edit<'_>, impact: &mut ImpactWriter<'_>) -> Line {
    let change = edit.first;
    let values = wording::values(change);
    let happened = match (&values, change.action()) {
        (None, _) => wording::happened(edit),
        (_, Action::Added) => "added".to_owned(),
        (_, Action::Removed) => "cleared".to_owned(),
        _ => "changed".to_owned(),
    };
    let notes = wording::notes(edit).map(|notes| format!(" ({notes})"));
    let mut what = vec![happened + &notes.unwrap_or_default()];
    what.extend(wording::risks(edit).map(|flag| format!("! {}", wording::warning(flag, edit))));
    what.extend(wording::code(edit));
    let [old, new] = values.unwrap_or_default();
    let label = wording::labels(edit).unwrap_or_default();
    // A removed row has no cells to show, so its link leads to the top of its sheet.
    let range = sheet_now(change).and(edit.place()).unwrap_or(Range::SHEET);
    Line {
        sheet: change.sheet_name().unwrap_or_default().to_owned(),
        subject: wording::subject(edit),
        place: change
            .operation
            .sheet()
            .and_then(|it| Some((it.new?, range))),
        tone: Some(tone(edit)),
        texts: vec![
            label,
            what.join("\n"),
            old,
            new,
            impact.lines(edit).join("\n"),
        ],
    }
}

fn marks_of_edit(edit: &Edit<'_>) -> Vec<Mark> {
    let warnings = wording::risks(edit).map(|flag| format!("\n! {}", wording::warning(flag, edit)));
    let warnings = String::from_iter(warnings);
    let mark = |change: &Change| {
        let (sheet, range) = (sheet_now(change)?, change.place()?);
        let note = match change.operation.cell_edit() {
            _ if change.category() == Category::ValueEvaluated => return None,
            Some(cell) if change.is_edit() || cell.old.is_some() => {
                let [old, _] = wording::values(change)?;
                Some(format!("Was: {old}{warnings}"))
            }
            Some(_) => None,
            None if change.is_edit() && change.category().is_grid() => {
                let happened = wording::happened(edit);
                Some(format!("{} {happened}{warnings}", wording::subject(edit)))
            }
            // A colour over a changed format would hide the very change.
            None => return None,
        };
        Some(Mark {
            sheet,
            range,
            tone: tone(edit),
            note,
        })
    };
    // New rows and columns are marked as a whole, and not cell by cell.
    let consequences = edit.consequences().iter().copied();
    let consequences = consequences.filter(|it| !it.is_carried() || it.action() != Action::Added);
    edit.changes()
        .chain(consequences)
        .filter_map(mark)
        .collect()
}
