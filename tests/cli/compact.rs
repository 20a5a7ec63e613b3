//! `compact`, and the plan that `audit` writes for it.

use rust_xlsxwriter::Format;

use crate::support::{Desk, fill};

#[test]
fn a_plan_runs_on_its_own_file_and_a_small_saving_writes_nothing() {
    let desk = Desk::new();
    desk.build("big.xlsx", |workbook| {
        let sheet = fill(workbook.add_worksheet(), "Rent | 1200");
        let bold = Format::new().set_bold();
        for row in 1..=20_000 {
            sheet.write_blank(row, 0, &bold).unwrap();
        }
    });
    desk.write("plan.json", desk.run(&["audit", "big.xlsx", "--plan"]).out);
    let planned = |from, to| {
        desk.run(&[
            "compact",
            from,
            "-o",
            to,
            "--plan",
            "plan.json",
            "--format",
            "json",
        ])
    };
    let manifest = planned("big.xlsx", "small.xlsx").json();
    assert_eq!(manifest["operations"][0]["cells"], 20_000);
    assert_eq!(
        manifest["output_bytes"],
        desk.path("small.xlsx").metadata().unwrap().len()
    );
    assert_eq!(planned("big.xlsx", "small.xlsx").status, 2);
    assert_eq!(planned("small.xlsx", "again.xlsx").status, 2);

    let again = desk.run(&["compact", "small.xlsx", "-o", "again.xlsx"]);
    assert!(again.status == 0 && again.out.contains("nothing was written"));
    assert!(!desk.path("again.xlsx").exists());
}
