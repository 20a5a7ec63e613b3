use rust_xlsxwriter::Formula;

use crate::deployment;
use crate::support::*;

fn sales(price: u32) -> Vec<u8> {
    workbook(|sheet| {
        sheet
            .write_column(0, 0, ["Price", "Units", "Revenue"])
            .unwrap();
        sheet.write_column(0, 1, [price, 3]).unwrap();
        sheet
            .write(
                2,
                1,
                Formula::new("=B1*B2").set_result((3 * price).to_string()),
            )
            .unwrap();
    })
}

fn text_of(api: &Api, result: &serde_json::Value) -> String {
    String::from_utf8(api.fetch(&result["text_url"])).unwrap()
}

#[test]
fn a_what_if_a_sensitivity_and_a_bridge_are_jobs() {
    let api = deployment();
    let what_if = api.run(
        "calc",
        file("file", "a.xlsx", sales(10)).text("set", "Price=41"),
    );
    assert_has(&text_of(&api, &what_if), "123");
    let sensitivity = api.run("sensitivity", file("file", "a.xlsx", sales(10)));
    assert_has(&text_of(&api, &sensitivity), "Units");
    let bridge = api.run(
        "reconcile",
        pair(sales(10), sales(12)).text("outputs", "Revenue"),
    );
    assert_eq!(bridge["results"]["outputs"][0]["steps"][0]["change"], 6.0);
}

#[test]
fn a_redacted_comparison_has_no_value_in_its_result_or_behind_its_links() {
    let api = deployment();
    let result = api.run(
        "compare",
        pair(sales(765_401), sales(765_402)).text("redact", "true"),
    );
    assert_eq!(result["redacted"], true);
    let links = [
        "diff_json_url",
        "diff_unified_url",
        "report_url",
        "markdown_url",
        "text_url",
    ];
    let linked = links.map(|link| String::from_utf8(api.fetch(&result[link])).unwrap());
    for report in linked.iter().chain(&[
        result["diff_json"].to_string(),
        result["diff_unified"].to_string(),
    ]) {
        assert!(
            report.contains("B1") && !report.contains("76540") && !report.contains("Price"),
            "{report}"
        );
    }
}
