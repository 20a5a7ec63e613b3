//! Tables, and the ranges that queries fill.

use std::collections::{HashMap, HashSet};

use xldiff_formula::{TokenKind, tokenize};
use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_settings, add_text};
use super::rules::{all, ranges};

impl Reader<'_> {
    pub fn tables(&mut self, links: &Relationships) {
        for link in links.of_kind("table") {
            let Some(table) = self.tree(link) else {
                continue;
            };
            let name = if table.attr("displayName").is_some() {
                "displayName"
            } else {
                "name"
            };
            let mut object = Object::named(Kind::Table, describe::text(&table, name));
            object.ranges = ranges(&table);
            self.table_fields(&table, &mut object.fields);
            let links = self.links(&link.target);
            for query in self.trees(&links, "queryTable") {
                self.query_fields(&query, &mut object.fields);
                for column in own_columns(&table, &query) {
                    object.fields.text("own column", column);
                }
                self.found.query_names.push(describe::text(&query, "name"));
            }
            self.add(object);
        }
        // The single-cell tables of an XML map (ECMA-376 part 1, 12.3.19) are listed as one.
        for list in self.trees(links, "tableSingleCells") {
            let mut fields = Fields::default();
            for cell in &list.children {
                let place = cell.attr("r").or(cell.attr("ref")).unwrap_or_default();
                fields.formula(format!("cell of {}", xml_path(cell)), place);
            }
            self.add_fields(Kind::Table, "(XML cells)", fields);
        }
    }

    fn table_fields(&self, table: &Element, fields: &mut Fields) {
        let columns = table.list("tableColumns");
        let names: Vec<String> = columns
            .iter()
            .map(|it| describe::text(it, "name"))
            .collect();
        for name in &names {
            fields.text("column", name);
        }
        let has_header = table.attr("headerRowCount") != Some("0");
        let has_totals = table.number("totalsRowCount").unwrap_or(0) > 0;
        if !has_header {
            fields.text("header rows", "0");
        }
        if has_totals {
            fields.text("totals rows", "1");
        }
        for (column, name) in columns.iter().zip(&names) {
            if let Some(formula) = column.child("calculatedColumnFormula") {
                fields.formula(format!("formula of {name}"), self.formula(&formula.text));
            }
            let total = column
                .attr("totalsRowFunction")
                .filter(|&it| has_totals && it != "none");
            add_text(
                fields,
                &format!("total of {name}"),
                total.unwrap_or_default(),
            );
            add_text(fields, &format!("XML path of {name}"), xml_path(column));
        }
        match table.child("autoFilter") {
            Some(filter) => {
                for (offset, criteria) in self.criteria(filter) {
                    let name = names.get(usize::from(offset)).map_or("", String::as_str);
                    fields.text(format!("filter on {name:.255}"), criteria);
                }
            }
            None if has_header => drop(fields.text("filter buttons", "no")),
            None => {}
        }
        add_style(table.child("tableStyleInfo"), fields);
        // An extension has a second `table`, for the alternative text.
        for element in all(table, "table") {
            add_settings(Some(element), fields);
        }
    }

    /// A query outside a table finds its cells through a defined name of its own.
    pub fn query_ranges(&mut self, links: &Relationships, names: &[&Element]) {
        let names: HashMap<String, &Element> = names
            .iter()
            .map(|&it| (query_key(&describe::text(it, "name")), it))
            .collect();
        for query in self.trees(links, "queryTable") {
            let name = describe::text(&query, "name");
            let mut object = Object::named(Kind::QueryRange, &name);
            let defined = names.get(&query_key(&name));
            let tokens = defined
                .into_iter()
                .flat_map(|defined| tokenize(&defined.text));
            object
                .ranges
                .extend(tokens.filter_map(|token| match token.kind {
                    TokenKind::Area(area) => Some(area.range()),
                    _ => None,
                }));
            self.query_fields(&query, &mut object.fields);
            self.found.query_names.push(name);
            self.add(object);
        }
    }

    fn query_fields(&self, query: &Element, fields: &mut Fields) {
        fields.text("connection", self.connection_name(query));
        add_settings(Some(query), fields);
    }

    pub fn connection_name(&self, user: &Element) -> &str {
        let name = user
            .number("connectionId")
            .and_then(|id| self.book.connections.get(&id));
        name.map_or("unknown", String::as_str)
    }
}

/// The columns that a person put beside a query's, and that a refresh leaves alone.
fn own_columns(table: &Element, query: &Element) -> Vec<String> {
    let fields = all(query, "queryTableField").filter(|it| it.flag("dataBound") == Some(false));
    let ids: HashSet<&str> = fields.filter_map(|it| it.attr("tableColumnId")).collect();
    let columns = table.list("tableColumns").iter();
    let own = columns.filter(|column| column.attr("id").is_some_and(|id| ids.contains(id)));
    own.map(|column| describe::text(column, "name")).collect()
}

/// What a query's name and its defined name share: Excel turns all else into underscores.
pub fn query_key(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).collect()
}

/// The style of a table or a pivot, and which of its features are on.
pub fn add_style(style: Option<&Element>, fields: &mut Fields) {
    add_text(
        fields,
        "style",
        style
            .and_then(|style| style.attr("name"))
            .unwrap_or_default(),
    );
    add_settings(style, fields);
}

fn xml_path(mapped: &Element) -> &str {
    mapped
        .descendants()
        .find_map(|it| it.attr("xpath"))
        .unwrap_or_default()
}
