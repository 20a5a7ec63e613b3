//! A range that covered a side's whole list covers the joined one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use xldiff_diff::{Action, Category, Content, ObjectEdit, Operation};
use xldiff_formula::{Area, Axis, CellRef, Formula, Range, Shape};
use xldiff_snapshot::{FieldValue, Kind, Object, Snapshot};

use super::Draft;
use super::author::{Author, Written, areas, sheet_of};
use super::lists::Lines;
use crate::cells;
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::Output;
use crate::widening::widest;

/// The first and the last of some rows or columns.
type Span = (u32, u32);
/// Lines of a sheet of the result.
type SheetSpan = (usize, Axis, Span);

/// What a range needs, so that it covers the other side's new records.
#[derive(Clone, Copy)]
enum Coverage {
    AsItIs,
    Stretched(Span),
    /// These new lines may belong in it, and the files do not show whether they do.
    Doubtful(Span),
}

struct Stretcher<'a> {
    result: &'a Snapshot,
    other: &'a Author<'a>,
    /// The ranges that the other side wrote.
    precedents: BTreeSet<SheetSpan>,
    known: BTreeMap<SheetSpan, Coverage>,
    /// Each doubtful stretch of new lines, with the first formula that leaves it out.
    doubts: BTreeMap<SheetSpan, (Spot, String)>,
}

impl Stretcher<'_> {
    fn coverage(&self, (sheet, axis, (first, last)): SheetSpan) -> Coverage {
        let lines = Lines {
            cells: &self.result.sheets[sheet].cells,
            axis,
        };
        // Gives the last new record beyond an end, and the first line beyond that which is not new.
        let beyond = |end: u32, step: i32| {
            let (mut reached, mut next) = (end, end.checked_add_signed(step));
            while let Some(line) = next.filter(|&it| self.other.has_new_line(sheet, axis, it)) {
                if reached.checked_add_signed(step) == next && lines.is_like(line, end) {
                    reached = line;
                }
                next = line.checked_add_signed(step);
            }
            (reached, next.filter(|&it| it < axis.size()))
        };
        let ((start, before), (end, after)) = (beyond(first, -1), beyond(last, 1));
        if (start, end) == (first, last)
            || lines.goes_on(first, before, -1)
            || lines.goes_on(last, after, 1)
        {
            return Coverage::AsItIs;
        }
        // A new row is one more record, but a new column may well be the first month of the next quarter.
        match axis == Axis::Row || self.precedents.contains(&(sheet, axis, (start, end))) {
            true => Coverage::Stretched((start, end)),
            false if end > last => Coverage::Doubtful((last + 1, end)),
            false => Coverage::Doubtful((start, first - 1)),
        }
    }

    /// `slides` says whether an area moves along an axis from one copy of its formula to the next.
    fn stretch(&mut self, text: &str, spot: Spot, slides: impl Fn(Area, Axis) -> bool) -> String {
        let home = match spot {
            Spot::Output(sheet, _) => Some(sheet),
            _ => None,
        };
        let origin = CellRef::default();
        Formula::parse(text, origin).with_areas(origin, |prefix, area| {
            let sheet = sheet_of(self.result, prefix, home).filter(|_| area.shape == Shape::Block);
            let mut range = area.range();
            for axis in Axis::BOTH {
                let has_new_lines =
                    |sheet: &usize| self.other.new_lines.contains_key(&(*sheet, axis));
                let Some(sheet) = sheet
                    .filter(has_new_lines)
                    .filter(|_| range.extent(axis) > 1 && !slides(area, axis))
                else {
                    continue;
                };
                let key = (sheet, axis, range.span(axis));
                let coverage = self
                    .known
                    .get(&key)
                    .copied()
                    .unwrap_or_else(|| self.coverage(key));
                self.known.insert(key, coverage);
                match coverage {
                    Coverage::AsItIs => {}
                    Coverage::Stretched(span) => range = range.with_span(axis, span),
                    Coverage::Doubtful(span) => self.doubt((sheet, axis, span), spot, text),
                }
            }
            if range == area.range() {
                area
            } else {
                area.with_range(range)
            }
        })
    }

    fn doubt(&mut self, lines: SheetSpan, spot: Spot, formula: &str) {
        self.doubts
            .entry(lines)
            .or_insert_with(|| (spot, formula.to_owned()));
    }

    /// `=C2+C3+C4` adds up a list too, but no range in it can grow.
    fn check_chain(&mut self, written: Written<'_>, text: &str) {
        const FEWEST_TERMS: usize = 3;
        let own = Vec::from_iter(areas(written.formula, written.own.1));
        let terms = written.formula.references().skip(1);
        let is_sum =
            own.len() >= FEWEST_TERMS && terms.into_iter().all(|it| it.before.trim() == "+");
        let is_chain = |axis: &Axis| {
            own.windows(2).all(|pair| {
                let [a, b] = [pair[0].1, pair[1].1].map(Area::range);
                let next = CellRef::on(*axis, a.first.line(*axis) + 1, a.first.line(axis.other()));
                pair[0].0 == pair[1].0 && a.cell_count() == 1 && b == next.into()
            })
        };
        let Some(axis) = Axis::BOTH.into_iter().filter(|_| is_sum).find(is_chain) else {
            return;
        };
        let now = Formula::parse(text, CellRef::default());
        let around = now
            .references()
            .map(|it| it.area.range())
            .reduce(Range::union);
        let sheet = now
            .references()
            .next()
            .and_then(|it| sheet_of(self.result, it.prefix, Some(written.output.0)));
        let Some((sheet, (first, last))) = sheet.zip(around.map(|it| it.span(axis))) else {
            return;
        };
        let lines = Lines {
            cells: &self.result.sheets[sheet].cells,
            axis,
        };
        let (start, end) = match self.coverage((sheet, axis, (first, last))) {
            Coverage::Stretched(span) => span,
            _ => (first, last),
        };
        let new = self.other.new_lines.get(&(sheet, axis)).into_iter();
        let mut missed = new
            .flat_map(|it| it.range(start..=end))
            .filter(|&&it| lines.is_like(it, first));
        if let Some(&line) = missed.next() {
            self.doubt(
                (sheet, axis, (line, line)),
                Spot::cell(written.output),
                text,
            );
        }
    }
}

/// Stretches the ranges that a side wrote over the records that the other added at the ends of their list.
pub(super) fn cover_new_records(
    draft: &mut Draft<'_>,
    author: &Author<'_>,
    other: &Author<'_>,
    ledger: &mut Ledger<'_>,
) {
    if other.new_lines.is_empty() {
        return;
    }
    let result = &draft.result;
    let mut precedents = BTreeSet::new();
    for written in &other.written {
        let formula = Formula::parse(&other.carried(*written), CellRef::default());
        for reference in formula.references() {
            let sheet = sheet_of(result, reference.prefix, Some(written.output.0));
            let span = |axis| Some((sheet?, axis, reference.area.range().span(axis)));
            precedents.extend(Axis::BOTH.into_iter().filter_map(span));
        }
    }
    let mut stretcher = Stretcher {
        result,
        other,
        precedents,
        known: BTreeMap::new(),
        doubts: BTreeMap::new(),
    };
    for &written in &author.written {
        let text = author.carried(written);
        if draft.formula(written.output).as_ref() != Some(&text) {
            continue;
        }
        let slides = |area: Area, axis| {
            !(area.first.is_fixed(axis) && area.last.is_fixed(axis))
                && author.run_length(written.own, axis, 2) > 1
        };
        let stretched = stretcher.stretch(&text, Spot::cell(written.output), slides);
        stretcher.check_chain(written, &text);
        if stretched != text {
            draft.mended.insert(written.output, stretched);
        }
    }
    let edits = author
        .copy
        .diff
        .changes
        .iter()
        .filter_map(|it| it.operation.object_edit());
    for edit in edits.filter(|it| it.object().kind == Kind::Name) {
        let own_sheet = edit.sheet.as_ref().and_then(|it| it.new);
        let Some(name) = edit
            .new
            .as_ref()
            .and_then(|it| author.way.carried(it, own_sheet))
        else {
            continue;
        };
        let sheet = own_sheet.and_then(|own| Some(author.way.alignment().of_old(own)?.new));
        let spot = sheet.map_or(Spot::Workbook, |sheet| Spot::Output(sheet, None));
        let stretched = stretcher.stretch(name.as_name().refers_to, spot, |_, _| false);
        if stretched != name.as_name().refers_to
            && result.objects_of(Kind::Name).any(|it| it == (sheet, &name))
        {
            repoint(draft.output, sheet, &name, stretched, ledger);
        }
    }
    for ((sheet, axis, (first, last)), (spot, formula)) in stretcher.doubts {
        let lines = format!(
            "{}!{}",
            result.sheets[sheet].name,
            Range::lines(axis, first, last)
        );
        let [whose, others] = author.whose();
        let reason =
            format!("{whose} new formula leaves out {others} new {lines}, which may belong in it");
        let clash = Clash::new(
            Category::Formula,
            format!("{whose} formula misses {lines}"),
            spot,
            reason,
        );
        ledger.decide(
            clash
                .made_by(
                    author.is_ours,
                    format!("={formula}"),
                    format!("added {lines}"),
                )
                .only_ours(),
        );
    }
}

/// Gives a name of the result another formula.
fn repoint(
    output: &Output<'_>,
    sheet: Option<usize>,
    name: &Object,
    formula: String,
    ledger: &mut Ledger<'_>,
) {
    let mut new = name.clone();
    if let Some(field) = new.fields.0.first_mut() {
        field.value = FieldValue::Formula(formula);
    }
    let handle = sheet.map(|sheet| Arc::clone(&output.sheets[sheet].handle));
    for step in &mut ledger.steps {
        if let Operation::ReplaceObject(edit) = &mut step.change.operation
            && (&edit.sheet, edit.new.as_ref()) == (&handle, Some(name))
        {
            edit.new = Some(new);
            return;
        }
    }
    let own_sheet = handle.as_ref().and_then(|it| it.old);
    let mut names = output.sides.ours.snapshot.objects_of(Kind::Name);
    if let Some((_, old)) = names.find(|(scope, it)| *scope == own_sheet && it.name == name.name) {
        let edit = ObjectEdit {
            sheet: handle,
            old: Some(old.clone()),
            new: Some(new),
            action: Action::Modified,
            ranges: Vec::new(),
            fields: Vec::new(),
        };
        ledger.push(Operation::ReplaceObject(Box::new(edit)), None);
    }
}

/// Where both typed into the same spare lines, theirs come after ours. A reference that neither side
/// touched, and that ended in those lines, then has to cover both.
pub(super) fn join_spare_lines(output: &Output<'_>, ledger: &mut Ledger<'_>) {
    if !output.sheets.iter().any(|it| it.has_contested_lines) {
        return;
    }
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let reason = "both typed into the same spare lines, and this reads only those of one side";
    let mut widened = Vec::new();
    for (sheet, pair) in output
        .sheets
        .iter()
        .filter_map(|it| Some((it, it.theirs.as_ref()?)))
    {
        let mut is_in_doubt = false;
        let cells = them.snapshot.sheets[pair.old]
            .cells
            .iter()
            .filter(|it| it.formula.is_some());
        for places in cells.filter_map(|cell| output.locate(sheet, (pair.old, cell.at))) {
            let Some(own) = places
                .ours
                .filter(|it| !us.edited.contains(it) && !them.edited.contains(&places.theirs))
            else {
                continue;
            };
            let ours = cells::content(us.snapshot, output.from_ours, own, places.output);
            let theirs = cells::content(
                them.snapshot,
                output.from_theirs,
                places.theirs,
                places.output,
            );
            let [Some(a), Some(b)] = [&ours, &theirs].map(|it| it.as_ref()?.formula()) else {
                continue;
            };
            match widest(output, Some(places.output.0), a, b) {
                Some(formula) if formula == a => {}
                Some(formula) => {
                    let fill = ours.as_ref().and_then(Content::fill);
                    widened.push((places.output, Some(Content::of_formula(&formula, fill))));
                }
                None if std::mem::replace(&mut is_in_doubt, true) => {}
                None => {
                    let key = format!("spare lines read on {}", sheet.tab.name);
                    let clash =
                        Clash::new(Category::Formula, key, Spot::cell(places.output), reason);
                    ledger.decide(
                        clash
                            .between(None, Some(format!("={a}")), Some(format!("={b}")))
                            .only_ours(),
                    );
                }
            }
        }
    }
    cells::overrule(output, widened, ledger);

    for kind in [
        Kind::Name,
        Kind::Chart,
        Kind::Pivot,
        Kind::Validation,
        Kind::Sparkline,
    ] {
        for (own, ours) in us.snapshot.objects_of(kind) {
            let sheet = own.and_then(|own| Some(output.from_ours.alignment().of_old(own)?.new));
            let their_sheet = sheet.and_then(|sheet| output.sheets[sheet].tab.theirs);
            let is_twin = |(on, it): &(Option<usize>, &Object)| {
                (*on, &it.name, &it.fields) == (their_sheet, &ours.name, &ours.fields)
            };
            let theirs = them.snapshot.objects_of(kind).find(is_twin);
            let theirs = theirs.and_then(|(on, it)| output.from_theirs.carried(it, on));
            let Some((ours, theirs)) = output.from_ours.carried(ours, own).zip(theirs) else {
                continue;
            };
            let wider = ours
                .fields
                .iter()
                .zip(theirs.fields.iter())
                .find_map(|(a, b)| {
                    let wide = widest(output, sheet, a.value.as_str(), b.value.as_str());
                    wide.filter(|it| it != a.value.as_str())
                });
            match wider {
                None => {}
                Some(formula) if kind == Kind::Name => {
                    repoint(output, sheet, &ours, formula, ledger)
                }
                Some(formula) => {
                    let key = format!(
                        "spare lines read by {kind:?} {} {} on {own:?}",
                        ours.name,
                        ours.place()
                    );
                    let spot = sheet.map_or(Spot::Workbook, |it| {
                        Spot::Output(it, ours.ranges.first().copied())
                    });
                    let clash = Clash::new(
                        kind.info().category,
                        key,
                        spot,
                        format!("{reason}; it should read {formula}"),
                    );
                    ledger.decide(clash.named(&ours.name).only_ours());
                }
            }
        }
    }
}
