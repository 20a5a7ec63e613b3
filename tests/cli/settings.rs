//! `.xldiff.yaml`

use serde_json::Value;

use crate::support::{Desk, Ran, V1};

const MANUAL: &str = include_str!("../../docs/reference/settings-file.md");
const BUDGET: &str = "plans/budget.xlsx";

fn example() -> &'static str {
    MANUAL
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

/// `top` blank rows come first.
fn plan(salary: u32, top: usize) -> String {
    let (net, [sales, pay, rent, total]) = (100_000 - salary, [1, 2, 3, 4].map(|row| row + top));
    "\n".repeat(top)
        + &format!(
            "Sales | 110000\nSalary | {salary}\nRent | 10000\nNet income | =B{sales}-B{pay}-B{rent} -> {net}\nBalance check | =B{sales}-B{pay}-B{rent}-B{total} -> 0"
        )
}

fn commit(desk: &Desk) {
    desk.git(&["add", "--all", "--", ".", ":!.home"]);
    desk.git(&["commit", "--quiet", "--message", "Change the plan"]);
}

fn repo(settings: impl AsRef<[u8]>) -> Desk {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    desk.write(".xldiff.yaml", settings);
    desk.book(BUDGET, &[("Plan", &plan(47_123, 0))]);
    commit(&desk);
    desk
}

fn compare(desk: &Desk, rows: &str, options: &[&str]) -> Ran {
    desk.book(BUDGET, &[("Plan", rows)]);
    desk.run(&[&["compare", "HEAD:plans/budget.xlsx", BUDGET], options].concat())
}

#[test]
fn the_manual_s_example_runs_and_fits_the_schema() {
    let ran = compare(&repo(example()), &plan(51_987, 0), &[]);
    assert!(
        ran.out.contains("breaks the settings") && MANUAL.contains(&ran.out),
        "{}{}",
        ran.out,
        ran.err
    );
    let schema = serde_json::from_str(include_str!("../../docs/settings.schema.json")).unwrap();
    let [good, bad] = [example(), "workbooks: [{path: a, output: []}]"]
        .map(|yaml| serde_norway::from_str::<Value>(yaml).unwrap());
    assert!(jsonschema::is_valid(&schema, &good) && !jsonschema::is_valid(&schema, &bad));
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let expected = compare(&repo(example()), &plan(51_987, 0), &[]).out;
    let windows = format!(
        "\u{feff}{}",
        example()
            .replace('\n', "\r\n")
            .replace("plans/*.xlsx", r"Plans\*.XLSX")
            .replace("2%", "'2 %'")
    );
    for saved in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.clone().into_bytes(),
    ] {
        assert_eq!(compare(&repo(saved), &plan(51_987, 0), &[]).out, expected);
    }
}

#[test]
fn no_format_shows_a_sensitive_cell_even_after_later_inserts() {
    let desk = repo(example());
    desk.book(BUDGET, &[("Plan", &plan(47_123, 3))]);
    commit(&desk);
    for format in ["text", "json", "unified", "markdown", "html"] {
        let shown = |options: &[&str]| {
            let ran = compare(
                &desk,
                &plan(51_987, 5).replace("10000\nNet", "10001\nNet"),
                &[&["--format", format], options].concat(),
            );
            ["47123", "51987", "10001"].map(|value| ran.out.contains(value))
        };
        assert_eq!(
            [shown(&[]), shown(&["--no-settings"])],
            [[false, false, true], [true; 3]],
            "{format}"
        );
    }
}

#[test]
fn a_review_fails_past_the_tolerance_and_cannot_approve_itself() {
    let desk = repo(example());
    desk.book(BUDGET, &[("Plan", &plan(47_500, 1))]);
    assert_eq!(desk.run(&["review", "HEAD"]).status, 0);
    desk.book(BUDGET, &[("Plan", &plan(51_987, 1))]);
    desk.write(".xldiff.yaml", example().replace("2%", "50%"));
    commit(&desk);
    let ran = desk.run(&["review", "HEAD~1..HEAD"]);
    assert!(
        ran.status == 1 && ran.out.contains("it may move by 2%"),
        "{}{}",
        ran.out,
        ran.err
    );
}

#[test]
fn a_review_finds_its_base_however_the_range_is_spelled() {
    let desk = repo(example());
    desk.book(BUDGET, &[("Plan", &plan(51_987, 0))]);
    desk.write(".xldiff.yaml", example().replace("2%", "50%"));
    commit(&desk);
    for range in [
        "HEAD~1",
        "HEAD~1..",
        "HEAD~1...HEAD",
        "HEAD^!",
        "HEAD^-",
        "HEAD^@",
    ] {
        let ran = desk.run(&["review", range]);
        assert!(
            ran.status == 1 && ran.out.contains("it may move by 2%"),
            "{range}: {}",
            ran.err
        );
    }
}

#[test]
fn a_stale_result_does_not_pass_for_an_unmoved_one() {
    let desk = repo(example());
    let stale = plan(47_123, 0).replace("47123", "60000");
    assert!(
        compare(&desk, &stale, &[])
            .out
            .contains("the edits move it further than its stored result shows")
    );
}

#[test]
fn checks_a_contract_and_fail_on_reach_check_and_review() {
    let desk = repo(format!("{}    contract: rules/plan.yaml\n", example()));
    desk.write(
        "rules/plan.yaml",
        "tables:\n- sheet: Plan\n  header_row: 1\n  fields:\n    Sales: { not_null: true }\n",
    );
    commit(&desk);
    assert_eq!(
        desk.run(&["check", BUDGET]).status,
        0,
        "{}",
        desk.run(&["check", BUDGET]).err
    );
    desk.book(
        BUDGET,
        &[(
            "Plan",
            &plan(47_123, 0)
                .replace("=B1-B2-B3 -> ", "")
                .replace("-> 0", "-> 9")
                .replace("Rent", ""),
        )],
    );
    let check = desk.run(&["check", BUDGET, "--format", "json"]).json();
    let rules = Vec::from_iter(
        check["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["rule"].as_str().unwrap()),
    );
    assert!(
        rules.contains(&"failed_check") && rules.contains(&"not_null"),
        "{rules:?}"
    );

    desk.book(BUDGET, &[("Plan", &plan(47_123, 0).replace("Rent", ""))]);
    let review = desk.run(&["review", "HEAD"]);
    assert!(
        review.status == 1 && review.out.contains("against its contract"),
        "{}",
        review.out
    );

    let desk = repo("workbooks: [{path: '*', fail_on: [formula_overwritten]}]");
    desk.book(
        BUDGET,
        &[("Plan", &plan(47_123, 0).replace("=B1-B2-B3 -> ", ""))],
    );
    assert!(
        desk.run(&["review", "HEAD"])
            .out
            .contains("**Failed on** `formula_overwritten`")
    );
}

#[test]
fn a_setting_that_matches_nothing_or_is_mistyped_is_an_error() {
    for (entry, cause) in [
        ("path: plan/*.xlsx", "matches no workbook"),
        ("path: '*', checks: [Ballance]", "checks matches nothing"),
        ("path: '*', outputs: [{cell: Rent}]", "holds no formula"),
        (
            "path: '*', outputs: [{cell: B4, tolerance: }]",
            "a tolerance is",
        ),
        ("path: '*', keys: [Article]", "names no column"),
        ("path: '*', ignore: {sheets: [Notes]}", "no sheet \"Notes\""),
        ("path: '*', sensitve: [B2]", "unknown field `sensitve`"),
        (
            "path: '*', outputs: [{cell: B4, tolerance: '1,5%'}]",
            "a tolerance is",
        ),
    ] {
        let desk = repo(format!("workbooks: [{{{entry}}}]"));
        for ran in [
            compare(&desk, &plan(1, 0), &[]),
            desk.run(&["review", "HEAD"]),
        ] {
            assert!(
                ran.status == 2 && ran.err.contains(cause),
                "{entry}: {}",
                ran.err
            );
        }
    }
}

#[test]
fn git_diff_uses_the_settings_and_goes_on_if_they_do_not_fit() {
    let desk = repo(example());
    desk.run(&["git", "install"]);
    desk.book(BUDGET, &[("Plan", &plan(51_987, 0))]);
    assert!(desk.git(&["diff"]).contains("breaks the settings"));
    desk.book(
        BUDGET,
        &[("Plan", &plan(51_987, 0).replace("Net income", "Result"))],
    );
    let ran = desk.run_with("git", &["diff"], &[]);
    assert!(
        ran.out.contains("A4") && ran.err.contains("the settings are not used"),
        "{}",
        ran.err
    );
    assert!(!ran.out.contains("51987"), "{}", ran.out);

    desk.write(".xldiff.yaml", example().replace("    checks", "\tchecks"));
    let ran = desk.run_with("git", &["diff", BUDGET], &[]);
    assert!(
        ran.err.contains("line 8 is indented with a tab"),
        "{}",
        ran.err
    );
    assert!(
        ran.out.contains("B2") && !ran.out.contains("51987"),
        "{}",
        ran.out
    );
}

#[test]
fn init_proposes_settings_that_fit_and_replaces_none() {
    let desk = Desk::new();
    desk.write("Q3 [draft]/model.xlsx", std::fs::read(V1).unwrap());
    desk.write("plans/~$budget.xlsx", "a lock file");
    desk.book(BUDGET, &[("Plan", &plan(47_123, 0))]);
    let ran = desk.run(&["init"]);
    assert_eq!((ran.status, &*ran.err), (0, ""));
    let proposed = std::fs::read_to_string(desk.path(".xldiff.yaml")).unwrap();
    assert!(
        proposed.contains("- cell: 'Net income")
            && proposed.contains("checks:\n      - 'Balance check'"),
        "{proposed}"
    );
    for workbook in [BUDGET, "Q3 [draft]/model.xlsx"] {
        assert_eq!(desk.run(&["compare", workbook, workbook]).status, 0);
    }
    assert_eq!(desk.run(&["init"]).status, 2);
}

#[test]
fn a_check_that_gives_one_when_all_is_well_fails_with_zero() {
    let desk = repo("workbooks: [{path: 'plans/*.xlsx', checks: [Balance check]}]");
    for (funding, result, status) in [(100, 1, 0), (90, 0, 1)] {
        let rows = format!(
            "Assets | 100\nFunding | {funding}\nBalance check | =IF(B1=B2,1,0) -> {result}"
        );
        desk.book(BUDGET, &[("Plan", &rows)]);
        let ran = desk.run(&["check", BUDGET]);
        assert_eq!(ran.status, status, "{}{}", ran.out, ran.err);
        assert_eq!(ran.out.contains("this check does not pass"), status == 1);
    }
}

#[test]
fn a_pattern_that_matches_nothing_stops_no_other_workbook() {
    let desk = repo("workbooks: [{path: 'archive/Forecast 2024.xlsx', checks: [Gone]}]");
    let ran = compare(&desk, &plan(1, 0), &[]);
    assert!(
        ran.status == 1 && ran.err.contains("warning: in .xldiff.yaml, the path"),
        "{}",
        ran.err
    );
}

#[test]
fn what_init_proposes_holds_for_a_renamed_copy() {
    let desk = Desk::new();
    desk.book("Budget v7 FINAL (2).xlsx", &[("Plan", &plan(47_123, 0))]);
    desk.run(&["init"]);
    std::fs::remove_file(desk.path("Budget v7 FINAL (2).xlsx")).unwrap();
    desk.book(
        "Budget v8.xlsx",
        &[("Plan", &plan(47_123, 0).replace("-> 0", "-> 9"))],
    );
    let ran = desk.run(&["check", "Budget v8.xlsx"]);
    assert!(
        ran.out.contains("this check does not pass") && ran.err.is_empty(),
        "{}{}",
        ran.out,
        ran.err
    );
}
