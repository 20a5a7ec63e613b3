//! The Snapshot Repo, whether this program reaches it or a service does.

use xldiff_history::Records;
use xldiff_history::status::Status;
use xldiff_settings::Settings;
use xldiff_snapshot::Snapshot;

use super::configure::Configure;
use crate::{App, Command, Content, Error, ErrorKind, Given, Result, Source, Style, TextFile};

#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    pub app: &'a App,
    /// These are needed only if the application has no service.
    pub records: Option<&'a dyn Records>,
    pub repo_url: Option<&'a str>,
}

impl<'a> Recorded<'a> {
    pub fn given(self) -> Given<'a> {
        Given {
            records: self.records,
            repo_url: self.repo_url.map(String::from),
            ..Given::default()
        }
    }

    /// Gives every workbook with all its versions, and opens none.
    pub fn status(self) -> Result<Status> {
        let command = super::status::Status {
            workbooks: Vec::new(),
            versions: true,
            as_recorded: true,
        };
        if self.app.service.is_none() {
            return Ok(self.app.answer(command, self.given())?.report);
        }
        let mut formats = super::status::Status::formats()
            .into_iter()
            .map(|it| it.info);
        let json = formats
            .find(|it| it.name == "json")
            .ok_or_else(|| ErrorKind::Bug.because("status has no JSON"))?;
        let text = self
            .app
            .run(command, self.given())?
            .text(&json, Style::default())?;
        serde_json::from_str(&text).map_err(|why| ErrorKind::Service.because(why))
    }

    pub fn load(self, snapshot_path: &str) -> Result<Snapshot> {
        match (&self.app.service, self.records) {
            (Some(service), _) => self.app.reader.open(&Source::new(
                snapshot_path,
                Content::Bytes(service.snapshot(snapshot_path, self.repo_url)?),
            )),
            (None, Some(records)) => records.load(snapshot_path).map_err(Error::git),
            (None, None) => Err(Error::options("no Snapshot Repo was named")),
        }
    }

    /// Stores the same settings with each of these workbooks.
    pub fn configure(self, settings: &Settings, workbooks: Vec<String>) -> Result<()> {
        let mut settings = serde_json::json!(settings);
        settings["path"] = "*".into();
        let settings_file = TextFile(serde_json::json!({ "workbooks": [settings] }).to_string());
        self.app
            .run(
                Configure {
                    settings_file,
                    workbooks,
                },
                self.given(),
            )
            .map(drop)
    }
}
