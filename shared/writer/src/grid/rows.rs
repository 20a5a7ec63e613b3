//! Writes a sheet row by row. A row that nothing touches is copied as it is.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use xldiff_diff::{Alignment, LineMap, Operation, SheetPair};
use xldiff_formula::{Axis, CellRef, MAX_ROWS, Range};
use xldiff_package::Effort;
use xldiff_package::editing::{RowWriter, StoredRow};
use xldiff_package::xml::Element;
use xldiff_package::xml::scan::Raw;
use xldiff_snapshot::{FormatId, LineState, Sheet};

use super::cell::{CellWriter, OldCell};
use super::columns::{Columns, set_outline_depth, spelled, state_of};
use super::layers::{Layers, RowLayer};
use super::origins::OldRows;
use super::touched::Touched;
use crate::error::Result;
use crate::plan::{Output, Plan, Tab};

/// Finds the output's index for each look of the intended snapshot.
struct StyleIndexes<'a> {
    plan: &'a Plan<'a>,
    known: HashMap<(FormatId, Option<u32>), u32>,
}

impl StyleIndexes<'_> {
    /// `old` stays if it has the look, since it may also name a style or mark text as quoted.
    fn get(&mut self, look: FormatId, old: Option<u32>, output: &mut Output) -> Result<u32> {
        if let Some(&index) = self.known.get(&(look, old)) {
            return Ok(index);
        }
        let format = self.plan.intended.format(look);
        let index = match old.unwrap_or(0) {
            index if output.styles.has_look(index, format) => index,
            _ => output.styles.index_of(format, self.plan.source_styles())?,
        };
        self.known.insert((look, old), index);
        Ok(index)
    }
}

struct SheetWriter<'a> {
    plan: &'a Plan<'a>,
    tab: &'a Tab<'a>,
    sheet: &'a Sheet,
    alignment: &'a Alignment,
    pair: Option<&'a SheetPair>,
    layers: Layers<'a>,
    styles: StyleIndexes<'a>,
    cells: CellWriter<'a>,
    /// By the target's sheets.
    old_rows: BTreeMap<usize, OldRows<'a>>,
    /// Where blocks were pasted, and lists sorted.
    rearranged: Vec<Range>,
    /// Rows before this may share a formula with a cell that has been written anew.
    shared_until: u32,
}

/// Writes the sheet's part: `frame`, with the intended columns and rows in it.
pub(crate) fn write_sheet<'a>(
    plan: &'a Plan<'a>,
    tab: &'a Tab<'a>,
    part: &str,
    mut frame: Element,
    output: &mut Output,
) -> Result<()> {
    if frame.child("sheetData").is_none() {
        output.parts.put_xml(part, &frame);
        return Ok(());
    }
    let prefix = frame.ensure("sheetData").prefix();
    let mut writer = SheetWriter::new(plan, tab, CellWriter::new(plan, tab, prefix, output)?)?;
    let touched = Touched::new(plan, tab, output.renumbers_links);
    if touched.has_columns {
        writer.columns(&mut frame, output)?;
    }
    set_outline_depth(&mut frame, writer.sheet);
    // Some readers trust it, and read no further.
    if let Some(dimension) = frame.child_mut("dimension") {
        let stated = dimension.ranges().first().copied();
        let stated = writer
            .pair
            .zip(stated)
            .and_then(|(pair, range)| pair.range(range));
        let all = stated.into_iter().chain(writer.sheet.cells.extent());
        dimension.set_ranges(&[all.reduce(Range::union).unwrap_or_default()]);
    }
    let mut out = RowWriter::new(part, frame, Effort::Quick)?;
    let last_needed = writer.last_needed_row();
    let mut row = 0;
    while row < MAX_ROWS {
        if Some(row) > last_needed {
            match writer.next_stored_row(row)? {
                Some(next) => row = next,
                None => break,
            }
        }
        let old = writer.old_row(row)?;
        match old {
            Some(old) if row >= writer.shared_until && touched.spares(&old, row) => {
                old.push_as(row, &mut out.xml)
            }
            _ => writer.row(row, old.as_deref(), output, &mut out.xml)?,
        }
        out.flush_if_full()?;
        row += 1;
    }
    output.parts.put_streamed(part, out.finish()?);
    Ok(())
}

impl<'a> SheetWriter<'a> {
    fn new(plan: &'a Plan<'a>, tab: &'a Tab<'a>, cells: CellWriter<'a>) -> Result<Self> {
        let alignment = plan.target.to_output.alignment();
        let pair = alignment.of_new(tab.index);
        let sheet = &plan.intended.sheets[tab.index];
        let rearranged: Vec<Range> = tab
            .operations()
            .filter_map(|operation| match operation {
                Operation::MoveBlock { to: range, .. } | Operation::SortRange { range, .. } => {
                    Some(*range)
                }
                _ => None,
            })
            .collect();
        let is_in_order = rearranged.is_empty()
            && pair.is_none_or(|it| it.rows.moved().next().is_none() && it.rows.sorts().is_empty());
        let blocks = alignment
            .blocks()
            .iter()
            .filter(|it| it.new_sheet == tab.index);
        let mut old_rows = BTreeMap::new();
        for old in blocks.map(|block| block.old_sheet).chain(tab.old) {
            if let std::collections::btree_map::Entry::Vacant(entry) = old_rows.entry(old) {
                entry.insert(OldRows::new(&plan.target, old, is_in_order)?);
            }
        }
        Ok(Self {
            plan,
            tab,
            sheet,
            alignment,
            pair,
            layers: Layers::new(&sheet.formats),
            styles: StyleIndexes {
                plan,
                known: HashMap::default(),
            },
            cells,
            old_rows,
            rearranged,
            shared_until: 0,
        })
    }

    fn columns(&mut self, frame: &mut Element, output: &mut Output) -> Result<()> {
        let unmoved = LineMap::identity(Axis::Column);
        let copied = self.tab.copied_from.zip(self.plan.source.as_ref());
        let before = match self.pair {
            Some(pair) => Some((&self.plan.target.snapshot.sheets[pair.old], &pair.columns)),
            None => copied.map(|(sheet, source)| (&source.snapshot.sheets[sheet], &unmoved)),
        };
        let columns = Columns {
            before,
            intended: self.sheet,
            looks: &self.layers.columns,
        };
        columns.write(frame, |look, old| self.styles.get(look, old, output))
    }

    /// The last row that must be looked at, whether or not the target stores it.
    fn last_needed_row(&self) -> Option<u32> {
        let cells = self.sheet.cells.rows().next_back().map(|row| row.number);
        let states = self.sheet.rows.last().map(|state| state.last);
        let held = self.pair.and_then(|pair| {
            let numbers = self.old_rows[&pair.old].held_numbers();
            numbers.filter_map(|row| pair.rows.forward(row)).max()
        });
        cells.max(states).max(held).max(self.layers.last_odd_row())
    }

    /// The first row from `row` on that the target stores.
    fn next_stored_row(&mut self, row: u32) -> Result<Option<u32>> {
        let Some((pair, rows)) = self
            .pair
            .and_then(|it| Some((it, self.old_rows.get_mut(&it.old)?)))
        else {
            return Ok(None);
        };
        for segment in pair.rows.kept().filter(|segment| segment.new_end() > row) {
            let first = segment.old + row.saturating_sub(segment.new);
            if let Some(old) = rows
                .first_from(first)?
                .filter(|&old| old < segment.old_end())
            {
                return Ok(Some(old - segment.old + segment.new));
            }
        }
        Ok(None)
    }

    fn stored_row(&mut self, sheet: usize, row: u32) -> Result<Option<Rc<StoredRow>>> {
        self.old_rows
            .get_mut(&sheet)
            .map_or(Ok(None), |rows| rows.get(row))
    }

    fn old_row(&mut self, row: u32) -> Result<Option<Rc<StoredRow>>> {
        match self
            .pair
            .and_then(|pair| Some((pair.old, pair.rows.backward(row)?)))
        {
            Some((sheet, old)) => self.stored_row(sheet, old),
            None => Ok(None),
        }
    }

    /// The target's other rows from which blocks and sorted lists bring cells into a row.
    fn further_rows(&mut self, row: u32) -> Result<Vec<(usize, Rc<StoredRow>)>> {
        let mut found = Vec::new();
        for index in 0..self.rearranged.len() {
            let at = CellRef::new(row, self.rearranged[index].first.col);
            let from = self.alignment.backward((self.tab.index, at));
            if let Some((sheet, from)) = from.filter(|_| self.rearranged[index].contains(at)) {
                found.extend(
                    self.stored_row(sheet, from.row)?
                        .map(|stored| (sheet, stored)),
                );
            }
        }
        Ok(found)
    }

    /// The stored cells that land in a row, by their new columns.
    fn old_cells<'r>(
        &mut self,
        row: u32,
        from: &[(usize, u32, Raw<'r>)],
    ) -> Vec<(u32, OldCell<'r>)> {
        let mut cells = Vec::new();
        for &(sheet, number, stored) in from {
            let has_shared = stored.inner.contains("ref=");
            for (col, raw) in stored.cells() {
                let place = (sheet, CellRef::new(number, col));
                if has_shared
                    && let Some(range) = raw.child("f").and_then(|it| it.number::<Range>("ref"))
                {
                    self.shared_until = self.shared_until.max(range.last.row + 1);
                }
                let to = self.alignment.forward(place);
                if let Some((_, at)) = to.filter(|to| to.0 == self.tab.index && to.1.row == row) {
                    cells.push((at.col, OldCell { place, raw }));
                }
            }
        }
        cells.sort_by_key(|(col, _)| *col);
        cells
    }

    fn row(
        &mut self,
        row: u32,
        old: Option<&StoredRow>,
        output: &mut Output,
        out: &mut String,
    ) -> Result<()> {
        let raw = old.map(StoredRow::raw);
        let layer = self
            .layers
            .of_row(row, raw.is_some_and(|it| it.is_on("customFormat")));
        let further = self.further_rows(row)?;
        let own = self
            .tab
            .old
            .zip(old)
            .zip(raw)
            .map(|((sheet, old), raw)| (sheet, old.number, raw));
        let further = further
            .iter()
            .map(|(sheet, it)| (*sheet, it.number, it.raw()));
        let old_cells = self.old_cells(row, &Vec::from_iter(own.into_iter().chain(further)));

        let content = self.sheet.cells.row(row);
        let mut columns: Vec<u32> = old_cells.iter().map(|(col, _)| *col).collect();
        columns.extend(
            content
                .iter()
                .flat_map(|it| it.cells())
                .map(|cell| cell.at.col),
        );
        columns.extend(layer.odd_spans.iter().cloned().flatten());
        columns.sort();
        columns.dedup();
        let state = state_of(self.sheet, Axis::Row, row);
        if old.is_none()
            && columns.is_empty()
            && layer.format.is_none()
            && state == LineState::default()
        {
            return Ok(());
        }
        self.start_row(row, old.map(|it| it.number).zip(raw), &layer, output, out)?;

        let band = self.sheet.formats.band(row);
        let mut old_cells = old_cells.into_iter().peekable();
        for col in columns {
            let old = std::iter::from_fn(|| old_cells.next_if(|it| it.0 == col)).last();
            let old = old.map(|(_, cell)| cell);
            let look = self.sheet.formats.in_band(band, col);
            let style = self
                .styles
                .get(look, old.and_then(|it| it.raw.number("s")), output)?;
            out.extend(["<", &self.cells.prefix, "c r=\""]);
            CellRef::new(row, col).write(out);
            if style > 0 {
                out.extend(["\" s=\"", itoa::Buffer::new().format(style)]);
            }
            out.push('"');
            match content.and_then(|it| it.get(col)) {
                Some(cell) => self.cells.content(cell, old, output, out)?,
                None => *out += "/>",
            }
        }
        out.extend(["</", &self.cells.prefix, "row>"]);
        Ok(())
    }

    fn start_row(
        &mut self,
        row: u32,
        old: Option<(u32, Raw)>,
        layer: &RowLayer,
        output: &mut Output,
        out: &mut String,
    ) -> Result<()> {
        out.extend([
            "<",
            &self.cells.prefix,
            "row r=\"",
            itoa::Buffer::new().format(row + 1),
            "\"",
        ]);
        let raw = old.map(|(_, raw)| raw).unwrap_or_default();
        if let Some(look) = layer.format {
            let style = self.styles.get(look, raw.number("s"), output)?;
            *out += &format!(" s=\"{style}\" customFormat=\"1\"");
        }
        let state = state_of(self.sheet, Axis::Row, row);
        let before = self.tab.old.zip(old).map(|(sheet, (number, _))| {
            state_of(&self.plan.target.snapshot.sheets[sheet], Axis::Row, number)
        });
        let mut replaced = vec!["r", "spans", "s", "customFormat"];
        if before != Some(state) {
            replaced.extend(["hidden", "outlineLevel"]);
            if state.hidden {
                *out += " hidden=\"1\"";
            }
            if state.level > 0 {
                *out += &format!(" outlineLevel=\"{}\"", state.level);
            }
            if before.and_then(|it| it.size) != state.size || raw.number("ht") == Some(0.0) {
                replaced.extend(["ht", "customHeight"]);
                out.extend(
                    state
                        .size
                        .map(|it| format!(" ht=\"{}\" customHeight=\"1\"", spelled(it))),
                );
            }
        }
        raw.push_attributes_except(&replaced, out);
        out.push('>');
        Ok(())
    }
}
