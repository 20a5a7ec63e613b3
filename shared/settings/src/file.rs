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
fn matcher(pattern: &str) -> Result<GlobMatcher, String> {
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
        let matching = self
            .entries
            .iter()
            .filter(|(pattern, _)| pattern.is_match(path));
        matching
            .map(|(_, settings)| settings.clone())
            .reduce(|mut all, later| {
                all.extend(later);
                all
            })
    }

    /// A mistyped pattern would leave its workbooks without their rules, so each must match one of `paths`.
    pub fn check_patterns(
        &self,
        mut paths: impl Iterator<Item = String>,
    ) -> Result<(), SettingsError> {
        let mut unmatched = Vec::from_iter(&self.entries);
        while let Some((_, first)) = unmatched.first() {
            let path = paths.next().ok_or_else(|| {
                SettingsError(format!("the path {:?} matches no workbook", first.path))
            })?;
            unmatched.retain(|(pattern, _)| !pattern.is_match(&path));
        }
        Ok(())
    }
}
