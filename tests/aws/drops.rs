//! Workbooks put in the drop bucket.

use reqwest::Method;
use serde_json::{Value, json};

use crate::deployment;
use crate::stack::Stack;
use crate::support::*;

/// Returns the object's version.
fn put(stack: &Stack, bucket: &str, key: &str, bytes: Vec<u8>) -> String {
    let request = stack.aws("s3", Method::PUT, &format!("{bucket}/{key}"));
    let response = request
        .body(bytes)
        .send()
        .unwrap()
        .error_for_status()
        .unwrap();
    response.headers()["x-amz-version-id"]
        .to_str()
        .unwrap()
        .to_owned()
}

/// Waits for `count` outcomes below a prefix, and gives each with its key.
fn outcomes(stack: &Stack, prefix: &str, count: usize) -> Vec<(String, Value)> {
    let bucket = stack.resource("DropBucket");
    let keys = eventually("the outcomes", || {
        let query = [
            ("list-type", "2"),
            ("prefix", &format!("outcomes/{prefix}")),
        ];
        let listing = stack
            .aws("s3", Method::GET, bucket)
            .query(&query)
            .send()
            .unwrap();
        let listing = listing.text().unwrap();
        let key = |rest: &str| rest.split('<').next().unwrap().to_owned();
        let keys: Vec<_> = listing.split("<Key>").skip(1).map(key).collect();
        (keys.len() >= count).then_some(keys)
    });
    let read = |key: String| {
        let object = stack
            .aws("s3", Method::GET, &format!("{bucket}/{key}"))
            .send();
        (key, body(object.unwrap(), 200))
    };
    keys.into_iter().map(read).collect()
}

#[test]
fn a_dropped_workbook_is_committed_and_its_lock_file_is_not() {
    let stack = deployment();
    let bucket = stack.resource("DropBucket");
    put(
        stack,
        bucket,
        "drop/Q3 plans/~$Prévu a%2Bb.xlsx",
        b"locked".into(),
    );
    put(
        stack,
        bucket,
        "drop/Q3 plans/Prévu a%2Bb.xlsx",
        budget("Planning", "2026-02-03", &[]),
    );
    let [(key, job)] = &outcomes(stack, "Q3 plans/", 1)[..] else {
        panic!("the lock file has an outcome");
    };
    assert!(key.starts_with("outcomes/Q3 plans/Prévu a+b.xlsx.") && key.ends_with(".success.json"));
    assert_has(
        text(&job["result"]["snapshot_path"]),
        "default/Q3 plans/Prévu a+b.xlsx/snapshots/",
    );
    assert_eq!(
        commits_of(&stack.repo, text(&job["job_id"])),
        [text(&job["result"]["commit_sha"])]
    );
    let made = git(
        &stack.repo,
        &[
            "show",
            "--no-patch",
            "--format=%an, %as",
            text(&job["result"]["commit_sha"]),
        ],
    );
    assert_eq!(made, "Planning (as the file says), 2026-02-03");
    assert!(!stack.log().contains("~$") && !stack.log().contains("success.json"));
}

#[test]
fn a_drop_that_fails_says_why_beside_it() {
    let stack = deployment();
    for (name, bytes, words) in [
        ("bad/empty.xlsx", Vec::new(), "empty"),
        ("bad/.git/a.xlsx", book(1), "belongs to git"),
        ("bad/huge.xlsx", vec![0; 16_000_001], "MAX_UPLOAD_BYTES"),
    ] {
        put(
            stack,
            stack.resource("DropBucket"),
            &format!("drop/{name}"),
            bytes,
        );
        let (key, job) = &outcomes(stack, name, 1)[0];
        assert!(key.ends_with(".failed.json"));
        assert_has(text(&job["error"]), words);
    }
}

#[test]
fn events_that_repeat_or_come_late_never_move_latest_back() {
    let stack = deployment();
    // A bucket that sends no events, so that the test can send them in its own order.
    let versioned = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
    stack.aws("s3", Method::PUT, "quiet").send().unwrap();
    stack
        .aws("s3", Method::PUT, "quiet?versioning")
        .body(versioned)
        .send()
        .unwrap();
    let [first, second] = [(61, "FF"), (62, "0100")].map(|(price, sequencer)| {
        let version = put(stack, "quiet", "drop/late.xlsx", book(price));
        let object = json!({ "key": "drop/late.xlsx", "size": 1, "versionId": version, "sequencer": sequencer });
        json!({ "Records": [{ "s3": { "bucket": { "name": "quiet" }, "object": object } }] })
    });
    for event in [&second, &second, &first, &second, &first] {
        stack.invoke("DropFunction", event.clone());
    }
    assert_eq!(outcomes(stack, "late.xlsx", 2).len(), 2);
    assert_eq!(
        git(
            &stack.repo,
            &["rev-list", "--count", "HEAD", "--", "default/late.xlsx"]
        ),
        "2"
    );
    let listed = body(
        stack.get("snapshots/versions", &[("workbook", "default/late.xlsx")]),
        200,
    );
    assert_has(
        text(&listed["versions"][0]["snapshot_path"]),
        &xldiff_snapshot::sha256(&book(61)),
    );
    let values = "HEAD:default/late.xlsx/latest/sheets/01.Model.values_hardcoded.txt";
    assert_has(&git(&stack.repo, &["show", values]), "B1\t62");
}
