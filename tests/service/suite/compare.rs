use serde_json::{Value, json};

use crate::deployment;
use crate::support::*;

#[track_caller]
fn assert_price_changed(result: &Value, old: &str, new: &str) {
    assert_eq!(result["summary"]["edits"], 1, "{result:#}");
    let change = &result["diff_json"][0];
    let found = ["category", "cell", "old", "new"].map(|field| &change[field]);
    assert_eq!(found, ["value_hardcoded", "B1", old, new]);
}

#[test]
fn compare_gives_json_and_a_patch_inline_and_by_link() {
    let api = deployment();
    let result = api.run("compare", pair(book(100), book(120)));
    assert_price_changed(&result, "100", "120");
    assert_has(text(&result["diff_unified"]), "-B1\t100\n+B1\t120\n A2");
    assert_eq!(result["inline"], true);
    let linked: Value = serde_json::from_slice(&api.fetch(&result["diff_json_url"])).unwrap();
    assert_eq!(linked["diff_json"], result["diff_json"]);
    assert_eq!(
        api.fetch(&result["diff_unified_url"]),
        text(&result["diff_unified"]).as_bytes()
    );
}

#[test]
fn output_chooses_what_is_inline() {
    let api = deployment();
    let result = api.run("compare", pair(book(1), book(2)).text("output", "json"));
    assert!(result["diff_json"].is_array() && result.get("diff_unified").is_none());
    let form = pair(book(1), book(2))
        .text("output", "text")
        .text("diff_context", "0");
    let result = api.run("compare", form);
    assert!(result.get("diff_json").is_none() && result["diff_json_url"].is_string());
    assert!(!text(&result["diff_unified"]).contains("\n A2"));
}

#[test]
fn the_options_of_the_command_line_are_fields() {
    let api = deployment();
    let (old, new) = (
        api.upload("a.xlsx", book(100)),
        api.upload("b.xlsx", book(101)),
    );
    for (name, value, edits) in [
        ("align", json!(false), 1),
        ("keys", json!(["A"]), 1),
        ("tolerance", json!(1), 0),
        ("relative_tolerance", json!(0.02), 0),
        ("ignore_sheets", json!(["Model"]), 0),
        ("ignore_ranges", json!(["C:C", "Model!B1"]), 0),
        ("ignore_categories", json!(["value_hardcoded"]), 0),
    ] {
        let fields = json!({ "upload_id_a": old, "upload_id_b": new, name: value });
        assert_eq!(
            api.run_json("compare", fields)["summary"]["edits"],
            edits,
            "{name}"
        );
    }
}

#[test]
fn a_side_may_be_a_committed_snapshot_or_its_archive() {
    let api = deployment();
    let [old, new] = [30, 31].map(|price| {
        api.run("extract", file("file", "sides.xlsx", book(price)))["snapshot_path"].take()
    });
    let result = api.run_json(
        "compare",
        json!({ "snapshot_path_a": old, "snapshot_path_b": new }),
    );
    assert_price_changed(&result, "30", "31");

    let zip = api
        .get("snapshots/download", &[("path", text(&new))])
        .bytes()
        .unwrap();
    let form = file("file_a", "a.zip", zip.into()).text("snapshot_path_b", text(&old).to_owned());
    assert_price_changed(&api.run("compare", form), "31", "30");

    let form = file("file_a", "a.xlsx", book(1)).text("snapshot_path_b", "default/none");
    assert_has(&api.failure("compare", form), "no snapshot at default/none");
}

#[test]
fn files_over_ten_megabytes_and_a_huge_diff_go_by_link() {
    let api = deployment();
    let [old, new] =
        [1, 2].map(|seed| api.upload("a.xlsx", padded(long_book(4000, seed), 11_000_000)));
    let fields = json!({ "upload_id_a": old, "upload_id_b": new, "align": false });
    let result = api.run_json("compare", fields);
    assert_eq!(result["inline"], false);
    assert!(result.get("diff_json").is_none() && result.get("diff_unified").is_none());
    assert_eq!(result["summary"]["values_hardcoded_changed"], 12_000);
    let diff: Value = serde_json::from_slice(&api.fetch(&result["diff_json_url"])).unwrap();
    assert_eq!(diff["diff_json"].as_array().unwrap().len(), 12_000);
}

#[test]
fn a_job_writes_only_the_formats_that_are_asked_for() {
    let api = deployment();
    let result = api.run("compare", pair(book(1), book(2)).text("formats", "json"));
    let links = Vec::from_iter(
        result
            .as_object()
            .unwrap()
            .keys()
            .filter(|it| it.ends_with("_url")),
    );
    assert_eq!(links, ["diff_json_url"]);
    assert_eq!(result["diff_json"][0]["cell"], "B1");
    assert_refused(
        api.post("compare", pair(book(1), book(2)).text("formats", "pdf")),
        400,
        "markdown",
    );
}
