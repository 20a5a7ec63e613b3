//! The common kinds of object as types. Their keys in [`Fields`] are spelled only here and by their readers.

use xldiff_formula::{Axis, Range};

use crate::{Fields, Kind, Object, Snapshot};

/// A [`Kind::Name`].
#[derive(Clone, Copy, Debug)]
pub struct DefinedName<'a> {
    pub name: &'a str,
    /// The formula, without its `=`. It is empty if the name has none.
    pub refers_to: &'a str,
    pub is_hidden: bool,
}

impl DefinedName<'_> {
    pub const REFERS_TO: &'static str = "refers to";
}

/// A [`Kind::Table`].
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// The single cells of an XML map count as a table, and have none.
    pub range: Option<Range>,
    pub header_rows: u32,
    pub totals_rows: u32,
    /// The name of the connection whose query fills the table.
    pub connection: Option<&'a str>,
    fields: &'a Fields,
}

impl<'a> Table<'a> {
    pub const COLUMN: &'static str = "column";

    pub fn column_names(self) -> impl Iterator<Item = &'a str> {
        self.fields.all(Self::COLUMN)
    }

    /// The name of each column, after the sheet's column that holds it.
    pub fn columns(self) -> impl Iterator<Item = (u32, &'a str)> {
        (self.range.map_or(0, |range| range.first.col)..).zip(self.column_names())
    }

    /// The columns that its query leaves alone.
    pub fn own_columns(self) -> impl Iterator<Item = &'a str> {
        self.fields.all("own column")
    }

    /// The rows between its header and its totals, if there are any.
    pub fn records(self) -> Option<Range> {
        let whole = self.range?;
        let first = whole.first.row + self.header_rows;
        let last = whole.last.row.checked_sub(self.totals_rows)?;
        (first <= last).then(|| whole.with_span(Axis::Row, (first, last)))
    }
}

/// A [`Kind::Comment`]: a note, or a thread with its replies.
#[derive(Clone, Debug, Default)]
pub struct Note<'a> {
    pub text: &'a str,
    pub author: Option<&'a str>,
    pub replies: Vec<&'a str>,
}

/// A [`Kind::ExternalLink`].
#[derive(Clone, Copy, Debug)]
pub struct ExternalLink<'a> {
    /// The whole path of the other file.
    pub target: Option<&'a str>,
    /// It is not, if it is a DDE or an OLE link.
    pub is_workbook: bool,
}

/// How a workbook asks to be calculated.
#[derive(Clone, Copy, Debug, Default)]
pub struct CalculationSettings {
    pub is_manual: bool,
    /// Circular references are calculated over and over.
    pub iterates: bool,
    /// These two stand only where they differ from Excel's defaults.
    pub most_rounds: Option<u32>,
    pub tolerance: Option<f64>,
    pub has_precision_as_displayed: bool,
}

/// Each of these is for an object of its own kind.
impl Object {
    pub fn as_name(&self) -> DefinedName<'_> {
        DefinedName {
            name: &self.name,
            refers_to: self.fields.get(DefinedName::REFERS_TO).unwrap_or_default(),
            is_hidden: self.fields.get("hidden").is_some(),
        }
    }

    pub fn as_table(&self) -> Table<'_> {
        let fields = &self.fields;
        let rows = |key, usual| fields.get(key).map_or(usual, |n| u32::from(n != "0"));
        Table {
            range: self.ranges.first().copied(),
            header_rows: rows("header rows", 1),
            totals_rows: rows("totals rows", 0),
            connection: fields.get("connection"),
            fields,
        }
    }

    pub fn as_note(&self) -> Note<'_> {
        Note {
            text: self.fields.get("text").unwrap_or_default(),
            author: self.fields.get("author"),
            replies: self.fields.all("reply").collect(),
        }
    }

    pub fn as_link(&self) -> ExternalLink<'_> {
        ExternalLink {
            target: self.fields.get("target"),
            is_workbook: self.fields.get("type").is_none(),
        }
    }
}

impl Snapshot {
    /// The defined names, each with the sheet that is its scope.
    pub fn names(&self) -> impl Iterator<Item = (Option<usize>, DefinedName<'_>)> {
        let names = self.objects_of(Kind::Name);
        names.map(|(scope, object)| (scope, object.as_name()))
    }

    pub fn calculation_settings(&self) -> CalculationSettings {
        let mut objects = self.objects.iter();
        let found = objects.find(|it| it.kind == Kind::Setting && it.name == "calculation");
        let field = |key| found?.fields.get(key);
        CalculationSettings {
            is_manual: field("mode") == Some("manual"),
            iterates: field("iterate").is_some(),
            most_rounds: field("iterate count").and_then(|it| it.parse().ok()),
            tolerance: field("iterate delta").and_then(|it| it.parse().ok()),
            has_precision_as_displayed: field("precision as displayed").is_some(),
        }
    }
}
