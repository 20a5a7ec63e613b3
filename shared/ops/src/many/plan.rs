//! Makes one job of each workbook, or of each pair of them.

use std::path::{Path, PathBuf};

use super::pairs::{Pair, pairs};
use crate::app::App;
use crate::commands::audit::Audit;
use crate::commands::calc::Calc;
use crate::commands::check::{BASELINE, Check};
use crate::commands::compare::Compare;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{self, Workbook, is_folder, workbooks};
use crate::input::Input;

/// What is to be done to each of some files and folders.
pub enum Many {
    /// The baseline is one workbook for all, or a folder that has each under the same path.
    Check {
        command: Check,
        baseline: Option<PathBuf>,
    },
    Calc(Calc),
    /// The links between the workbooks are mapped too.
    Audit {
        command: Audit,
        only_links: bool,
    },
    /// The paths are those of the old and the new folder.
    Compare(Compare),
    /// Each is a copy that was to be changed only in the master's input cells.
    Template {
        command: Compare,
        master: PathBuf,
    },
}

pub struct Plan {
    pub(super) many: Many,
    pub(super) paths: Vec<PathBuf>,
    pub(super) jobs: Vec<Job>,
}

/// One run of the command.
#[derive(Default)]
pub(super) struct Job {
    pub path: String,
    pub old_path: Option<String>,
    pub inputs: Vec<(Input, PathBuf)>,
}

impl Job {
    fn on(input: Input, workbook: &Workbook, other: Option<(Input, PathBuf)>) -> Self {
        Self {
            path: workbook.path.display().to_string(),
            old_path: None,
            inputs: [(input, workbook.path.clone())]
                .into_iter()
                .chain(other)
                .collect(),
        }
    }

    fn of_pair(pair: Pair) -> Self {
        let mut job = Self::default();
        for (input, workbook) in [Input::OLD, Input::NEW].into_iter().zip(pair) {
            let Some(Workbook { path, relative }) = workbook else {
                continue;
            };
            let earlier = std::mem::replace(&mut job.path, relative);
            job.old_path = Some(earlier).filter(|it| !it.is_empty() && *it != job.path);
            job.inputs.push((input, path));
        }
        job
    }
}

impl Plan {
    /// Gives every file that will be read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.jobs
            .iter()
            .flat_map(|job| &job.inputs)
            .map(|(_, path)| &**path)
    }
}

impl App {
    /// Finds the workbooks. What would fail for each of them is one error here.
    pub fn plan(&self, many: Many, paths: Vec<PathBuf>) -> Result<Plan> {
        let jobs = match (&many, &paths[..]) {
            (Many::Compare(_), [old, new]) if is_folder(old) && is_folder(new) => {
                pairs(old, new, self)?
                    .into_iter()
                    .map(Job::of_pair)
                    .collect()
            }
            (Many::Compare(_), [old, new]) => {
                return Err(Error::options(format!(
                    "{} is a folder with no manifest.json, so it is no snapshot; compare it with another \
                 folder, or use --template",
                    if is_folder(old) { old } else { new }.display()
                )));
            }
            (Many::Compare(_), _) => {
                return Err(Error::options(
                    "compare takes two workbooks or two folders, or else --template",
                ));
            }
            (Many::Template { master, .. }, _) => {
                self.reader.open(&files::find(master)?)?;
                let mut copies = workbooks(&paths)?;
                copies.retain(|it| !same_file::is_same_file(&it.path, master).unwrap_or(false));
                ErrorKind::Options
                    .unless(!copies.is_empty(), "there is no copy besides the master")?;
                let job = |copy| Job::on(Input::NEW, copy, Some((Input::OLD, master.clone())));
                copies.iter().map(job).collect()
            }
            (Many::Check { command, baseline }, _) => {
                command.parsed_contract()?;
                let job = |workbook: &Workbook| {
                    let baseline = baseline.as_ref().and_then(|given| match is_folder(given) {
                        true => Some(given.join(&workbook.relative)).filter(|it| it.exists()),
                        false => Some(given.clone()),
                    });
                    Job::on(Input::FILE, workbook, baseline.map(|path| (BASELINE, path)))
                };
                workbooks(&paths)?.iter().map(job).collect()
            }
            (Many::Calc(_) | Many::Audit { .. }, _) => workbooks(&paths)?
                .iter()
                .map(|it| Job::on(Input::FILE, it, None))
                .collect(),
        };
        Ok(Plan { many, paths, jobs })
    }
}
