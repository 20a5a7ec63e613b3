//! `log` and `blame` on histories that are built in memory.

use std::cell::Cell;

use xldiff_history::{LogOptions, Store, Version, blame, log};
use xldiff_snapshot::{Kind, Snapshot};
use xldiff_testkit::{Book, object, sheet};

/// Versions are added oldest first, and each is known by its subject.
#[derive(Default)]
struct History {
    versions: Vec<Version>,
    made_from: Vec<Vec<&'static str>>,
    snapshots: Vec<Option<Snapshot>>,
    loads: Cell<usize>,
}

impl History {
    /// `None` is a version that cannot be read.
    fn add(
        mut self,
        subject: &str,
        parents: &[&'static str],
        snapshot: impl Into<Option<Snapshot>>,
    ) -> Self {
        let version = Version {
            commit: Some(subject.to_owned()),
            author: None,
            date: Default::default(),
            subject: subject.to_owned(),
            path: "model.xlsx".to_owned(),
        };
        self.versions.insert(0, version);
        self.made_from.insert(0, parents.to_vec());
        self.snapshots.insert(0, snapshot.into());
        self
    }

    fn merge([base, ours, theirs, merge]: [Snapshot; 4]) -> Self {
        Self::default()
            .add("base", &[], base)
            .add("ours", &["base"], ours)
            .add("theirs", &["base"], theirs)
            .add("merge", &["ours", "theirs"], merge)
    }

    fn blamed(&self, cells: &str) -> Vec<String> {
        let changes = blame(self, cells, Default::default())
            .unwrap()
            .changes
            .into_iter();
        changes
            .map(|it| {
                format!(
                    "{} {} {}",
                    it.version.subject,
                    it.cell,
                    it.new.unwrap_or_default()
                )
            })
            .collect()
    }

    /// Each edit that the newest version lost, after the side that made it.
    fn lost(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for lost in &log(self, newest()).versions[0].lost {
            for edit in lost.diff.edits() {
                let (category, action) = (edit.first.category(), edit.first.action());
                let place = edit.place().map(|it| format!(" {it}")).unwrap_or_default();
                lines.push(format!("{}: {category} {action}{place}", lost.subject));
            }
        }
        lines
    }
}

impl Store for History {
    fn versions(&self) -> &[Version] {
        &self.versions
    }

    fn parents(&self, index: usize) -> Vec<usize> {
        let find = |name: &&str| self.versions.iter().position(|it| it.subject == *name);
        self.made_from[index].iter().filter_map(find).collect()
    }

    fn load(&self, index: usize) -> Result<Snapshot, String> {
        self.loads.set(self.loads.get() + 1);
        self.snapshots[index].clone().ok_or("damaged".to_owned())
    }

    fn read(&self, _: Vec<u8>, _: &str) -> Result<Snapshot, String> {
        Err("these versions have no originals".to_owned())
    }
}

const COSTS: [&str; 6] = [
    "Rent | 10",
    "Power | 20",
    "Wages | 30",
    "Water | 40",
    "Phone | 50",
    "Post | 60",
];

/// The costs, after replacing some text. `;` starts another row, and `-` in place of a row removes it.
fn costs(replacements: &[(&str, &str)]) -> Snapshot {
    let mut grid = COSTS.join("\n");
    for (old, new) in replacements {
        grid = grid.replace(old, new);
    }
    sheet(&grid.replace(';', "\n").replace("-\n", ""))
}

const RENT_UP: (&str, &str) = ("10", "11");
const WAGES_UP: (&str, &str) = ("30", "33");
const NEW_ROW: (&str, &str) = ("Power", "Freight | 7;Power");
const NO_WATER: (&str, &str) = ("Water | 40", "-");

#[test]
fn a_cell_is_put_down_to_the_side_that_changed_it_wherever_the_other_moved_it() {
    let history = History::merge([
        costs(&[]),
        costs(&[NEW_ROW]),
        costs(&[WAGES_UP]),
        costs(&[NEW_ROW, WAGES_UP]),
    ]);
    assert_eq!(history.blamed("S!B4"), ["theirs S!B3 33", "base S!B3 30"]);
    assert_eq!(history.blamed("S!B2"), ["ours S!B2 7"]);
    assert_eq!(history.lost(), [""; 0]);
}

#[test]
fn a_value_that_neither_side_had_is_the_merges_own_and_loses_both() {
    let history = History::merge(["30", "31", "32", "35"].map(|wages| costs(&[("30", wages)])));
    assert_eq!(
        history.blamed("S!B3"),
        ["merge S!B3 35", "ours S!B3 31", "base S!B3 30"]
    );
    assert_eq!(
        history.lost(),
        [
            "ours: value_hardcoded modified B3",
            "theirs: value_hardcoded modified B3"
        ]
    );
}

#[test]
fn a_side_that_was_thrown_away_loses_all_but_what_both_sides_did() {
    let ours = costs(&[RENT_UP]);
    let theirs = costs(&[RENT_UP, WAGES_UP, NEW_ROW, ("Phone | 50", "-")]);
    let history = History::merge([costs(&[]), ours.clone(), theirs, ours]);
    assert_eq!(
        history.lost(),
        [
            "theirs: row added 2:2",
            "theirs: value_hardcoded modified B4",
            "theirs: row removed 5:5"
        ]
    );
}

#[test]
fn a_sort_is_lost_or_kept_as_one_edit() {
    let mut rows = COSTS;
    rows.reverse();
    let (ours, sorted) = (costs(&[RENT_UP]), rows.join("\n"));
    let merged_as = |merge| History::merge([costs(&[]), ours.clone(), sheet(&sorted), merge]);
    assert_eq!(
        merged_as(ours.clone()).lost(),
        ["theirs: row reordered 1:6"]
    );
    assert_eq!(
        merged_as(sheet(&sorted.replace("10", "11"))).lost(),
        [""; 0]
    );
}

#[test]
fn a_deletion_that_was_kept_is_not_lost_though_the_other_side_added_a_row() {
    let history = History::merge([
        costs(&[]),
        costs(&[NEW_ROW]),
        costs(&[NO_WATER]),
        costs(&[NEW_ROW, NO_WATER]),
    ]);
    assert_eq!(history.lost(), [""; 0]);
}

#[test]
fn a_new_row_can_be_kept_and_one_of_its_values_lost() {
    let merge = costs(&[RENT_UP, NEW_ROW, ("7", "8")]);
    let history = History::merge([costs(&[]), costs(&[RENT_UP]), costs(&[NEW_ROW]), merge]);
    assert_eq!(history.lost(), ["theirs: value_hardcoded added B2"]);
}

#[test]
fn sheets_and_objects_are_lost_or_kept_one_by_one() {
    let book = |first_sheet: &str| Book::new().sheet(first_sheet, &COSTS.join("\n"));
    let note = |at, text| object(Kind::Comment, "", at, &[("text", text)]);
    let base = book("S").on_sheet(note("A1", "old"));
    let ours = base.clone().on_sheet(note("A2", "ours"));
    let theirs = book("Costs")
        .on_sheet(note("A3", "kept"))
        .on_sheet(note("A4", "lost"));
    let theirs = theirs.sheet("Notes", "Checked by | Finance");
    let merge = ours.clone().on_sheet(note("A3", "kept"));
    let mut lost = History::merge([base, ours, theirs, merge].map(|it| it.build())).lost();
    lost.sort();
    assert_eq!(
        lost,
        [
            "theirs: comment added A4",
            "theirs: comment removed A1",
            "theirs: sheet added",
            "theirs: sheet renamed"
        ]
    );
}

#[test]
fn two_sides_can_change_one_module_and_lose_nothing() {
    let module = |rate: &str, fee: &str| {
        let code = format!("Sub Run()\n  rate = {rate}\n  Calculate\n  fee = {fee}\nEnd Sub\n");
        Book::new().sheet("S", "1").module("Main", &code).build()
    };
    let merged_as =
        |merge| History::merge([module("1", "1"), module("2", "1"), module("1", "2"), merge]);
    assert_eq!(merged_as(module("2", "2")).lost(), [""; 0]);
    assert_eq!(merged_as(module("2", "1")).lost(), ["theirs: vba modified"]);
}

#[test]
fn of_sides_with_no_common_version_the_log_says_that_it_cannot_tell() {
    let history = History::default()
        .add("ours", &[], costs(&[]))
        .add("theirs", &[], costs(&[RENT_UP]))
        .add("merge", &["ours", "theirs"], costs(&[]));
    let warnings = log(&history, newest()).warnings;
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("cannot tell whether the merge merge kept the edits of theirs"));
}

fn line() -> History {
    History::default()
        .add("first", &[], costs(&[]))
        .add("second", &["first"], costs(&[WAGES_UP]))
        .add("damaged", &["second"], None)
        .add("third", &["damaged"], costs(&[("30", "34"), NEW_ROW]))
}

#[test]
fn a_range_or_a_sheet_gives_the_last_change_of_each_cell() {
    assert_eq!(
        line().blamed("S!B2:C4"),
        ["third S!B2 7", "third S!B4 34", "first S!B2 20"]
    );
    let whole = blame(&line(), "s", Default::default()).unwrap();
    assert_eq!((&*whole.cell, whole.changes.len()), ("S", 14));
}

#[test]
fn a_version_that_cannot_be_read_is_named_and_passed_over() {
    let entries = log(&line(), LogOptions::default()).versions;
    assert_eq!(entries[0].parents, ["second"]);
    assert_eq!(entries[1].error.as_deref(), Some("damaged"));
    assert!(
        blame(&line(), "S!B4", Default::default()).unwrap().warnings[0]
            .starts_with("damaged cannot be read")
    );
}

#[test]
fn a_line_of_versions_is_loaded_once_and_only_as_far_as_needed() {
    let loads = |run: fn(&History)| {
        let history = line();
        run(&history);
        history.loads.get()
    };
    assert_eq!(loads(|it| drop(log(it, LogOptions::default()))), 4);
    assert_eq!(loads(|it| drop(log(it, newest()))), 3);
    assert_eq!(loads(|it| drop(blame(it, "S!B4", Default::default()))), 4);
    assert_eq!(
        loads(|it| drop(blame(it, "S!A2:B2", Default::default()))),
        3
    );
}

fn newest() -> LogOptions {
    LogOptions {
        limit: Some(1),
        ..LogOptions::default()
    }
}
