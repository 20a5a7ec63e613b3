//! The subcommand of an operation: its arguments, and running it here or on a service.

mod arguments;
mod run;

pub use arguments::{definition, given_values};
pub use run::run;
