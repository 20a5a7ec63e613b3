//! The commands of the guide for people who own workbooks.

use crate::manual::{blocks, shell};
use crate::support::{Desk, V1, V2};

#[test]
fn each_command_of_the_guide_does_its_job() {
    let desk = Desk::new();
    for (name, from) in [
        ("Budget v1.xlsx", V1),
        ("Budget v2.xlsx", V2),
        ("Shared/Budget v1.xlsx", V1),
        ("Shared/Budget FINAL (2).xlsx", V2),
    ] {
        desk.write(name, std::fs::read(from).unwrap());
    }
    for (name, value) in [
        ("Budget Sales.xlsx", "Inputs!B2=2%"),
        ("Budget Plant.xlsx", "Model!B28=30%"),
    ] {
        assert_eq!(
            desk.run(&["edit", V1, "--set", value, "-o", name]).status,
            0
        );
    }
    let pages = desk.files(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/guide"));
    let mut printed = String::new();
    for page in pages.values().map(|it| str::from_utf8(it).unwrap()) {
        for command in blocks(page, "sh").concat().lines() {
            let ran = shell(&desk, command);
            assert!(ran.status < 2, "{command}: {}", ran.err);
            printed += &(ran.err + &ran.out);
        }
    }
    for words in [
        "hardcoded_in_formulas",
        "535,215 → 520,943",
        "Budget v1.xlsx\n",
        "2 versions added",
        "State: approved",
    ] {
        assert!(printed.contains(words), "{words} is not in: {printed}");
    }
    assert_eq!(
        desk.edits_between("Budget v1.xlsx", "Merged.xlsx", &[])
            .len(),
        2
    );
    assert!(desk.path("Changes.xlsx").exists() && desk.path("Q1.html").exists());
}
