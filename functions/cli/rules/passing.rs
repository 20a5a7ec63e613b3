//! `rules review` and `rules publish`: the people's gate.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use xldiff_history::git::Repo;
use xldiff_rules::{State, Verdict};
use xldiff_snapshot::now;

use super::listing::{aligned, print};
use super::registry::Registry;
use crate::input::{self, ReadArgs};
use crate::output::{Destination, Protected};

/// Build servers set one of these.
const SIGNS_OF_CI: [&str; 4] = ["CI", "GITHUB_ACTIONS", "JENKINS_URL", "TF_BUILD"];

/// Record a person's verdict on rules, or take them through a sheet that an expert fills in
#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true)))]
pub(super) struct Review {
    /// The rules' ids. With --export, by default all that are neither published nor deprecated
    #[arg(value_name = "RULE", required_unless_present_any = ["export", "apply"], conflicts_with = "apply")]
    rules: Vec<String>,
    /// They mean what the business means. They must be verified first
    #[arg(long, group = "what")]
    approve: bool,
    /// They do not
    #[arg(long, group = "what", requires = "note")]
    reject: bool,
    /// Ask about them, which holds up their publication
    #[arg(long, group = "what", requires = "note")]
    question: bool,
    /// The reason or the question, with no amounts or identifiers
    #[arg(long, short = 'm', value_name = "TEXT", conflicts_with_all = ["export", "apply"])]
    note: Option<String>,
    /// Whose verdict it is [default: git's user]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["export", "apply"])]
    by: Option<String>,
    /// Write a review sheet
    #[arg(long, group = "what", value_name = "FILE.xlsx")]
    export: Option<PathBuf>,
    /// Record the verdicts of a review sheet that was filled in
    #[arg(long, group = "what", value_name = "FILE.xlsx")]
    apply: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

impl Review {
    pub fn run(self, mut registry: Registry) -> Result<()> {
        let mut chosen = registry.select(&self.rules)?;
        if let Some(path) = &self.export {
            return self.export(&registry, &chosen, path);
        }
        let refusal = |id: &str| format!("nothing was recorded, because of the rule {id}");
        if let Some(path) = &self.apply {
            let sheet = self.read.reader()?.open(&input::find(path)?)?;
            let verdicts = xldiff_rules::read_review_sheet(&sheet, &registry.rules);
            chosen.clear();
            for it in
                verdicts.with_context(|| format!("nothing was recorded from {}", path.display()))?
            {
                let rule = &mut registry.rules[it.rule];
                rule.review(it.verdict, &it.by, Some(&it.note), now())
                    .with_context(|| refusal(&rule.id))?;
                chosen.push(it.rule);
            }
        } else {
            let by = self.by.clone().map_or_else(git_user, Ok)?;
            let verdict = match (self.approve, self.reject) {
                (true, _) => Verdict::Approved,
                (_, true) => Verdict::Rejected,
                _ => Verdict::Question,
            };
            for &index in &chosen {
                let rule = &mut registry.rules[index];
                rule.review(verdict, &by, self.note.as_deref(), now())
                    .with_context(|| refusal(&rule.id))?;
            }
        }
        finish(&registry, &chosen)
    }

    fn export(&self, registry: &Registry, chosen: &[usize], path: &Path) -> Result<()> {
        let mut rules = Vec::from_iter(chosen.iter().map(|&it| &registry.rules[it]));
        rules.retain(|rule| {
            !self.rules.is_empty() || !matches!(rule.state(), State::Published | State::Deprecated)
        });
        ensure!(!rules.is_empty(), "no rule waits for a review");
        ensure!(
            path.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("xlsx")),
            "a review sheet's name ends in .xlsx"
        );
        ensure!(
            !path.exists(),
            "{} exists, and may hold someone's verdicts; choose another name",
            path.display()
        );
        let bytes = xldiff_rules::review_sheet(&rules)?;
        Destination::for_report(Some(path), &Protected::default())?
            .write(|out| out.write_all(&bytes))?;
        print(&[format!(
            "Wrote {} with {}.",
            path.display(),
            xldiff_report::counted(rules.len(), "rule")
        )])
    }
}

/// Let rules be reused. Each must be verified, approved and owned, and git's user must be a person
#[derive(clap::Args)]
pub(super) struct Publish {
    #[arg(required = true, value_name = "RULE")]
    rules: Vec<String>,
    /// Who answers for them, if their files do not say
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Take them out of use. Their files stay, so they are not drafted again
    #[arg(long, conflicts_with = "owner")]
    deprecate: bool,
}

impl Publish {
    pub fn run(self, mut registry: Registry) -> Result<()> {
        let is_set = |name: &&str| {
            std::env::var(name)
                .is_ok_and(|it| !it.is_empty() && xldiff_ops::parse_flag(&it) != Some(false))
        };
        if let Some(name) = SIGNS_OF_CI.into_iter().find(is_set) {
            anyhow::bail!(
                "{name} is set, so this is a build server, and only a person can publish a rule"
            );
        }
        let (chosen, by) = (registry.select(&self.rules)?, git_user()?);
        for &index in &chosen {
            let rule = &mut registry.rules[index];
            if let Some(owner) = self.owner.as_ref().filter(|_| rule.owner().is_none()) {
                rule.set_owner(owner)?;
            }
            let done = match self.deprecate {
                true => rule.deprecate(&by, now()),
                false => rule.publish(&by, now()),
            };
            done.with_context(|| {
                format!("nothing was published, because of the rule {}", rule.id)
            })?;
        }
        finish(&registry, &chosen)
    }
}

/// Who the author of a commit would be, as `Name <address>`.
fn git_user() -> Result<String> {
    let identity =
        Repo::at(".").text(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]);
    let identity = identity
        .ok()
        .and_then(|it| Some(it[..=it.rfind('>')?].to_owned()));
    identity
        .context("git does not know who you are; set user.name and user.email with `git config`")
}

fn finish(registry: &Registry, chosen: &[usize]) -> Result<()> {
    registry.save()?;
    let rules = chosen.iter().map(|&index| &registry.rules[index]);
    print(&aligned(
        rules
            .map(|rule| vec![rule.state().to_string(), rule.id.clone()])
            .collect(),
    ))
}
