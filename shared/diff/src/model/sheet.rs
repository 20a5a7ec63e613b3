//! How an operation names a sheet, and what it carries of one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xldiff_snapshot::{Format, Formats, LineState, RichText, Sheet, SheetKind, Visibility};

use super::fields::FieldChange;

/// A sheet of either workbook, or of both.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SheetRef {
    /// The new name whenever the sheet survives.
    pub name: String,
    /// Its index among the old tabs. `None` if it was added.
    pub old: Option<usize>,
    /// Its index among the new tabs. `None` if it was removed.
    pub new: Option<usize>,
    pub visibility: Visibility,
}

/// What a sheet has besides its name and content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheetProperties {
    pub visibility: Visibility,
    pub protection: Option<String>,
    pub tab_color: Option<String>,
    pub kind: SheetKind,
}

impl SheetProperties {
    pub fn of(sheet: &Sheet) -> Self {
        Self {
            visibility: sheet.visibility,
            protection: sheet.protection.clone(),
            tab_color: sheet.tab_color.clone(),
            kind: sheet.kind,
        }
    }

    pub fn changes_to(&self, new: &Self) -> Vec<FieldChange> {
        let spelled = |it: &Self| {
            [
                ("visibility", Some(it.visibility.name().replace('_', " "))),
                ("protection", it.protection.clone()),
                ("tab color", it.tab_color.clone()),
                ("kind", Some(format!("{:?}", it.kind).to_lowercase())),
            ]
        };
        let both = spelled(self).into_iter().zip(spelled(new));
        both.filter(|(old, new)| old != new)
            .map(|((field, old), (_, new))| FieldChange::new(field, old, new))
            .collect()
    }
}

/// How a new sheet looks. The operations on that sheet share one, and each says which of its
/// ranges to copy.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Appearance {
    pub formats: Formats,
    /// What the ids in `formats` stand for.
    pub format_table: Arc<[Format]>,
    pub rich_text: RichText,
    pub rows: Vec<LineState>,
    pub columns: Vec<LineState>,
}
