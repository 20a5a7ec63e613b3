//! Whatever becomes of a push, a job that has a commit succeeds, and one that succeeds has one commit.

use std::fs;

use serde_json::json;

use crate::Server;
use crate::support::*;

/// Holds a push until the test deletes `pushed`.
const HOLD: &str = "touch pushed; while [ -e pushed ]; do sleep 0.1; done";

/// A server whose Snapshot Repo has one commit, and then this hook.
fn server_with_hook(settings: &[(&str, &str)], name: &str, hook: &str) -> Server {
    let server = Server::with(settings);
    let mut first = xldiff(&server.path(""));
    fs::write(server.path("first.xlsx"), book(1)).unwrap();
    output(
        first
            .args(["extract", "first.xlsx", "--repo"])
            .arg(&server.repo),
    );
    script(&server.repo.join("hooks").join(name), hook);
    server
}

fn await_push(server: &Server) {
    eventually("the push", || {
        server.repo.join("pushed").exists().then_some(())
    });
}

#[track_caller]
fn assert_one_commit(server: &Server, id: &str) {
    let result = server.result_of(id);
    assert_eq!(commits_of(&server.repo, id), [text(&result["commit_sha"])]);
    assert_eq!(
        result["manifest"]["original_sha256"],
        xldiff_snapshot::sha256(&book(2))
    );
}

#[test]
fn a_job_whose_time_runs_out_after_its_commit_arrived_succeeds() {
    let server = server_with_hook(&[("EXTRACTION_TIMEOUT_SECONDS", "8")], "post-receive", HOLD);
    let id = accepted(server.post("extract", file("file", "a.xlsx", book(2))));
    assert_one_commit(&server, &id);
    assert!(server.repo.join("pushed").exists());
}

#[test]
fn a_push_that_is_never_answered_says_what_to_look_for_and_leaves_no_lock() {
    // The remote hangs while it has the branch locked.
    let hook = r#"[ "$1" = prepared ] && sleep 600; exit 0"#;
    let timeout = [("EXTRACTION_TIMEOUT_SECONDS", "8")];
    let server = server_with_hook(&timeout, "reference-transaction", hook);
    let id = accepted(server.post("extract", file("file", "a.xlsx", book(2))));
    assert_has(
        text(&server.ended(&id)["error"]),
        &format!("Xldiff-Job: {id}"),
    );
    assert!(!server.repo.join("refs/heads/main.lock").exists());
}

#[test]
fn a_job_whose_result_cannot_be_stored_after_its_commit_is_tried_again() {
    let server = server_with_hook(&[("JOB_LEASE_SECONDS", "2")], "post-receive", HOLD);
    let id = accepted(server.post("extract", file("file", "a.xlsx", book(2))));
    await_push(&server);
    let obstacle = server.path(&format!("data/blobs/jobs/{id}/outcome.json"));
    fs::create_dir(&obstacle).unwrap();
    fs::remove_file(server.repo.join("pushed")).unwrap();
    eventually("the failure", || {
        assert_ne!(server.poll(&id)["status"], "failed");
        server.log().contains("not stored").then_some(())
    });
    fs::remove_dir(obstacle).unwrap();
    assert_one_commit(&server, &id);
}

#[test]
fn a_job_that_pushed_on_its_last_attempt_succeeds() {
    let mut server = server_with_hook(&[], "post-receive", HOLD);
    let id = accepted(server.post("extract", file("file", "a.xlsx", book(2))));
    await_push(&server);
    server.kill();
    server.sql("UPDATE jobs SET record = json_set(record, '$.attempts', 5)");
    server.restart();
    fs::remove_file(server.repo.join("pushed")).unwrap();
    assert_one_commit(&server, &id);
}

#[test]
fn a_push_whose_reply_is_lost_is_one_commit() {
    // The remote dies once it has moved the branch, and before it says so.
    let hook = r#"[ "$1" = committed ] && touch died && kill -9 $PPID; exit 0"#;
    let server = server_with_hook(&[], "reference-transaction", hook);
    let id = accepted(server.post("extract", file("file", "a.xlsx", book(2))));
    assert_one_commit(&server, &id);
    assert!(server.repo.join("died").exists());
}

#[test]
fn a_job_that_pushed_before_its_server_died_succeeds_though_its_input_is_gone() {
    let origin = Stub::new(|before, _, stream| match before {
        0 => reply(stream, "200 OK", &book(2)),
        _ => reply(stream, "404 Not Found", b""),
    });
    let loopback = [("ALLOWED_FETCH_HOSTS", "127.0.0.1")];
    let mut server = server_with_hook(&loopback, "post-receive", HOLD);
    let id = accepted(server.post_json("extract", json!({ "file_url": origin.url })));
    await_push(&server);
    server.restart();
    fs::remove_file(server.repo.join("pushed")).unwrap();
    assert_one_commit(&server, &id);
}

#[test]
fn a_push_that_is_rejected_fails_with_the_remotes_words() {
    let server = server_with_hook(
        &[],
        "pre-receive",
        "echo 'main is a protected branch'; exit 1",
    );
    let extract = |book| server.failure("extract", file("file", "a.xlsx", book));
    assert_has(&extract(book(2)), "main is a protected branch");
    fs::remove_file(server.repo.join("hooks/pre-receive")).unwrap();
    git(&server.repo, &["config", "receive.maxInputSize", "100000"]);
    assert_has(&extract(padded(book(2), 200_000)), "maximum allowed size");
    server.run("extract", file("file", "a.xlsx", book(2)));
    assert_eq!(git(&server.repo, &["rev-list", "--count", "HEAD"]), "2");
}

#[test]
fn a_remote_that_is_down_is_tried_until_the_deadline() {
    let remote = Stub::new(|_, _, stream| reply(stream, "503 Service Unavailable", b""));
    let url = format!("{}/repo.git", remote.url);
    let server = Server::with(&[
        ("SNAPSHOT_REPO_URL", &url),
        ("EXTRACTION_TIMEOUT_SECONDS", "8"),
    ]);
    assert_has(
        &server.failure("extract", file("file", "a.xlsx", book(1))),
        "Snapshot Repo",
    );
    assert!(remote.heard().len() > 1);
    assert_refused(server.get("snapshots/workbooks", &[]), 502, "Snapshot Repo");
}

#[test]
fn a_remote_that_hangs_is_given_up_and_a_lookup_answers_202() {
    let remote = Stub::new(|_, _, stream| stall(stream));
    let server = Server::with(&[
        ("SNAPSHOT_REPO_URL", &format!("{}/repo.git", remote.url)),
        ("EXTRACTION_TIMEOUT_SECONDS", "4"),
        ("LOOKUP_WAIT_SECONDS", "1"),
    ]);
    let request = server.request(reqwest::Method::GET, "snapshots/download?path=a/latest");
    let response = request.send().unwrap();
    assert!(response.headers().contains_key("retry-after"));
    assert_eq!(server.ended(&accepted(response))["status"], "failed");
}
