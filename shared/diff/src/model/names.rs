//! The words that entries are sorted, filtered and counted by.

use xldiff_formula::Axis;
use xldiff_snapshot::named_enum;

named_enum! {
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

named_enum! {
    /// The kind of edit that a change is a consequence of.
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
        /// A program did it when it saved. It belongs to no edit.
        Save = "save",
    }
}

named_enum! {
    /// What a reviewer must not miss, riskiest first.
    Flag {
        NewError = "new_error",
        CheckFailed = "check_failed",
        MacrosRemoved = "macros_removed",
        ContentLost = "content_lost",
        ManualCalculation = "manual_calculation",
        PastedAsValues = "pasted_as_values",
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
        /// No risk: the figures of a period that has ended were typed over its forecast.
        Actuals = "actuals",
        /// No risk: the timeline has more periods.
        NewPeriods = "new_periods",
        /// No risk: only the letter case of identifiers differs, which the VBA editor does by itself.
        CaseOnly = "case_only",
    }
}

impl Flag {
    pub fn is_risk(self) -> bool {
        self < Flag::Actuals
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
