//! `xldiff track --watch`

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::*;

struct Watcher(Child);

impl Watcher {
    fn start(home: &Path) -> Self {
        let log = File::create(home.join("log")).unwrap();
        Self(
            xldiff(home)
                .args(["track", "copies", "--watch"])
                .stdout(Stdio::null())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_watched_folder_gives_one_version_for_each_whole_save() {
    let home = tempfile::tempdir().unwrap();
    let (home, copies) = (home.path(), home.path().join("copies"));
    let save = |name: &str, bytes: &[u8]| fs::write(copies.join(name), bytes).unwrap();
    let savers = |count: usize| {
        eventually("the versions", || {
            let status: Value = serde_json::from_str(&output(xldiff(home).args([
                "status",
                "--versions",
                "--format=json",
            ])))
            .unwrap();
            let versions = status["workbooks"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|it| briefly(&it["versions"], &["/saved_by"]));
            Some(Vec::from_iter(versions)).filter(|it| it.len() >= count)
        })
    };
    fs::create_dir(&copies).unwrap();
    let watcher = Watcher::start(home);
    save("~$Budget.xlsx", b"a lock");
    save("A1B2C3.tmp", &budget("Excel", "2026-01-01", &[]));
    save("Budget.xlsx", &budget("Planning", "2026-01-01", &[]));
    assert_eq!(savers(1), ["Planning"]);

    let second = budget("Sales", "2026-01-02", &[(1, 5)]);
    save("Budget.xlsx", &second[..100]);
    eventually("a word on the half-saved file", || {
        fs::read_to_string(home.join("log"))
            .unwrap()
            .contains("Budget.xlsx")
            .then_some(())
    });
    save("Budget.xlsx", &second);
    assert_eq!(savers(2), ["Sales", "Planning"]);

    drop(watcher);
    save(
        "Budget v2.xlsx",
        &budget("Plant", "2026-01-03", &[(1, 5), (2, 6)]),
    );
    let _watcher = Watcher::start(home);
    assert_eq!(savers(3), ["Plant", "Sales", "Planning"]);
}
