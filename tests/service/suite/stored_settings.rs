//! The settings that the Snapshot Repo holds for a workbook.

use serde_json::json;

use crate::deployment;
use crate::support::*;

#[test]
fn a_job_on_snapshots_hides_what_the_stored_settings_call_sensitive_wherever_it_has_moved() {
    let api = deployment();
    let extract = |first_row: u32, salary: u32, rent: u32| {
        let book = workbook(|sheet| {
            sheet
                .write_column(first_row, 0, ["Salary", "Rent", "Power"])
                .unwrap();
            sheet
                .write_column(first_row, 1, [salary, rent, 30])
                .unwrap();
        });
        api.run("extract", file("file", "payroll.xlsx", book))["snapshot_path"].take()
    };
    let old = extract(0, 71_001, 500);
    api.run_json("configure", json!({"settings_file": "workbooks: [{path: payroll.xlsx, sensitive: ['Model!B1']}]", "workbooks": "payroll.xlsx"}));
    let new = extract(2, 72_002, 654);
    for (route, fields) in [
        (
            "compare",
            json!({"snapshot_path_a": old, "snapshot_path_b": new}),
        ),
        (
            "read",
            json!({"snapshot_path": "default/payroll.xlsx/latest"}),
        ),
        ("log", json!({"path": "payroll.xlsx", "edits": true})),
    ] {
        let said = api.fetch(&api.run_json(route, fields)["text_url"]);
        let said = String::from_utf8(said).unwrap().replace(',', "");
        assert!(
            !said.contains("71001") && !said.contains("72002"),
            "{route}: {said}"
        );
        assert!(route == "log" || said.contains("654"), "{route}: {said}");
    }
}
