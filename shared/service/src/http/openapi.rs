//! The OpenAPI document. `openapi_base.json` describes the service's own routes, and each command's
//! route, fields and links are added here from what its operation states.

use anyhow::Result;
use serde_json::{Map, Value, json};
use xldiff_ops::{AnyCommand, FORMATS, Field, FieldKind, Inline, Input, Inputs};

use crate::request::HISTORY_FIELD;

pub(super) fn document(commands: &[AnyCommand]) -> Result<Value> {
    let mut document: Value = serde_json::from_str(include_str!("openapi_base.json"))?;
    // Every route that starts a job answers as this one does.
    let responses = document["paths"]["/api/v1/extract"]["post"]["responses"].clone();
    for command in commands {
        let (initial, rest) = command.name.split_at(1);
        let request_name = format!("{}{rest}Request", initial.to_uppercase());
        let body = json!({"schema": {"$ref": format!("#/components/schemas/{request_name}")}});
        document["paths"][format!("/api/v1/{}", command.name)] = json!({"post": {
            "operationId": command.name,
            "summary": command.about,
            "requestBody": {
                "required": true,
                "content": {"multipart/form-data": body, "application/json": body},
            },
            "responses": responses,
        }});
        let schemas = &mut document["components"]["schemas"];
        schemas[request_name] = request_schema(command, &schemas["CommonFields"]["properties"]);
        add_result_fields(command, &mut schemas["Result"]["properties"]);
    }
    Ok(document)
}

fn request_schema(command: &AnyCommand, common_fields: &Value) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for input in command.inputs.workbooks() {
        add_input_fields(input, &mut properties);
    }
    if matches!(command.inputs, Inputs::History) {
        let about = "A workbook's folder in the Snapshot Repo, or the end of just one.";
        properties.insert(
            HISTORY_FIELD.into(),
            json!({"type": "string", "description": about}),
        );
        required.push(HISTORY_FIELD);
    }
    for field in &command.fields {
        if common_fields.get(field.name()).is_none() {
            properties.insert(field.name().into(), field_schema(field));
            required.extend(field.arg.is_required_set().then_some(field.name()));
        }
    }
    if !command.formats.is_empty() {
        let names = Vec::from_iter(command.formats.iter().map(|it| it.name));
        let about = "Write only these formats, which is faster for a large workbook.";
        properties.insert(FORMATS.into(), json!({"type": "array", "items": {"type": "string", "enum": names}, "description": about}));
    }
    let mut own = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        own["required"] = json!(required);
    }
    json!({"allOf": [{"$ref": "#/components/schemas/CommonFields"}, own]})
}

fn add_input_fields(input: &Input, properties: &mut Map<String, Value>) {
    let suffix = input.suffix;
    let mut add = |stem: &str, format: Option<&str>, about: String| {
        let mut schema = json!({"type": "string", "description": about});
        if let Some(format) = format {
            schema["format"] = format.into();
        }
        properties.insert(format!("{stem}{suffix}"), schema);
    };
    let instead = |what: &str| format!("In place of file{suffix}: {what}.");
    let content = match input.job_takes_snapshot {
        true => "a workbook, or a snapshot's archive",
        false => "a workbook",
    };
    let name = input.name.to_uppercase();
    add(
        "file",
        Some("binary"),
        format!("The subcommand's {name}: {content}. Multipart only."),
    );
    add("upload_id", Some("uuid"), instead("an id from /uploads"));
    add("file_url", Some("uri"), instead("a URL to fetch"));
    if input.job_takes_snapshot {
        add(
            "snapshot_path",
            None,
            instead("a path in the Snapshot Repo"),
        );
    }
    if !suffix.is_empty() {
        add(
            "password",
            None,
            "In place of password, for this input.".into(),
        );
    }
}

fn field_schema(field: &Field) -> Value {
    let mut schema = match &field.kind {
        FieldKind::Flag { default } => json!({"type": "boolean", "default": default}),
        FieldKind::Count => json!({"type": "integer", "minimum": 0}),
        FieldKind::Number => json!({"type": "number"}),
        FieldKind::Choice(words) => json!({"type": "string", "enum": words}),
        FieldKind::Text | FieldKind::TextFile => json!({"type": "string"}),
    };
    if field.is_list() {
        schema = json!({"type": "array", "items": schema});
    } else if let [default] = field.arg.get_default_values() {
        let text = default.to_string_lossy();
        schema["default"] = match field.kind {
            FieldKind::Count | FieldKind::Number => serde_json::from_str(&text).unwrap_or_default(),
            _ => json!(text),
        };
    }
    let help = field
        .arg
        .get_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    schema["description"] = json!(match field.kind {
        // The help is that of a flag such as --no-align, which turns the field off.
        FieldKind::Flag { default: true } => format!("If false: {help}."),
        FieldKind::TextFile => format!("{help}. Send its text, or the file as a part of the form."),
        _ => format!("{help}."),
    });
    schema
}

/// Describes each field by the names of the commands whose results have it.
fn add_result_fields(command: &AnyCommand, properties: &mut Value) {
    let mut add = |field: &str, new_schema: Value| {
        let schema = &mut properties[field];
        let description = match schema["description"].as_str() {
            Some(others) => format!("{others}, {}", command.name),
            None => command.name.to_owned(),
        };
        *schema = new_schema;
        schema["description"] = description.into();
    };
    let link = || json!({"type": "string", "format": "uri"});
    for format in &command.formats {
        add(format.link, link());
        if let Inline::Text(field) = format.inline {
            add(field, json!({"type": "string"}));
        }
    }
    if let Some(kind) = command.makes {
        add(kind.link(), link());
    }
}
