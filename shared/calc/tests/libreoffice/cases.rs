//! Makes the formulas to compare, and the workbook that holds them.

use rust_xlsxwriter::{Formula, Workbook, Worksheet};
use xldiff_formula::Function;

const SIZES: [u32; 4] = [3, 1, 64, 1000];
/// The letters that stand for columns in `calls.txt`, in the order of the sheet `Data`.
const COLUMNS: &str = "XYWBDF";
/// What takes the place of each argument in turn, and the cell of the sheet `Odd` that holds it.
const ODD: [(&str, &str); 5] = [
    ("blank", "A1"),
    ("text", "B1"),
    ("digits", "C1"),
    ("truth", "D1"),
    ("error", "E1"),
];

pub struct Case {
    pub function: &'static Function,
    /// What is special about it: a size, or one of [`ODD`], or `omitted`.
    pub kind: String,
    /// The place of the special argument, from 1.
    pub argument: usize,
    pub formula: String,
}

fn spelled(argument: &str, rows: u32) -> String {
    match (argument, COLUMNS.find(argument)) {
        ("M", _) => "Data!A1:B2".to_owned(),
        ("T", _) => "Data!H1:I5".to_owned(),
        ("K", _) => "Data!K1:K2".to_owned(),
        (_, Some(index)) => format!("Data!{0}1:{0}{rows}", char::from(b'A' + index as u8)),
        _ => argument.to_owned(),
    }
}

pub fn all() -> Vec<Case> {
    let lines = include_str!("calls.txt")
        .lines()
        .filter(|it| !it.is_empty() && !it.starts_with('#'));
    let mut cases = Vec::new();
    for (names, arguments) in lines.map(|line| line.split_once(':').unwrap()) {
        let arguments = Vec::from_iter(arguments.trim().split_terminator('|'));
        let is_column = |argument: &&str| COLUMNS.contains(argument);
        let sound = |rows| Vec::from_iter(arguments.iter().map(|it| spelled(it, rows)));
        for function in names
            .split(' ')
            .map(|name| Function::named(name).expect(name))
        {
            let mut add = |kind: &str, argument, arguments: Vec<String>| {
                let formula = format!("{}({})", function.stored_name(), arguments.join(","));
                cases.push(Case {
                    function,
                    kind: kind.to_owned(),
                    argument,
                    formula,
                });
            };
            let sizes = if arguments.iter().any(is_column) {
                &SIZES[..]
            } else {
                &SIZES[..1]
            };
            sizes
                .iter()
                .for_each(|&rows| add(&rows.to_string(), 0, sound(rows)));
            for (index, argument) in arguments.iter().enumerate() {
                let with = |odd: String| {
                    let mut changed = sound(5);
                    changed[index] = odd;
                    changed
                };
                // In a column, the odd cell stands among numbers.
                for (kind, cell) in ODD {
                    let end = if is_column(argument) {
                        format!(":{}5", &cell[..1])
                    } else {
                        String::new()
                    };
                    add(kind, index + 1, with(format!("Odd!{cell}{end}")));
                }
                // Excel does not let a range be left out, nor a lone argument.
                if arguments.len() > 1 && !is_column(argument) && !"MTK".contains(argument) {
                    add("omitted", index + 1, with(String::new()));
                }
            }
        }
    }
    cases
}

fn write_data(sheet: &mut Worksheet) {
    let mut random = fastrand::Rng::with_seed(25);
    for row in 0..1000 {
        let x = if row == 1 { 20 } else { random.u32(1..60) };
        sheet.write(row, 0, x).unwrap();
        sheet
            .write(row, 1, f64::from(random.u32(100..9000)) / 100.0)
            .unwrap();
        sheet
            .write(row, 2, ["bolt", "Axe", "Bar", "cog"][random.usize(..4)])
            .unwrap();
        sheet.write(row, 3, row == 0 || random.bool()).unwrap();
        sheet
            .write(row, 4, 45_301 + 7 * row + random.u32(..7))
            .unwrap();
        sheet
            .write(row, 5, if row == 0 { -150 } else { random.i32(60..110) })
            .unwrap();
    }
    sheet
        .write_column(0, 7, ["Item", "bolt", "axe", "bolt", "bolt"])
        .unwrap();
    sheet
        .write(0, 8, "Amount")
        .unwrap()
        .write_column(1, 8, [3, 5, 8, 13])
        .unwrap();
    sheet.write_column(0, 10, ["Item", "bolt"]).unwrap();
}

/// The formulas go down the first column of the first sheet. Of an array, its first value is compared.
pub fn workbook(cases: &[Case]) -> Vec<u8> {
    let mut book = Workbook::new();
    // With an empty result, LibreOffice calculates a formula as it opens the file.
    let sheet = book.add_worksheet().set_formula_result_default("");
    for (row, case) in (0..).zip(cases) {
        let formula = Formula::new(&case.formula);
        match case.function.spills {
            true => sheet.write_array_formula(row, 0, row, 0, formula).unwrap(),
            false => sheet.write_formula(row, 0, formula).unwrap(),
        };
    }
    write_data(book.add_worksheet().set_name("Data").unwrap());
    let odd = book
        .add_worksheet()
        .set_name("Odd")
        .unwrap()
        .set_formula_result_default("");
    odd.write(0, 1, "abc")
        .unwrap()
        .write(0, 2, "2")
        .unwrap()
        .write(0, 3, true)
        .unwrap();
    odd.write_formula(0, 4, "NA()").unwrap();
    for column in 0..5 {
        odd.write_column(1, column, [20, 7, 31, 7]).unwrap();
    }
    book.save_to_buffer().unwrap()
}
