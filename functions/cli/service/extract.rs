//! `xldiff extract`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Value, json};
use xldiff_repo::NewSnapshot;
use xldiff_service::job::{Failure, FailureCode, JobId};
use xldiff_service::request::{Extract, parse_time};
use xldiff_service::{Scratch, sandbox};
use xldiff_snapshot::{Origin, folder};

use super::client::{Client, Job, ServerArgs};
use super::data::DataArgs;
use super::repo::{self, Format};
use crate::input;
use crate::output::{self, Destination};

#[derive(clap::Args)]
pub struct Args {
    /// The workbook
    file: PathBuf,
    /// The Snapshot Repo: a URL or a folder [default: SNAPSHOT_REPO_URL, or one in the data directory]
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// The repo that the workbook comes from; it names the top folders of the snapshot's path
    #[arg(long, value_name = "URL")]
    origin_repo: Option<String>,
    /// The workbook's path there [default: its file name]
    #[arg(long, value_name = "PATH")]
    origin_path: Option<String>,
    /// The commit there
    #[arg(long, value_name = "SHA")]
    origin_commit: Option<String>,
    /// That commit's message, which becomes the new commit's
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    origin_commit_message: Option<String>,
    /// That commit's author, as "Name <email>"
    #[arg(long, value_name = "WHO")]
    origin_author: Option<String>,
    /// That commit's time, which orders the workbook's versions
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    origin_committed_at: Option<Timestamp>,
    /// That commit's branch
    #[arg(long, value_name = "REF")]
    origin_ref: Option<String>,
    /// Also record each cell as Excel displays it
    #[arg(long)]
    include_evaluated: bool,
    /// Commit an encrypted workbook's content as plain text
    #[arg(long)]
    allow_plaintext: bool,
    /// Commit only if `xldiff check` passes with this YAML contract
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    read: input::ReadArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let result = match args.server.client()? {
        Some(client) => args.on_server(&client),
        None => args.here(),
    };
    let result = match result {
        Ok(result) => result,
        Err(error) => match error.downcast_ref::<Failure>() {
            Some(failure) if failure.code == FailureCode::ContractFailed => {
                for line in failure.message.lines() {
                    output::say("refused", line);
                }
                return Ok(ExitCode::FAILURE);
            }
            _ => return Err(error),
        },
    };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    for warning in result["manifest"]["warnings"]
        .as_array()
        .into_iter()
        .flatten()
    {
        output::say("warning", &text(warning));
    }
    if result["latest"] == false {
        output::say(
            "note",
            "latest/ has not moved: this version is older, or its ref is not tracked",
        );
    }
    Destination::Stdout.write(|out| match args.format {
        Format::Json => writeln!(out, "{result:#}"),
        Format::Text => {
            writeln!(out, "commit   {}", text(&result["commit_sha"]))?;
            writeln!(out, "snapshot {}", text(&result["snapshot_path"]))
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn origin(&self) -> Origin {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        Origin {
            origin_repo: given(&self.origin_repo),
            origin_path: given(&self.origin_path),
            origin_commit: given(&self.origin_commit),
            origin_commit_message: given(&self.origin_commit_message),
            origin_author: given(&self.origin_author),
            origin_committed_at: self.origin_committed_at,
            origin_ref: given(&self.origin_ref),
        }
    }

    fn contract(&self) -> Result<Option<String>> {
        self.contract.as_deref().map(input::read_text).transpose()
    }

    fn on_server(&self, client: &Client) -> Result<Value> {
        let job = Job::new("extract")
            .file("", &self.file)
            .fields(&self.origin())
            .field("snapshot_repo_url", &self.repo)
            .field("password", self.read.password()?)
            .field("include_evaluated", self.include_evaluated.then_some(true))
            .field("contract", self.contract()?)
            .field("allow_plaintext", self.allow_plaintext);
        client.run(job)
    }

    fn here(&self) -> Result<Value> {
        let settings = self.data.open()?.settings()?;
        let repo = repo::open(&settings, self.repo.as_deref(), settings.timeout)?;
        let filename = self.file.file_name().unwrap_or_default().to_string_lossy();
        let mut extract = Extract::new(self.origin(), &filename)?;
        extract.allow_plaintext = self.allow_plaintext;
        extract.contract = self.contract()?;

        // Two runs within a second keep their order, unless the clock is fixed.
        let accepted_at = match std::env::var_os("SOURCE_DATE_EPOCH") {
            Some(_) => xldiff_snapshot::now(),
            None => Timestamp::now(),
        };
        let read = self
            .read
            .reader()?
            .read(input::read_file(&self.file)?, &filename, None);
        let mut snapshot = read.with_context(|| self.file.display().to_string())?;
        snapshot.provenance.include_evaluated =
            self.include_evaluated || settings.include_evaluated_default;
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
        })?;
        output::say("pushed", &repo.remote.to_string());
        let mut result = json!(committed);
        result["manifest"] = json!(manifest);
        Ok(result)
    }
}
