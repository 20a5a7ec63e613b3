//! Small workbooks from a few lines of text, and a folder to run the command in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rust_xlsxwriter::{Formula, Workbook, Worksheet};
use serde_json::Value;

pub const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/model-v1.xlsx");
pub const V2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/model-v2.xlsx");

/// One line is a row, and `|` parts its cells. `{r}` is the row's number, `'7` is text, and
/// `=A1 -> 7` is a formula with its stored result.
pub fn fill<'a>(sheet: &'a mut Worksheet, rows: &str) -> &'a mut Worksheet {
    for (row, line) in (0..).zip(rows.lines()) {
        for (col, cell) in (0..).zip(
            line.replace("{r}", &(row + 1).to_string())
                .split('|')
                .map(str::trim),
        ) {
            let (formula, result) = cell.split_once(" -> ").unwrap_or((cell, "0"));
            match cell.parse::<f64>() {
                _ if cell.is_empty() => continue,
                Ok(number) => sheet.write(row, col, number),
                _ if cell.starts_with('=') => {
                    sheet.write(row, col, Formula::new(formula).set_result(result))
                }
                _ => sheet.write(row, col, cell.strip_prefix('\'').unwrap_or(cell)),
            }
            .unwrap();
        }
    }
    sheet
}

/// A header, and `count` orders with a formula each.
pub fn orders(count: u32) -> String {
    let order = |n: u32| {
        format!(
            "K-{n:03} | {} | {} | =B{{r}}*C{{r}}\n",
            n * 37 % 101 + 1,
            n * 13 % 17 + 2
        )
    };
    format!(
        "SKU | Units | Price | Sales\n{}",
        (1..=count).map(order).collect::<String>()
    )
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}", self.err))
    }
}

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn build(&self, name: &str, build: impl FnOnce(&mut Workbook)) {
        let mut workbook = Workbook::new();
        build(&mut workbook);
        self.write(name, workbook.save_to_buffer().unwrap());
    }

    pub fn book(&self, name: &str, sheets: &[(&str, &str)]) {
        self.build(name, |workbook| {
            for (sheet, rows) in sheets {
                fill(workbook.add_worksheet().set_name(*sheet).unwrap(), rows);
            }
        });
    }

    pub fn run_with(&self, program: &str, args: &[&str], env: &[(&str, &str)]) -> Ran {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .args(args)
            .env_remove("XLDIFF_SERVER")
            .env_remove("XLDIFF_RULES")
            .env_remove("CI")
            .env_remove("GITHUB_ACTIONS")
            .env_remove("CLICOLOR_FORCE");
        command
            .env("HOME", self.path(".home"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("XDG_DATA_HOME")
            .env_remove("XLDIFF_DATA_DIR")
            .env_remove("SNAPSHOT_REPO_URL");
        fs::create_dir_all(self.path(".home")).unwrap();
        let output = command
            .envs(env.iter().copied())
            .output()
            .unwrap_or_else(|error| panic!("{program}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(env!("CARGO_BIN_EXE_xldiff"), args, &[])
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = [
            "-c",
            "user.name=Finance",
            "-c",
            "user.email=finance@example.com",
        ];
        let ran = self.run_with("git", &[&identity[..], args].concat(), &[]);
        assert_eq!(ran.status, 0, "git {args:?}: {}", ran.err);
        ran.out
    }

    pub fn edits(&self, options: &[&str]) -> Vec<String> {
        self.edits_between("old.xlsx", "new.xlsx", options)
    }

    /// Each edit in a few words. The JSON must fit its schema.
    pub fn edits_between(&self, old: &str, new: &str, options: &[&str]) -> Vec<String> {
        let diff = self
            .run(&[&["compare", old, new, "--format", "json"], options].concat())
            .json();
        let schema = serde_json::from_str(include_str!("../../docs/diff.schema.json")).unwrap();
        jsonschema::validate(&schema, &diff).unwrap();
        let brief = |entry: &Value| {
            let words = ["category", "action", "cell", "range", "name"]
                .map(|key| &entry[key])
                .into_iter();
            let flags = entry["flags"].as_array().into_iter().flatten();
            words
                .chain(flags)
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        diff["diff_json"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| entry.get("part_of").is_none())
            .map(brief)
            .collect()
    }

    /// Every file below a folder.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        fn walk(root: &Path, folder: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                if path.is_dir() {
                    walk(root, &path, files);
                } else {
                    files.insert(
                        path.strip_prefix(root).unwrap().display().to_string(),
                        fs::read(&path).unwrap(),
                    );
                }
            }
        }
        let mut files = BTreeMap::new();
        walk(&self.path(folder), &self.path(folder), &mut files);
        files
    }
}

/// The edits between two versions of one sheet.
pub fn edits(old: &str, new: &str, options: &[&str]) -> Vec<String> {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", old)]);
    desk.book("new.xlsx", &[("S", new)]);
    desk.edits(options)
}

pub fn with_line(rows: &str, at: usize, line: &str) -> String {
    let mut lines: Vec<&str> = rows.lines().collect();
    lines.insert(at - 1, line);
    lines.join("\n") + "\n"
}
