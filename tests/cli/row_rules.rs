//! A contract's row rules, roll-forwards, and keys that are valid between dates.

use crate::analyses::findings;
use crate::manual::{follow, yaml_blocks};
use crate::support::Desk;

const MANUAL: &str = include_str!("../../docs/reference/contracts.md");
const SHEETS: [(&str, &str); 4] = [
    (
        "Orders",
        "Order | SKU | Placed | Qty | Unit price | Amount
         1 | A | 2025-02-28 | 3 | 0.1 | 0.3
         2 | A | 2025-03-01 | 4 | 10 | 40
         3 | B | 2025-03-31 | 2 | 7 | 14
         Total | | | | | 54.3",
    ),
    (
        "Prices",
        "SKU | From | To\nA | 2025-03-01 |\nA | 2025-01-01 | 2025-02-28\nB | 2025-01-01 | 2025-03-31",
    ),
    (
        "Stock",
        "SKU | Month | Opening | In | Out | Closing\nA | 2 | 12 | | 4 | 8\nB | 1 | 0 | 9 | 2 | 7\nA | 1 | 10 | 5 | 3 | 12",
    ),
    (
        "Loan",
        "| 2025 | 2026 | 2027\nOpening balance | 900 | 600 | 350\nRepaid | 300 | 250 | 350\nClosing balance | 600 | 350 | 0",
    ),
];

/// The manual's contract, and its workbook after some replacements.
fn desk(name: &str, edits: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write("contract.yaml", yaml_blocks(MANUAL)[0]);
    let edited = |rows: &str| {
        edits.iter().fold(rows.to_owned(), |rows, (from, to)| {
            rows.replacen(from, to, 1)
        })
    };
    let rows = SHEETS.map(|(_, rows)| edited(rows));
    desk.book(
        name,
        &Vec::from_iter(
            SHEETS
                .iter()
                .zip(&rows)
                .map(|(sheet, rows)| (sheet.0, rows.as_str())),
        ),
    );
    desk
}

#[test]
fn the_manual_s_example_runs() {
    let edits = [
        ("10 | 40", "10 | 45"),
        ("B | 2025-03-31", "B | 2025-04-01"),
        ("2 | 12 | | 4 | 8", "2 | 11 | | 4 | 7"),
    ];
    follow(&desk("march.xlsx", &edits), MANUAL);
}

#[test]
fn each_planted_fault_is_found_and_the_clean_twin_passes() {
    for (from, to, expected) in [
        ("", "", &[][..]),
        ("10 | 40", "10 | 40.01", &["row_rule F3"]),
        (
            "10 | 40",
            "10 | =D3*E3 -> 41",
            &["row_rule F3", "stale_result F3"],
        ),
        (
            "4 | 10 | 40",
            "n/a | 10 | 40",
            &["row_rule D3", "row_rule F3"],
        ),
        ("4 | 10 | 40", "0 | 10 | 0", &["row_rule D3"]),
        ("Unit price", "Unit price incl. tax", &["nothing_matched"]),
        ("Total", "Sum", &["nothing_matched"]),
        (
            "A | 2025-02-28 | 3",
            "A | 2024-12-31 | 3",
            &["foreign_key B2"],
        ),
        ("3 | B", "3 | C", &["foreign_key B4"]),
        (
            "2025-01-01 | 2025-02-28",
            "2025-01-01 | 2025-03-01",
            &["primary_key B2"],
        ),
        (
            "2025-01-01 | 2025-03-31",
            "2025-04-01 | 2025-03-31",
            &["foreign_key B4", "primary_key C4"],
        ),
        ("9 | 2 | 7", "9 | 2 | 8", &["roll_forward F3"]),
        ("5 | 3 | 12", "5 | 2 | 13", &["roll_forward C2"]),
        ("9 | 2 | 7", "9 | two | 7", &["roll_forward E3"]),
        (
            "900 | 600",
            "900 | 610",
            &["roll_forward C2", "roll_forward C4"],
        ),
        ("Repaid", "Paid", &["nothing_matched"]),
    ] {
        assert_eq!(
            findings(
                &desk("in.xlsx", &[(from, to)]),
                &["--contract", "contract.yaml"]
            ),
            expected,
            "{to}"
        );
    }
}

fn with_rule(keys: &str) -> Desk {
    let desk = Desk::new();
    desk.build("in.xlsx", |workbook| {
        let rows =
            "Team | Q1 | Q2 | Year | Tax\nNorth | 40 | 60 | 100 | 19\nSouth | 15 | 18 | 33 | 6.3";
        crate::support::fill(workbook.add_worksheet().set_name("Sales").unwrap(), rows);
        crate::support::fill(
            workbook.add_worksheet().set_name("Rates").unwrap(),
            "North | 0.19\nSouth | 0.2",
        );
        workbook.define_name("TaxRate", "=Rates!$B$1").unwrap();
    });
    desk.write(
        "contract.yaml",
        format!("tables: [{{sheet: Sales, {keys}}}]"),
    );
    desk
}

#[test]
fn a_rule_reads_spans_names_and_other_sheets() {
    for (rule, expected) in [
        ("'Year = Q1 + q2'", &[][..]),
        ("'=[@Year] = sum([Q1]:[Q2])'", &[]),
        ("'Tax = Year * TaxRate'", &["row_rule E3"]),
        ("{rule: 'Tax = Year * Rates!B1', tolerance: 0.05}", &[]),
        (
            "'Tax = Year * VLOOKUP(Team, Rates!A:B, 2, FALSE)'",
            &["row_rule E3"],
        ),
        ("'OR(Team = \"north\", Year > 50)'", &["row_rule A3"]),
        ("'Year * 2'", &["row_rule D2:D3"]),
        ("'Year < TODAY()'", &["nothing_matched D2:D3"]),
        ("'Tax = Year * TaxRat'", &["nothing_matched"]),
    ] {
        let desk = with_rule(&format!("row_rules: [{rule}]"));
        assert_eq!(
            findings(&desk, &["--contract", "contract.yaml"]),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn a_rule_that_cannot_be_meant_is_refused_with_the_cause() {
    for (keys, cause) in [
        ("row_rules: [Year = Unit price]", "in brackets"),
        ("row_rules: [Year = $B$1]", "no sheet"),
        ("row_rules: [1 = 1]", "names no column"),
        ("row_rules: [Year = (Q1 +]", "not a formula"),
        (
            "row_rules: [{rule: Year > 0, tolerance: 2%}]",
            "plain amount",
        ),
        ("valid_from: Q1", "both valid_from and valid_to"),
    ] {
        let ran = with_rule(keys).run(&["check", "in.xlsx", "--contract", "contract.yaml"]);
        assert!(
            ran.status == 2 && ran.err.contains(cause),
            "{keys}: {}",
            ran.err
        );
    }
}

#[test]
fn a_rule_shows_no_value_of_a_sensitive_column() {
    let rules = "row_rules: [Tax = Year], roll_forwards: [{opening: Q1, plus: Tax, closing: Year}]";
    let shows = |keys: &str| {
        let out = with_rule(keys)
            .run(&["check", "in.xlsx", "--contract", "contract.yaml"])
            .out;
        assert!(
            out.contains("[row_rule]") && out.contains("[roll_forward]"),
            "{out}"
        );
        out.contains("33")
    };
    assert!(shows(rules) && !shows(&format!("sensitive_columns: Year, {rules}")));
}
