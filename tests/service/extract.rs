//! `xldiff extract`, and the Snapshot Repo that it leaves.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::Server;
use crate::support::*;

/// A user's home folder, with the Snapshot Repo `repo` in it.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.0.path().join(below)
    }

    pub fn extract(&self, book: Vec<u8>, args: &[&str]) -> Command {
        fs::write(self.path("model.xlsx"), book).unwrap();
        let mut command = xldiff(self.0.path());
        command
            .args(["extract", "model.xlsx", "--format=json"])
            .args(args);
        command.env("SNAPSHOT_REPO_URL", self.path("repo"));
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        git(&self.path("repo"), args)
    }

    /// Makes the repo, and serves it.
    pub fn host(&self) -> GitHost {
        self.init(&["--bare"]);
        GitHost::in_folder(self.0.path())
    }

    fn init(&self, args: &[&str]) {
        git(
            self.0.path(),
            &[&["init", "--quiet", "repo"], args].concat(),
        );
    }
}

#[track_caller]
pub fn result(command: &mut Command) -> Value {
    serde_json::from_str(&output(command)).unwrap()
}

#[track_caller]
pub fn complaint(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn git_log_shows_what_changed_and_no_results() {
    let desk = Desk::new();
    for price in [100, 120] {
        result(&mut desk.extract(book(price), &[]));
    }
    git(
        &desk.path(""),
        &[
            "-c",
            "core.autocrlf=true",
            "clone",
            "--quiet",
            "repo",
            "clone",
        ],
    );
    let patch = git(&desk.path("clone"), &["log", "-1", "-p"]);
    assert_eq!(patch.matches("+B1\t120").count(), 1, "{patch}");
    assert!(!patch.contains("B3\t240"), "{patch}");
    let formulas = desk.path("clone/default/model.xlsx/latest/sheets/01.Model.formulas.txt");
    assert_eq!(fs::read_to_string(formulas).unwrap(), "B3\t=B1*B2\n");
}

#[test]
fn an_empty_remote_gets_the_branch_that_its_clones_look_for() {
    let desk = Desk::new();
    desk.init(&["--bare", "--initial-branch=trunk"]);
    for price in [1, 2] {
        let commit = result(&mut desk.extract(book(price), &[]))["commit_sha"].take();
        assert_eq!(commit, desk.git(&["rev-parse", "trunk"]));
    }
}

#[test]
fn a_repo_with_a_work_tree_and_other_files_keeps_them() {
    let desk = Desk::new();
    desk.init(&[]);
    fs::write(desk.path("repo/README"), "Ours").unwrap();
    desk.git(&["add", "."]);
    desk.git(&[
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@example.com",
        "commit",
        "-m",
        "First",
    ]);
    // As in a hook of another repo.
    result(
        desk.extract(book(1), &[])
            .env("GIT_DIR", ".git")
            .env("GIT_INDEX_FILE", "index"),
    );
    assert!(desk.path("repo/README").is_file());
    assert!(
        desk.path("repo/default/model.xlsx/latest/manifest.json")
            .is_file()
    );
}

#[test]
fn a_path_that_is_taken_moves_on_by_a_second() {
    let desk = Desk::new();
    for time in ["20251027T123456Z", "20251027T123457Z"] {
        let result = result(
            desk.extract(book(1), &[])
                .env("SOURCE_DATE_EPOCH", "1761568496"),
        );
        assert_has(
            text(&result["snapshot_path"]),
            &format!("/snapshots/{time}-"),
        );
    }
}

#[test]
fn only_the_tracked_ref_moves_latest() {
    let desk = Desk::new();
    for (origin_ref, is_latest) in [("refs/heads/main", true), ("draft", false), ("", false)] {
        let mut command =
            desk.extract(book(origin_ref.len() as u32), &["--origin-ref", origin_ref]);
        assert_eq!(
            result(command.env("TRACKED_ORIGIN_REF", "main"))["latest"],
            is_latest
        );
    }
    let values = "HEAD:default/model.xlsx/latest/sheets/01.Model.values_hardcoded.txt";
    assert_has(&desk.git(&["show", values]), "B1\t15");
}

#[test]
fn one_workbook_cannot_write_into_anothers_folder() {
    let desk = Desk::new();
    result(&mut desk.extract(book(1), &["--origin-path", "a/b.xlsx"]));
    for path in ["a/b.xlsx/latest/x", "a", "a/versions.jsonl"] {
        let said = complaint(&mut desk.extract(book(1), &["--origin-path", path]));
        assert_has(&said, "cannot keep a workbook at");
    }
    assert_eq!(desk.git(&["rev-list", "--count", "HEAD"]), "1");
}

#[test]
fn a_users_text_stays_text_in_a_commit() {
    let desk = Desk::new();
    let args = [
        "--origin-path=--force/$(id) *.xlsx",
        "--origin-author=A <a@example.com> 0 +0000\ncommitter B",
        "--origin-commit-message=--amend\n\nXldiff-Job: other",
    ];
    result(&mut desk.extract(book(1), &args));
    desk.git(&["fsck", "--strict"]);
    assert_eq!(
        desk.git(&["log", "--format=%s|%an|%cn"]),
        "--amend|A|xldiff"
    );
    assert!(commits_of(&desk.path("repo"), "other").is_empty());
}

#[test]
fn a_cold_commit_fetches_little_of_a_large_repo() {
    let desk = Desk::new();
    let host = desk.host();
    desk.git(&["config", "uploadpack.allowFilter", "true"]);
    for n in 0..4 {
        let path = format!("--origin-path={}.xlsx", n % 2);
        result(&mut desk.extract(padded(book(n), 500_000), &[&path]));
    }
    // Git appends each pack that it receives to this file.
    let packs = desk.path("packs");
    let mut cold = desk.extract(book(9), &["--origin-path=0.xlsx", "--data-dir=cold"]);
    cold.args([
        "--repo",
        &format!("https://ci:{PASSWORD}@{}/repo", host.https),
    ]);
    result(
        cold.env("GIT_SSL_CAINFO", desk.path("cert.pem"))
            .env("GIT_TRACE_PACKFILE", &packs),
    );
    let fetched = fs::metadata(packs).unwrap().len();
    assert!((500..20_000).contains(&fetched), "{fetched} bytes of 2 MB");
    desk.git(&["fsck", "--strict"]);
}

#[test]
fn pushes_from_separate_caches_all_arrive() {
    let desk = Desk::new();
    desk.init(&["--bare"]);
    let commands: Vec<_> = (0..6)
        .map(|n| desk.extract(book(1), &[&format!("--data-dir={n}")]))
        .collect();
    std::thread::scope(|scope| {
        for mut command in commands {
            scope.spawn(move || result(&mut command));
        }
    });
    assert_eq!(desk.git(&["rev-list", "--count", "HEAD"]), "6");
    assert_eq!(
        desk.git(&["show", "HEAD:default/model.xlsx/versions.jsonl"])
            .lines()
            .count(),
        6
    );
}

#[test]
fn a_service_does_the_work_when_it_is_named() {
    let (desk, server) = (Desk::new(), Server::with(&[("API_TOKENS", "a-token")]));
    let extract = |book| desk.extract(book, &["--server", &server.url, "-m", "From afar"]);
    assert_has(&complaint(&mut extract(book(1))), "XLDIFF_TOKEN");
    assert_has(
        &complaint(extract(Vec::new()).env("XLDIFF_TOKEN", "a-token")),
        "empty",
    );
    let commit = result(extract(book(1)).env("XLDIFF_TOKEN", "a-token"))["commit_sha"].take();
    assert_eq!(
        git(&server.repo, &["log", "--format=%H %s"]),
        format!("{} From afar", text(&commit))
    );
}

#[test]
fn files_over_a_hosts_limit_are_kept_in_parts_and_read_whole() {
    let server = Server::with(&[("SNAPSHOT_REPO_MAX_FILE_BYTES", "1048576")]);
    let versions = [1, 2].map(|price| {
        let book = workbook(|sheet| {
            sheet.write(0, 0, price).unwrap();
            let long = (0..100).map(|row| format!("{row:>20000}"));
            sheet.write_column(1, 0, long).unwrap();
        });
        padded(book, 1_500_000)
    });
    let paths = (versions.clone())
        .map(|book| server.run("extract", file("file", "a.xlsx", book))["snapshot_path"].take());

    let listing = ["ls-tree", "-r", "--format=%(objectsize) %(path)", "HEAD"];
    let files = git(&server.repo, &listing);
    assert_has(&files, "original/workbook.xlsx.part-002-of-002");
    assert_has(&files, "values_hardcoded.txt.part-002-of-002");
    let mut sizes = files.lines().map(|line| line.split(' ').next().unwrap());
    assert!(sizes.all(|size| size.parse::<u32>().unwrap() <= 1 << 20));

    let download = server.get("snapshots/download", &[("path", text(&paths[1]))]);
    assert!(unzip(&download.bytes().unwrap())["original/workbook.xlsx"] == versions[1]);
    let mut blame = xldiff(&server.path(""));
    blame.args(["blame", "a.xlsx", "Model!A1", "--repo"]);
    assert_has(&output(blame.arg(&server.repo)), "1 → 2");
}

#[test]
fn a_service_gives_sarif_its_path_and_writes_a_workbook() {
    let (desk, server) = (Desk::new(), Server::with(&[]));
    fs::create_dir(desk.path("plans")).unwrap();
    fs::write(
        desk.path("plans/model.xlsx"),
        include_bytes!("../../fixtures/model-v2.xlsx"),
    )
    .unwrap();
    let check = |options: &[&str]| {
        let mut command = xldiff(&desk.path(""));
        let output = command.arg("check").args(options).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        output.stdout
    };
    for (given, format) in [
        ("plans/model.xlsx", "sarif"),
        ("plans", "sarif"),
        ("plans/model.xlsx", "xlsx"),
    ] {
        let options = [given, "--format", format, "--server", &server.url];
        assert!(check(&options) == check(&options[..3]), "{options:?}");
    }
}
