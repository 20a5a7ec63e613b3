//! What makes Excel offer to repair a workbook, or refuse it. Every workbook that is written is held to these rules.
//!
//! | Rule | What the writer does |
//! |---|---|
//! | Elements stand in the schema's order | Puts each new one in its place |
//! | The calculation chain lists only formulas | Drops the chain when a formula comes, goes or moves. Excel makes a new one. |
//! | A table has a row, and columns that match its range and its header cells, which are text | Refuses the edit |
//! | A formula names only columns that its table has | Refuses the edit |
//! | Merged ranges, tables and array formulas do not overlap, nor do a table and the sheet's filter | Refuses the edit |
//! | Names of sheets, ranges and tables are unique, and a sheet is visible | Refuses the edit |
//! | A hidden sheet is not selected | Takes it out of the selection |
//! | Sheets, tables, pivot caches and shapes have unique ids | Gives a copy a free one |
//! | A copy points at its own number formats, fonts, people and defined names | Copies and renumbers those too |
//! | Each part has a content type, and each relationship a part | Declares new parts, and drops those that nothing links to any longer |

use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::{Axis, CellRef, Expr, Range, Specifier};
use xldiff_graph::{TableError, table_area};
use xldiff_snapshot::{FillKind, Kind, Object, Sheet, Snapshot, Visibility};

use crate::verify::{About, Fault, described, is_derived};

/// A broken rule. Its key names the rule and the thing, and stays the same when cells move.
struct Damage {
    key: String,
    fault: Fault,
}

#[derive(Default)]
struct Survey {
    found: Vec<Damage>,
    sheet: Option<usize>,
}

impl Survey {
    fn note(&mut self, key: String, about: About, text: String) {
        let fault = Fault {
            sheet: self.sheet,
            about,
            text,
        };
        self.found.push(Damage { key, fault });
    }

    fn object(&mut self, object: &Object, problem: &str) {
        let key = format!("{:?} {} {problem}", object.kind, object.name);
        let text = format!("{} would {problem}", described(object));
        self.note(key, About::Object(Box::new(object.clone())), text);
    }

    fn sheets(&mut self, text: String) {
        self.note(text.clone(), About::Sheets, text);
    }

    fn of(snapshot: &Snapshot) -> Vec<Damage> {
        let mut this = Self::default();
        if snapshot
            .sheets
            .iter()
            .all(|it| it.visibility != Visibility::Visible)
        {
            this.sheets("no sheet would be visible".into());
        }
        let tables = snapshot
            .objects_of(Kind::Table)
            .filter(|(_, it)| !it.ranges.is_empty());
        let tables = Vec::from_iter(tables);
        let mut seen = BTreeSet::new();
        for (sheet, object) in snapshot
            .objects_of(Kind::Name)
            .chain(tables.iter().copied())
        {
            this.sheet = sheet;
            if !seen.insert((
                sheet.filter(|_| object.kind == Kind::Name),
                object.name.to_lowercase(),
            )) {
                this.object(object, "have the name of another name or table");
            }
        }
        let tables =
            BTreeMap::from_iter(tables.iter().map(|(_, it)| (it.name.to_lowercase(), *it)));
        let mut seen = BTreeSet::new();
        for (index, sheet) in snapshot.sheets.iter().enumerate() {
            this.sheet = Some(index);
            let name = &sheet.name;
            let is_valid = (1..=31).contains(&name.encode_utf16().count())
                && !name.contains(['[', ']', ':', '*', '?', '/', '\\']);
            if !seen.insert(name.to_lowercase()) || !is_valid {
                this.sheets(format!("a sheet cannot be called {name}"));
            }
            this.overlaps(sheet);
            sheet
                .objects_of(Kind::Table)
                .for_each(|table| this.table(table, sheet));
            this.formulas(sheet, &tables);
        }
        this.found
    }

    fn overlaps(&mut self, sheet: &Sheet) {
        let placed = |kind| {
            let objects = sheet.objects_of(kind).filter(|it| !is_derived(it, true));
            objects.filter_map(|it| Some((*it.ranges.first()?, it)))
        };
        for (_, object) in overlapping(placed(Kind::MergedRange).chain(placed(Kind::Table))) {
            self.object(object, "overlap a merged range or a table");
        }
        for (range, filter) in placed(Kind::Filter).filter(|it| it.1.fields.is_empty()) {
            if placed(Kind::Table).any(|(table, _)| table.intersection(range).is_some()) {
                self.object(filter, "overlap a table");
            }
        }
        // A spill is only as large as it has room to be.
        let arrays = sheet
            .cells
            .fills()
            .iter()
            .filter(|it| it.range.cell_count() > 1);
        let fixed = arrays
            .clone()
            .filter(|it| it.kind != FillKind::Spill)
            .map(|it| it.range);
        let anchors = sheet
            .cells
            .fills()
            .iter()
            .filter(|it| it.kind == FillKind::Spill || it.range.cell_count() == 1);
        let all = fixed.clone().chain(anchors.map(|it| it.range.first.into()));
        let on_arrays = overlapping(all.map(|it| (it, it.first)))
            .into_iter()
            .flat_map(|(a, b)| [a, b]);
        let bodies = || placed(Kind::Table).chain(placed(Kind::MergedRange));
        let in_bodies =
            fixed.filter(|range| bodies().any(|(body, _)| body.intersection(*range).is_some()));
        for at in on_arrays.chain(in_bodies.map(|it| it.first)) {
            let text = format!(
                "the array formula in {}!{at} would overlap another, a table or a merged range",
                sheet.name
            );
            self.note("overlapping arrays".into(), About::Cell(at), text);
        }
    }

    fn table(&mut self, object: &Object, sheet: &Sheet) {
        let table = object.as_table();
        let Some(range) = table.range else {
            return;
        };
        let names: BTreeSet<String> = table.column_names().map(str::to_lowercase).collect();
        let headers = table.columns().filter(|_| table.header_rows > 0);
        let headers = Vec::from_iter(
            headers.map(|(col, name)| (name, sheet.cells.get(CellRef::new(range.first.row, col)))),
        );
        let fits = |(name, cell): &(&str, Option<xldiff_snapshot::Cell<'_>>)| {
            cell.is_some_and(|it| {
                it.formula.is_none() && it.value.text().is_none_or(|text| text == *name)
            })
        };
        if names.len() != range.extent(Axis::Column) as usize || !headers.iter().all(fits) {
            self.object(object, "have columns that do not match its header cells");
        } else if headers
            .iter()
            .any(|(_, cell)| cell.is_some_and(|it| it.value.text().is_none()))
        {
            self.object(object, "have a header that is not text");
        }
        if table.records().is_none() {
            self.object(object, "have no row");
        }
    }

    fn formulas(&mut self, sheet: &Sheet, tables: &BTreeMap<String, &Object>) {
        for formula in sheet.cells.formulas() {
            let mut lacking = None;
            if let Some(tree) = formula
                .without_areas()
                .contains('[')
                .then(|| formula.tree().ok())
                .flatten()
            {
                tree.walk(&mut |expr| {
                    if let Expr::Table {
                        prefix: "",
                        table,
                        specifier,
                    } = expr
                        && let Some(&table) = tables.get(&table.to_lowercase())
                        && matches!(
                            table_area(table, &Specifier::parse(specifier)),
                            Err(TableError::NoSuchColumn)
                        )
                    {
                        lacking = Some((table, *specifier));
                    }
                });
            }
            let Some((table, specifier)) = lacking else {
                continue;
            };
            let holds_it = |cell: &xldiff_snapshot::Cell<'_>| {
                cell.formula
                    .is_some_and(|id| sheet.cells.formula(id) == formula)
            };
            if let Some(cell) = sheet.cells.iter().find(holds_it) {
                let column = format!("{}{specifier}", table.name);
                let text = format!(
                    "{}!{} would read {column}, a column that is gone",
                    sheet.name, cell.at
                );
                self.note(
                    column,
                    About::Column(cell.at, Box::new(table.clone())),
                    text,
                );
            }
        }
    }
}

/// Each pair of things whose ranges overlap, the upper one first.
fn overlapping<T: Copy>(things: impl Iterator<Item = (Range, T)>) -> Vec<(T, T)> {
    let mut all = Vec::from_iter(things);
    all.sort_by_key(|(range, _)| *range);
    let mut open: Vec<(Range, T)> = Vec::new();
    let overlap = |(range, thing): (Range, T)| {
        open.retain(|above| above.0.last.row >= range.first.row);
        let above = open
            .iter()
            .find(|above| above.0.intersection(range).is_some())
            .map(|it| it.1);
        open.push((range, thing));
        Some((above?, thing))
    };
    all.into_iter().filter_map(overlap).collect()
}

/// What is wrong with a workbook that was wrong with none of the `inputs`, and so is ours to refuse.
pub(crate) fn new_faults<'a>(
    output: &Snapshot,
    inputs: impl IntoIterator<Item = &'a Snapshot>,
) -> Vec<Fault> {
    let found = Survey::of(output);
    if found.is_empty() {
        return Vec::new();
    }
    let known = BTreeSet::from_iter(inputs.into_iter().flat_map(Survey::of).map(|it| it.key));
    found
        .into_iter()
        .filter(|it| !known.contains(&it.key))
        .map(|it| it.fault)
        .collect()
}

/// Why Excel would offer to repair a workbook, if it would.
pub fn damage(workbook: &Snapshot) -> Option<String> {
    new_faults(workbook, []).pop().map(|fault| fault.text)
}
