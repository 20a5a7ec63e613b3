use crate::deployment;
use crate::support::*;

fn text_of(api: &Api, result: &serde_json::Value) -> String {
    String::from_utf8(api.fetch(&result["text_url"])).unwrap()
}

#[test]
fn a_what_if_a_sensitivity_and_a_bridge_are_jobs() {
    let api = deployment();
    let what_if = api.run(
        "calc",
        file("file", "a.xlsx", book(10)).text("set", "Price=41"),
    );
    assert_has(&text_of(&api, &what_if), "82");
    let sensitivity = api.run("sensitivity", file("file", "a.xlsx", book(10)));
    assert_has(&text_of(&api, &sensitivity), "Units");
    let bridge = api.run(
        "reconcile",
        pair(book(10), book(12)).text("outputs", "Revenue"),
    );
    assert_eq!(bridge["results"]["outputs"][0]["steps"][0]["change"], 4.0);
}

#[test]
fn a_redacted_comparison_has_no_value_in_its_result_or_behind_its_links() {
    let api = deployment();
    let result = api.run(
        "compare",
        pair(book(765_401), book(765_402)).text("redact", "true"),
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
