//! A command with its types erased, so that the command line and the service can hold a list of them.

use clap::{Arg, value_parser};
use serde_json::{Map, Value, json};
use xldiff_settings::Settings;

use crate::app::App;
use crate::artifact::ArtifactKind;
use crate::command::{Command, Recording, SettingsUse};
use crate::error::{Error, Result};
use crate::fields::{self, API_ONLY, Field, FieldValues, TextFile};
use crate::format::FormatInfo;
use crate::given::Given;
use crate::input::{Input, Inputs};
use crate::reply::Reply;
use crate::service::{SETTINGS, SETTINGS_APPLIED};

/// A command's options, parsed and checked, in the form that a queued job stores.
pub type Options = Map<String, Value>;

pub type AnyReply = Reply<Map<String, Value>>;

#[derive(Clone)]
pub struct AnyCommand {
    pub name: &'static str,
    /// One line says what it does.
    pub about: String,
    pub inputs: Inputs,
    pub(crate) main: Input,
    pub reads_settings: bool,
    pub fields: Vec<Field>,
    /// The first is the default.
    pub formats: Vec<FormatInfo>,
    pub makes: Option<ArtifactKind>,
    pub may_record: bool,
    pub is_awaited: bool,
    recording: fn(&Options) -> Option<Recording>,
    parse: fn(&[Field], &FieldValues) -> Result<Options>,
    run: fn(&App, Options, Given<'_>) -> Result<AnyReply>,
}

impl AnyCommand {
    pub fn of<C: Command>() -> Self {
        let reads_settings = C::SETTINGS != SettingsUse::Nothing;
        let settings = Arg::new(SETTINGS)
            .long(SETTINGS)
            .value_parser(value_parser!(TextFile))
            .help_heading(API_ONLY)
            .help("What one entry of .xldiff.yaml says, as YAML or JSON. Addresses are those of the newest workbook, or of ours");
        let definition =
            C::augment_args(clap::Command::new(C::NAME)).args(reads_settings.then_some(settings));
        let about = definition.get_about().map(ToString::to_string);
        Self {
            name: C::NAME,
            about: about.unwrap_or_default(),
            inputs: C::INPUTS,
            main: C::MAIN,
            reads_settings,
            fields: definition.get_arguments().map(Field::new).collect(),
            formats: C::formats().iter().map(|format| format.info).collect(),
            makes: C::MAKES,
            may_record: C::RECORDS.is_some(),
            is_awaited: C::IS_AWAITED,
            recording: |options| C::deserialize(options).map_or(C::RECORDS, |it| it.recording()),
            parse: parse::<C>,
            run: run::<C>,
        }
    }

    pub fn parse(&self, values: &FieldValues) -> Result<Options> {
        (self.parse)(&self.fields, values)
    }

    pub fn recording(&self, options: &Options) -> Option<Recording> {
        (self.recording)(options)
    }

    pub fn run(&self, app: &App, options: Options, given: Given<'_>) -> Result<AnyReply> {
        (self.run)(app, options, given)
    }
}

fn as_map(value: impl serde::Serialize) -> Map<String, Value> {
    match json!(value) {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

fn parse<C: Command>(fields: &[Field], values: &FieldValues) -> Result<Options> {
    let matches = fields::parse(fields, values)?;
    let command = C::from_arg_matches(&matches).map_err(Error::options)?;
    command.validate()?;
    let mut options = as_map(command);
    if let Ok(Some(TextFile(text))) = matches.try_get_one(SETTINGS) {
        Settings::parse(text)?;
        options.insert(SETTINGS.to_owned(), json!(text));
    }
    Ok(options)
}

fn run<C: Command>(app: &App, options: Options, mut given: Given<'_>) -> Result<AnyReply> {
    let sent = options.get(SETTINGS).and_then(Value::as_str);
    let proof = sent.map(|_| (SETTINGS_APPLIED.to_owned(), true.into()));
    if let Some(text) = sent {
        given.settings = Some(Settings::parse(text)?);
    }
    let command: C = serde_json::from_value(options.into()).map_err(Error::options)?;
    let mut reply = app.run(command, given)?.map_headline(as_map);
    reply.headline.extend(proof);
    Ok(reply)
}
