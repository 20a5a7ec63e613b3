//! What kind of thing a change is about.

use xldiff_formula::Axis;

crate::named_enum! {
    /// The entries of one cell are listed in this order.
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
        DataModel = "data_model",
        Vba = "vba",
        File = "file",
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

    /// Whether its entries are about the grid itself, from a whole workbook down to one cell, and
    /// not about a format or an object.
    pub fn is_grid(self) -> bool {
        use Category::*;
        self.is_content()
            || matches!(
                self,
                Workbook | Sheet | Row | Column | Range | ValueEvaluated
            )
    }
}
