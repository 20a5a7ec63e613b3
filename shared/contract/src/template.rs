//! Holds a filled-in copy against its master: of the copy's edits, only those outside the input cells stay.

use serde::{Deserialize, Serialize};
use xldiff_diff::{Alignment, Change, Diff, Operation, Options, PartOf};
use xldiff_formula::Range;
use xldiff_graph::{Graph, Index, Place};
use xldiff_snapshot::{FormatId, Kind, Snapshot};

use xldiff_layout::is_typed;
use xldiff_layout::{PlaceError, locate};

/// A format or a note on more cells than this is about more than some inputs.
const LARGEST_RANGE: u64 = 100_000;

/// How the master's input cells are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputCells {
    Named,
    Unlocked,
    Guessed,
}

pub struct Template<'a> {
    graph: Graph<'a>,
    pub input_cells: InputCells,
    named: Vec<(usize, Range)>,
    /// For each sheet, the ranges that have a validation.
    validated: Vec<Index<()>>,
}

impl<'a> Template<'a> {
    /// `inputs` are ranges, names or labels of the master.
    pub fn new(master: &'a Snapshot, inputs: &[String]) -> Result<Self, PlaceError> {
        let named = inputs.iter().map(|text| locate(master, text));
        let has_unlocked = master.sheets.iter().any(|sheet| {
            let formats = &sheet.formats;
            let ranges = formats
                .cell_ranges()
                .into_iter()
                .chain(formats.row_ranges());
            let columns = formats.columns().iter().map(|run| run.format);
            let mut in_use = ranges.map(|(_, format)| format).chain(columns);
            in_use.any(|format| is_unlocked(master, format))
        });
        let validated = master.sheets.iter().map(|sheet| {
            let ranges = sheet.objects_of(Kind::Validation).flat_map(|it| &it.ranges);
            Index::new(ranges.map(|&range| (range, ())).collect())
        });
        Ok(Self {
            graph: Graph::new(master),
            input_cells: match inputs {
                [_, ..] => InputCells::Named,
                // Some programs unlock every cell, which says nothing.
                [] if has_unlocked && !is_unlocked(master, FormatId::DEFAULT) => {
                    InputCells::Unlocked
                }
                [] => InputCells::Guessed,
            },
            named: named.collect::<Result<_, _>>()?,
            validated: validated.collect(),
        })
    }

    /// The options under which the copy has the fewest edits to answer for. Filled-in rows can look
    /// like inserted or sorted ones, so comparing by address is tried first.
    pub fn best_options(&self, copy: &Snapshot, given: &Options) -> Options {
        let with = |align| Options {
            align,
            impact: false,
            ..given.clone()
        };
        if !given.align || !given.keys.is_empty() {
            return with(given.align);
        }
        let entries = |align| {
            let mut diff = xldiff_diff::compare(self.graph.snapshot, copy, &with(align));
            self.leave_out_inputs(&mut diff);
            diff.summary.edits
        };
        let by_address = entries(false);
        with(by_address > 0 && entries(true) <= by_address)
    }

    /// Results move with the inputs, so what the diff says of them goes too.
    pub fn leave_out_inputs(&self, diff: &mut Diff) {
        let alignment = &diff.alignment;
        diff.changes
            .retain(|change| !self.is_allowed(change, alignment));
        // Typing into blank lines, or clearing some, is no more than its cells.
        let is_typing = |change: &Change| {
            matches!(
                change.operation,
                Operation::FillLines { .. } | Operation::EmptyLines { .. }
            )
        };
        let edits = diff.edits();
        let emptied = edits
            .iter()
            .filter(|edit| is_typing(edit.first) && edit.consequences().is_empty());
        let emptied = Vec::from_iter(emptied.map(|edit| edit.index));
        drop(edits);
        let mut index = 0;
        diff.changes.retain(|_| {
            index += 1;
            emptied.binary_search(&(index - 1)).is_err()
        });
        diff.results = Default::default();
        diff.recount();
    }

    fn is_allowed(&self, change: &Change, alignment: &Alignment) -> bool {
        let sheet = change.operation.sheet().and_then(|sheet| sheet.new);
        let was_input = |place: Place| {
            alignment
                .backward(place)
                .is_some_and(|it| self.is_input(it))
        };
        let were_inputs = |range: &Range| {
            let columns = range.first.col..=range.last.col;
            let mut cells = (range.first.row..=range.last.row).flat_map(|row| {
                let at = move |col| xldiff_formula::CellRef::new(row, col);
                columns.clone().map(at)
            });
            range.cell_count() <= LARGEST_RANGE
                && sheet.is_some_and(|sheet| cells.all(|at| was_input((sheet, at))))
        };
        match &change.operation {
            _ if change.part_of == Some(PartOf::Save) => true,
            Operation::ChangeDisplay(_) => true,
            Operation::SetCell(edit) => match edit.from {
                Some(place) => self.is_input(place),
                None => edit.new_place().is_some_and(was_input),
            },
            // Typing a date or an address gives a cell a format or a link, and pasting does too.
            Operation::SetFormats(edit) => edit.ranges.iter().all(were_inputs),
            Operation::ReplaceObject(edit) => {
                matches!(edit.object().kind, Kind::Comment | Kind::Hyperlink)
                    && edit.ranges.iter().all(were_inputs)
            }
            _ => false,
        }
    }

    fn is_input(&self, (index, at): Place) -> bool {
        let master = self.graph.snapshot;
        let sheet = &master.sheets[index];
        match self.input_cells {
            InputCells::Named => self
                .named
                .iter()
                .any(|it| it.0 == index && it.1.contains(at)),
            InputCells::Unlocked => is_unlocked(master, sheet.formats.at(at)),
            InputCells::Guessed => sheet.cells.get(at).is_none_or(|cell| {
                let is_validated = self.validated[index].crossing(at.into()).next().is_some();
                let is_open = |number: xldiff_snapshot::Number| {
                    number.to_f64() == 0.0 || !self.graph.is_final(index, at)
                };
                is_typed(&sheet.cells, &cell)
                    && (is_validated || cell.value.number().is_some_and(is_open))
            }),
        }
    }
}

fn is_unlocked(snapshot: &Snapshot, format: FormatId) -> bool {
    snapshot.format(format).protection.unlocked
}
