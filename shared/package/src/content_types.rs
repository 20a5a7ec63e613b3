//! What kind of content each part holds (ECMA-376 part 2, 7.2.3).

use std::collections::HashMap;

use crate::package::key;
use crate::{Package, ReadError};

#[derive(Debug, Default)]
pub struct ContentTypes {
    by_part: HashMap<String, String>,
    by_extension: HashMap<String, String>,
}

impl ContentTypes {
    pub const PART: &str = "[Content_Types].xml";

    pub fn read(package: &Package<'_>) -> Result<Self, ReadError> {
        let root = package.xml(Self::PART)?;
        let entries = |element, attribute| {
            let entries = root.children(element).filter_map(|entry| {
                let content_type = entry.attr("ContentType")?;
                Some((key(entry.attr(attribute)?), content_type.to_owned()))
            });
            entries.collect()
        };
        Ok(Self {
            by_part: entries("Override", "PartName"),
            by_extension: entries("Default", "Extension"),
        })
    }

    /// The part's own content type, or else that of its extension.
    pub fn of(&self, part: &str) -> Option<&str> {
        let part = key(part);
        let by_extension = || self.by_extension.get(part.rsplit_once('.')?.1);
        self.by_part
            .get(&part)
            .or_else(by_extension)
            .map(String::as_str)
    }
}
