//! A chart or a pivot that is only to read other cells keeps its XML, and gets the new ranges.

use xldiff_formula::{CellRef, Formula, Prefix, Range};
use xldiff_package::xml::Element;
use xldiff_snapshot::{FieldValue, Kind, Object};

use crate::WriteStep;

pub(super) struct Repointing {
    /// Each has a sheet's name, a range of it that was read, and the range to read instead.
    ranges: Vec<(String, Range, Range)>,
}

impl Repointing {
    /// This is `None` unless the step comes from no other workbook, and changes nothing but areas.
    pub fn of(step: &WriteStep) -> Option<Self> {
        let edit = step
            .operation
            .object_edit()
            .filter(|_| step.original.is_none())?;
        let (old, new) = (edit.old.as_ref()?, edit.new.as_ref()?);
        let outline = |it: &'_ Object| (it.name.clone(), it.ranges.clone(), it.fields.0.len());
        if !matches!(old.kind, Kind::Chart | Kind::Pivot) || outline(old) != outline(new) {
            return None;
        }
        let mut ranges = Vec::new();
        let fields = old.fields.iter().zip(new.fields.iter());
        for (before, after) in fields.filter(|(before, after)| before != after) {
            let (FieldValue::Formula(before), FieldValue::Formula(after)) =
                (&before.value, &after.value)
            else {
                return None;
            };
            let [before, after] = [before, after].map(|it| Formula::parse(it, CellRef::default()));
            if before.without_areas() != after.without_areas() {
                return None;
            }
            let pairs = before.references().zip(after.references());
            ranges.extend(pairs.map(|(was, is)| {
                (
                    Prefix::parse(was.prefix).sheet,
                    was.area.range(),
                    is.area.range(),
                )
            }));
        }
        Some(Self { ranges })
    }

    fn range(&self, sheet: &str, range: Range) -> Option<Range> {
        let mut ranges = self.ranges.iter();
        ranges
            .find(|it| it.0 == sheet && it.1 == range && it.2 != range)
            .map(|it| it.2)
    }

    /// `formula` is one of a chart's, as its part stores it.
    pub fn in_chart(&self, formula: &mut String) {
        let origin = CellRef::default();
        *formula = Formula::parse(formula, origin).with_areas(origin, |prefix, area| {
            let range = self.range(&Prefix::parse(prefix).sheet, area.range());
            range.map_or(area, |it| area.with_range(it))
        });
    }

    pub fn in_pivot_cache(&self, cache: &mut Element) {
        cache.walk(&mut |cells| {
            let before = cells
                .number("ref")
                .filter(|_| cells.name == "worksheetSource");
            if let Some(range) = before.and_then(|it| self.range(&cells.label("sheet"), it)) {
                cells.set_ranges(&[range]);
            }
        });
    }
}
