//! `manifest.json`: where a snapshot came from, and what it holds.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xldiff_formula::{TokenKind, is_volatile, tokenize};

use crate::{Provenance, Snapshot, Visibility};

/// The version of the text form that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SheetEntry {
    /// From 1, in the order of the tabs.
    pub index: usize,
    pub name: String,
    #[serde(rename = "sheetId")]
    pub sheet_id: u32,
    pub visible: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Functions such as `NOW`, whose stored results are only those of the last calculation.
    #[serde(default)]
    pub volatile_functions: BTreeSet<String>,
    pub sheets: Vec<SheetEntry>,
    pub files: Vec<FileEntry>,
    pub warnings: Vec<String>,
}

impl Manifest {
    pub const PATH: &str = "manifest.json";

    pub(crate) fn new(snapshot: &Snapshot, files: Vec<FileEntry>) -> Self {
        let sheets = (1..)
            .zip(&snapshot.sheets)
            .map(|(index, sheet)| SheetEntry {
                index,
                name: sheet.name.clone(),
                sheet_id: sheet.id,
                visible: sheet.visibility == Visibility::Visible,
            });
        let formulas = snapshot
            .sheets
            .iter()
            .flat_map(|sheet| sheet.cells.formulas());
        let mut skeletons: Vec<&str> = formulas.map(|formula| formula.without_areas()).collect();
        skeletons.dedup();
        let volatile = (skeletons.into_iter().flat_map(tokenize))
            .filter(|token| token.kind == TokenKind::Function && is_volatile(token.text));
        Self {
            format_version: FORMAT_VERSION,
            provenance: snapshot.provenance.clone(),
            volatile_functions: volatile.map(|token| token.text.to_owned()).collect(),
            sheets: sheets.collect(),
            files,
            warnings: snapshot.warnings.clone(),
        }
    }
}
