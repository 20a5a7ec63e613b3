//! Writes one `<c>` (ECMA-376 part 1, 18.3.1.4).

use foldhash::HashMap;
use xldiff_diff::Place;
use xldiff_formula::{CellRef, Formula, Range};
use xldiff_package::xml::scan::Raw;
use xldiff_package::xml::{corners, escaped_text, push_escaped};
use xldiff_snapshot::{Cell, Fill, FillKind, FormulaId, Number, Sheet, Value};

use super::metadata::spill_index;
use crate::error::Result;
use crate::plan::{Output, Plan, Tab};
use crate::strings::push_text;

/// The errors that a file may store. Excel keeps the newer ones as `#VALUE!` with metadata.
const STORED_ERRORS: [&str; 8] = [
    "#NULL!",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#N/A",
    "#GETTING_DATA",
];

/// A cell of the target's XML.
#[derive(Clone, Copy)]
pub(super) struct OldCell<'a> {
    pub place: Place,
    pub raw: Raw<'a>,
}

/// A shared formula whose first cell has been written.
struct Group {
    formula: FormulaId,
    range: Range,
}

pub(super) struct CellWriter<'a> {
    plan: &'a Plan<'a>,
    tab: &'a Tab<'a>,
    sheet: &'a Sheet,
    /// `x:`, or nothing.
    pub prefix: String,
    /// See [`super::origins::edited_cells`].
    pub edited: HashMap<CellRef, Option<String>>,
    stored: HashMap<FormulaId, Formula>,
    groups: HashMap<u32, Group>,
    scratch: String,
}

impl<'a> CellWriter<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        tab: &'a Tab<'a>,
        prefix: String,
        output: &mut Output,
    ) -> Result<Self> {
        Ok(Self {
            plan,
            tab,
            sheet: &plan.intended.sheets[tab.index],
            prefix,
            edited: super::origins::edited_cells(plan, tab, &mut output.speller)?,
            stored: HashMap::default(),
            groups: HashMap::default(),
            scratch: String::new(),
        })
    }

    /// Continues a start tag that has its address and style, and ends the element.
    pub fn content(
        &mut self,
        cell: Cell,
        old: Option<OldCell>,
        output: &mut Output,
        out: &mut String,
    ) -> Result<()> {
        let old = old.filter(|_| self.edited.is_empty() || !self.edited.contains_key(&cell.at));
        let fonts = self.sheet.rich_text.at(cell.at);
        let same_value = old.filter(|old| {
            let sheet = &self.plan.target.snapshot.sheets[old.place.0];
            let is_same = sheet.cells.get(old.place.1).is_some_and(|before| {
                before.value.plain() == cell.value.plain()
                    && before.formula.is_some() == cell.formula.is_some()
            });
            is_same && sheet.rich_text.at(old.place.1) == fonts
        });
        let fill = cell
            .formula
            .and_then(|_| self.sheet.cells.fill_from(cell.at));
        if fill.is_some_and(|fill| fill.kind == FillKind::Spill) {
            let index = match old.and_then(|old| old.raw.number("cm")) {
                Some(index) => index,
                None => spill_index(output, &self.plan.target)?,
            };
            *out += &format!(" cm=\"{index}\"");
        }
        let value = match cell.value {
            Value::Error(error) if !cell.is_hardcoded() && !STORED_ERRORS.contains(&error) => {
                Value::Empty
            }
            value => value,
        };
        match (same_value, value) {
            (Some(old), _) => old.raw.push_attributes_except(&["r", "s", "cm"], out),
            (None, Value::Text(_)) if cell.is_hardcoded() => match output.first_strings {
                Some(_) => *out += " t=\"s\"",
                None => *out += " t=\"inlineStr\"",
            },
            (None, Value::Text(_)) => *out += " t=\"str\"",
            (None, Value::Boolean(_)) => *out += " t=\"b\"",
            (None, Value::Error(_)) => *out += " t=\"e\"",
            (None, _) => {}
        }
        out.push('>');
        if let Some(id) = cell.formula {
            self.formula(cell.at, id, fill, old, output, out)?;
        }
        match (same_value, value) {
            (Some(old), _) if cell.formula.is_none() => *out += old.raw.inner,
            (Some(old), _) => {
                let rest =
                    xldiff_package::xml::scan::elements(old.raw.inner).filter(|it| it.name != "f");
                out.extend(rest.map(|it| it.whole));
            }
            (None, Value::Text(text)) if cell.is_hardcoded() => match &mut output.first_strings {
                Some(strings) => {
                    let (prefix, index) = (&self.prefix, strings.index_of(text, fonts));
                    *out += &format!("<{prefix}v>{index}</{prefix}v>");
                }
                None => push_text("is", &self.prefix, text, fonts, out),
            },
            (None, value) => self.value(cell.at, value, out),
        }
        out.extend(["</", &self.prefix, "c>"]);
        Ok(())
    }

    fn value(&self, at: CellRef, value: Value<&str>, out: &mut String) {
        if value == Value::Empty {
            return;
        }
        out.extend(["<", &self.prefix, "v>"]);
        match value.plain() {
            Value::Number(number) => match self.edited.get(&at) {
                Some(Some(exact)) if Number::parse(exact.as_bytes()) == Some(number) => {
                    *out += exact
                }
                _ => number.write(out),
            },
            Value::Boolean(truth) => out.push(if truth { '1' } else { '0' }),
            Value::Text(text) | Value::Error(text) => push_escaped(&escaped_text(text), out),
            _ => {}
        }
        out.extend(["</", &self.prefix, "v>"]);
    }

    fn formula(
        &mut self,
        at: CellRef,
        id: FormulaId,
        fill: Option<Fill>,
        old: Option<OldCell>,
        output: &mut Output,
        out: &mut String,
    ) -> Result<()> {
        let old = old.and_then(|old| {
            Some(OldCell {
                raw: old.raw.child("f")?,
                ..old
            })
        });
        out.extend(["<", &self.prefix, "f"]);
        if old.is_some_and(|old| old.raw.is_on("ca")) {
            *out += " ca=\"1\"";
        }
        let has_text = match fill {
            Some(Fill {
                kind: FillKind::DataTable,
                range,
            }) => {
                data_table(&self.sheet.cells.formula(id).text(at), range, out);
                false
            }
            Some(Fill { range, .. }) => {
                *out += &format!(" t=\"array\" ref=\"{}\"", corners(range));
                true
            }
            None => old.is_none_or(|old| self.share(at, id, old, out)),
        };
        if !has_text {
            *out += "/>";
            return Ok(());
        }
        let mut text = old.map(|old| old.raw.text()).unwrap_or_default();
        // Excel ends a formula's lines with CR LF, which XML reads as LF. Escaped, the CR would stop LibreOffice.
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").into();
        }
        // Two links may have one file name, so one formula of the snapshot may be stored in two ways.
        if !self.stored.contains_key(&id) || text.contains('[') {
            let shown = self.sheet.cells.formula(id).text(at);
            let rewriter = self.plan.target.to_output;
            let guess = old.map(|old| rewriter.in_cell(&text, old.place, (self.tab.index, at)));
            let stored = match guess.filter(|guess| !guess.is_empty()) {
                Some(guess) => output.speller.store_like(&shown[1..], &guess)?,
                None => output.speller.store(&shown[1..])?,
            };
            self.stored.insert(id, Formula::parse(&stored, at));
        }
        self.scratch.clear();
        self.stored[&id].write(at, &mut self.scratch);
        out.push('>');
        push_escaped(&escaped_text(&self.scratch), out);
        out.extend(["</", &self.prefix, "f>"]);
        Ok(())
    }

    /// Keeps a cell in its shared formula, if it is still a copy of the first. Gives whether the
    /// cell must spell its formula out.
    fn share(&mut self, at: CellRef, id: FormulaId, old: OldCell, out: &mut String) -> bool {
        let is_shared = old.raw.attr("t") == Some("shared") && Some(old.place.0) == self.tab.old;
        let Some(index) = old.raw.number::<u32>("si").filter(|_| is_shared) else {
            return true;
        };
        if let Some(range) = old.raw.number::<Range>("ref") {
            let moved = self
                .plan
                .target
                .to_output
                .alignment()
                .range(old.place.0, range);
            if let Some((_, range)) = moved.filter(|(_, range)| range.first == at) {
                *out += &format!(" t=\"shared\" ref=\"{}\" si=\"{index}\"", corners(range));
                self.groups.insert(index, Group { formula: id, range });
            }
            return true;
        }
        let group = self.groups.get(&index);
        let is_copy = group.is_some_and(|it| it.formula == id && it.range.contains(at));
        if is_copy {
            out.extend([
                " t=\"shared\" si=\"",
                itoa::Buffer::new().format(index),
                "\"",
            ]);
        }
        !is_copy
    }
}

/// The attributes for `=TABLE(row input,column input)`.
fn data_table(formula: &str, range: Range, out: &mut String) {
    let inputs = formula.trim_start_matches("=TABLE(").trim_end_matches(')');
    let (by_row, by_column) = inputs.split_once(',').unwrap_or((inputs, ""));
    let is_two_way = u8::from(!by_row.is_empty() && !by_column.is_empty());
    let has_row_input = u8::from(!by_row.is_empty());
    let range = corners(range);
    *out +=
        &format!(" t=\"dataTable\" ref=\"{range}\" dt2D=\"{is_two_way}\" dtr=\"{has_row_input}\"");
    let inputs = [by_row, by_column].into_iter().filter(|it| !it.is_empty());
    for (number, input) in (1..).zip(inputs) {
        *out += &match CellRef::parse(input.as_bytes()) {
            Some(at) => format!(" r{number}=\"{at}\""),
            None => format!(" del{number}=\"1\" r{number}=\"A1\""),
        };
    }
}
