//! `rules list`, and how the other actions print.

use anyhow::Result;
use serde_json::{Value, json};
use xldiff_report::printable;
use xldiff_rules::{Rule, State, Status};

use super::registry::Registry;
use crate::output::Destination::Stdout;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

/// Show each rule's status, its state, and what keeps it from being reused
#[derive(clap::Args)]
pub(super) struct List {
    /// Only these rules
    #[arg(value_name = "RULE")]
    rules: Vec<String>,
    /// Only the rules in this state
    #[arg(long, value_parser = ["draft", "in_review", "rejected", "approved", "published", "deprecated"])]
    state: Option<String>,
    /// Only the rules with this status
    #[arg(long, value_parser = ["unverified", "verified", "failed"])]
    status: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl List {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let fits =
            |wanted: &Option<String>, own: Value| wanted.as_ref().is_none_or(|it| own == **it);
        let mut rules = Vec::from_iter(
            registry
                .select(&self.rules)?
                .into_iter()
                .map(|it| &registry.rules[it]),
        );
        rules.retain(|rule| {
            fits(&self.state, json!(rule.state())) && fits(&self.status, json!(rule.status()))
        });
        if self.format == Format::Json {
            return print_json(json!({"rules": Vec::from_iter(rules.into_iter().map(as_json))}));
        }
        let row = |rule: &&Rule| {
            // For a new draft the two columns say it all.
            let is_new = (rule.status(), rule.state()) == (Status::Unverified, State::Draft)
                && !rule.was_published();
            let why = rule
                .obstacle()
                .filter(|_| !is_new)
                .map(|why| format!(" ({why})"));
            let title = format!("{}{}", rule.title(), why.unwrap_or_default());
            vec![
                rule.id.clone(),
                rule.status().to_string(),
                rule.state().to_string(),
                title,
            ]
        };
        let reused = rules
            .iter()
            .filter(|rule| rule.obstacle().is_none())
            .count();
        let mut lines = aligned(rules.iter().map(row).collect());
        lines.extend([
            String::new(),
            format!("{reused} of {} can be reused.", rules.len()),
        ]);
        print(&lines)
    }
}

pub(super) fn as_json(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "title": rule.title(),
        "owner": rule.owner(),
        "version": rule.version(),
        "status": rule.status(),
        "state": rule.state(),
        "reusable": rule.obstacle().is_none(),
        "obstacle": rule.obstacle(),
        "evidence": rule.evidence(),
        "reviews": rule.reviews(),
        "questions": rule.open_questions(),
    })
}

/// Rows of equal length, as lines with their columns under each other.
pub(super) fn aligned(rows: Vec<Vec<String>>) -> Vec<String> {
    let count = rows.first().map_or(0, Vec::len);
    let width = |col: usize| {
        rows.iter()
            .map(|row| row[col].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths = Vec::from_iter((0..count).map(width));
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(text, &width)| format!("{text:width$}  "));
        String::from_iter(cells).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(super) fn print(lines: &[String]) -> Result<()> {
    Stdout.write(|out| {
        lines
            .iter()
            .try_for_each(|line| writeln!(out, "{}", printable(line)))
    })
}

pub(super) fn print_json(mut report: Value) -> Result<()> {
    if let Some(fields) = report.as_object_mut() {
        fields.shift_insert(
            0,
            "schema_version".to_owned(),
            xldiff_snapshot::SCHEMA_VERSION.into(),
        );
    }
    Stdout.write(|out| xldiff_report::write_json(&report, out))
}
