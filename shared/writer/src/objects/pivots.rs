//! Pivot tables. One that changes is taken whole from the source, with its cache.

use xldiff_diff::Operation;
use xldiff_snapshot::Kind;

use super::job::{Origin, Placed, SheetJob};
use super::repointing::Repointing;
use crate::error::Result;
use crate::plan::Output;

impl<'a> SheetJob<'a> {
    pub fn pivots(&mut self, output: &mut Output) -> Result<()> {
        let placed = Vec::from_iter(
            self.placed(Kind::Pivot)
                .into_iter()
                .map(|it| self.refreshed(it)),
        );
        if self.spares(Kind::Pivot, output) && !placed.iter().any(Placed::is_copied) {
            return Ok(());
        }
        let mut used = Vec::new();
        for placed in placed {
            let link = self.own_part(&placed, "pivotTable", output)?;
            let mut pivot = output.parts.xml(&link.target)?;
            // Its page filters stand above its body.
            if let Some(&body) = placed.object.ranges.last() {
                pivot.ensure("location").set_ranges(&[body]);
            }
            output.parts.update_xml(&link.target, &pivot)?;
            self.repoint_cache(&placed, &link.target, output)?;
            used.push(link.id);
        }
        Ok(output.parts.remove_links(&self.part, |it| {
            it.kind() == "pivotTable" && !used.contains(&it.id)
        })?)
    }

    fn repoint_cache(&self, placed: &Placed, part: &str, output: &mut Output) -> Result<()> {
        let own = self.tab.steps.iter().filter(|step| {
            let edit = step.operation.object_edit();
            edit.is_some_and(|it| it.new.as_ref() == Some(placed.object))
        });
        for repointing in own.filter_map(|step| Repointing::of(step)) {
            if let Some(part) = output.parts.related(part, "pivotCacheDefinition")? {
                let mut cache = output.parts.xml(&part)?;
                repointing.in_pivot_cache(&mut cache);
                output.parts.update_xml(&part, &cache)?;
            }
        }
        Ok(())
    }

    /// A refresh changes the cache and the items, of which a snapshot says nothing.
    fn refreshed(&self, placed: Placed<'a>) -> Placed<'a> {
        let name = &placed.object.name;
        let is_refreshed = self.tab.operations().any(|it| {
            matches!(it, Operation::Refresh(refresh) if refresh.is_pivot && refresh.name == *name)
        });
        let theirs = self
            .theirs
            .as_ref()
            .filter(|_| is_refreshed && !self.plan.target.has_slicers());
        let same = theirs.and_then(|theirs| {
            theirs.objects(Kind::Pivot).find(|it| {
                let carried = theirs.side.to_output.carried(it, Some(theirs.sheet));
                it.name == *name && carried.is_some_and(|it| it.fields == placed.object.fields)
            })
        });
        same.map_or(placed, |it| Placed {
            origin: Origin::Copied(it),
            ..placed
        })
    }
}
