//! A job that waits for a neighbour holds no worker, and those that wait for one branch share a push.

use std::fs;

use crate::Server;
use crate::support::*;

const ONE_WORKER: (&str, &str) = ("WORKER_CONCURRENCY", "1");

#[test]
fn jobs_run_while_the_snapshot_repo_is_down() {
    let remote = Stub::new(|_, _, stream| reply(stream, "503 Service Unavailable", b""));
    let url = format!("{}/repo.git", remote.url);
    assert_extracts_hold_no_worker(&Server::with(&[ONE_WORKER, ("SNAPSHOT_REPO_URL", &url)]));
}

#[test]
fn jobs_run_while_callbacks_go_unanswered() {
    let callbacks = [
        ONE_WORKER,
        ("CALLBACKS_ENABLED", "true"),
        ("ALLOWED_FETCH_HOSTS", "127.0.0.1"),
    ];
    assert_callbacks_hold_no_worker(&Server::with(&callbacks));
}

#[test]
fn extracts_share_a_push_and_a_refused_one_fails_alone() {
    let server = Server::with(&[ONE_WORKER]);
    server.run("extract", file("file", "first.xlsx", book(0)));
    let hook = r#"read -r old new ref
        git rev-list --count $old..$new >> pushes
        while [ -e hold ]; do sleep 0.1; done
        if git ls-tree -r $new | grep -q secret.xlsx; then echo 'no secrets here'; exit 1; fi"#;
    script(&server.repo.join("hooks/pre-receive"), hook);
    let pushes = || fs::read_to_string(server.repo.join("pushes")).ok();
    let behind_a_held_push = |names: &[&str]| {
        fs::write(server.repo.join("hold"), "").unwrap();
        let _ = fs::remove_file(server.repo.join("pushes"));
        server.post("extract", file("file", "held.xlsx", book(1)));
        eventually("the first push", pushes);
        let ids = extracts_that_wait(&server, names);
        fs::remove_file(server.repo.join("hold")).unwrap();
        ids
    };

    for id in behind_a_held_push(&["a.xlsx", "b.xlsx", "a.xlsx", "c.xlsx"]) {
        let commit = server.result_of(&id)["commit_sha"].take();
        assert_eq!(commits_of(&server.repo, &id), [text(&commit)]);
    }
    assert_eq!(pushes().unwrap(), "1\n4\n");

    let ids = behind_a_held_push(&["d.xlsx", "secret.xlsx", "e.xlsx"]);
    assert_has(text(&server.ended(&ids[1])["error"]), "no secrets here");
    server.result_of(&ids[0]);
    server.result_of(&ids[2]);
    git(&server.repo, &["fsck", "--strict"]);
}

#[test]
fn a_caller_that_prefers_to_wait_gets_the_finished_job_at_its_first_asking() {
    let server = Server::start();
    let id = accepted(server.post("edit", file("file", "a.xlsx", book(1)).text("set", "H1=5")));
    let asking = server.request(reqwest::Method::GET, &format!("jobs/{id}"));
    let job = body(
        asking
            .header("Prefer", "respond-async, wait=20")
            .send()
            .unwrap(),
        200,
    );
    assert_eq!(job["result"]["written"], true, "{job:#}");
}
