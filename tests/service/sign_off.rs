//! `status`, `approve` and `evidence` on a Snapshot Repo of this machine.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::extract::{Desk, complaint, result};
use crate::support::*;

/// A home folder with a tracked folder `copies`, whose user git knows as Controlling.
struct Office(Desk);

impl Office {
    fn new(settings: &str) -> Self {
        let office = Self(Desk::new());
        fs::create_dir(office.0.path("copies")).unwrap();
        office.write(".gitconfig", "[user]\nname = Controlling\n");
        office.write(
            "copies/.xldiff.yaml",
            format!("workbooks: [{{path: Budget.xlsx, {settings}}}]"),
        );
        office.save("Budget.xlsx", budget("Planning", "2026-01-01", &[]));
        office
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path(name), bytes).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = xldiff(&self.0.path(""));
        command
            .args(line.split(' '))
            .env("SNAPSHOT_REPO_URL", self.0.path("repo"));
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        output(&mut self.command(line))
    }

    #[track_caller]
    fn save(&self, name: &str, book: Vec<u8>) {
        self.write(&format!("copies/{name}"), book);
        assert_has(&self.run("track copies"), "1 version added");
    }

    fn standing(&self) -> Value {
        result(&mut self.command("status --versions --format=json"))["workbooks"][0].take()
    }

    /// Gives the exit status, and what it prints.
    fn verify(&self, pack: &str) -> (i32, String) {
        let ran = self
            .command(&format!("evidence --verify {pack}"))
            .output()
            .unwrap();
        (
            ran.status.code().unwrap(),
            String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap(),
        )
    }
}

#[test]
fn an_approval_is_under_gits_user_and_says_that_nobody_checked_it() {
    let office = Office::new("owner: Planning");
    assert_has(
        &office.run("status"),
        "waits for 1 approval; low risk; owner Planning",
    );
    assert_has(
        &office.run("approve Budget.xlsx"),
        "approved by Controlling (nobody checked the name)",
    );
    office.save(
        "Budget v2.xlsx",
        budget("Controlling", "2026-01-02", &[(1, 5)]),
    );
    assert_has(
        &complaint(&mut office.command("approve Budget.xlsx")),
        "someone else must approve it",
    );
    assert_eq!(
        briefly(&office.standing()["versions"], &["/state"]),
        ["waiting", "approved"]
    );
}

#[test]
fn routine_changes_are_held_against_the_last_approved_version_and_cannot_add_up() {
    let office = Office::new("outputs: [{cell: Total, tolerance: 10}], approvals: {routine: true}");
    office.run("approve Budget.xlsx");
    let state_after = |day: &str, book| {
        office.save("Budget.xlsx", saved_as(book, "Planning", day));
        office.standing()["state"].take()
    };
    let with = |changes| budget("", "2026-01-01", changes);
    assert_eq!(state_after("2026-01-02", with(&[(1, 108)])), "routine");
    assert_eq!(state_after("2026-01-03", with(&[(1, 115)])), "waiting");
    let other_formula = with_edit(with(&[(1, 102)]), |xml| {
        xml.replace("SUM(B1:B12)", "SUM(B1:B12)+0")
    });
    assert_eq!(state_after("2026-01-04", other_formula), "waiting");
}

#[test]
fn an_old_file_that_is_put_back_is_the_newest_version_and_is_not_approved() {
    let office = Office::new("owner: Planning");
    office.save("Budget.xlsx", budget("Sales", "2026-01-02", &[(1, 5)]));
    office.run("approve Budget.xlsx");
    office.save("Budget.xlsx", budget("Planning", "2026-01-01", &[]));
    assert_has(&office.run("track copies"), "0 versions added");
    assert_eq!(
        briefly(&office.standing()["versions"], &["/saved_by", "/state"]),
        ["Planning waiting", "Sales approved", "Planning superseded"]
    );
}

#[test]
fn a_namesake_from_another_folder_is_not_taken_for_a_version() {
    let office = Office::new("owner: Planning");
    fs::create_dir(office.0.path("south")).unwrap();
    office.write(
        "south/Budget.xlsx",
        budget(
            "South",
            "2026-02-01",
            &Vec::from_iter((1..=12).map(|row| (row, 7 * row))),
        ),
    );
    let ran = office.command("track south").output().unwrap();
    assert_has(&String::from_utf8_lossy(&ran.stderr), "cannot tell whether");
    let status = result(&mut office.command("status --format=json"));
    assert_eq!(status["workbooks"].as_array().unwrap().len(), 2);
}

#[test]
fn merge_finds_a_base_that_is_left_only_in_the_repo_and_guesses_none() {
    let office = Office::new("owner: Planning");
    office.write(
        "copies/Budget.xlsx",
        budget("Sales", "2026-01-02", &[(1, 5)]),
    );
    office.write(
        "copies/Budget (2).xlsx",
        budget("Plant", "2026-01-03", &[(7, 6)]),
    );
    let merge = |repo: &str| {
        let mut command = office.command(&format!(
            "merge copies/Budget.xlsx -o merged.xlsx --repo {repo}"
        ));
        command.arg("copies/Budget (2).xlsx");
        command
    };
    assert_has(&complaint(&mut merge("empty")), "cannot tell which version");
    output(&mut merge("repo"));
    let cells = office.run("read merged.xlsx Model!B1 Model!B7 Model!B13");
    assert_has(&cells, "1081");
}

#[test]
fn a_filled_in_excel_report_is_read_back() {
    let office = Office::new("owner: Planning");
    office.run("approve Budget.xlsx");
    office.save(
        "Budget v2.xlsx",
        budget("Sales", "2026-01-02", &[(1, 5), (7, 6)]),
    );
    office.run("approve Budget.xlsx --dry-run -o report.xlsx");
    let sign = |words: [&str; 2]| {
        let fill = "import openpyxl, sys
book = openpyxl.load_workbook('report.xlsx'); sheet = book.worksheets[0]
head = next(cell for row in sheet.iter_rows() for cell in row if cell.value == 'Sign-off')
for row, word in zip((sheet.max_row - 1, sheet.max_row), sys.argv[1:]): sheet.cell(row, head.column).value = word
book.save('signed.xlsx')";
        output(
            tool("python")
                .args(["-c", fill])
                .args(words)
                .current_dir(office.0.path("")),
        );
        office.command("approve Budget.xlsx --sign-off signed.xlsx --format=json")
    };
    assert_has(
        &complaint(&mut sign(["Accepted", "perhaps"])),
        "cannot tell what",
    );
    assert_eq!(result(&mut sign(["Accepted", ""]))["state"], "waiting");
    assert_eq!(
        result(&mut sign(["Accepted", "Rejected"]))["state"],
        "rejected"
    );
    assert_eq!(result(&mut sign(["Accepted", "ok"]))["state"], "approved");
    office.save(
        "Budget v3.xlsx",
        budget("Sales", "2026-01-03", &[(1, 50), (7, 60)]),
    );
    complaint(&mut sign(["Accepted", "ok"]));
    assert_eq!(office.standing()["state"], "waiting");
}

#[test]
fn a_pack_fails_if_it_was_altered_or_history_was_rewritten() {
    let office = Office::new("owner: Planning");
    office.run("approve Budget.xlsx --reject -m Unfinished");
    office.run("evidence --since 2026-01-01 -o pack.html");
    office.save("Budget v2.xlsx", budget("Sales", "2026-01-02", &[(1, 5)]));
    assert_eq!(office.verify("pack.html").0, 0);

    office.write(
        "altered.html",
        fs::read_to_string(office.0.path("pack.html"))
            .unwrap()
            .replace("Unfinished", "Fine"),
    );
    let (status, said) = office.verify("altered.html");
    assert!(status == 1 && said.contains("first differs"), "{said}");
    office.0.git(&["update-ref", "HEAD", "HEAD~2"]);
    let (status, said) = office.verify("pack.html");
    assert!(
        status == 1 && said.contains("History was rewritten"),
        "{said}"
    );
}

#[test]
fn sensitive_values_reach_no_history_and_no_pack() {
    let office = Office::new("sensitive: ['Model!B3']");
    office.save(
        "Budget v2.xlsx",
        budget("Sales", "2026-01-02", &[(3, 777), (7, 654)]),
    );
    for line in [
        "evidence --format=json",
        "approve Budget.xlsx --dry-run --format=json",
        "log Budget.xlsx --edits --format=json",
        "blame Budget.xlsx Model!B3 --format=json",
    ] {
        let printed = office.run(line);
        assert!(
            printed.contains("B3") && !printed.contains("\"777\"") && !printed.contains(" 777"),
            "{line}: {printed}"
        );
    }
    assert_has(
        &office.run("blame Budget.xlsx Model!B3 --no-settings"),
        "777",
    );
}

#[test]
fn an_archive_has_every_approval_and_the_repo_those_of_the_versions_that_stay() {
    let office = Office::new("owner: Planning");
    for (day, verdict) in [(2, "--reject -m No"), (3, "-m Yes"), (4, "--reject -m No")] {
        office.save(
            "Budget.xlsx",
            budget("Sales", &format!("2026-01-0{day}"), &[(1, day)]),
        );
        office.run(&format!("approve Budget.xlsx {verdict}"));
    }
    office.run("repo archive --to archive --keep 1");
    let states = |repo: &str| {
        briefly(
            &result(&mut office.command(&format!("status --versions --format=json --repo {repo}")))
                ["workbooks"][0]["versions"],
            &["/state"],
        )
    };
    assert_eq!(
        states("archive"),
        ["rejected", "approved", "rejected", "superseded"]
    );
    // The settings are in the addresses of the first version, so that stays too.
    assert_eq!(states("repo"), ["rejected", "approved", "superseded"]);
    assert_has(
        &result(&mut office.command("evidence --format=json"))["warnings"].to_string(),
        "only in an archive",
    );
    assert_eq!(office.standing()["owner"], json!("Planning"));
}

#[test]
fn approvals_and_settings_of_format_1_are_read_whole() {
    let office = Office(Desk::new());
    let bundle = project("fixtures/approvals-format-1.bundle");
    git(
        &office.0.path(""),
        &[
            "clone",
            "--quiet",
            "--bare",
            bundle.to_str().unwrap(),
            "repo",
        ],
    );
    let standing = office.standing();
    let fields = [
        "/state",
        "/approvals/0/by",
        "/approvals/0/comment",
        "/approvals/0/notes/0/comment",
    ];
    assert_eq!(
        briefly(&standing["versions"], &fields),
        [
            "rejected Controlling null Why typed?",
            "routine",
            "approved Controlling First"
        ]
    );
    assert_eq!(
        [&standing["owner"], &standing["flags"]],
        [&json!("Planning"), &json!({"formula_overwritten": 1})]
    );
    assert_has(
        &office.run("approve Budget.xlsx --dry-run"),
        "[hidden, changed] (it may move by 5%)",
    );
}
