//! Runs the examples of a page in `docs/`.

use std::path::Path;

use crate::support::{Desk, Ran};

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

pub fn yaml_blocks(page: &str) -> Vec<&str> {
    blocks(page, "yaml")
}

/// Runs a line in which `xldiff` is the one under test.
pub fn shell(desk: &Desk, command: &str) -> Ran {
    let folder = Path::new(env!("CARGO_BIN_EXE_xldiff")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    desk.run_with("sh", &["-c", command], &[("PATH", &path)])
}

/// Runs each command of the page's `console` blocks in turn. Each must print what stands under it.
pub fn follow(desk: &Desk, page: &str) {
    let shown = blocks(page, "console").concat();
    let mut printed = String::new();
    for command in shown.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let ran = shell(desk, command);
        printed += &format!("$ {command}\n{}{}", ran.err, ran.out);
    }
    assert!(
        !shown.is_empty() && printed == shown,
        "the examples now print:\n{printed}"
    );
}
