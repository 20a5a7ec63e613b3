//! What each release stored and printed, as `scripts/pin_release.py` recorded it. Every later build
//! must open what it stored, and give every field of its JSON with the same value.

use std::fs;

use serde_json::Value;

use crate::pinned::{RELEASES, lost_fields};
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

/// A folder with the fixtures, and with the release's Snapshot Repo and other files.
fn desk(release: &str) -> Desk {
    let desk = Desk::new();
    for name in ["model-v1.xlsx", "model-v2.xlsx", "contract.yaml"] {
        let content = fs::read(format!("{release}/../{name}")).unwrap();
        desk.write(name, &content);
        desk.write(&format!("team/{name}"), content);
    }
    let files = format!("{release}/files");
    if fs::exists(&files).unwrap() {
        for (name, content) in desk.files(&files) {
            desk.write(&name, content);
        }
    }
    let bundle = format!("{release}/snapshots.bundle");
    desk.git(&["clone", "--quiet", "--bare", &bundle, "snapshots.git"]);
    desk
}

/// Each command's name and words.
fn commands(release: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let text = fs::read_to_string(format!("{release}/commands.txt")).unwrap();
    let lines = text.leak().lines();
    lines.map(|line| line.split_once(": ").unwrap())
}

fn run(desk: &Desk, line: &str) -> Ran {
    desk.run(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn every_released_field_is_still_there_with_its_value() {
    let mut faults = Vec::new();
    let desks = RELEASES.map(|release| (release, desk(release)));
    let all = desks
        .iter()
        .flat_map(|it| commands(it.0).map(move |command| (it, command)));
    for ((release, desk), (name, line)) in all {
        let pinned = fs::read(format!("{release}/json/{name}.json")).unwrap();
        let pinned: Value = serde_json::from_slice(&pinned).unwrap();
        let ran = run(desk, &format!("{line} --format=json"));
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
    let desk = desk(RELEASES[0]);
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
    for (name, line) in commands(RELEASES[0]).chain(other_formats) {
        let ran = run(&desk, line);
        insta::assert_snapshot!(name, ran.out);
    }
}

#[test]
fn the_releases_snapshots_open_whole() {
    RELEASES.into_iter().for_each(snapshots_open_whole);
}

fn snapshots_open_whole(release: &str) {
    let desk = Desk::new();
    let [old, new] = ["model-v1.zip", "model-v2.tar.gz"].map(|name| format!("{release}/{name}"));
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
fn the_releases_snapshot_repos_take_another_version() {
    RELEASES.into_iter().for_each(repo_takes_another_version);
}

#[cfg(feature = "server")]
fn repo_takes_another_version(release: &str) {
    let desk = desk(release);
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

#[test]
fn a_released_map_of_a_mask_still_leads_back() {
    let desk = desk(RELEASES[1]);
    desk.write("answer.txt", "See SheetX2, under TextX10.");
    let ran = run(&desk, "mask --reverse=map.json answer.txt");
    assert_eq!(ran.out, "See Model, under Apr 2026.", "{}", ran.err);
}
