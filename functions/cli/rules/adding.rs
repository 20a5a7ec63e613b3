//! `rules scaffold` and `rules import`: the two ways into the registry.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use xldiff_graph::Graph;
use xldiff_rules::Rule;

use super::listing::{Format, aligned, print, print_json};
use super::registry::Registry;
use crate::input::{self, ReadArgs};
use crate::output::{self, Destination, Protected};

/// Draft rules from a workbook's tables and formulas, reuse the published ones, and list the open questions
#[derive(clap::Args)]
pub(super) struct Scaffold {
    file: PathBuf,
    /// Write the published rules that fit the workbook as a contract, for `xldiff check`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show the drafts, and do not add them to the registry
    #[arg(long)]
    dry_run: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    read: ReadArgs,
}

impl Scaffold {
    /// Whether a published rule cannot be used.
    pub fn run(self, mut registry: Registry) -> Result<bool> {
        let snapshot = self.read.reader()?.open(&input::find(&self.file)?)?;
        output::warn(&snapshot.warnings);
        let scaffold = xldiff_rules::scaffold(&Graph::new(&snapshot), &registry.rules);
        if let Some(path) = &self.output {
            self.write_contract(&scaffold, path, &registry)?;
        }
        let (lines, json) = (text(&scaffold), as_json(&scaffold));
        let (is_blocked, drafted) = (!scaffold.blocked.is_empty(), scaffold.drafted);
        if !self.dry_run {
            registry.rules.extend(drafted);
            registry.save()?;
        }
        match self.format {
            Format::Text => print(&lines)?,
            Format::Json => print_json(json)?,
        }
        Ok(is_blocked)
    }

    /// A contract that silently lacked a published rule would pass workbooks that break it.
    fn write_contract(
        &self,
        scaffold: &xldiff_rules::Scaffold<'_>,
        path: &Path,
        registry: &Registry,
    ) -> Result<()> {
        if let Some((rule, why)) = scaffold.blocked.first() {
            bail!(
                "the published rule {} cannot be used, so nothing was written: {why}",
                rule.id
            );
        }
        ensure!(
            !scaffold.reused.is_empty(),
            "no published rule is for this workbook, so there is no contract to write"
        );
        let mut protected = Protected::default();
        protected.extend([&self.file, &registry.folder]);
        protected.extend(self.read.password_file());
        let contract = Rule::joined(&scaffold.reused);
        Destination::for_report(Some(path), &protected)?
            .write(|out| out.write_all(contract.as_bytes()))
    }
}

fn text(scaffold: &xldiff_rules::Scaffold<'_>) -> Vec<String> {
    let row =
        |word: &str, rule: &Rule, about: &str| [word, &rule.id, about].map(String::from).to_vec();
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
    lines
}

fn as_json(scaffold: &xldiff_rules::Scaffold<'_>) -> serde_json::Value {
    json!({
        "reused": Vec::from_iter(scaffold.reused.iter().map(|rule| &rule.id)),
        "blocked": Vec::from_iter(scaffold.blocked.iter().map(|(rule, why)| json!({"id": rule.id, "reason": why}))),
        "drafted": Vec::from_iter(scaffold.drafted.iter().map(|rule| &rule.id)),
        "questions": scaffold.questions,
    })
}

/// Add rules as drafts. If any holds an amount or an identifier, none is added
#[derive(clap::Args)]
pub(super) struct Import {
    /// YAML or JSON: a rule, a list of rules, or a contract
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Let a rule take the place of another with its id, which voids that one's approval
    #[arg(long)]
    replace: bool,
}

impl Import {
    pub fn run(self, mut registry: Registry) -> Result<()> {
        let (mut rows, mut ids) = (Vec::new(), HashSet::new());
        for path in &self.files {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let rules = xldiff_rules::import(&name, &input::read_text(path)?);
            for rule in rules
                .with_context(|| format!("nothing was imported, because of {}", path.display()))?
            {
                let id = rule.id.clone();
                ensure!(
                    ids.insert(id.to_lowercase()),
                    "nothing was imported: two rules have the id {id}"
                );
                let done = match registry.find(&id) {
                    None => {
                        registry.rules.push(rule);
                        "imported"
                    }
                    Some(index) if registry.rules[index].version() == rule.version() => "unchanged",
                    Some(index) if self.replace => {
                        registry.rules[index].redefine(rule).map(|()| "replaced")?
                    }
                    Some(_) => bail!(
                        "nothing was imported: the registry has another rule {id}; see --replace"
                    ),
                };
                rows.push(vec![done.to_owned(), id]);
            }
        }
        registry.save()?;
        print(&aligned(rows))
    }
}
