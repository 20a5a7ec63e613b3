//! A new command takes one file and one line: its subcommand, route, job, `--server` call and schema
//! must all follow.
//!
//! This program is both the test and the `xldiff` under test, which has three more commands. That is
//! why it has a `main` of its own.

mod count;
mod writers;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{self, Child, ExitCode, Output, Stdio};

use reqwest::blocking::{Client, multipart::Form};
use serde_json::{Value, json};
use xldiff_ops::AnyCommand;

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/model-v1.xlsx");
const V2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/model-v2.xlsx");

/// When this is set, the program is `xldiff`.
const AS_XLDIFF: &str = "RUN_AS_XLDIFF";

fn main() -> ExitCode {
    let is_job = std::env::args().any(|word| word == xldiff_service::sandbox::ARGUMENT);
    if is_job || std::env::var_os(AS_XLDIFF).is_some() {
        let mut commands = xldiff_ops::commands::all();
        commands.push(AnyCommand::of::<count::Count>());
        commands.push(AnyCommand::of::<writers::Pick>());
        commands.push(AnyCommand::of::<writers::Split>());
        return xldiff_cli::main(commands);
    }
    let server = Server::start();
    for url in ["", &server.url] {
        let home = tempfile::tempdir().unwrap();
        a_command_has_its_arguments_formats_and_exit_status(home.path(), url);
        a_command_can_read_three_workbooks_and_write_one(home.path(), url);
        a_command_can_write_a_folder(home.path(), url);
    }
    a_command_has_a_route_and_a_schema(&server.url);
    println!("test result: ok. A new command works here and on a service.");
    ExitCode::SUCCESS
}

fn xldiff(home: &Path) -> process::Command {
    let mut command = process::Command::new(std::env::current_exe().unwrap());
    command.env_clear().env(AS_XLDIFF, "1").current_dir(home);
    command
}

/// An empty `url` means that the work is done here.
fn run(home: &Path, url: &str, args: &[&str]) -> Output {
    let mut command = xldiff(home);
    command.args(args).args(["--server", url]).output().unwrap()
}

#[track_caller]
fn printed(output: Output, status: i32) -> String {
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn a_command_has_its_arguments_formats_and_exit_status(home: &Path, url: &str) {
    let count = |args: &[&str], status| {
        let json = run(home, url, &[&["count", V1, "--format=json"], args].concat());
        let json: Value = serde_json::from_str(&printed(json, status)).unwrap();
        json["cells"].as_u64().unwrap()
    };
    let (inputs, model) = (count(&["Inputs"], 0), count(&["Model"], 0));
    assert!(0 < inputs && inputs < model);
    assert_eq!(count(&["Inputs", "Model", "--max=1"], 1), inputs + model);
    let text = printed(run(home, url, &["count", V1, "Inputs"]), 0);
    assert_eq!(text, format!("{inputs} cells\n"));
    assert!(printed(run(home, url, &["--help"][..]), 0).contains("Count the cells of a workbook"));
}

fn a_command_can_read_three_workbooks_and_write_one(home: &Path, url: &str) {
    let pick = ["pick", V1, V1, V2, "-o", "picked.xlsx"];
    assert!(printed(run(home, url, &pick), 0).contains("theirs"));
    assert_eq!(
        fs::read(home.join("picked.xlsx")).unwrap(),
        fs::read(V2).unwrap()
    );
    // The output now exists, and this command may not replace one.
    printed(run(home, url, &pick), 2);
}

fn a_command_can_write_a_folder(home: &Path, url: &str) {
    let split = ["split", V1, "-o", "parts"];
    assert_eq!(printed(run(home, url, &split), 0), "parts\n");
    assert_eq!(
        fs::read(home.join("parts/sheets/0.txt")).unwrap(),
        b"Inputs"
    );
    printed(run(home, url, &split), 2);
}

fn a_command_has_a_route_and_a_schema(url: &str) {
    xldiff_service::install_tls();
    let http = Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap();
    let post = |route: &str, form: Form| {
        let request = http.post(format!("{url}/api/v1/{route}")).multipart(form);
        request.send().unwrap().json::<Value>().unwrap()
    };
    let mut three = Form::new();
    for field in ["file_base", "file_ours", "file_theirs"] {
        three = three.file(field, V1).unwrap();
    }
    assert_eq!(post("pick", three)["status"], "accepted");
    let wrong = Form::new()
        .file("file", V1)
        .unwrap()
        .text("max_cells", "many");
    let error = post("count", wrong)["error"].to_string();
    assert!(error.contains("max_cells: invalid digit"), "{error}");

    let document = http
        .get(format!("{url}/api/v1/openapi.json"))
        .send()
        .unwrap();
    let document: Value = document.json().unwrap();
    let route = &document["paths"]["/api/v1/count"]["post"];
    assert_eq!(route["summary"], "Count the cells of a workbook");
    let schemas = &document["components"]["schemas"];
    let fields = &schemas["CountRequest"]["allOf"][1]["properties"];
    assert_eq!(fields["sheets"]["items"], json!({"type": "string"}));
    assert_eq!(fields["max_cells"]["type"], "integer");
    assert_eq!(
        schemas["Result"]["properties"]["workbook_url"]["description"],
        "edit, merge, compact, pick"
    );
}

struct Server {
    url: String,
    process: Child,
    _home: tempfile::TempDir,
}

impl Server {
    fn start() -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut process = xldiff(home.path())
            .args(["serve", "--listen=127.0.0.1:0", "--data-dir=data"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let greeting = lines.next().unwrap().unwrap();
        Self {
            url: greeting.replace("Listening on ", ""),
            process,
            _home: home,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
