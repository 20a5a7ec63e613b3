//! Typing into cells, filling and clearing them.

use xldiff_diff::{Content, Place};
use xldiff_formula::{Axis, CellRef, Formula, Range};
use xldiff_snapshot::{Entry, EntryCell, Fill, FillKind, Kind, Number, Reading, Unit, Value};

use crate::Outcome;
use crate::editor::Editor;
use crate::step::Single;

const MOST_CELLS: u64 = 1_000_000;

pub(crate) fn cells_of(range: Range) -> Outcome<impl Iterator<Item = CellRef>> {
    if range.cell_count() > MOST_CELLS {
        return Err(format!(
            "{range} has more than {MOST_CELLS} cells; name the rows and columns that are meant"
        ));
    }
    Ok(range.cells())
}

impl Editor<'_> {
    /// A formula is written as for the first cell, and its references move with each other cell.
    pub fn set(&mut self, (sheet, range): (usize, Range), value: &Single) -> Outcome {
        self.check_arrays(sheet, range)?;
        let merged = self.book.sheets[sheet]
            .objects_of(Kind::MergedRange)
            .flat_map(|it| &it.ranges);
        let merged = Vec::from_iter(
            merged
                .copied()
                .filter(|it| it.intersection(range).is_some()),
        );
        let covering = |at: CellRef| merged.iter().find(|it| it.contains(at) && it.first != at);
        if let Some(merged) = covering(range.first) {
            return Err(format!(
                "{} is merged into {merged}, and would not be seen; set {}",
                range.first, merged.first
            ));
        }
        let mut formula: Option<(Formula, bool)> = None;
        for at in cells_of(range)?.filter(|&at| covering(at).is_none()) {
            let entry = match &formula {
                Some((formula, is_array)) => Entry::Formula {
                    text: formula.text(at)[1..].to_owned(),
                    is_array: *is_array,
                },
                None => self.entry((sheet, at), value)?,
            };
            let content = match &entry {
                Entry::Formula { text, is_array } => {
                    self.has_typed_spill |= is_array;
                    formula.get_or_insert_with(|| (Formula::parse(text, at), *is_array));
                    Some(Content::of_formula(
                        text,
                        is_array.then_some(Fill {
                            kind: FillKind::Spill,
                            range: at.into(),
                        }),
                    ))
                }
                Entry::Value(_) => Content::of_value(entry.value(), self.book.calendar),
            };
            self.typed.insert((sheet, at), content);
        }
        Ok(())
    }

    fn entry(&mut self, place: Place, value: &Single) -> Outcome<Entry> {
        let typed = match value {
            Single::Text(typed) => typed,
            Single::Number(number) => {
                return Ok(Entry::Value(
                    Number::from_f64(*number).map_or(Value::Empty, Value::Number),
                ));
            }
            Single::Boolean(truth) => return Ok(Entry::Value(Value::Boolean(*truth))),
            Single::Nothing(()) => return Ok(Entry::Value(Value::Empty)),
        };
        let cell = EntryCell::at(&self.book, place);
        let reading = Reading::of_typed(typed.trim(), cell.calendar)
            .filter(|it| it.unit != Unit::None && cell.number_format == "General");
        self.number_formats
            .extend(reading.map(|it| (place, it.format())));
        cell.read(typed)
            .map_err(|why| format!("{}: {why}", place.1))
    }

    pub fn set_rows(&mut self, (sheet, range): (usize, Range), rows: &[Vec<Single>]) -> Outcome {
        for (down, row) in (0..).zip(rows) {
            for (across, value) in (0..).zip(row) {
                let at = range
                    .first
                    .offset(down, across)
                    .filter(|&at| range.cell_count() == 1 || range.contains(at));
                let at = at.ok_or_else(|| format!("there are more values than {range} has cells; name only the first cell, or all"))?;
                self.set((sheet, at.into()), value)?;
            }
        }
        Ok(())
    }

    pub fn clear(&mut self, (sheet, range): (usize, Range)) -> Outcome {
        self.check_arrays(sheet, range)?;
        let full = self.book.sheets[sheet].cells.within(range);
        self.typed.extend(full.map(|cell| ((sheet, cell.at), None)));
        Ok(())
    }

    /// Copies the first column to the right if the rest is empty or the range is one row, and else the first row down.
    pub fn copy_over(&mut self, (sheet, given): (usize, Range)) -> Outcome {
        let mut range = given;
        // `L:M` means the rows that are in use.
        let used = self.book.sheets[sheet].cells.extent().unwrap_or_default();
        for axis in Axis::BOTH
            .into_iter()
            .filter(|&it| given.extent(it) == it.size())
        {
            range = range.with_span(axis, (0, used.last.line(axis)));
        }
        let line =
            |axis: Axis| range.with_span(axis, (range.first.line(axis), range.first.line(axis)));
        let holds_all = |axis| {
            self.book.sheets[sheet]
                .cells
                .within(range)
                .all(|it| line(axis).contains(it.at))
        };
        let axis = match (range.extent(Axis::Row), range.extent(Axis::Column)) {
            (1, _) => Axis::Column,
            (_, 1) => Axis::Row,
            _ if holds_all(Axis::Column) => Axis::Column,
            _ if holds_all(Axis::Row) => Axis::Row,
            _ => {
                return Err(format!(
                    "{range} could be filled down or to the right; clear the cells to be filled first, or fill one line at a time"
                ));
            }
        };
        self.check_arrays(sheet, range)?;
        for at in cells_of(range)? {
            let from = CellRef::on(axis, range.first.line(axis), at.line(axis.other()));
            self.typed
                .insert((sheet, at), self.copied((sheet, from), at)?);
        }
        self.write(vec![self.painting(
            (sheet, line(axis)),
            (sheet, range),
            |_| {},
        )])
    }

    /// Gives a cell's content as a copy of it in `to` would have it.
    pub fn copied(&self, from @ (sheet, at): Place, to: CellRef) -> Outcome<Option<Content>> {
        let cells = &self.book.sheets[sheet].cells;
        let Some(formula) = cells
            .get(at)
            .and_then(|it| it.formula)
            .map(|id| cells.formula(id))
        else {
            return Ok(Content::at(&self.book, from));
        };
        let fill = cells.fill_from(at);
        if fill.is_some_and(|it| it.kind != FillKind::Spill && it.range.cell_count() > 1) {
            return Err(format!(
                "{at} holds an array of several cells, which cannot be filled; set its copy's formula"
            ));
        }
        Ok(Some(Content::of_formula(
            &formula.text(to)[1..],
            fill.map(|it| Fill {
                range: to.into(),
                ..it
            }),
        )))
    }

    fn check_arrays(&self, sheet: usize, range: Range) -> Outcome {
        let mut arrays = self.book.sheets[sheet].cells.fills().iter();
        let is_cut = |it: &&Fill| {
            it.range.intersection(range).is_some()
                && !range.encloses(it.range)
                && !(it.kind == FillKind::Spill && range.contains(it.range.first))
        };
        arrays.find(is_cut).map_or(Ok(()), |it| {
            Err(format!(
                "{} is one array; change all of it or none",
                it.range
            ))
        })
    }
}
