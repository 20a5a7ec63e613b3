//! `xldiff rules`

use std::fs;

use serde_json::Value;

use crate::manual::{follow, yaml_blocks};
use crate::support::{Desk, Ran};

const MANUAL: &str = include_str!("../../docs/reference/rules.md");
const ORDERS: &str = "Order | Qty | Price | Amount
    A-1 | 3 | 20 | =B2*C2 -> 60
    A-2 | 4 | 10 | =B3*C3 -> 40
    A-3 | 2 | 7 | =B4*C4 -> 14
    Total | | | =SUM(D2:D4) -> 114";
const AMOUNT: &str = "rules/orders-amount.yaml";

fn repo() -> Desk {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    desk.git(&["config", "user.name", "Controller"]);
    desk.git(&["config", "user.email", "controller@example.com"]);
    desk.book("march.xlsx", &[("Orders", ORDERS)]);
    let april = ORDERS.replace(
        "Total | | | =SUM(D2:D4) -> 114",
        "A-4 | 5 | 8 | 45\nTotal | | | =SUM(D2:D5) -> 159",
    );
    desk.book("april.xlsx", &[("Orders", &april)]);
    desk
}

fn rules(desk: &Desk, line: &str) -> Ran {
    desk.run(&Vec::from_iter(
        ["rules"].into_iter().chain(line.split(' ')),
    ))
}

fn succeed(desk: &Desk, lines: &[&str]) {
    for line in lines {
        let ran = rules(desk, line);
        assert_eq!(ran.status, 0, "{line}: {}{}", ran.out, ran.err);
    }
}

#[track_caller]
fn assert_refused(desk: &Desk, line: &str, cause: &str) {
    let before = desk.files("rules");
    let ran = rules(desk, line);
    assert!(
        ran.status == 2 && ran.err.contains(cause),
        "{line}: {}",
        ran.err
    );
    assert!(desk.files("rules") == before, "{line} wrote something");
}

fn published() -> Desk {
    let desk = repo();
    let steps = [
        "scaffold march.xlsx",
        "verify march.xlsx",
        "review orders-amount --approve",
        "publish orders-amount --owner Finance",
    ];
    succeed(&desk, &steps);
    desk
}

/// Its status and its state, and whether it is reused.
fn standing(desk: &Desk, id: &str) -> String {
    let rule = &rules(desk, &format!("list {id} --format json")).json()["rules"][0];
    format!("{} {} {}", rule["status"], rule["state"], rule["reusable"]).replace('"', "")
}

fn edit(desk: &Desk, from: &str, to: &str) {
    let text = fs::read_to_string(desk.path(AMOUNT)).unwrap();
    assert!(text.contains(from), "{text}");
    desk.write(AMOUNT, text.replace(from, to));
}

#[test]
fn the_manual_s_examples_run() {
    let desk = repo();
    let [rule, with_amount] = yaml_blocks(MANUAL)[..] else {
        panic!("two examples")
    };
    desk.write("proposed.yaml", with_amount);
    follow(&desk, MANUAL);
    desk.write("one unit.yaml", rule);
    assert_eq!(
        desk.run(&["rules", "import", "one unit.yaml"]).out,
        "imported  one-unit\n"
    );
}

#[test]
fn neither_gate_can_be_skipped() {
    let desk = repo();
    succeed(&desk, &["scaffold march.xlsx"]);
    assert_refused(
        &desk,
        "review orders-amount --approve",
        "only a verified rule",
    );
    succeed(&desk, &["verify march.xlsx"]);
    assert_refused(
        &desk,
        "publish orders-amount --owner Finance",
        "no one has approved",
    );
    assert_refused(
        &desk,
        "review orders-amount --approve --by release-bot",
        "is a bot",
    );
    succeed(
        &desk,
        &[
            "review orders-amount --approve",
            "review orders-amount --reject -m Discounts? --by Sales",
        ],
    );
    assert_refused(&desk, "publish orders-amount --owner Finance", "rejects it");
    succeed(&desk, &["review orders-amount --approve --by Sales"]);
    assert_refused(&desk, "publish orders-amount", "no owner");
    assert_refused(
        &desk,
        "publish orders-amount orders-key --owner Finance",
        "orders-key",
    );
    assert_refused(&desk, "scaffold april.xlsx -o c.yaml", "no published rule");
    for (sign, cause) in [
        (("CI", "true"), "build server"),
        (("GIT_AUTHOR_NAME", "renovate[bot]"), "is a bot"),
    ] {
        let words = ["rules", "publish", "orders-amount", "--owner", "Finance"];
        let ran = desk.run_with(env!("CARGO_BIN_EXE_xldiff"), &words, &[sign]);
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
    }
    assert_eq!(standing(&desk, "orders-amount"), "verified approved false");
}

#[test]
fn neither_gate_overwrites_the_other_or_a_comment() {
    let desk = published();
    edit(&desk, "contract:", "# Agreed at the close.\ncontract:");
    edit(&desk, "\n", "\r\n");
    assert_eq!(standing(&desk, "orders-amount"), "verified published true");
    let ran = rules(&desk, "verify april.xlsx");
    assert!(
        ran.status == 1 && ran.out.contains("1 fault: Orders!D5"),
        "{}",
        ran.out
    );
    assert_eq!(standing(&desk, "orders-amount"), "failed published false");
    assert_refused(&desk, "scaffold april.xlsx -o c.yaml", "it failed");
    succeed(
        &desk,
        &[
            "verify march.xlsx",
            "scaffold april.xlsx -o c.yaml",
            "publish orders-amount --deprecate",
        ],
    );
    assert_eq!(
        standing(&desk, "orders-amount"),
        "verified deprecated false"
    );
    edit(&desk, "# Agreed at the close.\r\n", "");
}

#[test]
fn changing_a_rule_voids_its_approval() {
    let desk = published();
    edit(&desk, "title: In", "title: Before tax, in");
    assert_eq!(standing(&desk, "orders-amount"), "verified draft false");
    edit(&desk, "- Amount = Qty * Price", "- Amount <= Qty * Price");
    assert_eq!(standing(&desk, "orders-amount"), "unverified draft false");
    succeed(&desk, &["verify march.xlsx"]);
    assert_refused(
        &desk,
        "publish orders-amount",
        "has changed since it was approved",
    );
    let ran = rules(&desk, "scaffold march.xlsx");
    assert!(
        ran.status == 1 && ran.out.contains("now calculates Amount = Qty * Price"),
        "{}",
        ran.out
    );
}

#[test]
fn a_column_matches_exactly_or_the_run_is_refused() {
    let desk = published();
    desk.book(
        "may.xlsx",
        &[("Orders", &ORDERS.replace("Amount", "Amount incl. tax"))],
    );
    assert_refused(
        &desk,
        "verify march.xlsx may.xlsx",
        "orders-amount does not fit may.xlsx",
    );
    assert_refused(&desk, "scaffold may.xlsx -o c.yaml", "no header \"Amount\"");
    desk.book("other.xlsx", &[("Sales", ORDERS)]);
    assert_refused(&desk, "verify other.xlsx", "nothing was tested");
}

#[test]
fn an_import_with_data_is_rejected_whole_and_not_echoed() {
    let desk = published();
    let good = yaml_blocks(MANUAL)[0];
    desk.write("good.yaml", good);
    for bad in [
        good.replace("Qty >= 1", "Qty >= 987654"),
        good.replace("samples", "DE89 3704 0044 9876 5401 00"),
        good.replace("owner:", "987654:"),
        good.replace("row_rules: [Qty >= 1]", "header_row: x987654"),
        format!("987654: a\n987654: b\n{good}"),
    ] {
        desk.write("bad.yaml", &bad);
        assert_refused(&desk, "import good.yaml bad.yaml", "nothing was imported");
        assert!(
            !rules(&desk, "import bad.yaml").err.contains("9876"),
            "{bad}"
        );
    }
}

#[test]
fn an_imported_rule_brings_no_approval_along() {
    let desk = published();
    let text = fs::read_to_string(desk.path(AMOUNT)).unwrap();
    desk.write("copy.yaml", &text);
    desk.write(
        "contract.yaml",
        include_str!("../../fixtures/contract.yaml"),
    );
    succeed(&desk, &["import copy.yaml contract.yaml"]);
    assert_eq!(standing(&desk, "copy"), "unverified draft false");
    desk.write("orders-amount.yaml", text.replace("* Price", "* Price * 2"));
    assert_refused(&desk, "import orders-amount.yaml", "--replace");
    succeed(&desk, &["import orders-amount.yaml --replace"]);
    assert_eq!(standing(&desk, "orders-amount"), "unverified draft false");
}

#[test]
fn an_expert_reviews_in_a_sheet() {
    let desk = repo();
    succeed(
        &desk,
        &[
            "scaffold march.xlsx",
            "verify march.xlsx",
            "review --export review.xlsx",
        ],
    );
    assert_refused(&desk, "review --apply review.xlsx", "no row has a verdict");
    assert_refused(&desk, "review --export review.xlsx", "exists");
    desk.run(&["flatten", "review.xlsx", "-o", "filled"]);
    let cells = "filled/sheets/01.Review.values_hardcoded.txt";
    let blank = fs::read_to_string(desk.path(cells)).unwrap();
    let fill = |note: &str| {
        let filled = blank.replace("\nA6\t", "\nF5\tapprove \nG5\tSales\nA6\t");
        desk.write(
            cells,
            format!("{filled}F7\tQuestion\nG7\tSales\nH7\t{note}\n"),
        );
    };
    fill("Is order 4471902 meant?");
    assert_refused(&desk, "review --apply filled", "the note holds");
    fill("Are numbers used again each year?");
    succeed(&desk, &["review --apply filled"]);
    let states = ["orders-amount", "orders-columns", "orders-key"].map(|id| standing(&desk, id));
    assert_eq!(
        states,
        [
            "verified approved false",
            "verified draft false",
            "verified in_review false"
        ]
    );
    edit(&desk, "- Amount = ", "- Amount <= ");
    assert_refused(&desk, "review --apply filled", "export the sheet again");
}

#[test]
fn drafts_cover_lookups_keys_and_roll_forwards_and_all_verify() {
    let desk = repo();
    let sales = "No | SKU | Unit price | Running\n".to_owned()
        + "1 | A | =VLOOKUP(B2,Prices!$A$2:$B$4,2,FALSE) -> 5 | =SUM(C$2:C2) -> 5\n"
        + "2 | A | =VLOOKUP(B3,Prices!$A$2:$B$4,2,FALSE) -> 5 | =SUM(C$2:C3) -> 10\n"
        + "3 | C | =VLOOKUP(B4,Prices!$A$2:$B$4,2,FALSE) -> 9 | =SUM(C$2:C4) -> 19";
    let cash = "Month | Opening | Spent | Closing\nJan | 90 | 10 | =B2-C2 -> 80\n\
                Feb | =D2 -> 80 | 30 | =B3-C3 -> 50\nMar | =D3 -> 50 | 5 | =B4-C4 -> 45";
    let loan = "| 2025 | 2026 | 2027\nOpening | 90 | =B4 -> 90 | =C4 -> 40\nRepaid | | 50 | 40\n\
                Closing | =B2-B3 -> 90 | =C2-C3 -> 40 | =D2-D3 -> 0";
    let prices = "SKU | Price\nA | 5\nB | 7\nC | 9";
    desk.book(
        "all.xlsx",
        &[
            ("Sales", &sales),
            ("Prices", prices),
            ("Cash", cash),
            ("Loan", loan),
        ],
    );
    let report = rules(&desk, "scaffold all.xlsx --format json").json();
    for id in [
        "sales-unit-price",
        "sales-sku-known",
        "prices-key",
        "cash-opening",
        "cash-closing",
        "loan-closing",
    ] {
        assert!(
            report["drafted"]
                .as_array()
                .unwrap()
                .contains(&Value::from(id)),
            "{id}: {report}"
        );
    }
    assert!(
        report["questions"]
            .to_string()
            .contains("What must hold for Running"),
        "{report}"
    );
    succeed(&desk, &["verify all.xlsx"]);
    assert_eq!(
        rules(&desk, "scaffold all.xlsx --format json").json()["drafted"],
        serde_json::json!([])
    );
}
