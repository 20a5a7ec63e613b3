use reqwest::Method;
use reqwest::blocking::multipart::Form;
use serde_json::json;

use crate::deployment;
use crate::support::*;

#[test]
fn a_request_that_cannot_be_a_job_is_a_400_that_says_why() {
    let api = deployment();
    let with =
        |name: &'static str, value: &'static str| file("file", "a.xlsx", book(1)).text(name, value);
    for (route, form, words) in [
        (
            "flatten",
            Form::new().text("format", "zip"),
            "no workbook was given",
        ),
        ("flatten", Form::new().text("file", "a.xlsx"), "file=@"),
        ("flatten", Form::new().text("upload_id", "1"), "upload_id"),
        ("flatten", with("format", "rar"), "zip, tar.gz"),
        (
            "flatten",
            with("include_evaluated", "maybe"),
            "true or false",
        ),
        (
            "flatten",
            with("include_evalutaed", "true"),
            "no field \"include_evalutaed\"",
        ),
        (
            "flatten",
            with("callback_url", "mailto:a@example.com"),
            "only http",
        ),
        (
            "extract",
            with("hook_payload", "{"),
            "hook_payload is not a JSON object",
        ),
        (
            "extract",
            with("origin_committed_at", "Monday"),
            "origin_committed_at",
        ),
        (
            "extract",
            with("origin_committed_at", "2999-01-01T00:00:00Z"),
            "future",
        ),
        (
            "extract",
            with("snapshot_repo_url", "--upload-pack=x"),
            "not a git remote",
        ),
        ("compare", file("file_a", "a.xlsx", book(1)), "file_b"),
        (
            "compare",
            pair(book(1), book(1)).text("snapshot_path_a", "a"),
            "only one of",
        ),
        (
            "compare",
            pair(book(1), book(1)).text("diff_context", "-1"),
            "diff_context",
        ),
        (
            "compare",
            pair(book(1), book(1)).text("tolerance", "-1"),
            "tolerance",
        ),
    ] {
        assert_refused(api.post(route, form), 400, words);
    }
}

#[test]
fn a_path_cannot_leave_its_folder_or_reach_git() {
    let api = deployment();
    for path in [
        "../a.xlsx",
        "a/../../b",
        "/etc/a",
        ".git/config",
        "a\\.GIT\\b",
    ] {
        let form = file("file", "a.xlsx", book(1)).text("origin_path", path);
        assert_refused(api.post("extract", form), 400, "cannot be used");
        assert_refused(
            api.get("snapshots/download", &[("path", path)]),
            400,
            "cannot be used",
        );
        let paths = json!({ "snapshot_path_a": path, "snapshot_path_b": path });
        assert_refused(api.post_json("compare", paths), 400, "cannot be used");
    }
    let result = api.run("extract", file("file", "../../climber.xlsx", book(1)));
    assert!(text(&result["snapshot_path"]).starts_with("default/climber.xlsx/"));
}

#[test]
fn an_upload_over_the_limit_is_a_413() {
    let api = deployment();
    let response = api.post_json("uploads", json!({ "size_bytes": 16_000_001 }));
    assert_refused(response, 413, "MAX_UPLOAD_BYTES");
    let unsent = body(
        api.post_json("uploads", json!({ "size_bytes": 16_000_000 })),
        201,
    );
    let response = api.post_json("flatten", json!({ "upload_id": unsent["upload_id"] }));
    assert_refused(response, 400, "not PUT yet");
}

#[test]
fn what_does_not_exist_is_a_404() {
    let api = deployment();
    for route in [
        "jobs/6f1c1b1e-5a0e-4c55-9d57-000000000000",
        "jobs/uuid-123",
        "nothing",
    ] {
        assert_refused(api.get(route, &[]), 404, "no such");
    }
}

#[test]
fn no_route_of_the_api_gives_data_without_a_token() {
    let api = deployment();
    let id = accepted(api.post("flatten", file("file", "a.xlsx", book(1))));
    let as_holder_of = |token: Option<&str>| Api {
        token: token.map(str::to_owned),
        ..Api::clone(&api)
    };
    assert_eq!(as_holder_of(Some("second-token")).poll(&id)["job_id"], id);
    assert_eq!(
        body(as_holder_of(None).get("health", &[]), 200)["status"],
        "ok"
    );

    let document = body(as_holder_of(None).get("openapi.json", &[]), 200);
    let mut open = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let route = path.trim_start_matches("/api/v1/").replace("{job_id}", &id);
        for method in methods.as_object().unwrap().keys() {
            let method = Method::from_bytes(method.to_uppercase().as_bytes()).unwrap();
            let refuses = |token| {
                let request = as_holder_of(token).request(method.clone(), &route);
                request.send().unwrap().status() == 401
            };
            if ![None, Some("first-toke"), Some("")]
                .into_iter()
                .all(refuses)
            {
                open.push(route.clone());
            }
        }
    }
    assert_eq!(open, ["sign-in", "health", "openapi.json"]);
}
