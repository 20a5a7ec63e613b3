//! The `<cols>` of a sheet, and what rows and columns say of their size.

use xldiff_diff::LineMap;
use xldiff_formula::{Axis, MAX_COLUMNS};
use xldiff_package::xml::Element;
use xldiff_snapshot::{FormatId, LineState, Number, Sheet};

use crate::error::Result;

/// In characters. A `<col>` without a width has none in Excel.
const USUAL_WIDTH: &str = "9.140625";

/// The state of one line, without its place.
pub(super) fn state_of(sheet: &Sheet, axis: Axis, line: u32) -> LineState {
    let state = sheet.line(axis, line).copied().unwrap_or_default();
    LineState {
        first: 0,
        last: 0,
        ..state
    }
}

pub(super) fn spelled(number: Number) -> String {
    let mut text = String::new();
    number.write(&mut text);
    text
}

pub(super) struct Columns<'a> {
    /// The sheet that the frame comes from, and where its columns go.
    pub before: Option<(&'a Sheet, &'a LineMap)>,
    pub intended: &'a Sheet,
    pub looks: &'a [FormatId],
}

impl Columns<'_> {
    /// `style` gives the index of a look, and prefers the one that it is handed.
    pub fn write(
        &self,
        frame: &mut Element,
        mut style: impl FnMut(FormatId, Option<u32>) -> Result<u32>,
    ) -> Result<()> {
        let stored: Vec<Element> = frame
            .take("cols")
            .into_iter()
            .flat_map(|it| it.children)
            .collect();
        let mut by_column: Vec<Option<usize>> = vec![None; MAX_COLUMNS as usize];
        for (index, node) in stored.iter().enumerate().rev() {
            let first = node.number::<usize>("min").unwrap_or(0);
            let last = node.number("max").unwrap_or(first).min(by_column.len());
            let covered = by_column.get_mut(first.saturating_sub(1)..last);
            covered.unwrap_or_default().fill(Some(index));
        }
        let sizes = frame.child("sheetFormatPr");
        let usual_width = sizes
            .and_then(|it| it.attr("defaultColWidth"))
            .unwrap_or(USUAL_WIDTH);

        let describe = |col: u32| {
            let old = self.before.and_then(|(sheet, map)| {
                let old = map.backward(col)?;
                Some((by_column[old as usize]?, state_of(sheet, Axis::Column, old)))
            });
            let state = state_of(self.intended, Axis::Column, col);
            (old, state, self.looks[col as usize])
        };
        let all: Vec<_> = (0..MAX_COLUMNS).map(describe).collect();
        let (mut columns, mut done) = (Vec::new(), 0);
        for alike in all.chunk_by(|a, b| a == b) {
            let (old, state, look) = alike[0];
            let first = done + 1;
            done += alike.len();
            let mut node = old.map_or(Element::new("col"), |(index, _)| stored[index].clone());
            let index = style(look, node.number("style"))?;
            if old.is_none() && index == 0 && state == LineState::default() {
                continue;
            }
            node.set("min", first);
            node.set("max", done);
            node.set_or_unset("style", Some(index).filter(|&index| index > 0));
            set_state(&mut node, old.map(|(_, state)| state), state, usual_width);
            columns.push(node);
        }
        frame.set_list("cols", columns);
        Ok(())
    }
}

fn set_state(column: &mut Element, before: Option<LineState>, state: LineState, usual_width: &str) {
    if before == Some(state) {
        return;
    }
    let has_width = column
        .number::<f64>("width")
        .is_some_and(|width| width > 0.0);
    if !has_width || before.and_then(|it| it.size) != state.size {
        column.set("width", state.size.map_or(usual_width.to_owned(), spelled));
        column.set_or_unset("customWidth", state.size.map(|_| 1));
        column.unset("bestFit");
    }
    column.set_or_unset("hidden", state.hidden.then_some(1));
    column.set_or_unset("outlineLevel", Some(state.level).filter(|&level| level > 0));
}

/// Excel draws the buttons of an outline only as deep as the sheet says that it goes.
pub(super) fn set_outline_depth(frame: &mut Element, sheet: &Sheet) {
    const USUAL_HEIGHT: u32 = 15;
    for (axis, key) in [
        (Axis::Row, "outlineLevelRow"),
        (Axis::Column, "outlineLevelCol"),
    ] {
        let depth = sheet.lines(axis).iter().map(|state| state.level).max();
        let stated = frame.child("sheetFormatPr").and_then(|it| it.number(key));
        if depth.unwrap_or(0) > stated.unwrap_or(0) {
            let sizes = frame.ensure("sheetFormatPr");
            sizes.set_or_unset(key, depth);
            if sizes.attr("defaultRowHeight").is_none() {
                sizes.set("defaultRowHeight", USUAL_HEIGHT);
            }
        }
    }
}
