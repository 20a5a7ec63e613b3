//! Compares what was read back with what was intended.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cell, Kind, Object, Sheet, Snapshot, Value};

use crate::grid::looks_in;

/// Something that is wrong with a workbook.
#[derive(Debug)]
pub(crate) struct Fault {
    pub sheet: Option<usize>,
    pub about: About,
    pub text: String,
}

#[derive(Debug)]
pub(crate) enum About {
    Cell(CellRef),
    Look(CellRef),
    Object(Box<Object>),
    /// A formula in a cell, and the table that lacks a column which it reads.
    Column(CellRef, Box<Object>),
    Sheets,
    Other,
}

pub(crate) fn fault(sheet: Option<usize>, about: About, text: String) -> Option<Fault> {
    Some(Fault { sheet, about, text })
}

/// The first thing in which two snapshots differ. On a sheet that has `kept` ranges, looks count only there.
pub(crate) fn difference(
    intended: &Snapshot,
    read: &Snapshot,
    kept: &BTreeMap<usize, Vec<Range>>,
) -> Option<Fault> {
    let tabs = |it: &Snapshot| {
        let tab = |it: &Sheet| (it.name.clone(), xldiff_diff::SheetProperties::of(it));
        Vec::from_iter(it.sheets.iter().map(tab))
    };
    if tabs(intended) != tabs(read) {
        return fault(
            None,
            About::Sheets,
            "the sheets would not be as intended".into(),
        );
    }
    if intended.scripts != read.scripts || intended.calendar != read.calendar {
        return fault(
            None,
            About::Other,
            "the code or the calendar would not be as intended".into(),
        );
    }
    for (index, (wanted, found)) in intended.sheets.iter().zip(&read.sheets).enumerate() {
        let name = &wanted.name;
        if let Some(at) = first_other_cell(wanted, found) {
            let [wanted, found] = [wanted, found].map(|it| {
                let cell = it.cells.get(at);
                cell.map_or("nothing".to_owned(), |cell| {
                    it.cells.content(&cell, intended.calendar)
                })
            });
            return fault(
                Some(index),
                About::Cell(at),
                format!("{name}!{at} would hold {found}, and not {wanted}"),
            );
        }
        let ranges = kept.get(&index).map_or(&[Range::SHEET][..], Vec::as_slice);
        if let Some(at) = ranges
            .iter()
            .find_map(|&range| first_other_look(index, range, intended, read))
        {
            return fault(
                Some(index),
                About::Look(at),
                format!("{name}!{at} would not look as intended"),
            );
        }
        if Axis::BOTH
            .iter()
            .any(|&axis| wanted.lines(axis) != found.lines(axis))
        {
            return fault(
                Some(index),
                About::Other,
                format!("the rows or columns of {name} would not be as intended"),
            );
        }
        if let Some(object) = other_object(&wanted.objects, &found.objects, true) {
            let text = format!("{} on {name} would not be as intended", described(object));
            return fault(Some(index), About::Object(Box::new(object.clone())), text);
        }
    }
    let object = other_object(&intended.objects, &read.objects, false)?;
    let text = format!("{} would not be as intended", described(object));
    fault(None, About::Object(Box::new(object.clone())), text)
}

pub(crate) fn described(object: &Object) -> String {
    let category = object.kind.info().category.name().replace('_', " ");
    format!("the {category} {} {}", object.name, object.place())
        .replace("  ", " ")
        .trim_end()
        .to_owned()
}

fn first_other_cell(wanted: &Sheet, found: &Sheet) -> Option<CellRef> {
    let mut same_formulas = BTreeMap::new();
    let mut is_same = |a: &Cell, b: &Cell| {
        let same_formula = match (a.formula, b.formula) {
            (Some(x), Some(y)) => {
                let is_equal =
                    || wanted.cells.formula(x).text(a.at) == found.cells.formula(y).text(a.at);
                *same_formulas.entry((x, y)).or_insert_with(is_equal)
                    && wanted.cells.fill_from(a.at) == found.cells.fill_from(a.at)
            }
            (x, y) => x == y,
        };
        // The newer errors cannot be stored as results.
        let is_dropped = !a.is_hardcoded() && b.value == Value::Empty;
        a.at == b.at && same_formula && (is_dropped || a.value.plain() == b.value.plain())
    };
    let is_stored = |cell: &Cell| !(cell.is_filled && matches!(cell.value, Value::Error(_)));
    let (mut left, mut right) = (
        wanted.cells.iter().filter(is_stored),
        found.cells.iter().filter(is_stored),
    );
    loop {
        match (left.next(), right.next()) {
            (None, None) => break,
            (Some(a), Some(b)) if is_same(&a, &b) => {}
            (a, b) => return a.into_iter().chain(b).map(|cell| cell.at).min(),
        }
    }
    let is_text = |at: &CellRef| {
        wanted
            .cells
            .get(*at)
            .is_some_and(|it| it.is_hardcoded() && it.value.text().is_some())
    };
    let rich = wanted
        .rich_text
        .iter()
        .chain(found.rich_text.iter())
        .map(|(at, _)| at);
    rich.filter(is_text)
        .find(|&at| wanted.rich_text.at(at) != found.rich_text.at(at))
}

fn first_other_look(
    sheet: usize,
    within: Range,
    intended: &Snapshot,
    read: &Snapshot,
) -> Option<CellRef> {
    let [wanted, found] = [intended, read].map(|it| &it.sheets[sheet].formats);
    let bands = wanted.bands().iter().chain(found.bands());
    let rows: BTreeSet<u32> = bands
        .flat_map(|band| [band.first, band.last + 1])
        .chain([within.first.row])
        .collect();
    let mut checked = BTreeSet::new();
    let (first, last) = (within.first.col as usize, within.last.col as usize);
    rows.range(within.first.row..=within.last.row)
        .find_map(|&row| {
            let bands = [wanted, found].map(|formats| (formats, formats.band(row)));
            let key = bands.map(|(formats, band)| band.map(|it| (it.row_format, formats.runs(it))));
            if !checked.insert(key) {
                return None;
            }
            let [a, b] = bands.map(|(formats, band)| looks_in(formats, band));
            let starts_run =
                |&col: &usize| col == first || (a[col], b[col]) != (a[col - 1], b[col - 1]);
            let col = (first..=last)
                .filter(starts_run)
                .find(|&col| intended.format(a[col]) != read.format(b[col]))?;
            Some(CellRef::new(row, col as u32))
        })
}

/// Whether an object only follows from others, so that no step sets it.
pub(crate) fn is_derived(object: &Object, is_on_sheet: bool) -> bool {
    match (object.kind, object.name.as_str()) {
        (Kind::Setting, "stacking") | (Kind::Addin, "add-in functions") => true,
        (Kind::MergedRange, _) => object.ranges.iter().all(|range| range.cell_count() == 1),
        // Fingerprints of parts that come and go with a sheet or a drawing.
        (Kind::Other, name) => {
            !is_on_sheet
                && [
                    "xl/diagrams/",
                    "xl/customProperty",
                    "xl/media/",
                    "xl/embeddings/",
                    "xl/theme/themeOverride",
                ]
                .iter()
                .any(|start| name.starts_with(start))
        }
        _ => false,
    }
}

fn other_object<'a>(
    wanted: &'a [Object],
    found: &'a [Object],
    is_on_sheet: bool,
) -> Option<&'a Object> {
    let [wanted, found] = [wanted, found].map(|objects| {
        let mut objects = Vec::from_iter(objects.iter().filter(|it| !is_derived(it, is_on_sheet)));
        // Only the order of rules means something.
        objects.sort_by_key(|it| (it.kind, (!it.kind.info().has_priority).then_some(*it)));
        objects
    });
    let is_same = |a: &Object, b: &Object| {
        let sorted = |it: &'_ Object| BTreeSet::from_iter(it.fields.iter().cloned());
        let is_setting = matches!(
            a.kind,
            Kind::Setting | Kind::Print | Kind::Name | Kind::Table
        );
        let same_fields = a.fields == b.fields || (is_setting && sorted(a) == sorted(b));
        (a.kind, &a.name, &a.ranges) == (b.kind, &b.name, &b.ranges) && same_fields
    };
    let index = wanted
        .iter()
        .zip(&found)
        .take_while(|(a, b)| is_same(a, b))
        .count();
    wanted
        .get(index)
        .into_iter()
        .chain(found.get(index))
        .copied()
        .min()
}
