//! What applies to ranges of a sheet: merges, hyperlinks, validations, conditional formats, sparklines.

use std::collections::HashMap;
use std::rc::Rc;

use xldiff_formula::{Formula, Range};
use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object};

use super::describe::{self, add_settings, add_text};
use super::{Reader, secrets};
use crate::origin::origin;

/// From the attribute or, in the extensions of Excel 2010 and later, the child.
pub fn ranges(element: &Element) -> Vec<Range> {
    let child = element.child("sqref").map(|child| child.text.as_str());
    Range::list(
        element
            .attr("sqref")
            .or(element.attr("ref"))
            .or(child)
            .unwrap_or_default(),
    )
}

/// The sheet's elements with this name, its extensions included.
pub fn all<'a>(sheet: &'a Element, name: &'a str) -> impl Iterator<Item = &'a Element> {
    sheet
        .descendants()
        .filter(move |element| element.name == name)
}

/// A formula's text, which extensions wrap in an `f`.
fn stored(formula: &Element) -> &str {
    &formula.child("f").unwrap_or(formula).text
}

impl Reader<'_> {
    pub fn merged_ranges(&mut self, sheet: &Element) {
        for merged in sheet.list("mergeCells") {
            self.add(Object::at(Kind::MergedRange, ranges(merged)));
        }
    }

    pub fn hyperlinks(&mut self, sheet: &Element, links: &Relationships) {
        for link in sheet
            .children("hyperlinks")
            .flat_map(|list| &list.children)
            .chain(sheet.children("hyperlink"))
        {
            let mut object = Object::at(Kind::Hyperlink, ranges(link));
            if let Some(target) = link.attr("r:id").and_then(|id| links.by_id(id)) {
                add_text(
                    &mut object.fields,
                    "target",
                    secrets::in_address(&target.target),
                );
            }
            add_settings(Some(link), &mut object.fields);
            self.add(object);
        }
    }

    /// The formula as it reads in the first cell of the first range, once the ranges are sorted.
    fn rule_formula(&self, stored: &str, ranges: &[Range]) -> String {
        let shown = self.formula(stored);
        let first = ranges.iter().min().map(|range| range.first);
        let Some(first) = first.filter(|&first| first != origin(ranges)) else {
            return shown;
        };
        let mut moved = String::new();
        Formula::parse(&shown, origin(ranges)).write(first, &mut moved);
        moved
    }

    pub fn validations(&mut self, sheet: &Element) {
        for rule in all(sheet, "dataValidation") {
            let mut object = Object::at(Kind::Validation, ranges(rule));
            let kind = rule.attr("type").unwrap_or("none");
            let compares = !matches!(kind, "none" | "list" | "custom");
            let operator = rule.attr("operator").unwrap_or("between");
            object.fields.text("type", describe::words(kind));
            if compares {
                object.fields.text("operator", describe::words(operator));
            }
            // LibreOffice writes the formulas that a rule has no use for, too.
            let used =
                usize::from(kind != "none") + usize::from(compares && operator.ends_with("etween"));
            for (name, key) in [("formula1", "formula"), ("formula2", "second formula")]
                .iter()
                .take(used)
            {
                if let Some(formula) = rule.child(name) {
                    object
                        .fields
                        .formula(key, self.rule_formula(stored(formula), &object.ranges));
                }
            }
            // Choices with a comma in one cannot be told apart in a formula, and stand beside it.
            if let Some(choices) = rule.child("list") {
                object.fields.0.retain(|field| field.key != "formula");
                object.fields.text("choices", &choices.text);
            }
            for (key, value) in describe::settings(rule) {
                match key.as_str() {
                    "type" | "operator" => &mut object.fields,
                    // The attribute means the opposite of its name.
                    "show drop down" => object.fields.text("hide drop down", value),
                    _ => object.fields.text(key, value),
                };
            }
            self.add(object);
        }
    }

    pub fn conditional_formats(&mut self, sheet: &Element) {
        let mut rules = Vec::new();
        for block in all(sheet, "conditionalFormatting") {
            let place = Rc::<[Range]>::from(ranges(block));
            rules.extend(
                block
                    .children("cfRule")
                    .map(|rule| (rule, Rc::clone(&place))),
            );
        }
        // A data bar has a second, fuller definition among the extensions, which it names by id.
        let link = |rule: &Element| Some(rule.find("id")?.text.to_uppercase());
        let mut fuller: HashMap<String, Option<&Element>> = rules
            .iter()
            .filter_map(|(rule, _)| Some((link(rule)?, None)))
            .collect();
        rules.retain(|(rule, _)| {
            let slot = rule
                .attr("id")
                .and_then(|id| fuller.get_mut(&id.to_uppercase()));
            slot.map(|slot| *slot = Some(*rule)).is_none()
        });
        rules.sort_by_key(|(rule, _)| rule.number::<i64>("priority"));
        for (rule, place) in rules {
            if self.is_full() {
                return;
            }
            let mut object = Object::at(Kind::ConditionalFormat, place.to_vec());
            let extension = link(rule).and_then(|id| fuller.remove(&id)?);
            self.condition(rule, extension, &mut object);
            self.add(object);
        }
    }

    fn condition(&self, rule: &Element, extension: Option<&Element>, object: &mut Object) {
        let (fields, ranges) = (&mut object.fields, &object.ranges);
        let kind = rule.attr("type").unwrap_or_default();
        fields.text("type", describe::words(kind));
        for (key, value) in describe::settings(rule) {
            match key.as_str() {
                "operator" if kind == "cellIs" => fields.text(key, describe::words(&value)),
                "type" | "operator" => continue,
                // LibreOffice writes these on rules of every type.
                "above average" | "equal average" if kind != "aboveAverage" => continue,
                "percent" | "bottom" | "rank" if kind != "top10" => continue,
                _ => fields.text(key, value),
            };
        }
        let formulas = rule
            .children
            .iter()
            .filter(|it| it.name == "formula" || it.name == "f");
        for (formula, key) in formulas.zip(["formula", "second formula", "third formula"]) {
            fields.formula(key, self.rule_formula(&formula.text, ranges));
        }
        let format = rule.child("dxf").map(|dxf| self.book.styles.describe(dxf));
        add_text(
            fields,
            "format",
            format.or_else(|| self.dxf(rule)).unwrap_or_default(),
        );

        let graphic = |rule: &'_ Element| {
            ["colorScale", "dataBar", "iconSet"]
                .iter()
                .find_map(|name| rule.child(name))
                .cloned()
        };
        let Some(mut shown) = graphic(rule) else {
            return;
        };
        if let Some(fuller) = extension.and_then(graphic) {
            shown.children.retain(|child| child.name != "cfvo");
            shown.children.extend(fuller.children);
            let hides_value = shown.flag("showValue") == Some(false);
            shown.attributes = fuller.attributes;
            shown.set("showValue", !hides_value);
        }
        self.graphic(&shown, ranges, fields);
    }

    fn graphic(&self, graphic: &Element, ranges: &[Range], fields: &mut Fields) {
        add_settings(Some(graphic), fields);
        for (point, number) in graphic.children("cfvo").zip(1..=5) {
            let kind = point.attr("type").unwrap_or_default();
            let bound = if point.flag("gte") == Some(false) {
                ", exclusive"
            } else {
                ""
            };
            fields.text(format!("point {number}"), describe::words(kind) + bound);
            if !kind.to_lowercase().ends_with("min") && !kind.to_lowercase().ends_with("max") {
                let value = describe::number(point.attr("val").unwrap_or(stored(point)));
                fields.formula(
                    format!("point {number} value"),
                    self.rule_formula(&value, ranges),
                );
            }
        }
        let colors = graphic
            .children
            .iter()
            .filter(|child| child.name.ends_with("olor"));
        let colors: Vec<String> = colors.filter_map(|color| self.color(color)).collect();
        add_text(fields, "colors", colors.join(", "));
        let icons: Vec<String> = graphic.children("cfIcon").map(describe::summary).collect();
        add_text(fields, "icons", icons.join("; "));
    }

    pub fn sparklines(&mut self, sheet: &Element) {
        for group in all(sheet, "sparklineGroup") {
            let mut shared = Fields::default();
            add_settings(Some(group), &mut shared);
            if let Some(dates) = group.child("f") {
                shared.formula("dates", self.formula(&dates.text));
            }
            let colors = group
                .children
                .iter()
                .filter(|child| child.name.starts_with("color"));
            let colors: Vec<String> = colors.filter_map(|color| self.color(color)).collect();
            add_text(&mut shared, "colors", colors.join(", "));
            for line in group.list("sparklines") {
                if self.is_full() {
                    return;
                }
                let mut object = Object::at(Kind::Sparkline, ranges(line));
                object.fields.formula("data", self.formula(stored(line)));
                object.fields.0.extend(shared.iter().cloned());
                self.add(object);
            }
        }
    }
}
