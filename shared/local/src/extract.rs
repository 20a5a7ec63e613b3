//! `extract` without a job: commits workbooks from this computer, or sends them to a service.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use xldiff_ops::files::{self, Workbook};
use xldiff_ops::{App, ErrorKind, Result, Source};
use xldiff_repo::NewSnapshot;
use xldiff_service::job::{Failure, FailureCode, JobId};
use xldiff_service::request::{Extract, parse_time};
use xldiff_service::{Scratch, Settings, sandbox};
use xldiff_snapshot::{Origin, folder};

use crate::repo::open_repo;

#[derive(clap::Args)]
pub struct ExtractOptions {
    /// Workbooks, or folders of them. Each gets a commit of its own
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The Snapshot Repo: a URL or a folder [default: SNAPSHOT_REPO_URL, or one in the data directory]
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    /// The repo that the workbook comes from; it names the top folders of the snapshot's path
    #[arg(long, value_name = "URL")]
    pub origin_repo: Option<String>,
    /// The workbook's path there [default: its file name]. For many workbooks, their folder there
    #[arg(long, value_name = "PATH")]
    pub origin_path: Option<String>,
    /// The commit there
    #[arg(long, value_name = "SHA")]
    pub origin_commit: Option<String>,
    /// That commit's message, which becomes the new commit's
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    pub origin_commit_message: Option<String>,
    /// That commit's author, as "Name <email>"
    #[arg(long, value_name = "WHO")]
    pub origin_author: Option<String>,
    /// That commit's time, which orders the workbook's versions
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub origin_committed_at: Option<Timestamp>,
    /// That commit's branch
    #[arg(long, value_name = "REF")]
    pub origin_ref: Option<String>,
    /// Also record each cell as Excel displays it
    #[arg(long)]
    pub include_evaluated: bool,
    /// Commit an encrypted workbook's content as plain text
    #[arg(long)]
    pub allow_plaintext: bool,
    /// Commit only if `xldiff check` passes with this YAML contract
    #[arg(long, value_name = "FILE")]
    pub contract: Option<PathBuf>,
}

pub struct Extracted {
    /// It has the fields of an extract job's result.
    pub result: Value,
    /// The Snapshot Repo, unless a service chose it.
    pub remote: Option<String>,
}

pub struct Extractor<'a> {
    pub app: &'a App,
    pub options: &'a ExtractOptions,
    /// These are needed only if the application has no service.
    pub settings: Option<&'a Settings>,
}

impl Extractor<'_> {
    /// Each workbook's path in its folder goes on the end of the origin's path.
    pub fn many(&self) -> Result<Vec<(Workbook, Result<Extracted>)>> {
        let workbooks = files::workbooks(&self.options.files)?;
        let mut paths = HashSet::new();
        if let Some(Workbook { relative, .. }) =
            workbooks.iter().find(|it| !paths.insert(&it.relative))
        {
            return Err(ErrorKind::Options.because(format!(
                "two of these workbooks would be versions of one {relative}; name a folder that holds both"
            )));
        }
        let results = self.app.each(&workbooks, |workbook| {
            let mut origin = self.origin();
            let folder = origin
                .origin_path
                .map(|it| format!("{}/", it.trim_end_matches('/')));
            origin.origin_path = Some(folder.unwrap_or_default() + &workbook.relative);
            self.extract(&workbook.path, origin)
        });
        Ok(workbooks.into_iter().zip(results).collect())
    }

    pub fn one(&self, file: &Path) -> Result<Extracted> {
        self.extract(file, self.origin())
    }

    fn origin(&self) -> Origin {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        Origin {
            origin_repo: given(&self.options.origin_repo),
            origin_path: given(&self.options.origin_path),
            origin_commit: given(&self.options.origin_commit),
            origin_commit_message: given(&self.options.origin_commit_message),
            origin_author: given(&self.options.origin_author),
            origin_committed_at: self.options.origin_committed_at,
            origin_ref: given(&self.options.origin_ref),
        }
    }

    fn extract(&self, file: &Path, origin: Origin) -> Result<Extracted> {
        let options = self.options;
        let contract = options
            .contract
            .as_deref()
            .map(files::read_text)
            .transpose()?;
        let Some(service) = &self.app.service else {
            return self.here(file, origin, contract).map_err(|error| {
                match error.downcast_ref::<Failure>() {
                    Some(failure) if failure.code == FailureCode::ContractFailed => {
                        ErrorKind::Contract.because(error)
                    }
                    _ => ErrorKind::Refused.because(error),
                }
            });
        };
        let own = json!({
            "snapshot_repo_url": options.repo,
            "password": self.app.reader.options.password,
            "include_evaluated": options.include_evaluated.then_some(true),
            "contract": contract,
            "allow_plaintext": options.allow_plaintext,
        });
        let fields = [json!(origin), own].map(|it| it.as_object().cloned().unwrap_or_default());
        let result = service.run(
            "extract",
            Map::from_iter(fields.into_iter().flatten()),
            &[("", &Source::at(file))],
        )?;
        Ok(Extracted {
            result,
            remote: None,
        })
    }

    fn here(
        &self,
        file: &Path,
        origin: Origin,
        contract: Option<String>,
    ) -> anyhow::Result<Extracted> {
        let (options, settings) = (
            self.options,
            anyhow::Context::context(self.settings, "no Snapshot Repo is set")?,
        );
        let repo = open_repo(settings, options.repo.as_deref(), settings.timeout)?;
        let filename = file.file_name().unwrap_or_default().to_string_lossy();
        let mut extract = Extract::new(origin, &filename)?;
        extract.allow_plaintext = options.allow_plaintext;
        extract.contract = contract;

        // Two runs within a second keep their order, unless the clock is fixed.
        let accepted_at = match std::env::var_os("SOURCE_DATE_EPOCH") {
            Some(_) => xldiff_snapshot::now(),
            None => Timestamp::now(),
        };
        let read = self
            .app
            .reader
            .read(files::read_file(file)?, &filename, None);
        let mut snapshot = read.map_err(|error| error.within(file.display()))?;
        snapshot.provenance.include_evaluated =
            options.include_evaluated || settings.include_evaluated_default;
        sandbox::admit(&snapshot, &extract)?;
        snapshot.provenance.origin = extract.origin;
        let scratch = Scratch::new(&settings.temp_storage)?;
        let folder = scratch.path().join("snapshot");
        let manifest = folder::write(&snapshot, &folder)?;
        drop(snapshot);

        let committed = repo.commit(&NewSnapshot {
            folder,
            workbook: extract.workbook,
            provenance: manifest.provenance.clone(),
            job_id: JobId::random().to_string(),
            accepted_at,
            sequencer: None,
            has_no_ref: false,
            submitted_by: None,
            parents: Vec::new(),
            children: Vec::new(),
            assessment: None,
        })?;
        let mut result = json!(committed);
        result["manifest"] = json!(manifest);
        Ok(Extracted {
            result,
            remote: Some(repo.remote.to_string()),
        })
    }
}
