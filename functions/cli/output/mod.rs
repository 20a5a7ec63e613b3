//! Results go to standard output or a file, and all else to standard error.

mod batch;
mod destination;
mod progress;
mod terminal;

pub use batch::write_batch;
pub use destination::Destination;
pub use progress::{with_spinner, workbook_bar};
pub use terminal::{say, warn};

/// A subcommand with no other formats takes one of these.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}
