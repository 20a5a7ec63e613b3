//! Collects cells as a reader meets them.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use xldiff_formula::{CellRef, Formula, Range};

use super::{Cells, FILLED, Fill, FormulaId, HARDCODED, Packed, TextId, Texts};
use crate::Value;

/// Cells may come in any order. Of two at one address, the later counts.
#[derive(Default)]
pub struct CellsBuilder {
    cells: Cells,
    formulas: IndexSet<Formula, foldhash::fast::RandomState>,
    last: Option<CellRef>,
    disordered: bool,
}

impl CellsBuilder {
    pub fn new(shared: Arc<Texts>) -> Self {
        let mut builder = Self::default();
        builder.cells.shared = shared;
        builder
    }

    /// One of the workbook's shared strings, if it has that many.
    #[inline]
    pub fn shared_text(&self, index: usize) -> Option<TextId> {
        (index < self.cells.shared.len()).then_some(TextId(index as u32))
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> TextId {
        self.cells.own.push(text);
        TextId((self.cells.shared.len() + self.cells.own.len() - 1) as u32)
    }

    pub fn formula(&mut self, formula: Formula) -> FormulaId {
        FormulaId(self.formulas.insert_full(formula).0 as u32)
    }

    #[inline]
    pub fn known_formula(&self, id: FormulaId) -> &Formula {
        &self.formulas[id.index()]
    }

    /// `at` must be on the sheet. A cell with neither value nor formula is left out.
    #[inline(always)]
    pub fn push(&mut self, at: CellRef, value: Value<TextId>, formula: Option<FormulaId>) {
        if formula.is_none() && value == Value::Empty {
            return;
        }
        self.disordered |= self.last >= Some(at);
        let source = formula.map_or(HARDCODED, |id| id.0);
        self.append(at, Packed::new(at.col, value, source));
    }

    /// Gives all the digits of the number that was just put in `at`.
    #[inline]
    pub fn keep_digits(&mut self, at: CellRef, exact: f64) {
        if let Some(packed) = self
            .cells
            .packed
            .last_mut()
            .filter(|_| self.last == Some(at))
        {
            self.cells.has_more_digits |= packed.keep_digits(exact);
        }
    }

    #[inline]
    fn append(&mut self, at: CellRef, packed: Packed) {
        if self.last.is_none_or(|last| last.row != at.row) {
            self.cells.rows.push((at.row, self.cells.packed.len()));
        }
        self.last = Some(at);
        self.cells.packed.push(packed);
    }

    /// Says that the formula in the range's first cell fills all of it.
    pub fn fill(&mut self, fill: Fill) {
        self.cells.fills.push(fill);
    }

    pub fn finish(mut self) -> Cells {
        if self.disordered {
            self.sort();
        }
        let mut cells = self.cells;
        cells.formulas = self.formulas.into_iter().collect();
        let mut fills = std::mem::take(&mut cells.fills);
        fills.retain(|fill| {
            cells
                .get(fill.range.first)
                .is_some_and(|cell| cell.formula.is_some())
        });
        fills.sort_by_key(|fill| fill.range.first);
        fills.dedup_by_key(|fill| fill.range.first);
        cells.fills = fills;
        cells.mark_filled();
        cells.has_more_digits =
            cells.has_more_digits && cells.packed.iter().any(|it| it.has_more_digits());
        cells
    }

    fn sort(&mut self) {
        let addresses = self.cells.iter().map(|cell| cell.at);
        let mut all: Vec<_> = addresses.zip(self.cells.packed.iter().copied()).collect();
        all.reverse();
        all.sort_by_key(|&(at, _)| at);
        all.dedup_by_key(|&mut (at, _)| at);
        self.cells.rows.clear();
        self.cells.packed.clear();
        self.last = None;
        for (at, packed) in all {
            self.append(at, packed);
        }
    }
}

impl Cells {
    /// Replaces stored results. They are in order, and a typed value stays whatever they say.
    pub fn set_results(&mut self, results: Vec<(CellRef, Value<&str>)>) {
        if results.is_empty() {
            return;
        }
        let mut builder = CellsBuilder::new(Arc::clone(&self.shared));
        builder.cells.own = std::mem::take(&mut self.own);
        builder.cells.fills = std::mem::take(&mut self.fills);
        builder.cells.has_more_digits = self.has_more_digits;
        builder.formulas = self.formulas.drain(..).collect();
        let put = |builder: &mut CellsBuilder, at, value: Value<&str>, source| {
            let value = value.map(|text| builder.text(text));
            builder.push(at, value, (source < FILLED).then_some(FormulaId(source)));
        };
        let mut results = results.into_iter().peekable();
        for row in self.rows() {
            for &packed in row.packed {
                let at = CellRef::new(row.number, packed.col.into());
                while let Some((earlier, result)) = results.next_if(|it| it.0 < at) {
                    put(&mut builder, earlier, result, FILLED);
                }
                match results
                    .next_if(|it| it.0 == at)
                    .filter(|_| packed.source != HARDCODED)
                {
                    Some((_, result)) => put(&mut builder, at, result, packed.source),
                    None => builder.append(at, packed),
                }
            }
        }
        results.for_each(|(at, result)| put(&mut builder, at, result, FILLED));
        *self = builder.finish();
    }

    /// Gives the spill that starts in the range's first cell that range. Its results must have been dropped.
    pub fn resize_spill(&mut self, range: Range) {
        if let Ok(index) = self
            .fills
            .binary_search_by_key(&range.first, |it| it.range.first)
        {
            self.fills[index].range = range;
        }
    }

    /// One sweep down the sheet, so that the cost does not follow the size of the ranges.
    fn mark_filled(&mut self) {
        let wide = self.fills.iter().filter(|fill| fill.range.cell_count() > 1);
        let mut coming = wide.map(|fill| fill.range).peekable();
        if coming.peek().is_none() {
            return;
        }
        let mut open = BTreeMap::new();
        for (index, &(row, start)) in self.rows.iter().enumerate() {
            while let Some(range) = coming.next_if(|range| range.first.row <= row) {
                open.extract_if(range.first.col..=range.last.col, |_, _| true)
                    .for_each(drop);
                open.insert(range.first.col, range);
            }
            let end = self
                .rows
                .get(index + 1)
                .map_or(self.packed.len(), |next| next.1);
            for packed in &mut self.packed[start..end] {
                let at = CellRef::new(row, packed.col.into());
                let nearest = open.range(..=at.col).next_back();
                if packed.source == HARDCODED && nearest.is_some_and(|(_, r)| r.contains(at)) {
                    packed.source = FILLED;
                }
            }
        }
    }

    /// Forgets what formulas gave, for results that were not the workbook's own.
    pub fn without_results(&self) -> Cells {
        let mut builder = CellsBuilder::default();
        for (cell, packed) in self.iter().zip(&self.packed) {
            match packed.source {
                FILLED => {}
                HARDCODED => builder.append(cell.at, *packed),
                source => builder.append(cell.at, Packed::new(cell.at.col, Value::Empty, source)),
            }
        }
        Cells {
            rows: builder.cells.rows,
            packed: builder.cells.packed,
            shared: Arc::clone(&self.shared),
            own: self.own.clone(),
            formulas: self.formulas.clone(),
            fills: self.fills.clone(),
            has_more_digits: self.has_more_digits,
        }
    }
}
