//! An entry as `docs/diff.schema.json` describes it.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use xldiff_formula::Range;

use super::{About, Action, Category, Change, Content, Data, SheetDetails};

fn optional<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let spelled = |ranges: &[Range]| (!ranges.is_empty()).then(|| Range::spell_list(ranges));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("category", &self.category)?;
        map.serialize_entry("action", &self.action)?;
        optional(&mut map, "sheet", self.sheet.as_ref())?;
        optional(&mut map, "cell", self.cell)?;
        optional(&mut map, "old_cell", self.old_cell)?;
        optional(&mut map, "range", spelled(&self.ranges))?;
        optional(&mut map, "old_range", spelled(&self.old_ranges))?;
        if let Some(Content { old, new }) = &self.content {
            map.serialize_entry("old", &old.as_ref().map(|old| &old.0))?;
            map.serialize_entry("new", &new.as_ref().map(|new| &new.0))?;
            optional(&mut map, "old_type", old.as_ref().map(|old| old.1))?;
            optional(&mut map, "new_type", new.as_ref().map(|new| new.1))?;
            optional(
                &mut map,
                "note",
                (self.category == Category::ValueEvaluated).then_some("cached"),
            )?;
        }
        if let Some(labels) = &self.labels {
            optional(&mut map, "row_label", labels.row.as_ref())?;
            optional(&mut map, "column_label", labels.column.as_ref())?;
        }
        if let Some(about) = &self.about {
            self.serialize_about(about, &mut map)?;
        }
        optional(
            &mut map,
            "flags",
            Some(&self.flags).filter(|flags| !flags.is_empty()),
        )?;
        optional(&mut map, "part_of", self.part_of)?;
        optional(&mut map, "group", self.group)?;
        optional(&mut map, "impact", self.impact.as_ref())?;
        map.end()
    }
}

impl Change {
    fn serialize_about<M: SerializeMap>(&self, about: &About, map: &mut M) -> Result<(), M::Error> {
        #[derive(Serialize)]
        struct Details<'a> {
            text: Option<&'a String>,
            #[serde(flatten)]
            sheet: &'a SheetDetails,
        }
        if let Some(sheet) = &about.sheet {
            let old_name = about.old_name.as_ref().or(self.sheet.as_ref());
            map.serialize_entry(
                "old_name",
                &old_name.filter(|_| self.action != Action::Added),
            )?;
            map.serialize_entry(
                "new_name",
                &self
                    .sheet
                    .as_ref()
                    .filter(|_| self.action != Action::Removed),
            )?;
            map.serialize_entry(
                "details",
                &Details {
                    text: about.details.as_ref(),
                    sheet,
                },
            )?;
        } else {
            // Each has `name`, and these have it again under the word for what they are.
            let word = match self.category {
                Category::Vba => Some("module"),
                Category::File => Some("path"),
                Category::Table | Category::Chart | Category::Pivot => Some(self.category.name()),
                Category::Connection | Category::Query => Some(self.category.name()),
                _ => None,
            };
            for key in word.into_iter().chain(["name"]) {
                optional(map, key, about.name.as_ref())?;
            }
            optional(map, "old_name", about.old_name.as_ref())?;
            optional(
                map,
                "new_name",
                about.old_name.as_ref().and(about.name.as_ref()),
            )?;
            optional(map, "details", about.details.as_ref())?;
        }
        optional(map, "diff", about.diff.as_ref())?;
        optional(
            map,
            "data",
            Some(&about.data).filter(|data| **data != Data::default()),
        )
    }
}
