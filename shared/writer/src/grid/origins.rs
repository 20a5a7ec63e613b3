//! The XML that the cells of an output sheet come from. A snapshot holds 15 digits of a number and
//! the look of a format, so whatever stays is copied from there.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use xldiff_diff::Operation;
use xldiff_formula::CellRef;
use xldiff_package::editing::{RowReader, StoredRow};
use xldiff_snapshot::Value;

use crate::error::Result;
use crate::formulas::Speller;
use crate::input::InputPackage;
use crate::plan::{Plan, Tab};

/// The rows of a sheet of the target, by number.
pub(super) struct OldRows<'a> {
    reader: RowReader<'a>,
    held: BTreeMap<u32, Rc<StoredRow>>,
    /// Rows are asked for in rising order, so those that are past need not be held.
    is_in_order: bool,
}

impl<'a> OldRows<'a> {
    pub fn new(side: &InputPackage<'a>, sheet: usize, is_in_order: bool) -> Result<Self> {
        let mut this = Self {
            reader: RowReader::new(&side.parts.package, &side.sheet_part(sheet)?)?,
            held: BTreeMap::new(),
            is_in_order,
        };
        while !is_in_order && this.read_one()? {}
        Ok(this)
    }

    fn read_one(&mut self) -> Result<bool> {
        let row = self.reader.next_row()?;
        let is_there = row.is_some();
        self.held.extend(row.map(|row| (row.number, Rc::new(row))));
        Ok(is_there)
    }

    /// The number of the first row that is stored at or after `number`.
    pub fn first_from(&mut self, number: u32) -> Result<Option<u32>> {
        loop {
            while self.is_in_order
                && let Some(past) = self.held.first_entry().filter(|it| *it.key() < number)
            {
                past.remove();
            }
            let found = self.held.range(number..).next().map(|(&found, _)| found);
            if found.is_some() || !self.read_one()? {
                return Ok(found);
            }
        }
    }

    pub fn get(&mut self, number: u32) -> Result<Option<Rc<StoredRow>>> {
        self.first_from(number)?;
        Ok(self.held.get(&number).cloned())
    }

    pub fn held_numbers(&self) -> impl Iterator<Item = u32> {
        self.held.keys().copied()
    }
}

/// For each cell that a step sets, its number as the source stores it, if it has one. On the way
/// the speller learns how the source marks its functions.
pub(super) fn edited_cells(
    plan: &Plan,
    tab: &Tab,
    speller: &mut Speller,
) -> Result<HashMap<CellRef, Option<String>>> {
    let mut edited = HashMap::default();
    let mut wanted: BTreeMap<usize, BTreeMap<CellRef, CellRef>> = BTreeMap::new();
    for step in &tab.steps {
        let Operation::SetCell(edit) = &step.operation else {
            continue;
        };
        let Some((at, new)) = edit.to.zip(edit.new.as_ref()) else {
            continue;
        };
        edited.insert(at, None);
        let original = step.original.as_ref().and_then(Operation::cell_edit);
        let Some(((sheet, from), source)) = original
            .and_then(|it| it.new_place())
            .zip(plan.source.as_ref())
        else {
            continue;
        };
        // The snapshot has all the digits of a typed number or day, so a large sheet need not be inflated for them.
        let has_time = match new.value() {
            Value::Date { serial, .. } | Value::Time { serial, .. } => {
                serial.to_f64().fract() != 0.0
            }
            _ => false,
        };
        let cells = &source.snapshot.sheets[sheet].cells;
        if new.is_formula() || has_time || cells.get(from).is_some_and(|it| !it.is_hardcoded()) {
            wanted.entry(sheet).or_default().insert(from, at);
        } else if let Some(exact) = cells.all_digits(from) {
            edited.insert(at, Some(format!("{exact:?}")));
        }
    }
    let Some(source) = &plan.source else {
        return Ok(edited);
    };
    let marker = memchr::memmem::Finder::new("_xl");
    for (sheet, cells) in wanted {
        let mut reader = RowReader::new(&source.parts.package, &source.sheet_part(sheet)?)?;
        let last_row = cells.keys().next_back().map_or(0, |at| at.row);
        while let Some(row) = reader.next_row()?.filter(|row| row.number <= last_row) {
            let mut in_row = cells.range(CellRef::new(row.number, 0)..);
            let is_wanted = in_row.next().is_some_and(|(at, _)| at.row == row.number);
            if !is_wanted && marker.find(row.xml.as_bytes()).is_none() {
                continue;
            }
            for (col, cell) in row.raw().cells() {
                if let Some(formula) = cell.child("f") {
                    speller.learn(&formula.text());
                }
                if let Some(&at) = cells.get(&CellRef::new(row.number, col))
                    && matches!(cell.attr("t"), None | Some("n"))
                {
                    edited.insert(at, cell.child("v").map(|it| it.inner.trim().to_owned()));
                }
            }
        }
    }
    Ok(edited)
}
