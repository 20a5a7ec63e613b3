//! The data directory that each release left when it was killed, with jobs of every kind in it.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::Server;
use crate::pinned::{RELEASES, lost_fields};
use crate::support::*;

/// The jobs would long since have expired.
const KEEP_THE_JOBS: &str = "UPDATE jobs SET expires_at = 32503680000000,
    record = json_set(record, '$.expires_at', '3000-01-01T00:00:00Z')";

fn server_on_the_data_of(release: &str) -> Server {
    let mut server = Server::start();
    server.kill();
    let home = server.path("");
    fs::remove_dir_all(server.path("data")).unwrap();
    let data = format!("{release}/data.tar.gz");
    output(Command::new("tar").args(["xzf", &data]).current_dir(&home));
    let bundle = format!("{release}/snapshots.bundle");
    git(
        &home,
        &["clone", "--quiet", "--bare", &bundle, "data/snapshots.git"],
    );
    server.sql(KEEP_THE_JOBS);
    server.restart();
    server
}

/// What shows that a job's stored options were obeyed. The command line's pins cover the rest.
fn fields_that_follow_the_options(kind: &str) -> &'static [&'static str] {
    match kind {
        "flatten" => &["/manifest/include_evaluated", "/manifest/original_sha256"],
        "compare" => &["/summary/edits_by_category", "/summary/ignored"],
        "trace" => &["/edges", "/complete"],
        "check" => &["/passed", "/in_baseline"],
        "audit" => &["/file_bytes"],
        "describe" => &["/sheets/0/name"],
        "log" => &["/versions"],
        "blame" => &["/changes"],
        "extract" => &["/manifest/origin"],
        "calc" => &["/cells"],
        "sensitivity" => &["/outputs/0/cell"],
        "reconcile" => &["/results/outputs/0/cell"],
        "grid" => &[],
        "merge" => &["/summary"],
        "compact" => &["/written"],
        "mask" => &["/labels_kept"],
        _ => panic!("the release had no job {kind}"),
    }
}

#[test]
fn the_releases_finished_jobs_are_read_and_its_unfinished_ones_run_to_the_end() {
    RELEASES.into_iter().for_each(jobs_are_read_and_run);
}

fn jobs_are_read_and_run(release: &str) {
    let server = server_on_the_data_of(release);
    let jobs = fs::read(format!("{release}/jobs.json")).unwrap();
    let jobs: Value = serde_json::from_slice(&jobs).unwrap();

    for (kind, id) in jobs["finished"].as_object().unwrap() {
        let released = server.result_of(text(id));
        let now = server.result_of(text(&jobs["queued"][kind]));
        for (field, value) in released.as_object().unwrap() {
            assert!(now.get(field).is_some(), "{kind} has lost {field}");
            if field.ends_with("_url") {
                assert!(!server.fetch(value).is_empty(), "{kind} {field}");
                let file_name = |link| text(link).rsplit('/').next();
                assert_eq!(file_name(value), file_name(&now[field]));
            }
        }
        for field in fields_that_follow_the_options(kind) {
            let [released, now] = [&released, &now].map(|it| it.pointer(field).expect(field));
            assert_eq!(lost_fields(released, now), [""; 0], "{kind} {field}");
        }
    }
    let compared = server.result_of(text(&jobs["queued"]["compare"]));
    assert!(compared.get("diff_unified").is_none());
    let released = server.result_of(text(&jobs["finished"]["compare"]));
    assert_eq!(compared["breaches"], released["breaches"]);

    let failed = server.poll(text(&jobs["failed"]));
    assert_eq!(failed["error_code"], "invalid_input");
    let lookups = ["workbooks", "versions", "download"].map(|kind| &jobs["queued"][kind]);
    for id in jobs["running"].as_array().unwrap().iter().chain(lookups) {
        server.result_of(text(id));
    }
}
