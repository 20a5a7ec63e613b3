//! What each user may do, and how much of it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};
use xldiff_snapshot::sha256;

use crate::deployment_with;
use crate::support::*;

const CALLERS: [&str; 7] = [
    "a stranger",
    "auditor",
    "planner",
    "controller",
    "operator",
    "outsider",
    "nameless",
];

/// A route, its fields, and the status for each of [`CALLERS`]. `SNAPSHOT`, `HASH` and `JOB` are those of a
/// workbook that the planner sent.
#[rustfmt::skip]
const TABLE: &[(&str, &str, [u16; 7])] = &[
    ("GET health", "", [200, 200, 200, 200, 200, 200, 200]),
    ("GET openapi.json", "", [200, 200, 200, 200, 200, 200, 200]),
    ("GET sign-in", "", [200, 200, 200, 200, 200, 200, 200]),
    ("GET me", "", [401, 200, 200, 200, 200, 200, 200]),
    ("GET jobs/JOB", "", [401, 404, 200, 404, 404, 404, 404]),
    ("GET snapshots/workbooks", "", [401, 200, 200, 200, 200, 200, 200]),
    ("GET snapshots/versions", "workbook=default/a.xlsx", [401, 200, 200, 200, 200, 403, 200]),
    ("GET snapshots/download", "path=SNAPSHOT", [401, 200, 200, 200, 200, 403, 200]),
    ("GET snapshots/original", "path=SNAPSHOT", [401, 200, 200, 200, 200, 403, 200]),
    ("POST uploads", "size_bytes=1", [401, 201, 201, 201, 201, 201, 201]),
    ("POST describe", "upload_id=UPLOAD", [401, 400, 202, 400, 400, 400, 400]),
    ("POST describe", "snapshot_path=SNAPSHOT", [401, 202, 202, 202, 202, 403, 202]),
    ("POST extract", "file=", [401, 403, 202, 202, 202, 403, 202]),
    ("POST extract", "file= workbook=sales/b.xlsx", [401, 403, 403, 403, 403, 202, 202]),
    ("POST extract", "file= workbook=default-two/b.xlsx", [401, 403, 403, 403, 403, 403, 202]),
    ("POST status", "", [401, 202, 202, 202, 202, 202, 202]),
    ("POST status", "snapshot_repo_url=OTHER", [401, 403, 403, 403, 403, 403, 202]),
    ("POST evidence", "", [401, 202, 202, 202, 202, 202, 202]),
    ("POST approve", "workbook=a.xlsx dry_run=true", [401, 202, 202, 202, 202, 202, 202]),
    ("POST approve", "workbook=a.xlsx version=HASH comment_only=true comment=Why", [401, 403, 202, 202, 202, 202, 403]),
    ("POST approve", "workbook=a.xlsx version=HASH", [401, 403, 403, 202, 202, 202, 403]),
    ("POST configure", "settings_file=workbooks:", [401, 403, 403, 403, 202, 202, 202]),
    ("POST log", "path=a.xlsx", [401, 202, 202, 202, 202, 202, 202]),
    ("POST blame", "path=a.xlsx cell=Model!B1", [401, 202, 202, 202, 202, 202, 202]),
];

/// Every other route is a command on the caller's own files. Sent nothing, it gets as far as to miss them.
const ANY_OTHER: [u16; 7] = [401, 400, 400, 400, 400, 400, 400];

fn status_of(api: &Api, route: &str, fields: &str) -> u16 {
    let fields = Vec::from_iter(
        fields
            .split_whitespace()
            .map(|it| it.split_once('=').unwrap()),
    );
    let add = |form: Form, (name, value): &(&str, &str)| match *name {
        "file" => form.part("file", Part::bytes(book(2)).file_name("b.xlsx")),
        _ => form.text(name.to_string(), value.to_string()),
    };
    let response = match route.split_once(' ').unwrap() {
        ("GET", route) => api.get(route, &fields),
        (_, route) if fields.is_empty() => api.post_json(route, json!({})),
        (_, route) => api.post(route, fields.iter().fold(Form::new(), add)),
    };
    response.status().as_u16()
}

#[test]
fn every_route_obeys_every_role_and_folder() {
    let others = tempfile::tempdir().unwrap();
    let others = others.path().to_str().unwrap();
    let api = deployment_with(&[
        ("USERS", &users()),
        ("API_TOKENS", "nameless"),
        ("ALLOWED_REPO_PREFIXES", others),
    ]);
    let planner = api.with_token("planner");
    let job = accepted(planner.post("extract", file("file", "a.xlsx", book(1))));
    let snapshot = text(&planner.result_of(&job)["snapshot_path"]).to_owned();
    let words = [
        ("SNAPSHOT", snapshot),
        ("HASH", sha256(&book(1))),
        ("JOB", job),
        ("UPLOAD", planner.upload("a.xlsx", book(1))),
        ("OTHER", format!("{others}/repo")),
    ];
    let filled = |text: &str| {
        words.iter().fold(text.to_owned(), |text, (word, value)| {
            text.replace(word, value)
        })
    };

    let document = body(api.get("openapi.json", &[]), 200);
    let routes = document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .flat_map(|(path, methods)| {
            let route = path.replace("/api/v1/", "").replace("{job_id}", "JOB");
            methods
                .as_object()
                .unwrap()
                .keys()
                .map(move |it| format!("{} {route}", it.to_uppercase()))
        });
    let rest = BTreeSet::from_iter(routes.filter(|route| TABLE.iter().all(|row| row.0 != route)));
    for (route, fields, expected) in TABLE
        .iter()
        .copied()
        .chain(rest.iter().map(|it| (&**it, "", ANY_OTHER)))
    {
        let got = CALLERS
            .map(|caller| status_of(&api.with_token(caller), &filled(route), &filled(fields)));
        assert_eq!(got, expected, "{route} {fields}");
    }

    // What is looked for by name is found only in the caller's folders.
    let outsider = api.with_token("outsider");
    for (route, fields) in [
        ("log", json!({"path": "a.xlsx"})),
        ("log", json!({"path": "default/a.xlsx"})),
        (
            "approve",
            json!({"workbook": "a.xlsx", "version": words[1].1}),
        ),
    ] {
        let job = outsider.ended(&accepted(outsider.post_json(route, fields)));
        assert_has(text(&job["error"]), "has no workbook");
    }
    let listed = || body(outsider.get("snapshots/workbooks", &[]), 200)["workbooks"].clone();
    assert_eq!(
        eventually("the outsider's workbook", || Some(listed())
            .filter(|it| *it != json!([]))),
        json!(["sales/b.xlsx"])
    );
    for route in ["status", "evidence"] {
        let answer = outsider.run_json(route, json!({})).to_string();
        assert!(
            answer.contains("sales/b.xlsx") && !answer.contains("a.xlsx"),
            "{answer}"
        );
    }
    let original = api
        .with_token("auditor")
        .get("snapshots/original", &[("path", &words[0].1)]);
    assert_eq!(original.bytes().unwrap(), book(1));
    assert_has(&api.log(), r#""job_type":"extract","user":"planner""#);
}

#[test]
fn two_approvals_at_once_are_both_kept_and_neither_counts_twice() {
    let api = deployment_with(&[("USERS", &users())]);
    api.with_token("planner")
        .run("extract", file("file", "a.xlsx", book(1)));
    api.with_token("operator").run_json(
        "configure",
        json!({"settings_file": "workbooks: [{path: a.xlsx, approvals: {needed: 3}}]"}),
    );
    let approve = |name: &str| {
        (
            api.with_token(name),
            accepted(api.with_token(name).post_json(
                "approve",
                json!({"workbook": "a.xlsx", "version": sha256(&book(1))}),
            )),
        )
    };
    let standing =
        || api.with_token("auditor").run_json("status", json!({}))["workbooks"][0].take();
    for (api, job) in ["controller", "director", "controller"].map(approve) {
        api.result_of(&job);
    }
    let mut names = briefly(&standing()["newest"]["approvals"], &["/by"]);
    names.sort();
    assert_eq!(names, ["controller", "controller", "director"]);
    assert_eq!(
        briefly(&json!([standing()]), &["/state", "/approvals_missing"]),
        ["waiting 1"]
    );
    let (operator, job) = approve("operator");
    assert_eq!(operator.result_of(&job)["state"], "approved");
}

#[test]
fn a_user_past_their_share_is_refused_and_holds_up_nobody() {
    let released = Arc::new(AtomicBool::new(false));
    let gate = released.clone();
    let origin = Stub::new(move |_, _, stream| {
        eventually("the release", || gate.load(SeqCst).then_some(()));
        reply(stream, "200 OK", &book(1));
    });
    let shares = [
        ("MAX_JOBS_PER_USER", "2"),
        ("MAX_BYTES_PER_USER", "1000000"),
    ];
    let api = deployment_with(
        &[
            &shares[..],
            &[("USERS", &users()), ("ALLOWED_FETCH_HOSTS", "127.0.0.1")],
        ]
        .concat(),
    );
    let (planner, auditor) = (api.with_token("planner"), api.with_token("auditor"));
    let slow = || planner.post_json("describe", json!({"file_url": origin.url}));
    let jobs = [accepted(slow()), accepted(slow())];
    assert_refused(slow(), 429, "MAX_JOBS_PER_USER");
    auditor.run("describe", file("file", "a.xlsx", book(1)));
    released.store(true, SeqCst);
    jobs.iter().for_each(|it| drop(planner.result_of(it)));
    accepted(slow());

    let upload = |api: &Api| api.post_json("uploads", json!({"size_bytes": 600_000}));
    body(upload(&planner), 201);
    assert_refused(upload(&planner), 429, "MAX_BYTES_PER_USER");
    assert_refused(
        planner.post("describe", file("file", "a.xlsx", padded(book(1), 500_000))),
        429,
        "MAX_BYTES_PER_USER",
    );
    body(upload(&auditor), 201);
    assert_refused(
        auditor.post_json("uploads", json!({"size_bytes": 1_000_001})),
        413,
        "MAX_BYTES_PER_USER",
    );
}

#[test]
fn a_ci_job_sends_a_workbook_with_its_issuers_token() {
    let issuer = Issuer::start();
    let api = deployment_with(&[("USERS", &issuer.users())]);
    let pipeline = api.with_token(&issuer.token("xldiff"));
    pipeline.run("extract", file("file", "a.xlsx", book(1)));
    let versions: Value = body(
        pipeline.get("snapshots/versions", &[("workbook", "default/a.xlsx")]),
        200,
    );
    assert_eq!(versions["versions"][0]["submitted_by"], "pipeline");
    let elsewhere = api.with_token(&issuer.token("payroll"));
    assert_refused(
        elsewhere.request(Method::GET, "me").send().unwrap(),
        401,
        "audience",
    );
}
