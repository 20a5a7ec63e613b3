//! Makes a subcommand's arguments from what its operation states, and reads them back.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, FromArgMatches, value_parser};
use xldiff_ops::{ArtifactKind, Command, Field, FieldKind, FieldValues, FormatInfo, Input, Inputs};

use crate::input::{self, ReadArgs};
use crate::remote::Remote;
use crate::settings::{Finder, SettingsArgs};
use crate::versions::WorkbookInRepo;

// No option can have these ids, since the name of a struct's field has no hyphen.
const FORMAT: &str = "report-format";
pub const OUTPUT: &str = "output-path";

pub fn definition(command: &Command) -> clap::Command {
    let mut cli = clap::Command::new(command.name);
    cli = match command.inputs {
        Inputs::Workbooks(inputs) => cli.args(inputs.iter().map(input_arg)),
        Inputs::History => WorkbookInRepo::augment_args(cli),
    };
    let fields = command.fields.iter().filter(|it| it.is_on_command_line());
    cli = cli
        .args(fields.map(field_arg))
        .args(format_arg(&command.formats))
        .arg(output_arg(command.makes));
    if reads_settings(command) {
        cli = SettingsArgs::augment_args(cli);
    }
    Remote::augment_args(ReadArgs::augment_args(cli)).about(command.about.clone())
}

fn reads_settings(command: &Command) -> bool {
    command.has_field("settings") || command.has_field("keys")
}

/// `None` if no settings file is to be read.
pub fn settings(command: &Command, matches: &ArgMatches) -> Result<Option<Finder>> {
    let is_wanted =
        reads_settings(command) && !SettingsArgs::from_arg_matches(matches)?.no_settings;
    Ok(is_wanted.then(Finder::default))
}

/// An error in a file that an option names gets that file's path.
pub fn explained(error: xldiff_ops::Error, matches: &ArgMatches) -> anyhow::Error {
    if let xldiff_ops::Error::InvalidFile { field, why } = &error
        && let Some(path) = path(matches, field)
    {
        return anyhow!("{}: {why}", path.display());
    }
    error.into()
}

fn input_arg(input: &Input) -> Arg {
    let arg = Arg::new(input.name)
        .value_parser(value_parser!(PathBuf))
        .help(input.help);
    match input.is_required {
        // clap wants a name that lasts as long as the program.
        true => arg
            .required(true)
            .value_name(&*input.name.to_uppercase().leak()),
        false => arg.long(input.name).value_name("FILE"),
    }
}

fn field_arg(field: &Field) -> Arg {
    match field.kind {
        FieldKind::TextFile => field.arg.clone().value_parser(value_parser!(PathBuf)),
        _ => field.arg.clone(),
    }
}

fn format_arg(formats: &[FormatInfo]) -> Option<Arg> {
    let value = |format: &FormatInfo| {
        let value = PossibleValue::new(format.name).aliases(format.alias);
        match format.help {
            Some(help) => value.help(help),
            None => value,
        }
    };
    let arg = Arg::new(FORMAT)
        .long("format")
        .value_name("FORMAT")
        .default_value(formats.first()?.name)
        .value_parser(PossibleValuesParser::new(formats.iter().map(value)));
    Some(arg)
}

fn output_arg(makes: Option<ArtifactKind>) -> Arg {
    let arg = Arg::new(OUTPUT)
        .short('o')
        .long("output")
        .value_parser(value_parser!(PathBuf));
    match makes {
        None => arg
            .value_name("FILE")
            .help("Write to this file, not to standard output. Its extension chooses the format"),
        Some(ArtifactKind::Workbook { .. }) => arg
            .value_name("FILE")
            .help("The workbook to write")
            .required(true),
        Some(ArtifactKind::Folder) => arg
            .value_name("DIR")
            .help("The folder to write. It must be new or empty")
            .required(true),
        Some(ArtifactKind::Snapshot) => arg
            .value_name("PATH")
            .help("A folder, X.zip or X.tar.gz [default: FILE-snapshot-TIME-SHA256]"),
    }
}

pub fn path<'a>(matches: &'a ArgMatches, id: &str) -> Option<&'a Path> {
    matches.get_one::<PathBuf>(id).map(PathBuf::as_path)
}

pub fn output_path(matches: &ArgMatches) -> Option<&Path> {
    path(matches, OUTPUT)
}

/// What `--format` says, or else the extension of the report's file. `None` for an operation that has
/// no report.
pub fn format(command: &Command, matches: &ArgMatches) -> Result<Option<FormatInfo>> {
    let Ok(Some(name)) = matches.try_get_one::<String>(FORMAT) else {
        return Ok(None);
    };
    let mut formats = command.formats.iter().copied();
    let is_open =
        command.makes.is_none() && matches.value_source(FORMAT) == Some(ValueSource::DefaultValue);
    if let Some(file) = output_path(matches).filter(|_| is_open) {
        let fits = |format: &FormatInfo| {
            Path::new(format.file)
                .extension()
                .zip(file.extension())
                .is_some_and(|(own, typed)| own.eq_ignore_ascii_case(typed))
        };
        if let Some(format) = formats.clone().find(fits) {
            return Ok(Some(format));
        }
        ensure!(
            !input::has_workbook_name(&file.to_string_lossy()),
            "{} cannot write its report as {}; choose another name after -o",
            command.name,
            match formats.clone().any(|format| format.is_workbook) {
                true => "any other workbook than an .xlsx",
                false => "a workbook",
            }
        );
    }
    Ok(formats.find(|format| format.name == name || format.alias == Some(name)))
}

/// The files that options name, such as a contract.
pub fn text_files<'a>(command: &Command, matches: &'a ArgMatches) -> Vec<&'a Path> {
    let files = command
        .fields
        .iter()
        .filter(|it| it.kind == FieldKind::TextFile && it.is_on_command_line());
    files.filter_map(|it| path(matches, it.name())).collect()
}

/// The command's options that were typed, as the fields of its route. A file's text stands for its path.
pub fn given_values(command: &Command, matches: &ArgMatches) -> Result<FieldValues> {
    let mut values = FieldValues::new();
    for field in command.fields.iter().filter(|it| it.is_on_command_line()) {
        let name = field.name();
        let Ok(Some(given)) = matches.try_get_raw(name) else {
            continue;
        };
        // A service has a default of its own for `include_evaluated`, which must not decide for us.
        let is_default = matches.value_source(name) == Some(ValueSource::DefaultValue);
        if is_default && name != "include_evaluated" {
            continue;
        }
        let texts = given.map(|value| match field.kind {
            FieldKind::TextFile => input::read_text(Path::new(value)),
            _ => Ok(value.to_string_lossy().into_owned()),
        });
        values.insert(name.to_owned(), texts.collect::<Result<_>>()?);
    }
    Ok(values)
}
