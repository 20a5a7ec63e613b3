use reqwest::blocking::multipart::Part;
use serde_json::json;

use crate::deployment;
use crate::support::*;

fn inputs(price: u32, units: u32) -> Vec<u8> {
    workbook(|sheet| {
        sheet.write_column(0, 0, ["Price", "Units"]).unwrap();
        sheet.write_column(0, 1, [price, units]).unwrap();
    })
}

#[test]
fn a_merge_lists_its_conflicts_and_takes_answers_to_them() {
    let api = deployment();
    let versions = || {
        let part = |bytes| Part::bytes::<Vec<u8>>(bytes).file_name("a.xlsx");
        file("file_base", "a.xlsx", inputs(10, 2))
            .part("file_ours", part(inputs(11, 2)))
            .part("file_theirs", part(inputs(12, 3)))
    };
    let first = api.run("merge", versions());
    assert_eq!(
        [
            &first["summary"]["conflicts"],
            &first["conflicts"][0]["theirs"]
        ],
        [&json!(1), &json!("12")]
    );

    let answers = json!({ text(&first["conflicts"][0]["id"]): 13 });
    let second = api.run("merge", versions().text("resolve", answers.to_string()));
    assert_eq!(second["summary"]["conflicts"], 0);
    let against_expected = api.run(
        "compare",
        pair(api.fetch(&second["workbook_url"]), inputs(13, 3)),
    );
    assert_eq!(against_expected["summary"]["edits"], 0);
}
