//! A settings file: entries, each for the workbooks whose paths match its pattern.

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use crate::terms::{Settings, SettingsError};
use xldiff_contract::read_yaml;

pub struct SettingsFile {
    entries: Vec<(GlobMatcher, Settings)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    workbooks: Vec<Settings>,
}

/// As in `.gitignore`, a pattern with no folder in it matches in every folder. Letter case does not
/// count, and a backslash parts folders too, since that is how Windows has them.
pub(crate) fn matcher(pattern: &str) -> Result<GlobMatcher, String> {
    let pattern = match pattern.trim().replace('\\', "/") {
        empty if empty.is_empty() => return Err("each entry of workbooks needs a path".to_owned()),
        folder if folder.ends_with('/') => format!("{folder}**"),
        name if !name.contains('/') => format!("**/{name}"),
        path => path,
    };
    let glob = GlobBuilder::new(pattern.trim_start_matches("./").trim_start_matches('/'))
        .literal_separator(true)
        .case_insensitive(true)
        .build();
    Ok(glob.map_err(|error| error.to_string())?.compile_matcher())
}

impl SettingsFile {
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        let written: Written = read_yaml(text).map_err(SettingsError)?;
        let entries = written
            .workbooks
            .into_iter()
            .map(|settings| Ok((matcher(&settings.path)?, settings)));
        Ok(Self {
            entries: entries
                .collect::<Result<_, String>>()
                .map_err(SettingsError)?,
        })
    }

    /// All entries that match, as one. `path` is from the file's folder, with `/` between its names.
    pub fn of_workbook(&self, path: &str) -> Option<Settings> {
        self.of_paths(&[path.to_owned()])
    }

    /// The same for a workbook that goes by several paths.
    pub fn of_paths(&self, paths: &[String]) -> Option<Settings> {
        let is_match = |pattern: &GlobMatcher| paths.iter().any(|it| pattern.is_match(it));
        let matching = self.entries.iter().filter(|(pattern, _)| is_match(pattern));
        matching
            .map(|(_, settings)| settings.clone())
            .reduce(|mut all, later| {
                all.extend(later);
                all
            })
    }

    /// Gives the patterns that match none of `paths`.
    pub fn idle_patterns(&self, mut paths: impl Iterator<Item = String>) -> Vec<String> {
        let mut idle = Vec::from_iter(&self.entries);
        while let Some(path) = (!idle.is_empty()).then(|| paths.next()).flatten() {
            idle.retain(|(pattern, _)| !pattern.is_match(&path));
        }
        idle.into_iter()
            .map(|(_, settings)| settings.path.clone())
            .collect()
    }
}

/// Whether a pattern that matches nothing was probably meant for this workbook, but for a slip of the
/// hand or a rename. The workbook would then go without its rules.
pub fn is_meant_for(pattern: &str, path: &str) -> bool {
    const MOST_SLIPS: usize = 2;
    // A workbook that is not there yet, such as one that a commit adds, may match it as it is.
    if matcher(pattern).is_ok_and(|it| it.is_match(path)) {
        return false;
    }
    let (pattern, path) = (
        pattern.trim().replace('\\', "/").to_lowercase(),
        path.to_lowercase(),
    );
    let typed = pattern
        .rsplit('/')
        .filter(|it| !["", ".", "**"].contains(it));
    let is_near = |(typed, name): (&str, &str)| {
        let stem = |name: &str| name.split(['.', '*']).next().unwrap_or_default().to_owned();
        let (typed_stem, own_stem) = (stem(typed), stem(name));
        let is_alike = typed_stem.len() > 2 * MOST_SLIPS - 1
            && (strsim::damerau_levenshtein(&typed_stem, &own_stem) <= MOST_SLIPS
                || own_stem.starts_with(&typed_stem));
        is_alike || matcher(typed).is_ok_and(|it| it.is_match(name))
    };
    let is_named = |typed: &str| !typed.starts_with('*');
    let mut both = typed.clone().zip(path.rsplit('/'));
    // A file that keeps its own name is the same workbook in whichever folder.
    both.clone()
        .next()
        .is_some_and(|it| is_named(it.0) && is_near(it))
        || (typed.count() <= path.split('/').count() && both.all(is_near))
}
