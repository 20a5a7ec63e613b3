//! `rules scaffold` and `rules import`: the two ways into the registry.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use xldiff_graph::Graph;
use xldiff_rules::{Listing, Rule};

use super::registry::Registry;
use crate::app::App;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{self, Protected};

/// Draft rules from a workbook's tables and formulas, reuse the published ones, and list the open questions
#[derive(clap::Args)]
pub struct Scaffold {
    pub file: PathBuf,
    /// Write the published rules that fit the workbook as a contract, for `xldiff check`
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show the drafts, and do not add them to the registry
    #[arg(long)]
    pub dry_run: bool,
}

impl Scaffold {
    /// The contract is not written over any of `protected`.
    pub fn run(
        self,
        app: &App,
        mut registry: Registry,
        mut protected: Protected,
    ) -> Result<Listing> {
        let snapshot = app.reader.open(&files::find(&self.file)?)?;
        let scaffold = xldiff_rules::scaffold(&Graph::new(&snapshot), &registry.rules);
        if let Some(path) = &self.output {
            protected.extend([&self.file, &registry.folder]);
            protected.check_report(path)?;
            write_contract(&scaffold, path)?;
        }
        let (listing, drafted) = (Listing::of_scaffold(&scaffold), scaffold.drafted);
        if !self.dry_run {
            registry.rules.extend(drafted);
            registry.save()?;
        }
        Ok(Listing {
            warnings: snapshot.warnings,
            ..listing
        })
    }
}

/// A contract that silently lacked a published rule would pass workbooks that break it.
fn write_contract(scaffold: &xldiff_rules::Scaffold<'_>, path: &Path) -> Result<()> {
    if let Some((rule, why)) = scaffold.blocked.first() {
        return Err(Error::refused(format!(
            "the published rule {} cannot be used, so nothing was written: {why}",
            rule.id
        )));
    }
    let why = "no published rule is for this workbook, so there is no contract to write";
    ErrorKind::Refused.unless(!scaffold.reused.is_empty(), why)?;
    files::write_file(path, Rule::joined(&scaffold.reused))
}

/// Add rules as drafts. If any holds an amount or an identifier, none is added
#[derive(clap::Args)]
pub struct Import {
    /// YAML or JSON: a rule, a list of rules, or a contract
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Let a rule take the place of another with its id, which voids that one's approval
    #[arg(long)]
    pub replace: bool,
}

impl Import {
    pub fn run(self, mut registry: Registry) -> Result<Listing> {
        let (mut rows, mut ids) = (Vec::new(), HashSet::new());
        for path in &self.files {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let rules = xldiff_rules::import(&name, &files::read_text(path)?);
            for rule in rules.map_err(|why| {
                Error::from(why).within(format_args!(
                    "nothing was imported, because of {}",
                    path.display()
                ))
            })? {
                let id = rule.id.clone();
                ErrorKind::Refused.unless(
                    ids.insert(id.to_lowercase()),
                    format!("nothing was imported: two rules have the id {id}"),
                )?;
                let done = match registry.find(&id) {
                    None => {
                        registry.rules.push(rule);
                        "imported"
                    }
                    Some(index) if registry.rules[index].version() == rule.version() => "unchanged",
                    Some(index) if self.replace => {
                        registry.rules[index].redefine(rule).map(|()| "replaced")?
                    }
                    Some(_) => {
                        return Err(Error::refused(format!(
                            "nothing was imported: the registry has another rule {id}; see --replace"
                        )));
                    }
                };
                rows.push((done.to_owned(), id));
            }
        }
        registry.save()?;
        Ok(Listing::of_fates(rows.into_iter()))
    }
}
