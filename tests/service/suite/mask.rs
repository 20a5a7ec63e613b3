use serde_json::Value;

use crate::deployment;
use crate::support::*;

#[test]
fn mask_gives_a_package_and_the_map_back() {
    let api = deployment();
    let form = || file("file", "falcon.xlsx", book(48_250));
    let result = api.run("mask", form());
    assert_eq!(result["raw_value_occurrences"], 0);
    let files = unzip(&api.fetch(&result["archive_url"]));
    let map: Value = serde_json::from_slice(&files["map.json"]).unwrap();
    assert_eq!(map["SheetX1"], "Model");
    let description = String::from_utf8_lossy(&files["description.md"]);
    assert_has(&description, "=B1*B2");
    assert!(!description.contains("Revenue") && !description.contains("falcon"));

    let result = api.run("mask", form().text("keep_labels", "true"));
    let files = unzip(&api.fetch(&result["archive_url"]));
    let description = String::from_utf8_lossy(&files["description.md"]);
    assert_has(&description, "Revenue");
    assert!(!description.contains("48250"));
}
