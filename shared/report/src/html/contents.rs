//! The cells of an edit in words, line by line: for print, and for searching what no grid holds.

use std::collections::BTreeMap;

use serde::Serialize;
use xldiff_diff::{Action, Category, Change, Edit};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_layout::Captions;
use xldiff_snapshot::Snapshot;

use super::grid::Grid;
use crate::wording::{self, shortened};

/// Of a whole report, in bytes.
const ROOM: usize = 16 << 20;
/// In characters.
const LONGEST: usize = 1000;

#[derive(Default, Serialize)]
pub(super) struct Contents {
    /// Each row or column that came or went, with all that it holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<String>,
    /// Of other edits, the rows that the grid left out: each with its texts, and its changed cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    /// There was no room for so many more lines.
    #[serde(skip_serializing_if = "is_zero")]
    lines_cut: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub(super) struct ContentWriter<'a> {
    versions: [Captions<'a>; 2],
    room: usize,
}

impl<'a> ContentWriter<'a> {
    pub fn new(snapshots: [&'a Snapshot; 2]) -> Self {
        Self {
            versions: snapshots.map(Captions::new),
            room: ROOM,
        }
    }

    pub fn of(&mut self, edit: &Edit<'_>, grid: Option<&Grid>) -> Contents {
        let (action, category) = (edit.first.action(), edit.first.category());
        let side = usize::from(action != Action::Removed);
        let Some(sheet) = edit
            .first
            .operation
            .sheet()
            .and_then(|it| [it.old, it.new][side])
        else {
            return Contents::default();
        };
        let came_or_went =
            matches!(action, Action::Added | Action::Removed) && !category.is_content();
        let axis = if category == Category::Column {
            Axis::Column
        } else {
            Axis::Row
        };
        let is_left_out = |at: &CellRef| {
            let row = Range::from(*at).with_span(Axis::Column, (0, Axis::Column.size() - 1));
            grid.is_none_or(|grid| grid.area(1, row).is_none())
        };
        let changes = match came_or_went {
            true => wording::carried(edit),
            false if category.is_content() => edit.changes().collect(),
            false => Vec::new(),
        };
        let mut by_line: BTreeMap<u32, Vec<CellRef>> = BTreeMap::new();
        let cells = changes.into_iter().filter_map(Change::cell);
        for at in cells.filter(|at| came_or_went || is_left_out(at)) {
            by_line.entry(at.line(axis)).or_default().push(at);
        }
        let mut contents = Contents::default();
        for (line, mut cells) in by_line {
            if self.room == 0 {
                contents.lines_cut += 1;
                continue;
            }
            let list = if came_or_went {
                &mut contents.lines
            } else {
                &mut contents.left_out
            };
            let row = self.versions[side]
                .snapshot
                .sheets
                .get(sheet)
                .and_then(|it| it.cells.row(line));
            let texts = row
                .into_iter()
                .filter(|_| !came_or_went)
                .flat_map(|row| row.cells());
            cells.extend(texts.filter(|it| it.value.text().is_some()).map(|it| it.at));
            cells.sort_unstable();
            cells.dedup();
            let text = self.spelled(side, sheet, &cells);
            self.room = self.room.saturating_sub(text.len());
            list.push(text);
        }
        contents
    }

    /// `A31 Freight · D31 =D$27*$C31 → 1,430 · E31 1,447`. A filled formula is given once.
    fn spelled(&self, side: usize, sheet: usize, places: &[CellRef]) -> String {
        let captions = &self.versions[side];
        let mut latest = None;
        let one = |&at: &CellRef| {
            let cells = &captions.snapshot.sheets.get(sheet)?.cells;
            let id = cells.get(at)?.formula;
            let formula = id
                .filter(|_| latest != id)
                .map(|id| cells.formula(id).text(at));
            latest = id;
            let parts = formula.into_iter().chain(captions.value(sheet, at));
            let text = Vec::from_iter(parts).join(" → ");
            Some(format!("{at} {}", shortened(&text, LONGEST)))
        };
        Vec::from_iter(places.iter().filter_map(one)).join(" · ")
    }
}
