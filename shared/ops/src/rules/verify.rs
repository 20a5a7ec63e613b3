//! `rules verify`: the machine's gate.

use std::path::PathBuf;

use xldiff_contract::Trial;
use xldiff_graph::Graph;
use xldiff_rules::{Evidence, Listing, Rule, Tally};

use super::registry::Registry;
use crate::app::App;
use crate::error::{Error, ErrorKind, Result};
use crate::files;

/// So many of a rule's faults are named.
const MOST_PLACES: usize = 3;

/// Test rules on every row of some workbooks, and record their status
#[derive(clap::Args)]
pub struct Verify {
    /// Workbooks that are known to be right, or folders of them
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Only this rule. Repeatable [default: all that are not deprecated]
    #[arg(long = "rule", value_name = "RULE")]
    pub rules: Vec<String>,
}

impl Verify {
    pub fn run(self, app: &App, mut registry: Registry) -> Result<Listing> {
        let mut chosen = registry.select(&self.rules)?;
        chosen.retain(|&it| {
            !self.rules.is_empty() || registry.rules[it].state() != xldiff_rules::State::Deprecated
        });
        let tallies = self.tallies(
            app,
            &Vec::from_iter(chosen.iter().map(|&it| &registry.rules[it])),
        )?;
        ErrorKind::Refused.unless(
            tallies.iter().any(|it| !it.evidence.is_empty()),
            "these workbooks have the sheet or table of no rule, so nothing was tested",
        )?;
        for (&index, tally) in chosen
            .iter()
            .zip(&tallies)
            .filter(|it| !it.1.evidence.is_empty())
        {
            registry.rules[index].record_verification(tally.evidence.clone())?;
        }
        registry.save()?;
        let rules = chosen.into_iter().map(|index| &registry.rules[index]);
        Ok(Listing::of_verification(rules.zip(tallies)))
    }

    fn tallies(&self, app: &App, rules: &[&Rule]) -> Result<Vec<Tally>> {
        let workbooks = files::workbooks(&self.files)?;
        let results = app.each(&workbooks, |workbook| {
            let snapshot = app.reader.open(&files::find(&workbook.path)?)?;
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
                        return Err(Error::refused(format!(
                            "the rule {} does not fit {}, so nothing was recorded: {why}",
                            rule.id,
                            workbook.path.display()
                        )));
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
