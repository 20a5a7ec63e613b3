//! How far the work has come, for a front end that shows it.

use std::sync::Arc;

pub type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// Every input of a command has been read.
    Read,
    /// One more of so many workbooks is done.
    WorkbookDone { of: usize },
}
