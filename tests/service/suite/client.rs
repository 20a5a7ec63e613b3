use std::fs;

use serde_json::Value;

use crate::deployment;
use crate::support::*;

#[test]
fn a_subcommand_prints_the_same_with_and_without_a_server() {
    let (api, home) = (deployment(), tempfile::tempdir().unwrap());
    for (name, price) in [("old.xlsx", 80), ("client.xlsx", 81)] {
        fs::write(home.path().join(name), book(price)).unwrap();
    }
    fs::copy(
        project("fixtures/contract.yaml"),
        home.path().join("contract.yaml"),
    )
    .unwrap();
    let run = |line: &str, server: &str| {
        let mut command = xldiff(home.path());
        command.args(line.split(' ')).env("XLDIFF_SERVER", server);
        let ran = command
            .env("XLDIFF_TOKEN", api.token.as_ref().unwrap())
            .output()
            .unwrap();
        assert_ne!(ran.status.code(), Some(2), "{line}: {ran:?}");
        // A service's JSON is not indented.
        let text = String::from_utf8(ran.stdout).unwrap();
        let printed = serde_json::from_str(&text).unwrap_or(Value::String(text));
        (ran.status.code(), printed)
    };
    run("extract client.xlsx", &api.url);
    let repo = api.repo.display();
    for line in [
        "compare old.xlsx client.xlsx",
        "compare old.xlsx client.xlsx --format=unified --context=1",
        "compare old.xlsx client.xlsx --format=markdown --tolerance=1",
        "compare old.xlsx client.xlsx --format=json --key=A --ignore-category=column",
        "compare old.xlsx client.xlsx --format=html",
        "compare old.xlsx old.xlsx",
        "trace client.xlsx Model!B1 --depth=2",
        "check client.xlsx --baseline=old.xlsx --contract=contract.yaml",
        "audit client.xlsx",
        "describe client.xlsx",
        &format!("log client.xlsx --repo={repo}"),
        &format!("blame client.xlsx Model!B1 --repo={repo}"),
    ] {
        assert_eq!(run(line, &api.url), run(line, ""), "{line}");
    }
}
