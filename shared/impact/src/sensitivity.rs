//! `sensitivity`: moves each input down and up by a small share, and ranks the inputs by what that does to an output.

use std::collections::BTreeSet;

use serde::Serialize;
use xldiff_calc::{Change, Content, Model, Outcome, Scalar, Status};
use xldiff_formula::CellRef;
use xldiff_graph::{Graph, Place, Upstream};
use xldiff_snapshot::{Snapshot, Value};

use crate::calculation::CalcError;
use crate::named_outputs::{named_outputs, no_output};
use xldiff_layout::key_outputs;
use xldiff_layout::{Captions, Spot};
use xldiff_layout::{input_ranges, is_typed};

/// Each input takes two what-ifs.
const MOST_INPUTS: usize = 5000;
const MOST_GRAPH_STEPS: usize = 2_000_000;
/// An effect this small beside the output is rounding.
const NOISE: f64 = 1e-11;
/// Over a small step, a smooth model answers about the same in both directions. One side this many times
/// larger than the other means a switch, a threshold or a rounding.
const JUMP: f64 = 3.0;

#[derive(Debug, Serialize)]
pub struct Sensitivity {
    pub schema_version: u32,
    pub workbook: String,
    /// The share by which each input is moved.
    pub step: f64,
    pub outputs: Vec<OutputSensitivity>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct OutputSensitivity {
    #[serde(flatten)]
    pub cell: NamedCell,
    pub status: Status,
    /// The strongest first. Inputs with no effect are left out.
    pub inputs: Vec<InputEffect>,
    pub inputs_tried: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct NamedCell {
    pub sheet: String,
    pub cell: CellRef,
    pub label: Option<String>,
    pub value: Scalar,
    #[serde(skip)]
    pub address: String,
    /// The value as Excel displays it.
    pub shown: String,
}

#[derive(Debug, Serialize)]
pub struct InputEffect {
    #[serde(flatten)]
    pub cell: NamedCell,
    /// How much the output changes when the input is a step smaller, and a step larger. Null where the
    /// output is then no number, or is not calculated.
    pub down: Option<f64>,
    pub up: Option<f64>,
    /// By how many percent the output moves for one percent of the input. Null for an output of 0.
    pub elasticity: Option<f64>,
    /// The two directions are far apart, so the input is ranked by the smaller.
    pub jumps: bool,
    pub status: Status,
}

impl InputEffect {
    fn strength(&self) -> f64 {
        let [down, up] = [self.down, self.up].map(|it| it.unwrap_or(0.0).abs());
        if self.jumps {
            down.min(up)
        } else {
            down.midpoint(up)
        }
    }
}

/// `outputs` are cells, names or labels. With none, it takes the model's foremost output. `step`
/// is the share of its value by which each input is moved, such as 0.01.
pub fn sensitivity(
    snapshot: &Snapshot,
    outputs: &[String],
    step: f64,
) -> Result<Sensitivity, CalcError> {
    let graph = xldiff_calc::learned_graph(Graph::new(snapshot));
    let model = Model::new(&graph);
    let mut study = Study {
        model: &model,
        snapshot,
        captions: Captions::new(snapshot),
        warnings: snapshot.warnings.clone(),
        step,
    };
    let places = output_places(&graph, outputs)?;
    let outputs = places
        .into_iter()
        .map(|output| study.of_output(&graph, output));
    Ok(Sensitivity {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        workbook: snapshot.provenance.workbook_filename.clone(),
        step,
        outputs: outputs.collect::<Result<_, _>>()?,
        warnings: study.warnings,
    })
}

fn output_places(graph: &Graph<'_>, typed: &[String]) -> Result<Vec<Place>, CalcError> {
    if !typed.is_empty() {
        return named_outputs(graph.snapshot, typed);
    }
    let foremost = key_outputs(graph, 1).pop().ok_or_else(no_output)?;
    Ok(vec![(foremost.sheet, foremost.cell)])
}

struct Study<'a> {
    model: &'a Model<'a>,
    snapshot: &'a Snapshot,
    captions: Captions<'a>,
    warnings: Vec<String>,
    step: f64,
}

impl Study<'_> {
    fn of_output(
        &mut self,
        graph: &Graph<'_>,
        output: Place,
    ) -> Result<OutputSensitivity, CalcError> {
        let outcome = self.model.what_if(&[]).outcome(output);
        let cell = self.named(output, outcome.value.unwrap_or_default());
        let refusal =
            |why: &str| CalcError::Output(format!("{} cannot be studied: {why}", cell.address));
        if let (Some(reason), Status::NotCalculated) = (&outcome.reason, outcome.status) {
            return Err(refusal(reason));
        }
        let base = cell
            .value
            .number()
            .ok_or_else(|| refusal("its value is no number"))?;
        let candidates = inputs_of(graph, output);
        let (mut inputs, mut inputs_tried) = (Vec::new(), 0);
        for &input in candidates.iter().take(MOST_INPUTS) {
            let effect = self.effect(input, output, base, outcome.status == Status::Uncertain);
            if self.model.budget() == 0 {
                break;
            }
            inputs_tried += 1;
            inputs.extend(effect);
        }
        if inputs_tried < candidates.len() {
            let (address, count) = (&cell.address, candidates.len());
            self.warnings.push(format!(
                "only {inputs_tried} of the {count} inputs of {address} were tried: single cells first, and then the largest numbers in lists"
            ));
        }
        inputs.sort_by(|a: &InputEffect, b| b.strength().total_cmp(&a.strength()));
        Ok(OutputSensitivity {
            cell,
            status: outcome.status,
            inputs,
            inputs_tried,
        })
    }

    /// `None` if the input has no effect.
    fn effect(
        &self,
        input: Place,
        output: Place,
        stored: f64,
        is_doubtful_anyway: bool,
    ) -> Option<InputEffect> {
        let value = self.model.trusting(&[]).outcome(input).value?.number()?;
        let with = |factor: f64| -> Outcome {
            let content = Content::number(value * factor);
            self.model
                .what_if(&[Change {
                    place: input,
                    content,
                }])
                .outcome(output)
        };
        let outcomes = [with(1.0 - self.step), with(1.0 + self.step)];
        let status = outcomes[0].status.max(outcomes[1].status);
        // Where a stored result is stale, its correction is no effect of the input.
        let base = match status {
            Status::Uncertain => with(1.0).value.and_then(|it| it.number()).unwrap_or(stored),
            _ => stored,
        };
        let [down, up] = outcomes.map(|outcome| {
            let number = outcome
                .value
                .filter(|_| outcome.status != Status::NotCalculated)?
                .number()?;
            let change = if (number - base).abs() <= NOISE * base.abs() {
                0.0
            } else {
                number - base
            };
            Scalar::from(change)
                .to_value()
                .number()
                .map(|it| it.to_f64())
        });
        if [down, up] == [Some(0.0); 2] && (status != Status::Uncertain || is_doubtful_anyway) {
            return None;
        }
        let sizes = [down, up].map(|it| it.map_or(f64::INFINITY, f64::abs));
        let jumps = sizes[0].max(sizes[1]) > JUMP * sizes[0].min(sizes[1]);
        let slope = down
            .zip(up)
            .map(|(down, up)| (up - down) / (2.0 * self.step));
        Some(InputEffect {
            cell: self.named(input, value.into()),
            down,
            up,
            elasticity: slope.filter(|_| base != 0.0).map(|slope| slope / base),
            jumps,
            status,
        })
    }

    fn named(&self, (sheet, cell): Place, value: Scalar) -> NamedCell {
        NamedCell {
            sheet: self.snapshot.sheets[sheet].name.clone(),
            cell,
            label: self.captions.label(sheet, cell.into()),
            address: Spot::new(self.snapshot, sheet, cell).to_string(),
            shown: self
                .captions
                .display((sheet, cell), value.to_value())
                .unwrap_or_default(),
            value,
        }
    }
}

/// The typed numbers that may feed a cell. Dates and zeros cannot be moved by a share.
///
/// A rate that multiplies every row of a list is read by itself, while each of the list's own numbers
/// is a small part of a long range. So short ranges come first, and within a long one the largest numbers.
fn inputs_of(graph: &Graph<'_>, output: Place) -> Vec<Place> {
    /// Up to so many cells are a row of periods, and no list.
    const LONGEST_SERIES: u64 = 64;
    let Upstream {
        mut ranges,
        is_whole,
    } = graph.upstream([output], MOST_GRAPH_STEPS);
    // A formula that cannot be followed may read any input, so all are tried.
    if !is_whole {
        for (sheet, inputs) in input_ranges(graph).into_iter().enumerate() {
            inputs
                .into_iter()
                .for_each(|range| _ = ranges.entry((sheet, range)).or_insert(usize::MAX));
        }
    }
    let mut ranges = Vec::from_iter(ranges);
    ranges.sort_by_key(|&((_, range), depth)| {
        ((range.cell_count() / LONGEST_SERIES).checked_ilog2(), depth)
    });
    let places = ranges.into_iter().flat_map(|((sheet, range), _)| {
        let cells = &graph.snapshot.sheets[sheet].cells;
        cells
            .within(range)
            .map(move |cell| (sheet, range, cells, cell))
    });
    let (mut seen, mut inputs) = (BTreeSet::new(), Vec::new());
    for (sheet, range, cells, cell) in places.take(MOST_GRAPH_STEPS) {
        let size = match cell.value {
            Value::Number(number) => number.to_f64().abs(),
            Value::Empty => f64::INFINITY,
            _ => 0.0,
        };
        if size > 0.0 && is_typed(cells, &cell) && seen.insert((sheet, cell.at)) {
            let is_in_list = range.cell_count() >= LONGEST_SERIES;
            inputs.push((
                if is_in_list { size } else { f64::INFINITY },
                (sheet, cell.at),
            ));
        }
    }
    inputs.sort_by(|a, b| b.0.total_cmp(&a.0));
    inputs.into_iter().map(|it| it.1).collect()
}
