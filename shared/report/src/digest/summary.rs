//! Many edits of one kind, in a line or two.

use std::collections::BTreeMap;

use xldiff_diff::{Action, Category, CellEdit, Change, Edit, Flag, Operation};
use xldiff_formula::Range;

use crate::digits::grouped;
use crate::wording::{self, counted, listed};

/// A summary names this many places, names or labels.
const MAX_EXAMPLES: usize = 4;

/// At least two edits of one sheet and one category, or of its cells.
pub(crate) struct Summary<'a> {
    pub edits: Vec<&'a Edit<'a>>,
}

impl<'a> Summary<'a> {
    fn changes(&self) -> impl Iterator<Item = &'a Change> {
        self.edits.iter().flat_map(|edit| edit.changes())
    }

    fn is_of_cells(&self) -> bool {
        self.edits[0].first.category().is_content()
    }

    /// `F4:K120`, or `format`
    pub fn subject(&self) -> String {
        let around = self
            .edits
            .iter()
            .filter_map(|edit| edit.place())
            .reduce(Range::union);
        match around.filter(|_| self.is_of_cells()) {
            Some(range) => range.to_string(),
            None => wording::noun(self.edits[0].first.category()),
        }
    }

    /// `690 numbers changed, by −3% to +12%; 4 cells cleared`
    pub fn text(&self) -> String {
        match self.is_of_cells() {
            true => of_cells(
                self.changes()
                    .filter_map(|change| change.operation.cell_edit()),
            ),
            false => self.of_others(),
        }
    }

    /// The labels of its rows, and how much it feeds.
    pub fn context(&self) -> Option<String> {
        let mut labels = Vec::new();
        for label in self.changes().filter_map(|change| change.labels.row()) {
            if labels.len() <= MAX_EXAMPLES && !labels.contains(&label) {
                labels.push(label);
            }
        }
        if let Some(last) = labels.get_mut(MAX_EXAMPLES) {
            *last = "…";
        }
        let fed = self
            .edits
            .iter()
            .filter_map(|edit| Some(edit.first.impact.as_ref()?.cells))
            .max();
        let rows = (!labels.is_empty()).then(|| format!("in the rows of {}", labels.join(", ")));
        let feeds = fed
            .filter(|&cells| cells > 0)
            .map(|cells| format!("feeds at least {}", counted(cells, "cell")));
        rows.into_iter()
            .chain(feeds)
            .reduce(|rows, feeds| format!("{rows}; {feeds}"))
    }

    /// Each flag once, with the edits that have it.
    pub fn warnings(&self) -> Vec<String> {
        let mut flagged: BTreeMap<Flag, Vec<&Edit<'_>>> = BTreeMap::new();
        for edit in &self.edits {
            wording::risks(edit).for_each(|flag| flagged.entry(flag).or_default().push(edit));
        }
        let line = |(flag, edits): (Flag, Vec<&Edit<'_>>)| {
            let names = Vec::from_iter(edits.iter().map(|edit| short_name(edit)));
            format!(
                "{}: {}",
                wording::warning(flag, edits[0]),
                listed(&names, MAX_EXAMPLES)
            )
        };
        flagged.into_iter().map(line).collect()
    }

    /// `12 added: "A", "B", and 10 more; 2 removed: …`
    fn of_others(&self) -> String {
        let mut by_action: BTreeMap<Action, Vec<String>> = BTreeMap::new();
        for edit in &self.edits {
            by_action
                .entry(edit.first.action())
                .or_default()
                .push(short_name(edit));
        }
        let clauses = by_action.into_iter().map(|(action, mut names)| {
            let count = grouped(names.len());
            names.dedup();
            let verb = match action {
                Action::Modified => "changed",
                Action::Reordered => "sorted",
                action => action.name(),
            };
            format!("{count} {verb}: {}", listed(&names, MAX_EXAMPLES))
        });
        let text = Vec::from_iter(clauses).join("; ");
        let is_format = |change: &&Change| matches!(change.operation, Operation::SetFormats(_));
        let mut facets = Vec::from_iter(
            self.changes()
                .filter(is_format)
                .flat_map(|it| it.operation.fields())
                .map(|it| it.field.as_str()),
        );
        facets.sort_unstable();
        facets.dedup();
        if facets.is_empty() {
            text
        } else {
            format!("{text} ({})", listed(&facets, MAX_EXAMPLES + 1))
        }
    }
}

/// Its name, or else its place.
fn short_name(edit: &Edit<'_>) -> String {
    let operation = &edit.first.operation;
    let sheet = edit
        .first
        .sheet_name()
        .filter(|_| operation.category() == Category::Sheet && operation.object_edit().is_none());
    let name = operation.name().or(sheet.map(Into::into));
    let name = name.map(|name| format!("\"{}\"", wording::shortened(&name, 40)));
    name.or(edit.place().map(wording::range_name))
        .unwrap_or_else(|| wording::subject(edit))
}

/// In the order in which a summary gives them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CellChange {
    FormulaChanged,
    FormulaToValue,
    ValueToFormula,
    FormulaAdded,
    FormulaCleared,
    NumberChanged,
    ValueChanged,
    ValueAdded,
    ValueCleared,
}

fn of_cells<'a>(edits: impl Iterator<Item = &'a CellEdit>) -> String {
    let mut counts: BTreeMap<CellChange, usize> = BTreeMap::new();
    let (mut lowest, mut highest, mut from_zero) = (f64::INFINITY, f64::NEG_INFINITY, 0);
    for CellEdit { old, new, .. } in edits {
        let numbers = [old, new].map(|side| match side.as_ref()?.value() {
            xldiff_snapshot::Value::Number(number) => Some(number.to_f64()),
            _ => None,
        });
        let kind = match (
            [old, new].map(|side| Some(side.as_ref()?.is_formula())),
            numbers,
        ) {
            (_, [Some(old), Some(new)]) => {
                if old == 0.0 {
                    from_zero += 1;
                } else {
                    let step = (new - old) / old.abs();
                    (lowest, highest) = (lowest.min(step), highest.max(step));
                }
                CellChange::NumberChanged
            }
            ([Some(true), Some(true)], _) => CellChange::FormulaChanged,
            ([Some(true), Some(false)], _) => CellChange::FormulaToValue,
            ([Some(false), Some(true)], _) => CellChange::ValueToFormula,
            ([None, Some(true)], _) => CellChange::FormulaAdded,
            ([Some(true), None], _) => CellChange::FormulaCleared,
            ([None, _], _) => CellChange::ValueAdded,
            ([_, None], _) => CellChange::ValueCleared,
            _ => CellChange::ValueChanged,
        };
        *counts.entry(kind).or_default() += 1;
    }
    let clause = |(kind, count): (CellChange, usize)| {
        let (noun, verb) = match kind {
            CellChange::FormulaChanged => ("formula", "changed"),
            CellChange::FormulaToValue => ("formula", "replaced by a value"),
            CellChange::ValueToFormula => ("value", "replaced by a formula"),
            CellChange::FormulaAdded => ("formula", "added"),
            CellChange::FormulaCleared => ("formula", "cleared"),
            CellChange::NumberChanged => ("number", "changed"),
            CellChange::ValueChanged => ("value", "changed"),
            CellChange::ValueAdded => ("value", "added"),
            CellChange::ValueCleared => ("value", "cleared"),
        };
        let mut clause = format!("{} {verb}", counted(count, noun));
        if kind == CellChange::NumberChanged {
            clause.extend(
                (lowest <= highest).then(|| match [lowest, highest].map(percent) {
                    // A part of a number near zero says nothing.
                    _ if lowest.abs().max(highest.abs()) > LARGEST_TELLING_PART => {
                        ", some to many times their size".to_owned()
                    }
                    [lowest, highest] if lowest == highest => format!(", by {lowest}"),
                    [lowest, highest] => format!(", by {lowest} to {highest}"),
                }),
            );
            clause.extend(
                (from_zero > 0).then(|| format!(", {} of them from 0", grouped(from_zero))),
            );
        }
        clause
    };
    Vec::from_iter(counts.into_iter().map(clause)).join("; ")
}

const LARGEST_TELLING_PART: f64 = 10.0;

/// Gives a part with its sign, and two significant digits if it is small.
fn percent(part: f64) -> String {
    let (sign, size) = (if part < 0.0 { '−' } else { '+' }, 100.0 * part.abs());
    match size {
        ..0.01 => format!("{sign}0.01% or less"),
        ..1.0 => format!("{sign}{size:.2}%"),
        ..10.0 => format!("{sign}{size:.1}%"),
        _ => format!("{sign}{}%", grouped(size.round() as usize)),
    }
}
