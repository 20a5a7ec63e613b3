//! An operation with its types erased, so that the command line and the service can hold a list of them.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::artifact::{Artifact, ArtifactKind};
use crate::context::Context;
use crate::error::Error;
use crate::fields::{self, Field, FieldValues};
use crate::format::{FormatInfo, Style};
use crate::input::Inputs;
use crate::operation::Operation;

/// An operation's options, parsed and checked, in the form that a queued job stores.
pub type Options = Map<String, Value>;

#[derive(Clone)]
pub struct Command {
    pub name: &'static str,
    /// One line that says what it does.
    pub about: String,
    pub inputs: Inputs,
    pub fields: Vec<Field>,
    /// The first is the default.
    pub formats: Vec<FormatInfo>,
    pub makes: Option<ArtifactKind>,
    parse: fn(&[Field], &FieldValues) -> Result<Options, Error>,
    run: fn(Options, &Context<'_>) -> Result<Finished, Error>,
    exit_status: fn(&Value) -> u8,
}

impl Command {
    pub fn of<O: Operation>() -> Self {
        let definition = O::augment_args(clap::Command::new(O::NAME));
        let about = definition.get_about().map(ToString::to_string);
        Self {
            name: O::NAME,
            about: about.unwrap_or_default(),
            inputs: O::INPUTS,
            fields: definition.get_arguments().map(Field::new).collect(),
            formats: O::formats().iter().map(|format| format.info).collect(),
            makes: O::MAKES,
            parse: parse::<O>,
            run: run::<O>,
            exit_status: O::exit_status,
        }
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name() == name)
    }

    pub fn parse(&self, values: &FieldValues) -> Result<Options, Error> {
        (self.parse)(&self.fields, values)
    }

    pub fn run(&self, options: Options, context: &Context<'_>) -> Result<Finished, Error> {
        (self.run)(options, context)
    }

    /// `headline` is [`Finished::headline`], or a job's whole result.
    pub fn exit_status(&self, headline: &Value) -> u8 {
        (self.exit_status)(headline)
    }
}

type Renderer = Box<dyn Fn(&str, Style, &mut dyn Write) -> io::Result<()>>;

/// An [`crate::Answer`] whose report can be written in any of the command's formats.
pub struct Finished {
    pub warnings: Vec<String>,
    pub headline: Map<String, Value>,
    pub artifact: Option<Artifact>,
    pub not_inline: Vec<&'static str>,
    render: Renderer,
}

impl Finished {
    pub fn write(&self, format: &FormatInfo, style: Style, out: &mut dyn Write) -> io::Result<()> {
        (self.render)(format.name, style, out)
    }
}

fn parse<O: Operation>(fields: &[Field], values: &FieldValues) -> Result<Options, Error> {
    let matches = fields::parse(fields, values)?;
    let options = O::from_arg_matches(&matches).map_err(Error::invalid)?;
    options.validate()?;
    serde_json::from_value(json!(options)).map_err(Error::invalid)
}

fn run<O: Operation>(options: Options, context: &Context<'_>) -> Result<Finished, Error> {
    let operation: O = serde_json::from_value(options.into()).map_err(Error::invalid)?;
    let answer = operation.run(context)?;
    let (report, formats) = (answer.report, O::formats());
    let render = move |name: &str, style, out: &mut dyn Write| {
        let format = formats.iter().find(|format| format.info.name == name);
        let format =
            format.ok_or_else(|| io::Error::other(format!("there is no format {name}")))?;
        (format.render)(&report, style, out)
    };
    Ok(Finished {
        warnings: answer.warnings,
        headline: answer.headline,
        artifact: answer.artifact,
        not_inline: answer.not_inline,
        render: Box::new(render),
    })
}
