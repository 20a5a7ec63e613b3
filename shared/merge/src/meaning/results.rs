//! New formulas keep their results: what a formula gives in the result may differ from what it gave
//! its author only by the values that the other side typed, added or deleted.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use xldiff_calc::{Change, Model, Scalar, Scenario, Status};
use xldiff_diff::{Content, Place};
use xldiff_formula::{Axis, Expr, Formula, Range};
use xldiff_graph::{Graph, Reach};
use xldiff_snapshot::{Snapshot, Value};

use super::Draft;
use super::author::{Author, Written, areas};
use crate::cells::{self, Dispute};
use crate::ledger::Ledger;

pub(super) fn check(
    draft: &Draft<'_>,
    pairs: [(&Author<'_>, &Author<'_>); 2],
    ledger: &mut Ledger<'_>,
) {
    let graph = Graph::new(&draft.result);
    let mut found = Vec::new();
    for (author, other) in pairs {
        let [whose, others] = author.whose();
        let suspects = Suspects::find(&graph, author, other);
        found.extend(suspects.unexplained(&draft.result, author, other));
        let reason =
            format!("{whose} new total would count {others} new subtotal as well as its parts");
        found.extend(
            double_counts(&graph, author, other)
                .into_iter()
                .map(|it| (it, reason.clone())),
        );
        let reason = format!(
            "{whose} copy has a formula's result here as a value, and {others} edits change that result"
        );
        found.extend(
            stale_pastes(author, other)
                .into_iter()
                .map(|it| (it, reason.clone())),
        );
    }
    found.sort();
    found.dedup_by_key(|(place, _)| *place);
    let [us, them] = [pairs[0].0, pairs[0].1];
    let dispute = |(place, reason)| {
        Dispute::over_result(
            draft.output,
            place,
            [us, them].map(|it| it.content(place)),
            reason,
        )
    };
    let settled = cells::settle(found.into_iter().map(dispute).collect(), ledger);
    cells::overrule(
        draft.output,
        settled
            .into_iter()
            .map(|it| (it.place, it.content))
            .collect(),
        ledger,
    );
}

/// The formulas whose results the other side's rows, columns or sheets may have changed.
#[derive(Default)]
struct Suspects {
    /// Each has its own place, its place in the result, and whether it must be a conflict if it cannot be calculated.
    cells: Vec<(Place, Place, bool)>,
}

/// Whether a formula picks from a range by a position along this axis, as `VLOOKUP(A1,C:E,3)` does.
fn picks_by_position(formula: &Formula, axis: Axis) -> bool {
    let is_searched = |position: &Expr<'_>| {
        let finds = |it: &Expr<'_>| matches!(it, Expr::Call(call) if matches!(call.function.name, "MATCH" | "XMATCH"));
        matches!(position, Expr::Missing | Expr::Number(0.0)) || position.any(finds)
    };
    formula.tree().is_ok_and(|tree| {
        tree.calls().iter().any(|call| {
            let is_counted =
                |index: usize| call.arguments.get(index).is_some_and(|it| !is_searched(it));
            match (call.function.name, axis) {
                ("VLOOKUP", Axis::Column) | ("HLOOKUP", Axis::Row) => is_counted(2),
                ("INDEX", Axis::Row) => is_counted(1),
                ("INDEX", Axis::Column) => is_counted(call.arguments.len().clamp(2, 3) - 1),
                ("CHOOSECOLS" | "SORT", Axis::Column) | ("CHOOSEROWS", Axis::Row) => is_counted(1),
                (name, _) => matches!(
                    name,
                    "TAKE" | "DROP" | "DGET" | "DSUM" | "DAVERAGE" | "DMAX" | "DMIN"
                ),
            }
        })
    })
}

impl Suspects {
    fn find(result: &Graph<'_>, author: &Author<'_>, other: &Author<'_>) -> Self {
        let mut this = Self::default();
        let others = &other.copy.diff.alignment;
        let is_reordered = |sheet: usize, axis| {
            let pair = other.pair(sheet).and_then(|it| others.of_new(it.old));
            pair.is_some_and(|it| {
                it.map(axis).moved().next().is_some() || !it.map(axis).sorts().is_empty()
            }) || (axis == Axis::Row && others.has_sorted_lists())
        };
        let shifts =
            !author.way.changes_nothing() || others.pairs().iter().any(|it| !it.is_identity());
        let own = LazyCell::new(|| Graph::new(author.copy.snapshot));
        let links = |graph: &Graph<'_>, (sheet, at): Place| {
            let id = graph.snapshot.sheets[sheet].cells.get(at)?.formula?;
            let links = graph.links_of(sheet, id);
            let ranges = links
                .cells
                .iter()
                .map(|it| (it.sheet, it.area.placed_at(at).range()));
            Some((Vec::from_iter(ranges), !links.unresolved.is_empty()))
        };
        for written in author.written.iter().filter(|_| shifts) {
            let Some(((before, _), (now, is_unresolved))) =
                links(&own, written.own).zip(links(result, written.output))
            else {
                continue;
            };
            let is_broken = Axis::BOTH.into_iter().any(|axis| {
                let long = before
                    .iter()
                    .zip(&now)
                    .filter(|(was, _)| was.1.extent(axis) > 1);
                let is_changed = |(was, is): &(&(usize, Range), &(usize, Range))| {
                    let is_whole = is.1.extent(axis) == axis.size();
                    let is_shifted = is_whole
                        && author
                            .pair(is.0)
                            .is_some_and(|it| !it.map(axis).is_identity());
                    was.1.extent(axis) != is.1.extent(axis)
                        || is_shifted
                        || is_reordered(is.0, axis)
                };
                // Two ranges that were read side by side may no longer be.
                let is_apart = |(changed, _): (&(usize, Range), _)| {
                    long.clone().any(|(was, _)| {
                        was.1.extent(axis) == changed.1.extent(axis)
                            && (was.0, was.1.span(axis)) != (changed.0, changed.1.span(axis))
                    })
                };
                let mut changed = long.clone().filter(is_changed).peekable();
                changed.peek().is_some()
                    && (picks_by_position(written.formula, axis) || changed.any(is_apart))
            });
            let spans_sheets = written
                .formula
                .references()
                .any(|it| it.prefix.contains(':'));
            if is_broken || is_unresolved || spans_sheets {
                this.cells.push((written.own, written.output, is_broken));
            }
        }
        // A sheet that only this side has may lie within `Jan:Mar!B2`, whose rows the other side shifted.
        for run in result.runs.iter() {
            let is_own = |sheet| author.pair(sheet).is_some() && other.pair(sheet).is_none();
            let mut spans = result.links(run).cells.spans.iter();
            if spans.any(|it| it.sheets.len() > 1 && it.sheets.clone().any(is_own)) {
                let cells = result.snapshot.sheets[run.sheet].cells.within(run.range);
                let places = cells.map(|it| (run.sheet, it.at));
                let with_own =
                    |place| Some((author.way.alignment().backward(place)?, place, shifts));
                this.cells.extend(places.filter_map(with_own));
            }
        }
        this
    }

    /// The places of those whose results differ for another cause than the other side's values.
    fn unexplained(
        &self,
        result: &Snapshot,
        author: &Author<'_>,
        other: &Author<'_>,
    ) -> Vec<(Place, String)> {
        if self.cells.is_empty() {
            return Vec::new();
        }
        let snapshots = [author.copy.snapshot, result].map(without_results);
        let graphs = snapshots.each_ref().map(Graph::new);
        let [own, merged] = graphs.each_ref().map(Model::new);
        let plain = [&own, &merged].map(|it| it.trusting(&[]));
        let levelled = LazyCell::new(|| {
            [
                own.trusting(&deletions(author)),
                merged.trusting(&undoing(author, other)),
            ]
        });
        let [whose, others] = author.whose();
        let verdict = |&(own, place, is_broken): &(Place, Place, bool)| {
            let values =
                |[before, now]: &[Scenario<'_>; 2]| value(before, own).zip(value(now, place));
            let what = match values(&plain) {
                Some((before, now)) if is_same(&before, &now) => return None,
                Some(_) if values(&levelled).is_some_and(|(a, b)| is_same(&a, &b)) => return None,
                Some(_) => "gives another result",
                None if is_broken => "cannot be calculated, and may give another result",
                None => return None,
            };
            Some((
                place,
                format!("{whose} formula {what} among {others} rows, columns or sheets"),
            ))
        };
        self.cells.iter().filter_map(verdict).collect()
    }
}

/// Stored results would be stale, and each side's are of its own layout.
fn without_results(snapshot: &Snapshot) -> Snapshot {
    let mut copy = snapshot.clone();
    copy.sheets
        .iter_mut()
        .for_each(|it| it.cells = it.cells.without_results());
    copy
}

fn value(scenario: &Scenario<'_>, place: Place) -> Option<Scalar> {
    let outcome = scenario.outcome(place);
    outcome
        .value
        .filter(|_| outcome.status != Status::NotCalculated)
}

/// A sum in another order may differ in its last digits.
fn is_same(a: &Scalar, b: &Scalar) -> bool {
    match a.number().zip(b.number()) {
        Some((a, b)) => (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1.0),
        None => a == b,
    }
}

fn change(place: Place, content: Option<Content>) -> Change {
    let content = match content.as_ref().and_then(Content::formula) {
        Some(formula) => xldiff_calc::Content::Formula(Formula::parse(formula, place.1)),
        None => xldiff_calc::Content::Value(
            content.as_ref().map_or(Value::Empty, Content::value).into(),
        ),
    };
    Change { place, content }
}

/// Clears the cells of a side that the result lacks.
fn deletions(author: &Author<'_>) -> Vec<Change> {
    let sheets = author.copy.snapshot.sheets.iter().enumerate();
    let places = sheets.flat_map(|(index, sheet)| sheet.cells.iter().map(move |it| (index, it.at)));
    let gone = places.filter(|&place| author.to_output(place).is_none());
    gone.map(|place| change(place, None)).collect()
}

/// Takes what the other side typed out of the result.
fn undoing(author: &Author<'_>, other: &Author<'_>) -> Vec<Change> {
    let places = BTreeSet::from_iter(
        other
            .copy
            .edited
            .iter()
            .filter_map(|&it| other.to_output(it)),
    );
    places
        .into_iter()
        .map(|place| change(place, author.content(place)))
        .collect()
}

fn is_total(formula: &Formula) -> bool {
    formula.tree().is_ok_and(|tree| !tree.totalled().is_empty())
}

/// The totals that a side wrote, whose range now holds a subtotal of its own cells.
fn double_counts(result: &Graph<'_>, author: &Author<'_>, other: &Author<'_>) -> Vec<Place> {
    let model = LazyCell::new(|| Model::new(result));
    let mut found = Vec::new();
    let is_new = |it: &&Written<'_>| {
        Axis::BOTH
            .into_iter()
            .any(|axis| other.has_new_line(it.output.0, axis, it.output.1.line(axis)))
    };
    for subtotal in other
        .written
        .iter()
        .filter(|_| !author.written.is_empty())
        .filter(is_new)
    {
        let (sheet, at) = subtotal.output;
        let carried = Formula::parse(&other.carried(*subtotal), at);
        let parts = areas(&carried, at)
            .filter(|(prefix, area)| prefix.is_empty() && area.range().cell_count() > 1);
        let parts = Vec::from_iter(parts.map(|(_, area)| area.range()));
        for reader in result
            .dependents(sheet, at.into())
            .take_while(|_| !parts.is_empty())
        {
            let (run, host) = (&result.runs[reader.run], reader.cells.first);
            let own = author.way.alignment().backward((run.sheet, host));
            let counts_both = result.links(run).cells.iter().any(|link| {
                let range = link.area.placed_at(host).range();
                link.sheet == sheet
                    && range.contains(at)
                    && parts.iter().any(|it| it.intersection(range).is_some())
            });
            let formula = result.snapshot.sheets[run.sheet].cells.formula(run.formula);
            if counts_both
                && own.is_some_and(|it| author.copy.edited.contains(&it))
                && is_total(formula)
                && is_total(&carried)
            {
                // `SUBTOTAL` passes over other subtotals, and a criterion may do so too.
                let [with, without] = [1.0, 0.0].map(|factor| {
                    let text = format!("{}+{factor}", &carried.text(at)[1..]);
                    let changes = [change((sheet, at), Some(Content::of_formula(&text, None)))];
                    value(&model.trusting(&changes), (run.sheet, host))
                });
                found.extend((with != without || with.is_none()).then_some((run.sheet, host)));
            }
        }
    }
    found
}

/// The cells in which a side replaced a formula by its result, where the other side's edits change that result.
fn stale_pastes(author: &Author<'_>, other: &Author<'_>) -> Vec<Place> {
    let edits = author
        .copy
        .diff
        .changes
        .iter()
        .filter_map(|it| it.operation.cell_edit());
    let pastes = edits.filter_map(|edit| {
        let (old, new) = edit.old.as_ref().zip(edit.new.as_ref())?;
        let others = other.copy.diff.alignment.forward(edit.from?)?;
        let is_paste =
            old.is_formula() && !new.is_formula() && !other.copy.edited.contains(&others);
        is_paste.then_some((
            edit.from?,
            others,
            author.to_output(edit.new_place()?)?,
            Scalar::from(new.value()),
        ))
    });
    let pastes = Vec::from_iter(pastes);
    if pastes.is_empty() {
        return Vec::new();
    }
    let graphs = [author.output.sides.base, other.copy.snapshot].map(Graph::new);
    let mut reach = Reach::new(&graphs[1], usize::MAX);
    other
        .copy
        .edited
        .iter()
        .for_each(|&(sheet, at)| reach.feed(sheet, at.into(), 0));
    reach.spread();
    let fed = BTreeSet::from_iter(reach.cells());
    let deletes = other
        .copy
        .diff
        .changes
        .iter()
        .any(|it| matches!(it.operation, xldiff_diff::Operation::DeleteLines { .. }));
    let models = graphs.each_ref().map(Model::new);
    let [base, others] = models.each_ref().map(|it| it.trusting(&[]));
    let gives = |scenario: &Scenario<'_>, place, pasted: &Scalar| {
        scenario
            .outcome(place)
            .value
            .is_some_and(|it| is_same(&it, pasted))
    };
    let stale = pastes.iter().filter(|(from, place, _, pasted)| {
        (deletes || fed.contains(place))
            && gives(&base, *from, pasted)
            && !gives(&others, *place, pasted)
    });
    stale.map(|paste| paste.2).collect()
}
