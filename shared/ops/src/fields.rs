//! A command's options as named fields of text.
//!
//! The command line and the API both reduce what they were given to [`FieldValues`], and one parser
//! turns those into the options. So both have the same defaults, and refuse the same values.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::error::Error as _;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// As an option's `help_heading`, this keeps it off the command line.
pub const API_ONLY: &str = "API only";

/// The values that were given, by field name.
pub type FieldValues = BTreeMap<String, Vec<String>>;

/// An option that the command line takes as a file's path, and the API as the file's text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextFile(pub String);

impl From<String> for TextFile {
    fn from(text: String) -> Self {
        Self(text)
    }
}

/// One option of a command.
#[derive(Clone, Debug)]
pub struct Field {
    /// As the command line has it.
    pub arg: Arg,
    pub kind: FieldKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Flag {
        default: bool,
    },
    /// A whole number that is zero or more.
    Count,
    Number,
    Choice(Vec<String>),
    Text,
    TextFile,
}

impl Field {
    pub(crate) fn new(arg: &Arg) -> Self {
        let parsed_type = arg.get_value_parser().type_id();
        let counts = [
            TypeId::of::<usize>(),
            TypeId::of::<u32>(),
            TypeId::of::<u64>(),
        ];
        let choices = arg.get_possible_values();
        let kind = match arg.get_action() {
            ArgAction::SetTrue => FieldKind::Flag { default: false },
            ArgAction::SetFalse => FieldKind::Flag { default: true },
            _ if counts.iter().any(|count| parsed_type == *count) => FieldKind::Count,
            _ if parsed_type == TypeId::of::<f64>() => FieldKind::Number,
            _ if parsed_type == TypeId::of::<TextFile>() => FieldKind::TextFile,
            _ if choices.is_empty() => FieldKind::Text,
            _ => FieldKind::Choice(choices.iter().map(|it| it.get_name().into()).collect()),
        };
        let arg = arg.clone();
        Self { arg, kind }
    }

    pub fn name(&self) -> &str {
        self.arg.get_id().as_str()
    }

    pub fn is_list(&self) -> bool {
        matches!(self.arg.get_action(), ArgAction::Append)
    }

    pub fn is_on_command_line(&self) -> bool {
        self.arg.get_help_heading() != Some(API_ONLY)
    }

    /// The same option in the form `--name=value`, whether it was a flag, an argument or neither.
    fn as_named_value(&self) -> Arg {
        let arg = self.arg.clone().index(None).short(None).num_args(1);
        let arg = arg.long(self.arg.get_id().clone()).ignore_case(true);
        match self.kind {
            FieldKind::Flag { default } => arg
                .action(ArgAction::Set)
                .value_parser(|text: &str| parse_flag(text).ok_or("expected true or false"))
                .default_value(if default { "true" } else { "false" }),
            _ => arg,
        }
    }

    fn words(&self, values: &[String]) -> Result<Vec<String>, Error> {
        let name = self.name();
        let mut values: Vec<&str> = values.iter().map(String::as_str).collect();
        if !self.is_list() {
            values.dedup();
        }
        match values.len() {
            0 if self.arg.is_required_set() => {
                return Err(Error::options(format!("{name} is missing")));
            }
            2.. if !self.is_list() => return Err(Error::options(format!("{name} is given twice"))),
            _ => {}
        }
        let word = |value: &str| match self.kind {
            FieldKind::Text | FieldKind::TextFile => format!("--{name}={value}"),
            _ => format!("--{name}={}", value.trim()),
        };
        Ok(values.into_iter().map(word).collect())
    }
}

/// Gives the options as they are when none is typed. They must have no required one.
pub(crate) fn defaults<T: clap::Args>() -> T {
    let matches = T::augment_args(clap::Command::new("defaults")).get_matches_from(["defaults"]);
    T::from_arg_matches(&matches).expect("every option has a default")
}

/// A yes or a no, as people write one in a form or a setting.
pub fn parse_flag(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

pub(crate) fn parse(fields: &[Field], values: &FieldValues) -> Result<ArgMatches, Error> {
    let mut words = Vec::new();
    for field in fields {
        let given = values.get(field.name()).map_or(&[][..], Vec::as_slice);
        words.extend(field.words(given)?);
    }
    clap::Command::new("options")
        .no_binary_name(true)
        .disable_help_flag(true)
        .args(fields.iter().map(Field::as_named_value))
        .try_get_matches_from(words)
        .map_err(|error| refusal(&error))
}

/// clap's error in terms of fields, and not of flags.
fn refusal(error: &clap::Error) -> Error {
    let detail = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    // clap shows an argument as `--name <VALUE>`.
    let field = |kind| {
        let shown = detail(kind);
        let flag = shown.split(' ').next().unwrap_or_default();
        flag.trim_start_matches('-').to_owned()
    };
    let why = match (error.kind(), error.source()) {
        (_, Some(cause)) => cause.to_string(),
        (ErrorKind::InvalidValue, _) => {
            format!("expected one of {}", detail(ContextKind::ValidValue))
        }
        (ErrorKind::ArgumentConflict, _) => {
            format!("it cannot be used with {}", field(ContextKind::PriorArg))
        }
        (kind, _) => kind.to_string(),
    };
    Error::options(format!("{}: {why}", field(ContextKind::InvalidArg)))
}
