//! `configure`

use serde::{Deserialize, Serialize};
use xldiff_history::NewEntry;
use xldiff_history::list::as_typed;
use xldiff_report::{counted, printable};
use xldiff_settings::SettingsFile;

use crate::{
    Answer, Command, Context, Error, ErrorKind, Format, Inputs, NoHeadline, Recording, Result,
    SettingsUse, TextFile, triggers,
};

/// Store a settings file's owners, approvers, outputs and secrets with the Snapshot Repo's workbooks
#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub struct Configure {
    /// A .xldiff.yaml. Its paths are matched with the ends of the workbooks' paths
    #[arg(value_name = "FILE")]
    pub settings_file: TextFile,
    /// Only these workbooks, or folders of them
    #[arg(value_name = "WORKBOOK")]
    pub workbooks: Vec<String>,
}

#[derive(Serialize)]
pub struct Configured {
    schema_version: u32,
    workbooks: Vec<String>,
}

impl Command for Configure {
    const NAME: &str = "configure";
    const INPUTS: Inputs = Inputs::Records(&[]);
    const SETTINGS: SettingsUse = SettingsUse::Nothing;
    const RECORDS: Option<Recording> = Some(Recording::Settings);

    type Report = Configured;
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<Configured>> {
        vec![
            Format::text("configure.txt", |it: &Configured, _, out| {
                it.workbooks
                    .iter()
                    .try_for_each(|name| writeln!(out, "{}", printable(name)))?;
                writeln!(
                    out,
                    "The settings are stored for {}.",
                    counted(it.workbooks.len(), "workbook")
                )
            }),
            Format::json("configure.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let file = SettingsFile::parse(&self.settings_file.0)
            .map_err(|why| ErrorKind::OptionFile("settings_file").because(why))?;
        let (records, is_for_all) = (context.records()?, self.workbooks.is_empty());
        let read = context.read_records(self.workbooks)?;
        let paths = read.workbooks.iter().flat_map(|it| ends_of(&it.folder));
        let idle = file.idle_patterns(paths).into_iter().filter(|_| is_for_all);
        let warnings = Vec::from_iter(
            idle.map(|it| format!("the path {it:?} matches no workbook of the Snapshot Repo")),
        );
        let mut entries = Vec::new();
        for record in read.workbooks {
            if let Some(settings) = file.of_paths(&ends_of(&record.folder)) {
                triggers::of_settings(Some(&settings))?;
                entries.push((
                    record.folder,
                    NewEntry::Settings(serde_json::json!(settings.portable())),
                ));
            }
        }
        ErrorKind::Settings.unless(
            !entries.is_empty(),
            "no path in these settings matches a workbook of the Snapshot Repo",
        )?;
        let stored = records.add(entries).map_err(Error::refused)?;
        let workbooks = stored.into_iter().map(|it| it.folder).collect();
        Ok(Answer::new(
            warnings,
            NoHeadline {},
            Configured {
                schema_version: xldiff_snapshot::SCHEMA_VERSION,
                workbooks,
            },
        ))
    }
}

/// It is not known at which folder of a workbook's path the settings file stands.
fn ends_of(folder: &str) -> Vec<String> {
    let path = as_typed(folder);
    let starts = path.match_indices('/').map(|(at, _)| at + 1).chain([0]);
    starts.map(|at| path[at..].to_owned()).collect()
}
