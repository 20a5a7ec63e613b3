//! The words that entries are sorted, filtered and counted by.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xldiff_formula::Axis;

/// An enum whose variants have names in JSON, on the command line and in reports.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$note:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $type {
            $($(#[$note])* #[serde(rename = $name)] $variant,)*
        }

        impl $type {
            pub const ALL: &[$type] = &[$($type::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($type::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or_else(|| format!("{text:?} is none of {}", [$($name),*].join(", ")))
            }
        }
    };
}

named! {
    Category {
        Workbook = "workbook",
        Sheet = "sheet",
        Row = "row",
        Column = "column",
        Range = "range",
        Formula = "formula",
        ValueHardcoded = "value_hardcoded",
        ValueEvaluated = "value_evaluated",
        Format = "format",
        Name = "name",
        Table = "table",
        Chart = "chart",
        Pivot = "pivot",
        Comment = "comment",
        Hyperlink = "hyperlink",
        Validation = "validation",
        ConditionalFormat = "conditional_format",
        MergedRange = "merged_range",
        Filter = "filter",
        Print = "print",
        Sparkline = "sparkline",
        Shape = "shape",
        Image = "image",
        ExternalLink = "external_link",
        Connection = "connection",
        Query = "query",
        Vba = "vba",
        File = "file",
    }
}

named! {
    Action {
        Removed = "removed",
        Added = "added",
        Renamed = "renamed",
        Moved = "moved",
        Reordered = "reordered",
        Refreshed = "refreshed",
        Modified = "modified",
    }
}

named! {
    /// What an entry came or went with. An entry that has none is an edit.
    PartOf {
        Sheet = "sheet",
        Row = "row",
        Column = "column",
        Range = "range",
        /// The other half of an edit to one cell, such as the name that a table takes from its header.
        Cell = "cell",
        Pivot = "pivot",
        Query = "query",
        Filter = "filter",
        Vba = "vba",
    }
}

named! {
    /// What a reviewer must not miss, riskiest first.
    Flag {
        FormulaOverwritten = "formula_overwritten",
        BrokenReference = "broken_reference",
        StaleReference = "stale_reference",
        OutsideRange = "outside_range",
        InconsistentFormula = "inconsistent_formula",
        NewMacro = "new_macro",
        NewExternalLink = "new_external_link",
        NewConnection = "new_connection",
        VeryHidden = "very_hidden",
        TypeChanged = "type_changed",
        Hidden = "hidden",
        /// No risk: only the letter case of identifiers differs, which the VBA editor does by itself.
        CaseOnly = "case_only",
    }
}

impl Category {
    pub fn of_lines(axis: Axis) -> Self {
        match axis {
            Axis::Row => Category::Row,
            Axis::Column => Category::Column,
        }
    }

    /// Whether its entries are about what a cell holds: a formula or a typed value.
    pub fn is_content(self) -> bool {
        matches!(self, Category::Formula | Category::ValueHardcoded)
    }
}

impl PartOf {
    pub(crate) fn of_lines(axis: Axis) -> Self {
        match axis {
            Axis::Row => PartOf::Row,
            Axis::Column => PartOf::Column,
        }
    }
}
