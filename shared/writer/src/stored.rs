//! What a sheet's XML says and a snapshot leaves out, for those who must tell what a save did to it.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_diff::Rewriter;
use xldiff_formula::{Axis, CellRef, MAX_COLUMNS, Range};
use xldiff_package::editing::RowReader;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Kind, Number, Snapshot};

use crate::error::Result;
use crate::input::InputPackage;

/// A column is this many characters wider than its `baseColWidth` (ECMA-376 part 1, 18.3.1.81).
const PADDING: f64 = 0.71;

#[derive(Default)]
pub struct StoredSheet {
    /// Each cell that has an element, even an empty one, and whether it names a style.
    pub cells: BTreeMap<CellRef, bool>,
    pub formatted_rows: BTreeSet<u32>,
    /// A column whose style is the first font and nothing else.
    pub bare_column: Option<u32>,
    /// The cells of the rules that stand in an extension of Excel 2010.
    pub extended_rules: Vec<(Kind, Range)>,
    heights: BTreeMap<u32, Option<f64>>,
    widths: BTreeMap<u32, Option<f64>>,
    default_height: Option<f64>,
    default_width: Option<f64>,
}

impl StoredSheet {
    /// Gives one for each sheet.
    pub fn all(snapshot: &Snapshot) -> Result<Vec<Self>> {
        let in_place = Rewriter::new(snapshot, []);
        let input = InputPackage::new(snapshot, &in_place)?;
        let styles = input.parts.related(&input.main, "styles")?;
        let styles = styles.map(|it| input.parts.xml(&it)).transpose()?;
        let is_bare = |style: &Element| {
            let mut ids = ["numFmtId", "fontId", "fillId", "borderId"].into_iter();
            style.children.is_empty() && ids.all(|it| style.attr(it) == Some("0"))
        };
        let bare_style = styles.and_then(|it| it.list("cellXfs").iter().rposition(is_bare));
        let of_sheet = |sheet| match input.sheet_link(sheet)? {
            Some(link) if input.parts.has(&link.target) => Self::read(
                RowReader::new(&input.parts.package, &link.target)?,
                bare_style,
            ),
            _ => Ok(Self::default()),
        };
        (0..snapshot.sheets.len()).map(of_sheet).collect()
    }

    /// Each line that has an element, with its size, whether a person chose that or Excel fitted it.
    pub fn sizes(&self, axis: Axis) -> &BTreeMap<u32, Option<f64>> {
        match axis {
            Axis::Row => &self.heights,
            Axis::Column => &self.widths,
        }
    }

    /// The size that a line is drawn in, also where it has none of its own.
    pub fn shown_size(&self, axis: Axis, line: u32) -> Option<Number> {
        let default = match axis {
            Axis::Row => self.default_height.unwrap_or(15.0),
            Axis::Column => self.default_width.unwrap_or(8.0 + PADDING),
        };
        let size = self.sizes(axis).get(&line).copied().flatten();
        Number::parse(format!("{:.2}", size.unwrap_or(default)).as_bytes())
    }

    fn read(mut reader: RowReader<'_>, bare_style: Option<usize>) -> Result<Self> {
        let mut this = Self::default();
        while let Some(row) = reader.next_row()? {
            let (number, raw) = (row.number, row.raw());
            this.heights.insert(number, raw.number("ht"));
            if matches!(raw.attr("customFormat"), Some("1" | "true")) {
                this.formatted_rows.insert(number);
            }
            for (col, cell) in raw.cells() {
                let has_style = cell.attr("s").is_some();
                this.cells.insert(CellRef::new(number, col), has_style);
            }
        }
        let frame = reader.into_frame()?;
        if let Some(defaults) = frame.children("sheetFormatPr").next() {
            let padded = defaults.number("baseColWidth").map(|it: f64| it + PADDING);
            this.default_width = defaults.number("defaultColWidth").or(padded);
            this.default_height = defaults.number("defaultRowHeight");
        }
        let mut next = 1;
        for column in frame.children("cols").flat_map(|it| &it.children) {
            let [first, last] = ["min", "max"].map(|it| column.number(it).unwrap_or(0));
            for number in first.max(next)..=last.min(MAX_COLUMNS) {
                this.widths.insert(number - 1, column.number("width"));
                next = number + 1;
                if bare_style.is_some() && column.number("style") == bare_style {
                    this.bare_column = Some(number - 1);
                }
            }
        }
        for node in frame.children("extLst").flat_map(|it| it.descendants()) {
            let kind = match node.name.rsplit(':').next() {
                Some("conditionalFormatting") => Kind::ConditionalFormat,
                Some("dataValidation") => Kind::Validation,
                _ => continue,
            };
            let lists = node.children.iter().filter(|it| it.name.ends_with("sqref"));
            let ranges = lists.flat_map(|it| Range::list(&it.text));
            this.extended_rules.extend(ranges.map(|it| (kind, it)));
        }
        Ok(this)
    }
}
