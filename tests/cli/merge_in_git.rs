//! The merge driver and the mergetool, with real git and git-lfs.

use std::fs;

use crate::merge::{BASE, OURS, assert_holds, more_lamps};
use crate::support::{Desk, Ran};

const ORDER: &str = "plans/Q3 buyer's order.xlsx";

fn commit(desk: &Desk, rows: &str) {
    desk.book(ORDER, &[("Order", rows)]);
    desk.git(&["add", "--", ORDER]);
    desk.git(&["commit", "--quiet", "--message", "Change the order"]);
}

fn empty_repo(with_lfs: bool) -> Desk {
    let desk = Desk::new();
    desk.git(&["init", "--quiet", "--initial-branch=main"]);
    desk.git(&["config", "user.name", "Finance"]);
    desk.git(&["config", "user.email", "finance@example.com"]);
    if with_lfs {
        desk.git(&["lfs", "install", "--local"]);
        desk.git(&["lfs", "track", "*.xlsx"]);
        desk.git(&["add", ".gitattributes"]);
    }
    desk.git(&["commit", "--quiet", "--allow-empty", "--message", "Start"]);
    assert_eq!(desk.run(&["git", "install"]).status, 0);
    desk
}

/// `main` is checked out and has ours; the branch `prices` has theirs.
fn branched(desk: Desk, ours: &str, theirs: &str) -> Desk {
    desk.git(&["switch", "--quiet", "--create", "prices"]);
    commit(&desk, theirs);
    desk.git(&["switch", "--quiet", "main"]);
    commit(&desk, ours);
    desk
}

fn repo(with_lfs: bool, theirs: &str) -> Desk {
    let desk = empty_repo(with_lfs);
    commit(&desk, BASE);
    branched(desk, OURS, theirs)
}

fn mergetool(desk: &Desk, typed: &str) -> Ran {
    desk.write(".home/typed", typed);
    desk.run_with(
        "sh",
        &["-c", "git mergetool --tool=xldiff < .home/typed"],
        &[],
    )
}

#[test]
fn merge_rebase_and_cherry_pick_take_both_sides() {
    for with_lfs in [false, true] {
        for command in ["merge", "rebase", "cherry-pick"] {
            let desk = repo(with_lfs, &more_lamps(BASE));
            desk.git(&[command, "prices"]);
            assert_holds(&desk, ORDER, &more_lamps(OURS));
            assert_eq!(desk.git(&["status", "--short", "--untracked-files=no"]), "");
            let size: u32 = desk
                .git(&["cat-file", "-s", &format!("HEAD:{ORDER}")])
                .trim()
                .parse()
                .unwrap();
            assert_eq!(size < 200, with_lfs, "git-lfs stores a short pointer");
        }
    }
}

#[test]
fn so_do_revert_and_stash_pop() {
    let desk = empty_repo(false);
    for rows in [BASE, &more_lamps(BASE), &more_lamps(OURS)] {
        commit(&desk, rows);
    }
    desk.book(ORDER, &[("Order", &more_lamps(OURS).replace("s7", "s8"))]);
    desk.git(&["stash"]);
    desk.git(&["revert", "--no-edit", "HEAD~1"]);
    desk.git(&["stash", "pop"]);
    assert_holds(&desk, ORDER, &OURS.replace("s7", "s8"));
}

#[test]
fn on_a_conflict_git_stops_and_the_mergetool_asks() {
    for with_lfs in [false, true] {
        let desk = repo(with_lfs, &more_lamps(BASE).replace("140", "160"));
        let ran = desk.run_with("git", &["merge", "prices"], &[]);
        assert!(
            ran.status == 1 && ran.out.contains("Order!D4") && ran.out.contains("git mergetool"),
            "{}{}",
            ran.out,
            ran.err
        );
        assert_holds(&desk, ORDER, &more_lamps(OURS));

        assert_ne!(mergetool(&desk, "q\n").status, 0);
        let ran = mergetool(&desk, "what\nv\n1,5\nv\n155\n");
        assert!(
            ran.status == 0 && ran.err.contains("not clearly one"),
            "{}{}",
            ran.out,
            ran.err
        );
        desk.git(&["commit", "--quiet", "--no-edit"]);
        assert_holds(
            &desk,
            &format!("HEAD:{ORDER}"),
            &more_lamps(OURS).replace("150", "155"),
        );
    }
}

#[test]
fn the_mergetool_keeps_what_was_edited_by_hand() {
    let desk = repo(false, &BASE.replace("140", "160"));
    desk.run_with("git", &["merge", "prices"], &[]);
    desk.book(ORDER, &[("Order", &more_lamps(OURS))]);
    let ran = mergetool(&desk, "\nt\n");
    assert!(
        ran.status != 0 && ran.out.contains("was changed after git stopped"),
        "{}",
        ran.out
    );
    assert_holds(&desk, ORDER, &more_lamps(OURS));
}

#[test]
fn a_workbook_that_both_added_is_merged_sheet_by_sheet() {
    let desk = branched(empty_repo(false), BASE, &more_lamps(BASE));
    let ran = desk.run_with("git", &["merge", "prices"], &[]);
    assert!(
        ran.status == 1 && ran.out.contains("both have a new sheet of this name"),
        "{}{}",
        ran.out,
        ran.err
    );
    assert_eq!(mergetool(&desk, "t\n").status, 0);
    assert_holds(&desk, ORDER, &more_lamps(BASE));
}

#[test]
fn uninstall_leaves_the_settings_as_they_were() {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    for own_tool in [None, Some("meld")] {
        own_tool.inspect(|tool| drop(desk.git(&["config", "merge.tool", tool])));
        let before = fs::read_to_string(desk.path(".git/config")).unwrap();
        desk.run(&["git", "install"]);
        let tool = desk.run_with("git", &["config", "merge.tool"], &[]).out;
        assert_eq!(tool.trim(), own_tool.unwrap_or_default());
        desk.run(&["git", "uninstall"]);
        assert_eq!(
            fs::read_to_string(desk.path(".git/config")).unwrap(),
            before
        );
    }
}

#[test]
fn install_takes_back_the_merge_tool_that_broke_git_for_text_files() {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    desk.git(&["config", "merge.tool", "xldiff"]);
    desk.run(&["git", "install"]);
    assert_eq!(
        desk.run_with("git", &["config", "merge.tool"], &[]).status,
        1
    );
}
