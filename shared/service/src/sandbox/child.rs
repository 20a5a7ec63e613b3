//! The child process's side.

use std::io;
use std::path::Path;

use xldiff_ops::AnyCommand;

use super::parent::{Parent, enter, send};
use super::protocol::{Report, Task};
use super::repo::Repo;
use super::results::Results;
use super::{command, extract};
use crate::job::{Failure, FailureCode, Stage};
use crate::outcome::Outcome;
use crate::request::Work;

/// Does the one task on standard input, in the current folder.
pub fn main(commands: &[AnyCommand]) -> anyhow::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let task: Task = serde_json::from_str(&line)?;
    // A thread that was started earlier would stay outside the fence.
    #[cfg(target_os = "linux")]
    {
        // If memory runs out, the kernel should take us and not the server.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        if task.is_fenced {
            super::fence::raise(task.reader().options.converter.find().as_deref())?;
        }
    }
    let parent = Parent::listen();
    #[cfg(unix)]
    confine(task.memory_bytes);
    Ok(send(&Report::Done(perform(&task, commands, &parent)))?)
}

fn perform(task: &Task, commands: &[AnyCommand], parent: &Parent) -> Result<Outcome, Failure> {
    let mut results = Results::new(task.job_id, Path::new("."))?;
    enter(Stage::Reading);
    let (kind, repo) = (task.work.kind(), &Repo { task, parent });
    match (&task.work, commands.iter().find(|it| it.name == kind)) {
        (Work::Extract(work), _) => extract::run(task, work, repo, &mut results)?,
        (Work::Command(call), Some(command)) => {
            command::run(command, call, task, repo, &mut results)?;
        }
        _ => {
            let why = format!("this xldiff cannot run a job of the type {kind}; upgrade it");
            return Err(FailureCode::Internal.because(why));
        }
    }
    Ok(results.outcome)
}

/// The converter inherits all this. A system that refuses any of it, as macOS does and Lambda may, still
/// runs the job: the process is then bounded by the machine's memory, and its death fails one job.
#[cfg(unix)]
fn confine(memory_bytes: u64) {
    use rustix::process::{Resource, Rlimit, nice, setrlimit};

    // Unlike a limit on address space, this leaves out what is mapped and never written.
    let limits = [(Resource::Data, memory_bytes), (Resource::Core, 0)];
    for (resource, wanted) in limits {
        // Where the limit that we inherit is lower, this fails and that one stays.
        let (current, maximum) = (Some(wanted), Some(wanted));
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
    // Polls come before work.
    let _ = nice(5);
}
