//! Charts: type, title, series and axes in words, and the rest of their look as a fingerprint.

use std::collections::HashMap;

use xldiff_package::Relationship;
use xldiff_package::xml::{Element, to_text};
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_text, paragraphs};
use super::placing::Placing;

/// Values cached from cells, and what has a field of its own.
const DESCRIBED: [&str; 19] = [
    "style",
    "f",
    "t",
    "v",
    "cat",
    "val",
    "xVal",
    "yVal",
    "bubbleSize",
    "strRef",
    "numRef",
    "numLit",
    "chartData",
    "datalabelsRangeCache",
    "dlblFieldTableCache",
    "order",
    "min",
    "max",
    "sqref",
];

/// Excel's own limit.
const MOST_SERIES: usize = 255;

impl Reader<'_> {
    pub fn chart(&mut self, link: &Relationship, name: &str, place: &Placing) {
        let Some(space) = self.tree_or_raw(link, Kind::Chart, Some(name)) else {
            return;
        };
        let mut object = Object::named(Kind::Chart, name);
        let fields = &mut object.fields;
        let chart = space.child("chart").unwrap_or(&space);
        let area = chart.child("plotArea").unwrap_or(chart);
        let plots = || area.children.iter().filter(|it| it.name.ends_with("Chart"));
        let newer_series = || {
            area.list("plotAreaRegion")
                .iter()
                .filter(|it| it.name == "series")
        };
        for plot in plots() {
            fields.text("type", plot_type(plot));
        }
        for series in newer_series() {
            fields.text(
                "type",
                describe::words(series.attr("layoutId").unwrap_or_default()),
            );
        }
        let is_known = !fields.is_empty();
        self.title(chart, "title", fields);
        if let Some(pivot) = space.path(&["pivotSource", "name"]) {
            // It starts with the name that the file had when it was saved.
            fields.text("pivot", pivot.text.rsplit('!').next().unwrap_or_default());
        }
        for series in plots().flat_map(|plot| plot.children("ser")) {
            self.series(series, fields);
        }
        let data = space.list("chartData").iter();
        let data: HashMap<_, _> = data.filter_map(|it| Some((it.attr("id")?, it))).collect();
        for series in newer_series().take(MOST_SERIES) {
            let data = series
                .child("dataId")
                .and_then(|id| data.get(id.attr("val")?));
            let dimensions = data.into_iter().flat_map(|data| &data.children);
            let mut arguments = vec![self.chart_data(series.child("tx"))];
            arguments.extend(dimensions.map(|it| self.chart_data(Some(it))));
            fields.formula("series", format!("SERIES({})", arguments.join(",")));
        }
        self.axes(area, fields);
        if let Some(legend) = chart.child("legend") {
            fields.text("legend", legend_place(legend));
        }
        // Excel 2010 and later add 100 to the number of the same style.
        let style = space
            .child("style")
            .and_then(|style| style.number::<u32>("val"));
        if let Some(style) = style.map(|style| style % 100).filter(|&style| style != 2) {
            fields.text("style", style.to_string());
        }
        let links = self.links(&link.target);
        let overlays = self.trees(&links, "chartUserShapes");
        for body in overlays
            .iter()
            .flat_map(Element::descendants)
            .filter(|it| it.name == "txBody")
        {
            add_text(fields, "text box", paragraphs(body));
        }
        let labels = area.descendants().filter(|it| it.name == "dLbl");
        for text in labels.filter_map(|label| label.path(&["tx", "rich"])) {
            add_text(fields, "label", paragraphs(text));
        }
        fields.text(
            "formatting",
            describe::look(overlays.iter().chain([&space]), &DESCRIBED),
        );
        if !is_known {
            self.warn(
                &link.target,
                "a chart of no known type is compared only by fingerprint",
            );
            let xml = self.book.source.read(&link.target).unwrap_or_default();
            object.raw_xml = Some(to_text(&xml).into_owned());
        }
        place.apply(&mut object);
        self.add(object);
    }

    fn title(&self, owner: &Element, key: &str, fields: &mut Fields) {
        let Some(title) = owner.child("title") else {
            return;
        };
        match (title.find("f"), title.find("rich"), title.find("v")) {
            (Some(formula), ..) => fields.formula(key, self.formula(&formula.text)),
            (_, Some(text), _) => fields.text(key, paragraphs(text)),
            (.., text) => fields.text(key, text.map_or("(automatic)", |text| &text.text)),
        };
    }

    /// As the formula bar shows a series: its name, categories, values and, for bubbles, sizes.
    fn series(&self, series: &Element, fields: &mut Fields) {
        let either = |a, b| series.child(a).or(series.child(b));
        let mut parts = vec![
            series.child("tx"),
            either("cat", "xVal"),
            either("val", "yVal"),
        ];
        parts.extend(series.child("bubbleSize").map(Some));
        let arguments: Vec<String> = parts.into_iter().map(|it| self.chart_data(it)).collect();
        fields.formula("series", format!("SERIES({})", arguments.join(",")));
        for element in series.descendants() {
            match element.name.as_str() {
                "trendlineType" => fields.text("trendline", describe::text(element, "val")),
                "plus" | "minus" => fields.formula("error bar", self.chart_data(Some(element))),
                "datalabelsRange" => fields.formula("labels", self.chart_data(Some(element))),
                _ => continue,
            };
        }
    }

    /// A reference, or the values typed in its place.
    fn chart_data(&self, data: Option<&Element>) -> String {
        let Some(data) = data else {
            return String::new();
        };
        if let Some(formula) = data.find("f") {
            return self.formula(&formula.text);
        }
        let is_numeric = data.name == "numDim" || data.child("numLit").is_some();
        let values = data
            .descendants()
            .filter(|it| it.name == "v" || it.name == "pt" && it.children.is_empty());
        let values = values.map(|value| match is_numeric {
            true => describe::number(&value.text),
            false => format!("\"{}\"", value.text.replace('"', "\"\"")),
        });
        let values = Vec::from_iter(values).join(",");
        if data.name == "tx" {
            values
        } else {
            format!("{{{values}}}")
        }
    }

    fn axes(&self, area: &Element, fields: &mut Fields) {
        let mut seen = HashMap::new();
        for axis in &area.children {
            let kind = match axis.name.as_str() {
                "catAx" => "category",
                "dateAx" => "date",
                "serAx" => "series",
                "valAx" => "value",
                "axis" if axis.child("valScaling").is_some() => "value",
                "axis" => "category",
                _ => continue,
            };
            let number = seen
                .entry(kind)
                .and_modify(|count| *count += 1)
                .or_insert(1);
            let key = match number {
                1 => format!("{kind} axis"),
                _ => format!("{kind} axis {number}"),
            };
            let hidden = axis
                .child("delete")
                .is_some_and(|it| it.flag("val") != Some(false));
            fields.text(&key, if hidden { "hidden" } else { "shown" });
            self.title(axis, &format!("{key} title"), fields);
            for bound in axis.list("scaling") {
                if matches!(bound.name.as_str(), "min" | "max" | "logBase") {
                    let value = describe::number(&describe::text(bound, "val"));
                    fields.text(format!("{key} {}", describe::words(&bound.name)), value);
                }
            }
            if let Some(format) = axis
                .child("numFmt")
                .filter(|it| it.flag("sourceLinked") != Some(true))
            {
                fields.text(
                    format!("{key} number format"),
                    describe::text(format, "formatCode"),
                );
            }
        }
    }
}

fn plot_type(plot: &Element) -> String {
    let value = |name| plot.child(name).and_then(|it| it.attr("val"));
    let mut kind = plot.name.trim_end_matches("Chart").replace("3D", " 3-D");
    if value("barDir") == Some("col") {
        kind = kind.replace("bar", "column");
    }
    match value("grouping").filter(|&grouping| grouping != "standard") {
        Some(grouping) => format!("{kind}, {}", describe::words(grouping)),
        None => kind,
    }
}

fn legend_place(legend: &Element) -> &'static str {
    match legend
        .child("legendPos")
        .and_then(|it| it.attr("val"))
        .or(legend.attr("pos"))
    {
        Some("t") => "top",
        Some("b") => "bottom",
        Some("l") => "left",
        Some("tr") => "top right",
        _ => "right",
    }
}
