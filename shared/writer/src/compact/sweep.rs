//! Goes through a sheet's XML: first to count what can go, then to leave it out.

use std::collections::BTreeSet;

use xldiff_formula::{CellRef, Range};
use xldiff_package::editing::{Parts, RowReader, RowWriter};
use xldiff_package::xml::scan::Raw;
use xldiff_package::{Effort, PackedPart};

use crate::error::Result;

pub(super) struct Sweep<'a> {
    pub parts: &'a Parts<'a>,
    pub part: String,
    /// The empty cells outside these ranges go.
    pub keep: Vec<Range>,
}

impl Sweep<'_> {
    fn stays(&self, at: CellRef, cell: &Raw) -> bool {
        !cell.inner.trim().is_empty() || self.keep.iter().any(|range| range.contains(at))
    }

    /// Gives how many cells go, and adds to `used` the cell formats that stay in use.
    pub fn count(&self, used: &mut BTreeSet<usize>) -> Result<u64> {
        let mut reader = RowReader::new(&self.parts.package, &self.part)?;
        let mut count = 0;
        while let Some(row) = reader.next_row()? {
            let raw = row.raw();
            used.extend(raw.number::<usize>("s"));
            for (col, cell) in raw.cells() {
                match self.stays(CellRef::new(row.number, col), &cell) {
                    true => used.extend(cell.number::<usize>("s")),
                    false => count += 1,
                }
            }
        }
        used.extend(
            reader
                .into_frame()?
                .all("col")
                .filter_map(|it| it.number::<usize>("style")),
        );
        Ok(count)
    }

    /// The sheet without those cells. `styles` gives each cell format's new index.
    pub fn rewrite(&self, styles: &[usize]) -> Result<PackedPart> {
        let style = |old: usize| styles.get(old).copied().unwrap_or(0);
        let mut frame = RowReader::new(&self.parts.package, &self.part)?.into_frame()?;
        frame.walk(&mut |node| match node.name.as_str() {
            "col" => node.set_or_unset("style", node.number("style").map(style)),
            "dimension" => {
                let bounds = self.keep.iter().copied().reduce(Range::union);
                let stated = node.ranges().first().copied().zip(bounds);
                node.set_ranges(&[stated
                    .and_then(|(a, b)| a.intersection(b))
                    .unwrap_or_default()]);
            }
            _ => {}
        });
        // Where rows are hidden unless they are stored, an empty one says something.
        let hides_rows = frame
            .find("sheetFormatPr")
            .is_some_and(|it| matches!(it.attr("zeroHeight"), Some("1" | "true")));
        let prefix = frame
            .child("sheetData")
            .map(|it| it.prefix())
            .unwrap_or_default();
        let mut reader = RowReader::new(&self.parts.package, &self.part)?;
        let mut out = RowWriter::new(&self.part, frame, Effort::Small)?;
        let start = |raw: &Raw, address: String, xml: &mut String| {
            xml.extend(["<", &prefix, raw.name, " r=\"", &address, "\""]);
            xml.extend(raw.number("s").map(|old| format!(" s=\"{}\"", style(old))));
            raw.push_attributes_except(&["r", "s", "spans"], xml);
        };
        while let Some(row) = reader.next_row()? {
            let raw = row.raw();
            let cells = raw
                .cells()
                .map(|(col, cell)| (CellRef::new(row.number, col), cell));
            let mut cells = cells.filter(|(at, cell)| self.stays(*at, cell)).peekable();
            let says_more = hides_rows
                || ["customFormat", "customHeight", "hidden", "collapsed"]
                    .iter()
                    .any(|it| raw.is_on(it))
                || raw.number("outlineLevel").unwrap_or(0) > 0
                || raw.number("ht") == Some(0.0)
                || self
                    .keep
                    .iter()
                    .any(|it| (it.first.row..=it.last.row).contains(&row.number));
            if cells.peek().is_none() && !says_more {
                continue;
            }
            start(&raw, (row.number + 1).to_string(), &mut out.xml);
            out.xml.push('>');
            for (at, cell) in cells {
                start(&cell, at.to_string(), &mut out.xml);
                match cell.inner {
                    "" => out.xml += "/>",
                    inner => out.xml.extend([">", inner, "</", &prefix, "c>"]),
                }
            }
            out.xml.extend(["</", &prefix, "row>"]);
            out.flush_if_full()?;
        }
        Ok(out.finish()?)
    }
}
