//! Pictures in cells, linked data types and the newer errors. A cell that holds one stores `#VALUE!`,
//! and its `vm` leads through the metadata part to what it really shows (MS-XLSX 2.3.6).

use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind};

use super::Reader;
use super::describe::{self, add_text};
use crate::cells::RichValue;

const RICH_VALUE: &str = "XLRICHVALUE";
/// By `errorType`, from 8.
const ERRORS: [&str; 7] = [
    "#SPILL!",
    "#CONNECT!",
    "#BLOCKED!",
    "#UNKNOWN!",
    "#FIELD!",
    "#CALC!",
    "#BUSY!",
];

/// An `<rv>`, whose keys stand in its structure.
struct Entry<'a> {
    value: &'a Element,
    structure: &'a Element,
}

impl Entry<'_> {
    fn kind(&self) -> &str {
        self.structure.attr("t").unwrap_or_default()
    }

    fn get(&self, key: &str) -> Option<&str> {
        let mut pairs = self.structure.children.iter().zip(self.value.children("v"));
        let (_, value) = pairs.find(|(name, _)| name.attr("n") == Some(key))?;
        Some(&value.text[..value.text.floor_char_boundary(1024)])
    }
}

/// For each `vm`, from 1, the place of its `<rv>`.
fn places(metadata: &Element) -> Vec<Option<usize>> {
    let is_rich = |element: &Element| element.attr("name") == Some(RICH_VALUE);
    let kind = metadata
        .list("metadataTypes")
        .iter()
        .position(is_rich)
        .map(|index| index + 1);
    let blocks = metadata.children("futureMetadata").find(|it| is_rich(it));
    let places: Vec<Option<usize>> = (blocks.into_iter().flat_map(|list| &list.children))
        .map(|block| block.find("rvb")?.number("i"))
        .collect();
    let place = |block: &Element| {
        let record = block.children.iter().find(|it| it.number("t") == kind)?;
        *places.get(record.number::<usize>("v")?)?
    };
    metadata.list("valueMetadata").iter().map(place).collect()
}

impl Reader<'_> {
    /// Gives what each `vm` stands for, from 1.
    pub fn rich_values(&mut self, links: &Relationships) -> Vec<Option<RichValue>> {
        let mut children = |kind| self.trees(links, kind).pop().unwrap_or_default().children;
        let [values, structures, pictures] =
            ["rdRichValue", "rdRichValueStructure", "richValueRel"].map(&mut children);
        let entry = |value| {
            Some(Entry {
                value,
                structure: structures.get(value.number::<usize>("s")?)?,
            })
        };
        let entries: Vec<Option<Entry>> = values.iter().map(entry).collect();
        if entries.is_empty() {
            return Vec::new();
        }
        // A data type has many fields, such as a share's price, that only formulas show.
        let is_data = |entry: &&Entry| !matches!(entry.kind(), "_error" | "_localImage");
        let data = entries.iter().flatten().filter(is_data);
        let mut hashes: Vec<String> = data
            .map(|entry| describe::look(&entry.value.children, &[]))
            .collect();
        hashes.sort();
        let mut fields = Fields::default();
        for hash in hashes {
            fields.text("sha256", hash);
        }
        self.add_fields(Kind::Other, "data types in cells", fields);

        let files = links
            .target("richValueRel")
            .map(|part| self.links(part))
            .unwrap_or_default();
        let metadata = self.trees(links, "sheetMetadata").pop().unwrap_or_default();
        let mut resolved: Vec<Option<RichValue>> = Vec::new();
        for entry in &entries {
            let picture = entry.as_ref().and_then(|it| {
                pictures.get(
                    it.get("_rvRel:LocalImageIdentifier")?
                        .parse::<usize>()
                        .ok()?,
                )
            });
            let hash = picture.map(|it| self.linked_hash(&files, it.attr("r:id")));
            // A stock has nothing but the place of the entry that holds its name.
            let core = entry
                .as_ref()
                .and_then(|it| entries.get(it.get("%cvi")?.parse::<usize>().ok()?));
            resolved.push(
                core.unwrap_or(entry)
                    .as_ref()
                    .and_then(|entry| rich_value(entry, hash)),
            );
        }
        let value = |place: Option<usize>| resolved.get(place?)?.clone();
        places(&metadata).into_iter().map(value).collect()
    }
}

fn rich_value(entry: &Entry, picture: Option<String>) -> Option<RichValue> {
    if entry.kind() == "_error" {
        let number = entry.get("errorType")?.parse::<usize>().ok()?;
        return Some(RichValue::Error(ERRORS.get(number.checked_sub(8)?)?));
    }
    let mut fields = Fields::default();
    let is_picture = entry.kind().to_lowercase().ends_with("image");
    fields.text("type", if is_picture { "picture" } else { "data type" });
    let text = entry.get("_DisplayString").or(entry.get("Text"));
    add_text(&mut fields, "text", text.unwrap_or_default());
    add_text(
        &mut fields,
        "id",
        entry.get("%EntityId").unwrap_or_default(),
    );
    add_text(&mut fields, "sha256", picture.unwrap_or_default());
    Some(RichValue::Content(fields.into()))
}
