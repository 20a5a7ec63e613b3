//! Makes a tool's schema from what its command states, and runs a call of it.

use anyhow::{Context, Result, bail, ensure};
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};
use xldiff_ops::commands::edit::EditStep;
use xldiff_ops::{AnyCommand, App, Artifact, Field, FieldKind, FieldValues, Given};

use super::folder::Folder;

/// Each tool has these words after its command's own, and takes these of its options.
const TOOLS: [(&str, &str, &[&str]); 7] = [
    (
        "describe",
        "Call this first. It gives the sheets, the main inputs and outputs, and their addresses.",
        &["sheet", "max_tokens"],
    ),
    (
        "read",
        "Square brackets hold a row's label or a column's header.",
        &["cells", "find", "max_tokens", "page"],
    ),
    ("trace", "", &["cell", "direction", "depth"]),
    (
        "check",
        "To fix a finding, fill the formula that would fit over its range with edit.",
        &[],
    ),
    (
        "calc",
        "Use it to answer what-if questions.",
        &["set", "cells"],
    ),
    (
        "compare",
        "It also says what each edit did to the key outputs.",
        &["key_outputs", "all"],
    ),
    (
        "edit",
        "The answer lists what changed, the effect on the key outputs, and new findings. Give each edit a new output, and that as the file of the next, so that any of them can be undone later. To extend a timeline, fill its last column and the new ones with no value, as in Model!L:M.",
        &["set", "steps", "only", "dry_run"],
    ),
];
const OUTPUT: &str = "output";
/// A longer answer would crowd out the conversation.
const LONGEST_ANSWER: usize = 60_000;

pub fn is_offered(command: &AnyCommand) -> bool {
    TOOLS.iter().any(|it| it.0 == command.name)
}

fn fields(command: &AnyCommand) -> impl Iterator<Item = &Field> {
    let is_taken = |field: &&Field| {
        TOOLS
            .iter()
            .any(|it| it.0 == command.name && it.2.contains(&field.name()))
    };
    command.fields.iter().filter(is_taken)
}

fn schema(field: &Field) -> Value {
    let one = match &field.kind {
        FieldKind::TextFile => EditStep::list_schema(),
        FieldKind::Flag { .. } => json!({"type": "boolean"}),
        FieldKind::Count => json!({"type": "integer", "minimum": 0}),
        FieldKind::Number => json!({"type": "number"}),
        FieldKind::Choice(choices) => json!({"type": "string", "enum": choices}),
        FieldKind::Text => json!({"type": "string"}),
    };
    let mut schema = if field.is_list() {
        json!({"type": "array", "items": one})
    } else {
        one
    };
    schema["description"] = field
        .arg
        .get_help()
        .map(|it| it.to_string().replace("--", ""))
        .into();
    schema
}

pub fn definition(command: &AnyCommand) -> Tool {
    let inputs = command.inputs.workbooks();
    let path = |help: String| json!({"type": "string", "description": help});
    let mut properties = Map::from_iter(inputs.iter().map(|it| {
        // The command line's words for these speak of git.
        let help = match it.name {
            "undo" => "The output of an earlier edit, whose changes are to be taken back out of file. Later edits stay",
            "before" => "With undo: the file that the earlier edit started from",
            _ if it.is_required => "A workbook's path",
            _ => it.help,
        };
        (it.name.to_owned(), path(help.to_owned()))
    }));
    properties.extend(fields(command).map(|it| (it.name().to_owned(), schema(it))));
    properties.extend(command.makes.map(|_| {
        (
            OUTPUT.to_owned(),
            path(
                "The path of the workbook to write: a new one, or one that this tool wrote"
                    .to_owned(),
            ),
        )
    }));
    let required = Vec::from_iter(inputs.iter().filter(|it| it.is_required).map(|it| it.name));
    let schema = [
        ("type", json!("object")),
        ("properties", properties.into()),
        ("required", json!(required)),
        ("additionalProperties", json!(false)),
    ];
    let advice = TOOLS
        .iter()
        .find(|it| it.0 == command.name)
        .map_or("", |it| it.1);
    let hints = ToolAnnotations::new()
        .read_only(command.makes.is_none())
        .destructive(false)
        .open_world(false);
    Tool::new(
        command.name,
        format!("{}. {advice}", command.about),
        Map::from_iter(schema.map(|(key, it)| (key.to_owned(), it))),
    )
    .with_annotations(hints)
}

pub fn call(
    app: &App,
    command: &AnyCommand,
    arguments: Map<String, Value>,
    folder: &mut Folder,
) -> Result<String> {
    let (mut given, mut values, mut output) = (Given::default(), FieldValues::new(), None);
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    for (name, value) in arguments.iter().filter(|it| !it.1.is_null()) {
        let input = command.inputs.workbooks().iter().find(|it| it.name == name);
        match (input, fields(command).find(|it| it.name() == name), value) {
            (Some(input), ..) => drop(
                given
                    .sources
                    .insert(input.name, folder.open(&app.reader, &text(value))?),
            ),
            (_, Some(field), Value::Array(items)) if field.is_list() => {
                drop(values.insert(name.clone(), items.iter().map(text).collect()))
            }
            (_, Some(_), _) => drop(values.insert(name.clone(), vec![text(value)])),
            _ if name == OUTPUT && command.makes.is_some() => {
                output = Some(folder.place_for(&text(value))?)
            }
            _ => bail!("{} takes no {name}", command.name),
        }
    }
    if command.name == "describe" {
        values
            .entry("max_tokens".to_owned())
            .or_insert_with(|| vec![(LONGEST_ANSWER / 10).to_string()]);
    }
    let home = given.sources.get("file").and_then(|it| it.home.clone());
    let reply = command.run(app, command.parse(&values)?, given)?;
    // Steps could move a sensitive cell away from its address, or probe it with a formula.
    ensure!(
        reply.headline.get("has_sensitive_cells") != Some(&json!(true)),
        "this workbook has sensitive cells, so a person must edit it"
    );
    let mut answer = String::from_iter(reply.warnings.iter().map(|it| format!("Warning: {it}\n")));
    if let Some(Artifact::Workbook { bytes, .. }) = &reply.artifact {
        let output = output.context("give the output to write, or ask for a dry_run")?;
        answer += &format!("Wrote {}.\n", folder.write(output, bytes, home)?.display());
    }
    answer += &reply.text(&command.formats[0], Default::default())?;
    if answer.len() > LONGEST_ANSWER && command.name != "read" {
        answer.replace_range(
            answer.floor_char_boundary(LONGEST_ANSWER)..,
            "\nThe rest is left out. Ask for less.",
        );
    }
    Ok(answer)
}
