//! `track`, on folders of copies as people name them.

use rust_xlsxwriter::{DocProperties, ExcelDateTime};

use crate::support::{Desk, Ran, fill};

/// Gives the rows of one template, whose twelve amounts start from `scale`.
pub fn costs(scale: usize, changes: &[(usize, usize)]) -> String {
    let amount = |row| {
        changes
            .iter()
            .find(|it| it.0 == row)
            .map_or(scale + row, |it| it.1)
    };
    String::from_iter((0..12).map(|row| {
        format!(
            "Cost {row} | {} | =B{{r}}*2 -> {}\n",
            amount(row),
            amount(row) * 2
        )
    }))
}

/// Saves those rows on a day of March.
pub fn save(desk: &Desk, name: &str, day: u8, scale: usize, changes: &[(usize, usize)]) {
    desk.build(name, |book| {
        book.set_properties(
            &DocProperties::new()
                .set_author("Planning")
                .set_creation_datetime(&ExcelDateTime::from_ymd(2026, 3, day).unwrap()),
        );
        fill(book.add_worksheet(), &costs(scale, changes));
    });
}

fn track(desk: &Desk, options: &[&str]) -> Ran {
    desk.run(
        &[
            &[
                "track",
                "copies",
                "--repo",
                "history.git",
                "--data-dir",
                "data",
            ],
            options,
        ]
        .concat(),
    )
}

fn histories(ran: &Ran) -> Vec<String> {
    let spell = |workbook: &serde_json::Value| {
        let files = workbook["versions"].as_array().unwrap().iter().map(|it| {
            format!(
                "{}<{}",
                it["file"].as_str().unwrap(),
                it["parent"].as_str().unwrap_or_default()
            )
        });
        format!(
            "{}: {}",
            workbook["name"].as_str().unwrap(),
            Vec::from_iter(files).join(", ")
        )
        .replace(".xlsx", "")
    };
    ran.json()["workbooks"]
        .as_array()
        .unwrap()
        .iter()
        .map(spell)
        .collect()
}

fn desk() -> Desk {
    let desk = Desk::new();
    save(&desk, "copies/North v2.xlsx", 1, 100, &[]);
    save(&desk, "copies/North old.xlsx", 2, 100, &[(1, 7), (2, 8)]);
    save(&desk, "copies/Book1.xlsx", 3, 100, &[(9, 5)]);
    save(&desk, "copies/South.xlsx", 1, 900, &[]);
    desk.write("copies/~$North v2.xlsx", "a lock");
    desk
}

#[test]
fn copies_become_one_history_and_a_sister_model_another() {
    let ran = track(&desk(), &["--dry-run", "--format=json"]);
    assert_eq!(
        histories(&ran),
        [
            "North: North v2<, North old<North v2, Book1<North v2",
            "South: South<"
        ],
        "{}",
        ran.err
    );
}

#[test]
fn two_people_who_type_one_number_in_different_cells_are_on_two_branches() {
    let desk = Desk::new();
    save(&desk, "copies/Plan.xlsx", 1, 100, &[]);
    save(&desk, "copies/Plan (1).xlsx", 2, 100, &[(1, 7)]);
    save(&desk, "copies/Plan (2).xlsx", 3, 100, &[(5, 7)]);
    assert_eq!(
        histories(&track(&desk, &["--dry-run", "--format=json"])),
        ["Plan: Plan<, Plan (1)<Plan, Plan (2)<Plan"]
    );
}

#[test]
fn a_second_run_adds_only_what_is_new() {
    let desk = desk();
    assert!(track(&desk, &[]).out.contains("4 versions added"));
    save(&desk, "copies/North FINAL.xlsx", 4, 100, &[(9, 6)]);
    assert!(track(&desk, &[]).out.contains("1 version added"));
    let log = desk.run(&["log", "North.xlsx", "--repo", "history.git"]);
    assert_eq!(
        log.out.matches("Planning (as the file says)").count(),
        4,
        "{}{}",
        log.out,
        log.err
    );
}

#[test]
fn a_copy_that_comes_late_gets_the_credit_for_its_edit() {
    let desk = Desk::new();
    save(&desk, "copies/Plan v1.xlsx", 1, 100, &[]);
    save(&desk, "copies/Plan v3.xlsx", 3, 100, &[(1, 7), (5, 7)]);
    track(&desk, &[]);
    save(&desk, "copies/Plan v2.xlsx", 2, 100, &[(1, 7)]);
    track(&desk, &[]);
    let blame = desk.run(&["blame", "Plan.xlsx", "Sheet1!B2", "--repo", "history.git"]);
    assert!(
        blame.out.contains("Plan v2") && !blame.out.contains("Plan v3"),
        "{}{}",
        blame.out,
        blame.err
    );
}

#[test]
fn a_doubt_is_told_and_a_person_settles_it() {
    let desk = desk();
    save(&desk, "copies/West.xlsx", 1, 900, &[(3, 1)]);
    assert!(
        track(&desk, &["--dry-run"])
            .err
            .contains("cannot tell whether")
    );
    track(
        &desk,
        &[
            "--as",
            "West.xlsx=South.xlsx",
            "--as",
            "South.xlsx=South.xlsx",
        ],
    );
    assert_eq!(
        histories(&track(&desk, &["--dry-run", "--format=json"])).len(),
        2
    );
}

#[test]
fn a_merge_of_copies_finds_their_base_and_undoes_nobodys_edit() {
    let desk = Desk::new();
    save(&desk, "Plan.xlsx", 1, 100, &[]);
    for (name, day) in [
        ("Plan v2.xlsx", 2),
        ("Plan v3.xlsx", 3),
        ("Plan v4.xlsx", 4),
    ] {
        save(&desk, name, day, 100, &[(usize::from(day), 7)]);
    }
    let merge = |files: &str| {
        desk.run(
            &[
                &["merge", "-o", "Plan merged.xlsx"],
                &Vec::from_iter(files.split('|'))[..],
            ]
            .concat(),
        )
    };
    let edits = |files: &str| {
        let ran = merge(files);
        assert_eq!(ran.status, 0, "{}", ran.err);
        desk.edits_between("Plan.xlsx", "Plan merged.xlsx", &[])
            .len()
    };
    assert_eq!(edits("Plan v2.xlsx|Plan v3.xlsx|Plan v4.xlsx"), 3);
    assert_eq!(edits("Plan v2.xlsx|Plan v3.xlsx|Plan v4.xlsx|--force"), 2);
    assert_eq!(edits("Plan v2.xlsx|Plan v3.xlsx"), 2);

    std::fs::remove_file(desk.path("Plan.xlsx")).unwrap();
    assert!(
        merge("Plan v2.xlsx|Plan v3.xlsx")
            .err
            .contains("cannot tell which version")
    );
}

#[test]
fn one_persons_draft_is_not_taken_for_the_base() {
    let desk = Desk::new();
    save(&desk, "Plan.xlsx", 1, 100, &[]);
    save(&desk, "Plan Planning draft.xlsx", 2, 100, &[(1, 7), (5, 7)]);
    save(
        &desk,
        "Plan Planning.xlsx",
        3,
        100,
        &[(1, 7), (5, 7), (9, 7)],
    );
    save(&desk, "Plan Sales.xlsx", 4, 100, &[(1, 8)]);
    let merge = || {
        desk.run(&[
            "merge",
            "Plan Planning.xlsx",
            "Plan Sales.xlsx",
            "-o",
            "merged.xlsx",
        ])
    };
    let ran = merge();
    assert!(
        ran.status == 1 && ran.err.contains("Plan.xlsx, which is taken as the base"),
        "{}",
        ran.err
    );

    std::fs::remove_file(desk.path("Plan.xlsx")).unwrap();
    assert!(merge().err.contains("or only one"), "{}", merge().err);
}

#[test]
fn models_that_begin_as_one_template_stay_apart_once_they_are_filled_in() {
    let desk = Desk::new();
    save(&desk, "copies/North.xlsx", 1, 100, &[]);
    track(&desk, &[]);
    std::fs::copy(
        desk.path("copies/North.xlsx"),
        desk.path("copies/South.xlsx"),
    )
    .unwrap();
    assert!(track(&desk, &[]).err.contains("cannot tell whether"));
    save(&desk, "copies/North.xlsx", 2, 500, &[]);
    save(&desk, "copies/South.xlsx", 3, 900, &[]);
    let both = histories(&track(&desk, &["--format=json"]));
    assert_eq!(
        both,
        ["North: North<, North<North", "South: South<, South<South"]
    );

    std::fs::rename(
        desk.path("copies/South.xlsx"),
        desk.path("copies/Coast.xlsx"),
    )
    .unwrap();
    assert!(
        track(&desk, &[])
            .out
            .contains("2 workbooks; 0 versions added")
    );
}
