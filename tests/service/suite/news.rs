//! What a team is told of its versions: by callback, and in the audit log.

use std::fs;

use serde_json::{Value, json};
use xldiff_snapshot::sha256;

use super::CALLBACK_SECRET;
use crate::deployment_with;
use crate::support::*;

#[test]
fn each_change_of_a_state_is_told_once() {
    let receiver = Stub::serving(Vec::new());
    let api = deployment_with(&[
        ("USERS", &users()),
        ("APPROVAL_CALLBACK_URL", &receiver.url),
        ("CALLBACK_SECRET", CALLBACK_SECRET),
    ]);
    let home = tempfile::tempdir().unwrap();
    let run = |user: &str, args: &[&str]| {
        api.with_token(user)
            .command(home.path(), args)
            .output()
            .unwrap()
    };
    let save = |day: u32| {
        let book = budget("Planning", &format!("2026-01-0{day}"), &[(1, 100 + day)]);
        fs::write(home.path().join(format!("Budget v{day}.xlsx")), &book).unwrap();
        sha256(&book)
    };
    let settings = "workbooks: [{path: Budget*, outputs: [{cell: Total, tolerance: 10}], approvals: {routine: true}}]";
    fs::write(home.path().join(".xldiff.yaml"), settings).unwrap();
    save(1);
    save(2);
    let held_back = run("planner", &["track", "."]);
    assert_has(
        &String::from_utf8_lossy(&held_back.stderr),
        "only an admin can store its settings",
    );
    assert_eq!(
        api.with_token("auditor").run_json("status", json!({}))["workbooks"],
        json!([])
    );

    assert!(run("operator", &["track", "."]).status.success());
    for user in ["controller", "director"] {
        assert!(run(user, &["approve", "Budget.xlsx"]).status.success());
    }
    let [third, _] = [3, 4].map(|day| {
        let version = save(day);
        assert!(run("planner", &["track", "."]).status.success());
        version
    });
    assert!(
        run(
            "director",
            &[
                "approve",
                "Budget.xlsx",
                "--version",
                &third,
                "--reject",
                "-m",
                "No"
            ]
        )
        .status
        .success()
    );

    let expected = [
        "Budget v2.xlsx approved",
        "Budget v2.xlsx waiting",
        "Budget v3.xlsx rejected",
        "Budget v3.xlsx routine",
        "Budget v4.xlsx routine",
        "Budget v4.xlsx waiting",
    ];
    let mut told = eventually("the news", || {
        let bodies = Value::from_iter(
            receiver
                .heard()
                .iter()
                .map(|it| serde_json::from_slice::<Value>(&it.body).unwrap()),
        );
        Some(briefly(
            &bodies,
            &["/result/version/subject", "/result/state"],
        ))
        .filter(|it| it.len() >= expected.len())
    });
    told.sort();
    assert_eq!(told, expected);
}

#[test]
fn the_audit_log_names_workbooks_and_refusals_but_no_cell() {
    let api = deployment_with(&[("USERS", &users())]);
    let (planner, book) = (
        api.with_token("planner"),
        budget("Planning", "2026-01-01", &[(2, 73_219)]),
    );
    planner.run("extract", file("file", "a.xlsx", book.clone()));
    let latest = [("path", "default/a.xlsx/latest")];
    assert_eq!(
        api.with_token("outsider")
            .get("snapshots/original", &latest)
            .status(),
        403
    );
    assert_eq!(
        api.with_token("nobody")
            .get("snapshots/original", &latest)
            .status(),
        401
    );
    api.with_token("auditor").get("snapshots/original", &latest);
    let contract = "tables: [{sheet: Model, fields: {'101': {max: 500}}}]";
    assert_has(
        &planner.failure(
            "extract",
            file("file", "a.xlsx", book).text("contract", contract),
        ),
        "73219",
    );
    for line in [
        r#""user":"auditor","paths":"default/a.xlsx/latest""#,
        r#""status":403,"error":"default/a.xlsx/latest is not in your folders"#,
        r#""status":401"#,
        "fails its contract",
    ] {
        eventually(line, || api.log().contains(line).then_some(()));
    }
    assert!(!api.log().contains(r#"73219\""#));
}
