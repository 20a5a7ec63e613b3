//! Copies parts and elements of the source, and gives them the ids that the output needs.

use xldiff_formula::{Prefix, TokenKind, tokenize};
use xldiff_package::editing::Link;
use xldiff_package::xml::Element;

use crate::error::{Result, WriteError};
use crate::input::InputPackage;
use crate::plan::{NewPart, Output, Plan};

/// Kinds of part that several others may link to. They are copied once.
const SHARED: [&str; 2] = ["pivotCacheDefinition", "image"];
const WITH_IDS: [&str; 4] = ["table", "pivotTable", "pivotCacheDefinition", "queryTable"];

/// A link, as yet without an id, to a copy of what a link of the source leads to.
pub(crate) fn link(plan: &Plan, theirs: &Link, output: &mut Output) -> Result<Link> {
    if !theirs.is_part {
        return Ok(theirs.without_id());
    }
    if let Some(known) = output
        .copied
        .get(&theirs.target)
        .filter(|_| SHARED.contains(&theirs.kind()))
    {
        return Ok(Link::to_part(&theirs.type_uri, known));
    }
    let source = plan.source()?;
    let part = shell(plan, theirs, output)?;
    if WITH_IDS.contains(&theirs.kind()) {
        let mut root = source.parts.xml(&theirs.target)?;
        adopt_ids(plan, &mut root, output)?;
        match theirs.kind() {
            "table" => root.set("id", next_table_id(plan, output)?),
            "pivotTable" => root.set("cacheId", cache_id(plan, &part, output)?),
            "pivotCacheDefinition" => {
                carry_pivot_source(&mut root, source);
                // Slicers find a cache by this, and none comes along.
                root.walk(&mut |node| node.unset("pivotCacheId"));
            }
            _ => output.copied_queries.push(root.label("name")),
        }
        output.parts.put_xml(&part, &root);
    } else {
        output.parts.put(&part, source.parts.read(&theirs.target)?);
    }
    Ok(Link::to_part(&theirs.type_uri, &part))
}

/// Names the copy of a part and copies all that it links to. Its content is left to the caller.
pub(crate) fn shell(plan: &Plan, theirs: &Link, output: &mut Output) -> Result<String> {
    /// Real parts lead from one to the next some five times.
    const MOST_STEPS: usize = 32;
    let source = plan.source()?;
    if output.copying > MOST_STEPS {
        return Err(WriteError::Unsound(
            "the parts of the other workbook link in a circle".into(),
        ));
    }
    let content_type = source.parts.content_types.of(&theirs.target);
    let part = output.parts.add(
        &theirs.target,
        content_type.unwrap_or("application/octet-stream"),
    );
    output.copied.insert(theirs.target.clone(), part.clone());
    output.copying += 1;
    links(plan, &theirs.target, &part, output)?;
    output.copying -= 1;
    Ok(part)
}

/// Gives the output's part `into` copies of all that the source's part `from` links to, under the same ids.
pub(crate) fn links(plan: &Plan, from: &str, into: &str, output: &mut Output) -> Result<()> {
    let source = plan.source()?;
    for further in source.parts.links(from)? {
        if !further.is_part || source.parts.has(&further.target) {
            let mut copy = link(plan, &further, output)?;
            copy.id = further.id;
            output.parts.add_link(into, copy)?;
        }
    }
    Ok(())
}

/// Fits an element of the source's part `from` for the output's part `into`.
pub(crate) fn adopt(
    plan: &Plan,
    node: &mut Element,
    from: &str,
    into: &str,
    output: &mut Output,
) -> Result<()> {
    adopt_ids(plan, node, output)?;
    let source = plan.source()?;
    let mut copied = std::collections::BTreeMap::new();
    node.try_walk(&mut |node| {
        for (_, id) in node
            .attributes
            .iter_mut()
            .filter(|(key, _)| key.starts_with("r:") || key == "o:relid")
        {
            if let Some(known) = copied.get(id) {
                *id = String::clone(known);
            } else if let Some(theirs) = source.parts.link(from, Some(id))? {
                let copy = link(plan, &theirs, output)?;
                *id = output.parts.add_link(into, copy)?;
                copied.insert(theirs.id, id.clone());
            }
        }
        Ok(())
    })
}

/// Renumbers what an element of the source points at: styles and connections.
pub(crate) fn adopt_ids(plan: &Plan, node: &mut Element, output: &mut Output) -> Result<()> {
    node.forget_identity();
    if let Some(styles) = plan.source_styles() {
        output.styles.adopt(node, styles);
    }
    node.try_walk(&mut |node| {
        if let Some(id) = node.attr("connectionId") {
            node.set("connectionId", connection_id(plan, id, output)?);
        }
        Ok(())
    })
}

fn connection_id(plan: &Plan, theirs: &str, output: &Output) -> Result<String> {
    let source = plan.source()?;
    let [offered, ours] =
        [(&source.parts, &source.main), (&output.parts, &output.main)].map(|(parts, main)| {
            let part = parts.related(main, "connections").ok().flatten();
            part.and_then(|part| parts.xml(&part).ok())
                .unwrap_or_default()
                .children
        });
    let Some(name) = offered
        .iter()
        .find(|it| it.attr("id") == Some(theirs))
        .map(|it| it.label("name"))
    else {
        return Ok(theirs.to_owned());
    };
    let same = ours.iter().find(|it| it.label("name") == name);
    let missing = || WriteError::Unsound(format!("the connection {name} would be missing"));
    Ok(same.ok_or_else(missing)?.label("id"))
}

fn next_table_id(plan: &Plan, output: &mut Output) -> Result<u32> {
    if output.last_table_id.is_none() {
        let parts = &plan.target.parts;
        for part in parts.package.parts() {
            let content_type = parts.content_types.of(&part.name).unwrap_or_default();
            if content_type.ends_with(".table+xml") || content_type.ends_with("SingleCells+xml") {
                let root = parts.xml(&part.name)?;
                let ids = std::iter::once(&root).chain(&root.children);
                output.last_table_id = ids
                    .filter_map(|it| it.number("id"))
                    .max()
                    .max(output.last_table_id);
            }
        }
    }
    Ok(*output
        .last_table_id
        .insert(output.last_table_id.unwrap_or(0).saturating_add(1)))
}

/// Lists a pivot's cache in the workbook, unless it is there already.
fn cache_id(plan: &Plan, pivot: &str, output: &mut Output) -> Result<u32> {
    const KIND: &str = "pivotCacheDefinition";
    let cache = output.parts.related(pivot, KIND)?.unwrap_or_default();
    let links = output.parts.links_of(&output.main, KIND)?;
    let link = links
        .iter()
        .find(|link| link.target == cache)
        .map(|link| link.id.as_str());
    let listed = output
        .workbook
        .list("pivotCaches")
        .iter()
        .find(|it| it.attr("r:id") == link);
    if let Some(id) = listed.and_then(|it| it.number("cacheId")) {
        return Ok(id);
    }
    let ids = output
        .workbook
        .all("pivotCache")
        .filter_map(|it| it.number::<u32>("cacheId"));
    let id = ids.max().unwrap_or(0).saturating_add(1);
    let link = output.parts.add_link(
        &plan.target.main,
        Link::to_part(&plan.target.link_type(KIND), &cache),
    )?;
    let entry = Element::new("pivotCache")
        .with_attr("cacheId", id)
        .with_attr("r:id", link);
    output.workbook.append_to("pivotCaches", entry);
    Ok(id)
}

/// Makes a pivot cache of `side` read the same cells in the output. As in Excel, a source that is
/// deleted stays as it was.
pub(crate) fn carry_pivot_source(cache: &mut Element, side: &InputPackage) {
    cache.walk(&mut |cells| {
        if !matches!(cells.name.as_str(), "worksheetSource" | "rangeSet")
            || cells.attr("r:id").is_some()
        {
            return;
        }
        let sheet = cells
            .attr("sheet")
            .map(|_| Prefix::sheet(&cells.label("sheet")).to_string());
        let place = cells.attr("name").or(cells.attr("ref")).unwrap_or_default();
        let before = format!("{}{place}", sheet.unwrap_or_default());
        let now = side.to_output.in_object(&before, None);
        for token in tokenize(&now).filter(|_| now != before && !now.contains("#REF!")) {
            match token.kind {
                TokenKind::Prefix => cells.set("sheet", Prefix::parse(token.text).sheet),
                TokenKind::Area(area) => cells.set_ranges(&[area.range()]),
                TokenKind::Name => cells.set("name", token.text),
                _ => {}
            }
        }
    });
}

/// Lists the author of a threaded comment of the source among the output's people.
pub(crate) fn person(plan: &Plan, id: Option<&str>, output: &mut Output) -> Result<()> {
    let source = plan.source()?;
    let Some(link) = source.parts.links_of(&source.main, "person")?.pop() else {
        return Ok(());
    };
    let mut root = source.parts.xml(&link.target)?;
    let theirs = root
        .take("person")
        .into_iter()
        .find(|it| it.attr("id") == id);
    let new = NewPart {
        name: "xl/persons/person.xml",
        content_type: "application/vnd.ms-excel.person+xml",
        link_type: link.type_uri,
        root,
    };
    let part = output.ensure_part(&plan.target.main, &new)?;
    let mut people = output.parts.xml(&part)?;
    if !people.children.iter().any(|it| it.attr("id") == id) {
        people.children.splice(0..0, theirs);
    }
    Ok(output.parts.update_xml(&part, &people)?)
}
