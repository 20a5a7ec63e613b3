//! The code keeps to the map in `docs/contributing.md`.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::Desk;

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shared");
const MAP: &str = include_str!("../../docs/contributing.md");

/// Gives the text of each file below a folder, by its path.
fn texts(folder: &str) -> BTreeMap<String, String> {
    let files = Desk::new().files(folder).into_iter();
    files
        .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into()))
        .collect()
}

/// Gives each crate with its row in the map, where 0 is the top.
fn rows() -> BTreeMap<&'static str, usize> {
    let rows = MAP
        .lines()
        .filter(|line| line.starts_with("| `shared/"))
        .enumerate();
    let crates = rows.flat_map(|(row, line)| {
        let names = line.split('|').nth(1).unwrap().split("`shared/").skip(1);
        names.map(move |name| (name.split('`').next().unwrap(), row))
    });
    crates.collect()
}

fn dependencies(name: &str) -> Vec<String> {
    let manifest = std::fs::read_to_string(format!("{SHARED}/{name}/Cargo.toml")).unwrap();
    let lines = manifest.split("[dev-dependencies]").next().unwrap().lines();
    let names = lines.filter_map(|line| line.split(['.', ' ']).next());
    names.map(String::from).collect()
}

#[test]
fn each_crate_is_on_the_map_and_depends_only_on_those_below_it() {
    let rows = rows();
    let folders = std::fs::read_dir(SHARED)
        .unwrap()
        .map(|it| it.unwrap().file_name());
    assert_eq!(
        BTreeSet::from_iter(folders),
        rows.keys().map(Into::into).collect()
    );
    for (name, &row) in &rows {
        for used in dependencies(name) {
            let its_row = used.strip_prefix("xldiff-").map(|it| rows[it]);
            assert!(
                its_row.is_none_or(|it| it > row),
                "{name} depends on {used}"
            );
            let is_for_servers =
                ["tokio", "axum", "reqwest"].contains(&&*used) || used.starts_with("aws-");
            assert!(
                row < rows["ops"] || !is_for_servers,
                "{name} depends on {used}"
            );
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|it| !it.is_empty())
}

/// Gives the names that a file defines for others.
fn defined(code: &str) -> impl Iterator<Item = &str> {
    const KINDS: [&str; 7] = ["struct", "enum", "fn", "const", "static", "type", "trait"];
    let items = code.lines().filter(|line| line.starts_with("pub"));
    items.filter_map(|line| {
        words(line)
            .skip_while(|it| !KINDS.contains(it))
            .find(|it| !KINDS.contains(it))
    })
}

/// Gives the names that a file imports from its own crate.
fn imported(code: &str) -> BTreeSet<&str> {
    let is_own = |path: &&str| {
        let root = words(path).next().unwrap();
        ["crate", "super"].contains(&root) || code.contains(&format!("mod {root};"))
    };
    let paths = code
        .split("\nuse ")
        .skip(1)
        .map(|rest| rest.split(';').next().unwrap());
    let leaves = paths
        .filter(is_own)
        .flat_map(|path| path.split([',', '{', '}']));
    leaves
        .filter(|it| !it.ends_with("::"))
        .filter_map(|it| words(it).last())
        .collect()
}

#[test]
fn no_two_files_of_a_crate_import_each_other() {
    let mut pairs = Vec::new();
    for name in rows().keys() {
        let files = texts(&format!("{SHARED}/{name}/src"));
        let mut homes: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for (path, code) in &files {
            defined(code).for_each(|item| homes.entry(item).or_default().push(path));
        }
        let imports = BTreeSet::from_iter(files.iter().flat_map(|(path, code)| {
            let sure = imported(code)
                .into_iter()
                .filter_map(|item| homes.get(item).filter(|it| it.len() == 1));
            sure.map(move |home| (path, home[0]))
        }));
        assert!(files.len() < 5 || !imports.is_empty(), "{name}");
        let mutual = imports
            .iter()
            .filter(|(a, b)| a < b && imports.contains(&(b, a)));
        pairs.extend(mutual.map(|(a, b)| format!("{name}: {a} and {b}")));
    }
    assert!(pairs.is_empty(), "{}", pairs.join("\n"));
}
