//! A running `xldiff serve` with a folder of its own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::TempDir;

use crate::support::*;

pub struct Server {
    api: Api,
    process: Child,
    settings: Vec<(String, String)>,
    home: TempDir,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// `{home}` in a value stands for the server's folder.
    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::launched_by(settings, |command| command)
    }

    pub fn launched_by(settings: &[(&str, &str)], wrap: impl FnOnce(Command) -> Command) -> Self {
        let home = tempfile::tempdir().unwrap();
        let expand = |value: &str| value.replace("{home}", home.path().to_str().unwrap());
        let settings = settings
            .iter()
            .map(|(name, value)| (name.to_string(), expand(value)));
        let settings: Vec<_> = settings.collect();
        let (process, api) = launch(wrap(command(&home, &settings)), &home, &settings);
        Self {
            api,
            process,
            settings,
            home,
        }
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.home.path().join(below)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the server's end", || self.process.try_wait().unwrap())
    }

    /// Starts again on the same data, at another port.
    pub fn restart(&mut self) {
        self.kill();
        let command = command(&self.home, &self.settings);
        (self.process, self.api) = launch(command, &self.home, &self.settings);
    }

    /// Runs statements on the job database.
    pub fn sql(&self, statements: &str) {
        let run =
            "import sqlite3, sys; sqlite3.connect('data/jobs.sqlite').executescript(sys.argv[1])";
        output(
            tool("python")
                .args(["-c", run, statements])
                .current_dir(self.path("")),
        );
    }

    /// The processes that work in the server's temporary folder, with their command lines.
    pub fn job_processes(&self) -> Vec<(u32, String)> {
        let inside = |entry: fs::DirEntry| {
            let id = entry.file_name().to_str()?.parse().ok()?;
            let folder = fs::read_link(entry.path().join("cwd")).ok()?;
            let command = fs::read_to_string(entry.path().join("cmdline")).ok()?;
            folder
                .starts_with(self.path("data/tmp"))
                .then_some((id, command))
        };
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(inside)
            .collect()
    }

    /// The files below a folder of the data directory, less the hidden ones that mark a temporary folder.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let mut find = Command::new("find");
        find.arg(self.path("data").join(folder))
            .args(["-type", "f", "!", "-name", ".*"]);
        let found = String::from_utf8(find.output().unwrap().stdout).unwrap();
        found.lines().map(str::to_owned).collect()
    }
}

fn command(home: &TempDir, settings: &[(String, String)]) -> Command {
    let mut command = xldiff(home.path());
    command.args(["serve", "--listen", "127.0.0.1:0", "--data-dir", "data"]);
    command.envs(settings.iter().cloned());
    command
}

fn launch(mut command: Command, home: &TempDir, settings: &[(String, String)]) -> (Child, Api) {
    let log = home.path().join("log");
    let stderr = File::options()
        .create(true)
        .append(true)
        .open(&log)
        .unwrap();
    let mut process = command
        .stdout(Stdio::piped())
        .stderr(stderr)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    let mut line_after = |label: &str| match lines.next() {
        Some(line) => line.unwrap().strip_prefix(label).unwrap().to_owned(),
        None => panic!("no server: {}", fs::read_to_string(&log).unwrap()),
    };
    let (url, repo) = (line_after("Listening on "), line_after("Snapshot Repo: "));
    let tokens = settings.iter().find(|(name, _)| name == "API_TOKENS");
    let token = tokens.and_then(|(_, tokens)| tokens.split(',').next());
    (process, Api::new(&url, token, repo.into()))
}

impl Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let last: Vec<_> = log.lines().rev().take(10).collect();
            eprintln!("the server's log, last line first:\n{}", last.join("\n"));
        }
    }
}
