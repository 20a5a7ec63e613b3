//! Carries the old cells to their new places, and sets the edited ones.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xldiff_formula::{CellRef, Formula};
use xldiff_snapshot::{
    Cells, CellsBuilder, Fill, FormulaId, RichText, Snapshot, TextRun, TextRuns, Value,
};

use super::layout::Layout;
use super::rewrite::Rewriter;
use crate::model::{CellEdit, Content, Operation, Place};

pub(super) struct SheetCells {
    pub cells: Cells,
    pub rich_text: RichText,
}

#[derive(Default)]
struct Draft<'a> {
    cells: CellsBuilder,
    fonts: Vec<(CellRef, TextRuns)>,
    /// The new contents that are still to be pushed. Cells that come in order need no sorting.
    edited: BTreeMap<CellRef, &'a Content>,
}

impl Draft<'_> {
    /// Without `end`, all of them.
    fn push_edited_before(&mut self, end: Option<CellRef>) {
        while let Some(next) = self.edited.first_entry()
            && end.is_none_or(|end| *next.key() < end)
        {
            let (at, new) = next.remove_entry();
            let formula = new
                .formula()
                .map(|text| self.cells.formula(Formula::parse(text, at)));
            self.push(at, new.value(), formula, new.fill(), new.fonts());
        }
    }

    fn push(
        &mut self,
        at: CellRef,
        value: Value<&str>,
        formula: Option<FormulaId>,
        fill: Option<Fill>,
        fonts: &[TextRun],
    ) {
        let value = value.map(|text| self.cells.text(text));
        self.cells.push(at, value, formula);
        fill.into_iter().for_each(|fill| self.cells.fill(fill));
        self.fonts
            .extend((!fonts.is_empty()).then(|| (at, fonts.into())));
    }
}

/// For each new tab.
pub(super) fn of_all_sheets(
    old: &Snapshot,
    layout: &Layout<'_>,
    rewriter: &Rewriter<'_>,
) -> Vec<SheetCells> {
    let mut edits: Vec<(usize, &CellEdit)> = Vec::new();
    for (index, tab) in layout.tabs.iter().enumerate() {
        edits.extend(
            tab.operations
                .iter()
                .filter_map(|operation| match operation {
                    Operation::SetCell(edit) => Some((index, edit)),
                    _ => None,
                }),
        );
    }
    let replaced = edits.iter().filter(|(_, edit)| edit.old.is_some());
    let replaced: HashSet<Place> = replaced.filter_map(|(_, edit)| edit.from).collect();

    let mut drafts: Vec<Draft<'_>> = layout.tabs.iter().map(|_| Draft::default()).collect();
    let mut taken: HashSet<Place> = HashSet::default();
    for (index, edit) in edits {
        if let (Some(at), Some(new)) = (edit.to, &edit.new) {
            drafts[index].edited.insert(at, new);
            taken.insert((index, at));
        }
    }
    for (index, sheet) in old.sheets.iter().enumerate() {
        // The results of an array go with its formula.
        let fills = sheet.cells.fills().iter();
        let dropped =
            Vec::from_iter(fills.filter(|fill| replaced.contains(&(index, fill.range.first))));
        // A formula that stays as it is is looked at once, however many cells it fills.
        let mut spared = vec![None; sheet.cells.formulas().len()];
        for cell in sheet.cells.iter() {
            let from = (index, cell.at);
            let is_dropped = replaced.contains(&from)
                || (cell.is_filled && dropped.iter().any(|fill| fill.range.contains(cell.at)));
            let to = layout.alignment.forward(from);
            let Some(to) = to.filter(|to| !is_dropped && !taken.contains(to)) else {
                continue;
            };
            let draft = &mut drafts[to.0];
            draft.push_edited_before(Some(to.1));
            let formula = cell.formula.map(|id| {
                let formula = sheet.cells.formula(id);
                let same = spared[id.index()].get_or_insert_with(|| {
                    let is_spared = rewriter.spares(index, formula, cell.at);
                    is_spared.then(|| draft.cells.formula(formula.clone()))
                });
                same.unwrap_or_else(|| {
                    let text = rewriter.in_cell(&formula.text(cell.at)[1..], from, to);
                    draft.cells.formula(Formula::parse(&text, to.1))
                })
            });
            let fill = sheet.cells.fill_from(cell.at).and_then(|fill| {
                let range = match fill.range.cell_count() {
                    1 => to.1.into(),
                    _ => layout.alignment.range(index, fill.range)?.1,
                };
                Some(Fill { range, ..fill })
            });
            draft.push(to.1, cell.value, formula, fill, sheet.rich_text.at(cell.at));
            if sheet.cells.has_more_digits()
                && let Some(exact) = sheet.cells.all_digits(cell.at)
            {
                draft.cells.keep_digits(to.1, exact);
            }
        }
    }
    let finish = |mut draft: Draft<'_>| {
        draft.push_edited_before(None);
        SheetCells {
            cells: draft.cells.finish(),
            rich_text: RichText::new(draft.fonts),
        }
    };
    drafts.into_iter().map(finish).collect()
}
