//! Hands the settings to an operation as fields, so that it works the same here and on a service.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xldiff_history::git::Repo;
use xldiff_ops::{Command, Content, FieldValues, Reader, Source};

use super::finder::Finder;

/// Where an input is, or would be, on disk.
fn path_of(source: &Source) -> Option<PathBuf> {
    match &source.content {
        Content::Path(path) => Some(path.clone()),
        Content::Bytes(_) => {
            let (_, file) = source.name.split_once(':')?;
            Some(if Path::new(file).exists() {
                file.into()
            } else {
                Repo::at(".").top().ok()?.join(file)
            })
        }
    }
}

impl Finder {
    /// Of two versions, the settings of the newer count, or else those of the older.
    pub fn add_to_fields(
        &self,
        command: &Command,
        sources: &BTreeMap<&'static str, Source>,
        reader: &Reader,
        values: &mut FieldValues,
    ) -> Result<()> {
        let (old, new) = (
            sources.get("old"),
            ["new", "file", "ours"]
                .into_iter()
                .find_map(|name| sources.get(name)),
        );
        let Some(new) = new else { return Ok(()) };
        for path in [new].into_iter().chain(old).filter_map(path_of) {
            let Some((found, mut own)) = self.for_workbook(&path)? else {
                continue;
            };
            if command.has_field("settings") {
                found.follow_addresses(&mut own, old, new, reader)?;
                values.insert(
                    "settings".to_owned(),
                    vec![serde_json::to_string(&own.settings)?],
                );
            } else if !own.settings.keys.is_empty() {
                values.entry("keys".to_owned()).or_insert(own.settings.keys);
            }
            if let Some(contract) = own.contract.filter(|_| command.has_field("contract")) {
                values
                    .entry("contract".to_owned())
                    .or_insert(vec![contract]);
            }
            break;
        }
        Ok(())
    }
}
