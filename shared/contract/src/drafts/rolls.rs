//! Finds roll-forwards: a line that repeats another's last period, where that other adds movements to it.

use serde_json::{Value as Json, json};
use xldiff_formula::{Axis, CellRef, Expr, Formula, Operator, Prefix, Range, Unary};
use xldiff_graph::{Graph, Run};
use xldiff_snapshot::Cells;

use super::draft::Draft;
use super::layout::{Column, Family, Layout};
use xldiff_layout::is_address;
use xldiff_layout::locate;
use xldiff_layout::{Captions, Spot};

/// A sum of more cells than this is no roll-forward.
const MOST_MOVEMENTS: u64 = 30;

/// Its lines are rows or columns, by their numbers.
struct Roll {
    opening: u32,
    plus: Vec<u32>,
    minus: Vec<u32>,
    closing: u32,
}

impl Roll {
    /// `formula` stands in `opening`. `lines` says whether a balance is a row or a column.
    fn find(cells: &Cells, formula: &Formula, opening: CellRef, lines: Axis) -> Option<Self> {
        let [(true, before)] = terms(formula, opening)?[..] else {
            return None;
        };
        let period = opening.line(lines.other());
        if before.line(lines.other()) + 1 != period || before.line(lines) == opening.line(lines) {
            return None;
        }
        let closing = Range::from(before)
            .with_span(lines.other(), (period, period))
            .first;
        let mut terms = terms(cells.formula(cells.get(closing)?.formula?), closing)?;
        terms.remove(terms.iter().position(|&term| term == (true, opening))?);
        if terms.is_empty() || terms.iter().any(|(_, at)| at.line(lines.other()) != period) {
            return None;
        }
        // A sum may take in blank lines. One that is only empty in this period counts.
        terms.retain(|&(_, at)| {
            let line = Range::SHEET.with_span(lines, (at.line(lines), at.line(lines)));
            cells.within(line).next().is_some()
        });
        let with_sign = |sign| {
            terms
                .iter()
                .filter(|term| term.0 == sign)
                .map(|term| term.1.line(lines))
                .collect()
        };
        Some(Self {
            opening: opening.line(lines),
            plus: with_sign(true),
            minus: with_sign(false),
            closing: closing.line(lines),
        })
    }

    fn spelled(&self, name: impl Fn(u32) -> Option<String>) -> Option<Json> {
        let mut roll = json!({"opening": name(self.opening)?});
        for (key, lines) in [("plus", &self.plus), ("minus", &self.minus)] {
            if !lines.is_empty() {
                roll[key] = lines
                    .iter()
                    .map(|&line| name(line))
                    .collect::<Option<Vec<_>>>()?
                    .into();
            }
        }
        roll["closing"] = name(self.closing)?.into();
        Some(roll)
    }
}

/// The cells of a formula that only adds and subtracts, each with whether it is added.
fn terms(formula: &Formula, host: CellRef) -> Option<Vec<(bool, CellRef)>> {
    fn add(expr: &Expr<'_>, sign: bool, terms: &mut Vec<(bool, CellRef)>) -> Option<()> {
        match expr {
            Expr::Area { prefix: "", area } if area.range().cell_count() <= MOST_MOVEMENTS => {
                terms.extend(area.range().cells().map(|at| (sign, at)));
                Some(())
            }
            Expr::Parentheses(inner) | Expr::Unary(Unary::Plus, inner) => add(inner, sign, terms),
            Expr::Unary(Unary::Minus, inner) => add(inner, !sign, terms),
            Expr::Call(call) if call.function.name == "SUM" => call
                .arguments
                .iter()
                .try_for_each(|it| add(it, sign, terms)),
            Expr::Operation { first, rest } => {
                add(first, sign, terms)?;
                rest.iter().try_for_each(|step| match step.operator {
                    Operator::Add => add(&step.operand, sign, terms),
                    Operator::Subtract => add(&step.operand, !sign, terms),
                    _ => None,
                })
            }
            _ => None,
        }
    }
    let (text, mut terms) = (formula.text(host), Vec::new());
    add(&Expr::parse(&text[1..]).ok()?, true, &mut terms)?;
    Some(terms)
}

/// Of a table whose rows are periods, if `column` is its opening balance.
pub(super) fn down(layout: &Layout<'_>, column: &Column<'_>, family: &Family<'_>) -> Option<Json> {
    let cells = &layout.snapshot.sheets[layout.sheet].cells;
    let roll = Roll::find(
        cells,
        family.formula,
        CellRef::new(family.first.row, column.col),
        Axis::Column,
    )?;
    roll.spelled(|col| layout.header(col).map(String::from))
}

/// Those of a model, whose periods go across.
pub(super) fn across<'a>(
    graph: &'a Graph<'a>,
    captions: &'a Captions<'a>,
) -> impl Iterator<Item = Draft> + 'a {
    let snapshot = graph.snapshot;
    let of_run = move |run: &Run| {
        let (sheet, Range { first, last }) = (&snapshot.sheets[run.sheet], run.range);
        let roll = Roll::find(
            &sheet.cells,
            sheet.cells.formula(run.formula),
            first,
            Axis::Row,
        );
        let roll = roll.filter(|_| first.row == last.row && first.col < last.col)?;
        let periods = |row| run.range.with_span(Axis::Row, (row, row));
        let label = |row| captions.labels(run.sheet).row(periods(row).first);
        // A label finds its row after inserts, but it may take in other columns, such as a total.
        let place = |row| {
            let labelled = label(row).map(|label| format!("{}{label}", Prefix::sheet(&sheet.name)));
            let leads_back = |text: &String| {
                locate(snapshot, text).is_ok_and(|(_, found)| {
                    found.span(Axis::Row) == (row, row)
                        && (row != roll.opening
                            || found.last.col == last.col && found.first.col + 1 >= first.col)
                })
            };
            Some(
                labelled
                    .filter(leads_back)
                    .unwrap_or_else(|| Spot::new(snapshot, run.sheet, periods(row)).to_string()),
            )
        };
        let closing = label(roll.closing).unwrap_or_else(|| "balance".to_owned());
        let mut rule = roll.spelled(place)?;
        rule["name"] = closing.as_str().into();
        let is_fixed = rule["opening"].as_str().is_some_and(is_address);
        let question = "Can the model get more periods? This rule names its periods by address, so it would not test them.";
        Some(Draft {
            name: format!("{} {closing}", sheet.name),
            title: format!(
                "{closing} in row {} of {} rolls forward",
                roll.closing + 1,
                sheet.name
            ),
            contract: json!({"roll_forwards": [rule]}),
            formula: None,
            questions: Vec::from_iter(is_fixed.then(|| question.to_owned())),
        })
    };
    graph.runs.iter().filter_map(of_run)
}
