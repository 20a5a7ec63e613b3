//! `xldiff extract`

use anyhow::Result;
use serde_json::Value;
use xldiff_local::{ExtractOptions, Extractor};
use xldiff_ops::ErrorKind;
use xldiff_ops::files::is_folder;
use xldiff_report::{Batch, Entry, Outcome, Task, printable};

use super::data::DataArgs;
use crate::app::{ReadArgs, ServerArgs, app};
use crate::output::{self, Destination::Stdout, TextOrJson};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: ExtractOptions,
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args) -> Result<u8> {
    let (app, options) = (&app(&args.read, &args.server, false)?, &args.options);
    let settings = app
        .service
        .is_none()
        .then(|| args.data.open()?.settings())
        .transpose()?;
    let extractor = Extractor {
        app,
        options,
        settings: settings.as_ref(),
    };
    let extracted = match &options.files[..] {
        [file] if !is_folder(file) => extractor.one(file),
        _ => return many(&extractor, args.format),
    };
    if let Err(refusal) = &extracted
        && refusal.kind == ErrorKind::Contract
    {
        refusal
            .to_string()
            .lines()
            .for_each(|line| output::say("refused", line));
        return Ok(1);
    }
    let extracted = extracted?;
    extracted
        .remote
        .iter()
        .for_each(|remote| output::say("pushed", remote));
    say_remarks(&extracted.result, "");
    Stdout.write(|out| out.write_all(report(&extracted.result, args.format).as_bytes()))?;
    Ok(0)
}

fn many(extractor: &Extractor<'_>, format: TextOrJson) -> Result<u8> {
    let entries = extractor.many()?.into_iter().map(|(workbook, extracted)| {
        let path = workbook.path.display().to_string();
        let entry = match extracted {
            Ok(extracted) => {
                say_remarks(&extracted.result, &format!("{path}: "));
                Entry {
                    report: report(&extracted.result, format),
                    ..Entry::default()
                }
            }
            Err(refusal) if refusal.kind == ErrorKind::Contract => {
                Entry::failed(Outcome::Found, &refusal)
            }
            Err(error) => Entry::failed(Outcome::Error, &error),
        };
        Entry { path, ..entry }
    });
    let name = if format == TextOrJson::Json {
        "json"
    } else {
        "text"
    };
    output::write_batch(&Batch::new(Task::Extract, entries.collect()), name, &Stdout)
}

fn say_remarks(result: &Value, prefix: &str) {
    let warnings = result["manifest"]["warnings"].as_array();
    for warning in warnings.into_iter().flatten().filter_map(Value::as_str) {
        output::say("warning", &format!("{prefix}{warning}"));
    }
    if result["latest"] == false {
        let why = "this version is older, or its ref is not tracked";
        output::say("note", &format!("{prefix}latest/ has not moved: {why}"));
    }
}

fn report(result: &Value, format: TextOrJson) -> String {
    let text = |field: &str| printable(result[field].as_str().unwrap_or_default());
    match format {
        TextOrJson::Json => format!("{result:#}\n"),
        TextOrJson::Text => format!(
            "commit   {}\nsnapshot {}\n",
            text("commit_sha"),
            text("snapshot_path")
        ),
    }
}
