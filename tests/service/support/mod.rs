//! What the tests of both back ends share.

mod api;
mod books;
mod git_host;
mod issuer;
mod neighbours;
mod stub;
mod team;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub use api::*;
pub use books::*;
pub use git_host::*;
pub use issuer::*;
pub use neighbours::*;
pub use stub::*;
pub use team::*;

/// Long, because the machine may be busy. No test that passes waits this long.
const PATIENCE: Duration = Duration::from_secs(240);

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        let pause = started.elapsed() / 4;
        std::thread::sleep(pause.clamp(Duration::from_millis(10), Duration::from_millis(500)));
    }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A program that `scripts/setup-service` installs.
pub fn tool(name: &str) -> Command {
    let path = project("target/service-venv/bin").join(name);
    assert!(
        path.exists(),
        "{name} is missing: run scripts/setup-service"
    );
    let mut command = Command::new(path);
    command.env("PYTHONWARNINGS", "ignore");
    command
}

/// `xldiff`, without the settings and git configuration of whoever runs the tests.
pub fn xldiff(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xldiff"));
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home)
        .current_dir(home);
    command
}

/// What a command prints. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}\n{out}\n{err}");
    out.trim().to_owned()
}

#[track_caller]
pub fn git(repo: &Path, args: &[&str]) -> String {
    output(Command::new("git").arg("-C").arg(repo).args(args))
}

/// The commits that carry a job's trailer.
pub fn commits_of(repo: &Path, job_id: &str) -> Vec<String> {
    let pattern = format!("--grep=^Xldiff-Job: {job_id}$");
    let log = git(repo, &["log", "--format=%H", &pattern]);
    log.lines().map(str::to_owned).collect()
}

/// Writes an executable shell script.
pub fn script(path: &Path, body: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Written by another process: a file that we held open could be inherited, and "busy".
    let write = r#"printf '#!/bin/sh\n%s\n' "$2" > "$1" && chmod +x "$1""#;
    output(
        Command::new("sh")
            .args(["-c", write, "sh"])
            .arg(path)
            .arg(body),
    );
}

/// A helper that prints one line when it is ready, and ends when its input closes. That happens
/// however the tests end.
pub struct Companion {
    child: Child,
    pub greeting: String,
}

impl Companion {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut greeting = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut greeting)
            .unwrap();
        assert!(!greeting.is_empty(), "{command:?} did not start");
        let greeting = greeting.trim().to_owned();
        Self { child, greeting }
    }
}

impl Drop for Companion {
    fn drop(&mut self) {
        // Waiting closes its input.
        self.child.wait().unwrap();
    }
}

pub fn signal(name: &str, process: impl ToString) {
    let kill = r#"kill -s "$1" "$2""#;
    output(Command::new("sh").args(["-c", kill, "sh", name, &process.to_string()]));
}
