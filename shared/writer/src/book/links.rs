//! Where a workbook's data comes from: other workbooks, connections and pivot caches.

use xldiff_package::xml::Element;
use xldiff_snapshot::Kind;

use crate::error::{Result, WriteError};
use crate::import;
use crate::plan::{NewPart, Output, Plan};

/// Replaces the workbook's parts of one kind with the source's.
pub(super) fn take_whole(plan: &Plan, kind: &str, output: &mut Output) -> Result<()> {
    let source = plan.source()?;
    let main = &plan.target.main;
    // Other programs look for `vbaProject.bin` by its name, so a part keeps the one that it has.
    if let Some((ours, theirs)) = output
        .parts
        .related(main, kind)?
        .zip(source.parts.related(&source.main, kind)?)
    {
        output.parts.put(&ours, source.parts.read(&theirs)?);
        output.parts.remove_links(&ours, |_| true)?;
        return import::links(plan, &theirs, &ours, output);
    }
    output
        .parts
        .remove_links(main, |link| link.kind() == kind)?;
    for theirs in source.parts.links_of(&source.main, kind)? {
        let link = import::link(plan, &theirs, output)?;
        output.parts.add_link(&plan.target.main, link)?;
    }
    Ok(())
}

/// Adds, removes and replaces links. Gives their file names, as formulas will number them.
pub(super) fn external(plan: &Plan, output: &mut Output) -> Result<Vec<String>> {
    let main = &plan.target.main;
    let entries = plan
        .target
        .workbook
        .list("externalReferences")
        .iter()
        .cloned();
    let mut links: Vec<(String, Element)> =
        plan.target.links.iter().cloned().zip(entries).collect();
    let edits = plan.workbook_edits().filter(|(_, edit)| {
        matches!(edit.object().kind, Kind::ExternalLink | Kind::Addin)
            && edit.object().fields.get("target").is_some()
    });
    let mut is_edited = false;
    for (_, edit) in edits {
        is_edited = true;
        let old = edit
            .old
            .as_ref()
            .and_then(|old| links.iter().position(|it| it.0 == old.name));
        if let Some(index) = old {
            let (_, entry) = links.remove(index);
            output
                .parts
                .remove_links(main, |link| entry.attr("r:id") == Some(&link.id))?;
            output.renumbers_links |= edit.new.is_none() && index < links.len();
        }
        if let Some(new) = &edit.new {
            let source = plan.source()?;
            let index = source.links.iter().position(|name| *name == new.name);
            let entry =
                index.and_then(|index| source.workbook.list("externalReferences").get(index));
            let missing =
                || WriteError::Unsound(format!("the link to {} cannot be copied", new.name));
            let mut entry = entry.ok_or_else(missing)?.clone();
            import::adopt(plan, &mut entry, &source.main, main, output)?;
            links.insert(old.unwrap_or(links.len()), (new.name.clone(), entry));
        }
    }
    let (names, entries) = links.into_iter().unzip();
    if is_edited {
        output.workbook.set_list("externalReferences", entries);
    }
    Ok(names)
}

pub(super) fn connections(plan: &Plan, output: &mut Output) -> Result<()> {
    for (_, edit) in plan
        .workbook_edits()
        .filter(|it| it.1.object().kind == Kind::Connection)
    {
        let new = NewPart {
            name: "xl/connections.xml",
            content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.connections+xml",
            link_type: plan.target.link_type("connections"),
            root: plan.target.new_root("connections"),
        };
        let part = output.ensure_part(&plan.target.main, &new)?;
        let mut root = output.parts.xml(&part)?;
        let ids = root.children.iter().filter_map(|it| it.number::<u32>("id"));
        let mut id = ids.max().unwrap_or(0).saturating_add(1);
        let old = edit.old.as_ref();
        if let Some(index) = old.and_then(|old| {
            root.children
                .iter()
                .position(|it| it.label("name") == old.name)
        }) {
            id = root.children.remove(index).number("id").unwrap_or(id);
        }
        if let Some(new) = &edit.new {
            let source = plan.source()?;
            let theirs = source
                .parts
                .related(&source.main, "connections")?
                .unwrap_or_default();
            let mut theirs = source.parts.xml(&theirs)?.children.into_iter();
            root.children.extend(
                theirs
                    .find(|it| it.label("name") == new.name)
                    .map(|mut node| {
                        node.forget_identity();
                        node.with_attr("id", id)
                    }),
            );
        }
        output.parts.put_xml(&part, &root);
    }
    if let Some(part) = output.parts.related(&plan.target.main, "connections")?
        && output
            .parts
            .xml(&part)
            .is_ok_and(|root| root.children.is_empty())
    {
        output
            .parts
            .remove_links(&plan.target.main, |link| link.target == part)?;
    }
    Ok(())
}

pub(super) fn carry_pivot_caches(plan: &Plan, output: &mut Output) -> Result<()> {
    if plan.target.to_output.changes_nothing() {
        return Ok(());
    }
    for link in output
        .parts
        .links_of(&plan.target.main, "pivotCacheDefinition")?
    {
        let mut cache = output.parts.xml(&link.target)?;
        import::carry_pivot_source(&mut cache, &plan.target);
        output.parts.update_xml(&link.target, &cache)?;
    }
    Ok(())
}

/// Drops the caches whose last pivot has gone: they hold a copy of its data.
pub(super) fn drop_unused_pivot_caches(plan: &Plan, output: &mut Output) -> Result<()> {
    let main = &plan.target.main;
    let used_in = |parts: &xldiff_package::editing::Parts| -> Result<Vec<String>> {
        let sheets = parts
            .links(main)?
            .into_iter()
            .filter(|link| link.kind() == "worksheet");
        Ok(sheets
            .flat_map(|sheet| parts.reachable(&sheet.target))
            .collect())
    };
    let caches = output.parts.links_of(main, "pivotCacheDefinition")?;
    if caches.is_empty() {
        return Ok(());
    }
    let (before, after) = (used_in(&plan.target.parts)?, used_in(&output.parts)?);
    let is_left = |part: &String| {
        !after.contains(part) && (before.contains(part) || !plan.target.parts.has(part))
    };
    for cache in caches.iter().filter(|link| is_left(&link.target)) {
        output
            .parts
            .remove_links(main, |link| link.id == cache.id)?;
        let mut listed = output.workbook.list("pivotCaches").to_vec();
        listed.retain(|it| it.attr("r:id") != Some(&cache.id));
        output.workbook.set_list("pivotCaches", listed);
    }
    Ok(())
}
