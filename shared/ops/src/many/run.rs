//! Runs the jobs of a plan, and joins their reports.

use xldiff_report::{Batch, Entry, Outcome, Task};

use super::links::Mapper;
use super::plan::{Job, Many, Plan};
use crate::app::App;
use crate::command::Command;
use crate::commands::compare::Compare;
use crate::error::{ErrorKind, Result};
use crate::files::{self, is_folder, read_file};
use crate::format::{FormatInfo, Style};
use crate::given::Given;

/// The reports on many workbooks can be joined in these formats.
const FORMATS: [&str; 4] = ["text", "json", "markdown", "sarif"];

struct Runner<'a> {
    app: &'a App,
    jobs: &'a [Job],
    format: &'a FormatInfo,
    style: Style,
}

/// A job's entry, and the command's headline if the command ran to its end.
type Done<C> = (Entry, Option<<C as Command>::Headline>);

impl App {
    /// Each workbook's report is written in `format`.
    pub fn run_many(&self, plan: &Plan, format: &FormatInfo, color: bool) -> Result<Batch> {
        let why = format!(
            "a report as {} is of one workbook; for many, choose text or json",
            format.name
        );
        ErrorKind::Options.unless(FORMATS.contains(&format.name), why)?;
        let style = Style {
            color,
            indent: false,
        };
        let runner = Runner {
            app: self,
            jobs: &plan.jobs,
            format,
            style,
        };
        let mut batch = match &plan.many {
            Many::Check { command, .. } => {
                Batch::new(Task::Check, runner.all(command, |_| Ok(None)).0)
            }
            Many::Calc(command) => Batch::new(Task::Calc, runner.all(command, |_| Ok(None)).0),
            Many::Compare(command) => {
                Batch::new(Task::Compare, runner.all(command, plain_outcome).0)
            }
            Many::Template { command, .. } => {
                let command = Compare {
                    template: true,
                    ..command.clone()
                };
                let (entries, headlines) = runner.all(&command, |_| Ok(None));
                let mut batch = Batch::new(Task::Template, entries);
                for (entry, headline) in batch.entries.iter_mut().zip(headlines) {
                    let copy = headline.and_then(|it| it.copy);
                    batch.input_cells =
                        batch.input_cells.or(copy.as_ref().map(|it| it.input_cells));
                    entry.last_saved_by = copy.and_then(|it| it.last_saved_by);
                }
                batch
            }
            Many::Audit {
                command,
                only_links,
            } => {
                let (entries, headlines) = runner.all(command, |_| Ok(None));
                let mut batch = Batch::new(Task::Audit, entries);
                batch
                    .entries
                    .iter_mut()
                    .filter(|_| *only_links)
                    .for_each(|it| it.report.clear());
                let has_links = |&index: &usize| {
                    headlines[index]
                        .as_ref()
                        .is_some_and(|it| it.external_links > Some(0))
                };
                let mapper = Mapper {
                    app: self,
                    workbooks: plan.inputs().collect(),
                    folders: plan
                        .paths
                        .iter()
                        .map(|it| &**it)
                        .filter(|it| is_folder(it))
                        .collect(),
                    reveal_paths: command.reveal_paths,
                };
                let linking = Vec::from_iter((0..headlines.len()).filter(has_links));
                batch.links = (!command.plan).then(|| mapper.map(&linking)).transpose()?;
                batch
            }
        };
        batch.subject =
            Vec::from_iter(plan.paths.iter().map(|path| path.to_string_lossy())).join("+");
        Ok(batch)
    }
}

fn unchanged(job: &Job) -> Outcome {
    if job.old_path.is_some() {
        Outcome::Renamed
    } else {
        Outcome::Ok
    }
}

/// Gives the outcome of a pair that need not be compared.
fn plain_outcome(job: &Job) -> Result<Option<Outcome>> {
    // A folder that cannot be listed must not pass for an added or a removed workbook.
    for (_, folder) in job.inputs.iter().filter(|(_, path)| path.is_dir()) {
        read_file(folder)?;
    }
    Ok(match &job.inputs[..] {
        [(_, old), (_, new)] => (read_file(old)? == read_file(new)?).then(|| unchanged(job)),
        [(crate::input::Input::NEW, _)] => Some(Outcome::Added),
        _ => Some(Outcome::Removed),
    })
}

impl Runner<'_> {
    fn all<C>(
        &self,
        command: &C,
        foregone: fn(&Job) -> Result<Option<Outcome>>,
    ) -> (Vec<Entry>, Vec<Option<C::Headline>>)
    where
        C: Command<Headline: Send + Sync> + Clone + Sync,
    {
        let results = self.app.each(self.jobs, |job| match foregone(job)? {
            Some(status) => Ok((
                Entry {
                    status,
                    ..Entry::default()
                },
                None,
            )),
            None => self.one(command.clone(), job),
        });
        let named = self.jobs.iter().zip(results).map(|(job, result)| {
            let (entry, headline) =
                result.unwrap_or_else(|error| (Entry::failed(Outcome::Error, &error), None));
            let (path, old_path) = (job.path.clone(), job.old_path.clone());
            (
                Entry {
                    path,
                    old_path,
                    ..entry
                },
                headline,
            )
        });
        named.unzip()
    }

    fn one<C: Command>(&self, command: C, job: &Job) -> Result<Done<C>> {
        let mut given = Given::default();
        for (input, path) in &job.inputs {
            given.sources.insert(input.name, files::find(path)?);
        }
        let reply = self.app.run(command, given)?;
        let entry = Entry {
            status: if reply.exit_status == 0 {
                unchanged(job)
            } else {
                Outcome::Found
            },
            report: reply.text(self.format, self.style)?,
            warnings: reply.warnings,
            ..Entry::default()
        };
        Ok((entry, Some(reply.headline)))
    }
}
