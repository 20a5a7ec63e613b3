//! A folder with a YAML file for each rule.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use xldiff_history::git::Repo;
use xldiff_rules::Rule;

use crate::error::{Error, ErrorKind, Result};
use crate::files::{read_text, write_file};

const DEFAULT_FOLDER: &str = "rules";

pub struct Registry {
    pub folder: PathBuf,
    /// They are in the order of their ids, and then as they were added.
    pub rules: Vec<Rule>,
    /// Under each id is its file's path, and its text when it was read.
    files: HashMap<String, (PathBuf, String)>,
}

impl Registry {
    /// A folder that does not exist is an empty registry.
    pub fn open(given: Option<PathBuf>) -> Result<Self> {
        let folder = given.unwrap_or_else(|| {
            let to_top = Repo::at(".").text(&["rev-parse", "--show-cdup"]);
            Path::new(&to_top.unwrap_or_default()).join(DEFAULT_FOLDER)
        });
        let mut registry = Self {
            folder,
            rules: Vec::new(),
            files: HashMap::new(),
        };
        if registry.folder.exists() {
            let entries = fs::read_dir(&registry.folder);
            for entry in entries.map_err(|cause| {
                Error::from(cause).within(format_args!("cannot read {}", registry.folder.display()))
            })? {
                registry.read(entry?.path())?;
            }
        }
        registry.rules.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(registry)
    }

    fn read(&mut self, path: PathBuf) -> Result<()> {
        let id = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let extension = path.extension().unwrap_or_default();
        if id.starts_with('.')
            || !["yaml", "yml"]
                .iter()
                .any(|it| extension.eq_ignore_ascii_case(it))
        {
            return Ok(());
        }
        let text = read_text(&path)?;
        let rule = Rule::parse(&id, &text).map_err(|why| {
            Error::from(why).within(format_args!("{} is not a valid rule", path.display()))
        })?;
        ErrorKind::Refused.unless(
            self.files.insert(id, (path, text)).is_none(),
            format!("two files hold the rule {}", rule.id),
        )?;
        self.rules.push(rule);
        Ok(())
    }

    /// Letter case does not count, as on Windows.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.rules
            .iter()
            .position(|rule| rule.id.to_lowercase() == id.to_lowercase())
    }

    /// Gives the indexes of the rules that are named, by id or by path, or else of all.
    pub fn select(&self, names: &[String]) -> Result<Vec<usize>> {
        let folder = self.folder.display();
        ErrorKind::Refused.unless(
            !self.rules.is_empty(),
            format!("{folder} holds no rule; `xldiff rules scaffold` drafts some"),
        )?;
        if names.is_empty() {
            return Ok((0..self.rules.len()).collect());
        }
        let index = |name: &String| {
            let by_path = || self.find(&Path::new(name).file_stem()?.to_string_lossy());
            self.find(name)
                .or_else(by_path)
                .ok_or_else(|| Error::options(format!("{folder} has no rule {name}")))
        };
        names.iter().map(index).collect()
    }

    /// Writes the rules that are new or have changed.
    pub fn save(&self) -> Result<()> {
        for rule in &self.rules {
            let path = match self.files.get(&rule.id) {
                Some((_, text)) if text == rule.text() => continue,
                Some((path, _)) => path.clone(),
                None => self.folder.join(format!("{}.yaml", rule.id)),
            };
            fs::create_dir_all(&self.folder)?;
            write_file(&path, rule.text())?;
        }
        Ok(())
    }
}
