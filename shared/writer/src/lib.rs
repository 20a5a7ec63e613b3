//! Package × operations → package.

mod error;
mod step;

use xldiff_snapshot::Snapshot;

pub use error::WriteError;
pub use step::{Source, Step};

pub struct Written {
    pub bytes: Vec<u8>,
    /// As read back from `bytes`.
    pub snapshot: Snapshot,
}

#[derive(Default)]
pub struct Results {}

pub fn calculated(_: &Snapshot) -> Results {
    Results::default()
}

pub fn unwritable(target: &Snapshot) -> Option<String> {
    let is_lost = target.original.is_none();
    is_lost.then(|| "the snapshot has lost its original workbook".to_owned())
}

pub fn refusal(_: &Step, _: &Snapshot, _: Option<&Source>) -> Option<String> {
    None
}

pub fn write(
    _: &Snapshot,
    _: &[Step],
    _: Option<&Source>,
    _: &dyn Fn(&Snapshot) -> Results,
) -> error::Result<Written> {
    Err(WriteError::Unwritable("writing is not built yet".into()))
}
