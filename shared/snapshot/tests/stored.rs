//! A snapshot of each format version, as a release wrote it, must open whole in every later one.
//! The folders in `stored/` are never written again.

use std::collections::BTreeMap;
use std::path::Path;

use xldiff_snapshot::{Manifest, ParseError, Snapshot, folder, sha256};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1");

fn manifest() -> String {
    std::fs::read_to_string(Path::new(FORMAT_1).join(Manifest::PATH)).unwrap()
}

#[test]
fn format_1_opens_with_nothing_lost() {
    opens_whole(Path::new(FORMAT_1));
}

#[test]
fn so_do_the_values_of_a_link_and_the_last_digits_of_a_number() {
    let snapshot = opens_whole(&Path::new(FORMAT_1).with_file_name("links-and-digits"));
    assert_eq!(
        snapshot.linked[0].refers_to(None, "rate"),
        Some("List!$B$1")
    );
    assert_eq!(
        snapshot.sheets[0].cells.all_digits("A1".parse().unwrap()),
        Some(0.1 + 0.2)
    );
}

fn opens_whole(path: &Path) -> Snapshot {
    let stored = Manifest::parse(&std::fs::read(path.join(Manifest::PATH)).unwrap()).unwrap();
    let snapshot = folder::read(path).unwrap();
    assert_eq!(snapshot.warnings, stored.warnings);
    assert_eq!(snapshot.provenance, stored.provenance);
    let files = snapshot.files();
    let written = files
        .iter()
        .map(|file| (file.path.clone(), sha256(&file.to_bytes())));
    let listed = stored
        .files
        .into_iter()
        .map(|file| (file.path, file.sha256));
    assert_eq!(BTreeMap::from_iter(written), BTreeMap::from_iter(listed));
    drop(files);
    snapshot
}

#[test]
fn a_later_format_is_refused_by_its_version() {
    let later = manifest().replace("\"format_version\": 1", "\"format_version\": 99");
    let files = BTreeMap::from([(Manifest::PATH.to_owned(), later.into_bytes())]);
    assert!(matches!(
        Snapshot::parse(&files),
        Err(ParseError::Newer(99))
    ));
}
