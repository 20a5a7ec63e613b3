//! Tables. Excel offers to repair one whose columns do not match its range and its header cells.

use xldiff_formula::{Axis, Range};
use xldiff_package::editing::{Link, Parts};
use xldiff_package::xml::{Element, escaped_text};
use xldiff_snapshot::{Kind, Object};

use super::job::{Origin, Placed, SheetJob, has_other_columns};
use crate::error::Result;
use crate::import;
use crate::plan::Output;

fn name_of(table: &Element) -> String {
    table.label(if table.attr("displayName").is_some() {
        "displayName"
    } else {
        "name"
    })
}

/// The link to the table or pivot with this name.
pub(super) fn find_named(
    parts: &Parts,
    owner: &str,
    kind: &str,
    name: &str,
) -> Result<Option<Link>> {
    for link in parts.links_of(owner, kind)? {
        if parts
            .xml(&link.target)
            .is_ok_and(|root| name_of(&root) == name)
        {
            return Ok(Some(link));
        }
    }
    Ok(None)
}

impl SheetJob<'_> {
    pub fn tables(&mut self, output: &mut Output) -> Result<()> {
        if self.spares(Kind::Table, output) {
            return Ok(());
        }
        self.carry_single_cells(output)?;
        let mut found = Vec::new();
        // The single cells of an XML map have no range.
        for placed in self
            .placed(Kind::Table)
            .into_iter()
            .filter(|it| !it.object.ranges.is_empty())
        {
            found.push((self.own_part(&placed, "table", output)?, placed));
        }
        let is_used = |link: &Link| found.iter().any(|(used, _)| used.id == link.id);
        output
            .parts
            .remove_links(&self.part, |it| it.kind() == "table" && !is_used(it))?;
        for (link, placed) in &found {
            let mut table = output.parts.xml(&link.target)?;
            self.reshape(&mut table, placed, output)?;
            output.parts.update_xml(&link.target, &table)?;
        }
        let listed = self
            .root
            .list("tableParts")
            .iter()
            .map(|it| it.label("r:id"));
        let ids = std::collections::BTreeSet::from_iter(found.iter().map(|it| it.0.id.clone()));
        if ids != listed.collect() {
            let entries = ids
                .iter()
                .map(|id| Element::new("tablePart").with_attr("r:id", id));
            self.root.ensure("tableParts").set("count", 0);
            self.root.set_list("tableParts", entries.collect());
        }
        Ok(())
    }

    /// Makes the single cells of an XML map follow inserts and deletes.
    fn carry_single_cells(&self, output: &mut Output) -> Result<()> {
        let Some(home) = &self.home else {
            return Ok(());
        };
        for link in output.parts.links_of(&self.part, "tableSingleCells")? {
            let mut root = output.parts.xml(&link.target)?;
            for cell in &mut root.children {
                let moved = cell
                    .number("r")
                    .and_then(|at| home.side.to_output.alignment().range(home.sheet, at));
                moved.into_iter().for_each(|(_, at)| cell.set("r", at));
            }
            output.parts.update_xml(&link.target, &root)?;
        }
        Ok(())
    }

    /// The output's link to the part of a table or pivot, which is copied if it is the source's.
    pub fn own_part(&self, placed: &Placed, kind: &str, output: &mut Output) -> Result<Link> {
        let stored = self.stored(placed)?;
        let link = find_named(
            &stored.side.parts,
            &stored.part,
            kind,
            &placed.before().name,
        )?;
        let mut link = link.ok_or_else(|| placed.missing())?;
        if let Origin::Copied(_) = placed.origin {
            link = import::link(self.plan, &link, output)?;
            link.id = output.parts.add_link(&self.part, link.clone())?;
        }
        output
            .parts
            .link(&self.part, Some(&link.id))?
            .ok_or_else(|| placed.missing())
    }

    fn reshape(&self, table: &mut Element, placed: &Placed, output: &mut Output) -> Result<()> {
        let (before, after) = (placed.before(), placed.object);
        self.set_formulas(table, placed, output)?;
        if before.name != after.name {
            table.set("name", &after.name);
            table.set("displayName", &after.name);
        }
        if has_other_columns(before, after) {
            set_columns(table, after, output)?;
        }
        let range = after.ranges[0];
        if before.ranges != after.ranges {
            table.set_ranges(&[range]);
            table.take("sortState");
            if let Some(filter) = table.child_mut("autoFilter") {
                let last = range.last.row.saturating_sub(after.as_table().totals_rows);
                let rows: Range =
                    range.with_span(Axis::Row, (range.first.row, last.max(range.first.row)));
                filter.set_ranges(&[rows]);
                filter.take("sortState");
            }
        }
        Ok(())
    }
}

fn set_columns(table: &mut Element, after: &Object, output: &mut Output) -> Result<()> {
    let before = table.list("tableColumns").to_vec();
    let mut last_id = before
        .iter()
        .filter_map(|it| it.number::<u32>("id"))
        .max()
        .unwrap_or(0);
    let mut columns = Vec::new();
    let names = Vec::from_iter(after.as_table().column_names());
    for (place, &name) in names.iter().enumerate() {
        if let Some(known) = before.iter().find(|it| it.label("name") == name) {
            columns.push(known.clone());
            continue;
        }
        // A column that was only renamed keeps its look, its total and its filter.
        let is_renamed =
            |it: &&Element| before.len() == names.len() && !names.contains(&&*it.label("name"));
        let mut column = before
            .get(place)
            .filter(is_renamed)
            .cloned()
            .unwrap_or_else(|| {
                last_id += 1;
                Element::new("tableColumn").with_attr("id", last_id)
            });
        column.set("name", escaped_text(name).replace('\n', "_x000a_"));
        column.set_or_unset(
            "totalsRowFunction",
            after.fields.get(&format!("total of {name}")),
        );
        match after.fields.get(&format!("formula of {name}")) {
            Some(formula) => {
                column.ensure("calculatedColumnFormula").text = output.speller.store(formula)?
            }
            None => drop(column.take("calculatedColumnFormula")),
        }
        columns.push(column);
    }
    if let Some(filter) = table.child_mut("autoFilter") {
        filter.children.retain_mut(|criteria| {
            let old = criteria
                .number("colId")
                .and_then(|offset: usize| before.get(offset));
            let offset = old.and_then(|old| {
                columns
                    .iter()
                    .position(|it| it.attr("id") == old.attr("id"))
            });
            criteria.set_or_unset("colId", offset);
            offset.is_some()
        });
    }
    table.set_list("tableColumns", columns);
    Ok(())
}
