//! What an action on the registry says, as lines for a person and as JSON.

use serde_json::{Value, json};
use xldiff_report::counted;

use crate::records::{Evidence, State, Status};
use crate::rule::Rule;
use crate::scaffold::Scaffold;

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<String>,
    /// This is null for an action that has no JSON.
    pub json: Value,
    /// A rule failed, was not tested, or is published and cannot be used.
    pub needs_attention: bool,
    pub warnings: Vec<String>,
}

/// What one rule gave on all the workbooks that have its sheet.
#[derive(Default)]
pub struct Tally {
    pub evidence: Vec<Evidence>,
    /// The places of its first faults.
    pub places: Vec<String>,
}

impl Listing {
    /// Each row says what became of the rule with that id.
    pub fn of_fates(fates: impl Iterator<Item = (String, String)>) -> Self {
        Self {
            lines: aligned(fates.map(|(fate, id)| vec![fate, id]).collect()),
            ..Self::default()
        }
    }

    pub fn of_review_sheet(path: &str, rules: usize) -> Self {
        Self {
            lines: vec![format!("Wrote {path} with {}.", counted(rules, "rule"))],
            ..Self::default()
        }
    }

    pub fn of_rules(rules: &[&Rule]) -> Self {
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
        let json = Vec::from_iter(rules.iter().copied().map(as_json));
        Self::new(lines, json!({"rules": json}), false)
    }

    pub fn of_scaffold(scaffold: &Scaffold<'_>) -> Self {
        let row = |word: &str, rule: &Rule, about: &str| {
            [word, &rule.id, about].map(String::from).to_vec()
        };
        let blocked = scaffold
            .blocked
            .iter()
            .map(|(rule, why)| row("blocked", rule, why));
        let reused = scaffold
            .reused
            .iter()
            .map(|rule| row("reused", rule, rule.title()));
        let drafted = scaffold
            .drafted
            .iter()
            .map(|rule| row("drafted", rule, rule.title()));
        let mut lines = aligned(blocked.chain(reused).chain(drafted).collect());
        if lines.is_empty() {
            lines.push("No rule was reused, and no new one drafted.".to_owned());
        }
        if !scaffold.questions.is_empty() {
            lines.extend([String::new(), "Open questions:".to_owned()]);
            lines.extend(
                scaffold
                    .questions
                    .iter()
                    .map(|question| format!("  {question}")),
            );
        }
        let json = json!({
            "reused": Vec::from_iter(scaffold.reused.iter().map(|rule| &rule.id)),
            "blocked": Vec::from_iter(scaffold.blocked.iter().map(|(rule, why)| json!({"id": rule.id, "reason": why}))),
            "drafted": Vec::from_iter(scaffold.drafted.iter().map(|rule| &rule.id)),
            "questions": scaffold.questions,
        });
        Self::new(lines, json, !scaffold.blocked.is_empty())
    }

    pub fn of_verification<'a>(rules: impl Iterator<Item = (&'a Rule, Tally)>) -> Self {
        let (mut rows, mut reports, mut needs_attention) = (Vec::new(), Vec::new(), false);
        for (rule, tally) in rules {
            let is_tested = !tally.evidence.is_empty();
            needs_attention |= !is_tested || rule.status() != Status::Verified;
            let word = if is_tested {
                rule.status().to_string()
            } else {
                "not tested".to_owned()
            };
            rows.push(vec![word, rule.id.clone(), tally.summary()]);
            let mut report = as_json(rule);
            (report["tested"], report["first_faults"]) = (is_tested.into(), json!(tally.places));
            reports.push(report);
        }
        Self::new(aligned(rows), json!({"rules": reports}), needs_attention)
    }

    fn new(lines: Vec<String>, mut json: Value, needs_attention: bool) -> Self {
        if let Some(fields) = json.as_object_mut() {
            fields.shift_insert(
                0,
                "schema_version".to_owned(),
                xldiff_snapshot::SCHEMA_VERSION.into(),
            );
        }
        Self {
            lines,
            json,
            needs_attention,
            warnings: Vec::new(),
        }
    }
}

impl Tally {
    fn summary(&self) -> String {
        let sum = |count: fn(&Evidence) -> usize| self.evidence.iter().map(count).sum::<usize>();
        let (rows, faults) = (sum(|it| it.rows), sum(|it| it.faults));
        let places = self.places.join(", ")
            + if faults > self.places.len() {
                ", …"
            } else {
                ""
            };
        match (rows, faults) {
            _ if self.evidence.is_empty() => "no workbook has its sheet or table".to_owned(),
            (0, 0) => "it holds".to_owned(),
            (_, 0) => format!("it holds in {}", counted(rows, "row")),
            _ => format!("{}: {places}", counted(faults, "fault")),
        }
    }
}

fn as_json(rule: &Rule) -> Value {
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

/// Gives rows of equal length as lines with their columns under each other.
fn aligned(rows: Vec<Vec<String>>) -> Vec<String> {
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
