//! A formula that is filled down a column, or along a row, runs on through the other side's new lines.

use xldiff_diff::{Category, Place};
use xldiff_formula::{Axis, CellRef, Formula, Range};

use super::Draft;
use super::author::{Author, Written, areas};
use super::lists::Lines;
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::{Output, Places};

/// The formula that a cell of the result would hold had its series been filled anew: `=D8+C9` reads
/// the row above, whichever row that is now. `text` is what it holds, and `own` what its side wrote at `from`.
/// `is_in_series` says whether a cell that is so many lines away is in the same series.
fn refilled(
    text: &str,
    (own, from): (&Formula, CellRef),
    to: CellRef,
    axis: Axis,
    is_in_series: impl Fn(u32) -> bool,
) -> String {
    let own = Vec::from_iter(areas(own, from));
    let formula = Formula::parse(text, to);
    if own.len() != formula.references().len() {
        return text.to_owned();
    }
    let mut indexes = 0..;
    formula.with_areas(to, |prefix, mut area| {
        let index = indexes.next().unwrap_or_default();
        for (corner, was) in [
            (&mut area.first, own[index].1.first),
            (&mut area.last, own[index].1.last),
        ] {
            let distance = was.at.line(axis).abs_diff(from.line(axis));
            let line = (to.line(axis) + was.at.line(axis)).checked_sub(from.line(axis));
            if let Some(line) = line.filter(|&line| line != corner.at.line(axis))
                && prefix.is_empty()
                && !was.is_fixed(axis)
                && is_in_series(distance)
            {
                corner.at = CellRef::on(axis, line, corner.at.line(axis.other()));
            }
        }
        area
    })
}

/// The formula for a cell that both sides filled alike, each so as to read its own new line.
pub(crate) fn agreed_formula(
    output: &Output<'_>,
    places: Places,
    [ours, theirs]: [&str; 2],
) -> Option<String> {
    let versions = [
        (&output.sides.ours, places.ours?, ours),
        (&output.sides.theirs, places.theirs, theirs),
    ];
    Axis::BOTH.into_iter().find_map(|axis| {
        let [ours, theirs] = versions.map(|(copy, (sheet, at), text)| {
            let cells = &copy.snapshot.sheets[sheet].cells;
            let id = cells.get(at)?.formula?;
            let before = CellRef::on(axis, at.line(axis).checked_sub(1)?, at.line(axis.other()));
            let is_series = cells.get(before)?.formula == Some(id);
            is_series.then(|| {
                refilled(text, (cells.formula(id), at), places.output.1, axis, |it| {
                    it <= 1
                })
            })
        });
        ours.filter(|it| Some(it) == theirs.as_ref())
    })
}

/// A formula of a side as its series means it, relative to its cell in the result.
fn pattern(
    draft: &Draft<'_>,
    author: &Author<'_>,
    written: Written<'_>,
    axis: Axis,
) -> Option<Formula> {
    /// A year of days is the longest look back that a series takes.
    const FARTHEST: u32 = 400;
    let is_in_series = |distance: u32| {
        distance <= FARTHEST
            && author.run_length(written.own, axis, distance.max(1) + 1) > distance.max(1)
    };
    let text = draft.formula(written.output)?;
    let is_kept = draft.mended.contains_key(&written.output) || text == author.carried(written);
    let text = refilled(
        &text,
        (written.formula, written.own.1),
        written.output.1,
        axis,
        is_in_series,
    );
    is_kept.then(|| Formula::parse(&text, written.output.1))
}

fn on_line((sheet, at): Place, axis: Axis, line: u32) -> Place {
    (sheet, CellRef::on(axis, line, at.line(axis.other())))
}

/// A side's own formula for a place of the result.
fn formula_of<'a>(author: &Author<'a>, place: Place) -> Option<Written<'a>> {
    let own = author.way.alignment().backward(place)?;
    let cells = &author.copy.snapshot.sheets[own.0].cells;
    let formula = cells.formula(cells.get(own.1)?.formula?);
    let is_plain = cells.fill_from(own.1).is_none() && author.to_output(own) == Some(place);
    is_plain.then_some(Written {
        own,
        output: place,
        formula,
    })
}

/// Gives the other side's new lines the formulas that a side filled past them.
pub(super) fn fill_new_lines(
    draft: &mut Draft<'_>,
    author: &Author<'_>,
    other: &Author<'_>,
    ledger: &mut Ledger<'_>,
) {
    for (&(sheet, axis), new) in &other.new_lines {
        let new = Vec::from_iter(new.iter().copied());
        for stretch in new.chunk_by(|a, b| a + 1 == *b) {
            let Some(pair) = author.pair(sheet) else {
                continue;
            };
            let [before, after] = [
                stretch[0].checked_sub(1),
                Some(stretch[stretch.len() - 1] + 1),
            ];
            for (line, opposite) in [(before, after), (after, before)] {
                let Some((line, own)) =
                    line.and_then(|it| Some((it, pair.map(axis).backward(it)?)))
                else {
                    continue;
                };
                let cells = author.copy.snapshot.sheets[pair.old]
                    .cells
                    .within(Range::lines(axis, own, own));
                let edited = cells
                    .map(|it| (pair.old, it.at))
                    .filter(|it| author.copy.edited.contains(it));
                let filled = edited.filter_map(|own| formula_of(author, author.to_output(own)?));
                for model in filled.filter(|it| it.output.1.line(axis) == line) {
                    let fill = Fill {
                        author,
                        other,
                        axis,
                        model,
                    };
                    fill.extend(draft, stretch, opposite, ledger);
                }
            }
        }
    }
}

/// A formula that `author` wrote next to new lines of `other`.
struct Fill<'a> {
    author: &'a Author<'a>,
    other: &'a Author<'a>,
    axis: Axis,
    model: Written<'a>,
}

impl Fill<'_> {
    /// Whether the author wrote the same formula into a neighbour of the model.
    fn is_a_fill(&self) -> bool {
        let (own, cells) = (
            self.model.own,
            &self.author.copy.snapshot.sheets[self.model.own.0].cells,
        );
        let neighbours = [-1, 1].map(|step| own.1.line(self.axis).checked_add_signed(step));
        neighbours
            .into_iter()
            .flatten()
            .map(|line| on_line(own, self.axis, line))
            .any(|place| {
                let formula = cells.get(place.1).and_then(|it| it.formula);
                formula.is_some_and(|id| cells.formula(id) == self.model.formula)
                    && self.author.copy.edited.contains(&place)
            })
    }

    /// `opposite` is the line on the far side of the new ones.
    fn extend(
        &self,
        draft: &mut Draft<'_>,
        new: &[u32],
        opposite: Option<u32>,
        ledger: &mut Ledger<'_>,
    ) {
        let (axis, place) = (self.axis, self.model.output);
        let Some(wanted) =
            pattern(draft, self.author, self.model, axis).filter(|_| self.is_a_fill())
        else {
            return;
        };
        let replaced = formula_of(self.other, place).map(|it| it.formula);
        let far = opposite.map(|line| on_line(place, axis, line));
        let far_formula = far.and_then(|it| formula_of(self.author, it));
        let is_within = far_formula.is_some_and(|it| it.formula == self.model.formula);
        let is_plain = match far_formula {
            // A fill that reads other lines one by one has no line to read for the new one.
            Some(far) if is_within => {
                pattern(draft, self.author, far, axis).is_none_or(|it| it == wanted)
            }
            // The old series goes on beyond the new lines, so they may belong to either.
            _ => {
                replaced.is_none()
                    || far
                        .and_then(|it| formula_of(self.other, it))
                        .map(|it| it.formula)
                        != replaced
            }
        };
        for &line in new {
            let target = on_line(place, axis, line);
            let lines = Lines {
                cells: &draft.result.sheets[place.0].cells,
                axis,
            };
            let is_due = match formula_of(self.other, target) {
                Some(copy) => {
                    Some(copy.formula) == replaced && replaced != Some(self.model.formula)
                }
                None => {
                    let is_empty =
                        lines.cells.get(target.1).is_none() && self.other.content(place).is_none();
                    // A fill that ends beside a new column says nothing about it.
                    is_empty
                        && (is_within || axis == Axis::Row)
                        && lines.is_like(line, place.1.line(axis))
                }
            };
            let (text, held) = (wanted.text(target.1), draft.formula(target));
            if !is_due
                || held.as_deref() == Some(&text[1..])
                || self.author.content(target).is_some()
            {
                continue;
            }
            if !is_plain {
                let [whose, others] = self.author.whose();
                let name = &draft.result.sheets[place.0].name;
                let reason = format!(
                    "it is not clear whether {others} new line should take {whose} new formula"
                );
                let clash = Clash::new(
                    Category::Formula,
                    format!("fill at {name}!{}", target.1),
                    Spot::cell(target),
                    reason,
                );
                let held = held.map_or("left it empty".to_owned(), |it| format!("={it}"));
                ledger.decide(clash.made_by(self.author.is_ours, text, held).only_ours());
                return;
            }
            draft.mended.insert(target, text[1..].to_owned());
        }
    }
}

/// Makes a formula that read the line before it do so still, if the new lines there carry on its series.
pub(super) fn run_on(draft: &mut Draft<'_>, author: &Author<'_>, other: &Author<'_>) {
    for &written in &author.written {
        let (sheet, at) = written.output;
        for axis in Axis::BOTH {
            let Some(new) = other.new_lines.get(&(sheet, axis)) else {
                continue;
            };
            let Some((text, wanted)) = draft
                .formula(written.output)
                .zip(pattern(draft, author, written, axis))
            else {
                continue;
            };
            let held = Formula::parse(&text, at);
            let moved = areas(&held, at)
                .zip(areas(&wanted, at))
                .filter(|(a, b)| a.1 != b.1);
            let reach = moved
                .map(|(held, _)| held.1.range().union(at.into()))
                .reduce(Range::union);
            let Some((first, last)) = reach.map(|it| it.span(axis)) else {
                continue;
            };
            let carries_on = |&line: &u32| {
                let place = on_line(written.output, axis, line);
                let mended = draft
                    .mended
                    .get(&place)
                    .map(|it| Formula::parse(it, place.1));
                let own = || pattern(draft, other, formula_of(other, place)?, axis);
                mended.as_ref() == Some(&wanted) || own().as_ref() == Some(&wanted)
            };
            let mut between = new.range(first..=last).peekable();
            if between.peek().is_some() && between.all(carries_on) {
                draft
                    .mended
                    .insert(written.output, wanted.text(at)[1..].to_owned());
            }
        }
    }
}
