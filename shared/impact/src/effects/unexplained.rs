//! Finds the results that moved though no edit reaches them, as when a link was refreshed.
//!
//! To say that wrongly is worse than to say nothing, so whatever an edit may have reached counts as
//! explained.

use foldhash::HashSet;
use xldiff_diff::{Category, Change, Operation, PartOf, Place, Results};
use xldiff_formula::{Expr, Outside, Range};
use xldiff_graph::{Graph, Reach, Run};
use xldiff_snapshot::Kind;

use super::tracer::STEPS;
use super::versions::Versions;

/// `moved` are in order.
pub(super) fn find(
    versions: &Versions<'_>,
    changes: &[Change],
    moved: &[Place],
    results: &mut Results,
) {
    if moved.is_empty() {
        return;
    }
    let changes = Vec::from_iter(changes.iter().filter(|it| it.part_of != Some(PartOf::Save)));
    let changes_everything = |change: &&Change| match &change.operation {
        Operation::SetCalendar { .. } => true,
        // As precision and iteration do. A new mode only delays results.
        Operation::ReplaceObject(edit) if edit.object().name == "calculation" => {
            edit.fields.iter().any(|it| it.field != "mode")
        }
        _ => false,
    };
    if changes.iter().any(changes_everything) {
        return;
    }
    let graph = versions.new.graph();
    let mut reach = Reach::new(graph, STEPS + 4 * moved.len() + changes.len());
    seed_edits(&mut reach, versions, &changes);
    let Some(mut left) = unreached(reach, moved, &changes) else {
        return;
    };

    let count = left.len();
    let mut reach = Reach::new(graph, STEPS + 4 * count);
    let is_volatile = |expr: &Expr<'_>| matches!(expr, Expr::Call(call) if matches!(call.function.outside, Some(Outside::Clock | Outside::Chance | Outside::Machine)));
    if count > 0 {
        seed_where(&mut reach, graph, is_volatile, |_| false);
    }
    left = unreached(reach, &left, &[]).unwrap_or(left);
    results.volatile = count - left.len();

    let origins = versions.put_origins_first(&mut left);
    let origins: HashSet<Place> = left[..origins].iter().copied().collect();
    results.unexplained = versions.list(&left, |place| {
        origins.contains(&place).then(|| reason(versions, place))?
    });
}

/// Those of `places` that are neither reached nor edited. `None` if that cannot be told in time.
fn unreached(mut reach: Reach<'_>, places: &[Place], changes: &[&Change]) -> Option<Vec<Place>> {
    reach.spread();
    let mut is_explained = vec![false; places.len()];
    let edited = changes.iter().filter_map(|change| match &change.operation {
        Operation::SetCell(edit) => edit.new_place(),
        _ => None,
    });
    let snapshot = reach.graph().snapshot;
    for (sheet, at) in reach.cells().chain(edited) {
        let range = snapshot.sheets[sheet]
            .cells
            .fill_from(at)
            .map_or(at.into(), |fill| fill.range);
        let start = places.partition_point(|&place| place < (sheet, range.first));
        let in_rows =
            (start..places.len()).take_while(|&index| places[index] <= (sheet, range.last));
        in_rows.for_each(|index| is_explained[index] |= range.contains(places[index].1));
    }
    let left = places
        .iter()
        .zip(is_explained)
        .filter(|(_, is_explained)| !is_explained);
    reach
        .is_complete()
        .then(|| left.map(|(&place, _)| place).collect())
}

/// Visits the formulas that have such an expression, themselves or in a name, or are such a run.
fn seed_where(
    reach: &mut Reach<'_>,
    graph: &Graph<'_>,
    has: impl Fn(&Expr<'_>) -> bool,
    is: impl Fn(&Run) -> bool,
) {
    let names = graph.snapshot.objects_of(Kind::Name).filter(|(_, name)| {
        let target = name.as_name().refers_to;
        Expr::parse(target).is_ok_and(|tree| tree.any(&has))
    });
    let names: HashSet<&str> = names.map(|(_, name)| name.name.as_str()).collect();
    let formulas = graph.snapshot.sheets.iter().map(|sheet| {
        let trees = sheet.cells.formulas().iter().map(|formula| formula.tree());
        Vec::from_iter(trees.map(|tree| tree.is_ok_and(|tree| tree.any(&has))))
    });
    let formulas = Vec::from_iter(formulas);
    for (index, run) in graph.runs.iter().enumerate() {
        let uses_name = || {
            graph
                .links(run)
                .names
                .iter()
                .any(|name| names.contains(name.as_str()))
        };
        if formulas[run.sheet][run.formula.index()] || uses_name() || is(run) {
            reach.visit(index, run.range, 1);
        }
    }
}

fn seed_edits(reach: &mut Reach<'_>, versions: &Versions<'_>, changes: &[&Change]) {
    let graph = versions.new.graph();
    let (mut names, mut reshapes, mut changes_links) = (HashSet::default(), false, false);
    for change in changes {
        let (operation, category) = (&change.operation, change.category());
        names.extend(
            operation
                .name()
                .filter(|_| category == Category::Name)
                .map(String::from),
        );
        changes_links |= category == Category::ExternalLink;
        reshapes |= matches!(
            category,
            Category::Sheet | Category::Row | Category::Column | Category::Range | Category::Vba
        );
        let Some(sheet) = operation.sheet().and_then(|sheet| sheet.new) else {
            continue;
        };
        let range = match operation {
            Operation::SetCell(edit) => edit.to.map(|at| {
                let fills = edit
                    .old
                    .iter()
                    .chain(&edit.new)
                    .filter_map(|content| content.fill());
                fills.map(|fill| fill.range).fold(at.into(), Range::union)
            }),
            // What read the lost lines now reads their neighbours, or has a `#REF!`.
            Operation::DeleteLines { lines } | Operation::EmptyLines { lines } => {
                let map = versions
                    .alignment
                    .of_new(sheet)
                    .map(|pair| pair.map(lines.axis));
                let (first, last) = lines.span();
                let around = map.and_then(|map| {
                    map.span((
                        first.saturating_sub(1),
                        (last + 1).min(lines.axis.size() - 1),
                    ))
                });
                around.map(|(first, last)| Range::lines(lines.axis, first, last))
            }
            // A line that moved out of a range changes it too.
            Operation::MoveLines { lines, from } => Some(lines.range.union(*from)),
            Operation::MoveSheet { .. } | Operation::AddSheet { .. } => Some(Range::SHEET),
            _ if matches!(category, Category::Format | Category::ValueEvaluated) => None,
            _ => operation.place(),
        };
        range
            .into_iter()
            .for_each(|range| reach.feed(sheet, range, 1));
        if let Operation::MoveBlock {
            from_sheet, from, ..
        } = operation
        {
            from_sheet
                .new
                .into_iter()
                .for_each(|sheet| reach.feed(sheet, *from, 1));
        }
    }
    if changes.is_empty() {
        return;
    }
    let depends_on_layout = |expr: &Expr<'_>| match expr {
        Expr::Call(call) => {
            call.arguments.is_empty()
                && matches!(call.function.name, "ROW" | "COLUMN" | "SHEET" | "SHEETS")
                || call
                    .parameters()
                    .any(|(it, _)| it == xldiff_formula::Parameter::Place)
        }
        Expr::Area { prefix, .. } => prefix.contains(':') || expr.is_broken(),
        Expr::Apply { .. } | Expr::Deleted { .. } => true,
        _ => false,
    };
    let may_be_reached = |run: &Run| {
        let links = graph.links(run);
        !links.unresolved.is_empty()
            || links.names.iter().any(|name| names.contains(name))
            || (changes_links && !links.books.is_empty())
    };
    seed_where(
        reach,
        graph,
        |expr| reshapes && depends_on_layout(expr),
        may_be_reached,
    );
}

/// What may have moved a result whose inputs did not move.
fn reason(versions: &Versions<'_>, (sheet, at): Place) -> Option<String> {
    let (old, new) = (versions.old.snapshot, versions.new.snapshot);
    let cells = &new.sheets[sheet].cells;
    let id = cells.get(at)?.formula?;
    let tree = cells.formula(id).tree().ok()?;
    let from_outside = tree
        .calls()
        .into_iter()
        .find(|call| call.function.outside.is_some());
    Some(
        match (
            versions.new.graph().links_of(sheet, id).books.first(),
            from_outside,
        ) {
            (Some(book), _) => format!("it reads another workbook, {book}"),
            (_, Some(call)) => format!("{} reads from outside the cells", call.function.name),
            _ if tree.any(|expr| matches!(expr, Expr::Apply { .. })) => {
                "it calls a function that is not Excel's".to_owned()
            }
            _ if old.calculation_settings().is_manual || new.calculation_settings().is_manual => {
                "calculation was manual".to_owned()
            }
            _ => return None,
        },
    )
}
