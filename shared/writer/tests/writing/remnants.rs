//! What an edit removed is no longer in the file.

use rust_xlsxwriter::{Chart, ChartType};
use xldiff_snapshot::Snapshot;

use crate::support::*;

fn holds(snapshot: &Snapshot, text: &str) -> bool {
    part_names(snapshot)
        .iter()
        .any(|name| part(snapshot, name).contains(text))
}

#[test]
fn a_replaced_text_and_a_replaced_value_leave_the_strings_and_the_chart() {
    let charted = |item: &str, quantity: u32| {
        orders_with(|sheet| {
            let mut chart = Chart::new(ChartType::Column);
            chart
                .add_series()
                .set_categories("Sheet1!$A$2:$A$6")
                .set_values("Sheet1!$B$2:$B$6");
            sheet
                .write(2, 0, item)?
                .write(3, 1, quantity)?
                .write(7, 0, "Desk")?;
            sheet.insert_chart(1, 4, &chart).map(drop)
        })
    };
    let old = charted("Secret & co", 98_765);
    assert!(part(&old, "xl/charts/chart1.xml").contains("98765"));
    let written = replay(&old, &charted("Lamp", 4321));
    assert!(!holds(&written, "Secret") && !holds(&written, "98765"));
    assert!(part(&written, "xl/charts/chart1.xml").contains("4321"));
}

#[test]
fn a_text_stays_while_another_cell_has_it() {
    let twice = orders_with(|sheet| sheet.write(7, 0, "Desk").map(drop));
    assert_eq!(
        value(&replay(&twice, &orders_with(|_| Ok(()))), "A2"),
        "Desk"
    );
}
