//! `rules review` and `rules publish`: the people's gate.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use xldiff_history::git::Repo;
use xldiff_rules::{Listing, Refusal, State, Verdict};
use xldiff_snapshot::now;

use super::registry::Registry;
use crate::app::App;
use crate::error::{Error, ErrorKind, Result};
use crate::fields::parse_flag;
use crate::files;

/// Build servers set one of these.
const SIGNS_OF_CI: [&str; 4] = ["CI", "GITHUB_ACTIONS", "JENKINS_URL", "TF_BUILD"];

/// Record a person's verdict on rules, or take them through a sheet that an expert fills in
#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true)))]
pub struct Review {
    /// The rules' ids. With --export, by default all that are neither published nor deprecated
    #[arg(value_name = "RULE", required_unless_present_any = ["export", "apply"], conflicts_with = "apply")]
    pub rules: Vec<String>,
    /// They mean what the business means. They must be verified first
    #[arg(long, group = "what")]
    pub approve: bool,
    /// They do not
    #[arg(long, group = "what", requires = "note")]
    pub reject: bool,
    /// Ask about them, which holds up their publication
    #[arg(long, group = "what", requires = "note")]
    pub question: bool,
    /// The reason or the question, with no amounts or identifiers
    #[arg(long, short = 'm', value_name = "TEXT", conflicts_with_all = ["export", "apply"])]
    pub note: Option<String>,
    /// Whose verdict it is [default: git's user]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["export", "apply"])]
    pub by: Option<String>,
    /// Write a review sheet
    #[arg(long, group = "what", value_name = "FILE.xlsx")]
    pub export: Option<PathBuf>,
    /// Record the verdicts of a review sheet that was filled in
    #[arg(long, group = "what", value_name = "FILE.xlsx")]
    pub apply: Option<PathBuf>,
}

impl Review {
    pub fn run(self, app: &App, mut registry: Registry) -> Result<Listing> {
        let mut chosen = registry.select(&self.rules)?;
        if let Some(path) = &self.export {
            return self.export(&registry, &chosen, path);
        }
        let refusal = |why: Refusal, id: &str| {
            Error::from(why).within(format_args!(
                "nothing was recorded, because of the rule {id}"
            ))
        };
        if let Some(path) = &self.apply {
            let sheet = app.reader.open(&files::find(path)?)?;
            let verdicts = xldiff_rules::read_review_sheet(&sheet, &registry.rules);
            chosen.clear();
            for it in verdicts.map_err(|why| {
                Error::from(why)
                    .within(format_args!("nothing was recorded from {}", path.display()))
            })? {
                let rule = &mut registry.rules[it.rule];
                rule.review(it.verdict, &it.by, Some(&it.note), now())
                    .map_err(|why| refusal(why, &rule.id))?;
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
                    .map_err(|why| refusal(why, &rule.id))?;
            }
        }
        finish(&registry, &chosen)
    }

    fn export(&self, registry: &Registry, chosen: &[usize], path: &Path) -> Result<Listing> {
        let mut rules = Vec::from_iter(chosen.iter().map(|&it| &registry.rules[it]));
        rules.retain(|rule| {
            !self.rules.is_empty() || !matches!(rule.state(), State::Published | State::Deprecated)
        });
        ErrorKind::Refused.unless(!rules.is_empty(), "no rule waits for a review")?;
        ErrorKind::Refused.unless(
            path.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("xlsx")),
            "a review sheet's name ends in .xlsx",
        )?;
        ErrorKind::Refused.unless(
            !path.exists(),
            format!(
                "{} exists, and may hold someone's verdicts; choose another name",
                path.display()
            ),
        )?;
        files::write_file(path, xldiff_rules::review_sheet(&rules)?)?;
        Ok(Listing::of_review_sheet(
            &path.to_string_lossy(),
            rules.len(),
        ))
    }
}

/// Let rules be reused. Each must be verified, approved and owned, and git's user must be a person
#[derive(clap::Args)]
pub struct Publish {
    #[arg(required = true, value_name = "RULE")]
    pub rules: Vec<String>,
    /// Who answers for them, if their files do not say
    #[arg(long, value_name = "NAME")]
    pub owner: Option<String>,
    /// Take them out of use. Their files stay, so they are not drafted again
    #[arg(long, conflicts_with = "owner")]
    pub deprecate: bool,
}

impl Publish {
    pub fn run(self, mut registry: Registry) -> Result<Listing> {
        let is_set = |name: &&str| {
            std::env::var(name).is_ok_and(|it| !it.is_empty() && parse_flag(&it) != Some(false))
        };
        if let Some(name) = SIGNS_OF_CI.into_iter().find(is_set) {
            return Err(Error::refused(format!(
                "{name} is set, so this is a build server, and only a person can publish a rule"
            )));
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
            done.map_err(|why| {
                Error::from(why).within(format_args!(
                    "nothing was published, because of the rule {}",
                    rule.id
                ))
            })?;
        }
        finish(&registry, &chosen)
    }
}

/// Says who the author of a commit would be, as `Name <address>`.
fn git_user() -> Result<String> {
    let identity =
        Repo::at(".").text(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]);
    let identity = identity
        .ok()
        .and_then(|it| Some(it[..=it.rfind('>')?].to_owned()));
    identity.ok_or_else(|| {
        Error::git("git does not know who you are; set user.name and user.email with `git config`")
    })
}

fn finish(registry: &Registry, chosen: &[usize]) -> Result<Listing> {
    registry.save()?;
    let rules = chosen.iter().map(|&index| &registry.rules[index]);
    Ok(Listing::of_fates(
        rules.map(|rule| (rule.state().to_string(), rule.id.clone())),
    ))
}
