//! `xldiff repo archive`

use std::fs;
use std::process::Command;

use crate::extract::{Desk, complaint, result};
use crate::support::*;

/// `model.xlsx` has a large version from each of 2021 to 2024, and `other.xlsx` one from 2020.
fn desk() -> Desk {
    let desk = Desk::new();
    let made = |year: u32| format!("--origin-committed-at={year}-06-01T00:00:00Z");
    result(&mut desk.extract(book(0), &[&made(2020), "--origin-path=other.xlsx"]));
    for year in 2021..=2024 {
        let book = padded(book(year), 100_000 + year as usize);
        result(&mut desk.extract(book, &[&made(year), "-m", &year.to_string()]));
    }
    desk
}

fn archive(desk: &Desk, args: &[&str]) -> Command {
    let mut command = xldiff(&desk.path(""));
    command.args(["repo", "archive", "--repo=repo"]).args(args);
    command
}

fn subjects(desk: &Desk, repo: &str) -> Vec<String> {
    let mut log = xldiff(&desk.path(""));
    let log = result(log.args(["log", "model.xlsx", "--format=json", "--repo", repo]));
    let versions = log["versions"].as_array().unwrap().iter();
    let readable = versions.filter(|version| version["error"].is_null());
    readable.map(|it| text(&it["subject"]).into()).collect()
}

#[test]
fn old_versions_leave_the_repo_and_all_are_in_the_archive() {
    let desk = desk();
    let before = desk.git(&["rev-parse", "HEAD"]);
    let args = ["--to=archive", "--before=2023-01-01"];
    let plan = output(archive(&desk, &args).arg("--dry-run"));
    assert_has(&plan, "      2     2  default/model.xlsx");
    assert!(!desk.path("archive").exists());
    assert_eq!(desk.git(&["rev-parse", "HEAD"]), before);

    let done = result(archive(&desk, &args).arg("--format=json"));
    let freed = done["bytes_before"].as_u64().unwrap() - done["bytes_after"].as_u64().unwrap();
    assert!(freed > 190_000, "{done}");
    assert_eq!(git(&desk.path("archive"), &["rev-parse", "HEAD"]), before);
    assert_eq!(subjects(&desk, "archive"), ["2024", "2023", "2022", "2021"]);
    assert_eq!(subjects(&desk, "repo"), ["2024", "2023"]);
    // However old, a workbook's newest version stays.
    assert_eq!(desk.git(&["rev-list", "--count", "HEAD"]), "3");
    desk.git(&[
        "cat-file",
        "-e",
        "HEAD:default/other.xlsx/latest/manifest.json",
    ]);
    desk.git(&["fsck", "--strict"]);

    assert_has(&output(&mut archive(&desk, &args)), "Nothing was changed");
    result(&mut desk.extract(book(1), &["-m", "next"]));
    assert_eq!(subjects(&desk, "repo"), ["next", "2024", "2023"]);
    let again = complaint(&mut archive(&desk, &["--to=archive", "--keep=1"]));
    assert_has(&again, "each archive needs an empty repo");
}

#[test]
fn nothing_is_dropped_unless_another_repo_holds_it() {
    let desk = desk();
    let before = desk.git(&["show-ref"]);
    let refusal = |to: &str| complaint(&mut archive(&desk, &["--keep=1", "--to", to]));

    std::os::unix::fs::symlink("repo", desk.path("alias")).unwrap();
    assert_has(&refusal("alias"), "another repo");

    git(&desk.path(""), &["init", "--bare", "lossy"]);
    let lose_an_original = "find objects -type f -size +90k | head -n 1 | xargs rm -f";
    let hook = format!("grep -q refs/tags && {lose_an_original}");
    script(&desk.path("lossy/hooks/post-receive"), &hook);
    git(
        &desk.path("lossy"),
        &["config", "receive.unpackLimit", "9999"],
    );
    assert_has(&refusal("lossy"), "nothing was dropped");
    assert_eq!(desk.git(&["show-ref"]), before);
}

#[test]
fn a_version_that_arrives_meanwhile_is_not_lost() {
    let desk = desk();
    git(&desk.path(""), &["init", "--bare", "archive"]);
    let hook = desk.path("archive/hooks/post-receive");
    let program = env!("CARGO_BIN_EXE_xldiff");
    let extract = format!("{program} extract model.xlsx -m late --repo repo --data-dir other");
    script(&hook, &format!("grep -q refs/tags && cd .. && {extract}"));
    let args = ["--to=archive", "--keep=2"];
    assert_has(&complaint(&mut archive(&desk, &args)), "run this again");

    fs::remove_file(hook).unwrap();
    output(&mut archive(&desk, &args));
    assert_eq!(subjects(&desk, "repo"), ["late", "2024"]);
    assert_eq!(subjects(&desk, "archive").len(), 5);
}
