//! Finds the regional settings of whoever wrote a workbook. The file does not record them, but the
//! stored result of `TEXT(A1,"TT.MM.JJJJ")` or of `A1&" kg"` shows them.

use xldiff_formula::Expr;
use xldiff_graph::Place;
use xldiff_snapshot::{FormatCode, Locale};

use super::layer::{Layer, Purpose, View};
use crate::workbook::Workbook;

/// So many formulas are tried, within so many steps, and so many of those that depend on the locale count.
const MOST_TRIED: usize = 200;
const STEPS: u64 = 2_000_000;
const MOST_WITNESSES: usize = 12;

pub(crate) fn learn_locale(workbook: &Workbook<'_>) {
    let (mut candidates, mut codes) = (Vec::new(), Vec::new());
    for run in workbook.graph.runs.iter() {
        let formula = workbook.cells(run.sheet).formula(run.formula);
        let text = formula.without_areas();
        // A date or a number that a function reads or shows tells more than `&` does.
        let is_telling = text.contains("TEXT(") || text.contains("VALUE(");
        if is_telling || text.contains('&') || text.contains("CONCAT") {
            candidates.push((!is_telling, (run.sheet, run.range.first)));
        }
        if codes.len() < MOST_TRIED
            && text.contains("TEXT(")
            && let Ok(tree) = formula.tree()
        {
            for call in tree
                .calls()
                .iter()
                .filter(|call| call.function.name == "TEXT")
            {
                if let Some(Expr::Text(code)) = call.arguments.get(1) {
                    codes.push(code.to_string());
                }
            }
        }
    }
    if candidates.is_empty() {
        return;
    }
    candidates.sort_unstable();
    let budget = workbook.budget.left();
    workbook.budget.set(STEPS);
    let (locales, has_witness) = best_locales(workbook, candidates.iter().map(|it| it.1));
    workbook.budget.set(budget);

    let suits = |locale: &Locale| {
        let mut codes = codes.iter().map(|code| FormatCode::parse(code, *locale));
        codes.all(|code| code.is_none_or(|it| !it.looks_foreign()))
    };
    let suited = Vec::from_iter(locales.iter().copied().filter(suits));
    match suited.is_empty() || suited[0] == locales[0] {
        true => workbook.engine.locales.set(locales, has_witness),
        false => workbook.engine.locales.set(suited, false),
    }
}

/// The locales in which the most formulas give their stored results, and whether any formula had a say.
fn best_locales(
    workbook: &Workbook<'_>,
    formulas: impl Iterator<Item = Place>,
) -> (Vec<Locale>, bool) {
    let layer = Layer::new(Purpose::Stored);
    let view = View {
        workbook,
        layer: &layer,
        below: &[],
    };
    let locales = &workbook.engine.locales;
    let agrees = |place: Place, locale: Locale| {
        locales.set(vec![locale], true);
        view.is_stored(place, &view.try_out(place), 0.0)
    };
    let stored = formulas.filter(|&place| view.stored_result(place).is_some());
    let witnesses = stored.take(MOST_TRIED).filter(|&place| {
        agrees(place, Locale::US);
        locales.were_needed()
    });
    let witnesses = Vec::from_iter(witnesses.take(MOST_WITNESSES));
    let score = |locale| {
        (
            locale,
            witnesses.iter().filter(|&&it| agrees(it, locale)).count(),
        )
    };
    let scores = Vec::from_iter(Locale::all().map(score));
    let best = scores.iter().map(|it| it.1).max().unwrap_or(0);
    if workbook.budget.left() == 0 {
        return (Locale::all().collect(), false);
    }
    (
        scores
            .iter()
            .filter(|it| it.1 == best)
            .map(|it| it.0)
            .collect(),
        best > 0,
    )
}
