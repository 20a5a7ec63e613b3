//! The scripts of the GitHub Action, with a stand-in for GitHub's downloads.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::extract::complaint;
use crate::support::*;

const NAME: &str = "xldiff-1.2.3-x86_64-unknown-linux-gnu";

/// A release whose list gives this hash, or else the true one.
fn release(listed_hash: Option<&'static str>) -> Stub {
    let folder = tempfile::tempdir().unwrap();
    script(&folder.path().join(NAME).join("xldiff"), "echo released");
    output(
        Command::new("tar")
            .args(["-czf", "archive", NAME])
            .current_dir(&folder),
    );
    let archive = fs::read(folder.path().join("archive")).unwrap();
    let hash = listed_hash.map_or(xldiff_snapshot::sha256(&archive), str::to_owned);
    Stub::new(move |_, request, stream| {
        match request
            .path
            .strip_prefix("/org/xldiff/releases/download/v1.2.3/")
        {
            Some("SHA256SUMS") => {
                let list = format!("{hash}  {NAME}.tar.gz\n");
                reply(stream, "200 OK", list.as_bytes());
            }
            Some(file) if file.starts_with(NAME) => reply(stream, "200 OK", &archive),
            _ => reply(stream, "404 Not Found", b""),
        }
    })
}

fn download(release: &Stub, version: &str, temp: &Path) -> Command {
    let mut command = Command::new(project("scripts/action-download"));
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
        .envs([("REPOSITORY", "org/xldiff"), ("VERSION", version)])
        .env("GITHUB_SERVER_URL", &release.url)
        .env("GITHUB_OUTPUT", temp.join("output"))
        .env("RUNNER_TEMP", temp);
    command
}

#[test]
fn a_releases_binary_is_used_and_any_other_version_is_built() {
    let (release, temp) = (release(None), tempfile::tempdir().unwrap());
    for version in ["main", "v9.0.0"] {
        let said = output(&mut download(&release, version, temp.path()));
        assert_has(&said, "Building xldiff from source");
        assert!(!temp.path().join("output").exists());
    }
    output(&mut download(&release, "v1.2.3", temp.path()));
    let outputs = fs::read_to_string(temp.path().join("output")).unwrap();
    assert_eq!(outputs, "found=true\n");
    let installed = temp.path().join("xldiff/bin/xldiff");
    assert_eq!(output(&mut Command::new(installed)), "released");
}

#[test]
fn a_binary_with_another_hash_is_never_run() {
    let temp = tempfile::tempdir().unwrap();
    for (listed, pinned) in [(Some("0123"), ""), (None, "0123")] {
        let mut download = download(&release(listed), "v1.2.3", temp.path());
        let ran = download.env("SHA256", pinned).output().unwrap();
        let said = String::from_utf8(ran.stdout).unwrap();
        assert_has(&said, "should have 0123");
        assert!(!ran.status.success() && !said.contains("released"));
    }
}

#[test]
fn the_range_is_the_pull_request_or_the_push_and_never_empty() {
    let repo = tempfile::tempdir().unwrap();
    let in_repo = |args: &str| git(repo.path(), &Vec::from_iter(args.split(' ')));
    in_repo("init");
    in_repo("-c user.name=A -c user.email=a@example.com commit --allow-empty -m First");
    in_repo("update-ref refs/remotes/origin/main HEAD");
    let (first, none) = (in_repo("rev-parse HEAD"), "0".repeat(40));
    let range = |event: &str, variables: &[(&str, &str)]| {
        let mut command = Command::new(project("scripts/action-range"));
        command
            .current_dir(&repo)
            .envs([("RANGE", ""), ("BASE_SHA", ""), ("BEFORE", &none)])
            .envs([("GITHUB_SHA", "new"), ("GITHUB_REF", "refs/heads/main")])
            .envs([("GITHUB_EVENT_NAME", event), ("DEFAULT_BRANCH", "main")])
            .envs(variables.iter().copied());
        command
    };
    let pull_request = [("BASE_SHA", "a"), ("HEAD_SHA", "b")];
    assert_eq!(output(&mut range("pull_request", &pull_request)), "a...b");
    let push = output(&mut range("push", &[("BEFORE", &first)]));
    assert_eq!(push, format!("{first}..new"));
    let new_branch = output(&mut range("push", &[("GITHUB_REF", "refs/heads/q3")]));
    assert_eq!(new_branch, "origin/main...new");
    assert_has(&complaint(&mut range("push", &[])), "fetch-depth");
    assert_has(&complaint(&mut range("schedule", &[])), "input range");
    let dots = complaint(&mut range("push", &[("RANGE", "...")]));
    assert_has(&dots, "names no commit");
}
