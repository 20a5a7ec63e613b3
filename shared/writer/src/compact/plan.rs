//! The list of what `compact` may do to one workbook. A person can read it, and cut it down.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CompactPlan {
    pub schema_version: u32,
    /// The plan holds only for the file with this hash.
    pub input_sha256: String,
    pub operations: Vec<Cleanup>,
    /// What is left alone, and why.
    #[serde(default)]
    pub kept: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "operation", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Cleanup {
    /// Removes the empty cells of a sheet that are outside the ranges of `keep`.
    EmptyCells {
        sheet: String,
        keep: String,
        cells: u64,
    },
    /// Removes the cell formats that no cell, row or column has.
    CellFormats {
        count: usize,
    },
    NamedStyles {
        names: Vec<String>,
    },
    BrokenName {
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sheet: Option<String>,
    },
    /// Compresses the parts that the zip only stores.
    Compression {
        parts: usize,
    },
    /// Turns the formulas that read another workbook into their stored values, and drops the link.
    Freeze {
        source: String,
    },
}

impl Cleanup {
    /// As `--skip` and the plan name it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::EmptyCells { .. } => "empty-cells",
            Self::CellFormats { .. } => "cell-formats",
            Self::NamedStyles { .. } => "named-styles",
            Self::BrokenName { .. } => "broken-name",
            Self::Compression { .. } => "compression",
            Self::Freeze { .. } => "freeze",
        }
    }
}

impl std::fmt::Display for Cleanup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::EmptyCells { sheet, keep, cells } => {
                write!(f, "empty cells of {sheet} outside {keep}: {cells}")
            }
            Self::CellFormats { count } => write!(f, "unused cell formats: {count}"),
            Self::Compression { parts } => {
                write!(f, "the waste of parts that were not compressed: {parts}")
            }
            Self::NamedStyles { names } => write!(f, "unused named styles: {}", names.len()),
            Self::BrokenName { name, sheet: None } => write!(f, "the broken name {name}"),
            Self::BrokenName {
                name,
                sheet: Some(sheet),
            } => write!(f, "the broken name {name} of {sheet}"),
            Self::Freeze { source } => {
                write!(f, "the link to {source}, whose formulas are now values")
            }
        }
    }
}
