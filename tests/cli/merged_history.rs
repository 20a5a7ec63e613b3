//! `log` and `blame` on real git histories with branches.

use serde_json::Value;

use crate::support::Desk;

struct Repo {
    desk: Desk,
    file: &'static str,
}

impl Repo {
    /// The first commit has the rate 1 and the fee 1.
    fn new() -> Self {
        let (desk, file) = (Desk::new(), "model.xlsx");
        desk.git(&["init", "--quiet", "--initial-branch=main"]);
        let repo = Self { desk, file };
        repo.commit("base", [1, 1]);
        repo
    }

    /// Every commit is made in the same second, so only their parents can order them.
    fn git(&self, line: &str) {
        let mut env = vec![];
        for (name, value) in [
            ("NAME", "Finance"),
            ("EMAIL", "f@example.com"),
            ("DATE", "2025-03-01T12:00:00Z"),
        ] {
            env.extend(["AUTHOR", "COMMITTER"].map(|role| (format!("GIT_{role}_{name}"), value)));
        }
        let env: Vec<(&str, &str)> = env.iter().map(|(name, value)| (&**name, *value)).collect();
        let ran = self
            .desk
            .run_with("git", &line.split(' ').collect::<Vec<_>>(), &env);
        assert_eq!(ran.status, 0, "git {line}: {}", ran.err);
    }

    fn commit(&self, subject: &str, [rate, fee]: [u32; 2]) {
        let rows = format!("Rate | {rate}\nUnits | 40\nFee | {fee}\nTotal | =B1*B2+B3");
        self.desk.book(self.file, &[("S", &rows)]);
        self.git(&format!("add {}", self.file));
        self.git(&format!("commit --quiet -m {subject}"));
    }

    /// `main` sets the rate to 2 and `side` the fee to 3. A merge is begun, which holds `main`'s file.
    fn merging() -> Self {
        let repo = Self::new();
        repo.git("branch side");
        repo.commit("ours", [2, 1]);
        repo.git("switch --quiet side");
        repo.commit("theirs", [1, 3]);
        repo.git("switch --quiet main");
        repo.git("merge --quiet --no-commit -s ours side");
        repo
    }

    fn printed(&self, command: &str, args: &[&str]) -> crate::support::Ran {
        self.desk.run(&[&[command, self.file], args].concat())
    }

    fn log(&self) -> Vec<Value> {
        let log = self.printed("log", &["--format=json"]).json();
        log["versions"].as_array().unwrap().clone()
    }

    fn blamed(&self, cell: &str) -> Vec<String> {
        let blame = self.printed("blame", &[cell, "--format=json"]).json();
        subjects(blame["changes"].as_array().unwrap())
    }
}

fn subjects(versions: &[Value]) -> Vec<String> {
    let subject = |it: &Value| it["subject"].as_str().unwrap().to_owned();
    versions.iter().map(subject).collect()
}

#[test]
fn after_a_merge_each_cell_is_put_down_to_its_own_side() {
    let repo = Repo::merging();
    repo.commit("merge", [2, 3]);
    assert_eq!(repo.blamed("S!B1"), ["ours", "base"]);
    assert_eq!(repo.blamed("S!B3"), ["theirs", "base"]);
    assert_eq!(repo.blamed("Fee"), ["theirs", "base"]);
    let log = repo.log();
    assert!(log.iter().all(|it| it.get("lost").is_none()));
    // Each side is compared with the base, and not with the other side.
    assert!(log[..3].iter().all(|it| it["summary"]["edits"] == 1));

    let sheet = repo.printed("blame", &["S"]).out;
    for said in [
        "S  8 cells",
        "ours\n    B1  Rate: 1 → 2\n",
        "theirs\n    B3  Fee: 1 → 3\n",
    ] {
        assert!(sheet.contains(said), "{said} is not in {sheet}");
    }
}

#[test]
fn a_merge_that_threw_a_side_away_is_listed_with_what_it_lost() {
    let repo = Repo::merging();
    repo.git("commit --quiet -m merge");
    assert_eq!(repo.blamed("S!B3"), ["base"]);
    let log = repo.log();
    assert_eq!((log.len(), &log[0]["subject"]), (4, &"merge".into()));
    let lost = &log[0]["lost"][0];
    assert_eq!(
        [&lost["subject"], &lost["diff_json"][0]["new"]],
        ["theirs", "3"]
    );
    let [base, side] = ["base", "side"].map(|it| lost[it].as_str().unwrap());
    assert!(
        repo.desk
            .run(&["compare", base, side])
            .out
            .contains("1 → 3")
    );

    let text = repo.printed("log", &["-n1"]).out;
    assert!(
        text.contains("! lost 1 edit") && text.contains("Fee: 1 → 3"),
        "{text}"
    );
}

#[test]
fn a_merge_is_a_version_only_if_it_had_to_choose_or_chose_wrongly() {
    for (strategy, expected) in [
        ("ort", &["theirs", "base"][..]),
        ("ours", &["merge", "theirs", "base"]),
    ] {
        let repo = Repo::new();
        repo.git("switch --quiet --create side");
        repo.commit("theirs", [1, 3]);
        repo.git("switch --quiet main");
        repo.git("commit --quiet --allow-empty -m unrelated");
        repo.git(&format!("merge --quiet -s {strategy} -m merge side"));
        let log = repo.log();
        assert_eq!(subjects(&log), expected);
        assert_eq!(log[0].get("lost").is_some(), strategy == "ours");
    }
}

#[test]
fn a_workbook_is_followed_when_one_side_renamed_it_and_the_other_changed_it() {
    let mut repo = Repo::new();
    repo.git("switch --quiet --create side");
    repo.commit("theirs", [1, 3]);
    repo.git("switch --quiet main");
    repo.git("mv model.xlsx plan.xlsx");
    repo.git("commit --quiet -m rename");
    repo.git("merge --quiet -m merge side");
    repo.file = "plan.xlsx";
    assert_eq!(repo.blamed("S!B3"), ["theirs", "base"]);
    assert!(repo.log().iter().all(|it| it.get("lost").is_none()));
}

#[test]
fn a_workbook_that_was_deleted_and_added_again_keeps_its_history() {
    let repo = Repo::new();
    repo.git("rm --quiet model.xlsx");
    repo.git("commit --quiet -m delete");
    assert_eq!(subjects(&repo.log()), ["base"]);
    repo.commit("again", [2, 1]);
    assert_eq!(repo.blamed("S!B1"), ["again", "base"]);
}

#[test]
fn a_second_run_needs_only_the_ends_of_a_long_history() {
    let repo = Repo::new();
    for version in 2..=20 {
        let notes = "Note\n".repeat(version / 5);
        let rows = format!(
            "{notes}Rate | {}\nUnits | {version}\nFee | 1",
            version / 3 + 1
        );
        repo.desk.book(repo.file, &[("S", &rows)]);
        repo.git(&format!("commit --quiet -a -m {version}"));
    }
    let both = || {
        let ran = [("log", &[][..]), ("blame", &["Rate"])];
        ran.map(|(command, args)| repo.printed(command, args).out)
    };
    let first = both();
    let changes = first[1].lines().filter(|line| line.contains(" → "));
    assert_eq!(changes.count(), 6, "{}", first[1]);
    assert!(first[1].contains("S!B4  6 → 7") && first[1].contains("S!B1  1 → 2"));

    let middle = repo.desk.git(&["rev-parse", "HEAD~9:model.xlsx"]);
    let (folder, name) = middle.trim().split_at(2);
    std::fs::remove_file(repo.desk.path(&format!(".git/objects/{folder}/{name}"))).unwrap();
    assert_eq!(both(), first);
}
