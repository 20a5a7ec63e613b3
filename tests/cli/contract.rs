//! `check --contract`.

use crate::analyses::findings;
use crate::support::Desk;

const CONTRACT: &str = include_str!("../../fixtures/contract.yaml");
const ORDERS: &str = "Order | Customer | Status | Placed | Amount\n1 | C-1 | open | 2025-03-01 | 40\n2 | C-2 | paid | 2025-04-01 | 60.5";
const CUSTOMERS: &str = "Customer | Tax number\nC-1 | X-111\nC-2 | X-222";

fn test(contract: impl AsRef<[u8]>, orders: &str, customers: &str) -> (Desk, Vec<String>) {
    let desk = Desk::new();
    desk.write("contract.yaml", contract);
    desk.book(
        "in.xlsx",
        &[
            ("Orders", orders),
            ("Customers", customers),
            ("Summary", "Total | 100.5"),
        ],
    );
    let found = findings(&desk, &["--contract", "contract.yaml"]);
    (desk, found)
}

#[test]
fn each_broken_rule_is_found_and_the_clean_twin_passes() {
    for (from, to, expected) in [
        ("", "", &[][..]),
        ("2 | C-2", "1 | C-2", &["primary_key A3"]),
        ("2 | C-2", " | C-2", &["primary_key A3"]),
        ("C-2", "C-9", &["foreign_key B3"]),
        ("paid", "lost", &["allowed_values C3"]),
        ("paid", "", &["not_null C3"]),
        ("2025-04-01", "01/04/2025", &["column_type D3"]),
        ("2025-04-01", "2019-04-01", &["bounds D3"]),
        ("60.5", "-1", &["balance", "bounds E3"]),
        ("Status", "State", &["required_column"]),
    ] {
        assert_eq!(
            test(CONTRACT, &ORDERS.replacen(from, to, 1), CUSTOMERS).1,
            expected,
            "{to}"
        );
    }
}

#[test]
fn a_rule_that_tests_nothing_fails() {
    assert_eq!(
        test(CONTRACT.replace("Placed:", "Plased:"), ORDERS, CUSTOMERS).1,
        ["nothing_matched"]
    );
    assert_eq!(
        test(
            CONTRACT.replace("Summary!B1", "Summary!B9"),
            ORDERS,
            CUSTOMERS
        )
        .1,
        ["nothing_matched"]
    );
    assert!(
        test(CONTRACT, ORDERS.lines().next().unwrap(), CUSTOMERS)
            .1
            .contains(&"nothing_matched".to_owned())
    );
    let (desk, _) = test(CONTRACT, ORDERS, CUSTOMERS);
    for (contract, cause) in [
        (
            &*CONTRACT.replace("allowed_values", "alowed_values"),
            "alowed_values",
        ),
        (&CONTRACT.replace("Placed:", "Amount:"), "duplicate"),
        ("owner: finance", "test nothing"),
        (
            &CONTRACT.replace("    primary_key: Order", "\tprimary_key: Order"),
            "line 4 is indented with a tab",
        ),
        (
            &CONTRACT.replace("header_row: 1", "header_row: one"),
            "plain number, not \"one\"",
        ),
    ] {
        desk.write("contract.yaml", contract);
        let refused = desk.run(&["check", "in.xlsx", "--contract", "contract.yaml"]);
        assert!(
            refused.status == 2 && refused.err.contains(cause),
            "{}",
            refused.err
        );
    }
}

#[test]
fn values_of_a_sensitive_column_are_in_no_finding() {
    let (desk, found) = test(
        CONTRACT,
        ORDERS,
        &CUSTOMERS
            .replace("X-111", "987654321")
            .replace("X-222", "987654321"),
    );
    assert_eq!(found, ["column_type B2:B3", "primary_key B3"]);
    for format in ["text", "json", "sarif"] {
        assert!(
            !desk
                .run(&[
                    "check",
                    "in.xlsx",
                    "--contract",
                    "contract.yaml",
                    "--format",
                    format
                ])
                .out
                .contains("987654321")
        );
    }
}

#[test]
fn files_as_people_type_them_pass_like_clean_ones() {
    let untidy = format!(
        "Orders of 2025\n\n{}",
        ORDERS
            .replace("Status", "STATUS\u{a0}")
            .replace("\n2 |", "\n\n2 |")
    );
    let windows = format!("\u{feff}{}", CONTRACT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(test(&windows, &untidy, CUSTOMERS).1, [""; 0]);
    assert_eq!(test(utf16, ORDERS, CUSTOMERS).1, [""; 0]);
    assert_eq!(
        test(
            CONTRACT.replace("Status", "Стату́с é"),
            &ORDERS.replace("Status", "стату́с e\u{301}"),
            CUSTOMERS
        )
        .1,
        [""; 0]
    );
}

#[test]
fn a_contract_that_was_pasted_or_loosely_typed_finds_what_a_clean_one_does() {
    let orders = ORDERS.replace("paid", "").replace("60.5", "60.501");
    for contract in [
        CONTRACT.replace(": ", ":\u{a0}").replace("  ", "\u{a0} "),
        CONTRACT
            .replace("row: 1", "row: \"1\"")
            .replace("0.005", "'0.005'"),
        CONTRACT
            .replace("false", "No")
            .replace("number,", "Number,"),
    ] {
        assert_eq!(
            test(&contract, &orders, CUSTOMERS).1,
            ["not_null C3"],
            "{contract}"
        );
    }
    let [contract, orders] = [CONTRACT, ORDERS].map(|text| text.replace("Amount", "2025"));
    assert_eq!(test(contract, &orders, CUSTOMERS).1, [""; 0]);
}

#[test]
fn a_data_type_in_a_cell_is_its_text_and_no_error() {
    let desk = Desk::new();
    desk.book("plain.xlsx", &[("S", "Stock")]);
    desk.run(&["flatten", "plain.xlsx", "-o", "in.xlsx"]);
    desk.write(
        "in.xlsx/sheets/01.S.values_hardcoded.txt",
        "A1\tStock\nA2\t#VALUE!\nA3\t#VALUE!\n",
    );
    desk.write(
        "contract.yaml",
        "tables: [{ sheet: S, fields: { Stock: { type: text, unique: true } } }]",
    );
    let found = || findings(&desk, &["--contract", "contract.yaml"]);
    assert_eq!(
        found(),
        ["error_value A2:A3", "column_type A2:A3", "primary_key A3"]
    );
    desk.write(
        "in.xlsx/sheets/01.S.rich_values.txt",
        "A2\ttype: data type\ttext: One\nA3\ttype: data type\ttext: Two\n",
    );
    assert_eq!(found(), [""; 0]);
}
