//! The child process's side.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};

use anyhow::Result;

use super::{Report, Task, tasks};
use crate::job::Stage;

/// Does the one task on standard input, in the current folder.
pub fn main() -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let task: Task = serde_json::from_str(&line)?;
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        std::process::exit(1);
    });
    #[cfg(unix)]
    confine(task.memory_bytes)?;
    Ok(send(&Report::Done(tasks::perform(
        &task,
        &Parent { answers },
    )))?)
}

pub(super) struct Parent {
    answers: Receiver<String>,
}

impl Parent {
    /// The error says why the repo has no such snapshot.
    pub fn ask_for_version(&self, index: usize) -> Result<(), String> {
        let ask = || {
            send(&Report::Need(index))?;
            anyhow::Ok(serde_json::from_str(&self.answers.recv()?)?)
        };
        ask().map_err(|error| error.to_string())?
    }
}

pub(super) fn enter(stage: Stage) {
    // If the parent is gone, so are we in a moment.
    let _ = send(&Report::Stage(stage));
}

fn send(report: &Report) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(report)?)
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
