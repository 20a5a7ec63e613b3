//! One side of a merge: its workbook, and what it did to the base.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use foldhash::HashSet;
use xldiff_diff::{
    Action, Category, Change, Diff, FormatOrigin, Operation, PartOf, Place, Rewriter, SheetPair,
};
use xldiff_formula::{Axis, CellRef, Expr, Prefix, Range, Specifier};
use xldiff_graph::table_area;
use xldiff_snapshot::{FieldValue, Kind, Snapshot};

pub(crate) struct EditedCopy<'a> {
    pub snapshot: &'a Snapshot,
    pub diff: &'a Diff,
    /// Takes the base's cells and objects to this side.
    pub from_base: Rewriter<'a>,
    /// The categories that another program than the base's wrote in its own way.
    pub resaved: BTreeSet<Category>,
    /// What a person did on each of this side's own sheets, and then to the workbook.
    by_sheet: Vec<Vec<&'a Change>>,
    pub on_workbook: Vec<&'a Change>,
    /// All its changes to objects, with those that a save made.
    pub object_changes: Vec<&'a Change>,
    /// Its own cells whose content it set or cleared.
    pub edited: HashSet<Place>,
    /// By base sheet, what the formulas that it wrote refer to there.
    references: HashMap<usize, Vec<Reference<'a>>>,
    /// The names and tables that those formulas use, in lower case.
    used_names: HashSet<String>,
}

struct Reference<'a> {
    /// In the base. `None` for cells that the side added.
    range: Option<Range>,
    writer: &'a Change,
}

/// The lines of a base sheet in which a side changed something, each with one such change.
pub(crate) type Touched<'a> = BTreeMap<u32, &'a Change>;

impl<'a> EditedCopy<'a> {
    pub fn new(base: &'a Snapshot, snapshot: &'a Snapshot, diff: &'a Diff) -> Self {
        let saves = diff
            .changes
            .iter()
            .filter(|it| it.part_of == Some(PartOf::Save) && diff.saved_by.is_some());
        let mut side = Self {
            snapshot,
            diff,
            from_base: Rewriter::new(base, diff.changes.iter().map(|it| &it.operation)),
            resaved: saves.map(Change::category).collect(),
            by_sheet: vec![Vec::new(); snapshot.sheets.len()],
            on_workbook: Vec::new(),
            object_changes: diff
                .changes
                .iter()
                .filter(|it| it.operation.object_edit().is_some())
                .collect(),
            edited: HashSet::default(),
            references: HashMap::new(),
            used_names: HashSet::default(),
        };
        let by_people = diff
            .changes
            .iter()
            .filter(|change| change.part_of != Some(PartOf::Save));
        for change in by_people.filter(|it| {
            !matches!(
                it.operation,
                Operation::DropResults { .. } | Operation::ChangeDisplay(_)
            )
        }) {
            match change.operation.sheet().map(|sheet| sheet.new) {
                Some(Some(sheet)) => side.by_sheet[sheet].push(change),
                Some(None) => {}
                None => side.on_workbook.push(change),
            }
            side.edited.extend(side.place_of(change));
            side.note_formulas(change);
        }
        side
    }

    /// The side's own cell that a change set or cleared.
    pub fn place_of(&self, change: &Change) -> Option<Place> {
        let Operation::SetCell(edit) = &change.operation else {
            return None;
        };
        edit.new_place()
            .or_else(|| self.diff.alignment.forward(edit.from?))
    }

    /// `sheet` is one of the side's own.
    pub fn on_sheet(&self, sheet: usize) -> &[&'a Change] {
        &self.by_sheet[sheet]
    }

    /// What became of a base sheet, unless the side removed it.
    pub fn pair(&self, base_sheet: usize) -> Option<&'a SheetPair> {
        self.diff.alignment.of_old(base_sheet)
    }

    pub fn uses_name(&self, name: &str) -> bool {
        self.used_names.contains(&name.to_lowercase())
    }

    fn note_formulas(&mut self, change: &'a Change) {
        let own_sheet = change.operation.sheet().and_then(|sheet| sheet.new);
        let in_cell = change
            .operation
            .cell_edit()
            .and_then(|edit| edit.new.as_ref()?.formula());
        let object = change
            .operation
            .object_edit()
            .and_then(|edit| edit.new.as_ref());
        let in_object = object
            .iter()
            .flat_map(|object| object.fields.iter())
            .filter_map(|field| match &field.value {
                FieldValue::Formula(formula) => Some(formula.as_str()),
                FieldValue::Text(_) => None,
            });
        for tree in in_cell
            .into_iter()
            .chain(in_object)
            .filter_map(|formula| Expr::parse(formula).ok())
        {
            tree.walk(&mut |expr| match *expr {
                Expr::Name { name, .. } => _ = self.used_names.insert(name.to_lowercase()),
                Expr::Table {
                    table, specifier, ..
                } => {
                    self.used_names.insert(table.to_lowercase());
                    let mut tables = self.snapshot.objects_of(Kind::Table);
                    if let Some((sheet, table)) =
                        tables.find(|(_, it)| it.name.eq_ignore_ascii_case(table))
                        && let Ok(area) = table_area(table, &Specifier::parse(specifier))
                    {
                        let rows = table.ranges[0].span(Axis::Row);
                        self.note_reference(sheet, area.range().with_span(Axis::Row, rows), change);
                    }
                }
                Expr::Area { prefix, area } => {
                    let named = Some(Prefix::parse(prefix)).filter(|it| it.book.is_none());
                    let sheet = if prefix.is_empty() {
                        own_sheet
                    } else {
                        named.and_then(|it| self.snapshot.sheet_index(&it.sheet))
                    };
                    self.note_reference(sheet, area.range(), change);
                }
                _ => {}
            });
        }
    }

    fn note_reference(&mut self, sheet: Option<usize>, range: Range, writer: &'a Change) {
        if let Some(pair) = sheet.and_then(|sheet| self.diff.alignment.of_new(sheet)) {
            let range = in_base(pair, range);
            self.references
                .entry(pair.old)
                .or_default()
                .push(Reference { range, writer });
        }
    }

    /// The ranges of a base sheet to which the side wrote references, each with the change that did.
    pub fn references_to(&self, base_sheet: usize) -> impl Iterator<Item = (Range, &'a Change)> {
        let references = self.references.get(&base_sheet).into_iter().flatten();
        references.filter_map(|it| Some((it.range?, it.writer)))
    }

    /// The changes that wrote a reference to a base sheet.
    pub fn readers_of(&self, base_sheet: usize) -> impl Iterator<Item = &'a Change> {
        self.references
            .get(&base_sheet)
            .into_iter()
            .flatten()
            .map(|it| it.writer)
    }

    /// A change that wrote a reference to nothing but these cells of the base.
    pub fn refers_into(&self, base_sheet: usize, cells: Range) -> Option<&'a Change> {
        Some(
            self.references_to(base_sheet)
                .find(|(range, _)| cells.encloses(*range))?
                .1,
        )
    }

    /// The lines of the base whose deletion would lose something that this side put there.
    pub fn touched(&self, pair: &SheetPair, axis: Axis) -> Touched<'a> {
        let mut touched = Touched::new();
        for &change in self.on_sheet(pair.new) {
            let places = match &change.operation {
                // A formula in a new column is filled down it, and means nothing without its row.
                Operation::SetCell(edit)
                    if edit
                        .new
                        .as_ref()
                        .is_some_and(|new| !(new.is_formula() && change.is_carried())) =>
                {
                    let from = edit
                        .new_place()
                        .and_then(|place| self.diff.alignment.backward(place));
                    let line = from
                        .map_or(pair.map(axis).backward(edit.at().line(axis)), |(_, at)| {
                            Some(at.line(axis))
                        });
                    touched.extend(line.map(|line| (line, change)));
                    continue;
                }
                Operation::SetFormats(edit)
                    if edit.origin == FormatOrigin::Person && change.is_edit() =>
                {
                    &edit.ranges[..]
                }
                Operation::ReplaceObject(edit)
                    if edit.action != Action::Removed && change.category() != Category::Sheet =>
                {
                    &edit.ranges[..]
                }
                _ => continue,
            };
            // What spreads over more lines outlives any one of them.
            let single = places.iter().map(|range| range.first.line(axis));
            if places.iter().all(|range| range.extent(axis) == 1)
                && single.clone().min() == single.clone().max()
            {
                touched.extend(
                    single
                        .filter_map(|line| pair.map(axis).backward(line))
                        .map(|line| (line, change)),
                );
            }
        }
        touched
    }
}

/// Where a range of a side was in the base, if its corners were there.
pub(crate) fn in_base(pair: &SheetPair, range: Range) -> Option<Range> {
    let line = |axis: Axis, at: CellRef| match range.extent(axis) == axis.size() {
        true => Some(at.line(axis)),
        false => pair.map(axis).slot_backward(at.line(axis)),
    };
    let [first, last] = [range.first, range.last]
        .map(|at| Some(CellRef::new(line(Axis::Row, at)?, line(Axis::Column, at)?)));
    Some(Range::new(first?, last?))
}

/// A change in a few words, for a conflict: `changed B5 to 0.27`.
pub(crate) fn brief(change: &Change) -> String {
    let (operation, action) = (&change.operation, change.action());
    match (operation.cell_edit(), operation.name(), change.place()) {
        (Some(edit), ..) => match &edit.new {
            Some(new) => format!("set {}!{} to {}", edit.sheet.name, edit.at(), new.text()),
            None => format!("cleared {}!{}", edit.sheet.name, edit.at()),
        },
        (_, Some(name), _) => format!(
            "{action} the {} \"{name}\"",
            change.category().name().replace('_', " ")
        ),
        (_, _, place) => {
            let from = operation
                .old_ranges()
                .first()
                .filter(|_| action == Action::Moved)
                .map(|from| format!(" from {from}"));
            let word = if from.is_some() { "to" } else { "at" };
            let place = place
                .map(|place| format!("{} {word} {place}", from.unwrap_or_default()))
                .unwrap_or_default();
            format!(
                "{action} a {}{place}",
                change.category().name().replace('_', " ")
            )
        }
    }
}

/// The three workbooks of a merge.
pub(crate) struct MergeInputs<'a> {
    pub base: &'a Snapshot,
    pub ours: EditedCopy<'a>,
    pub theirs: EditedCopy<'a>,
}
