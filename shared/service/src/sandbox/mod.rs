//! Workbooks are read in a child process: this program again, with a folder of its own, an empty
//! environment and a cap on its memory. Whatever a file does to the child fails one job.
//!
//! The parent writes a [`Task`] to the child's standard input and holds that open. The child
//! prints a [`Report`] a line, and ends when its input closes, as it does if the parent dies.

mod child;
mod command;
mod extract;
#[cfg(target_os = "linux")]
mod fence;
mod parent;
mod process;
mod protocol;
mod repo;
mod results;

pub use child::main;
pub use extract::admit;
pub(crate) use process::Sandbox;
pub use process::protect_parent;
pub use protocol::ARGUMENT;
pub(crate) use protocol::{ASKED_FOR, ASSESSMENT, Question, Report, SNAPSHOT, Task, input_path};
pub(crate) use results::Results;
