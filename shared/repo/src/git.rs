//! Runs the `git` program against a remote, with a deadline, and sorts its failures.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use crate::{Error, SnapshotRepo};

/// git sets these for its hooks, from which we may be run. They would point us at the wrong repo.
const HOOK_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// This hands git the login from the environment, so that it is in no file and no command line.
const CREDENTIAL_HELPER: &str = concat!(
    r#"!f() { test "$1" = get && printf 'username=%s\npassword=%s\n' "#,
    r#""$XLDIFF_GIT_USERNAME" "$XLDIFF_GIT_PASSWORD"; }; f"#
);

/// One run of git, which knows the Snapshot Repo as `origin`.
pub(crate) struct Git<'a> {
    repo: &'a SnapshotRepo,
    command: Command,
    input: String,
}

impl<'a> Git<'a> {
    pub fn new(repo: &'a SnapshotRepo, git_dir: Option<&Path>) -> Self {
        let mut command = Command::new("git");
        for name in HOOK_VARIABLES {
            command.env_remove(name);
        }
        command
            .envs(git_dir.map(|dir| ("GIT_DIR", dir)))
            .env("LC_ALL", "C")
            .env("GIT_NO_LAZY_FETCH", "1");
        if let Some(ssh) = &repo.config.ssh_command {
            command.env("GIT_SSH_COMMAND", ssh);
        }
        if !repo.config.interactive {
            command.env("GIT_TERMINAL_PROMPT", "0");
            // Or ssh would wait at the server's terminal for a passphrase, or to trust a new host.
            if std::env::var_os("SSH_ASKPASS").is_none() {
                command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
            }
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let input = String::new();
        let mut git = Self {
            repo,
            command,
            input,
        }
        .config("remote.origin.url", &repo.remote.to_string())
        .config("protocol.version", "2")
        .config("init.defaultBranch", "main")
        .config("gc.auto", "0")
        .config("maintenance.auto", "false")
        .config("http.lowSpeedLimit", "1")
        .config("http.lowSpeedTime", "120");
        if let Some(login) = &repo.remote.login {
            let key = format!("credential.{}.helper", repo.remote.server());
            // The empty helper clears the user's own, which would store the login.
            git = git.config(&key, "").config(&key, CREDENTIAL_HELPER);
            git.command
                .env("XLDIFF_GIT_USERNAME", &login.username)
                .env("XLDIFF_GIT_PASSWORD", &login.password);
        }
        if repo.remote.folder().is_some() {
            let upload = "git -c uploadpack.allowFilter=true upload-pack";
            let receive = "git -c core.fsync=committed -c gc.autoDetach=false \
                           -c receive.denyCurrentBranch=updateInstead receive-pack";
            git = git
                .config("remote.origin.uploadpack", upload)
                .config("remote.origin.receivepack", receive);
        }
        git
    }

    /// This must come before [`Self::args`].
    pub fn config(mut self, key: &str, value: &str) -> Self {
        self.command.arg("-c").arg(format!("{key}={value}"));
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn input(mut self, input: String) -> Self {
        self.input = input;
        self
    }

    /// Returns what git printed.
    pub fn run(mut self) -> Result<String, Error> {
        let (scratch, deadline) = (&self.repo.config.cache_dir, Some(self.repo.deadline));
        match xldiff_history::git::run(&mut self.command, self.input.as_bytes(), scratch, deadline)
        {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(Error::NoGit(error.to_string()))
            }
            Err(error) => Err(error.into()),
            Ok(None) => Err(Error::TimedOut(self.repo.remote.to_string())),
            Ok(Some(done)) if done.status.success() => {
                Ok(String::from_utf8_lossy(&done.stdout).into_owned())
            }
            Ok(Some(done)) => Err(failure(self.repo, &String::from_utf8_lossy(&done.stderr))),
        }
    }
}

fn failure(repo: &SnapshotRepo, stderr: &str) -> Error {
    let lines = stderr.lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("hint:"));
    let mut said = lines.collect::<Vec<_>>().join("; ");
    if let Some(login) = &repo.remote.login {
        let secret = match login.password.as_str() {
            "" => &login.username,
            password => password,
        };
        said = said.replace(secret, "***");
    }
    said.truncate(said.floor_char_boundary(1500));

    let lowered = said.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| lowered.contains(phrase));
    let url = repo.remote.to_string();
    if mentions(LOST_RACE) {
        Error::Overtaken(said)
    } else if mentions(REFUSAL) {
        Error::Refused { url, said }
    } else if mentions(&["no space left"]) {
        Error::Cache(said)
    } else {
        Error::Unreachable { url, said }
    }
}

const LOST_RACE: &[&str] = &[
    "(fetch first)",
    "(stale info)",
    "(non-fast-forward)",
    "but expected",
    "reference already exists",
    "incorrect old value",
    ".lock': file exists",
];

const REFUSAL: &[&str] = &[
    "[remote rejected]",
    "authentication failed",
    "access denied",
    "permission denied",
    "could not read username",
    "could not read password",
    "host key verification failed",
    "not found",
    "could not be found",
    "does not appear to be a git repository",
    "dubious ownership",
    "invalid refspec",
    "certificate",
    "error: 401",
    "error: 403",
    "error: 413",
];
