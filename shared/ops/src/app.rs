//! Runs a command: finds its settings, and does the work here or has a service do it.

use std::sync::Arc;

use xldiff_history::Store;

use crate::command::{Answer, Command, SettingsUse};
use crate::context::Context;
use crate::error::Result;
use crate::given::Given;
use crate::progress::{Listener, Progress};
use crate::reader::{Reader, Source};
use crate::reply::Reply;
use crate::service::{self, Service};
use crate::settings::{self, Finder};

/// By default it reads no settings file, and does the work itself.
#[derive(Clone, Default)]
pub struct App {
    pub reader: Reader,
    /// The settings are those that the first finds. Any other only adds what it calls sensitive.
    pub settings: Vec<Finder>,
    pub service: Option<Arc<dyn Service>>,
    pub on_progress: Option<Listener>,
}

impl App {
    /// Runs a command on the service, if there is one, and else here.
    pub fn run<C: Command>(
        &self,
        mut command: C,
        mut given: Given<'_>,
    ) -> Result<Reply<C::Headline>> {
        // A service takes only workbooks, and no note that one does not exist.
        let can_be_sent = !given.sources.values().any(Source::is_missing);
        let Some(service) = self.service.as_ref().filter(|_| can_be_sent) else {
            return self.answer(command, given).map(Reply::from_answer);
        };
        let warnings = self.prepare(&mut command, &mut given)?;
        let mut reply = service::run(service, &command, &given, &self.reader)?;
        reply.warnings.extend(warnings);
        Ok(reply)
    }

    /// Runs a command here, and so gives its report as a value.
    pub fn answer<C: Command>(&self, mut command: C, mut given: Given<'_>) -> Result<Answer<C>> {
        let warnings = self.prepare(&mut command, &mut given)?;
        let history = given.in_repo.as_ref().map(|it| it.history(&self.reader));
        let history = history.transpose()?;
        let versions = history.as_ref().map(|it| it as &(dyn Store + Sync));
        // A Snapshot Repo has no work tree, and keeps the settings with the versions.
        if let Some(store) = versions
            .filter(|_| !self.settings.is_empty())
            .or(given.versions)
            && let Some(stored) = settings::stored_secrets(store)?
        {
            given
                .settings
                .get_or_insert_default()
                .sensitive
                .extend(stored.sensitive);
        }
        let mut answer = command.run(&Context::new(
            &self.reader,
            &self.settings,
            self.on_progress.as_ref(),
            &given,
            versions.or(given.versions),
        ))?;
        answer.warnings.extend(warnings);
        Ok(answer)
    }

    /// Gives the warnings about the settings file.
    fn prepare<C: Command>(&self, command: &mut C, given: &mut Given<'_>) -> Result<Vec<String>> {
        command.validate()?;
        C::add_inputs(given)?;
        let (mut contract, mut warnings) = (None, Vec::new());
        if given.settings.is_none() && C::SETTINGS != SettingsUse::Nothing {
            warnings = settings::warnings(&self.settings, given, C::MAIN);
            let found = settings::find(&self.settings, given, C::MAIN, C::SETTINGS, &self.reader)?;
            (given.settings, contract) =
                found.map_or((None, None), |it| (Some(it.settings), it.contract));
        }
        command.prepare(given, contract);
        Ok(warnings)
    }

    pub(crate) fn tell(&self, progress: Progress) {
        self.on_progress
            .iter()
            .for_each(|listener| listener(progress));
    }
}
