//! What conditional formats do to the cells of a grid. A rule's formulas are calculated as a what-if, in the
//! sheet's last columns. A rule that cannot be calculated, such as one that reads the clock, paints nothing.

use std::collections::{BTreeMap, HashMap};

use xldiff_calc::{Change, Content, Model, Scalar, Status};
use xldiff_formula::{Axis, CellRef, Formula};
use xldiff_graph::Graph;
use xldiff_snapshot::{Format, Kind, Object, Sheet, Snapshot, Theme};

use super::scales::{Graphic, Population};

/// Of one sheet, so many pairs of a rule and a cell are looked at.
const MOST_TRIALS: usize = 100_000;
/// In the calculation's steps: a few tenths of a second.
const BUDGET: u64 = 10_000_000;

pub(super) enum Effect {
    Format(Box<Format>),
    Graphic(Graphic),
}

/// The formulas to calculate, each in a spare cell of the row that it is about.
struct Questions {
    sheet: usize,
    changes: Vec<Change>,
    used_columns: HashMap<u32, u32>,
}

impl Questions {
    /// Gives the index of the answer.
    fn ask(&mut self, formula: &Formula, at: CellRef) -> Option<usize> {
        let used = self.used_columns.entry(at.row).or_default();
        *used += 1;
        let columns = Axis::Column.size();
        let spare = CellRef::new(
            at.row,
            columns.checked_sub(*used).filter(|&it| it > columns / 2)?,
        );
        let text = (formula.text(at)).replace("COLUMN()", &(at.col + 1).to_string());
        self.changes.push(Change {
            place: (self.sheet, spare),
            content: Content::Formula(Formula::parse(&text[1..], spare)),
        });
        Some(self.changes.len() - 1)
    }

    fn answers(&self, model: &Model<'_>) -> Vec<Scalar> {
        model.set_budget(BUDGET);
        let scenario = model.trusting(&self.changes);
        let outcomes = self.changes.iter().map(|it| scenario.outcome(it.place));
        let sure = outcomes.map(|it| it.value.filter(|_| it.status <= Status::Calculated));
        sure.map(Option::unwrap_or_default).collect()
    }
}

/// It is given without its `=`.
fn formula_in<'a>(rule: &'a Object, key: &str) -> Option<&'a str> {
    Some(rule.fields.get(key)?.trim_start_matches('='))
}

/// The formula that is true where a rule applies, as it reads in the cell `first`.
fn test_of(rule: &Object, first: CellRef) -> Option<String> {
    let field = |key| rule.fields.get(key);
    let formula = formula_in(rule, "formula")?;
    if field("type") != Some("cell is") {
        return Some(formula.to_owned());
    }
    let between = || {
        let ends = format!("({formula}),({})", formula_in(rule, "second formula")?);
        Some(format!("AND({first}>=MIN({ends}),{first}<=MAX({ends}))"))
    };
    let sign = match field("operator")? {
        "between" => return between(),
        "not between" => return Some(format!("NOT({})", between()?)),
        "equal" => "=",
        "not equal" => "<>",
        "greater than" => ">",
        "greater than or equal" => ">=",
        "less than" => "<",
        "less than or equal" => "<=",
        _ => return None,
    };
    Some(format!("{first}{sign}({formula})"))
}

fn format_of(rule: &Object) -> Effect {
    let mut format = Format::default();
    let facets = rule.fields.get("format").unwrap_or_default().split("; ");
    for (name, text) in facets.filter_map(|facet| facet.split_once(": ")) {
        format.set_facet(name, text);
    }
    Effect::Format(Box::new(format))
}

/// One rule on the cells that a grid holds.
struct Trial<'a> {
    rule: &'a Object,
    /// Each cell comes with the index of its answer, if the rule has a test.
    cells: Vec<(CellRef, Option<usize>)>,
    /// These are the answers that give the points of a scale.
    points: Vec<Option<usize>>,
}

/// `rows` and `columns` are in order.
fn trials<'a>(
    sheet: &'a Sheet,
    [rows, columns]: &[Vec<u32>; 2],
    questions: &mut Questions,
) -> Vec<Trial<'a>> {
    let mut room = MOST_TRIALS;
    let trial = |rule: &'a Object| {
        let first = rule.ranges.first()?.first;
        let places = rule.ranges.iter().flat_map(|range| {
            let held = |lines: &[u32], axis| {
                let (from, to) = range.span(axis);
                lines.partition_point(|&it| it < from)..lines.partition_point(|&it| it <= to)
            };
            let across = &columns[held(columns, Axis::Column)];
            let down = rows[held(rows, Axis::Row)].iter();
            down.flat_map(move |&row| across.iter().map(move |&col| CellRef::new(row, col)))
        });
        let test = test_of(rule, first).map(|text| Formula::parse(&text, first));
        let asked = |at| (at, test.as_ref().and_then(|it| questions.ask(it, at)));
        let cells = Vec::from_iter(places.take(room).map(asked));
        room -= cells.len();
        let &(shown, _) = cells.first()?;
        let point = |number| {
            let text = formula_in(rule, &format!("point {number} value"))?;
            questions.ask(&Formula::parse(text, shown), shown)
        };
        let points = (1..=5).map(point).collect();
        Some(Trial {
            rule,
            cells,
            points,
        })
    };
    sheet
        .objects_of(Kind::ConditionalFormat)
        .filter_map(trial)
        .collect()
}

/// The effects on each cell of some rows and columns, the strongest first.
pub(super) fn effects(
    snapshot: &Snapshot,
    graph: &Graph<'_>,
    index: usize,
    lines: &[Vec<u32>; 2],
) -> BTreeMap<CellRef, Vec<Effect>> {
    let (sheet, theme) = (&snapshot.sheets[index], Theme::of(snapshot));
    let mut questions = Questions {
        sheet: index,
        changes: Vec::new(),
        used_columns: HashMap::new(),
    };
    let trials = trials(sheet, lines, &mut questions);
    let answers = questions.answers(&Model::new(graph));
    // Each cell also says whether a rule has stopped the later ones.
    let mut found: HashMap<CellRef, (Vec<Effect>, bool)> = HashMap::new();
    for Trial {
        rule,
        cells,
        points,
    } in trials
    {
        let points = Vec::from_iter(points.iter().map(|&it| answers[it?].number()));
        let has_test = rule.fields.get("formula").is_some();
        let population = (!has_test).then(|| Population::new(sheet, rule, &points, &theme));
        for (at, answer) in cells {
            let value = sheet.cells.get(at).map(|cell| cell.value);
            let is_met = match (&population, answer.map(|it| &answers[it])) {
                (Some(all), _) => value.is_some_and(|value| all.picks(value)),
                (_, Some(Scalar::Boolean(truth))) => *truth,
                (_, Some(Scalar::Number(number))) => *number != 0.0,
                _ => false,
            };
            let graphic = || population.as_ref()?.graphic(value?.number()?.to_f64());
            let effect = is_met.then(|| format_of(rule));
            if let Some(effect) = effect.or_else(|| graphic().map(Effect::Graphic)) {
                let (effects, is_stopped) = found.entry(at).or_default();
                effects.extend((!*is_stopped).then_some(effect));
                *is_stopped |= rule.fields.get("stop if true").is_some();
            }
        }
    }
    found.into_iter().map(|(at, it)| (at, it.0)).collect()
}
