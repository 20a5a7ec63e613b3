//! AutoFilters, on a sheet, a table or a pivot.

use xldiff_formula::{CellRef, Range};
use xldiff_package::xml::Element;
use xldiff_snapshot::{Kind, Object};

use super::rules::ranges;
use super::{Reader, describe};

impl Reader<'_> {
    /// One object for the filter's range, and one on the heading of each column that filters.
    pub fn filter(&mut self, sheet: &Element) {
        let Some(filter) = sheet.child("autoFilter") else {
            return;
        };
        let Some(&range) = ranges(filter).first() else {
            return;
        };
        self.add(Object::at(Kind::Filter, vec![range]));
        for (offset, criteria) in self.criteria(filter) {
            let heading: Option<CellRef> = range.first.offset(0, offset.into());
            let mut object = Object::at(Kind::Filter, Vec::from_iter(heading.map(Range::from)));
            object.fields.text("shows", criteria);
            self.add(object);
        }
    }

    /// What each filtering column lets through, with its offset in the filter's range.
    pub fn criteria(&self, filter: &Element) -> Vec<(u16, String)> {
        let columns = filter.children("filterColumn").filter_map(|column| {
            let criteria: Vec<String> = column
                .children
                .iter()
                .map(|it| self.criterion(it))
                .collect();
            Some((column.number("colId")?, criteria.join("; ")))
                .filter(|(_, text)| !text.is_empty())
        });
        columns.collect()
    }

    fn criterion(&self, criterion: &Element) -> String {
        let value = |item: &Element| describe::text(item, "val");
        match criterion.name.as_str() {
            "filters" => {
                let item = |item: &Element| match item.name.as_str() {
                    "filter" => value(item),
                    _ => format!("({})", describe::summary(item)),
                };
                let mut items: Vec<String> = criterion.children.iter().map(item).collect();
                items.sort();
                items.extend((criterion.flag("blank") == Some(true)).then(|| "(blanks)".into()));
                items.join(", ")
            }
            "customFilters" => {
                let test = |test: &Element| {
                    let operator = describe::words(test.attr("operator").unwrap_or("equal"));
                    format!("{operator} {}", describe::number(&value(test)))
                };
                let tests: Vec<String> = criterion.children.iter().map(test).collect();
                tests.join(if criterion.flag("and") == Some(true) {
                    " and "
                } else {
                    " or "
                })
            }
            name => {
                let format = self.dxf(criterion).unwrap_or_default();
                let text = format!(
                    "{} ({}) {format}",
                    describe::words(name),
                    describe::summary(criterion)
                );
                text.trim_end().to_owned()
            }
        }
    }
}
