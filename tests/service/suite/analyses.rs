use reqwest::blocking::multipart::Part;
use serde_json::{Value, json};

use crate::deployment;
use crate::support::*;

const CONTRACT: &str =
    "tables:\n- sheet: Model\n  header_row: 1\n  fields:\n    Größe: { type: number, min: 0 }\n";

fn sizes(last: i32) -> Vec<u8> {
    workbook(|sheet| {
        sheet.write(0, 0, "Größe").unwrap();
        sheet.write_column(1, 0, [1, last]).unwrap();
    })
}

fn linked(api: &Api, link: &Value) -> String {
    String::from_utf8(api.fetch(link)).unwrap()
}

#[test]
fn trace_follows_a_cell() {
    let api = deployment();
    let trace = |cell: &'static str| file("file", "a.xlsx", book(1)).text("cell", cell);
    let result = api.run("trace", trace("Model!B1").text("direction", "dependents"));
    assert_eq!(result["edges"].as_array().unwrap().len(), 1);
    assert_has(&linked(&api, &result["text_url"]), "B3");
    assert_has(&linked(&api, &result["mermaid_url"]), "-->");
    assert_has(&api.failure("trace", trace("Nowhere!B1")), "Nowhere");
}

#[test]
fn check_takes_a_contract_however_it_was_saved_and_a_baseline() {
    let api = deployment();
    let windows = format!("\u{feff}{}", CONTRACT.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contract in [CONTRACT.into(), windows.into_bytes(), utf16] {
        let contract = Part::bytes::<Vec<u8>>(contract).file_name("contract.yaml");
        let result = api.run(
            "check",
            file("file", "a.xlsx", sizes(-1)).part("contract", contract),
        );
        assert_eq!(
            [&result["passed"], &result["findings"][0]["range"]],
            [&json!(false), &json!("A3")]
        );
        assert_has(&linked(&api, &result["sarif_url"]), "a.xlsx");
    }
    let id = api.upload("a.xlsx", sizes(-1));
    let fields = json!({ "upload_id": id, "upload_id_baseline": id, "contract": CONTRACT });
    assert_eq!(api.run_json("check", fields)["in_baseline"], 1);

    let with = |contract: &'static str| file("file", "a.xlsx", sizes(1)).text("contract", contract);
    assert_has(
        &api.failure("check", with("tabels: []")),
        "contract is not valid",
    );
    assert_refused(api.post("check", with("\n")), 400, "contract is empty");
}

#[test]
fn a_workbook_that_fails_its_contract_is_not_committed() {
    let api = deployment();
    let extract = |last| file("file", "gated.xlsx", sizes(last)).text("contract", CONTRACT);
    let good = api.run("extract", extract(2));
    let job = api.ended(&accepted(api.post("extract", extract(-2))));
    assert_eq!(job["error_code"], "contract_failed");
    assert_has(text(&job["error"]), "A3");
    let last = git(
        &api.repo,
        &["log", "-1", "--format=%H", "--", "default/gated.xlsx"],
    );
    assert_eq!(good["commit_sha"], last);
}

#[test]
fn audit_and_describe_read_a_file_or_a_committed_snapshot() {
    let api = deployment();
    let size = book(70).len();
    api.run("extract", file("file", "audited.xlsx", book(70)));
    let audit = api.run_json(
        "audit",
        json!({ "snapshot_path": "default/audited.xlsx/latest" }),
    );
    assert_eq!(audit["file_bytes"], size);
    let json: Value = serde_json::from_slice(&api.fetch(&audit["json_url"])).unwrap();
    assert_eq!(json["parts"], audit["parts"]);

    let description = api.run("describe", file("file", "a.xlsx", book(70)));
    assert_eq!(description["sheets"][0]["name"], "Model");
    assert_has(&linked(&api, &description["markdown_url"]), "Revenue");
}

#[test]
fn log_and_blame_follow_a_workbook_through_its_versions() {
    let api = deployment();
    // The third version has a new first row, and the fourth is older than all the others.
    let versions = [(2, 0, 100), (3, 0, 120), (4, 1, 120), (1, 0, 100)];
    let commits = versions.map(|(day, top, price)| {
        let book = workbook(|sheet| {
            sheet
                .write_column(top, 0, ["Price", "Units", "Tax"])
                .unwrap();
            sheet.write_column(top, 1, [price, 2, 7]).unwrap();
        });
        let form = file("file", "a.xlsx", book)
            .text("origin_path", "history/blamed.xlsx")
            .text("origin_committed_at", format!("2025-01-0{day}T00:00:00Z"));
        api.run("extract", form)["commit_sha"].take()
    });
    let each = |list: &Value, field: &str| -> Vec<Value> {
        let items = list.as_array().unwrap().iter();
        items
            .map(|item| item.pointer(field).unwrap().clone())
            .collect()
    };
    let log = api.run_json(
        "log",
        json!({ "path": "default/history/blamed.xlsx", "limit": 3 }),
    );
    assert_eq!(each(&log["versions"], "/summary/edits"), [1, 1, 0]);
    assert_has(&linked(&api, &log["text_url"]), &text(&commits[2])[..7]);

    let blame = api.run_json(
        "blame",
        json!({ "path": "blamed.xlsx", "cell": "Model!B2" }),
    );
    assert_eq!(
        each(&blame["changes"], "/commit"),
        [commits[1].clone(), commits[3].clone()]
    );
    assert_eq!(each(&blame["changes"], "/new"), ["120", "100"]);
    let unknown = api.ended(&accepted(
        api.post_json("log", json!({ "path": "none.xlsx" })),
    ));
    assert_eq!(unknown["error_code"], "not_found");
}

#[test]
fn compact_runs_the_plan_of_an_audit() {
    let api = deployment();
    let bloated = workbook(|sheet| {
        let bold = rust_xlsxwriter::Format::new().set_bold();
        for row in 0..20_000 {
            sheet.write_blank(row, 0, &bold).unwrap();
        }
    });
    let upload = || file("file", "a.xlsx", bloated.clone());
    let audit = api.run("audit", upload().text("plan", "true"));
    let plan = linked(&api, &audit["text_url"]);
    let result = api.run("compact", upload().text("plan", plan));
    assert_eq!(result["written"], true);
    assert!(api.fetch(&result["workbook_url"]).len() < bloated.len() / 4);
}
