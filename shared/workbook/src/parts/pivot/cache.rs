//! Pivot caches: where a pivot's data comes from, and the fields and items that it found there.

use std::collections::BTreeMap;

use xldiff_formula::Prefix;
use xldiff_package::fingerprint;
use xldiff_package::xml::Element;
use xldiff_package::{Relationship, Relationships};
use xldiff_snapshot::Fields;

use crate::parts::describe::{self, add_text};
use crate::parts::pivot_fields::{Cache, CacheField, Caches};
use crate::parts::{Reader, secrets};

/// A longer list of members is given as a fingerprint.
const LONGEST_GROUP: usize = 1024;

impl Reader<'_> {
    pub fn pivot_caches(&mut self, links: &Relationships) -> Caches {
        let caches = links.of_kind("pivotCacheDefinition");
        caches
            .filter_map(|link| Some((link.target.clone(), self.pivot_cache(link)?)))
            .collect()
    }

    fn pivot_cache(&mut self, link: &Relationship) -> Option<Cache> {
        let definition = self.tree(link)?;
        let links = self.links(&link.target);
        let mut source = Fields::default();
        let origin = definition.child("cacheSource").unwrap_or(&definition);
        if let Some(cells) = origin.child("worksheetSource") {
            let book = cells.attr("r:id").and_then(|id| links.by_id(id));
            let book = book.map(|book| secrets::in_address(&book.target));
            let sheet = describe::text(cells, "sheet");
            let is_local = sheet.is_empty() && book.is_none();
            let prefix = Prefix {
                book,
                sheet,
                last_sheet: None,
            };
            let prefix = if is_local {
                String::new()
            } else {
                prefix.to_string()
            };
            source.formula(
                "source",
                prefix + cells.attr("name").or(cells.attr("ref")).unwrap_or_default(),
            );
        } else if origin.attr("type") == Some("external") {
            source.text("connection", self.connection_name(origin));
        } else {
            describe::add_tree(origin, &mut source);
        }
        if definition.flag("refreshOnLoad") == Some(true) {
            source.text("refresh on load", "yes");
        }
        for item in definition.descendants() {
            if matches!(item.name.as_str(), "calculatedItem" | "calculatedMember") {
                source.text(describe::words(&item.name), describe::summary(item));
            }
        }
        let elements = definition.list("cacheFields");
        let mut fields: Vec<CacheField> = elements.iter().map(cache_field).collect();
        for (index, element) in elements.iter().enumerate() {
            let grouping = element.child("fieldGroup");
            let groups = grouping.map(|it| groups(it, &fields[index].items, &fields));
            let CacheField {
                name, definition, ..
            } = &mut fields[index];
            for group in groups.into_iter().flatten() {
                definition.text(format!("group of {name}"), group);
            }
        }
        Some(Cache { source, fields })
    }
}

fn cache_field(field: &Element) -> CacheField {
    let name: String = describe::text(field, "name").chars().take(255).collect();
    let items = field
        .path(&["fieldGroup", "groupItems"])
        .or(field.child("sharedItems"));
    let item = |item: &Element| match item.name.as_str() {
        "m" => "(blank)".to_owned(),
        "n" => describe::number(&describe::text(item, "v")),
        _ => describe::text(item, "v").chars().take(255).collect(),
    };
    let items = items
        .iter()
        .flat_map(|list| &list.children)
        .map(item)
        .collect();
    let mut definition = Fields::default();
    add_text(
        &mut definition,
        &format!("formula of {name}"),
        describe::text(field, "formula").trim(),
    );
    if let Some(steps) = field.path(&["fieldGroup", "rangePr"]) {
        definition.text(format!("grouping of {name}"), describe::summary(steps));
    }
    CacheField {
        name,
        items,
        definition,
    }
}

/// The items that a person put together, as `name: member, member`. `discretePr` gives the group of
/// each item of the base field, and an item that was left alone is a group of its own name.
fn groups(grouping: &Element, names: &[String], fields: &[CacheField]) -> Vec<String> {
    let base = grouping
        .number("base")
        .and_then(|base: usize| fields.get(base));
    let mut members: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (group, item) in grouping
        .list("discretePr")
        .iter()
        .zip(base.iter().flat_map(|it| &it.items))
    {
        if let Some(name) = group.number("v").and_then(|index: usize| names.get(index)) {
            members.entry(name).or_default().push(item);
        }
    }
    members.retain(|name, members| *members != [*name]);
    let text = |(name, mut members): (&str, Vec<&str>)| {
        members.sort_unstable();
        match members.join(", ") {
            long if long.len() > LONGEST_GROUP => {
                format!("{name}: {}", fingerprint(long.as_bytes()))
            }
            short => format!("{name}: {short}"),
        }
    };
    members.into_iter().map(text).collect()
}
