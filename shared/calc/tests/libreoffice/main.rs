//! Every function against LibreOffice: on ranges of 1, 3, 64 and 1,000 cells, and with an empty cell, a
//! text, a truth value, an error or nothing in the place of each argument.

mod cases;

use std::collections::BTreeSet;
use std::process::Command;

use cases::Case;
use xldiff_calc::{Model, Scalar, Status};
use xldiff_formula::{CellRef, Function};
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;

fn read(bytes: Vec<u8>) -> Snapshot {
    xldiff_workbook::read(bytes, &Default::default()).unwrap()
}

fn saved_by_libreoffice(bytes: &[u8]) -> Snapshot {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("calls.xlsx"), bytes).unwrap();
    let profile = format!(
        "-env:UserInstallation=file://{}/profile",
        folder.path().display()
    );
    let options = [
        &profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        "saved",
        "calls.xlsx",
    ];
    let run = Command::new("soffice")
        .args(options)
        .current_dir(&folder)
        .output();
    assert!(run.unwrap().status.success());
    read(std::fs::read(folder.path().join("saved/calls.xlsx")).unwrap())
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * a.abs().max(b.abs()) + 1e-12
}

/// The numbers of a text such as `1.5-2i`, whose last digits the two need not share.
fn complex(text: &str) -> Option<Vec<f64>> {
    let parts = text
        .strip_suffix('i')
        .unwrap_or(text)
        .to_lowercase()
        .replace('-', " -")
        .replace('+', " ")
        .replace("e ", "e");
    parts.split_whitespace().map(|it| it.parse().ok()).collect()
}

fn agree(case: &Case, ours: &Scalar, theirs: &Scalar) -> bool {
    match (ours, theirs) {
        (Scalar::Number(a), Scalar::Number(b)) => is_close(*a, *b),
        // LibreOffice has errors of its own, and saves them as it sees fit. Only the one that was given must come back.
        (Scalar::Error(a), Scalar::Error(b)) => a == b || case.kind != "error" || *a == "#N/A",
        // To LibreOffice a truth value is a number with a format.
        (Scalar::Boolean(a), Scalar::Number(b)) | (Scalar::Number(b), Scalar::Boolean(a)) => {
            f64::from(*a) == *b
        }
        (Scalar::Text(a), Scalar::Text(b)) if case.function.name.starts_with("IM") && a != b => {
            complex(a).zip(complex(b)).is_some_and(|(a, b)| {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(*a, b))
            })
        }
        _ => ours == theirs,
    }
}

/// Each line of `differences.txt` names functions, and the cases in which LibreOffice is not Excel.
fn is_known(case: &Case) -> bool {
    let own = [
        case.kind.clone(),
        format!("{}@{}", case.kind, case.argument),
        "all".to_owned(),
    ];
    let lines = include_str!("differences.txt")
        .lines()
        .filter(|it| !it.starts_with('#'));
    lines
        .filter_map(|line| line.split_once(": "))
        .any(|(names, kinds)| {
            names.split(' ').any(|it| it == case.function.name)
                && kinds.split(' ').any(|kind| own.iter().any(|it| it == kind))
        })
}

#[test]
fn each_function_gives_what_libreoffice_gives_except_where_that_is_not_excel() {
    let cases = cases::all();
    let bytes = cases::workbook(&cases);
    let theirs = saved_by_libreoffice(&bytes);
    let mut bare = read(bytes);
    bare.sheets
        .iter_mut()
        .for_each(|sheet| sheet.cells = sheet.cells.without_results());
    let graph = Graph::new(&bare);
    let model = Model::new(&graph);
    let calculation = model.recalculation();
    let (mut agreed, mut report) = (0, String::new());
    for (at, case) in (0..).map(|row| CellRef::new(row, 0)).zip(&cases) {
        let outcome = calculation.outcome((0, at));
        let theirs = theirs.sheets[0]
            .cells
            .get(at)
            .map_or(Scalar::Empty, |it| it.value.into());
        let ours = outcome.value.unwrap_or_default();
        if outcome.status != Status::NotCalculated && agree(case, &ours, &theirs) {
            agreed += 1;
        } else if theirs != Scalar::Error("#NAME?") && !is_known(case) {
            let Case {
                function,
                kind,
                argument,
                formula,
            } = case;
            report += &format!(
                "{}\t{kind}@{argument}\t{formula}\t{ours:?}\t{theirs:?}\n",
                function.name
            );
        }
    }
    assert!(
        report.is_empty(),
        "the columns are the case, xldiff's value and LibreOffice's:\n{report}"
    );
    println!("{agreed} of {} agree", cases.len());
    assert!(agreed * 10 > cases.len() * 8);
}

#[test]
fn every_function_that_both_calculate_has_a_call() {
    let tried = BTreeSet::from_iter(cases::all().iter().map(|case| case.function.name));
    let left_out = include_str!("differences.txt")
        .lines()
        .filter_map(|it| it.strip_suffix(": untried"));
    let left_out = BTreeSet::from_iter(left_out.flat_map(|it| it.split(' ')));
    let missing = Function::all()
        .into_iter()
        .filter(|it| it.outside.is_none())
        .map(|it| it.name);
    assert_eq!(
        Vec::from_iter(missing.filter(|it| !tried.contains(it) && !left_out.contains(it))),
        [""; 0]
    );
}
