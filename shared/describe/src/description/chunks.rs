//! The chunks of a description: each sheet's tables, inputs, outputs, formulas and objects.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_formula::{Axis, Expr, Range};
use xldiff_graph::{Graph, Sheets};
use xldiff_snapshot::{Kind, Object, ScriptKind};

use xldiff_layout::find_tables;
use xldiff_layout::{Captions, Spot};

/// A chunk is meant to fit a screen, or one passage that a language model retrieves.
const ITEMS_A_CHUNK: usize = 40;
/// Of one kind on one sheet.
const MOST_ITEMS: usize = 200;
/// In characters.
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
    #[serde(flatten)]
    pub passage: Option<Passage>,
}

/// A chunk as a search index or a language model takes it.
#[derive(Debug, Serialize)]
pub struct Passage {
    /// Its section of the Markdown.
    pub text: String,
    /// An estimate.
    pub token_count: usize,
    /// `model.xlsx#Model!B2:H40`
    pub source_uri: String,
    /// The SHA-256 of the text.
    pub content_hash: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Item {
    pub address: Option<String>,
    #[serde(skip)]
    pub range: Option<Range>,
    pub label: Option<String>,
    /// As Excel displays it; of several cells, the first and the last. Of a table, its columns.
    pub value: Option<String>,
    /// Of the first cell.
    pub formula: Option<String>,
    pub cells: u64,
    /// A name that no formula uses, and that is broken or points into another workbook.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub leftover: bool,
}

pub(super) struct Describer<'a> {
    graph: &'a Graph<'a>,
    captions: Captions<'a>,
    /// The defined names that formulas use.
    used_names: BTreeSet<&'a String>,
    pub chunks: Vec<Chunk>,
}

fn named(name: &str, what: &str) -> Item {
    Item {
        label: Some(name.to_owned()),
        value: Some(what.to_owned()),
        ..Item::default()
    }
}

impl<'a> Describer<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        Self {
            graph,
            captions: Captions::new(graph.snapshot),
            used_names: graph
                .runs
                .iter()
                .flat_map(|run| &graph.links(run).names)
                .collect(),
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
                passage: None,
                omitted: if (index + 1) * ITEMS_A_CHUNK >= items.len() {
                    count - items.len()
                } else {
                    0
                },
            });
        }
    }

    pub fn item(&self, sheet: usize, range: Range) -> Item {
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
            leftover: false,
        }
    }

    pub fn sheet(&mut self, sheet: usize, inputs: &[Range]) {
        let (graph, runs) = (self.graph, self.graph.runs_on(sheet));
        let tables = self.tables(sheet);
        self.add(
            ChunkKind::Tables,
            Some(sheet),
            tables.len(),
            tables.into_iter(),
        );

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
        for (kind, ranges) in [(ChunkKind::Inputs, inputs), (ChunkKind::Outputs, &outputs)] {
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

    fn tables(&self, index: usize) -> Vec<Item> {
        let sheet = &self.graph.snapshot.sheets[index];
        let found = find_tables(sheet, self.captions.labels(index));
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
        let item = |object: &Object| {
            let (what, key) = match object.kind {
                Kind::Name if !object.as_name().is_hidden => {
                    ("name", xldiff_snapshot::DefinedName::REFERS_TO)
                }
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
                leftover: self.is_leftover(object),
                ..named(&object.name, what)
            })
        };
        let mut items: Vec<Item> = objects.filter_map(item).collect();
        items.sort_by_key(|item| item.leftover);
        items
    }

    /// Copying a sheet brings along the names of the workbook that it came from.
    pub fn is_leftover(&self, object: &Object) -> bool {
        let is_elsewhere = |expr: &Expr<'_>| match *expr {
            Expr::Area { prefix, .. } | Expr::Name { prefix, .. } => {
                matches!(
                    self.graph.definitions.sheets(prefix, 0),
                    Sheets::OtherWorkbook(_)
                )
            }
            _ => false,
        };
        let tree = Expr::parse(object.as_name().refers_to);
        object.kind == Kind::Name
            && !self.used_names.contains(&object.name)
            && tree.is_ok_and(|tree| tree.is_broken() || tree.any(is_elsewhere))
    }
}
