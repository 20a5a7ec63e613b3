//! Merges with LibreOffice as the judge. It makes each side's edits in a file of its own, and both sides'
//! in a third. A clean merge, calculated by LibreOffice too, must give the results of that third file.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use fastrand::Rng;
use xldiff_formula::column_name;

use crate::support::Desk;

/// `MERGE_SEEDS=500` tries more.
const SEEDS: u64 = 40;

/// It runs a file of commands, one to a line, with tabs between their words.
const MACRO: &str = r#"
Sub Main
  Dim w, doc, sheet, hidden(0) As New com.sun.star.beans.PropertyValue, kind(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  kind(0).Name = "FilterName" : kind(0).Value = "Calc MS Excel 2007 XML"
  On Error GoTo Done
  Open Environ("COMMANDS") For Input As #1
  Do Until EOF(1)
    Line Input #1, command
    w = Split(command, Chr(9))
    Select Case w(0)
      Case "new" : doc = StarDesktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, hidden())
      Case "open" : doc = StarDesktop.loadComponentFromURL(ConvertToURL(w(1)), "_blank", 0, hidden())
      Case "save" : doc.calculateAll() : doc.storeToURL(ConvertToURL(w(1)), kind())
      Case "close" : doc.close(True)
      Case "add sheet" : doc.Sheets.insertNewByName(w(1), CInt(w(2)))
      Case "copy sheet" : doc.Sheets.copyByName(w(1), w(2), 0)
      Case "on" : sheet = doc.Sheets.getByName(w(1))
      Case "rename" : sheet.Name = w(1)
      Case "set" : sheet.getCellByPosition(CInt(w(2)), CInt(w(1))).Formula = w(3)
      Case "insert row" : sheet.Rows.insertByIndex(CInt(w(1)), 1)
      Case "delete row" : sheet.Rows.removeByIndex(CInt(w(1)), 1)
      Case "insert column" : sheet.Columns.insertByIndex(CInt(w(1)), 1)
    End Select
  Loop
Done:
  StarDesktop.terminate()
End Sub"#;

fn run_in_libreoffice(desk: &Desk, commands: &[String]) {
    desk.write("commands.txt", commands.join("\n") + "\n");
    let office = |argument: &str| {
        let profile = format!(
            "-env:UserInstallation=file://{}",
            desk.path("profile").display()
        );
        let mut office = Command::new("soffice");
        office.args(["--headless", "--norestore", &profile, argument]);
        office
            .env("COMMANDS", desk.path("commands.txt"))
            .output()
            .unwrap()
    };
    let module = desk.path("profile/user/basic/Standard/Module1.xba");
    if !module.exists() {
        office("--terminate_after_init");
    }
    let namespace = r#"xmlns:script="http://openoffice.org/2000/script""#;
    let attributes = r#"script:name="Module1" script:language="StarBasic""#;
    fs::write(
        module,
        format!("<script:module {namespace} {attributes}>{MACRO}</script:module>"),
    )
    .unwrap();
    office("macro:///Standard.Module1.Main");
}

/// An edit names records and columns, so that it means the same before and after the other side's.
#[derive(Clone, Debug)]
enum Edit {
    Type {
        record: u32,
        column: &'static str,
        value: u32,
    },
    /// The new record goes before the first of the base's, from this one on, that is left.
    AddRecord {
        record: u32,
        before: u32,
    },
    DeleteRecord(u32),
    InsertColumn(String),
    FillNewColumn(String),
    Refill(u32),
    Summarize(String, u32),
    KeepCopy(String),
    Rename,
}

const RECORDS: u32 = 7;

fn edit(random: &mut Rng, number: u32) -> Edit {
    let record = random.u32(0..RECORDS);
    match random.u32(0..14) {
        0..=2 => Edit::Type {
            record,
            column: ["Qty", "Price"][random.usize(0..2)],
            value: 1000 + number,
        },
        3 | 4 => Edit::AddRecord {
            record: number,
            before: RECORDS,
        },
        5 => Edit::AddRecord {
            record: number,
            before: record.max(1),
        },
        6 => Edit::DeleteRecord(record.max(1)),
        7 => Edit::InsertColumn(format!("Code {number}")),
        8 => Edit::FillNewColumn(format!("Tax {number}")),
        9 => Edit::Refill(number),
        10 | 11 => Edit::Summarize(format!("Figure {number}"), random.u32(0..5)),
        12 => Edit::KeepCopy(format!("Copy {number}")),
        _ => Edit::Rename,
    }
}

/// A careful person at a list with a running balance, and at a summary of it.
#[derive(Clone)]
struct Person {
    commands: Vec<String>,
    sheet: &'static str,
    records: Vec<u32>,
    columns: Vec<String>,
    has_total: bool,
    factor: Option<u32>,
    /// The kind of each formula on the summary.
    figures: Vec<u32>,
}

impl Person {
    fn new(has_total: bool) -> Self {
        let mut person = Self {
            commands: ["new", "add sheet\tSummary\t1", "on\tSheet1", "rename\tList"]
                .map(String::from)
                .into(),
            sheet: "List",
            records: Vec::new(),
            columns: ["Item", "Qty", "Price", "Amount", "Balance"]
                .map(String::from)
                .into(),
            has_total,
            factor: None,
            figures: Vec::new(),
        };
        for (col, name) in person.columns.clone().iter().enumerate() {
            person.set(0, col, name);
        }
        if has_total {
            person.set(1, 0, "Total");
        }
        for record in 0..RECORDS {
            person.make(&Edit::AddRecord {
                record,
                before: RECORDS,
            });
        }
        person.make(&Edit::Summarize("Sum".into(), 0));
        person
    }

    fn set(&mut self, row: usize, col: usize, content: impl std::fmt::Display) {
        self.commands.push(format!("set\t{row}\t{col}\t{content}"));
    }

    fn col(&self, name: &str) -> usize {
        self.columns.iter().position(|it| it == name).unwrap()
    }

    fn row(&self, record: u32) -> Option<usize> {
        Some(1 + self.records.iter().position(|&it| it == record)?)
    }

    fn make(&mut self, edit: &Edit) {
        self.commands.push(format!("on\t{}", self.sheet));
        match edit {
            &Edit::Type {
                record,
                column,
                value,
            } => {
                self.row(record)
                    .into_iter()
                    .for_each(|row| self.set(row, self.col(column), value));
            }
            &Edit::AddRecord { record, before } => {
                let next = (before..RECORDS).find_map(|it| self.row(it));
                let row = next.unwrap_or(self.records.len() + 1);
                self.commands.push(format!("insert row\t{row}"));
                self.records.insert(row - 1, record);
                self.set(row, 0, format!("Order {record}"));
                self.set(row, self.col("Qty"), 3 + record);
                self.set(row, self.col("Price"), 200 + 17 * record);
            }
            &Edit::DeleteRecord(record) => {
                if let Some(row) = self.row(record) {
                    self.commands.push(format!("delete row\t{row}"));
                    self.records.remove(row - 1);
                }
            }
            Edit::InsertColumn(name) | Edit::FillNewColumn(name) => {
                let is_fill = matches!(edit, Edit::FillNewColumn(_));
                let col = if is_fill {
                    self.columns.len()
                } else {
                    self.col("Price")
                };
                self.commands.push(format!("insert column\t{col}"));
                self.columns.insert(col, name.clone());
                self.set(0, col, name);
            }
            &Edit::Refill(factor) => self.factor = Some(factor),
            Edit::Summarize(label, kind) => {
                self.commands.push("on\tSummary".into());
                self.set(self.figures.len(), 0, label);
                self.figures.push(*kind);
            }
            Edit::KeepCopy(name) => self
                .commands
                .push(format!("copy sheet\t{}\t{name}", self.sheet)),
            Edit::Rename => {
                self.sheet = "Orders";
                self.commands.push("rename\tOrders".into());
            }
        }
        self.mend_formulas();
    }

    /// Fills each formula down again, and makes each range cover the list.
    fn mend_formulas(&mut self) {
        let [qty, price, amount, balance] =
            ["Qty", "Price", "Amount", "Balance"].map(|it| column_name(self.col(it) as u32));
        let (sheet, last) = (self.sheet, self.records.len() + 1);
        self.commands.push(format!("on\t{sheet}"));
        for row in 2..=last {
            let factor = self.factor.map(|it| format!("*{it}")).unwrap_or_default();
            self.set(
                row - 1,
                self.col("Amount"),
                format!("={qty}{row}*{price}{row}{factor}"),
            );
            let before = if row > 2 {
                format!("{balance}{}+", row - 1)
            } else {
                String::new()
            };
            self.set(
                row - 1,
                self.col("Balance"),
                format!("={before}{amount}{row}"),
            );
            for col in self.col("Balance") + 1..self.columns.len() {
                self.set(
                    row - 1,
                    col,
                    format!("={amount}{row}/{}", &self.columns[col]["Tax ".len()..]),
                );
            }
        }
        if self.has_total {
            self.set(
                last,
                self.col("Amount"),
                format!("=SUM({amount}2:{amount}{last})"),
            );
        }
        self.commands.push("on\tSummary".into());
        let list = |column: &str| format!("${sheet}.{column}2:{column}{last}");
        for (row, kind) in self.figures.clone().into_iter().enumerate() {
            let formula = match kind {
                0 => format!("=SUM({})", list(&amount)),
                1 => format!("=AVERAGE({})", list(&price)),
                2 => format!("=SUMIF({};\">5\";{})", list(&qty), list(&amount)),
                3 => format!("=SUMPRODUCT({};{})", list(&qty), list(&price)),
                _ => format!(
                    "=VLOOKUP(\"Order 0\";${sheet}.A2:{price}{last};{};0)",
                    self.col("Price") + 1
                ),
            };
            self.set(row, 1, formula);
        }
    }
}

/// The values of the list and of the summary. A kept copy depends on whose edits came first.
fn results(desk: &Desk, file: &str) -> BTreeMap<String, String> {
    let bytes = fs::read(desk.path(file)).unwrap();
    let workbook = xldiff_workbook::read(bytes, &Default::default()).unwrap();
    let sheets = workbook
        .sheets
        .iter()
        .filter(|it| !it.name.starts_with("Copy"));
    let cells = sheets.flat_map(|sheet| sheet.cells.iter().map(move |cell| (sheet, cell)));
    cells
        .map(|(sheet, cell)| {
            (
                format!("{}!{}", sheet.name, cell.at),
                cell.value.content(workbook.calendar),
            )
        })
        .collect()
}

#[test]
fn a_clean_merge_gives_what_libreoffice_gives_for_both_sides_edits() {
    let desk = Desk::new();
    let seeds = std::env::var("MERGE_SEEDS").map_or(SEEDS, |it| it.parse().unwrap());
    let save = |seed, name| {
        format!(
            "save\t{}",
            desk.path(&format!("{seed}-{name}.xlsx")).display()
        )
    };
    let open = |seed, name| {
        format!(
            "open\t{}",
            desk.path(&format!("{seed}-{name}.xlsx")).display()
        )
    };
    let (mut commands, mut all_edits) = (Vec::new(), Vec::new());
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let [ours, theirs] = [100, 200].map(|first| {
            Vec::from_iter((first..first + random.u32(1..4)).map(|it| edit(&mut random, it)))
        });
        let mut base = Person::new(seed % 2 == 0);
        commands.append(&mut base.commands);
        commands.extend([save(seed, "base"), "close".into()]);
        for stages in [
            &[(&theirs, "theirs")][..],
            &[(&ours, "ours"), (&theirs, "both")],
        ] {
            let mut person = base.clone();
            person.commands.push(open(seed, "base"));
            for &(edits, name) in stages {
                edits.iter().for_each(|edit| person.make(edit));
                person.commands.push(save(seed, name));
            }
            commands.extend(person.commands.into_iter().chain(["close".into()]));
        }
        all_edits.push([ours, theirs]);
    }
    run_in_libreoffice(&desk, &commands);

    let is_clean = |seed: &u64| {
        let [base, ours, theirs, merged] =
            ["base", "ours", "theirs", "merged"].map(|it| format!("{seed}-{it}.xlsx"));
        let ran = desk.run(&["merge", &base, &ours, &theirs, "-o", &merged]);
        assert!(ran.status < 2, "{}", ran.err);
        if ran.status == 1 {
            println!("{seed}: {:?}\n{}", all_edits[*seed as usize], ran.out);
        }
        ran.status == 0
    };
    let clean = Vec::from_iter((0..seeds).filter(is_clean));
    let commands = clean
        .iter()
        .flat_map(|&seed| [open(seed, "merged"), save(seed, "judged"), "close".into()]);
    run_in_libreoffice(&desk, &Vec::from_iter(commands));
    let fault = |seed: &u64| {
        let [merged, both] =
            ["judged", "both"].map(|it| results(&desk, &format!("{seed}-{it}.xlsx")));
        let cell = both
            .keys()
            .chain(merged.keys())
            .find(|it| merged.get(*it) != both.get(*it))?;
        let edits = &all_edits[*seed as usize];
        Some(format!(
            "{seed}: {cell} is {:?}, not {:?}, after {edits:?}",
            merged.get(cell),
            both.get(cell)
        ))
    };
    let faults = Vec::from_iter(clean.iter().filter_map(fault));
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(
        3 * clean.len() as u64 >= 2 * seeds,
        "only {} are clean",
        clean.len()
    );
}
