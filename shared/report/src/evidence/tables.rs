//! A pack as tables of text.

use std::io::{self, Write};

use xldiff_history::record::State;

use super::pack::{Pack, PackedVersion};
use crate::approvals::{person, short, state, time, verdict};
use crate::{counted, printable};

pub struct Table {
    pub name: &'static str,
    /// Each header comes with a width in characters.
    pub columns: Vec<(&'static str, u16)>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new<const N: usize>(
        name: &'static str,
        columns: [(&'static str, u16); N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self {
            name,
            columns: columns.into(),
            rows: rows.into_iter().map(Vec::from).collect(),
        }
    }
}

impl PackedVersion {
    pub(super) fn standing(&self) -> String {
        let name = state(self.version.state);
        match (self.version.state, &self.covered_by) {
            (State::Superseded, Some(later)) => format!(
                "not approved itself; {} was made from it and approved",
                short(later)
            ),
            (State::Superseded, None) => "not approved; a later version took its place".to_owned(),
            (State::Waiting, _) => "not approved; waiting".to_owned(),
            (State::Routine, _) => "routine: only inputs changed, within the tolerances".to_owned(),
            _ => name.to_owned(),
        }
    }

    pub(super) fn facts(&self) -> [(&'static str, String); 9] {
        let version = &self.version;
        [
            ("File", version.subject.clone()),
            ("State", self.standing()),
            ("SHA-256", version.sha256.clone()),
            (
                "Saved by (as claimed)",
                version.saved_by.clone().unwrap_or_default(),
            ),
            ("Saved (as claimed)", time(version.saved_at)),
            (
                "Submitted by",
                version.submitted_by.clone().unwrap_or_default(),
            ),
            ("Recorded", time(version.recorded_at)),
            (
                "Made from",
                Vec::from_iter(version.parents.iter().map(|it| short(it))).join(" and "),
            ),
            ("Edits", self.summary.clone()),
        ]
    }

    pub(super) fn tables(&self) -> [Table; 4] {
        let approvals = self.version.approvals.iter().map(|it| {
            let notes = it
                .notes
                .iter()
                .map(|note| format!("{}: {}", note.place, note.comment));
            let comment = Vec::from_iter(it.comment.iter().cloned().chain(notes)).join("\n");
            let baseline = it
                .compared_with
                .as_deref()
                .map_or("no approved version", short);
            [
                verdict(it.verdict).to_owned(),
                person(it),
                time(it.at),
                baseline.to_owned(),
                it.needed.to_string(),
                comment,
            ]
        });
        let edits = self.edits.iter().flat_map(|edit| {
            let text = |side: &Option<String>| side.clone().unwrap_or_default();
            // An edit of one cell takes one row. Any other is followed by a row for each of its cells.
            let only = edit
                .cells
                .first()
                .filter(|it| edit.cells.len() == 1 && it.cell == edit.place);
            let [old, new] = only
                .map(|it| [text(&it.old), text(&it.new)])
                .unwrap_or_default();
            let own = [
                edit.sheet.clone(),
                edit.place.clone(),
                edit.label.clone(),
                edit.change.clone(),
                old,
                new,
                edit.effect.clone(),
            ];
            let cells = edit.cells.iter().filter(move |_| only.is_none());
            let cells = cells.map(move |it| {
                [
                    edit.sheet.clone(),
                    it.cell.clone(),
                    String::new(),
                    format!("part of {}", edit.place),
                    text(&it.old),
                    text(&it.new),
                    String::new(),
                ]
            });
            [own].into_iter().chain(cells)
        });
        [
            Table::new(
                "Approvals",
                [
                    ("Verdict", 14),
                    ("By", 32),
                    ("When", 22),
                    ("Compared with", 20),
                    ("Needed", 9),
                    ("Comment", 60),
                ],
                approvals,
            ),
            Table::new(
                "Effects",
                [("Effect", 110)],
                self.effects.iter().map(|it| [it.clone()]),
            ),
            Table::new(
                "Edits",
                [
                    ("Sheet", 18),
                    ("Where", 13),
                    ("Label", 22),
                    ("Change", 40),
                    ("Old", 26),
                    ("New", 26),
                    ("Effect", 38),
                ],
                edits,
            ),
            Table::new(
                "Findings",
                [("Finding", 110)],
                self.findings.iter().map(|it| [it.clone()]),
            ),
        ]
    }
}

impl Pack {
    pub(super) fn conclusion(&self) -> String {
        let count = |wanted| {
            self.versions
                .iter()
                .filter(|it| it.version.state == wanted)
                .count()
        };
        format!(
            "{}: {} not approved, {} rejected, {} approved, {} routine",
            counted(self.versions.len(), "version"),
            count(State::Waiting) + count(State::Superseded),
            count(State::Rejected),
            count(State::Approved),
            count(State::Routine)
        )
    }

    pub(super) fn cover(&self) -> Vec<(&'static str, String)> {
        let seal = &self.seal;
        let end = |moment: Option<_>, open: &str| moment.map_or(open.to_owned(), String::from);
        let mut lines = vec![
            ("Seal", seal.word()),
            (
                "Period",
                format!(
                    "{} to {}, in UTC",
                    end(self.period.since, "the first version"),
                    end(self.period.until, "this commit")
                ),
            ),
            (
                "Workbooks",
                if seal.folders.is_empty() {
                    "all of the Snapshot Repo".to_owned()
                } else {
                    seal.folders.join(", ")
                },
            ),
            ("Versions", self.conclusion()),
            ("Commit", seal.commit.clone()),
            (
                "Made by",
                format!(
                    "xldiff {}. To prove this pack against the repo, run: xldiff evidence --verify FILE",
                    seal.made_by
                ),
            ),
        ];
        lines.extend(self.warnings.iter().map(|it| ("Warning", it.clone())));
        lines.extend(
            self.unchanged
                .iter()
                .map(|it| ("No version in the period", it.clone())),
        );
        lines
    }

    /// Gives the pack as the sheets of a workbook. Each row starts with its workbook and version.
    pub fn sheets(&self) -> Vec<Table> {
        let cover = self
            .cover()
            .into_iter()
            .map(|(name, text)| [name.to_owned(), text]);
        let mut sheets = vec![Table::new(
            "Pack",
            [("Evidence pack", 26), ("", 110)],
            cover,
        )];
        for version in &self.versions {
            let facts = version.facts();
            let own = Table::new(
                "Versions",
                facts.each_ref().map(|it| (it.0, 26)),
                [facts.map(|it| it.1)],
            );
            for (index, table) in [own].into_iter().chain(version.tables()).enumerate() {
                if sheets.len() <= index + 1 {
                    let columns = [vec![("Workbook", 28), ("Version", 13)], table.columns].concat();
                    sheets.push(Table {
                        name: table.name,
                        columns,
                        rows: Vec::new(),
                    });
                }
                let key = [
                    version.workbook.clone(),
                    short(&version.version.sha256).to_owned(),
                ];
                sheets[index + 1].rows.extend(
                    table
                        .rows
                        .into_iter()
                        .map(|row| [key.to_vec(), row].concat()),
                );
            }
        }
        sheets
    }
}

pub fn write_summary(pack: &Pack, out: &mut dyn Write) -> io::Result<()> {
    for packed in &pack.versions {
        let version = &packed.version;
        let line = format!(
            "{}  {}  {}  {}",
            packed.workbook,
            short(&version.sha256),
            time(version.saved_at),
            version.subject
        );
        writeln!(
            out,
            "{}\n    {}. {}",
            printable(&line),
            packed.standing(),
            printable(&packed.summary)
        )?;
    }
    writeln!(
        out,
        "\n{}, at commit {}.",
        pack.conclusion(),
        short(&pack.commit)
    )?;
    writeln!(
        out,
        "For the pack itself, add -o pack.html or -o pack.xlsx."
    )
}
