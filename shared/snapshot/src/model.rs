//! The snapshot: the only model of a workbook.

use serde::{Deserialize, Serialize};
use xldiff_formula::{Axis, CellRef};

use crate::{Calendar, Cells, Fields, Format, FormatId, Formats, Kind, Number, Object, Provenance};
use crate::{RichText, Value, folded};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub provenance: Provenance,
    /// The workbook byte for byte as it was sent. A stored snapshot may have lost it.
    pub original: Option<Vec<u8>>,
    pub calendar: Calendar,
    pub sheets: Vec<Sheet>,
    /// What it keeps of the workbooks that it links to. This is never a change.
    pub linked: Vec<LinkedBook>,
    /// Indexed by [`FormatId`]. The first is the default.
    pub formats: Vec<Format>,
    /// The workbook's own number formats and their ids. Never a change.
    pub number_formats: Vec<(u32, String)>,
    /// What belongs to no one sheet.
    pub objects: Vec<Object>,
    /// VBA modules and Power Query queries.
    pub scripts: Vec<Script>,
    /// A change only when a module could not be read.
    pub vba_project: Option<Vec<u8>>,
    /// Who saved, when and with what. Never a change.
    pub metadata: Fields,
    /// Lines of `Sheet!A1`. Never a change.
    pub calculation_chain: String,
    /// What could not be read, each naming its part.
    pub warnings: Vec<String>,
}

impl Snapshot {
    /// A workbook with nothing in it yet.
    pub fn new(provenance: Provenance) -> Self {
        Self {
            provenance,
            original: None,
            calendar: Calendar::default(),
            sheets: Vec::new(),
            linked: Vec::new(),
            formats: vec![Format::default()],
            number_formats: Vec::new(),
            objects: Vec::new(),
            scripts: Vec::new(),
            vba_project: None,
            metadata: Fields::default(),
            calculation_chain: String::new(),
            warnings: Vec::new(),
        }
    }

    pub fn format(&self, id: FormatId) -> &Format {
        &self.formats[id.0 as usize]
    }

    /// The place of a sheet, whose name Excel takes in any letter case.
    pub fn sheet_index(&self, name: &str) -> Option<usize> {
        let exact = self.sheets.iter().position(|sheet| sheet.name == name);
        exact.or_else(|| {
            let name = name.to_lowercase();
            self.sheets
                .iter()
                .position(|sheet| sheet.name.to_lowercase() == name)
        })
    }

    /// The place of a sheet whose name a person typed.
    pub fn find_sheet(&self, typed: &str) -> Option<usize> {
        self.sheet_index(typed).or_else(|| {
            let typed = folded(typed);
            let mut names = self.sheets.iter().map(|sheet| folded(&sheet.name));
            names.position(|name| name == typed)
        })
    }

    pub fn has_formulas(&self) -> bool {
        self.sheets
            .iter()
            .any(|sheet| !sheet.cells.formulas().is_empty())
    }

    /// Whether any formula has a stored result. A script that cannot calculate leaves none.
    pub fn has_results(&self) -> bool {
        let sheets = self
            .sheets
            .iter()
            .filter(|sheet| !sheet.cells.formulas().is_empty());
        let mut cells = sheets.flat_map(|sheet| sheet.cells.iter());
        cells.any(|cell| {
            cell.formula.is_some() && !matches!(cell.value, Value::Empty | Value::Text(""))
        })
    }

    /// The objects of a kind, each with the place of its sheet.
    pub fn objects_of(&self, kind: Kind) -> impl Iterator<Item = (Option<usize>, &Object)> {
        let sheets = self.sheets.iter().enumerate();
        (self.objects.iter().map(|object| (None, object)))
            .chain(sheets.flat_map(|(i, sheet)| sheet.objects.iter().map(move |o| (Some(i), o))))
            .filter(move |(_, object)| object.kind == kind)
    }

    /// Puts objects and scripts in the order of the text form. A reader calls it last, so that a
    /// workbook and its parsed snapshot are the same model.
    pub fn put_in_order(&mut self) {
        let lists = self.sheets.iter_mut().map(|sheet| &mut sheet.objects);
        for objects in lists.chain([&mut self.objects]) {
            for object in objects.iter_mut() {
                object.ranges.sort();
            }
            objects.sort_by_cached_key(|object| {
                let by_place = object.kind.is_known_by_place();
                let name = if by_place { "" } else { &object.name };
                let keeps_order = object.kind.info().has_priority;
                let ranges = (!keeps_order).then(|| object.ranges.clone());
                (object.kind, name.to_lowercase(), ranges)
            });
        }
        self.scripts
            .sort_by_cached_key(|script| (script.kind, script.name.to_lowercase()));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    #[default]
    Visible,
    Hidden,
    /// Only a macro can show it again.
    VeryHidden,
}

impl Visibility {
    pub fn name(self) -> &'static str {
        match self {
            Visibility::Visible => "visible",
            Visibility::Hidden => "hidden",
            Visibility::VeryHidden => "very_hidden",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SheetKind {
    #[default]
    Worksheet,
    Chart,
    /// An Excel 4 macro sheet.
    Macro,
    Dialog,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub name: String,
    /// The workbook's own number for the sheet. Some programs renumber, so it is never a change.
    pub id: u32,
    pub kind: SheetKind,
    pub visibility: Visibility,
    pub tab_color: Option<String>,
    /// For a protected sheet, what is protected and what stays allowed.
    pub protection: Option<String>,
    pub cells: Cells,
    pub formats: Formats,
    pub rich_text: RichText,
    /// The rows that are hidden, grouped or sized by hand: sorted, and not overlapping.
    pub rows: Vec<LineState>,
    pub columns: Vec<LineState>,
    /// Sorted by kind: see [`Snapshot::put_in_order`].
    pub objects: Vec<Object>,
}

impl Sheet {
    pub fn lines(&self, axis: Axis) -> &[LineState] {
        match axis {
            Axis::Row => &self.rows,
            Axis::Column => &self.columns,
        }
    }

    pub fn line(&self, axis: Axis, line: u32) -> Option<&LineState> {
        let lines = self.lines(axis);
        let state = lines.get(lines.partition_point(|state| state.last < line));
        state.filter(|state| state.first <= line)
    }

    /// Whether the sheet, the cell's row or its column is hidden.
    pub fn hides(&self, at: CellRef) -> bool {
        let hidden = |axis| {
            self.line(axis, at.line(axis))
                .is_some_and(|it| self.hides_lines(axis, it))
        };
        self.visibility != Visibility::Visible || Axis::BOTH.into_iter().any(hidden)
    }

    /// Whether lines are hidden in another way than by folding their group, which shows a button
    /// to unfold it.
    pub fn hides_lines(&self, axis: Axis, lines: &LineState) -> bool {
        let mut beside = [lines.first.wrapping_sub(1), lines.last + 1]
            .into_iter()
            .filter_map(|it| self.line(axis, it));
        lines.hidden && (lines.level == 0 || beside.any(|it| it.level >= lines.level && !it.hidden))
    }

    pub fn objects_of(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        let start = self.objects.partition_point(|object| object.kind < kind);
        self.objects[start..]
            .iter()
            .take_while(move |object| object.kind == kind)
    }
}

/// What a workbook keeps of one that it links to. Excel calculates from this while that one is closed.
#[derive(Clone, Debug, Default)]
pub struct LinkedBook {
    /// The file's name, by which formulas refer to it.
    pub name: String,
    /// Each has only a name and cells: the values of the ranges that formulas read when the link was last refreshed.
    pub sheets: Vec<Sheet>,
    pub names: Vec<LinkedName>,
}

/// A defined name of the other workbook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkedName {
    pub name: String,
    /// The place of the sheet that it belongs to, unless it belongs to the workbook.
    pub scope: Option<usize>,
    /// A reference such as `Rates!$B$2`.
    pub refers_to: String,
}

impl LinkedBook {
    /// The place of a sheet, whose name Excel takes in any letter case.
    pub fn sheet_index(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.sheets
            .iter()
            .position(|it| it.name.to_lowercase() == name)
    }

    /// What a name refers to. A sheet's own names hide the workbook's.
    pub fn refers_to(&self, scope: Option<usize>, name: &str) -> Option<&str> {
        let name = name.to_lowercase();
        let find = |scope| {
            self.names
                .iter()
                .find(|it| it.scope == scope && it.name.to_lowercase() == name)
        };
        Some(&find(scope).or_else(|| find(None))?.refers_to)
    }
}

/// Neighbouring rows or columns in one state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineState {
    pub first: u32,
    pub last: u32,
    pub hidden: bool,
    /// The depth of its group in the outline.
    pub level: u8,
    /// A height in points or a width in characters, where a person chose it.
    pub size: Option<Number>,
}

impl LineState {
    /// Sorts states, drops the plain ones and overlaps, and joins equal neighbours.
    pub fn tidy(mut states: Vec<LineState>) -> Vec<LineState> {
        let look = |state: &LineState| (state.hidden, state.level, state.size);
        states.retain(|state| state.first <= state.last && look(state) != (false, 0, None));
        states.sort_by_key(|state| state.first);
        states.dedup_by(|next, kept| {
            let joins = kept.last + 1 == next.first && look(kept) == look(next);
            if joins {
                kept.last = next.last;
            }
            joins || next.first <= kept.last
        });
        states
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptKind {
    /// The VBA module of the workbook itself.
    Workbook,
    Sheet,
    Module,
    Class,
    Form,
    /// Power Query's M.
    Query,
}

/// A VBA module or a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    pub kind: ScriptKind,
    pub name: String,
    /// With `\n` line ends. `None` if it cannot be read.
    pub code: Option<String>,
    /// What else is known of it, such as the fingerprint of a form's design.
    pub fields: Fields,
}

impl Script {
    /// The lines that the editor shows, without blank ones. They leave out the module's name.
    pub fn body(&self) -> impl Iterator<Item = &str> {
        let lines = self.code.as_deref().unwrap_or_default().lines();
        lines.filter(|line| !line.starts_with("Attribute ") && !line.trim().is_empty())
    }

    /// Every sheet has a module, and most hold nothing but options.
    pub fn has_code(&self) -> bool {
        self.code.is_none() || self.body().any(|line| !line.starts_with("Option "))
    }
}
