//! `xldiff extract`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};
use xldiff_repo::NewSnapshot;
use xldiff_report::{Batch, Entry, Outcome, Task};
use xldiff_service::job::{Failure, FailureCode, JobId};
use xldiff_service::request::{Extract, parse_time};
use xldiff_service::{Scratch, Settings, sandbox};
use xldiff_snapshot::{Origin, folder};

use super::client::{Client, Job, ServerArgs};
use super::data::DataArgs;
use super::repo::{self, Format};
use crate::folders::{self, Workbook};
use crate::input;
use crate::output::{self, Destination};

#[derive(clap::Args)]
pub struct Args {
    /// Workbooks, or folders of them. Each gets a commit of its own
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The Snapshot Repo: a URL or a folder [default: SNAPSHOT_REPO_URL, or one in the data directory]
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// The repo that the workbook comes from; it names the top folders of the snapshot's path
    #[arg(long, value_name = "URL")]
    origin_repo: Option<String>,
    /// The workbook's path there [default: its file name]. For many workbooks, their folder there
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

/// Who does the work.
enum Worker {
    Service(Client),
    Here(Box<Settings>),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let worker = match args.server.client()? {
        Some(client) => Worker::Service(client),
        None => Worker::Here(Box::new(args.data.open()?.settings()?)),
    };
    let result = match &args.files[..] {
        [file] if !folders::is_folder(file) => args.extract(&worker, file, args.origin()),
        _ => return many(&args, &worker).map(ExitCode::from),
    };
    if let Some(refusal) = result.as_ref().err().and_then(refusal) {
        refusal
            .lines()
            .for_each(|line| output::say("refused", line));
        return Ok(ExitCode::FAILURE);
    }
    let result = result?;
    say_remarks(&result, "");
    Destination::Stdout.write(|out| out.write_all(args.report(&result).as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}

/// Gives the exit status.
fn many(args: &Args, worker: &Worker) -> Result<u8> {
    let workbooks = folders::workbooks(&Vec::from_iter(args.files.iter().map(PathBuf::as_path)))?;
    let mut paths = HashSet::new();
    for Workbook { relative, .. } in &workbooks {
        ensure!(
            paths.insert(relative),
            "two of these workbooks would be versions of one {relative}; name a folder that holds both"
        );
    }
    let results = folders::each(&workbooks, |workbook| {
        let mut origin = args.origin();
        let folder = origin
            .origin_path
            .map(|it| format!("{}/", it.trim_end_matches('/')));
        origin.origin_path = Some(folder.unwrap_or_default() + &workbook.relative);
        args.extract(worker, &workbook.path, origin)
    });
    let entry = |(workbook, result): (&Workbook, Result<Value>)| {
        let mut entry = Entry {
            path: workbook.path.display().to_string(),
            ..Entry::default()
        };
        match result {
            Ok(result) => {
                say_remarks(&result, &format!("{}: ", entry.path));
                entry.report = args.report(&result);
            }
            Err(error) => {
                (entry.status, entry.error) = match refusal(&error) {
                    Some(refusal) => (Outcome::Found, Some(refusal.to_owned())),
                    None => (Outcome::Error, Some(format!("{error:#}"))),
                }
            }
        }
        entry
    };
    let entries = workbooks.iter().zip(results).map(entry).collect();
    let format = match args.format {
        Format::Text => "text",
        Format::Json => "json",
    };
    folders::write(
        &Batch::new(Task::Extract, entries),
        format,
        &Destination::Stdout,
    )
}

/// The findings, if the error is that the workbook fails its contract.
fn refusal(error: &anyhow::Error) -> Option<&str> {
    let failure = error.downcast_ref::<Failure>()?;
    (failure.code == FailureCode::ContractFailed).then_some(&failure.message)
}

fn say_remarks(result: &Value, prefix: &str) {
    let warnings = result["manifest"]["warnings"].as_array();
    for warning in warnings.into_iter().flatten().filter_map(Value::as_str) {
        output::say("warning", &format!("{prefix}{warning}"));
    }
    if result["latest"] == false {
        let why = "this version is older, or its ref is not tracked";
        output::say("note", &format!("{prefix}latest/ has not moved: {why}"));
    }
}

impl Args {
    fn extract(&self, worker: &Worker, file: &Path, origin: Origin) -> Result<Value> {
        match worker {
            Worker::Service(client) => self.on_server(client, file, &origin),
            Worker::Here(settings) => self.here(settings, file, origin),
        }
    }

    fn report(&self, result: &Value) -> String {
        let text =
            |field: &str| xldiff_report::printable(result[field].as_str().unwrap_or_default());
        match self.format {
            Format::Json => format!("{result:#}\n"),
            Format::Text => format!(
                "commit   {}\nsnapshot {}\n",
                text("commit_sha"),
                text("snapshot_path")
            ),
        }
    }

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

    fn on_server(&self, client: &Client, file: &Path, origin: &Origin) -> Result<Value> {
        let job = Job::new("extract")
            .file("", file)
            .fields(origin)
            .field("snapshot_repo_url", &self.repo)
            .field("password", self.read.password()?)
            .field("include_evaluated", self.include_evaluated.then_some(true))
            .field("contract", self.contract()?)
            .field("allow_plaintext", self.allow_plaintext);
        client.run(job)
    }

    fn here(&self, settings: &Settings, file: &Path, origin: Origin) -> Result<Value> {
        let repo = repo::open(settings, self.repo.as_deref(), settings.timeout)?;
        let filename = file.file_name().unwrap_or_default().to_string_lossy();
        let mut extract = Extract::new(origin, &filename)?;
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
            .read(input::read_file(file)?, &filename, None);
        let mut snapshot = read.with_context(|| file.display().to_string())?;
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
        if self.files == [file] {
            output::say("pushed", &repo.remote.to_string());
        }
        let mut result = json!(committed);
        result["manifest"] = json!(manifest);
        Ok(result)
    }
}
