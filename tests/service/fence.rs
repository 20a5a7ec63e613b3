//! On a service with users, what reads a workbook sees only its job's folder.

use std::fs;

use crate::Server;
use crate::support::*;

#[test]
fn the_converter_cannot_read_the_services_files() {
    let home = tempfile::tempdir().unwrap();
    let (converter, private) = (home.path().join("converter"), home.path().join("private"));
    fs::write(&private, "another job's figures\n").unwrap();
    script(&converter, &format!("cat {}; exit 1", private.display()));
    let said = |access: (&str, &str)| {
        let server = Server::with(&[access, ("CONVERTER_PATH", converter.to_str().unwrap())]);
        server
            .with_token("planner")
            .failure("flatten", file("file", "a.ods", ods()))
    };
    assert_has(&said(("API_TOKENS", "planner")), "another job's figures");
    assert_has(&said(("USERS", &users())), "Permission denied");
}

#[test]
fn libreoffice_still_converts() {
    let server = Server::with(&[("USERS", &users())]);
    let compared = server
        .with_token("planner")
        .run("compare", pair(as_xls(book(1)), book(2)));
    assert_eq!(
        compared["summary"]["edits_by_category"]["value_hardcoded"],
        1
    );
}
