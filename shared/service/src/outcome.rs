//! A job's result as it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::backend::Download;

pub(crate) const BLOB: &str = "outcome.json";

/// Well below the 6 MB that a Lambda may answer, even after JSON is escaped inside JSON.
pub(crate) const INLINE_LIMIT: u64 = 1 << 20;

pub(crate) type Fields = BTreeMap<String, Box<RawValue>>;

/// The `result` of a job, less its links, which are made at each poll.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub fields: Fields,
    /// By the name of the field that will hold the link.
    pub links: BTreeMap<String, Download>,
}

impl Outcome {
    pub fn set(
        &mut self,
        field: &str,
        value: &(impl Serialize + ?Sized),
    ) -> serde_json::Result<()> {
        self.fields.insert(field.to_owned(), to_raw_value(value)?);
        Ok(())
    }

    /// Adds the fields of a struct.
    pub fn extend(&mut self, object: &impl Serialize) -> serde_json::Result<()> {
        self.extend_from_json(&serde_json::to_vec(object)?)
    }

    /// Adds the fields of a JSON object.
    pub fn extend_from_json(&mut self, json: &[u8]) -> serde_json::Result<()> {
        self.fields.extend(serde_json::from_slice::<Fields>(json)?);
        Ok(())
    }
}
