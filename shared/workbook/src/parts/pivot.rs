//! Pivot tables: their source, layout, filters and measures. What a refresh rewrites is left out.

use std::collections::BTreeMap;

use xldiff_formula::{MAX_COLUMNS, Prefix, Range};
use xldiff_snapshot::{Fields, Kind, Object};

use super::describe::{self, add_text};
use super::rules::ranges;
use super::table::add_style;
use super::{Reader, secrets};
use crate::package::{Relationship, Relationships};
use crate::xlsb::UNDECODED;
use crate::xml::Element;

/// In place of a field's index on an axis: the measures.
const VALUES: i64 = -2;
/// The options that change what a pivot shows, with their defaults.
const OPTIONS: [(&str, bool); 5] = [
    ("rowGrandTotals", true),
    ("colGrandTotals", true),
    ("subtotalHiddenItems", false),
    ("showError", false),
    ("showMissing", true),
];
const FIELD_LAYOUT: [(&str, bool); 5] = [
    ("compact", true),
    ("outline", true),
    ("subtotalTop", true),
    ("insertBlankRow", false),
    ("defaultSubtotal", true),
];

/// The ways to show a measure that compare it with no base field.
const WITHOUT_BASE: [&str; 6] = [
    "index",
    "percentOfRow",
    "percentOfCol",
    "percentOfTotal",
    "percentOfParentRow",
    "percentOfParentCol",
];

/// The definition of a pivot cache, which many pivots may share.
#[derive(Default)]
pub struct Cache {
    source: Fields,
    fields: Vec<CacheField>,
}

struct CacheField {
    name: String,
    items: Vec<String>,
    /// Its formula or grouping.
    definition: Fields,
}

/// By the name of their part.
pub type Caches = BTreeMap<String, Cache>;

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
            match item.name.as_str() {
                "calculatedItem" | "calculatedMember" => {
                    source.text(describe::words(&item.name), describe::summary(item));
                }
                _ => {}
            }
        }
        let fields = definition
            .list("cacheFields")
            .iter()
            .map(cache_field)
            .collect();
        Some(Cache { source, fields })
    }

    pub fn pivots(&mut self, links: &Relationships) {
        let no_cache = Cache::default();
        for link in links.of_kind("pivotTable") {
            let Some(table) = self.tree_or_raw(link, Kind::Pivot, None) else {
                continue;
            };
            let cache = self.links(&link.target);
            let cache = cache
                .target("pivotCacheDefinition")
                .and_then(|part| self.book.caches.get(part));
            let pivot = Pivot {
                table: &table,
                cache: cache.unwrap_or(&no_cache),
            };
            let mut object = Object::named(Kind::Pivot, describe::text(&table, "name"));
            object.ranges = pivot.ranges();
            object.fields = pivot.cache.source.clone();
            pivot.layout(&mut object.fields);
            pivot.measures(&mut object.fields);
            pivot.field_settings(&mut object.fields);
            for filter in pivot.list("filters") {
                let criteria = filter.child("autoFilter").map(|it| self.criteria(it));
                let criteria = criteria.into_iter().flatten().map(|(_, text)| text);
                let kind = describe::words(filter.attr("type").unwrap_or_default());
                let key = format!("filter on {}", pivot.name(filter.number("fld")));
                object
                    .fields
                    .text(key, format!("{kind}: {}", String::from_iter(criteria)));
            }
            pivot.options(&mut object.fields);
            self.add(object);
        }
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
    if let Some(groups) = field.path(&["fieldGroup", "discretePr"]) {
        definition.text(
            format!("grouping of {name}"),
            describe::look(&groups.children, &[]),
        );
    }
    CacheField {
        name,
        items,
        definition,
    }
}

struct Pivot<'a> {
    table: &'a Element,
    cache: &'a Cache,
}

impl Pivot<'_> {
    /// No list of a pivot can be longer than a sheet is wide, and each item repeats a field's name.
    fn list(&self, name: &str) -> &[Element] {
        let list = self.table.list(name);
        &list[..list.len().min(MAX_COLUMNS as usize)]
    }

    fn name(&self, field: Option<i64>) -> &str {
        let cached = field.and_then(|field| self.cache.fields.get(usize::try_from(field).ok()?));
        cached.map_or(
            if field == Some(VALUES) { "Values" } else { "?" },
            |field| &field.name,
        )
    }

    fn item(&self, field: usize, item: &Element) -> Option<&str> {
        let items = &self.cache.fields.get(field)?.items;
        items.get(item.number::<usize>("x")?).map(String::as_str)
    }

    /// Page filters stand above the body, with a row between, as a name and a value each.
    fn ranges(&self) -> Vec<Range> {
        let Some(location) = self.table.child("location") else {
            return Vec::new();
        };
        let mut ranges = ranges(location);
        let pages = self.list("pageFields").len() as u16;
        let rows = i32::from(location.number("rowPageCount").unwrap_or(pages));
        let columns = 3 * i32::from(location.number("colPageCount").unwrap_or(1u16).max(1)) - 2;
        let filters = ranges.first().filter(|_| pages > 0).and_then(|body| {
            Some(Range::new(
                body.first.offset(-rows - 1, 0)?,
                body.first.offset(-2, columns)?,
            ))
        });
        ranges.extend(filters);
        ranges
    }

    fn layout(&self, fields: &mut Fields) {
        for field in &self.cache.fields {
            fields.text("field", &field.name);
        }
        for (list, key) in [("rowFields", "row field"), ("colFields", "column field")] {
            for field in self.list(list) {
                fields.text(key, self.name(field.number("x")));
            }
        }
        let pivot_fields = self.list("pivotFields");
        for page in self.list("pageFields") {
            let chosen = || {
                let field: usize = page.number("fld")?;
                let items = pivot_fields.get(field)?.list("items");
                self.item(field, items.get(page.number::<usize>("item")?)?)
            };
            let chosen = chosen().or(page.attr("name").filter(|name| !name.is_empty()));
            let name = self.name(page.number("fld"));
            fields.text(
                "page filter",
                format!("{name} = {}", chosen.unwrap_or("(all)")),
            );
        }
    }

    fn measures(&self, fields: &mut Fields) {
        for measure in self.list("dataFields") {
            let summary = describe::words(measure.attr("subtotal").unwrap_or("sum"));
            let source = self.name(measure.number("fld"));
            let mut text = format!("{}: {summary} of {source}", describe::text(measure, "name"));
            let newer = measure.descendants().find_map(|it| it.attr("pivotShowAs"));
            if let Some(shown) = newer
                .or(measure.attr("showDataAs"))
                .filter(|&it| it != "normal")
            {
                text += &format!(", shown as {}", describe::words(shown));
                if !WITHOUT_BASE.contains(&shown) {
                    let base = self.name(measure.number("baseField"));
                    text += &format!(
                        " (base {base}, item {})",
                        measure.attr("baseItem").unwrap_or("0")
                    );
                }
            }
            fields.text("measure", text);
        }
    }

    fn field_settings(&self, fields: &mut Fields) {
        let cached = self
            .table
            .list("pivotFields")
            .iter()
            .zip(&self.cache.fields);
        for (
            index,
            (
                field,
                CacheField {
                    name, definition, ..
                },
            ),
        ) in cached.enumerate()
        {
            fields.0.extend(definition.iter().cloned());
            add_text(
                fields,
                &format!("caption of {name}"),
                describe::text(field, "name"),
            );
            let items = field.list("items").iter();
            let hidden = items.clone().filter(|item| item.flag("h") == Some(true));
            let mut hidden: Vec<&str> = hidden.filter_map(|item| self.item(index, item)).collect();
            hidden.sort_unstable();
            hidden.dedup();
            for item in hidden {
                fields.text(format!("hidden {name} item"), item);
            }
            for item in items.filter(|item| item.attr("n").is_some()) {
                let old = self.item(index, item).unwrap_or_default();
                fields.text(
                    format!("renamed {name} item"),
                    format!("{old}: {}", describe::text(item, "n")),
                );
            }
            let order = field.attr("sortType").filter(|&order| order != "manual");
            add_text(
                fields,
                &format!("order of {name}"),
                order.unwrap_or_default(),
            );
            let totals = field
                .attributes
                .iter()
                .map(|(key, _)| (key.as_str(), false));
            let totals =
                totals.filter(|(key, _)| key.ends_with("Subtotal") && *key != "defaultSubtotal");
            let mut layout = unusual(field, FIELD_LAYOUT.into_iter().chain(totals));
            layout.sort();
            add_text(fields, &format!("layout of {name}"), layout.join(", "));
        }
    }

    fn options(&self, fields: &mut Fields) {
        add_text(
            fields,
            "options",
            unusual(self.table, OPTIONS.into_iter()).join(", "),
        );
        for caption in ["grandTotalCaption", "errorCaption", "missingCaption"] {
            add_text(
                fields,
                &describe::words(caption),
                describe::text(self.table, caption),
            );
        }
        add_style(self.table.child("pivotTableStyleInfo"), fields);
        for record in self.table.descendants().filter(|it| it.name == UNDECODED) {
            describe::add_tree(record, fields);
        }
    }
}

/// The switches that differ from their defaults, as `compact: no`.
fn unusual<'a>(element: &Element, switches: impl Iterator<Item = (&'a str, bool)>) -> Vec<String> {
    let changed = switches
        .take(32)
        .filter(|&(name, usual)| element.flag(name) == Some(!usual));
    let text = |(name, usual)| {
        format!(
            "{}: {}",
            describe::words(name),
            if usual { "no" } else { "yes" }
        )
    };
    changed.map(text).collect()
}
