//! Takes what is sensitive out of a snapshot.

use std::sync::Arc;

use xldiff_diff::Content;
use xldiff_formula::Range;
use xldiff_snapshot::{
    Anchor, CellsBuilder, FieldValue, Kind, Object, RichText, Script, Sheet, Snapshot, Value,
};

use super::sets::{Places, Ranges};
use super::telltales::Telltales;

pub(super) struct Sieve {
    named: Ranges,
    /// The cells whose value is hidden.
    pub hidden: Places,
    /// Those of them whose content is hidden too: the typed and the named ones.
    pub whole: Places,
    pub telltales: Arc<Telltales>,
}

impl Sieve {
    pub fn new(
        snapshot: &Snapshot,
        named: Ranges,
        mut whole: Places,
        hidden: Places,
        telltales: Arc<Telltales>,
    ) -> Self {
        whole.extend(hidden.iter().filter(|&&(sheet, at)| {
            snapshot.sheets[sheet]
                .cells
                .get(at)
                .is_some_and(|cell| cell.is_hardcoded())
        }));
        Self {
            named,
            hidden,
            whole,
            telltales,
        }
    }

    pub fn touches(&self, snapshot: &Snapshot, sheet: usize, range: Range) -> bool {
        let mut cells = snapshot.sheets[sheet].cells.within(range);
        self.named
            .iter()
            .any(|it| it.0 == sheet && it.1.intersection(range).is_some())
            || cells.any(|cell| self.hidden.contains(&(sheet, cell.at)))
    }

    /// A note, rule, filter or pivot on a hidden cell may say what it holds, and a shape may show it.
    pub fn hides_object(&self, snapshot: &Snapshot, sheet: Option<usize>, object: &Object) -> bool {
        let lies_on_hidden = || {
            let mut ranges = object.ranges.iter();
            sheet.is_some_and(|sheet| ranges.any(|&range| self.touches(snapshot, sheet, range)))
        };
        let shows_a_cell = || {
            object
                .fields
                .iter()
                .any(|it| matches!(it.value, FieldValue::Formula(_)))
        };
        let mut fields = object.fields.iter();
        let quotes = fields.any(|field| match &field.value {
            FieldValue::Text(text) => {
                self.telltales.are_in(text) || self.telltales.are_in(&field.key)
            }
            FieldValue::Formula(formula) => self.telltales.are_in_formula(formula),
        });
        quotes
            || object.raw_xml.is_some()
            || match object.kind {
                Kind::Table | Kind::MergedRange | Kind::Print => false,
                Kind::Shape => shows_a_cell(),
                kind => kind.info().anchor != Anchor::Drawing && lies_on_hidden(),
            }
    }

    pub fn hides_script(&self, script: &Script) -> bool {
        script
            .code
            .as_ref()
            .is_some_and(|code| self.telltales.are_in(code))
    }

    /// The original goes too, since a package repeats its cells in shared strings, charts and pivots.
    pub fn shown(&self, snapshot: &Snapshot) -> Snapshot {
        let mut shown = Snapshot {
            original: None,
            vba_project: None,
            linked: Vec::new(),
            ..snapshot.clone()
        };
        for (index, sheet) in shown.sheets.iter_mut().enumerate() {
            self.hide_cells(index, sheet);
            sheet
                .objects
                .retain(|it| !self.hides_object(snapshot, Some(index), it));
        }
        shown
            .objects
            .retain(|it| !self.hides_object(snapshot, None, it));
        shown.scripts.retain(|it| !self.hides_script(it));
        shown.warnings.retain(|it| !self.telltales.are_in(it));
        shown
    }

    /// A hidden value becomes an error that names its type, such as `[number]`. Unlike a text, that
    /// is never taken for a label.
    fn hide_cells(&self, index: usize, sheet: &mut Sheet) {
        let (old, mut cells) = (&sheet.cells, CellsBuilder::default());
        for cell in old.iter() {
            let is_whole = self.whole.contains(&(index, cell.at));
            let kind = if is_whole {
                cell.value_type()
            } else {
                cell.value.value_type()
            };
            let value = match kind.filter(|_| self.hidden.contains(&(index, cell.at))) {
                Some(kind) => Value::Error(cells.text(Content::hidden(kind, "").text())),
                None => cell.value.map(|text| cells.text(text)),
            };
            let formula = cell.formula.filter(|_| !is_whole);
            let formula = formula.map(|id| cells.formula(old.formula(id).clone()));
            cells.push(cell.at, value, formula);
        }
        old.fills().iter().for_each(|&fill| cells.fill(fill));
        sheet.cells = cells.finish();
        let fonts = sheet
            .rich_text
            .iter()
            .filter(|&(at, _)| !self.hidden.contains(&(index, at)));
        sheet.rich_text = RichText::new(fonts.map(|(at, runs)| (at, runs.into())).collect());
    }
}
