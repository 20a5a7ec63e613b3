//! What each edit did to an output.

use insta::assert_snapshot;
use xldiff_diff::Options;
use xldiff_snapshot::{LinkedBook, Snapshot};
use xldiff_testkit::{Book, sheet};

/// A line for each step, and one for what is left. The parts must add up.
fn bridge_of(old: &Snapshot, new: &Snapshot) -> String {
    let diff =
        xldiff_impact::reconcile(old, new, &Options::default(), &["Net".to_owned()]).unwrap();
    let bridge = &diff.results.outputs[0];
    let mut lines = String::new();
    for step in &bridge.steps {
        let name = |&entry: &usize| {
            let change = &diff.changes[entry];
            change
                .place()
                .map_or_else(|| change.category().to_string(), |place| place.to_string())
        };
        let cause = step
            .cause
            .iter()
            .map(|it| format!("{}: {}", it.address, it.reason));
        let names = Vec::from_iter(step.entries.iter().map(name).chain(cause)).join(" ");
        lines += &format!("{names} {} {:?}\n", step.amount.shown, step.status);
    }
    let parts = bridge
        .steps
        .iter()
        .map(|step| &step.amount)
        .chain(&bridge.unexplained);
    let sum: f64 = parts.map(|amount| amount.change).sum();
    assert!((bridge.old_value.unwrap() + sum - bridge.new_value.unwrap()).abs() < 1e-9);
    lines.extend(
        bridge
            .unexplained
            .as_ref()
            .map(|rest| format!("rest {}: {}", rest.shown, bridge.reason.as_ref().unwrap())),
    );
    lines
}

fn bridge(old: &str, new: &str) -> String {
    bridge_of(&sheet(old), &sheet(new))
}

const MODEL: &str = "
    Tax   | 0.25
    Sales | 1000
    Rent  | -200
    Power | -100
    Gross | =SUM(B2:B4) -> 700
    Net   | =B5*(1-B1) -> 525";

#[test]
fn a_rate_and_an_inserted_row_each_get_their_step() {
    let new = "
        Tax     | 0.5
        Sales   | 1000
        Rent    | -200
        Freight | -40
        Power   | -100
        Gross   | =SUM(B2:B5) -> 660
        Net     | =B6*(1-B1) -> 330";
    assert_snapshot!(bridge(MODEL, new), @r"
    B1 −175 Calculated
    4:4 −20 Calculated
    ");
}

#[test]
fn a_deleted_row_is_applied_to_the_old_workbook() {
    let new = "Tax | 0.25\nSales | 1100\nPower | -100\nGross | =SUM(B2:B3) -> 1000\nNet | =B4*(1-B1) -> 750";
    assert_snapshot!(bridge(MODEL, new), @r"
    3:3 +150 Calculated
    B2 +75 Calculated
    ");
}

#[test]
fn edits_share_a_step_when_the_output_is_an_error_between_them() {
    let old = "Sales | 1000\nRent | 200\nPower | 100\nNet | =B1-B2-B3 -> 700";
    assert_snapshot!(bridge(old, "Sales | 1000\nPower | 100\nNet | =B1-B2 -> 900"), @"2:2 B3 +200 Calculated");
}

#[test]
fn a_redefined_name_has_its_step() {
    let book = |target, result| {
        let grid = format!("Low | 2\nHigh | 5\nNet | =100*rate -> {result}");
        Book::new().sheet("S", &grid).name("rate", target).build()
    };
    assert_snapshot!(bridge_of(&book("S!$B$1", 200), &book("S!$B$2", 500)), @"name +300 Calculated");
}

#[test]
fn results_that_a_script_left_out_are_calculated() {
    let new = "Tax | 0.25\nSales | 1200\nRent | -200\nPower | -100\nGross | =SUM(B2:B4)\nNet | =B5*(1-B1)";
    assert_snapshot!(bridge(MODEL, new), @"B2 +150 Calculated");
}

#[test]
fn a_stale_result_is_its_own_line_and_makes_the_step_uncertain() {
    assert_snapshot!(bridge(MODEL, &MODEL.replace("1000", "1200")), @r"
    B2 +150 Uncertain
    S!B5: its stored result is stale, or xldiff calculates it wrongly −150 Uncertain
    ");
}

#[test]
fn the_clock_and_a_refreshed_link_each_have_their_step() {
    let book = |units, rate: u32, today| {
        let grid = format!(
            "Units | {units}\nDay | =TODAY() -> {today}\nNet | =B1*[Rates.xlsx]S!A1+B2 -> {}",
            units * rate + today
        );
        let kept = LinkedBook {
            name: "Rates.xlsx".to_owned(),
            sheets: sheet(&rate.to_string()).sheets,
            names: Vec::new(),
        };
        Book::new()
            .sheet("S", &grid)
            .with(|it| it.linked.push(kept))
            .build()
    };
    assert_snapshot!(bridge_of(&book(10, 2, 100), &book(11, 3, 107)), @r"
    [Rates.xlsx]S!A1: the link brought new values +10 Calculated
    S!B2: TODAY reads the clock +7 Uncertain
    B1 +3 Uncertain
    ");
}

#[test]
fn an_edit_is_followed_through_indirect() {
    let book = |rate, other| {
        sheet(&format!(
            "Rate | {rate}\nOther | {other}\nNet | =INDIRECT(\"B\"&1)*10 -> {}",
            rate * 10
        ))
    };
    let diff = xldiff_impact::compare(&book(2, 5), &book(3, 6), &Options::default());
    let impacts = diff.changes.iter().filter_map(|it| it.impact.as_ref());
    assert_eq!(
        Vec::from_iter(impacts.map(|it| (it.cells, it.unresolved))),
        [(1, 0), (0, 0)]
    );
}

/// A column of inputs and of formulas that read the cells above them, with its results calculated.
fn column(contents: &[String]) -> Snapshot {
    let label = |row| {
        if row + 1 == contents.len() {
            "Net".to_owned()
        } else {
            format!("Line {row}")
        }
    };
    let rows = contents
        .iter()
        .enumerate()
        .map(|(row, it)| format!("{} | {it}\n", label(row)));
    xldiff_calc::with_missing_results(&sheet(&String::from_iter(rows)), None).into_owned()
}

#[test]
fn each_step_is_the_difference_of_two_full_calculations() {
    const ROWS: usize = 9;
    let net = |contents: &[String]| {
        column(contents).sheets[0]
            .cells
            .iter()
            .last()
            .unwrap()
            .value
            .number()
            .unwrap()
            .to_f64()
    };
    let mut steps_seen = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut content = |row: usize| match random.u8(..6) {
            kind if row < 2 || (kind < 2 && row + 1 < ROWS) => random.u32(1..50).to_string(),
            kind => {
                let [a, b] = [(); 2].map(|()| random.usize(1..=row));
                [
                    format!("=B{a}+B{b}"),
                    format!("=B{a}*2-B{b}"),
                    format!("=SUM(B{a}:B{row})"),
                    format!("=IF(B{a}>25,B{b},7)"),
                ][usize::from(kind % 4)]
                .clone()
            }
        };
        let old = Vec::from_iter((0..ROWS).map(&mut content));
        let mut new = old.clone();
        (0..ROWS)
            .filter(|row| (seed + *row as u64 * 7) % 5 < 2)
            .for_each(|row| new[row] = content(row));
        let options = Options {
            align: false,
            ..Options::default()
        };
        let diff =
            xldiff_impact::reconcile(&column(&old), &column(&new), &options, &["Net".to_owned()])
                .unwrap();
        let bridge = &diff.results.outputs[0];
        assert_eq!(bridge.unexplained, None, "seed {seed}");

        // An edit with no step has no effect at its turn, so all up to a step's last may be applied.
        let edits = diff.edits();
        let mut state = old.clone();
        for step in &bridge.steps {
            let apply = |state: &mut Vec<String>, entry: usize| {
                let edit = edits.iter().find(|it| it.index == entry).unwrap();
                edit.changes()
                    .filter_map(|it| it.cell())
                    .for_each(|at| state[at.row as usize].clone_from(&new[at.row as usize]));
            };
            edits
                .iter()
                .take_while(|it| it.index < step.entries[0])
                .for_each(|it| apply(&mut state, it.index));
            let before = net(&state);
            step.entries
                .iter()
                .for_each(|&entry| apply(&mut state, entry));
            assert_eq!(
                step.amount.change,
                net(&state) - before,
                "seed {seed}: {old:?} {new:?}"
            );
            steps_seen += 1;
        }
    }
    assert!(steps_seen > 300);
}
