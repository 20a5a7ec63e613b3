//! One side as the author of formulas and of new lines.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_diff::{Content, Place, Rewriter, SheetPair};
use xldiff_formula::{Area, Axis, CellRef, Formula, Prefix, Range};
use xldiff_snapshot::{Cells, Snapshot};

use crate::layout::Kinship;
use crate::output::Output;
use crate::side::EditedCopy;

/// A formula that a side added or changed.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub own: Place,
    pub output: Place,
    pub formula: &'a Formula,
}

pub(super) struct Author<'a> {
    pub output: &'a Output<'a>,
    pub is_ours: bool,
    pub copy: &'a EditedCopy<'a>,
    pub way: &'a Rewriter<'a>,
    /// In the order of its own cells.
    pub written: Vec<Written<'a>>,
    /// By sheet of the result, the lines that it filled, and that the other side lacks or has blank.
    pub new_lines: BTreeMap<(usize, Axis), BTreeSet<u32>>,
}

/// The areas of a formula as it reads in `host`, each after its prefix.
pub(super) fn areas(formula: &Formula, host: CellRef) -> impl Iterator<Item = (&str, Area)> {
    formula
        .references()
        .map(move |it| (it.prefix, it.area.placed_at(host)))
}

/// The one sheet of a workbook that a prefix names. A formula on `home` needs none for its own.
pub(super) fn sheet_of(snapshot: &Snapshot, prefix: &str, home: Option<usize>) -> Option<usize> {
    if prefix.is_empty() {
        return home;
    }
    let prefix = Prefix::parse(prefix);
    let is_one_sheet = prefix.book.is_none() && prefix.last_sheet.is_none();
    snapshot.sheet_index(&prefix.sheet).filter(|_| is_one_sheet)
}

fn is_blank(cells: &Cells, axis: Axis, line: u32) -> bool {
    cells
        .within(Range::lines(axis, line, line))
        .next()
        .is_none()
}

impl<'a> Author<'a> {
    pub fn both(output: &'a Output<'a>) -> [Self; 2] {
        let bare = |is_ours| Self {
            output,
            is_ours,
            copy: if is_ours {
                &output.sides.ours
            } else {
                &output.sides.theirs
            },
            way: if is_ours {
                output.from_ours
            } else {
                output.from_theirs
            },
            written: Vec::new(),
            new_lines: BTreeMap::new(),
        };
        [true, false].map(|is_ours| {
            let mut author = bare(is_ours);
            author.survey(&bare(!is_ours));
            author
        })
    }

    fn survey(&mut self, other: &Self) {
        let mut filled: BTreeSet<(usize, Axis, u32)> = BTreeSet::new();
        for &own in &self.copy.edited {
            let cells = &self.copy.snapshot.sheets[own.0].cells;
            let Some((cell, output)) = cells.get(own.1).zip(self.to_output(own)) else {
                continue;
            };
            filled.extend(Axis::BOTH.map(|axis| (output.0, axis, output.1.line(axis))));
            let formula = cell.formula.map(|id| cells.formula(id));
            self.written.extend(formula.map(|formula| Written {
                own,
                output,
                formula,
            }));
        }
        self.written.sort_by_key(|it| it.own);
        for (sheet, axis, line) in filled {
            let Some((own, others)) = self.pair(sheet).zip(other.pair(sheet)) else {
                continue;
            };
            let in_base = self.copy.diff.alignment.of_new(own.old).and_then(|pair| {
                Some((
                    pair.old,
                    pair.map(axis).backward(own.map(axis).backward(line)?)?,
                ))
            });
            let in_other = others
                .map(axis)
                .backward(line)
                .map(|line| (others.old, line));
            let lacks = |snapshot: &Snapshot, place: Option<(usize, u32)>| {
                place
                    .is_none_or(|(sheet, line)| is_blank(&snapshot.sheets[sheet].cells, axis, line))
            };
            if self.output.sheets[sheet].tab.kinship == Kinship::Edited
                && lacks(self.output.sides.base, in_base)
                && lacks(other.copy.snapshot, in_other)
            {
                self.new_lines
                    .entry((sheet, axis))
                    .or_default()
                    .insert(line);
            }
        }
    }

    /// Where its lines are on a sheet of the result.
    pub fn pair(&self, sheet: usize) -> Option<&'a SheetPair> {
        let sheet = &self.output.sheets[sheet];
        if self.is_ours {
            &sheet.ours
        } else {
            &sheet.theirs
        }
        .as_ref()
    }

    /// Where the content of one of its cells is in the result.
    pub fn to_output(&self, own: Place) -> Option<Place> {
        if self.is_ours {
            return self.way.alignment().forward(own);
        }
        let sheet = &self.output.sheets[self.way.alignment().of_old(own.0)?.new];
        Some(self.output.locate(sheet, own)?.output)
    }

    pub fn has_new_line(&self, sheet: usize, axis: Axis, line: u32) -> bool {
        self.new_lines
            .get(&(sheet, axis))
            .is_some_and(|lines| lines.contains(&line))
    }

    /// What it has at a place of the result, as that reads there.
    pub fn content(&self, place: Place) -> Option<Content> {
        let own = self.way.alignment().backward(place)?;
        crate::cells::content(self.copy.snapshot, self.way, own, place)
    }

    /// One of its formulas as it reads in the result, before anything is mended.
    pub fn carried(&self, written: Written<'_>) -> String {
        self.way.in_cell(
            &written.formula.text(written.own.1)[1..],
            written.own,
            written.output,
        )
    }

    /// How many neighbouring cells along an axis hold copies of one of its formulas, counted up to `most`.
    pub fn run_length(&self, (sheet, at): Place, axis: Axis, most: u32) -> u32 {
        let cells = &self.copy.snapshot.sheets[sheet].cells;
        let formula = |line: Option<u32>| {
            cells
                .get(CellRef::on(axis, line?, at.line(axis.other())))?
                .formula
        };
        let own = formula(Some(at.line(axis)));
        let copies = |step: i32| {
            let lines = (1..most).map(|by| at.line(axis).checked_add_signed(step * by as i32));
            lines.take_while(|&line| formula(line) == own).count() as u32
        };
        (1 + copies(-1) + copies(1)).min(most)
    }

    /// Whether the other side did anything that could change what this one's edits mean.
    pub fn may_be_affected_by(&self, other: &Self) -> bool {
        let changes = || self.copy.diff.changes.iter().map(|it| &it.operation);
        let replaces_formulas =
            changes().any(|it| it.cell_edit().is_some_and(|it| it.has_formula()));
        let adds_sheet = self.output.sheets.iter().any(|it| it.tab.base.is_none());
        let writes_names = changes().any(|it| it.category() == xldiff_diff::Category::Name);
        let moves_cells = !self.way.changes_nothing() || !other.way.changes_nothing();
        (replaces_formulas && (moves_cells || !other.copy.edited.is_empty()))
            || (writes_names && !other.new_lines.is_empty())
            || (adds_sheet && moves_cells)
    }

    /// The words for it and for the other side in the reason of a conflict: `our`, `their`.
    pub fn whose(&self) -> [&'static str; 2] {
        if self.is_ours {
            ["our", "their"]
        } else {
            ["their", "our"]
        }
    }
}
