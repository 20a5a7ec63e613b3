//! The manual's page of rules is made from the opening comments of their files.

use std::fs;
use std::path::Path;

use xldiff_check::Rule;

const HEAD: &str = "# The rules of `check`

These need no settings. [Checking a workbook](checking.md) says how to choose among them. This page is made from
`shared/check/src/rules` by `UPDATE_DOCS=1 cargo test -p xldiff-check`.
";

#[test]
fn every_rule_has_its_page() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut page = HEAD.to_owned();
    for rule in Rule::ALL
        .iter()
        .filter(|it| !it.is_of_contract() && **it != Rule::FailedCheck)
    {
        let name = rule.about().0;
        let source = fs::read_to_string(root.join(format!("src/rules/{name}.rs"))).expect(name);
        let comment = source
            .lines()
            .map_while(|it| it.strip_prefix("//!"))
            .map(str::trim);
        let severity = format!("{:?}", rule.severity()).to_lowercase();
        page += &format!(
            "\n## `{name}` ({severity})\n\n{}\n",
            Vec::from_iter(comment).join("\n")
        );
    }
    let path = root.join("../../docs/reference/check-rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert_eq!(
        fs::read_to_string(path).unwrap().replace("\r\n", "\n"),
        page,
        "run with UPDATE_DOCS=1"
    );
}
