//! Runs the `git` program to its end, or to a deadline.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output};
use std::time::{Duration, Instant};

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};

/// The pause between looks at a running git grows with its time, so a quick one is not kept waiting.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

#[cfg(unix)]
const TIME_TO_UNLOCK: Duration = Duration::from_secs(1);

/// Gives `None` if the deadline came first, and git was stopped. The error of a git that cannot be
/// started is `NotFound`.
pub fn run(
    git: &mut Command,
    input: &[u8],
    scratch: &Path,
    deadline: Option<Instant>,
) -> io::Result<Option<Output>> {
    // Files, unlike pipes, need no thread to drain them while we watch the clock.
    let file = || tempfile::tempfile_in(scratch).map_err(io::Error::other);
    let (mut stdin, stdout, stderr) = (file()?, file()?, file()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let spawned = git
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn();
    let mut child = spawned.map_err(|cause| io::Error::new(io::ErrorKind::NotFound, cause))?;
    let status = match deadline {
        Some(deadline) => wait_until(&mut child, deadline)?,
        None => Some(child.wait()?),
    };
    let Some(status) = status else {
        return stop(&mut child).map(|()| None);
    };
    Ok(Some(Output {
        status,
        stdout: content(stdout)?,
        stderr: content(stderr)?,
    }))
}

fn content(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        let pause = started.elapsed() / 8;
        std::thread::sleep(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
    Ok(None)
}

/// Stops ssh and git's other helpers too. For a remote on this machine one of them is its
/// `receive-pack`, which must be given the chance to unlock the branch.
fn stop(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    for signal in [Signal::TERM, Signal::KILL] {
        // An interactive git leads no group, so this may fail.
        if kill_process_group(Pid::from_child(child), signal).is_ok() && signal == Signal::TERM {
            std::thread::sleep(TIME_TO_UNLOCK);
        }
    }
    child.kill()?;
    child.wait().map(drop)
}
