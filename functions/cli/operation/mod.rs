//! The subcommand of an operation: its arguments, and running it here or on a service.

pub mod arguments;
mod run;

pub use arguments::{OUTPUT, definition, given_values, output_path};
pub use run::run;
