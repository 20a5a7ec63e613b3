//! No command costs the user a file: an output is never an input, and never half a file.

use std::fs;

use crate::support::{Desk, V1, V2};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("a.xlsx", fs::read(V1).unwrap());
    desk.write("b.xlsx", fs::read(V2).unwrap());
    desk
}

#[track_caller]
fn assert_refused(desk: &Desk, line: &str, cause: &str) {
    let before = desk.files("");
    let ran = desk.run(&line.split(' ').collect::<Vec<_>>());
    assert!(before == desk.files(""), "{line} changed a file");
    assert_eq!(ran.status, 2, "{line}");
    assert!(ran.err.contains(cause), "{line}: {}", ran.err);
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let desk = desk();
    desk.write("rules.yaml", "tables: []\n");
    desk.write("password", "secret\n");
    desk.write("sub/other", "");
    fs::hard_link(desk.path("a.xlsx"), desk.path("hard.txt")).unwrap();
    desk.run(&["flatten", "a.xlsx", "-o", "a.zip"]);
    for line in [
        "compare a.xlsx b.xlsx -o a.xlsx",
        "compare a.xlsx b.xlsx -o ./sub/../b.xlsx",
        "audit a.xlsx -o hard.txt",
        "trace a.xlsx -o a.xlsx",
        "describe a.zip -o a.zip",
        "flatten a.zip -o a.zip",
        "check a.xlsx --baseline b.xlsx -o b.xlsx",
        "check a.xlsx --contract rules.yaml -o rules.yaml",
        "check a.xlsx --password-file password -o password",
        "log a.xlsx -o a.xlsx",
        "blame a.xlsx Model!A1 -o hard.txt",
    ] {
        assert_refused(&desk, line, "is the input");
    }
}

#[test]
fn an_output_may_neither_be_in_an_input_folder_nor_hold_an_input() {
    let desk = desk();
    desk.run(&["flatten", "a.xlsx", "-o", "snapshot"]);
    fs::hard_link(desk.path("snapshot/manifest.json"), desk.path("hard.json")).unwrap();
    for line in [
        "compare snapshot b.xlsx -o snapshot/manifest.json",
        "audit snapshot -o snapshot/sheets/new.txt",
        "audit snapshot -o hard.json",
        "flatten snapshot -o snapshot/new/copy",
    ] {
        assert_refused(&desk, line, "is inside the input");
    }
    let line = "flatten snapshot/original/workbook.xlsx -o snapshot";
    assert_refused(&desk, line, "holds the input");
}

#[test]
fn a_report_never_replaces_a_workbook() {
    let desk = desk();
    for line in ["audit a.xlsx -o b.xlsx", "review HEAD -o a.xlsx"] {
        assert_refused(&desk, line, "is a workbook");
    }
}

#[test]
fn a_command_that_fails_leaves_the_earlier_report() {
    let desk = desk();
    desk.write("report.txt", "earlier");
    assert_refused(&desk, "trace a.xlsx Nowhere!A1 -o report.txt", "Nowhere");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    /// `$0` in the script is the program.
    fn shell(desk: &Desk, script: &str) -> crate::support::Ran {
        desk.run_with("sh", &["-c", script, env!("CARGO_BIN_EXE_xldiff")], &[])
    }

    #[test]
    fn a_symbolic_link_to_an_input_is_refused() {
        let desk = desk();
        symlink("a.xlsx", desk.path("link.txt")).unwrap();
        assert_refused(&desk, "check a.xlsx -o link.txt", "is the input");
        assert_refused(&desk, "check link.txt -o a.xlsx", "is the input");
    }

    #[test]
    fn a_replaced_report_keeps_its_link_and_its_permissions() {
        let desk = desk();
        desk.write("private.txt", "earlier");
        let private = fs::Permissions::from_mode(0o600);
        fs::set_permissions(desk.path("private.txt"), private).unwrap();
        symlink("private.txt", desk.path("link.txt")).unwrap();
        shell(
            &desk,
            "umask 022; $0 audit a.xlsx -o link.txt; $0 audit a.xlsx -o new.txt",
        );
        let report = fs::read_to_string(desk.path("private.txt")).unwrap();
        assert_eq!(report, desk.run(&["audit", "a.xlsx"]).out);
        let mode = |name| fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!([mode("private.txt"), mode("new.txt")], [0o600, 0o644]);
        assert!(desk.path("link.txt").is_symlink());
    }

    #[test]
    fn a_replaced_archive_keeps_its_link() {
        let desk = desk();
        desk.write("kept/old.zip", "earlier");
        symlink("kept/old.zip", desk.path("link.zip")).unwrap();
        assert_eq!(desk.run(&["flatten", "a.xlsx", "-o", "link.zip"]).status, 0);
        assert_eq!(desk.run(&["compare", "kept/old.zip", "a.xlsx"]).status, 0);
        assert!(desk.path("link.zip").is_symlink());
    }

    #[test]
    fn a_pipe_or_the_shells_own_file_is_written_to_and_not_replaced() {
        let desk = desk();
        let report = desk.run(&["audit", "a.xlsx"]).out;
        for script in [
            "$0 audit a.xlsx -o /dev/stdout",
            "mkfifo pipe; cat pipe & $0 audit a.xlsx -o pipe; wait",
        ] {
            assert_eq!(shell(&desk, script).out, report, "{script}");
        }
        let script =
            "echo first > log; { $0 audit a.xlsx -o /dev/stdout; echo last; } >> log; cat log";
        assert_eq!(shell(&desk, script).out, format!("first\n{report}last\n"));
    }

    #[test]
    fn a_write_that_runs_out_of_room_leaves_the_earlier_report() {
        let desk = desk();
        desk.write("report.html", "earlier");
        let before = desk.files("");
        let script =
            "trap '' XFSZ; ulimit -f 1; $0 compare a.xlsx b.xlsx --format html -o report.html";
        let ran = shell(&desk, script);
        assert!(
            ran.status == 2 && ran.err.contains("cannot write report.html"),
            "{}",
            ran.err
        );
        assert!(before == desk.files(""));
    }
}

#[test]
fn a_workbook_is_written_only_under_the_extension_of_its_kind() {
    let desk = desk();
    desk.write("c.xlsx", fs::read(V1).unwrap());
    for line in [
        "edit a.xlsx -o out.xlsm",
        "edit a.xlsx -o out.xls",
        "compact a.xlsx --force -o out.XLTX",
        "merge a.xlsx b.xlsx c.xlsx -o out.xlsb",
    ] {
        assert_refused(&desk, line, "name it out.xlsx");
    }
    assert_eq!(desk.run(&["edit", "a.xlsx", "-o", "OUT.XLSX"]).status, 0);
}
