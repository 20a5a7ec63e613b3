//! A change as the entry that `docs/diff.schema.json` describes.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use xldiff_formula::Range;
use xldiff_snapshot::{Category, Visibility};

use super::cell::CellEdit;
use super::change::Change;
use super::content::Content;
use super::fields::FieldChange;
use super::names::Action;
use super::operation::Operation;

fn optional<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (operation, category) = (&self.operation, self.category());
        let spelled = |ranges: &[Range]| (!ranges.is_empty()).then(|| Range::spell_list(ranges));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("category", &category)?;
        map.serialize_entry("action", &self.action())?;
        optional(&mut map, "sheet", self.sheet_name())?;
        optional(&mut map, "cell", operation.cell())?;
        optional(&mut map, "old_cell", operation.old_cell())?;
        optional(&mut map, "range", spelled(operation.ranges()))?;
        optional(&mut map, "old_range", spelled(&operation.old_ranges()))?;
        if let Some(CellEdit { old, new, .. }) = operation.cell_edit() {
            map.serialize_entry("old", &old.as_ref().map(Content::text))?;
            map.serialize_entry("new", &new.as_ref().map(Content::text))?;
            optional(&mut map, "old_type", old.as_ref().map(Content::kind))?;
            optional(&mut map, "new_type", new.as_ref().map(Content::kind))?;
            optional(
                &mut map,
                "note",
                (category == Category::ValueEvaluated).then_some("cached"),
            )?;
        }
        optional(&mut map, "row_label", self.labels.row())?;
        optional(&mut map, "column_label", self.labels.column())?;
        match category {
            Category::Sheet => describe_sheet(operation, &mut map)?,
            _ => describe(operation, &mut map)?,
        }
        optional(&mut map, "diff", operation.text_diff())?;
        optional(
            &mut map,
            "data",
            Some(Data::of(self)).filter(|data| *data != Data::default()),
        )?;
        optional(
            &mut map,
            "flags",
            Some(self.flags).filter(|flags| !flags.is_empty()),
        )?;
        optional(&mut map, "part_of", self.part_of)?;
        optional(&mut map, "group", self.group)?;
        optional(&mut map, "impact", self.impact.as_deref())?;
        map.end()
    }
}

fn describe<M: SerializeMap>(operation: &Operation, map: &mut M) -> Result<(), M::Error> {
    let (name, old_name) = (operation.name(), operation.old_name());
    // Each has `name`, and these have it again under the word for what they are.
    let word = match operation.category() {
        Category::Vba => Some("module"),
        Category::File => Some("path"),
        it @ (Category::Table
        | Category::Chart
        | Category::Pivot
        | Category::Connection
        | Category::Query) => Some(it.name()),
        _ => None,
    };
    for key in word.into_iter().chain(["name"]) {
        optional(map, key, name.as_ref())?;
    }
    optional(map, "old_name", old_name)?;
    optional(map, "new_name", old_name.and(name.as_ref()))?;
    optional(map, "details", operation.details())
}

fn describe_sheet<M: SerializeMap>(operation: &Operation, map: &mut M) -> Result<(), M::Error> {
    /// Tabs count from 1.
    #[derive(Serialize)]
    struct Details {
        text: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        index: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        old_index: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        state: Option<Visibility>,
    }
    let (name, action) = (
        operation.sheet().map(|sheet| sheet.name.as_str()),
        operation.action(),
    );
    map.serialize_entry(
        "old_name",
        &operation
            .old_name()
            .or(name)
            .filter(|_| action != Action::Added),
    )?;
    map.serialize_entry("new_name", &name.filter(|_| action != Action::Removed))?;
    // A setting of the sheet says nothing of its tab.
    let tab = operation
        .sheet()
        .filter(|_| operation.object_edit().is_none());
    let details = Details {
        text: operation.details(),
        index: tab.and_then(|tab| Some(tab.new? + 1)),
        old_index: tab.and_then(|tab| Some(tab.old? + 1)),
        state: tab.map(|tab| tab.visibility),
    };
    map.serialize_entry("details", &details)
}

/// Whatever else a program may want of an entry.
#[derive(Default, PartialEq, Serialize)]
struct Data<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fields: &'a [FieldChange],
    /// Each sorted line's old number and its new one, from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    order: Vec<[u32; 2]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_place: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_sheet: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    broken: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    totals: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stale: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    errors: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    checks: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    old_note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_note: Option<String>,
}

impl<'a> Data<'a> {
    fn of(change: &'a Change) -> Self {
        let (operation, evidence) = (&change.operation, change.evidence.as_deref());
        let [old_note, new_note] = operation
            .cell_edit()
            .map(CellEdit::fill_notes)
            .unwrap_or_default();
        Self {
            fields: operation.fields(),
            order: operation
                .order()
                .iter()
                .map(|line| [line.old + 1, line.new + 1])
                .collect(),
            in_place: matches!(
                operation,
                Operation::FillLines { .. } | Operation::EmptyLines { .. }
            ),
            old_sheet: operation.old_sheet(),
            broken: evidence.map_or(&[], |it| &it.broken),
            totals: evidence.map_or(&[], |it| &it.totals),
            stale: evidence.map_or(&[], |it| &it.stale),
            errors: evidence.map_or(&[], |it| &it.errors),
            checks: evidence.map_or(&[], |it| &it.checks),
            old_note,
            new_note,
        }
    }
}
