//! What release 0.1.0 stored and printed, as `scripts/pin_release.py` recorded it. Every later build
//! must open what it stored, and give every field of its JSON with the same value.

use std::fs;

use serde_json::Value;

use crate::pinned::{RELEASE, lost_fields};
use crate::support::{Desk, Ran, V1, V2};

/// A value that the release had wrong. The pinned files themselves never change.
struct Correction {
    /// Its name in `commands.txt`.
    command: &'static str,
    /// A JSON pointer. Whatever is below it may differ too.
    field: &'static str,
    why: &'static str,
}

const CORRECTIONS: &[Correction] = &[];

/// A folder with the fixtures and the release's Snapshot Repo.
fn desk() -> Desk {
    let desk = Desk::new();
    for name in ["model-v1.xlsx", "model-v2.xlsx", "contract.yaml"] {
        desk.write(name, fs::read(format!("{RELEASE}/../{name}")).unwrap());
    }
    let bundle = format!("{RELEASE}/snapshots.bundle");
    desk.git(&["clone", "--quiet", "--bare", &bundle, "snapshots.git"]);
    desk
}

/// Each command's name and words.
fn commands() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../../fixtures/release-0.1.0/commands.txt").lines();
    lines.map(|line| line.split_once(": ").unwrap())
}

fn run(desk: &Desk, line: &str) -> Ran {
    desk.run(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn every_released_field_is_still_there_with_its_value() {
    let desk = desk();
    let mut faults = Vec::new();
    for (name, line) in commands() {
        let pinned = fs::read(format!("{RELEASE}/json/{name}.json")).unwrap();
        let pinned: Value = serde_json::from_slice(&pinned).unwrap();
        let ran = run(&desk, &format!("{line} --format=json"));
        assert_eq!(ran.status, pinned["exit_status"], "{name}: {}", ran.err);
        let mut lost = lost_fields(&pinned["printed"], &ran.json());
        for Correction { field, why, .. } in CORRECTIONS.iter().filter(|it| it.command == name) {
            let count = lost.len();
            lost.retain(|fault| !fault.starts_with(field));
            assert!(lost.len() < count, "{name} {field} is as released: {why}");
        }
        faults.extend(lost.iter().map(|fault| format!("{name} {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Text is for people, so it may be reworded. These snapshots show how.
#[test]
fn the_text_of_each_command_changes_only_on_purpose() {
    let desk = desk();
    let other_formats = [
        (
            "compare-markdown",
            "compare model-v1.xlsx model-v2.xlsx --format=markdown",
        ),
        (
            "trace-mermaid",
            "trace model-v2.xlsx Model!D41 --depth=2 --format=mermaid",
        ),
    ];
    for (name, line) in commands().chain(other_formats) {
        let ran = run(&desk, line);
        insta::assert_snapshot!(name, ran.out);
    }
}

#[test]
fn the_releases_snapshots_open_whole() {
    let desk = Desk::new();
    let [old, new] = ["model-v1.zip", "model-v2.tar.gz"].map(|name| format!("{RELEASE}/{name}"));
    for (snapshot, workbook) in [(&old, V1), (&new, V2)] {
        let ran = desk.run(&["compare", snapshot, workbook]);
        assert_eq!((ran.status, &*ran.err), (0, ""), "{}", ran.out);
    }
    assert_eq!(
        desk.edits_between(&old, &new, &[]),
        desk.edits_between(V1, V2, &[])
    );
}

#[cfg(feature = "server")]
#[test]
fn the_releases_snapshot_repo_takes_another_version() {
    let desk = desk();
    let ran = run(
        &desk,
        "extract model-v1.xlsx --repo=snapshots.git --origin-path=model.xlsx -m Undo",
    );
    assert_eq!(ran.status, 0, "{}", ran.err);
    let log = run(&desk, "log model.xlsx --repo=snapshots.git --format=json").json();
    let versions = log["versions"].as_array().unwrap();
    let subjects: Vec<&Value> = versions.iter().map(|it| &it["subject"]).collect();
    assert_eq!(subjects, ["Undo", "Raise the tax rate", "Add the model"]);
    assert_eq!(versions[0]["summary"]["sheets_renamed"], 1);
}
