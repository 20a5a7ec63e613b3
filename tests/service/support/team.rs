//! Named users, and the copies of a budget that they send. Each user's token is their name.

use std::path::Path;

use serde_json::{Value, json};
use xldiff_snapshot::sha256;

use super::{Api, with_edit, workbook};

pub const TEAM: [(&str, &str, &str); 6] = [
    ("auditor", "read", "default"),
    ("planner", "submit", "default"),
    ("controller", "approve", "default"),
    ("director", "approve", "default"),
    ("operator", "admin", "default"),
    ("outsider", "admin", "sales"),
];

pub fn users() -> String {
    let user = |(name, role, folder): (&str, &str, &str)| json!({"name": name, "role": role, "folders": [folder], "token_sha256": sha256(name.as_bytes())});
    json!({ "users": TEAM.map(user) }).to_string()
}

impl Api {
    pub fn with_token(&self, token: &str) -> Self {
        Self {
            token: Some(token.to_owned()),
            ..self.clone()
        }
    }

    /// Runs `xldiff` with this service and token.
    pub fn command(&self, home: &Path, args: &[&str]) -> std::process::Command {
        let mut command = super::xldiff(home);
        command
            .args(args)
            .env("XLDIFF_SERVER", &self.url)
            .env("XLDIFF_TOKEN", self.token.as_ref().unwrap());
        command
    }
}

/// Twelve costs in B1 to B12, and their total in B13. `changes` are rows with other amounts.
pub fn budget(saved_by: &str, day: &str, changes: &[(u32, u32)]) -> Vec<u8> {
    let amount = |row| {
        changes
            .iter()
            .find(|it| it.0 == row)
            .map_or(100 + row, |it| it.1)
    };
    let book = workbook(|sheet| {
        for row in 1..=12 {
            sheet
                .write(row - 1, 0, format!("Cost {row}"))
                .unwrap()
                .write(row - 1, 1, amount(row))
                .unwrap();
        }
        let total = rust_xlsxwriter::Formula::new("=SUM(B1:B12)")
            .set_result((1..=12).map(amount).sum::<u32>().to_string());
        sheet
            .write(12, 0, "Total")
            .unwrap()
            .write(12, 1, total)
            .unwrap();
    });
    saved_as(book, saved_by, day)
}

/// Gives a workbook that says it was saved by someone else, at noon on another day.
pub fn saved_as(book: Vec<u8>, saved_by: &str, day: &str) -> Vec<u8> {
    let with = |xml: String, end: &str, text: &str| match xml.split_once(end) {
        Some((before, after)) => {
            format!("{}>{text}{end}{after}", before.rsplit_once('>').unwrap().0)
        }
        None => xml,
    };
    with_edit(book, |xml| {
        with(
            with(xml, "</cp:lastModifiedBy>", saved_by),
            "</dcterms:modified>",
            &format!("{day}T12:00:00Z"),
        )
    })
}

/// Each of a list's items, as some of its fields with spaces between them.
pub fn briefly(list: &Value, pointers: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let brief = |item: &Value| {
        Vec::from_iter(pointers.iter().filter_map(|it| item.pointer(it)).map(word)).join(" ")
    };
    list.as_array()
        .unwrap_or_else(|| panic!("{list} is no list"))
        .iter()
        .map(brief)
        .collect()
}
