//! Pivot tables: their layout, filters and measures. What a refresh rewrites is left out.

mod cache;

use xldiff_formula::{MAX_COLUMNS, Range};
use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_text};
use super::pivot_fields::{Cache, CacheField};
use super::rules::{all, ranges};
use super::table::add_style;
use crate::xlsb::UNDECODED;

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
const REPEATS_LABELS: (&str, bool) = ("fillDownLabels", false);

/// The ways to show a measure that compare it with no base field.
const WITHOUT_BASE: [&str; 6] = [
    "index",
    "percentOfRow",
    "percentOfCol",
    "percentOfTotal",
    "percentOfParentRow",
    "percentOfParentCol",
];

impl Reader<'_> {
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
                let mut kind = describe::words(filter.attr("type").unwrap_or_default());
                let measure = filter.number::<usize>("iMeasureFld");
                if let Some(measure) = measure.and_then(|it| pivot.list("dataFields").get(it)) {
                    kind += &format!(" of {:.255}", describe::text(measure, "name"));
                }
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
        // A pivot on a cube or the data model filters by naming the members that it shows.
        for member in self
            .list("pivotHierarchies")
            .iter()
            .flat_map(|it| all(it, "member"))
        {
            fields.text("shown member", describe::text(member, "name"));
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
        for (index, (field, cached)) in cached.enumerate() {
            let CacheField {
                name, definition, ..
            } = cached;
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
            let extensions = field.descendants().skip(1);
            layout.extend(extensions.flat_map(|it| unusual(it, [REPEATS_LABELS].into_iter())));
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
