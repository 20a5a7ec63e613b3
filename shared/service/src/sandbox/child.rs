//! The child process's side.

use std::io;
use std::path::Path;

use xldiff_ops::Command;

use super::parent::{Parent, enter, send};
use super::protocol::{Report, Task};
use super::results::Results;
use super::{command, extract};
use crate::job::{Failure, FailureCode, Stage};
use crate::outcome::Outcome;
use crate::request::Work;

/// Does the one task on standard input, in the current folder.
pub fn main(commands: &[Command]) -> anyhow::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let task: Task = serde_json::from_str(&line)?;
    let parent = Parent::listen();
    #[cfg(unix)]
    confine(task.memory_bytes)?;
    Ok(send(&Report::Done(perform(&task, commands, &parent)))?)
}

fn perform(task: &Task, commands: &[Command], parent: &Parent) -> Result<Outcome, Failure> {
    let mut results = Results::new(task.job_id, Path::new("."))?;
    enter(Stage::Reading);
    let kind = task.work.kind();
    match (&task.work, commands.iter().find(|it| it.name == kind)) {
        (Work::Extract(work), _) => extract::run(task, work, &mut results)?,
        (Work::Command(call), Some(command)) => {
            command::run(command, call, task, parent, &mut results)?;
        }
        _ => {
            let why = format!("this xldiff cannot run a job of the type {kind}; upgrade it");
            return Err(FailureCode::Internal.because(why));
        }
    }
    Ok(results.outcome)
}

/// The converter inherits all this.
#[cfg(unix)]
fn confine(memory_bytes: u64) -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, nice, setrlimit};

    // Unlike a limit on address space, this leaves out what is mapped and never written.
    let limits = [(Resource::Data, memory_bytes), (Resource::Core, 0)];
    for (resource, wanted) in limits {
        let limit = Some(wanted.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
        let (current, maximum) = (limit, limit);
        let applied = setrlimit(resource, Rlimit { current, maximum });
        // macOS refuses a data limit below what the process has already mapped.
        if cfg!(target_os = "linux") {
            applied?;
        }
    }
    // Polls come before work, and if memory runs out the kernel should take us, not the server.
    let _ = nice(5);
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    Ok(())
}
