//! The diff driver, `log`, `blame` and `review`, with real git and git-lfs.

use std::fs;

use serde_json::Value;

use crate::support::{Desk, V1, V2, orders};

const MODEL: &str = "plans/Q3 model.xlsx";

fn commit(desk: &Desk, subject: &str) {
    desk.git(&["add", "--all", "--", ".", ":!.home"]);
    desk.git(&["commit", "--quiet", "--message", subject]);
}

/// The two versions of the model, as two commits.
fn repo(with_lfs: bool) -> Desk {
    let desk = Desk::new();
    desk.git(&["init", "--quiet", "--initial-branch=main"]);
    if with_lfs {
        desk.git(&["lfs", "install", "--local"]);
        desk.git(&["lfs", "track", "*.xlsx"]);
    }
    for (version, subject) in [(V1, "Add the model"), (V2, "Raise the tax rate")] {
        desk.write(MODEL, fs::read(version).unwrap());
        commit(&desk, subject);
    }
    desk
}

#[test]
fn git_shows_what_changed_in_a_workbook_until_the_driver_is_removed() {
    for with_lfs in [false, true] {
        let desk = repo(with_lfs);
        desk.write(".git/info/attributes", "*.txt text\n");
        let plain = desk.git(&["diff", "HEAD~1"]);
        for _ in 0..2 {
            assert_eq!(desk.run(&["git", "install"]).status, 0);
        }
        assert!(
            desk.git(&["diff", "HEAD~1"])
                .contains("5 edits, 1 flagged.")
        );
        assert!(
            desk.git(&["show", "--ext-diff"])
                .contains("5 edits, 1 flagged.")
        );
        for command in [&["show"][..], &["log", "-p"]] {
            assert!(desk.git(command).contains("+  B3\t0.27\n"), "{command:?}");
        }
        assert_eq!(desk.run(&["git", "uninstall"]).status, 0);
        assert_eq!(desk.git(&["diff", "HEAD~1"]), plain);
        assert_eq!(
            fs::read_to_string(desk.path(".git/info/attributes")).unwrap(),
            "*.txt text\n"
        );
    }
}

#[test]
fn added_deleted_renamed_and_unreadable_workbooks_do_not_stop_git() {
    let desk = repo(false);
    desk.run(&["git", "install"]);
    desk.git(&["mv", MODEL, "renamed.XLSX"]);
    desk.book("-new.xlsx", &[("Orders", &orders(3))]);
    desk.write("broken.xlsx", "a,b\n1,2\n");
    commit(&desk, "Rearrange");
    let (forward, back) = (
        desk.git(&["diff", "HEAD~1", "HEAD"]),
        desk.git(&["diff", "HEAD", "HEAD~1"]),
    );
    for said in [
        "-new.xlsx (added)",
        "sheet  added",
        "cannot be compared",
        "renamed.XLSX (renamed)\nNo changes.",
    ] {
        assert!(forward.contains(said), "{said} is not in {forward}");
    }
    assert!(back.contains("-new.xlsx (deleted)") && desk.git(&["show"]).contains("not a workbook"));
}

#[test]
fn compare_takes_a_workbook_from_a_commit() {
    for with_lfs in [false, true] {
        let desk = repo(with_lfs);
        assert!(
            desk.run(&["compare", &format!("HEAD~1:{MODEL}"), MODEL])
                .out
                .contains("5 edits")
        );
        assert!(
            desk.run(&["compare", "HEAD~7:none.xlsx", MODEL])
                .err
                .contains("neither a file")
        );
    }
}

/// The subject, place and new content of each change to a cell.
fn blamed(desk: &Desk, args: &[&str]) -> Vec<String> {
    let blame = desk
        .run(&[&["blame", "--format", "json"], args].concat())
        .json();
    let brief = |change: &Value| {
        ["subject", "cell", "new"]
            .map(|key| change[key].as_str().unwrap())
            .join(": ")
    };
    blame["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

fn assert_history(desk: &Desk, workbook: &[&str]) {
    let log = desk.run(&[&["log"], workbook].concat()).out;
    assert!(
        log.contains("Finance  Raise the tax rate\n    5 edits: ")
            && log.ends_with("Add the model\n    first version\n"),
        "{log}"
    );
    let blame = |cell| blamed(desk, &[workbook, &[cell]].concat());
    assert_eq!(
        blame("'Key Assumptions'!B3"),
        [
            "Raise the tax rate: 'Key Assumptions'!B3: 0.27",
            "Add the model: Inputs!B3: 0.25"
        ]
    );
    assert_eq!(
        blame("Model!D41"),
        ["Add the model: Model!C40: =C39*Inputs!$B$3"]
    );
    assert_eq!(
        blame("Model!A31"),
        ["Raise the tax rate: Model!A31: Freight"]
    );
}

#[test]
fn log_and_blame_follow_a_cell_through_inserts_and_renames() {
    let desk = repo(false);
    desk.git(&["mv", MODEL, "model.xlsx"]);
    commit(&desk, "Move it");
    assert_history(&desk, &["model.xlsx"]);
    assert_eq!(
        desk.run(&["log", "model.xlsx", "-n", "1"])
            .out
            .lines()
            .last(),
        Some("    no changes")
    );
}

#[cfg(feature = "server")]
#[test]
fn log_and_blame_work_on_a_snapshot_repo() {
    let desk = Desk::new();
    for (file, subject, date) in [
        (V2, "Raise the tax rate", "2025-02-01T00:00:00Z"),
        (V1, "Add the model", "2025-01-01T00:00:00Z"),
    ] {
        let origin = [
            "--origin-path",
            MODEL,
            "--origin-commit-message",
            subject,
            "--origin-committed-at",
            date,
        ];
        let ran = desk.run(
            &[
                &[
                    "extract",
                    file,
                    "--repo",
                    "snapshots.git",
                    "--origin-author",
                    "Finance <finance@example.com>",
                ],
                &origin[..],
            ]
            .concat(),
        );
        assert_eq!(ran.status, 0, "{}", ran.err);
    }
    assert_history(&desk, &["--repo", "snapshots.git", "Q3 model.xlsx"]);
    assert_history(
        &desk,
        &[
            "--repo",
            &format!("file://{}", desk.path("snapshots.git").display()),
            &format!("default/{MODEL}"),
        ],
    );
}

#[test]
fn review_covers_each_changed_workbook_and_fails_on_what_it_is_told() {
    let desk = repo(true);
    desk.book("new *one*.xlsx", &[("Orders", &orders(3))]);
    desk.write("~$lock.xlsx", "owner");
    commit(&desk, "Add orders");
    let review = desk.run(&["review", "HEAD~2..HEAD"]);
    assert_eq!(review.status, 0, "{}", review.err);
    for said in [
        "2 workbooks changed.",
        r"### new \*one\*.xlsx (added)",
        "**5 edits, 1 flagged.",
        "`0.25` → `0.27`",
    ] {
        assert!(review.out.contains(said), "{said} is not in {}", review.out);
    }
    let status = |fail_on| {
        desk.run(&["review", "HEAD~2..HEAD", "--fail-on", fail_on])
            .status
    };
    assert_eq!(
        [
            "vba,new_macro",
            "vba,formula_overwritten",
            "row",
            "any",
            "nonsense"
        ]
        .map(status),
        [0, 1, 1, 1, 2]
    );
}

#[test]
fn a_long_review_is_cut_to_fit_a_comment() {
    let desk = repo(false);
    // Edits on different sheets cannot be summarised as one.
    for factor in [1, 2] {
        let sheets = Vec::from_iter(
            (1..400).map(|n| [format!("S{n}"), format!("Item {n} | {}", n * factor)]),
        );
        desk.book(
            "prices.xlsx",
            &Vec::from_iter(sheets.iter().map(|[name, rows]| (&**name, &**rows))),
        );
        commit(&desk, "Prices");
    }
    let review = desk
        .run(&["review", "HEAD~1..HEAD", "--max-bytes", "3000"])
        .out;
    assert!(
        review.len() <= 3000
            && review.contains("**399 edits.**")
            && review.contains("more not shown"),
        "{review}"
    );
}

#[test]
fn review_joins_a_workbook_that_was_moved_and_edited_and_reads_the_work_tree() {
    let desk = repo(false);
    fs::remove_file(desk.path(MODEL)).unwrap();
    desk.book("done/Q3 model.xlsx", &[("Orders", &orders(3))]);
    desk.git(&["add", "--intent-to-add", "done"]);
    let review = desk.run(&["review", "HEAD"]).out;
    let title = "1 workbook changed.\n\n### plans/Q3 model.xlsx → done/Q3 model.xlsx\n";
    assert!(
        review.contains(title) && review.contains("Orders"),
        "{review}"
    );
}
