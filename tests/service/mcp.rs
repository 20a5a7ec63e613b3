//! `xldiff mcp`, through the official Python client.

use crate::support::{output, project, tool};

#[test]
fn an_agent_does_the_guide_s_task_and_stays_in_its_folder() {
    let home = tempfile::tempdir().unwrap();
    let mut client = tool("python");
    client
        .arg(project("tests/service/mcp_client.py"))
        .arg(env!("CARGO_BIN_EXE_xldiff"))
        .arg(home.path());
    output(client.args(["fixtures/model-v1.xlsx", "docs/automation/editing.md"].map(project)));
    assert!(home.path().join("root/new.xlsx").exists());
}
