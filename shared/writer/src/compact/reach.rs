//! What a workbook may still need: the cells, names and styles that something could reach.

use std::collections::BTreeSet;

use xldiff_formula::{CellRef, Expr, Prefix, Range, TokenKind, tokenize};
use xldiff_graph::Graph;
use xldiff_snapshot::{
    Anchor, Facet, FieldValue, Kind, Object, Script, ScriptKind, SheetKind, Snapshot,
};

/// More ranges than this on one sheet are kept as the one rectangle around them.
const MOST_KEPT_RANGES: usize = 32;

/// Every object, with the place of its sheet.
pub(super) fn objects(snapshot: &Snapshot) -> impl Iterator<Item = (Option<usize>, &Object)> {
    Kind::ALL.iter().flat_map(|&kind| snapshot.objects_of(kind))
}

pub(super) fn formulas(object: &Object) -> impl Iterator<Item = &str> {
    let fields = object
        .fields
        .iter()
        .filter(|it| matches!(it.value, FieldValue::Formula(_)));
    fields.map(|field| field.value.as_str())
}

fn macros(snapshot: &Snapshot) -> impl Iterator<Item = &Script> {
    snapshot
        .scripts
        .iter()
        .filter(|it| it.kind != ScriptKind::Query && it.has_code())
}

pub(super) fn has_macros(snapshot: &Snapshot) -> bool {
    macros(snapshot).next().is_some()
        || snapshot.sheets.iter().any(|it| it.kind == SheetKind::Macro)
}

fn is_broken_name(object: &Object) -> bool {
    let is_broken = |formula| Expr::parse(formula).is_ok_and(|tree| tree.is_broken());
    object.kind == Kind::Name && formulas(object).any(is_broken)
}

/// The formatted empty cells beyond the content that can be seen or are made to be typed into, as a form's
/// grid and a plan's bars are. More of them than any person draws are what a paste or an export left.
fn drawn_by_hand(
    snapshot: &Snapshot,
    sheet: &xldiff_snapshot::Sheet,
    content: Range,
) -> Vec<Range> {
    /// A plan of a hundred tasks over the days of a year has 36,500.
    const MOST_CELLS: u64 = 50_000;
    let usual = &snapshot.formats[0];
    let size = |range: &Range| {
        range.cell_count() - range.intersection(content).map_or(0, Range::cell_count)
    };
    let shows = |(range, id): (Range, _)| {
        let format = snapshot.format(id);
        let is_seen =
            !format.fill.is_default() || !format.border.is_default() || format.align.checkbox;
        let is_for_typing = format.protection.unlocked || format.number != usual.number;
        // A cell without a fill shows too, in a row or a column that has one.
        let below = sheet
            .formats
            .band(range.first.row)
            .and_then(|it| it.row_format);
        let below = below.or(xldiff_snapshot::Run::find(
            sheet.formats.columns(),
            range.first.col,
        ));
        let stands_out = below.is_some_and(|id| snapshot.format(id).fill != format.fill);
        ((is_seen || is_for_typing || stands_out) && (1..=MOST_CELLS).contains(&size(&range)))
            .then_some(range)
    };
    let mut ranges = Vec::from_iter(sheet.formats.cell_ranges().into_iter().filter_map(shows));
    if ranges.iter().map(size).sum::<u64>() > MOST_CELLS {
        ranges.clear();
    }
    ranges
}

/// For each sheet, the ranges whose cells stay: all up to the last content, whatever a formula or an
/// object reaches beyond that and, with `keeps_drawn`, what a person drew there.
pub(super) fn kept_ranges(snapshot: &Snapshot, keeps_drawn: bool) -> Vec<Vec<Range>> {
    let mut reached: Vec<BTreeSet<Range>> = vec![BTreeSet::new(); snapshot.sheets.len()];
    let graph = Graph::new(snapshot);
    for (sheets, range) in graph.ranges_read() {
        sheets.for_each(|sheet| _ = reached[sheet].insert(range));
    }
    for (sheet, object) in objects(snapshot).filter(|(_, it)| !is_broken_name(it)) {
        // These name whole lines only to say where they are.
        let marks_lines = object.kind == Kind::Print
            || object.name == "frozen panes"
            || object.name == "Print_Titles";
        if marks_lines {
            continue;
        }
        // A rule holds for its range whether or not the file stores cells there.
        if let Some(sheet) = sheet.filter(|_| object.kind.info().anchor != Anchor::Rule) {
            reached[sheet].extend(&object.ranges);
        }
        for formula in
            formulas(object).map(|it| xldiff_formula::Formula::parse(it, CellRef::default()))
        {
            for reference in formula.references() {
                let on = match reference.prefix {
                    "" => sheet,
                    prefix => snapshot.sheet_index(&Prefix::parse(prefix).sheet),
                };
                if let Some(on) = on {
                    reached[on].insert(reference.area.range());
                }
            }
        }
    }
    let kept = |(sheet, reached): (&xldiff_snapshot::Sheet, BTreeSet<Range>)| {
        let filled = sheet.cells.fills().iter().map(|fill| fill.range);
        let content = filled
            .chain(sheet.cells.extent())
            .fold(Range::default(), Range::union);
        let further = Vec::from_iter(
            reached
                .into_iter()
                .chain(
                    keeps_drawn
                        .then(|| drawn_by_hand(snapshot, sheet, content))
                        .into_iter()
                        .flatten(),
                )
                .filter(|range| !content.encloses(*range)),
        );
        match further.len() > MOST_KEPT_RANGES {
            true => vec![further.into_iter().fold(content, Range::union)],
            false => [vec![content], further].concat(),
        }
    };
    snapshot.sheets.iter().zip(reached).map(kept).collect()
}

/// The broken names that no formula, object, query or name that stays mentions.
pub(super) fn unused_broken_names(snapshot: &Snapshot) -> Vec<(Option<usize>, &Object)> {
    let words = |formula: &str| {
        let tokens = tokenize(formula).filter(|it| {
            matches!(
                it.kind,
                TokenKind::Name | TokenKind::Function | TokenKind::Text
            )
        });
        Vec::from_iter(tokens.map(|token| token.text.trim_matches('"').to_lowercase()))
    };
    let (mut unused, others): (Vec<_>, Vec<_>) =
        objects(snapshot).partition(|(_, it)| is_broken_name(it));
    let in_cells = snapshot
        .sheets
        .iter()
        .flat_map(|sheet| sheet.cells.formulas());
    let in_cells = in_cells.map(|formula| formula.text(CellRef::default()));
    // A hyperlink may name its target as text.
    let in_objects = others
        .iter()
        .flat_map(|(_, it)| it.fields.iter().map(|it| it.value.as_str()));
    let in_code = snapshot.scripts.iter().filter_map(|it| it.code.as_deref());
    let mut used: BTreeSet<String> = in_objects.chain(in_code).flat_map(words).collect();
    used.extend(in_cells.flat_map(|formula| words(&formula)));
    loop {
        let needed =
            Vec::from_iter(unused.extract_if(.., |(_, it)| used.contains(&it.name.to_lowercase())));
        if needed.is_empty() {
            return unused;
        }
        used.extend(
            needed
                .iter()
                .flat_map(|(_, it)| formulas(it))
                .flat_map(words),
        );
    }
}
