//! What is particular to `xldiff serve`: its start, its settings and what it keeps.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::Server;
use crate::extract::complaint;
use crate::support::*;

#[test]
fn curl_and_git_are_all_that_a_client_needs() {
    let server = Server::start();
    for (name, price) in [("revenue.xlsx", 1), ("old.xlsx", 2), ("new.xlsx", 3)] {
        fs::write(server.path(name), book(price)).unwrap();
    }
    let curl = |arguments: &str| {
        let line = format!("curl --noproxy '*' -fsS {arguments}");
        let line = line.replace("$API", &format!("{}/api/v1", server.url));
        output(
            Command::new("sh")
                .args(["-c", &line])
                .current_dir(server.path("")),
        )
    };
    let run = |arguments: &str| {
        let reply: Value = serde_json::from_str(&curl(&format!("-X POST {arguments}"))).unwrap();
        server.result_of(text(&reply["job_id"]))
    };
    let extract = run(
        r#"-F "file=@revenue.xlsx" -F "origin_repo=git@github.com:org/repoA.git" \
        -F "origin_path=reports/revenue.xlsx" -F "origin_commit=abc123" \
        -F "origin_commit_message=Add Q3 revenue" $API/extract"#,
    );
    let flatten = run(r#"-F "file=@revenue.xlsx" $API/flatten"#);
    let compare = run(r#"-F "file_a=@old.xlsx" -F "file_b=@new.xlsx" $API/compare"#);
    assert_eq!(compare["summary"]["values_hardcoded_changed"], 1);
    let path = text(&extract["snapshot_path"]);
    curl(&format!(
        "-o committed.zip '$API/snapshots/download?path={path}'"
    ));
    curl(&format!("-O '{}'", text(&flatten["archive_url"])));
    for name in ["committed.zip", "snapshot.zip"] {
        assert_eq!(
            unzip(&fs::read(server.path(name)).unwrap())["original/workbook.xlsx"],
            book(1)
        );
    }

    git(
        &server.path(""),
        &["clone", "--quiet", "data/snapshots.git", "clone"],
    );
    let clone = server.path("clone");
    git(&clone, &["fsck", "--strict"]);
    let last = git(&clone, &["log", "--format=%H %s"]);
    assert_eq!(
        last,
        format!("{} Add Q3 revenue", text(&extract["commit_sha"]))
    );
    assert!(clone.join(path).join("manifest.json").is_file());
}

#[test]
fn the_audit_log_has_one_line_for_each_job_accepted() {
    let server = Server::with(&[("LOG_LEVEL", "ERROR")]);
    let form = file("file", "a.xlsx", book(1))
        .text("origin_repo", "https://git.example/org/a")
        .text("origin_commit", "abc\n{\"message\":\"forged\"}");
    let id = accepted(server.post("extract", form));
    let log = server.log();
    let line: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    for (field, value) in [
        ("job_id", &*id),
        ("uploader_ip", "127.0.0.1"),
        ("origin_repo", "https://git.example/org/a"),
        ("origin_commit", "abc\n{\"message\":\"forged\"}"),
        ("extractor_version", env!("CARGO_PKG_VERSION")),
    ] {
        assert_eq!(line[field], value);
    }
}

#[test]
fn an_expired_job_is_gone_with_its_files() {
    let server = Server::with(&[("RESULT_TTL_SECONDS", "3")]);
    let upload = server.upload("a.xlsx", book(1));
    let path = server.run("extract", file("file", "a.xlsx", book(1)))["snapshot_path"].take();
    let download = server.get("snapshots/download", &[("path", text(&path))]);
    assert_eq!(download.status(), 200);
    let id = accepted(server.post("flatten", file("file", "a.xlsx", book(1))));
    let link = server.result_of(&id)["archive_url"].take();
    eventually("the expiry", || {
        (server.get(&format!("jobs/{id}"), &[]).status() == 404).then_some(())
    });
    assert_refused(
        server.post_json("flatten", json!({ "upload_id": upload })),
        400,
        "expired",
    );
    eventually("the clean-up", || {
        server.files_in("blobs").is_empty().then_some(())
    });
    assert_eq!(server.http.get(text(&link)).send().unwrap().status(), 404);
}

#[test]
fn settings_choose_the_places_and_the_defaults() {
    let server = Server::with(&[
        ("SNAPSHOT_REPO_LOCAL_PATH", "{home}/mirror"),
        ("SNAPSHOT_REPO_BRANCH", "history"),
        ("SNAPSHOT_COMMITTER_NAME", "Ledger"),
        ("TEMP_STORAGE_PATH", "{home}/temp"),
        ("INCLUDE_EVALUATED_DEFAULT", "true"),
        ("PUBLIC_URL", "https://diff.example/"),
    ]);
    let result = server.run("extract", file("file", "a.xlsx", book(1)));
    assert_eq!(result["manifest"]["include_evaluated"], true);
    assert!(text(&result["manifest_url"]).starts_with("https://diff.example/api/v1/"));
    assert_eq!(
        git(&server.repo, &["log", "--format=%cn", "history"]),
        "Ledger"
    );
    assert!(server.path("mirror").is_dir() && server.path("temp").is_dir());

    let form = file("file", "a.xlsx", book(1)).text("callback_url", "https://ci.example/");
    assert_refused(server.post("flatten", form), 400, "CALLBACKS_ENABLED");
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let server = Server::start();
    let refusal = |data: &str, settings: &[(&str, &str)]| {
        let mut command = xldiff(&server.path(""));
        command.args(["serve", "--listen", "127.0.0.1:0", "--data-dir", data]);
        complaint(command.envs(settings.iter().copied()))
    };
    assert_has(&refusal("data", &[]), "another xldiff serve");
    for setting in [
        ("MAX_UPLOAD_BYTES", "200MB"),
        ("WORKER_CONCURRENCY", "0"),
        ("CALLBACK_SECRET", "x"),
    ] {
        assert_has(&refusal("other", &[setting]), setting.0);
    }
    let upgrade =
        "import sqlite3; sqlite3.connect('other/jobs.sqlite').execute('PRAGMA user_version = 99')";
    output(
        tool("python")
            .args(["-c", upgrade])
            .current_dir(server.path("")),
    );
    assert_has(&refusal("other", &[]), "a newer xldiff");
}

/// This is what the first release stored. It must never be changed to suit a later one.
#[test]
fn jobs_stored_in_format_1_are_read_and_run() {
    let mut server = Server::start();
    server.kill();
    fs::remove_dir_all(server.path("data")).unwrap();
    let [ended, waiting] = [1, 2].map(|n| format!("00000000-0000-4000-8000-00000000000{n}"));
    let request = r#"{"format_version":1,"include_evaluated":false,"repo_url":null,
        "inputs":[{"source":"stored","filename":"a.xlsx","password":null}],
        "work":{"type":"extract","workbook":"default/a.xlsx","origin":{},"allow_plaintext":false,
                "contract":null,"sequencer":null}}"#;
    let outcome = r#"{"fields":{"size_bytes":7},"links":{"archive_url":{"key":"jobs/ID/a.zip","filename":"a.zip"}}}"#;
    for (id, name, content) in [
        (&waiting, "request.json", request.into()),
        (&waiting, "input-0", book(1)),
        (&ended, "outcome.json", outcome.replace("ID", &ended).into()),
        (&ended, "a.zip", "archive".into()),
    ] {
        let folder = server.path("data/blobs/jobs").join(id);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(name), content).unwrap();
    }
    server.sql(include_str!("jobs-v1.sql"));

    server.restart();
    assert_eq!(
        server.fetch(&server.result_of(&ended)["archive_url"]),
        b"archive"
    );
    assert_has(
        text(&server.result_of(&waiting)["snapshot_path"]),
        "/20260102T030405Z-",
    );
}

#[test]
fn what_a_later_release_stored_is_refused_by_its_version() {
    let server = Server::start();
    let id = accepted(server.post("extract", file("file", "a.xlsx", book(1))));
    server.result_of(&id);
    let later = r#"{"format_version": 2}"#;
    server.sql(&format!("UPDATE jobs SET record = '{later}'"));
    assert_eq!(server.get(&format!("jobs/{id}"), &[]).status(), 500);
    assert_has(&server.log(), "a newer xldiff");

    git(
        &server.path(""),
        &["clone", "--quiet", "data/snapshots.git", "clone"],
    );
    let clone = server.path("clone");
    fs::write(clone.join("default/a.xlsx/versions.jsonl"), later).unwrap();
    let who = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
    git(
        &clone,
        &[&who[..], &["commit", "--all", "--message=Later"]].concat(),
    );
    git(&clone, &["push", "--quiet"]);
    assert_has(
        &server.failure("extract", file("file", "a.xlsx", book(2))),
        "a newer xldiff",
    );
    assert_has(
        &complaint(xldiff(&clone).args(["log", "a.xlsx"])),
        "a newer xldiff",
    );
}

/// `UPDATE_DOCS=1` writes the copy afresh.
#[test]
fn the_docs_have_a_copy_of_the_openapi_document() {
    let served = body(Server::start().get("openapi.json", &[]), 200);
    let (path, served) = (project("docs/openapi.json"), format!("{served:#}\n"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &served).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == served;
    assert!(is_current, "run this test again with UPDATE_DOCS=1");
}
