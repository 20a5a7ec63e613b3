//! Nobody approves their own work, whichever way it reached the repo.

use serde_json::{Value, json};
use xldiff_snapshot::sha256;

use crate::deployment_with;
use crate::support::*;

/// Sends a budget with some changed costs, and gives its hash.
fn send(
    api: &Api,
    user: &str,
    (saved_by, changes): (&str, &[(u32, u32)]),
    fields: &[(&'static str, &str)],
) -> String {
    let book = budget(saved_by, "2026-01-01", changes);
    let form = fields.iter().fold(
        file("file", "a.xlsx", book.clone()),
        |form, &(name, value)| form.text(name, value.to_owned()),
    );
    api.with_token(user).run("extract", form);
    sha256(&book)
}

fn approve(api: &Api, user: &str, version: &str, dry_run: bool) -> Value {
    api.with_token(user).run_json(
        "approve",
        json!({"workbook": "a.xlsx", "version": version, "dry_run": dry_run}),
    )
}

#[test]
fn each_sender_of_a_file_and_its_saver_are_barred() {
    let api = deployment_with(&[("USERS", &users())]);
    let version = send(&api, "controller", ("Director", &[]), &[]);
    let earlier = [
        ("origin_committed_at", "2025-01-01T00:00:00Z"),
        ("origin_author", "Pipeline"),
    ];
    send(&api, "planner", ("Director", &[]), &earlier);
    for user in ["controller", "director"] {
        assert_has(
            &approve(&api, user, &version, true)["objection"].to_string(),
            "someone else must approve it",
        );
    }
    assert_eq!(
        approve(&api, "operator", &version, false)["state"],
        "approved"
    );
}

#[test]
fn an_approved_sibling_does_not_clear_a_branch_that_is_merged_later() {
    let api = deployment_with(&[("USERS", &users())]);
    let first = send(&api, "planner", ("Planning", &[]), &[]);
    approve(&api, "director", &first, false);
    let own = send(&api, "controller", ("Planning", &[(1, 5)]), &[]);
    let sibling = send(
        &api,
        "planner",
        ("Planning", &[(2, 6)]),
        &[("parents", &first)],
    );
    assert_eq!(
        approve(&api, "controller", &sibling, false)["state"],
        "approved"
    );
    let merged = send(
        &api,
        "planner",
        ("Planning", &[(1, 5), (2, 6)]),
        &[("parents", &own), ("parents", &sibling)],
    );
    assert_has(
        &approve(&api, "controller", &merged, true)["objection"].to_string(),
        "that nobody has approved",
    );
}
