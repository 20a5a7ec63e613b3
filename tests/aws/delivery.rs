//! What SQS, Lambda and DynamoDB may do to a job.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::deployment;
use crate::stack::Stack;
use crate::support::*;

/// Rewrites a job's item in DynamoDB, and stores it under the id that it then has.
fn rewrite(stack: &Stack, id: &str, change: impl FnOnce(&mut Value)) {
    let table = stack.resource("JobTable");
    let key = json!({ "TableName": table, "Key": { "id": { "S": id } } });
    let mut item = stack.call("dynamodb", "DynamoDB_20120810.GetItem", key)["Item"].take();
    let mut record: Value = serde_json::from_str(text(&item["record"]["S"])).unwrap();
    let expiry: jiff::Timestamp = text(&record["expires_at"]).parse().unwrap();
    assert_eq!(
        item["expires_at"]["N"],
        expiry.as_second().to_string(),
        "the TTL attribute"
    );
    change(&mut record);
    item["id"]["S"] = record["id"].clone();
    item["record"]["S"] = record.to_string().into();
    stack.call(
        "dynamodb",
        "DynamoDB_20120810.PutItem",
        json!({ "TableName": table, "Item": item }),
    );
}

/// Serves a workbook, but not before it is released.
fn held_origin() -> (Stub, Arc<AtomicBool>) {
    let released = Arc::new(AtomicBool::new(false));
    let gate = released.clone();
    let origin = Stub::new(move |_, _, stream| {
        eventually("the release", || gate.load(Ordering::SeqCst).then_some(()));
        reply(stream, "200 OK", &book(50));
    });
    (origin, released)
}

#[test]
fn a_message_delivered_twice_is_one_commit() {
    let stack = deployment();
    let (origin, released) = held_origin();
    let id = accepted(stack.post_json(
        "extract",
        json!({ "file_url": origin.url, "origin_path": "twice.xlsx" }),
    ));
    let deliver = || stack.invoke("WorkerFunction", json!({ "Records": [{ "body": id }] }));
    eventually("the worker", || origin.heard().pop());
    deliver();
    released.store(true, Ordering::SeqCst);
    let result = stack.result_of(&id);
    deliver();
    assert_eq!(origin.heard().len(), 1);
    assert_eq!(commits_of(&stack.repo, &id), [text(&result["commit_sha"])]);
}

#[test]
fn a_worker_killed_after_its_push_is_replaced_and_the_job_has_one_commit() {
    let stack = Stack::with(&[]);
    stack.run("extract", file("file", "first.xlsx", book(1)));
    // The hook names the worker that is pushing, which is among its ancestors, and waits.
    let hook = r#"id=$$
        until grep -q xldiff-worker /proc/$id/cmdline; do id=$(awk '/^PPid/ { print $2 }' /proc/$id/status); done
        echo $id > id && mv id worker
        while [ -e worker ]; do sleep 0.1; done"#;
    script(&stack.repo.join("hooks/post-receive"), hook);
    let id = accepted(stack.post("extract", file("file", "second.xlsx", book(2))));
    let named = stack.repo.join("worker");
    signal(
        "KILL",
        eventually("the push", || fs::read_to_string(&named).ok()).trim(),
    );
    fs::remove_file(named).unwrap();
    let result = stack.result_of(&id);
    assert_eq!(commits_of(&stack.repo, &id), [text(&result["commit_sha"])]);
    rewrite(&stack, &id, |record| assert_eq!(record["attempts"], 2));
}

#[test]
fn an_expired_job_is_a_404_though_its_item_is_still_there() {
    let stack = deployment();
    let id = accepted(stack.post("flatten", file("file", "a.xlsx", book(51))));
    stack.result_of(&id);
    rewrite(stack, &id, |record| {
        record["expires_at"] = json!(jiff::Timestamp::now())
    });
    assert_refused(stack.get(&format!("jobs/{id}"), &[]), 404, "expired");
}

#[test]
fn a_job_in_the_dead_letter_queue_fails() {
    let stack = deployment();
    let model = accepted(stack.post("flatten", file("file", "a.xlsx", book(52))));
    stack.result_of(&model);
    let stuck = "6f1c1b1e-5a0e-4c55-9d57-00000000dead";
    rewrite(stack, &model, |record| {
        record["id"] = stuck.into();
        record["status"] = "queued".into();
    });
    stack.send_message("DeadLetterQueue", stuck);
    assert_has(
        text(&stack.ended(stuck)["error"]),
        "no worker could take this job",
    );
}

#[test]
fn a_download_is_a_redirect_and_is_made_again_when_its_zip_is_gone() {
    let stack = deployment();
    let result = stack.run("extract", file("file", "redirected.xlsx", book(53)));
    let download = || {
        stack.get(
            "snapshots/download",
            &[("path", text(&result["snapshot_path"]))],
        )
    };
    let link = download().url().clone();
    assert_has(link.query().unwrap(), "X-Amz-Signature");
    let deleted = stack
        .aws("s3", reqwest::Method::DELETE, &link.path()[1..])
        .send();
    assert_eq!(deleted.unwrap().status(), 204);
    assert_eq!(
        unzip(&download().bytes().unwrap())["original/workbook.xlsx"],
        book(53)
    );
}

#[test]
fn an_upload_link_is_signed_for_one_length() {
    let upload = body(
        deployment().post_json("uploads", json!({ "size_bytes": 10 })),
        201,
    );
    assert_has(
        text(&upload["upload_url"]),
        "X-Amz-SignedHeaders=content-length%3Bhost&",
    );
}

#[test]
fn the_audit_log_names_the_sender() {
    let stack = deployment();
    let id = accepted(stack.post("flatten", file("file", "a.xlsx", book(54))));
    let log = stack.log();
    let mut lines = log.lines().filter(|line| line.contains(&id));
    assert!(
        lines.any(|line| line.contains(r#""uploader_ip":"127.0.0.1""#)),
        "{log}"
    );
}

#[test]
fn a_worker_with_no_home_pushes_with_the_ssh_key_in_its_secret() {
    let folder = tempfile::tempdir().unwrap();
    git(folder.path(), &["init", "--quiet", "--bare", "repo"]);
    let host = GitHost::in_folder(folder.path());
    let [key, hosts] =
        ["id", "known_hosts"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    let stack = Stack::with(&[
        ("SNAPSHOT_REPO_URL", &format!("ssh://git@{}/repo", host.ssh)),
        // As when it was pasted on Windows.
        ("SNAPSHOT_REPO_SSH_KEY", &key.trim().replace('\n', "\r\n")),
        ("SNAPSHOT_REPO_KNOWN_HOSTS", &hosts),
    ]);
    let result = stack.run("extract", file("file", "a.xlsx", book(55)));
    assert_eq!(
        result["commit_sha"],
        git(&folder.path().join("repo"), &["rev-parse", "HEAD"])
    );
}

#[test]
fn waiting_for_git_or_for_a_callback_holds_no_worker() {
    let remote = Stub::new(|_, _, stream| reply(stream, "503 Service Unavailable", b""));
    let url = format!("{}/repo.git", remote.url);
    let own = [("WORKER_CONCURRENCY", "2"), ("SNAPSHOT_REPO_URL", &url)];
    let stack = Stack::with(&[crate::suite::SETTINGS, &own].concat());
    assert_extracts_hold_no_worker(&stack);
    assert_callbacks_hold_no_worker(&stack);
}

#[test]
fn a_backlog_of_commits_shares_a_push_past_lambdas_ten_messages() {
    let stack = Stack::with(&[("JOB_LEASE_SECONDS", "120")]);
    stack.run("extract", file("file", "first.xlsx", book(0)));
    let hook = r#"read -r old new ref
        git rev-list --count $old..$new >> pushes
        while [ -e hold ]; do sleep 0.1; done"#;
    script(&stack.repo.join("hooks/pre-receive"), hook);
    fs::write(stack.repo.join("hold"), "").unwrap();
    let pushes = || fs::read_to_string(stack.repo.join("pushes")).unwrap_or_default();
    // Each of the commit queue's two workers is held in a push.
    for held in 1..=2 {
        stack.post("extract", file("file", "held.xlsx", book(held)));
        eventually("a held push", || {
            (pushes().lines().count() == held as usize).then_some(())
        });
    }
    let ids = extracts_that_wait(&stack, &["a.xlsx"; 32]);
    fs::remove_file(stack.repo.join("hold")).unwrap();
    for id in ids {
        stack.result_of(&id);
        assert_eq!(commits_of(&stack.repo, &id).len(), 1);
    }
    let largest = pushes().lines().map(|it| it.parse::<u32>().unwrap()).max();
    assert!(largest > Some(10), "{}", pushes());
}

#[test]
fn a_repo_that_is_down_holds_up_no_commit_to_another_and_is_tried_again() {
    let remote = Stub::new(|_, _, stream| reply(stream, "503 Service Unavailable", b""));
    let stack = Stack::with(&[("ALLOWED_REPO_PREFIXES", &remote.url)]);
    // Each of the commit queue's two workers would otherwise wait with one of these.
    let waiting = ["a.xlsx", "b.xlsx", "c.xlsx"].map(|name| {
        let form = file("file", name, book(1))
            .text("snapshot_repo_url", format!("{}/repo.git", remote.url));
        let id = accepted(stack.post("extract", form));
        eventually("its turn to commit", || {
            (stack.poll(&id)["stage"] == "committing").then_some(())
        });
        id
    });
    stack.run("extract", file("file", "d.xlsx", book(2)));
    let asked = remote.heard().len();
    eventually("another try", || {
        (remote.heard().len() > asked).then_some(())
    });
    assert!(
        waiting
            .iter()
            .all(|id| stack.poll(id)["status"] == "running")
    );
}
