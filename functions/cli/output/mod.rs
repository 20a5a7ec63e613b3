//! The one place that writes results. They go to standard output or a file, and all else to standard
//! error. An output is never an input, and a file is either the old one or the whole new one.

mod artifact;
mod destination;
mod file;
mod protected;
mod terminal;

pub use artifact::{check_artifact, write_artifact};
pub use destination::Destination;
pub use file::write_whole;
pub use protected::Protected;
pub use terminal::{say, warn};
