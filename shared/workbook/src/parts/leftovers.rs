//! Fingerprints the parts that no reader took, so that a change to one still shows.

use std::collections::BTreeMap;

use xldiff_package::Relationship;
use xldiff_snapshot::{Fields, Kind};

use super::{Reader, describe};

/// Pieces of the names of parts that are the package's own plumbing, caches, copies of what other parts
/// say, or records of who did what.
const NEVER_A_CHANGE: [&str; 23] = [
    ".rels",
    "[content_types].xml",
    "[trash]",
    "docprops/",
    "/printersettings",
    "/calcchain.",
    "/binaryindex",
    "/pivotcacherecords",
    "/volatiledependencies",
    "/itemprops",
    "/ctrlprop",
    // LibreOffice spells the folder so.
    "/ctrprop",
    // The formats of the cells say which have a checkbox.
    "/featurepropertybag",
    "/vmldrawing",
    "/charts/style",
    "/charts/colors",
    "/revisions/",
    "/taskpanes.xml",
    "/metadata",
    "/rdrichvaluetypes",
    "/persons/",
    "__macosx/",
    ".ds_store",
];

/// The roots of what Power Pivot's window and SharePoint's libraries keep for themselves.
const BOOKKEEPING: [&str; 3] = ["Gemini", "FormTemplates", "contentTypeSchema"];

impl Reader<'_> {
    /// A program that deletes a sheet may leave its charts, and their data, in the file.
    fn unused_chart(&mut self, part: &str) {
        let link = Relationship {
            id: String::new(),
            kind: "chart".to_owned(),
            target: part.to_owned(),
            external: false,
        };
        self.chart(&link, "on no sheet", &Default::default());
    }

    /// Parts are numbered anew at each save, so those whose names differ only in digits are one object.
    pub fn leftovers(&mut self) {
        let mut groups: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for part in self.book.source.unread() {
            let lower = part.to_lowercase();
            if NEVER_A_CHANGE.iter().any(|piece| lower.contains(piece)) {
                continue;
            }
            let name = part.replace(|character: char| character.is_ascii_digit(), "");
            let xml = lower
                .ends_with(".xml")
                .then(|| self.book.source.peek(part).ok());
            match xml
                .flatten()
                .and_then(|xml| self.book.source.parse(&xml).ok())
            {
                Some(root) if BOOKKEEPING.contains(&root.name.as_str()) => {}
                Some(root) if root.name == "chartSpace" => self.unused_chart(part),
                Some(root) => {
                    let group = groups.entry(format!("{name} ({})", root.name));
                    group.or_default().push(describe::look([&root], &[]));
                }
                None => groups.entry(name).or_default().push(self.hash(part)),
            }
        }
        for (name, mut hashes) in groups {
            hashes.sort();
            let mut fields = Fields::default();
            for hash in hashes {
                fields.text("sha256", hash);
            }
            self.add_fields(Kind::Other, &name, fields);
        }
    }
}
