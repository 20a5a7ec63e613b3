//! The chunks of a description: each sheet's tables, inputs, outputs, formulas and objects.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::{Graph, Run};
use xldiff_snapshot::{Kind, ScriptKind};

use crate::place::{Captions, Spot};

const ITEMS_A_CHUNK: usize = 40;
/// Of one kind on one sheet.
const MOST_ITEMS: usize = 200;
const LONG_LIST: usize = 12;
const LONGEST_FORMULA: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChunkKind {
    Tables,
    /// Typed values that formulas read.
    Inputs,
    /// Formulas that nothing reads.
    Outputs,
    /// Each formula once, with all the cells that it is filled into.
    Formulas,
    /// Names, charts, pivots, macros and queries.
    Objects,
}

#[derive(Debug, Serialize)]
pub struct Chunk {
    pub id: usize,
    pub kind: ChunkKind,
    /// `None` for what belongs to the workbook.
    pub sheet: Option<String>,
    /// The rectangle around its items: `Model!B2:H40`.
    pub address: Option<String>,
    pub items: Vec<Item>,
    /// How many more items of this kind the sheet has. Only its last such chunk has any.
    pub omitted: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Item {
    pub address: Option<String>,
    #[serde(skip)]
    range: Option<Range>,
    pub label: Option<String>,
    /// As Excel displays it; of several cells, the first and the last. Of a table, its columns.
    pub value: Option<String>,
    /// Of the first cell.
    pub formula: Option<String>,
    pub cells: u64,
}

pub(super) struct Describer<'a> {
    graph: &'a Graph<'a>,
    captions: Captions<'a>,
    pub chunks: Vec<Chunk>,
}

fn named(name: &str, what: &str) -> Item {
    Item {
        label: Some(name.to_owned()),
        value: Some(what.to_owned()),
        ..Item::default()
    }
}

/// Joins cells, given row by row, that stand side by side, or in a long list under each other.
fn stretches(cells: impl Iterator<Item = CellRef>) -> Vec<Range> {
    let cells: Vec<CellRef> = cells.collect();
    let rows: Vec<Range> = cells
        .chunk_by(|a, b| a.offset(0, 1) == Some(*b))
        .map(|run| Range::new(run[0], run[run.len() - 1]))
        .collect();
    let lists =
        rows.chunk_by(|a, b| (a.first.offset(1, 0), a.last.col) == (Some(b.first), b.last.col));
    lists
        .flat_map(|list| {
            if list.len() >= LONG_LIST {
                vec![list[0].union(list[list.len() - 1])]
            } else {
                list.to_vec()
            }
        })
        .collect()
}

impl<'a> Describer<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Self {
            graph,
            captions: Captions::new(graph.snapshot),
            chunks: Vec::new(),
        }
    }

    /// What belongs to no sheet.
    pub fn workbook(&mut self) {
        let scripts = self.graph.snapshot.scripts.iter().filter(|script| {
            script.code.as_ref().is_none_or(|code| {
                code.lines()
                    .any(|line| !line.starts_with("Attribute ") && !line.is_empty())
            })
        });
        let scripts = scripts.map(|script| {
            named(
                &script.name,
                if script.kind == ScriptKind::Query {
                    "query"
                } else {
                    "VBA module"
                },
            )
        });
        let items: Vec<Item> = self.objects(None).into_iter().chain(scripts).collect();
        self.add(ChunkKind::Objects, None, items.len(), items.into_iter());
    }

    fn add(
        &mut self,
        kind: ChunkKind,
        sheet: Option<usize>,
        count: usize,
        items: impl Iterator<Item = Item>,
    ) {
        let (snapshot, items) = (
            self.graph.snapshot,
            items.take(MOST_ITEMS).collect::<Vec<_>>(),
        );
        for (index, some) in items.chunks(ITEMS_A_CHUNK).enumerate() {
            let around = some
                .iter()
                .filter_map(|item| item.range)
                .reduce(Range::union);
            self.chunks.push(Chunk {
                id: self.chunks.len(),
                kind,
                sheet: sheet.map(|sheet| snapshot.sheets[sheet].name.clone()),
                address: sheet
                    .zip(around)
                    .map(|(sheet, range)| Spot::new(snapshot, sheet, range).to_string()),
                items: some.to_vec(),
                omitted: if (index + 1) * ITEMS_A_CHUNK >= items.len() {
                    count - items.len()
                } else {
                    0
                },
            });
        }
    }

    fn item(&self, sheet: usize, range: Range) -> Item {
        let cells = &self.graph.snapshot.sheets[sheet].cells;
        let ends = [
            Some(range.first),
            (range.cell_count() > 1).then_some(range.last),
        ]
        .into_iter()
        .flatten();
        let formula = cells
            .get(range.first)
            .and_then(|cell| cell.formula)
            .map(|id| cells.formula(id).text(range.first));
        Item {
            address: Some(Spot::new(self.graph.snapshot, sheet, range).to_string()),
            range: Some(range),
            label: self.captions.label(sheet, range),
            value: ends
                .filter_map(|at| self.captions.value(sheet, at))
                .reduce(|first, last| format!("{first} … {last}")),
            formula: formula.map(|text| text.chars().take(LONGEST_FORMULA).collect()),
            cells: range.cell_count(),
        }
    }

    /// `read` holds the small ranges of the sheet that formulas read.
    pub fn sheet(&mut self, sheet: usize, runs: &[Run], read: &BTreeSet<Range>) {
        let (graph, cells) = (self.graph, &self.graph.snapshot.sheets[sheet].cells);
        let tables = self.tables(sheet);
        self.add(
            ChunkKind::Tables,
            Some(sheet),
            tables.len(),
            tables.into_iter(),
        );

        let inputs: BTreeSet<CellRef> = read
            .iter()
            .flat_map(|&range| cells.within(range))
            .filter(|cell| cell.is_hardcoded())
            .map(|cell| cell.at)
            .collect();
        let mut outputs = Vec::new();
        for run in runs.iter().filter(|run| !graph.links(run).cells.is_empty()) {
            // All of a run may be final, or only its end, as of a running total.
            let whole = graph
                .dependents(sheet, run.range)
                .next()
                .is_none()
                .then_some(run.range);
            outputs.extend(whole.or_else(|| {
                graph
                    .is_final(sheet, run.range.last)
                    .then(|| run.range.last.into())
            }));
        }
        for (kind, ranges) in [
            (ChunkKind::Inputs, stretches(inputs.into_iter())),
            (ChunkKind::Outputs, outputs),
        ] {
            let items: Vec<Item> = ranges
                .iter()
                .take(MOST_ITEMS)
                .map(|&range| self.item(sheet, range))
                .collect();
            self.add(kind, Some(sheet), ranges.len(), items.into_iter());
        }

        let mut families: BTreeMap<_, (Range, u64)> = BTreeMap::new();
        runs.iter().for_each(|run| {
            families.entry(run.formula).or_insert((run.range, 0)).1 += run.range.cell_count()
        });
        let mut families: Vec<(Range, u64)> = families.into_values().collect();
        let count = families.len();
        families.sort_by_key(|&(range, cells)| (std::cmp::Reverse(cells), range));
        families.truncate(MOST_ITEMS);
        families.sort_unstable();
        let items: Vec<Item> = families
            .into_iter()
            .map(|(range, cells)| Item {
                cells,
                value: None,
                ..self.item(sheet, range)
            })
            .collect();
        self.add(ChunkKind::Formulas, Some(sheet), count, items.into_iter());
        let objects = self.objects(Some(sheet));
        self.add(
            ChunkKind::Objects,
            Some(sheet),
            objects.len(),
            objects.into_iter(),
        );
    }

    /// Excel's tables, and each header row with at least two rows right under it.
    fn tables(&self, index: usize) -> Vec<Item> {
        let sheet = &self.graph.snapshot.sheets[index];
        let mut found: Vec<(Range, Option<String>)> = sheet
            .objects_of(Kind::Table)
            .filter_map(|table| Some((*table.ranges.first()?, Some(table.name.clone()))))
            .collect();
        let (declared, headers) = (found.len(), self.captions.labels(index).header_rows());
        for (place, header) in headers
            .iter()
            .filter_map(|&row| sheet.cells.row(row))
            .enumerate()
        {
            let next = headers.get(place + 1).map_or(u32::MAX, |row| row - 1);
            let under = sheet
                .cells
                .rows_between(header.number, next)
                .zip(header.number..)
                .take_while(|(row, number)| row.number == *number)
                .count() as u32;
            let Some(range) = header
                .cells()
                .map(|cell| Range::from(cell.at))
                .reduce(Range::union)
                .filter(|_| under > 2)
            else {
                continue;
            };
            let range = range.with_span(Axis::Row, (header.number, header.number + under - 1));
            found.extend(
                found[..declared]
                    .iter()
                    .all(|(table, _)| table.intersection(range).is_none())
                    .then_some((range, None)),
            );
        }
        found.sort();
        let item = |(range, label): (Range, Option<String>)| {
            let header = sheet
                .cells
                .within(range.with_span(Axis::Row, (range.first.row, range.first.row)))
                .take(ITEMS_A_CHUNK);
            let value = header
                .filter_map(|cell| self.captions.value(index, cell.at))
                .reduce(|all, next| format!("{all}, {next}"));
            Item {
                label,
                value,
                formula: None,
                ..self.item(index, range)
            }
        };
        found.into_iter().map(item).collect()
    }

    fn objects(&self, sheet: Option<usize>) -> Vec<Item> {
        let snapshot = self.graph.snapshot;
        let objects = sheet
            .map_or(&snapshot.objects, |sheet| &snapshot.sheets[sheet].objects)
            .iter();
        let item = |object: &xldiff_snapshot::Object| {
            let (what, key) = match object.kind {
                Kind::Name if object.fields.get("hidden").is_none() => ("name", "refers to"),
                Kind::Chart => ("chart", "series"),
                Kind::Pivot => ("pivot", "source"),
                Kind::ExternalLink => ("linked workbook", ""),
                Kind::Connection => ("connection", ""),
                _ => return None,
            };
            let range = object.ranges.first().copied();
            let formula = object
                .fields
                .iter()
                .find(|field| field.key == key)
                .map(|field| {
                    field
                        .value
                        .to_string()
                        .chars()
                        .take(LONGEST_FORMULA)
                        .collect()
                });
            let address = sheet
                .zip(range)
                .map(|(sheet, range)| Spot::new(snapshot, sheet, range).to_string());
            Some(Item {
                address,
                range,
                formula,
                ..named(&object.name, what)
            })
        };
        objects.filter_map(item).collect()
    }
}
