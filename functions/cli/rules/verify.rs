//! `rules verify`: the machine's gate.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use xldiff_contract::Trial;
use xldiff_graph::Graph;
use xldiff_rules::{Evidence, Rule, Status};

use super::listing::{Format, aligned, as_json, print, print_json};
use super::registry::Registry;
use crate::folders::{each, workbooks};
use crate::input::{self, ReadArgs};

/// So many of a rule's faults are named.
const MOST_PLACES: usize = 3;

/// Test rules on every row of some workbooks, and record their status
#[derive(clap::Args)]
pub(super) struct Verify {
    /// Workbooks that are known to be right, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only this rule. Repeatable [default: all that are not deprecated]
    #[arg(long = "rule", value_name = "RULE")]
    rules: Vec<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    read: ReadArgs,
}

/// What one rule gave on all the workbooks that have its sheet.
#[derive(Default)]
struct Tally {
    evidence: Vec<Evidence>,
    places: Vec<String>,
}

impl Verify {
    /// Whether a rule failed, or was not tested.
    pub fn run(self, mut registry: Registry) -> Result<bool> {
        let mut chosen = registry.select(&self.rules)?;
        chosen.retain(|&it| {
            !self.rules.is_empty() || registry.rules[it].state() != xldiff_rules::State::Deprecated
        });
        let tallies = self.tallies(&Vec::from_iter(
            chosen.iter().map(|&it| &registry.rules[it]),
        ))?;
        ensure!(
            tallies.iter().any(|it| !it.evidence.is_empty()),
            "these workbooks have the sheet or table of no rule, so nothing was tested"
        );
        let (mut rows, mut reports, mut needs_attention) = (Vec::new(), Vec::new(), false);
        for (index, tally) in chosen.into_iter().zip(tallies) {
            let rule = &mut registry.rules[index];
            let (is_tested, summary) = (!tally.evidence.is_empty(), tally.summary());
            if is_tested {
                rule.record_verification(tally.evidence)?;
            }
            needs_attention |= !is_tested || rule.status() != Status::Verified;
            let word = if is_tested {
                rule.status().to_string()
            } else {
                "not tested".to_owned()
            };
            rows.push(vec![word, rule.id.clone(), summary]);
            let mut report = as_json(rule);
            (report["tested"], report["first_faults"]) = (is_tested.into(), json!(tally.places));
            reports.push(report);
        }
        registry.save()?;
        match self.format {
            Format::Text => print(&aligned(rows))?,
            Format::Json => print_json(json!({"rules": reports}))?,
        }
        Ok(needs_attention)
    }

    fn tallies(&self, rules: &[&Rule]) -> Result<Vec<Tally>> {
        let reader = self.read.reader()?;
        let workbooks = workbooks(&Vec::from_iter(self.files.iter().map(PathBuf::as_path)))?;
        let results = each(&workbooks, |workbook| {
            let snapshot = reader.open(&input::find(&workbook.path)?)?;
            let graph = Graph::new(&snapshot);
            let trials = Vec::from_iter(rules.iter().map(|rule| rule.contract().trial(&graph)));
            Ok((snapshot.provenance.original_sha256.clone(), trials))
        });
        let mut tallies = Vec::from_iter(rules.iter().map(|_| Tally::default()));
        for (workbook, result) in workbooks.iter().zip(results) {
            let (sha256, trials) = result?;
            for ((rule, tally), trial) in rules.iter().zip(&mut tallies).zip(trials) {
                let (rows, faults) = match trial {
                    Trial::Elsewhere => continue,
                    Trial::Misfit(why) => {
                        bail!(
                            "the rule {} does not fit {}, so nothing was recorded: {why}",
                            rule.id,
                            workbook.path.display()
                        )
                    }
                    Trial::Tested { rows, faults } => (rows, faults),
                };
                tally.evidence.push(Evidence {
                    workbook: workbook.relative.clone(),
                    sha256: sha256.clone(),
                    rows,
                    faults: faults.len(),
                });
                let book = if workbooks.len() > 1 {
                    format!("[{}]", workbook.relative)
                } else {
                    String::new()
                };
                let places = faults.iter().map(|place| format!("{book}{place}"));
                tally
                    .places
                    .extend(places.take(MOST_PLACES - tally.places.len()));
            }
        }
        Ok(tallies)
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
            (_, 0) => format!("it holds in {}", xldiff_report::counted(rows, "row")),
            _ => format!("{}: {places}", xldiff_report::counted(faults, "fault")),
        }
    }
}
