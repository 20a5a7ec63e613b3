//! The table of the kinds of object. A row says how a kind is stored, compared and reported.
//!
//! The rows may stand in any order. The field keys that their comments name are read by the diff
//! and the dependency graph.
//!
//! To add a kind, give it a row, read it in `shared/workbook/src/parts`, raise `READER_REVISION`, and describe its
//! file in `docs/reference/snapshot-parts.md`. The text form, the diff, the merge and the reports follow from the
//! row, so no kind can forget to follow the alignment. Until the writer is taught its XML, an edit to one is a
//! conflict. `mask` leaves out every kind that it does not list.

use serde::{Deserialize, Serialize};

use crate::Category;

/// What makes an old object and a new one the same object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Its ranges.
    Place,
    /// Its name or, if that changed, its place or its fields.
    Name,
    /// Its name alone: two of them often have the same fields.
    NameOnly,
}

/// How an object stands on its sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// It has no cells of its own.
    None,
    /// It belongs to one cell, as a note does.
    Cell,
    /// It covers ranges, and comes and goes with their rows and columns.
    Ranges,
    /// It covers ranges that split and join as lines come and go. What counts is which cells have
    /// it. Its formulas are written for the first cell of its first range.
    Rule,
    /// It is a body of cells, as a table is. Adding one is an edit even in new rows.
    Body,
    /// It is drawn over the cells, and may or may not follow them.
    Drawing,
}

/// Where a kind is kept in a snapshot's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// One line for each object: in `sheets/01.Name.<file>.txt` for a sheet's, and in
    /// `<folder>/<file>.txt` for the workbook's.
    List {
        folder: &'static str,
        file: &'static str,
        if_empty: IfEmpty,
    },
    /// One file for each object, whose path is `<start><sheet>.<name><end>`. The sheet is left out
    /// where names are unique in the workbook.
    Document {
        start: &'static str,
        end: &'static str,
        names_are_unique: bool,
    },
    /// `workbook/defined_names.txt`, which has a column for the scope.
    DefinedNames,
}

/// What becomes of a list with no objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfEmpty {
    Omit,
    KeepOnSheet,
    KeepOnWorkbook,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct KindInfo {
    pub storage: Storage,
    pub category: Category,
    pub identity: Identity,
    pub anchor: Anchor,
    /// What a report puts before the name, where the category does not say what the object is.
    pub name_prefix: &'static str,
    /// A missing one means the defaults, so it is only ever modified, never added or removed.
    pub has_defaults: bool,
    /// Where two overlap, the earlier wins. So their order is kept, and a change to it is an edit.
    pub has_priority: bool,
    /// Excel rewrites its absolute references when their cells move. One that stayed is stale.
    pub references_follow: bool,
}

const fn row(category: Category, identity: Identity, anchor: Anchor, storage: Storage) -> KindInfo {
    KindInfo {
        storage,
        category,
        identity,
        anchor,
        name_prefix: "",
        has_defaults: false,
        has_priority: false,
        references_follow: false,
    }
}

const fn list(file: &'static str, if_empty: IfEmpty) -> Storage {
    list_in("workbook", file, if_empty)
}

const fn list_in(folder: &'static str, file: &'static str, if_empty: IfEmpty) -> Storage {
    Storage::List {
        folder,
        file,
        if_empty,
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident => $info:expr,)*) => {
        /// What an object is. [`Kind::info`] gives its row of the table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind,)*];

            pub fn info(self) -> &'static KindInfo {
                use IfEmpty::*;
                match self {
                    $(Kind::$kind => &const { $info },)*
                }
            }
        }
    };
}

kinds! {
    MergedRange => row(
        Category::MergedRange, Identity::Place, Anchor::Ranges, list("merged_ranges", KeepOnSheet)
    ),
    Validation => row(
        Category::Validation, Identity::Place, Anchor::Rule, list("data_validations", KeepOnSheet)
    ),
    Comment => row(Category::Comment, Identity::Place, Anchor::Cell, list("comments", KeepOnSheet)),
    ConditionalFormat => KindInfo {
        has_priority: true,
        ..row(
            Category::ConditionalFormat, Identity::Place, Anchor::Rule,
            list("conditional_formats", Omit),
        )
    },
    Hyperlink => row(Category::Hyperlink, Identity::Place, Anchor::Cell, list("hyperlinks", Omit)),
    /// What a cell that stores `#VALUE!` really holds. Its `type` is `picture` or `data type`.
    RichValue => row(Category::File, Identity::Place, Anchor::Cell, list("rich_values", Omit)),
    Filter => row(Category::Filter, Identity::Place, Anchor::Ranges, list("filters", Omit)),
    Sparkline => row(Category::Sparkline, Identity::Place, Anchor::Ranges, list("sparklines", Omit)),
    Print => KindInfo {
        has_defaults: true,
        ..row(Category::Print, Identity::Name, Anchor::Ranges, list("print", Omit))
    },
    /// Like a picture or a chart, it may have `follows cells`, and measures such as
    /// `size: 12.7 x 7.6 cm`.
    Shape => row(Category::Shape, Identity::Name, Anchor::Drawing, list("shapes", Omit)),
    Image => row(Category::Image, Identity::Name, Anchor::Drawing, list("images", Omit)),
    /// The output of a query that is not a table. `connection` names its source.
    QueryRange => row(Category::Query, Identity::Name, Anchor::Ranges, list("query_ranges", Omit)),
    /// `column` stands once for each column, in order. `header rows` (1) and `totals rows` (0)
    /// stand when they differ from that. `connection` stands if a query fills the table,
    /// and `own column` for each column that the query leaves alone.
    Table => row(
        Category::Table, Identity::Name, Anchor::Body,
        Storage::Document { start: "tables/Table_", end: ".definition.txt", names_are_unique: true },
    ),
    Chart => KindInfo {
        references_follow: true,
        ..row(
            Category::Chart, Identity::Name, Anchor::Drawing,
            Storage::Document { start: "charts/Chart_", end: ".metadata.txt", names_are_unique: false },
        )
    },
    /// Its ranges are all the cells that it writes, page filters included.
    Pivot => row(
        Category::Pivot, Identity::Name, Anchor::Body,
        Storage::Document { start: "pivots/Pivot_", end: ".definition.txt", names_are_unique: false },
    ),
    /// A defined name, on the sheet that is its scope. Its first field is `refers to`.
    Name => KindInfo {
        references_follow: true,
        ..row(Category::Name, Identity::NameOnly, Anchor::None, Storage::DefinedNames)
    },
    /// Calculation mode, protection, frozen panes, document properties and the like.
    Setting => KindInfo {
        has_defaults: true,
        ..row(Category::Workbook, Identity::NameOnly, Anchor::None, list("settings", Omit))
    },
    /// Content that has no reader: described field by field, or by a `sha256`.
    Other => row(Category::File, Identity::Name, Anchor::None, list("other_content", Omit)),
    /// Named as formulas name it: `Budget.xlsx`. `target` is the whole path.
    ExternalLink => row(
        Category::ExternalLink, Identity::Name, Anchor::None, list("external_links", KeepOnWorkbook)
    ),
    Connection => row(
        Category::Connection, Identity::Name, Anchor::None, list("connections", KeepOnWorkbook)
    ),
    /// A table of the data model. `column` stands once for each column that its source gives.
    ModelTable => KindInfo {
        name_prefix: "table ",
        ..row(Category::DataModel, Identity::Name, Anchor::None, list_in("model", "tables", Omit))
    },
    /// Named `Sales[Margin]`. Its first field is `DAX`.
    CalculatedColumn => KindInfo {
        name_prefix: "column ",
        ..row(
            Category::DataModel, Identity::Name, Anchor::None,
            list_in("model", "calculated_columns", Omit),
        )
    },
    /// Its first field is `DAX`.
    Measure => KindInfo {
        name_prefix: "measure ",
        ..row(Category::DataModel, Identity::Name, Anchor::None, list_in("model", "measures", Omit))
    },
    /// Named `Sales[Product] to Products[Id]`.
    Relationship => KindInfo {
        name_prefix: "relationship ",
        ..row(
            Category::DataModel, Identity::NameOnly, Anchor::None,
            list_in("model", "relationships", Omit),
        )
    },
    Addin => row(Category::Workbook, Identity::Name, Anchor::None, list("addins", KeepOnWorkbook)),
    VbaReference => KindInfo {
        name_prefix: "reference to ",
        ..row(Category::Vba, Identity::Name, Anchor::None, list_in("vba", "references", Omit))
    },
    CellStyle => KindInfo {
        name_prefix: "style ",
        ..row(
            Category::Format, Identity::NameOnly, Anchor::None,
            list_in("styles", "cell_styles", KeepOnWorkbook),
        )
    },
    /// The object `colors` maps `accent1` and the like to `#RRGGBB`.
    Theme => KindInfo {
        name_prefix: "theme ",
        ..row(
            Category::Format, Identity::Name, Anchor::None, list_in("styles", "theme", KeepOnWorkbook)
        )
    },
}

impl Kind {
    pub fn is_known_by_place(self) -> bool {
        self.info().identity == Identity::Place
    }

    pub fn is_drawing(self) -> bool {
        self.info().anchor == Anchor::Drawing
    }
}
