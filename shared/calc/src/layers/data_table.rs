//! What-if tables: `TABLE(row input, column input)`. Each result is a small what-if of its own.

use xldiff_formula::{Axis, CellRef};
use xldiff_graph::Place;

use super::layer::{Layer, Override, Source, View};
use super::reader::Reader;
use super::results::State;
use crate::array::Array;
use crate::evaluator::{CellValues, RangeValues};
use crate::operand::{Attempt, Operand, Reference, Stop};
use crate::program::Node;
use crate::scalar::REF;
use crate::{Change, Content, Scalar};

/// They are the stored layer, its audit, a what-if, a table, and a table that the first one tabulates.
const MOST_LAYERS: usize = 5;

/// The cells that the values in the row above and in the column to the left are tried in.
struct Inputs {
    from_row: Option<Place>,
    from_column: Option<Place>,
}

impl Inputs {
    fn of(program: &Node, host: CellRef) -> Attempt<Self> {
        let Node::Call(call) = program else {
            return Err(REF.into());
        };
        let input = |index: usize| match call.arguments.get(index).map(|it| &it.node) {
            Some(Node::Area { sheet, area }) => {
                Ok(Some((*sheet, area.placed_at(host).range().first)))
            }
            Some(Node::Missing) | None => Ok(None),
            _ => Err(REF),
        };
        Ok(Self {
            from_row: input(0)?,
            from_column: input(1)?,
        })
    }
}

impl View<'_> {
    pub(super) fn data_table(
        self,
        program: &Node,
        table: Reference,
        reader: &mut Reader<'_>,
    ) -> Attempt<Operand> {
        if self.layers().count() >= MOST_LAYERS {
            return Err(Stop::unknown(
                "what-if tables tabulate each other too deeply",
            ));
        }
        let Reference { sheet, range } = table;
        let inputs = Inputs::of(program, range.first)?;
        let corner = range.first.offset(-1, -1).ok_or(REF)?;
        let [rows, columns] = Axis::BOTH.map(|axis| range.extent(axis) as usize);
        self.workbook.budget.spend_on_array(rows, columns)?;
        // The edges are read here, so that they do not follow the values that are being tried.
        let edge = |reader: &mut Reader<'_>, axis: Axis| {
            let line = corner.line(axis);
            reader.array(Reference {
                sheet,
                range: range.with_span(axis, (line, line)),
            })
        };
        let (above, left) = (edge(reader, Axis::Row)?, edge(reader, Axis::Column)?);
        if inputs.from_row.is_some() && inputs.from_column.is_some() {
            reader.value((sheet, corner))?;
        }

        let places = inputs.from_row.into_iter().chain(inputs.from_column);
        let changes = Vec::from_iter(places.map(|place| Change {
            place,
            content: Content::Value(Scalar::Empty),
        }));
        let mut trial = Layer::what_if(self, &changes);
        let below = self.stack();
        let mut values = Vec::with_capacity(rows * columns);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)))
        {
            let at = CellRef::new(
                range.first.row + row as u32,
                range.first.col + column as u32,
            );
            let tried = [
                (inputs.from_row, above.get(0, column)),
                (inputs.from_column, left.get(row, 0)),
            ];
            for (place, value) in tried {
                trial
                    .overrides
                    .extend(place.map(|place| (place, Override::Value(value.clone()))));
            }
            self.workbook.budget.spend(trial.reset() as u64 / 4 + 1)?;
            let formula = match (inputs.from_row, inputs.from_column) {
                (Some(_), Some(_)) => corner,
                (Some(_), None) => CellRef::new(at.row, corner.col),
                (None, _) => CellRef::new(corner.row, at.col),
            };
            let view = View {
                workbook: self.workbook,
                layer: &trial,
                below: &below,
            };
            values.push(view.tabulated((sheet, formula), reader)?);
        }
        Ok(Operand::of_array(Array::new(rows, columns, values)))
    }

    /// The value of a table's formula in a trial. Any doubt about it goes to the table's `reader`.
    fn tabulated(self, place: Place, reader: &mut Reader<'_>) -> Attempt<Scalar> {
        let cell = self.workbook.cells(place.0).get(place.1);
        if let Source::Formula { view, anchor } = self.source(place, cell) {
            view.calculate(anchor);
            let state = view
                .layer
                .results
                .borrow()
                .get(anchor)
                .map(|entry| entry.state);
            if let (Some(State::Done(_)), Some(reason)) =
                (state, view.layer.reasons.borrow().get(&anchor))
            {
                return Err(Stop::Unknown(reason.clone()));
            }
        }
        let mut own = Reader::new(self, self.layer.started.get());
        let value = own.value(place)?;
        reader.trail.doubt = reader.trail.doubt.or(own.trail.doubt);
        // The table follows any change of the what-if under it that its trials read.
        reader.trail.is_fed |= self.below.last().is_some_and(|it| !it.overrides.is_empty());
        reader.largest = reader.largest.max(own.largest);
        Ok(value)
    }
}
