//! What differs from system to system: paths, open files, child processes and git. These tests need no
//! shell, Python or LibreOffice, so they run wherever xldiff is built. `scripts/test-windows` runs them
//! under Wine.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};
use tempfile::TempDir;

const NULL_DEVICE: &str = if cfg!(windows) { "nul" } else { "/dev/null" };

/// A folder whose name has spaces and accents, with three versions of a workbook in it.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::with_prefix("Clôture été (2025) ").unwrap());
        desk.save("base é.xlsx", [100, 2]);
        desk.save("ours é.xlsx", [120, 2]);
        desk.save("theirs é.xlsx", [100, 3]);
        desk
    }

    /// On Windows it starts with a drive letter.
    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn save(&self, name: &str, price_and_units: [u32; 2]) {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().set_name("Q1 <é>").unwrap();
        sheet.write_column(0, 0, ["Price", "Units"]).unwrap();
        sheet.write_column(0, 1, price_and_units).unwrap();
        workbook.save(self.path(name)).unwrap();
    }

    fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.0);
        command.env_remove("XLDIFF_SERVER");
        command.env("XLDIFF_DATA_DIR", self.path("data é"));
        command
    }

    /// All that the program says.
    #[track_caller]
    fn run(&self, program: &str, args: &[&str], status: i32) -> String {
        let output = self.command(program, args).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{args:?}: {said}");
        said
    }

    #[track_caller]
    fn xldiff(&self, args: &[&str], status: i32) -> String {
        self.run(env!("CARGO_BIN_EXE_xldiff"), args, status)
    }

    #[track_caller]
    fn git(&self, args: &[&str]) -> String {
        let who = ["-c", "user.name=Tester", "-c", "user.email=t@example.com"];
        self.run("git", &[&who, args].concat(), 0)
    }
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

#[test]
fn absolute_paths_with_spaces_and_accents_are_read_and_written() {
    let desk = Desk::new();
    let [base, ours] = ["base é.xlsx", "ours é.xlsx"].map(|name| desk.path(name));
    // The second run replaces the first one's output.
    for snapshot in ["out é", "out é", "out é.zip", "out é.zip"].map(|name| desk.path(name)) {
        desk.xldiff(&["flatten", &base, "-o", &snapshot], 0);
        assert_has(&desk.xldiff(&["compare", &snapshot, &ours], 1), "100 → 120");
    }
}

#[test]
fn a_snapshot_is_the_same_on_every_system() {
    let desk = Desk::new();
    desk.xldiff(&["flatten", "base é.xlsx", "-o", "out"], 0);
    let values = desk.path("out/sheets/01.Q1 %3Cé%3E.values_hardcoded.txt");
    assert_eq!(
        fs::read_to_string(values).unwrap(),
        "A1\tPrice\nB1\t100\nA2\tUnits\nB2\t2\n"
    );
}

#[test]
fn the_releases_workbooks_give_their_five_edits() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let pair = ["model-v1.xlsx", "model-v2.xlsx"].map(|name| fixtures.join(name));
    let [old, new] = pair.each_ref().map(|path: &PathBuf| path.to_str().unwrap());
    let listing = Desk::new().xldiff(&["compare", old, new], 1);
    assert_has(&listing, "5 edits");
    assert_has(&listing, "Net income −14,272");
}

#[test]
fn an_output_that_is_an_input_under_another_spelling_is_refused() {
    let desk = Desk::new();
    let other = match cfg!(windows) {
        true => desk.path("BASE é.XLSX").replace('\\', "/"),
        false => desk.path("./base é.xlsx"),
    };
    let said = desk.xldiff(&["describe", "base é.xlsx", "-o", &other], 2);
    assert_has(&said, "is the input");
}

#[cfg(windows)]
#[test]
fn a_workbook_that_excel_holds_open_is_read_and_never_replaced() {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;

    let desk = Desk::new();
    desk.save("open.xlsx", [120, 2]);
    let before = fs::read(desk.path("open.xlsx")).unwrap();
    let mut as_excel_does = fs::File::options();
    as_excel_does
        .read(true)
        .write(true)
        .share_mode(FILE_SHARE_READ);
    let _open = as_excel_does.open(desk.path("open.xlsx")).unwrap();

    let listing = desk.xldiff(&["compare", "base é.xlsx", "open.xlsx"], 1);
    assert_has(&listing, "100 → 120");
    let merge = ["merge", "base é.xlsx", "ours é.xlsx", "theirs é.xlsx"];
    let said = desk.xldiff(&[&merge[..], &["-o", "open.xlsx"]].concat(), 2);
    assert_has(&said, "such as Excel, has it open");
    assert_eq!(fs::read(desk.path("open.xlsx")).unwrap(), before);
}

#[test]
fn the_null_device_is_a_missing_side_and_a_place_to_write() {
    let desk = Desk::new();
    let new = ["ours é.xlsx", "0", "100644"];
    let driver = [
        &["git", "diff", "--", "a.xlsx", NULL_DEVICE, ".", "."],
        &new[..],
    ];
    assert_has(&desk.xldiff(&driver.concat(), 0), "a.xlsx (added)");
    let both_added = ["merge", NULL_DEVICE, "ours é.xlsx", "ours é.xlsx"];
    desk.xldiff(&[&both_added[..], &["-o", "merged.xlsx"]].concat(), 0);
    desk.xldiff(&["describe", "ours é.xlsx", "-o", NULL_DEVICE], 0);
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn the_server_runs_jobs_in_a_child_process() {
    let desk = Desk::new();
    let serve = ["serve", "--listen", "127.0.0.1:0"];
    let mut serve = desk.command(env!("CARGO_BIN_EXE_xldiff"), &serve);
    let mut server = Server(serve.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let greeting = lines.next().unwrap().unwrap();
    let url = greeting.strip_prefix("Listening on ").unwrap();

    let compare = ["compare", "base é.xlsx", "ours é.xlsx", "--server", url];
    assert_has(&desk.xldiff(&compare, 1), "100 → 120");
    desk.xldiff(
        &["flatten", "base é.xlsx", "-o", "a.zip", "--server", url],
        0,
    );
    desk.xldiff(&["compare", "base é.xlsx", "a.zip"], 0);
}

#[test]
fn a_workbook_is_edited_and_read() {
    let desk = Desk::new();
    let output = desk.path("base é v2.xlsx");
    desk.xldiff(
        &["edit", "base é.xlsx", "--set", "B3==B1*B2", "-o", &output],
        0,
    );
    assert_has(&desk.xldiff(&["read", &output, "B3"], 0), "=B1*B2 → 200");
}

#[test]
fn with_git_the_copies_in_a_folder_are_found() {
    let desk = Desk::new();
    desk.save("base é v2.xlsx", [100, 4]);
    assert_has(
        &desk.xldiff(&["track", ".", "--dry-run"], 0),
        "base é v2.xlsx",
    );
}

#[test]
fn an_agent_works_inside_its_root_and_nowhere_else() {
    let desk = Desk::new();
    fs::create_dir(desk.path("root é")).unwrap();
    fs::copy(desk.path("base é.xlsx"), desk.path("root é/a.xlsx")).unwrap();
    let mut mcp = desk.command(env!("CARGO_BIN_EXE_xldiff"), &["mcp", "--root", "root é"]);
    let mut server = Server(
        mcp.stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut answers = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(server.0.stdin.as_ref().unwrap(), "{request}").unwrap();
        answers.next().unwrap().unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    let mut edit = |file: &str, output: &str| {
        ask(
            "tools/call",
            json!({"name": "edit", "arguments": {"file": file, "set": ["Price=7"], "output": output}}),
        )
    };
    assert_has(&edit("a.xlsx", "b.xlsx"), "100 → 7");
    assert_has(
        &edit(&desk.path("base é.xlsx"), "c.xlsx"),
        "is not a file in",
    );
    assert_has(
        &edit("a.xlsx", "../c.xlsx"),
        "is not a workbook's name in a folder of",
    );
    assert_has(&edit("b.xlsx", "a.xlsx"), "someone else's file");
    assert_has(&edit("a.xlsx", "c.xls"), "is an .xlsx workbook");
}

#[test]
fn with_git_the_drivers_show_and_merge_edits() {
    let desk = Desk::new();
    let commit = |version: &str| {
        fs::copy(desk.path(version), desk.path("Q1 é.xlsx")).unwrap();
        desk.git(&["add", "Q1 é.xlsx"]);
        let edits = desk.git(&["diff", "--cached"]);
        desk.git(&["commit", "--message", version]);
        edits
    };
    desk.git(&["init", "--initial-branch=main"]);
    desk.xldiff(&["git", "install"], 0);
    assert_has(&commit("base é.xlsx"), "(added)");
    desk.git(&["switch", "--create", "theirs"]);
    assert_has(&commit("theirs é.xlsx"), "2 → 3");
    desk.git(&["switch", "main"]);
    commit("ours é.xlsx");
    desk.git(&["merge", "--no-edit", "theirs"]);
    desk.save("both.xlsx", [120, 3]);
    desk.xldiff(&["compare", "both.xlsx", "Q1 é.xlsx"], 0);
}

#[test]
fn with_git_a_snapshot_repo_in_a_folder_keeps_versions() {
    let desk = Desk::new();
    let repo = desk.path("snapshots é.git");
    for version in ["base é.xlsx", "ours é.xlsx"] {
        let path = r"--origin-path=Finance\Q1 é.xlsx";
        desk.xldiff(&["extract", version, path, "--repo", &repo], 0);
    }
    let blame = ["blame", "Finance/Q1 é.xlsx", "Price", "--repo", &repo];
    assert_has(&desk.xldiff(&blame, 0), "100 → 120");
}
