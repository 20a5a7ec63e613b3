//! One edit of a version is taken back, as the page asks for it.

use std::fs;

use reqwest::blocking::multipart::{Form, Part};
use rust_xlsxwriter::*;

use crate::Server;
use crate::extract::Desk;
use crate::support::*;

/// Two versions of a workbook, and the column that identifies a row, if one does.
struct Versions(Desk, Option<&'static str>);

impl Versions {
    /// `build` is told whether it makes the new one.
    fn new(build: impl Fn(&mut Workbook, bool)) -> Self {
        let desk = Desk::new();
        for (name, is_new) in [("old.xlsx", false), ("new.xlsx", true)] {
            let mut book = Workbook::new();
            build(&mut book, is_new);
            book.save(desk.path(name)).unwrap();
        }
        Self(desk, None)
    }

    /// Asks to undo the first edit with this category and action.
    fn form(&self, category: &str, action: &str) -> Form {
        let mut compare = xldiff(&self.0.path(""));
        let ran = compare.args(["compare", "old.xlsx", "new.xlsx", "--format=json"]);
        let ran = ran.args(self.1.map(|it| format!("--key={it}")));
        let diff: serde_json::Value =
            serde_json::from_slice(&ran.output().unwrap().stdout).unwrap();
        let entry = diff["diff_json"].as_array().unwrap().iter().position(|it| {
            it["category"] == category && it["action"] == action && it["part_of"].is_null()
        });
        let entry = entry.unwrap_or_else(|| panic!("{diff:#}"));
        let form = Form::new().text("entry", entry.to_string());
        let form = self
            .1
            .into_iter()
            .fold(form, |form, key| form.text("keys", key));
        let files = [
            ("file", "new.xlsx"),
            ("file_undo", "new.xlsx"),
            ("file_before", "old.xlsx"),
        ];
        files.into_iter().fold(form, |form, (field, name)| {
            let bytes = fs::read(self.0.path(name)).unwrap();
            form.part(field, Part::bytes(bytes).file_name(name))
        })
    }

    /// Gives the changes that the undo made.
    fn undo(&self, category: &str, action: &str) -> Vec<String> {
        let server = Server::with(&[]);
        let result = server.run("edit", self.form(category, action));
        fs::write(
            self.0.path("back.xlsx"),
            server.fetch(&result["workbook_url"]),
        )
        .unwrap();
        changes_between(&self.0.path(""), "new.xlsx", "back.xlsx")
    }

    fn refusal(&self, category: &str, action: &str) -> String {
        Server::with(&[]).failure("edit", self.form(category, action))
    }
}

/// A name and its length in each row.
fn list<'a>(book: &'a mut Workbook, names: &str) -> &'a mut Worksheet {
    let sheet = book.add_worksheet();
    for (row, name) in (0..).zip(names.split(' ')) {
        sheet.write(row, 0, name).unwrap();
        sheet.write(row, 1, name.len() as u32).unwrap();
    }
    sheet
}

#[test]
fn deleted_rows_come_back_where_others_were_inserted_in_their_place() {
    let versions = Versions::new(|book, is_new| {
        let middle = if is_new {
            "Ox Yak Gnu Emu Elk"
        } else {
            "Armadillo Chinchilla"
        };
        let sheet = list(
            book,
            &format!("Rent Travel Audit {middle} Power Insurance Fuel"),
        );
        if !is_new {
            sheet
                .merge_range(3, 2, 3, 4, "Sold", &Format::new())
                .unwrap();
        }
    });
    let versions = Versions(versions.0, Some("A"));
    assert_eq!(versions.undo("row", "removed"), ["row added 4:5"]);
    let left = changes_between(&versions.0.path(""), "old.xlsx", "back.xlsx");
    assert_eq!(left, ["row added 6:10"]);
}

#[test]
fn a_formula_that_lost_a_deleted_row_reads_it_again() {
    let versions = Versions::new(|book, is_new| {
        let (names, formula) = match is_new {
            true => ("Rent Audit Power Fuel", "=#REF!+B2"),
            false => ("Rent Travel Audit Power Fuel", "=B2+B3"),
        };
        list(book, names).write_formula(0, 3, formula).unwrap();
    });
    versions.undo("row", "removed");
    let left = changes_between(&versions.0.path(""), "old.xlsx", "back.xlsx");
    assert_eq!(left, [""; 0]);
}

#[test]
fn a_rule_that_is_only_listed_under_an_edit_is_not_undone_with_it() {
    let versions = Versions::new(|book, is_new| {
        let sheet = list(book, "Rent Travel Audit Power Fuel");
        let rule = ConditionalFormatCell::new().set_rule(ConditionalFormatCellRule::LessThan(0));
        let rule = rule.set_format(Format::new().set_bold());
        let last = 2 + u16::from(is_new);
        sheet.add_conditional_format(2, 1, 2, last, &rule).unwrap();
        if is_new {
            sheet.write(2, 3, 7).unwrap();
        } else {
            let whole = DataValidation::new().allow_whole_number(DataValidationRule::LessThan(9));
            sheet.add_data_validation(2, 7, 2, 7, &whole).unwrap();
            sheet
                .add_data_validation(2, 3, 2, 3, &whole.set_input_title("Days").unwrap())
                .unwrap();
        }
    });
    let made = versions.undo("validation", "removed");
    assert!(
        made.len() == 1 && made[0].starts_with("validation added"),
        "{made:?}"
    );
}

#[test]
fn a_chart_comes_back_although_its_cells_moved() {
    let versions = Versions::new(|book, is_new| {
        let first = if is_new { "Fees Rent" } else { "Rent" };
        let sheet = list(book, &format!("{first} Travel Audit Power"));
        if !is_new {
            let mut chart = Chart::new(ChartType::Line);
            chart.add_series().set_values("Sheet1!$B$1:$B$4");
            sheet.insert_chart(6, 0, &chart).unwrap();
        }
    });
    versions.undo("chart", "removed");
    let left = changes_between(&versions.0.path(""), "old.xlsx", "back.xlsx");
    assert_eq!(left, ["row added 1:1"]);
}

#[test]
fn a_new_row_that_another_edit_reads_is_not_undone() {
    let versions = Versions::new(|book, is_new| {
        let (names, formula) = match is_new {
            true => ("Rent Travel Audit Power Fuel", "=B1+B2"),
            false => ("Rent Audit Power Fuel", "=B1"),
        };
        list(book, names).write_formula(0, 3, formula).unwrap();
    });
    assert_has(
        &versions.refusal("row", "added"),
        "Sheet1!D1 reads those cells",
    );
}

#[test]
fn a_sheet_comes_back_whole() {
    let versions = Versions::new(|book, is_new| {
        list(book, "Rent Travel Audit");
        if !is_new {
            list(book, "Power Fuel");
        }
    });
    assert_eq!(versions.undo("sheet", "removed"), ["sheet added"]);
}
