//! What a command is to work on.

use std::collections::BTreeMap;

use xldiff_history::{Records, Store};
use xldiff_settings::Settings;

use crate::history::WorkbookInRepo;
use crate::input::Input;
use crate::reader::Source;

#[derive(Default)]
pub struct Given<'a> {
    /// Each workbook is under its [`Input::name`].
    pub sources: BTreeMap<&'static str, Source>,
    /// A command that reads [`crate::Inputs::History`] needs this or `versions`.
    pub in_repo: Option<WorkbookInRepo>,
    pub versions: Option<&'a (dyn Store + Sync)>,
    /// A command that reads [`crate::Inputs::Records`] needs these, unless a service runs it.
    pub records: Option<&'a dyn Records>,
    /// A service reads this Snapshot Repo in place of its own.
    pub repo_url: Option<String>,
    /// No other format of the report will be read, so a service need write none.
    pub only_format: Option<&'static str>,
    /// These take the place of the settings that would be looked for.
    pub settings: Option<Settings>,
}

impl Given<'_> {
    pub fn source(&self, input: Input) -> Option<&Source> {
        self.sources.get(input.name)
    }
}

impl<const N: usize> From<[(Input, Source); N]> for Given<'_> {
    fn from(sources: [(Input, Source); N]) -> Self {
        Self {
            sources: sources
                .into_iter()
                .map(|(input, it)| (input.name, it))
                .collect(),
            ..Self::default()
        }
    }
}
