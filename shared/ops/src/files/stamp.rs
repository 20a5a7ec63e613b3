//! Tells that a file has changed, without reading it.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub modified: SystemTime,
    size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        // A time before 1970 cannot be written as JSON.
        Ok(Self {
            modified: metadata.modified()?.max(SystemTime::UNIX_EPOCH),
            size: metadata.len(),
        })
    }
}
