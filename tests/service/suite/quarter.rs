//! A quarter in a team that has no git: copies arrive, one is rejected, two are merged, and one is approved.

use std::fs;

use serde_json::Value;
use xldiff_snapshot::sha256;

use super::CALLBACK_SECRET;
use crate::deployment_with;
use crate::support::*;

#[test]
fn the_evidence_pack_shows_what_happened_in_the_quarter() {
    let receiver = Stub::serving(Vec::new());
    let api = deployment_with(&[
        ("USERS", &users()),
        ("APPROVAL_CALLBACK_URL", &receiver.url),
        ("CALLBACK_SECRET", CALLBACK_SECRET),
    ]);
    let home = tempfile::tempdir().unwrap();
    let path = |name: &str| home.path().join(name);
    let command = |user: &str, args: &[&str]| api.with_token(user).command(home.path(), args);
    let run = |user: &str, args: &[&str]| output(&mut command(user, args));
    let json = |args: &[&str]| -> Value {
        serde_json::from_str(&run("auditor", &[args, &["--format=json"]].concat())).unwrap()
    };
    let arrive = |user: &str, name: &str, book: Vec<u8>| {
        fs::write(path("copies").join(name), &book).unwrap();
        assert_has(&run(user, &["track", "copies"]), "1 version added");
        sha256(&book)
    };

    fs::create_dir(path("copies")).unwrap();
    let first = arrive(
        "planner",
        "Budget.xlsx",
        budget("Planning", "2025-12-20", &[]),
    );
    fs::write(path("settings.yaml"), "workbooks: [{path: Budget.xlsx, owner: Planning, outputs: [{cell: Total}], approvals: {from: [controller, director]}}]").unwrap();
    run("operator", &["configure", "settings.yaml"]);
    run("director", &["approve", "Budget.xlsx"]);

    arrive(
        "planner",
        "Budget v2.xlsx",
        budget("Planning", "2026-01-10", &[(1, 9000)]),
    );
    run(
        "director",
        &[
            "approve",
            "Budget.xlsx",
            "--reject",
            "-m",
            "Cost 1 is in cents",
        ],
    );
    let sales = arrive(
        "planner",
        "Budget v2 (2).xlsx",
        budget("Sales", "2026-02-03", &[(4, 150), (5, 160)]),
    );
    let plant = arrive(
        "planner",
        "Budget v3.xlsx",
        budget("Plant", "2026-02-05", &[(9, 70), (10, 80)]),
    );
    run(
        "controller",
        &[
            "merge",
            "copies/Budget v2 (2).xlsx",
            "copies/Budget v3.xlsx",
            "-o",
            "merged.xlsx",
        ],
    );
    let merged = arrive(
        "controller",
        "Budget FINAL.xlsx",
        saved_as(
            fs::read(path("merged.xlsx")).unwrap(),
            "Finance",
            "2026-03-30",
        ),
    );

    let standing = briefly(
        &json(&["status"])["workbooks"],
        &["/workbook", "/owner", "/state", "/waits_for", "/edits"],
    );
    assert_eq!(
        standing,
        [r#"default/Budget.xlsx Planning waiting ["director"] 4"#]
    );
    let own = command("controller", &["approve", "Budget.xlsx"])
        .output()
        .unwrap();
    assert_has(
        &String::from_utf8_lossy(&own.stderr),
        "someone else must approve it",
    );
    let approval = command("director", &["approve", "Budget.xlsx", "-m", "As agreed"])
        .output()
        .unwrap();
    assert_has(&String::from_utf8_lossy(&approval.stderr), "109 → 70");
    assert_has(
        &String::from_utf8_lossy(&approval.stdout),
        "State: approved",
    );

    let quarter = ["evidence", "--since=2026-01-01", "--until=2026-03-31"];
    let pack = json(&quarter);
    let fields = [
        "/subject",
        "/saved_by",
        "/submitted_by",
        "/state",
        "/approvals/0/by",
        "/approvals/0/comment",
    ];
    assert_eq!(
        briefly(&pack["versions"], &fields),
        [
            "Budget v2.xlsx Planning planner rejected director Cost 1 is in cents",
            "Budget v2 (2).xlsx Sales planner superseded",
            "Budget v3.xlsx Plant planner superseded",
            "Budget FINAL.xlsx Finance controller approved director As agreed",
        ]
    );
    let [rejected, from_sales, from_plant, last] = [0, 1, 2, 3].map(|it| &pack["versions"][it]);
    assert_eq!(
        briefly(
            &rejected["edits"],
            &["/cells/0/cell", "/cells/0/old", "/cells/0/new"]
        ),
        ["B1 101 9000"]
    );
    assert_has(&rejected["effects"].to_string(), "Total");
    assert!(
        [from_sales, from_plant]
            .iter()
            .all(|it| it["parents"][0] == *first && it["covered_by"] == *merged)
    );
    assert_eq!(
        [
            &last["parents"][0],
            &last["parents"][1],
            &last["approvals"][0]["compared_with"]
        ],
        [&*plant, &sales, &first]
    );
    assert_eq!(pack["commit"], git(&api.repo, &["rev-parse", "HEAD"]));
    assert_eq!(
        briefly(
            &json(&["blame", "Budget.xlsx", "Model!B4"])["changes"],
            &["/subject"]
        )[0],
        "Budget v2 (2).xlsx"
    );

    for name in ["pack.html", "pack.xlsx"] {
        run("auditor", &[&quarter[..], &["-o", name]].concat());
        assert_has(
            &run("auditor", &["evidence", "--verify", name]),
            "exactly what the commit",
        );
    }
    let told = eventually("the callbacks", || {
        Some(receiver.heard()).filter(|it| it.len() >= 8)
    });
    let told = Value::from_iter(
        told.iter()
            .map(|it| serde_json::from_slice::<Value>(&it.body).unwrap()),
    );
    let told = briefly(
        &told,
        &[
            "/type",
            "/result/version/subject",
            "/result/state",
            "/result/waits_for",
        ],
    );
    for news in [
        r#"version_waiting Budget v2.xlsx waiting ["controller","director"]"#,
        "version_decided Budget v2.xlsx rejected []",
        r#"version_waiting Budget FINAL.xlsx waiting ["director"]"#,
        "version_decided Budget FINAL.xlsx approved []",
    ] {
        assert!(
            told.contains(&news.to_owned()),
            "{news} is not among {told:#?}"
        );
    }
}
