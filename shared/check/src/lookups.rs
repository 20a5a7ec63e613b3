//! The calls that look a value up in a list, and the keys that they search.

use std::collections::BTreeSet;

use xldiff_formula::{Area, Axis, Call, Expr, Range};
use xldiff_graph::Run;

use crate::audit::{Audit, Cells, direction};

pub(crate) struct Lookup {
    pub run: Run,
    /// The table, as the formula spells it.
    pub area: Area,
    /// The one column or row that is searched.
    pub keys: Cells,
    /// It takes the last key that is not greater, and so needs them in ascending order.
    pub is_approximate: bool,
}

/// Gives one lookup for each list of keys and way of searching it.
pub(crate) fn lookups(audit: &Audit<'_>) -> Vec<Lookup> {
    let mut seen = BTreeSet::new();
    let all = audit.trees().flat_map(|(run, tree)| {
        tree.calls()
            .into_iter()
            .filter_map(move |call| Lookup::of(audit, run, call))
    });
    // A range that moves as it is filled would make each row a list of its own.
    all.filter(|it| seen.insert((it.keys, it.is_approximate)))
        .take(MOST_LISTS)
        .collect()
}

const MOST_LISTS: usize = 300;

impl Lookup {
    fn of(audit: &Audit<'_>, run: Run, call: &Call<'_>) -> Option<Self> {
        let (sheet, area) = audit.area(run, call.arguments.get(1)?)?;
        let table: Range = area.placed_at(run.range.first).range();
        let (axis, mode) = match call.function.name {
            "VLOOKUP" => (Axis::Row, call.arguments.get(3)),
            "HLOOKUP" => (Axis::Column, call.arguments.get(3)),
            "MATCH" => (direction(table)?, call.arguments.get(2)),
            "LOOKUP" => (direction(table)?, None),
            "XLOOKUP" if call.arguments.len() <= 4 => (direction(table)?, Some(&Expr::Missing)),
            _ => return None,
        };
        let is_approximate = match mode {
            None | Some(Expr::Boolean(true) | Expr::Number(1.0)) => true,
            Some(Expr::Missing | Expr::Boolean(false) | Expr::Number(0.0)) => false,
            Some(_) => return None,
        };
        // `LOOKUP(9.9E+307,A:A)` finds the last number on purpose.
        let finds_last = is_approximate
            && matches!(
                call.arguments[0],
                Expr::Number(_) | Expr::Text(_) | Expr::Call(_)
            );
        let line = table.first.line(axis.other());
        let keys = (sheet, table.with_span(axis.other(), (line, line)));
        (!finds_last).then_some(Self {
            run,
            area,
            keys,
            is_approximate,
        })
    }
}
