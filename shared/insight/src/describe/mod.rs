//! A workbook for a newcomer or a language model, in chunks that carry their addresses.

mod chunks;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_formula::Range;
use xldiff_graph::{Graph, swept};
use xldiff_snapshot::{Snapshot, Visibility};

use chunks::Describer;
pub use chunks::{Chunk, ChunkKind, Item};

/// A larger range that formulas read is data, not a set of inputs.
const LARGEST_INPUT: u64 = 60;

#[derive(Debug, Serialize)]
pub struct Description {
    pub schema_version: u32,
    pub workbook: String,
    pub sheets: Vec<SheetOutline>,
    pub flow: Vec<Flow>,
    pub chunks: Vec<Chunk>,
    /// Formulas whose sources cannot be known without running them.
    pub unresolved_formulas: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SheetOutline {
    pub name: String,
    pub state: Visibility,
    pub range: Option<Range>,
    pub values: usize,
    pub formulas: usize,
    pub formula_families: usize,
}

/// So many formulas of the sheet `to` read the sheet or the workbook `from`.
#[derive(Debug, Serialize)]
pub struct Flow {
    pub from: String,
    pub to: String,
    pub formulas: u64,
}

pub fn describe(snapshot: &Snapshot) -> Description {
    let graph = Graph::new(snapshot);
    let mut describer = Describer::new(&graph);
    let mut flow: BTreeMap<(usize, String), u64> = BTreeMap::new();
    let mut read: Vec<BTreeSet<Range>> = vec![BTreeSet::new(); snapshot.sheets.len()];
    for run in &graph.runs {
        let links = graph.links(run);
        let sheets = links
            .cells
            .iter()
            .filter(|link| link.sheet != run.sheet)
            .map(|link| &snapshot.sheets[link.sheet].name);
        for from in sheets.chain(&links.books).collect::<BTreeSet<_>>() {
            *flow.entry((run.sheet, from.clone())).or_default() += run.range.cell_count();
        }
        for link in &links.cells {
            read[link.sheet].extend(
                Some(swept(link.area, run.range))
                    .filter(|range| range.cell_count() <= LARGEST_INPUT),
            );
        }
    }
    for (sheet, read) in read.iter().enumerate() {
        let runs = &graph.runs[graph.runs.partition_point(|run| run.sheet < sheet)
            ..graph.runs.partition_point(|run| run.sheet <= sheet)];
        describer.sheet(sheet, runs, read);
    }
    describer.workbook();
    let outline = |sheet: &xldiff_snapshot::Sheet| SheetOutline {
        name: sheet.name.clone(),
        state: sheet.visibility,
        range: sheet.cells.extent(),
        values: sheet
            .cells
            .iter()
            .filter(|cell| cell.is_hardcoded())
            .count(),
        formulas: sheet
            .cells
            .iter()
            .filter(|cell| cell.formula.is_some())
            .count(),
        formula_families: sheet.cells.formulas().len(),
    };
    Description {
        schema_version: crate::SCHEMA_VERSION,
        workbook: snapshot.provenance.workbook_filename.clone(),
        sheets: snapshot.sheets.iter().map(outline).collect(),
        flow: flow
            .into_iter()
            .map(|((to, from), formulas)| Flow {
                from,
                to: snapshot.sheets[to].name.clone(),
                formulas,
            })
            .collect(),
        chunks: describer.chunks,
        unresolved_formulas: graph.unresolved_count(),
        warnings: snapshot.warnings.clone(),
    }
}
