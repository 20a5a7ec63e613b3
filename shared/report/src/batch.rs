//! One command's reports on many workbooks, joined, with one summary.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use xldiff_contract::InputCells;
use xldiff_links::LinkMap;

use crate::digits::grouped;
use crate::text::{OLD, STRONG, paint};
use crate::wording::counted;
use crate::{escape_markdown, write_json, write_links};

/// What was done to each workbook.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Check,
    Audit,
    Calc,
    Extract,
    Compare,
    /// Copies were held against a master.
    Template,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Alone, the workbook would have given the exit status 1.
    Found,
    Added,
    Removed,
    /// It has another path, and no edit.
    Renamed,
    #[default]
    Ok,
    Error,
}

/// One workbook of a batch.
#[derive(Default, Serialize)]
pub struct Entry {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    pub status: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_saved_by: Option<String>,
    /// It is in the format that the batch is written in, and empty if there is none.
    #[serde(skip)]
    pub report: String,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Entry {
    pub fn failed(status: Outcome, why: &impl std::fmt::Display) -> Self {
        Self {
            status,
            error: Some(why.to_string()),
            ..Self::default()
        }
    }

    fn title(&self) -> String {
        let from = self.old_path.as_ref().map(|old| format!("{old} → "));
        let aside = match (self.status, &self.last_saved_by) {
            (Outcome::Added, _) => " (added)".to_owned(),
            (Outcome::Removed, _) => " (removed)".to_owned(),
            (_, Some(name)) => format!(" (last saved by {name})"),
            _ if from.is_some() => " (renamed)".to_owned(),
            _ => String::new(),
        };
        format!("{}{}{aside}", from.unwrap_or_default(), self.path)
    }
}

pub struct Batch {
    pub task: Task,
    /// The files and folders as they were given.
    pub subject: String,
    pub entries: Vec<Entry>,
    pub links: Option<LinkMap>,
    pub input_cells: Option<InputCells>,
}

impl Batch {
    pub fn new(task: Task, entries: Vec<Entry>) -> Self {
        Self {
            task,
            subject: String::new(),
            entries,
            links: None,
            input_cells: None,
        }
    }

    /// The worst of the workbooks' own.
    pub fn exit_status(&self) -> u8 {
        let of_entries = self.entries.iter().map(|entry| match entry.status {
            Outcome::Ok => 0,
            Outcome::Error => 2,
            _ => 1,
        });
        let of_links = self.links.iter().map(|it| it.needs_attention().into());
        of_entries.chain(of_links).max().unwrap_or(0)
    }

    /// Where all that a report could say is "no findings" or "no changes", the summary says it.
    fn shown(&self) -> impl Iterator<Item = &Entry> {
        let has_news = matches!(self.task, Task::Audit | Task::Calc | Task::Extract);
        let is_shown = move |entry: &&Entry| {
            entry.status != Outcome::Ok || (has_news && !entry.report.is_empty())
        };
        self.entries.iter().filter(is_shown)
    }

    fn counts(&self) -> BTreeMap<Outcome, usize> {
        let mut counts = BTreeMap::new();
        for entry in &self.entries {
            *counts.entry(entry.status).or_default() += 1;
        }
        counts
    }

    fn conclusion(&self) -> String {
        let [found, fine] = match self.task {
            Task::Check => ["with findings", "with no findings"],
            Task::Audit => ["audited", "audited"],
            Task::Calc => ["with stale results", "with no stale result found"],
            Task::Extract => ["refused", "committed"],
            Task::Compare => ["changed", "unchanged"],
            Task::Template => [
                "changed outside the input cells",
                "with no other change than inputs",
            ],
        };
        let clause = |(outcome, count)| {
            let words = match outcome {
                Outcome::Found => found,
                Outcome::Added => "added",
                Outcome::Removed => "removed",
                Outcome::Renamed => "only renamed",
                Outcome::Ok => fine,
                Outcome::Error => "with an error",
            };
            format!("{} {words}", grouped(count))
        };
        let clauses = Vec::from_iter(self.counts().into_iter().map(clause)).join(", ");
        let basis = match self.input_cells {
            Some(InputCells::Unlocked) => {
                "\nThe input cells are those that the master leaves unlocked."
            }
            Some(InputCells::Guessed) => {
                "\nThe master unlocks no cells, so its input cells are a guess: empty cells, zeros, \
                 numbers that formulas read, and cells with a validation. --input names them."
            }
            Some(InputCells::Named) | None => "",
        };
        format!(
            "{}: {clauses}.{basis}",
            counted(self.entries.len(), "workbook")
        )
    }

    pub fn write_text(&self, color: bool, out: &mut dyn Write) -> io::Result<()> {
        for entry in self.shown() {
            writeln!(out, "{}", paint(color, STRONG, &entry.title()))?;
            for line in entry.error.iter().flat_map(|error| error.lines()) {
                writeln!(out, "  {}", paint(color, OLD, line))?;
            }
            for line in entry.report.lines() {
                writeln!(out, "{}{line}", if line.is_empty() { "" } else { "  " })?;
            }
            writeln!(out)?;
        }
        if let Some(links) = &self.links {
            write_links(links, color, out)?;
        }
        writeln!(out, "{}", self.conclusion())
    }

    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.conclusion())?;
        for entry in self.shown() {
            let error = entry.error.as_deref().map(escape_markdown);
            let body = error.as_deref().unwrap_or(&entry.report);
            let section = format!("### {}\n\n{body}", escape_markdown(&entry.title()));
            writeln!(out, "\n{}", section.trim_end())?;
        }
        Ok(())
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Workbook<'a> {
            #[serde(flatten)]
            entry: &'a Entry,
            report: Option<&'a RawValue>,
        }
        #[derive(Serialize)]
        struct Whole<'a> {
            schema_version: u32,
            summary: Value,
            #[serde(skip_serializing_if = "Option::is_none")]
            input_cells: Option<InputCells>,
            #[serde(flatten)]
            links: &'a Option<LinkMap>,
            workbooks: Vec<Workbook<'a>>,
        }
        use Outcome::*;
        let mut counts =
            BTreeMap::from([Found, Added, Removed, Renamed, Ok, Error].map(|it| (it, 0)));
        counts.extend(self.counts());
        let mut summary = json!(counts);
        summary["workbooks"] = self.entries.len().into();
        let workbooks = self.entries.iter().map(|entry| Workbook {
            entry,
            report: serde_json::from_str(&entry.report).ok(),
        });
        let whole = Whole {
            schema_version: xldiff_snapshot::SCHEMA_VERSION,
            summary,
            input_cells: self.input_cells,
            links: &self.links,
            workbooks: workbooks.collect(),
        };
        write_json(&whole, out)
    }

    /// One run with every workbook's results, since code scanning takes only one run of a tool.
    pub fn write_sarif(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut rules, mut results) = (BTreeMap::new(), Vec::new());
        for entry in self.entries.iter().filter(|it| !it.report.is_empty()) {
            let log: Value = serde_json::from_str(&entry.report)?;
            let list = |path| log.pointer(path).and_then(Value::as_array).cloned();
            let own_rules = list("/runs/0/tool/driver/rules").unwrap_or_default();
            rules.extend(own_rules.into_iter().map(|it| (it["id"].to_string(), it)));
            results.extend(list("/runs/0/results").unwrap_or_default());
        }
        let errors = self
            .entries
            .iter()
            .filter_map(|entry| entry.error.as_deref());
        let errors = Vec::from_iter(errors.map(
            |error| json!({"level": "error", "message": {"text": crate::check::sarif_text(error)}}),
        ));
        let mut log =
            crate::check::sarif_log(&self.subject, rules.into_values().collect(), results);
        log["runs"][0]["invocations"] = json!([
            {"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": errors}
        ]);
        write_json(&log, out)
    }
}
