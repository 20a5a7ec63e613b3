//! Makes one job of each workbook or pair, runs them all, and writes one report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use clap::{ArgMatches, FromArgMatches};
use serde_json::Value;
use xldiff_contract::Contract;
use xldiff_ops::commands::check::BASELINE;
use xldiff_ops::commands::compare::{NEW, OLD};
use xldiff_ops::{Command, Context, FieldValues, FormatInfo, Input, Reader, Style};
use xldiff_report::{Batch, Entry, Outcome, Task};

use super::arguments::{TEMPLATE, only_links, paths};
use super::files::{Workbook, is_folder, workbooks};
use super::links::Mapper;
use super::pairs::{Pair, pairs};
use super::parallel::each;
use crate::input::{self, ReadArgs};
use crate::operation::arguments::{self, output_path};
use crate::output::{self, Destination, Protected};
use crate::remote::Remote;
use crate::settings::Finder;

/// The formats in which the reports on many workbooks can be joined.
const FORMATS: [&str; 4] = ["text", "json", "markdown", "sarif"];

/// `None` if the arguments are those of a single run.
pub fn task(command: &Command, matches: &ArgMatches) -> Option<Task> {
    let is_many = |input: Input| {
        let given = paths(matches, input.name);
        given.len() > 1 || given.into_iter().any(is_folder)
    };
    match command.name {
        "check" if is_many(Input::FILE) => Some(Task::Check),
        "calc" if is_many(Input::FILE) => Some(Task::Calc),
        "audit" if is_many(Input::FILE) || only_links(matches) => Some(Task::Audit),
        "compare" if !paths(matches, TEMPLATE).is_empty() => Some(Task::Template),
        "compare" if is_many(OLD) || is_many(NEW) => Some(Task::Compare),
        _ => None,
    }
}

/// One run of the operation.
#[derive(Default)]
struct Job {
    path: String,
    old_path: Option<String>,
    /// By the names of the operation's inputs.
    inputs: BTreeMap<&'static str, PathBuf>,
}

impl Job {
    fn on(input: Input, workbook: &Workbook) -> Self {
        Self {
            path: workbook.path.display().to_string(),
            old_path: None,
            inputs: [(input.name, workbook.path.clone())].into(),
        }
    }

    fn of_pair(pair: Pair) -> Self {
        let mut job = Self::default();
        for (input, workbook) in [OLD, NEW].into_iter().zip(pair) {
            let Some(Workbook { path, relative }) = workbook else {
                continue;
            };
            let earlier = std::mem::replace(&mut job.path, relative);
            job.old_path = Some(earlier).filter(|it| !it.is_empty() && *it != job.path);
            job.inputs.insert(input.name, path);
        }
        job
    }
}

fn jobs(task: Task, matches: &ArgMatches, reader: &Reader) -> Result<Vec<Job>> {
    let versions = [OLD, NEW].map(|input| paths(matches, input.name)).concat();
    match (task, &versions[..]) {
        (Task::Compare, &[old, new]) if is_folder(old) && is_folder(new) => {
            Ok(pairs(old, new, reader)?
                .into_iter()
                .map(Job::of_pair)
                .collect())
        }
        (Task::Compare, &[old, new]) => bail!(
            "{} is a folder with no manifest.json, so it is no snapshot; compare it with another \
             folder, or use --template",
            if is_folder(old) { old } else { new }.display()
        ),
        (Task::Compare, _) => {
            bail!("compare takes two workbooks or two folders, or else --template")
        }
        (Task::Template, copies) => {
            let master = paths(matches, TEMPLATE)[0];
            // A master that cannot be read is one error, and not one for each copy.
            reader.open(&input::find(master)?)?;
            let mut copies = workbooks(copies)?;
            copies.retain(|it| !same_file::is_same_file(&it.path, master).unwrap_or(false));
            ensure!(!copies.is_empty(), "there is no copy besides the master");
            let mut jobs = Vec::from_iter(copies.iter().map(|copy| Job::on(NEW, copy)));
            jobs.iter_mut()
                .for_each(|job| _ = job.inputs.insert(OLD.name, master.to_owned()));
            Ok(jobs)
        }
        _ => {
            let baseline = paths(matches, BASELINE.name).pop();
            let job = |workbook: &Workbook| {
                let baseline = baseline.and_then(|given| match is_folder(given) {
                    true => Some(given.join(&workbook.relative)).filter(|it| it.exists()),
                    false => Some(given.to_owned()),
                });
                let mut job = Job::on(Input::FILE, workbook);
                job.inputs
                    .extend(baseline.map(|path| (BASELINE.name, path)));
                job
            };
            Ok(workbooks(&paths(matches, Input::FILE.name))?
                .iter()
                .map(job)
                .collect())
        }
    }
}

/// What a job gave.
#[derive(Default)]
struct Done {
    status: Outcome,
    headline: Value,
    warnings: Vec<String>,
    report: String,
}

struct Runner<'a> {
    task: Task,
    command: &'a Command,
    values: FieldValues,
    reader: &'a Reader,
    settings: Option<Finder>,
    remote: Remote,
    format: FormatInfo,
    color: bool,
}

impl Runner<'_> {
    fn run(&self, job: &Job) -> Result<Done> {
        let mut done = Done::default();
        if self.task == Task::Compare {
            // A folder that cannot be listed must not pass for an added or a removed workbook.
            for folder in job.inputs.values().filter(|path| path.is_dir()) {
                input::read_file(folder)?;
            }
            let [old, new] = [OLD, NEW].map(|input| job.inputs.get(input.name));
            done.status = match (old, new) {
                (None, _) => Outcome::Added,
                (_, None) => Outcome::Removed,
                _ if job.old_path.is_some() => Outcome::Renamed,
                _ => Outcome::Ok,
            };
            let Some((old, new)) = old.zip(new) else {
                return Ok(done);
            };
            if input::read_file(old)? == input::read_file(new)? {
                return Ok(done);
            }
        }
        let sources = job
            .inputs
            .iter()
            .map(|(&name, path)| Ok((name, input::find(path)?)));
        let sources: BTreeMap<_, _> = sources.collect::<Result<_>>()?;
        let mut values = self.values.clone();
        if let Some(settings) = &self.settings {
            settings.add_to_fields(self.command, &sources, self.reader, &mut values)?;
        }
        let mut report = Vec::new();
        if self.remote.is_named() {
            let reply = self
                .remote
                .run(self.command, values, &sources, self.reader)?;
            (report, done.warnings) = (reply.download(self.format.link)?, reply.warnings());
            done.headline = reply.result;
        } else {
            let mut context = Context::new(self.reader, sources);
            context.names_are_paths = true;
            let finished = self.command.run(self.command.parse(&values)?, &context)?;
            let style = Style {
                color: self.color,
                indent: false,
            };
            finished.write(&self.format, style, &mut report)?;
            (done.headline, done.warnings) = (finished.headline.into(), finished.warnings);
        }
        done.report = String::from_utf8(report)?;
        if self.command.exit_status(&done.headline) != 0 {
            done.status = Outcome::Found;
        }
        Ok(done)
    }
}

/// Gives the exit status.
pub fn run(task: Task, command: &Command, matches: &ArgMatches) -> Result<u8> {
    let read = ReadArgs::from_arg_matches(matches)?;
    let reader = read.reader()?;
    let format = arguments::format(command, matches)?.unwrap_or(command.formats[0]);
    ensure!(
        FORMATS.contains(&format.name),
        "a report as {} is of one workbook; for many, choose text or json",
        format.name
    );
    let mut values = arguments::given_values(command, matches)?;
    if task == Task::Template {
        values.insert("template".to_owned(), vec![true.to_string()]);
    }
    let options = command.parse(&values);
    options.map_err(|error| arguments::explained(error, matches))?;
    // A contract that is not valid is one error, and not one for each workbook.
    for (path, text) in paths(matches, "contract")
        .iter()
        .zip(values.get("contract").into_iter().flatten())
    {
        Contract::parse(text.as_bytes()).with_context(|| path.display().to_string())?;
    }
    let jobs = jobs(task, matches, &reader)?;
    let mut protected = Protected::default();
    protected.extend(jobs.iter().flat_map(|job| job.inputs.values()));
    protected.extend(arguments::text_files(command, matches));
    protected.extend(read.password_file());
    let destination = Destination::for_report(output_path(matches), &protected)?;
    let runner = Runner {
        task,
        command,
        values,
        reader: &reader,
        settings: arguments::settings(command, matches)?,
        remote: Remote::from_arg_matches(matches)?,
        color: format.is_listing && destination.has_color(),
        format,
    };

    let (mut batch, mut linking) = (Batch::new(task, Vec::new()), Vec::new());
    let given = paths(matches, Input::FILE.name);
    batch.subject = Vec::from_iter(given.iter().map(|path| path.to_string_lossy())).join("+");
    for (index, (job, done)) in jobs
        .iter()
        .zip(each(&jobs, |job| runner.run(job)))
        .enumerate()
    {
        let error = done.as_ref().err().map(|error| format!("{error:#}"));
        let done = done.unwrap_or_default();
        for warning in &done.warnings {
            output::say("warning", &format!("{}: {warning}", job.path));
        }
        let headline = &done.headline;
        linking.extend((headline["external_links"].as_u64() > Some(0)).then_some(index));
        let input_cells = serde_json::from_value(headline["input_cells"].clone()).ok();
        batch.input_cells = batch.input_cells.or(input_cells);
        batch.entries.push(Entry {
            path: job.path.clone(),
            old_path: job.old_path.clone(),
            status: if error.is_some() {
                Outcome::Error
            } else {
                done.status
            },
            error,
            last_saved_by: headline["last_saved_by"].as_str().map(String::from),
            report: if only_links(matches) {
                String::new()
            } else {
                done.report
            },
        });
    }
    if task == Task::Audit && !matches.get_flag("plan") {
        let mapper = Mapper {
            reader: &reader,
            workbooks: jobs
                .iter()
                .map(|job| Path::new(&job.inputs[Input::FILE.name]))
                .collect(),
            folders: given.into_iter().filter(|path| is_folder(path)).collect(),
            reveal_paths: matches.get_flag("reveal_paths"),
        };
        batch.links = Some(mapper.map(&linking)?);
    }
    write(&batch, format.name, &destination)
}

/// Gives the exit status.
pub fn write(batch: &Batch, format: &str, destination: &Destination) -> Result<u8> {
    // Where the report goes to a file or a program, the person at the terminal must still hear of these.
    if format != "text" || matches!(destination, Destination::File(_)) {
        let failed = batch
            .entries
            .iter()
            .filter(|it| it.status == Outcome::Error);
        for Entry { path, error, .. } in failed {
            let error = error.as_deref().unwrap_or_default();
            match error.contains(path) {
                true => output::say("error", error),
                false => output::say("error", &format!("{path}: {error}")),
            }
        }
    }
    match format {
        "json" => destination.write(|out| batch.write_json(out))?,
        "markdown" => destination.write(|out| batch.write_markdown(out))?,
        "sarif" => destination.write(|out| batch.write_sarif(out))?,
        _ => destination.write_listing(|color, out| batch.write_text(color, out))?,
    }
    Ok(batch.exit_status())
}
