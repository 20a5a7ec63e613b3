//! A sheet's AutoFilter: one object for its range, and one on the heading of each column that filters.

use xldiff_formula::Range;
use xldiff_package::xml::Element;
use xldiff_snapshot::Kind;

use super::job::{Placed, SheetJob};
use crate::error::Result;
use crate::plan::Output;

impl SheetJob<'_> {
    pub fn filter(&mut self, output: &mut Output) -> Result<()> {
        if self.spares(Kind::Filter, output) {
            return Ok(());
        }
        let placed = self.placed(Kind::Filter).into_iter();
        let (wholes, columns): (Vec<Placed>, _) =
            placed.partition(|it| it.object.fields.is_empty());
        let before = self.root.take("autoFilter").pop();
        let Some(range) = wholes.first().map(|it| it.object.ranges[0]) else {
            return Ok(());
        };
        let mut filter = Element::new("autoFilter");
        filter.set_ranges(&[range]);
        for placed in columns {
            let stored = self.stored(&placed)?.root.child("autoFilter");
            let column = stored.and_then(|it| column_at(it, placed.before().ranges[0]));
            let mut column = column.ok_or_else(|| placed.missing())?.clone();
            self.imprint(&mut column, &placed, output)?;
            let offset = placed.object.ranges[0]
                .first
                .col
                .saturating_sub(range.first.col);
            filter.children.push(column.with_attr("colId", offset));
        }
        filter
            .children
            .extend(before.iter().flat_map(|it| self.hidden_buttons(it, range)));
        filter
            .children
            .sort_by_key(|column| column.number::<u32>("colId"));
        filter
            .children
            .dedup_by_key(|column| column.number::<u32>("colId"));
        self.root.insert(filter);
        Ok(())
    }

    /// The columns that say something without filtering, in their new places.
    fn hidden_buttons(&self, before: &Element, range: Range) -> Vec<Element> {
        let alignment = self.plan.target.to_output.alignment();
        let moved = |column: &Element| {
            let col = before
                .ranges()
                .first()?
                .first
                .col
                .checked_add(column.number("colId")?)?;
            let col = alignment
                .of_new(self.tab.index)
                .map_or(Some(col), |it| it.columns.forward(col))?;
            let offset = col
                .checked_sub(range.first.col)
                .filter(|_| col <= range.last.col)?;
            Some(column.clone().with_attr("colId", offset))
        };
        before
            .children
            .iter()
            .filter(|it| it.children.is_empty())
            .filter_map(moved)
            .collect()
    }
}

fn column_at(filter: &Element, heading: Range) -> Option<&Element> {
    let offset = heading
        .first
        .col
        .checked_sub(filter.ranges().first()?.first.col);
    filter
        .children
        .iter()
        .find(|it| it.number("colId") == offset)
}
