//! The commands as their two hosts use them: fields in, an answer out.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use xldiff_ops::commands::{self, compare::Compare};
use xldiff_ops::{AnyCommand, App, Content, ErrorKind, FieldValues, Given, Input, Source, Style};
use xldiff_settings::Settings;

const V1: &[u8] = include_bytes!("../../../fixtures/model-v1.xlsx");
const V2: &[u8] = include_bytes!("../../../fixtures/model-v2.xlsx");

fn command(name: &str) -> AnyCommand {
    let mut all = commands::all().into_iter();
    all.find(|command| command.name == name).unwrap()
}

/// `fields` is like a query: `a=1&a=2&b=3`.
fn parse(name: &str, fields: &str) -> Result<Value, String> {
    let mut values = FieldValues::new();
    for (field, value) in fields.split('&').filter_map(|pair| pair.split_once('=')) {
        values.entry(field.into()).or_default().push(value.into());
    }
    let options = command(name).parse(&values);
    options.map(Value::from).map_err(|error| error.to_string())
}

#[test]
fn a_field_that_is_not_given_has_the_command_lines_default() {
    let options = parse("compare", "").unwrap();
    assert_eq!(options["diff_context"], 3);
    assert_eq!(options["options"], json!(xldiff_diff::Options::default()));
}

#[test]
fn fields_are_read_as_people_type_them() {
    let fields = "output= JSON &align=No&tolerance= 0.5&ignore_categories=format, Print&ignore_sheets=--x, y";
    let options = parse("compare", fields).unwrap();
    assert_eq!(options["output"], "json");
    let options = &options["options"];
    assert_eq!(
        [&options["align"], &options["tolerance"]],
        [&json!(false), &json!(0.5)]
    );
    assert_eq!(options["ignore_categories"], json!(["format", "print"]));
    assert_eq!(options["ignore_sheets"], json!(["--x, y"]));
}

#[test]
fn a_wrong_field_is_refused_by_its_own_name() {
    for (name, fields, error) in [
        ("blame", "", "cell is missing"),
        ("trace", "depth=1&depth=2", "depth is given twice"),
        ("trace", "depth=-1", "depth: invalid digit found in string"),
        (
            "flatten",
            "format=rar",
            "format: expected one of zip, tar.gz",
        ),
        ("compare", "align=maybe", "align: expected true or false"),
        (
            "compare",
            "tolerance=NaN",
            "a tolerance is a number that is zero or more, not NaN",
        ),
    ] {
        assert_eq!(parse(name, fields).unwrap_err(), error);
    }
}

fn versions(old: &[u8], new: &[u8]) -> Given<'static> {
    let source = |bytes: &[u8]| Source::new("model.xlsx", Content::Bytes(bytes.to_vec()));
    Given::from([(Input::OLD, source(old)), (Input::NEW, source(new))])
}

#[test]
fn a_command_runs_on_bytes_alone_and_writes_each_of_its_formats() {
    let compare = command("compare");
    let mut options = compare.parse(&FieldValues::new()).unwrap();
    options.insert("xlsx".to_owned(), true.into());
    let reply = compare
        .run(&App::default(), options, versions(V1, V2))
        .unwrap();
    for format in &compare.formats {
        let mut out = Vec::new();
        reply.report(format).unwrap()(Style::default(), &mut out).unwrap();
        if format.name == "xlsx" {
            assert!(out.starts_with(b"PK"));
        } else {
            let text = String::from_utf8(out).unwrap();
            assert!(text.contains("0.27"), "{}", format.name);
        }
    }
    assert_eq!(reply.exit_status, 1);
}

#[test]
fn a_caller_gets_a_typed_answer_and_can_tell_errors_apart() {
    let app = App::default();
    let answer = app.answer(Compare::default(), versions(V1, V2)).unwrap();
    assert_eq!(
        (
            answer.headline.summary.edits,
            answer.report.diff.edits().len()
        ),
        (5, 5)
    );

    let kind = |command, given| {
        app.answer::<Compare>(command, given)
            .err()
            .map(|it| it.kind)
    };
    let with_output = Compare {
        key_outputs: vec!["Nowhere!A1".to_owned()],
        ..Compare::default()
    };
    let with_inputs = Compare {
        inputs: vec!["A1".to_owned()],
        ..Compare::default()
    };
    let settings = Settings::parse("sensitive: [Nowhere]").ok();
    let absent = Source::at("absent.xlsx".as_ref());
    assert_eq!(
        [
            kind(Compare::default(), versions(V1, &V2[..100])),
            kind(
                Compare::default(),
                Given::from([(Input::OLD, absent.clone()), (Input::NEW, absent)])
            ),
            kind(with_output, versions(V1, V2)),
            kind(with_inputs, versions(V1, V2)),
            kind(
                Compare::default(),
                Given {
                    settings,
                    ..versions(V1, V2)
                }
            ),
        ],
        [
            ErrorKind::Workbook,
            ErrorKind::Io(std::io::ErrorKind::NotFound),
            ErrorKind::Place,
            ErrorKind::Options,
            ErrorKind::Settings
        ]
        .map(Some)
    );
}

/// In a job's request and result, one name would otherwise hide the other.
#[test]
fn no_command_uses_a_name_twice_or_one_that_the_service_has_taken() {
    const TAKEN: [&str; 5] = [
        "type",
        "path",
        "password",
        "callback_url",
        "snapshot_repo_url",
    ];
    for command in commands::all() {
        let inputs = command.inputs.workbooks().iter();
        let mut names: Vec<String> = inputs.map(|it| format!("file{}", it.suffix)).collect();
        names.extend(TAKEN.map(String::from));
        names.extend(command.fields.iter().map(|field| field.name().into()));
        names.extend(command.formats.iter().map(|format| format.link.into()));
        names.extend(command.formats.iter().map(|format| format.file.into()));
        names.extend(command.makes.map(|kind| kind.link().into()));
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "{names:?}");
        assert!(!command.about.is_empty(), "{} has no help", command.name);
    }
}
