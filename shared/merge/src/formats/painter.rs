//! Works out the merged format of each rectangle that they restyled.

use super::facets::{blend, differing_names, told};
use crate::layout::{Kinship, SheetLayout};
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::{Output, Places};
use std::collections::BTreeMap;
use std::sync::Arc;
use xldiff_diff::{Category, Change, FormatOrigin, Operation, Place, format_run};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Format, FormatId, Snapshot, TextRun};

pub(super) struct Painter<'a> {
    pub output: &'a Output<'a>,
    pub sheet: &'a SheetLayout,
    /// Rectangles of the result, with their new formats.
    pub painted: Vec<(Range, Format)>,
    pub fonts: Vec<(CellRef, Arc<[TextRun]>)>,
}

/// The format at a place, and how many more rows and columns surely share it.
fn format_at(snapshot: &Snapshot, place: Option<Place>) -> (&Format, CellRef) {
    let Some((sheet, at)) = place else {
        return (snapshot.format(FormatId::DEFAULT), Range::SHEET.last);
    };
    let (id, last) = format_run(&snapshot.sheets[sheet].formats, at);
    (
        snapshot.format(id),
        CellRef::new(last.row - at.row, last.col - at.col),
    )
}

impl Painter<'_> {
    /// Paints what one change did, and gives the ranges of the result that it altered.
    pub fn paint(&mut self, change: &Change, ledger: &mut Ledger<'_>) -> Vec<Range> {
        let by_content = match &change.operation {
            Operation::SetFormats(edit) => {
                edit.origin == FormatOrigin::Person && self.output.is_rearranged(self.sheet)
            }
            operation => matches!(operation, Operation::SortLines { .. }),
        };
        let whole = [Range::SHEET];
        let ranges = Some(change.operation.ranges())
            .filter(|it| !it.is_empty())
            .unwrap_or(&whole);
        let start = self.painted.len();
        let mut clashes: BTreeMap<[String; 3], Vec<(Range, Format, Format)>> = BTreeMap::new();
        for (places, range) in ranges
            .iter()
            .flat_map(|&range| self.rectangles(range, by_content))
            .collect::<Vec<_>>()
        {
            // New lines bring their own formats.
            if places.ours.is_none()
                && self
                    .sheet
                    .ours
                    .as_ref()
                    .is_some_and(|pair| pair.slot_backward(places.output.1).is_none())
            {
                continue;
            }
            if ledger.is_unmoved(places.output.0, range) {
                continue;
            }
            let sides = self.output.sides;
            let all = [
                (sides.base, places.base),
                (sides.ours.snapshot, places.ours),
                (sides.theirs.snapshot, Some(places.theirs)),
            ];
            let all @ [base, ours, theirs] =
                all.map(|(snapshot, place)| format_at(snapshot, place).0);
            let [keeping_ours, keeping_theirs] = [ours, theirs].map(|winner| blend(all, winner));
            let has_new_fonts = self.take_fonts(places, range);
            if self.sheet.tab.kinship == Kinship::TakeTheirs {
                self.painted
                    .extend((theirs != ours).then(|| (range, theirs.clone())));
            } else if keeping_ours != keeping_theirs {
                let versions = [
                    told(base, &keeping_theirs),
                    told(&keeping_ours, &keeping_theirs),
                    told(&keeping_theirs, &keeping_ours),
                ];
                clashes
                    .entry(versions)
                    .or_default()
                    .push((range, keeping_ours, keeping_theirs));
            } else if keeping_ours != *ours
                || has_new_fonts
                || (by_content && places.ours.map(|it| it.1) != Some(places.output.1))
            {
                self.painted.push((range, keeping_ours));
            }
        }
        for (versions, rectangles) in clashes {
            let around = rectangles.iter().map(|it| it.0).reduce(Range::union);
            let key = format!(
                "format {versions:?} at {:?} on {:?}",
                change.place(),
                change.sheet_name()
            );
            let [base, ours, theirs] = versions.map(Some);
            let spot = Spot::Output(self.sheet.handle.new.unwrap_or_default(), around);
            let (_, our_look, their_look) = &rectangles[0];
            let reason = format!("both changed its {}", differing_names(our_look, their_look));
            let takes_theirs = ledger.takes_theirs(
                Clash::new(Category::Format, key, spot, reason).between(base, ours, theirs),
            );
            self.painted.extend(
                rectangles
                    .into_iter()
                    .map(|(range, ours, theirs)| (range, if takes_theirs { theirs } else { ours })),
            );
        }
        self.painted[start..]
            .iter()
            .map(|&(range, _)| range)
            .collect()
    }

    /// Takes the fonts that they changed within the text of these cells. True if there are any.
    fn take_fonts(&mut self, places: Places, range: Range) -> bool {
        let sides = self.output.sides;
        let fonts = |snapshot: &'_ Snapshot, place: Option<Place>| {
            place
                .map(|(sheet, at)| snapshot.sheets[sheet].rich_text.at(at).to_vec())
                .unwrap_or_default()
        };
        let theirs = fonts(sides.theirs.snapshot, Some(places.theirs));
        let is_taken = range.cell_count() == 1
            && theirs != fonts(sides.base, places.base)
            && fonts(sides.ours.snapshot, places.ours) == fonts(sides.base, places.base)
            && !places
                .ours
                .is_some_and(|place| sides.ours.edited.contains(&place));
        self.fonts
            .extend(is_taken.then(|| (places.output.1, theirs.into())));
        is_taken
    }

    /// Cuts one of their ranges into rectangles in each of which all three workbooks have one format.
    /// Each comes with the places of its first cell, and with its range in the result.
    fn rectangles(&self, range: Range, by_content: bool) -> Vec<(Places, Range)> {
        let (sides, mut found) = (self.output.sides, Vec::new());
        let Some(pair) = &self.sheet.theirs else {
            return found;
        };
        let own = &sides.theirs.snapshot.sheets[pair.old];
        let content = own.cells.extent().filter(|_| by_content);
        let has_fonts = |base: Option<Place>| {
            !own.rich_text.is_empty()
                || base.is_some_and(|(sheet, _)| !sides.base.sheets[sheet].rich_text.is_empty())
        };
        let mut row = range.first.row;
        while row <= range.last.row {
            let (mut col, mut rows, start) = (range.first.col, range.last.row - row, found.len());
            while col <= range.last.col {
                let at = CellRef::new(row, col);
                let is_single = content.is_some_and(|it| it.contains(at));
                let places = if is_single {
                    self.output.locate(self.sheet, (pair.old, at))
                } else {
                    self.output.locate_slot(self.sheet, (pair.old, at))
                };
                let mut room = CellRef::new(rows, range.last.col - col);
                let mut limit = |other: CellRef| {
                    room = CellRef::new(room.row.min(other.row), room.col.min(other.col))
                };
                let steady = |pair: &xldiff_diff::SheetPair, at: CellRef, is_forward| {
                    CellRef::new(
                        pair.rows.run_from(at.row, is_forward),
                        pair.columns.run_from(at.col, is_forward),
                    )
                };
                limit(steady(pair, at, true));
                limit(format_at(sides.theirs.snapshot, Some((pair.old, at))).1);
                sides
                    .theirs
                    .diff
                    .alignment
                    .of_new(pair.old)
                    .into_iter()
                    .for_each(|it| limit(steady(it, at, false)));
                if let Some(places) = places {
                    limit(format_at(sides.base, places.base).1);
                    limit(format_at(sides.ours.snapshot, places.ours).1);
                    self.sheet
                        .ours
                        .iter()
                        .for_each(|it| limit(steady(it, places.output.1, false)));
                }
                let is_text = own
                    .cells
                    .get(at)
                    .is_some_and(|cell| cell.value.text().is_some());
                if is_single || (is_text && has_fonts(places.and_then(|it| it.base))) {
                    room = CellRef::default();
                } else if let Some(content) =
                    content.filter(|it| row <= it.last.row && col <= it.last.col)
                {
                    let axis = if row < content.first.row {
                        Axis::Row
                    } else {
                        Axis::Column
                    };
                    limit(CellRef::on(
                        axis,
                        content.first.line(axis) - at.line(axis) - 1,
                        u32::MAX,
                    ));
                }
                found.extend(places.map(|it| {
                    (
                        it,
                        Range::new(
                            it.output.1,
                            CellRef::new(it.output.1.row, it.output.1.col + room.col),
                        ),
                    )
                }));
                (col, rows) = (col + room.col + 1, rows.min(room.row));
            }
            found[start..]
                .iter_mut()
                .for_each(|(_, range)| range.last.row += rows);
            row += rows + 1;
        }
        found
    }
}
