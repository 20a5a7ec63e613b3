//! The binary parts of an `.xlsb` (MS-XLSB).
//!
//! Cells go straight to the sheet builder. All else becomes the element tree that the XML twin would
//! have. Records are matched by number, and MS-XLSB 2.3.2 gives their names.

mod differential;
mod facets;
mod filter;
mod formula;
mod layout;
mod metadata;
mod outside_cells;
mod parts;
mod pivot;
mod record;
mod rules;
mod sheet;
mod sources;
mod strings;
mod styles;
mod tree;
mod workbook;

use std::io::Read;

use xldiff_formula::CellRef;
use xldiff_package::ReadError;

pub use formula::scope::Scope;
pub use sheet::sheet;
pub use strings::strings;
pub use styles::NEWER_DXFS;
pub use tree::{Transcoded, UNDECODED};
pub use workbook::{OtherParts, workbook};

use outside_cells::Formulas;
use record::Records;
use tree::Tree;

/// Transcodes a part that a relationship of this kind leads to.
pub fn part(kind: &str, content: impl Read, scope: &Scope) -> Result<Transcoded, ReadError> {
    let mut formulas = Formulas::new(scope, None);
    let mut tree = match kind {
        "styles" => Tree::read("styleSheet", content, styles::decode),
        "sheetMetadata" => Tree::read("metadata", content, metadata::decode),
        "comments" => Tree::read("comments", content, parts::comments),
        "externalLink" => Tree::read("externalLink", content, sources::external_link),
        "connections" => Tree::read("connections", content, sources::connections),
        "queryTable" => Tree::read("queryTable", content, sources::query_table),
        "table" => Tree::read("table", content, |it| parts::table(it, &mut formulas)),
        "tableSingleCells" => Tree::read("singleXmlCells", content, |it| {
            parts::table(it, &mut formulas)
        }),
        "pivotTable" => Tree::read("pivotTableDefinition", content, pivot::table),
        "pivotCacheDefinition" => {
            Tree::read("pivotCacheDefinition", content, pivot::cache).map(|mut cache| {
                pivot::finish_cache(&mut cache.root, &mut formulas);
                cache
            })
        }
        _ => Tree::read(kind, content, |_| None),
    }?;
    tree.problems.extend(formulas.problem());
    Ok(tree)
}

pub fn calculation_chain(
    content: impl Read,
    add: &mut impl FnMut(u32, CellRef),
) -> Result<(), ReadError> {
    const ITEM: u16 = 63;
    let mut records = Records::new(content);
    while let Some(mut record) = records.next()? {
        if record.kind == ITEM {
            let cell = record.cell();
            add(record.u32(), cell);
        }
    }
    Ok(())
}
