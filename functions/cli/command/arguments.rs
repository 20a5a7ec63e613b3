//! Makes a subcommand's arguments from what its command states, and reads them back.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, value_parser};
use xldiff_ops::files::Protected;
use xldiff_ops::{
    AnyCommand, ArtifactKind, ErrorKind, Field, FieldKind, FieldValues, FormatInfo, Input, Inputs,
    WorkbookInRepo, files,
};

use crate::app::{ReadArgs, ServerArgs, SettingsArgs};
use crate::output::Destination;

// No option can have these ids, since the name of a struct's field has no hyphen.
const FORMAT: &str = "report-format";
const DRY_RUN: &str = "dry_run";
pub const OUTPUT: &str = "output-path";

pub fn definition(command: &AnyCommand) -> clap::Command {
    let mut cli = clap::Command::new(command.name);
    cli = match command.inputs {
        Inputs::Workbooks(inputs) | Inputs::Records(inputs) => {
            cli.args(inputs.iter().map(input_arg))
        }
        Inputs::History => WorkbookInRepo::augment_args(cli),
    };
    let fields = command.fields.iter().filter(|it| it.is_on_command_line());
    cli = cli
        .args(fields.map(field_arg))
        .args(format_arg(&command.formats))
        .arg(output_arg(command.makes));
    if command.makes.is_some() && command.fields.iter().any(|it| it.name() == DRY_RUN) {
        cli = cli.mut_arg(OUTPUT, |it| {
            it.required(false).required_unless_present(DRY_RUN)
        });
    }
    if command.reads_settings {
        cli = SettingsArgs::augment_args(cli);
    }
    ServerArgs::augment_args(ReadArgs::augment_args(cli)).about(command.about.clone())
}

/// An error in a file that an option names gets that file's path.
pub fn explained(error: xldiff_ops::Error, matches: &ArgMatches) -> anyhow::Error {
    if let ErrorKind::OptionFile(field) = error.kind
        && let Some(path) = path(matches, field)
    {
        return anyhow!("{}: {error}", path.display());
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

/// Gives the file that the report goes to, unless `-o` names what the command makes.
fn report_path<'a>(command: &AnyCommand, matches: &'a ArgMatches) -> Option<&'a Path> {
    output_path(matches).filter(|_| command.makes.is_none())
}

/// Gives the report's file, if its extension is to choose the format.
fn telling_path<'a>(command: &AnyCommand, matches: &'a ArgMatches) -> Option<&'a Path> {
    report_path(command, matches)
        .filter(|_| matches.value_source(FORMAT) == Some(ValueSource::DefaultValue))
}

/// Gives what `--format` says, or else the extension of the report's file. It is `None` for a command
/// that has no report.
pub fn format(command: &AnyCommand, matches: &ArgMatches) -> Option<FormatInfo> {
    let name = matches.try_get_one::<String>(FORMAT).ok()??;
    let typed = telling_path(command, matches).and_then(Path::extension);
    let fits = |format: &FormatInfo| {
        let own = Path::new(format.file).extension();
        own.zip(typed)
            .is_some_and(|(own, typed)| own.eq_ignore_ascii_case(typed))
    };
    let mut formats = command.formats.iter().copied();
    (formats.clone().find(fits))
        .or_else(|| formats.find(|it| it.name == name || it.alias == Some(name)))
}

/// Refuses a place for the report that would cost the user a file, or that does not fit its format.
pub fn destination(
    command: &AnyCommand,
    matches: &ArgMatches,
    protected: &Protected,
) -> Result<Destination> {
    let destination = Destination::for_report(report_path(command, matches), protected)?;
    let is_workbook = format(command, matches).is_some_and(|it| it.is_workbook);
    ensure!(
        !(is_workbook && destination.is_terminal()),
        "a workbook cannot be shown in a terminal; name a file after -o"
    );
    ensure!(
        is_workbook
            || !telling_path(command, matches)
                .is_some_and(|it| files::has_workbook_name(&it.to_string_lossy())),
        "{} cannot write its report as {}; choose another name after -o",
        command.name,
        match command.formats.iter().any(|format| format.is_workbook) {
            true => "any other workbook than an .xlsx",
            false => "a workbook",
        }
    );
    Ok(destination)
}

/// Gives the files that options name, such as a contract.
pub fn text_files<'a>(command: &AnyCommand, matches: &'a ArgMatches) -> Vec<&'a Path> {
    let files = command
        .fields
        .iter()
        .filter(|it| it.kind == FieldKind::TextFile && it.is_on_command_line());
    files.filter_map(|it| path(matches, it.name())).collect()
}

/// Gives the command's options that were typed, as the fields of its route. A file's text stands for its path.
pub fn given_values(command: &AnyCommand, matches: &ArgMatches) -> Result<FieldValues> {
    let mut values = FieldValues::new();
    for field in command.fields.iter().filter(|it| it.is_on_command_line()) {
        let name = field.name();
        let Ok(Some(given)) = matches.try_get_raw(name) else {
            continue;
        };
        if matches.value_source(name) == Some(ValueSource::DefaultValue) {
            continue;
        }
        let texts = given.map(|value| match field.kind {
            FieldKind::TextFile => Ok(files::read_text(Path::new(value))?),
            _ => Ok(value.to_string_lossy().into_owned()),
        });
        values.insert(name.to_owned(), texts.collect::<Result<_>>()?);
    }
    Ok(values)
}
