//! A pivot table's definition and that of its cache, as their XML twins.

use xldiff_package::xml::Element;

use super::filter::{self, PERIODS};
use super::formula::operand;
use super::outside_cells::Formulas;
use super::record::{Record, Tokens};
use super::tree::{Attributes, TreeAddition, open, skip_block, word};

const SUBTOTALS: &str = "defaultSubtotal sumSubtotal countASubtotal avgSubtotal maxSubtotal \
    minSubtotal productSubtotal countSubtotal stdDevSubtotal stdDevPSubtotal varSubtotal \
    varPSubtotal";
const SUMMARIES: &str = "sum count average max min product countNums stdDev stdDevp var varp";
const SHOWN_AS: &str =
    "normal difference percent percentDiff runTotal percentOfRow percentOfCol percentOfTotal index";
const NEWER_SHOWN_AS: &str = "percentOfParent percentOfParentRow percentOfParentCol \
    percentOfRunningTotal rankAscending rankDescending";
const FILTERS: &str = "unknown count percent sum captionEqual captionNotEqual captionBeginsWith \
    captionNotBeginsWith captionEndsWith captionNotEndsWith captionContains captionNotContains \
    captionGreaterThan captionGreaterThanOrEqual captionLessThan captionLessThanOrEqual \
    captionBetween captionNotBetween valueEqual valueNotEqual valueGreaterThan \
    valueGreaterThanOrEqual valueLessThan valueLessThanOrEqual valueBetween valueNotBetween \
    dateEqual dateOlderThan dateNewerThan dateBetween";
const LAST_FILTERS: &str = "dateNotEqual dateOlderThanOrEqual dateNewerThanOrEqual dateNotBetween";
/// In place of an item's index, for a page field that shows several.
const SEVERAL_ITEMS: u32 = 0x0010_00FE;

pub fn table(record: &mut Record) -> Option<TreeAddition> {
    let end = record.kind + 1;
    Some(match record.kind {
        280 => TreeAddition::Open(definition(record), 315),
        314 => TreeAddition::Open(
            Element::new("location").with_attr("ref", record.range()),
            313,
        ),
        287 => open(record, "pivotFields"),
        285 => TreeAddition::Open(field(record), end),
        283 => open(record, "items"),
        282 => {
            let (kind, flags, index) = (record.u8(), record.u16(), record.index());
            let item = Element::new("item")
                .with_optional("x", index.filter(|_| kind == 0))
                .with_optional("n", record.text_if(flags, 4));
            TreeAddition::Open(item.with_bits(flags, "h !sd"), 281)
        }
        309 | 311 => {
            let mut axis = Element::new(if record.kind == 309 {
                "rowFields"
            } else {
                "colFields"
            });
            axis.children =
                record.list(|record| Element::new("field").with_attr("x", record.i32()));
            TreeAddition::Open(axis, end)
        }
        291 => open(record, "pageFields"),
        289 => {
            let page = Element::new("pageField").with_attr("fld", record.i32());
            let item = record.index().filter(|&item| item != SEVERAL_ITEMS);
            let flags = record.skip(4).u8();
            let page = page.with_optional("name", record.text_if(flags, 0));
            TreeAddition::Open(page.with_optional("item", item), end)
        }
        295 => open(record, "dataFields"),
        293 => TreeAddition::Open(measure(record)?, end),
        1044 => {
            let shown = record.skip(4).u32().checked_sub(9);
            let shown = shown.and_then(|shown| word(NEWER_SHOWN_AS, shown));
            TreeAddition::Leaf(Element::new("dataField").with_optional("pivotShowAs", shown))
        }
        316 => open(record, "pivotHierarchies"),
        318 => open(record, "pivotHierarchy"),
        328 => open(record, "members"),
        330 => TreeAddition::Open(Element::new("member").with_attr("name", record.text()), end),
        // The hierarchies on each axis and their properties, which the fields say again.
        320 | 322 | 324 => skip_block(record),
        599 => open(record, "filters"),
        601 => TreeAddition::Open(pivot_filter(record)?, end),
        513 => TreeAddition::Leaf(style(record, "pivotTableStyleInfo")),
        // What a refresh rewrites: the lines shown, and the formats and sort scopes tied to them.
        299 | 301 | 305 | 459 | 483 | 560 => skip_block(record),
        // The options of later versions, the state of the field list, and the features in use.
        1062 | 1064 | 2072 | 5109 => skip_block(record),
        1061 => TreeAddition::Leaf(
            Element::new("pivotField").with_bits(record.skip(4).u8(), "fillDownLabels"),
        ),
        _ => filter::decode(record)?,
    })
}

/// A `BrtTableStyleClient`.
pub fn style(record: &mut Record, name: &str) -> Element {
    let flags = if name == "tableStyleInfo" {
        "showFirstColumn showLastColumn showRowStripes showColumnStripes"
    } else {
        "- showLastColumn showRowStripes showColStripes showRowHeaders showColHeaders"
    };
    let style = Element::new(name).with_bits(record.u16(), flags);
    style.with_optional("name", record.optional_text())
}

fn definition(record: &mut Record) -> Element {
    let (flags, more) = (record.skip(4).u32(), record.u32());
    let on_rows = record.u8() == 1;
    Element::new("pivotTableDefinition")
        .with_attr("name", record.skip(19).text())
        .with_optional("dataCaption", record.text_if(flags, 19))
        .with_optional("grandTotalCaption", record.text_if(flags, 20))
        .with_optional("errorCaption", record.text_if(!more, 6))
        .with_optional("missingCaption", record.text_if(!more, 7))
        .with_attr("dataOnRows", u8::from(on_rows))
        .with_bits(
            flags >> 9,
            "showError showMissing - subtotalHiddenItems rowGrandTotals colGrandTotals",
        )
}

fn field(record: &mut Record) -> Element {
    let (flags, more) = (record.u32(), record.skip(4).u32());
    let sort = if more >> 13 & 1 == 0 {
        "descending"
    } else {
        "ascending"
    };
    Element::new("pivotField")
        .with_optional("name", record.skip(8).text_if(flags, 29))
        .with_bits(flags >> 8, SUBTOTALS)
        .with_bits(flags >> 28, "compact")
        .with_bits(more >> 5, "showAll outline insertBlankRow subtotalTop")
        .with_optional("sortType", (more >> 12 & 1 != 0).then_some(sort))
}

fn measure(record: &mut Record) -> Option<Element> {
    let measure = Element::new("dataField")
        .with_attr("fld", record.i32())
        .with_attr("subtotal", word(SUMMARIES, record.u32())?)
        .with_attr("showDataAs", word(SHOWN_AS, record.u32())?)
        .with_attr("baseField", record.i32())
        .with_attr("baseItem", record.u32())
        .with_attr("numFmtId", record.u32());
    let flags = record.u8();
    Some(measure.with_optional("name", record.text_if(flags, 0)))
}

fn pivot_filter(record: &mut Record) -> Option<Element> {
    let filter = Element::new("filter").with_attr("fld", record.i32());
    let kind = match record.skip(4).u32() {
        kind @ 62.. => word(LAST_FILTERS, kind - 62),
        kind @ 30.. => word(PERIODS, kind - 30),
        kind => word(FILTERS, kind),
    };
    let measure = record.skip(8).index();
    Some(
        filter
            .with_attr("type", kind?)
            .with_optional("iMeasureFld", measure),
    )
}

pub fn cache(record: &mut Record) -> Option<TreeAddition> {
    let element = match record.kind {
        179 => {
            Element::new("pivotCacheDefinition").with_bits(record.skip(3).u8(), "- - refreshOnLoad")
        }
        185 => Element::new("cacheSource")
            .with_attr(
                "type",
                word("worksheet external consolidation scenario", record.u32())?,
            )
            .with_attr("connectionId", record.u32()),
        187 => source("worksheetSource", record),
        181 => Element::new("cacheFields"),
        183 => cache_field(record),
        189 => Element::new("sharedItems"),
        191 => {
            let kind = match record.u16() {
                1 => 21,
                2 => 24,
                0x10 => 23,
                0x20 => 25,
                _ => return None,
            };
            let items = record.list(|record| item(kind, record));
            let mut run = Element::new("run");
            run.children = items.into_iter().collect::<Option<_>>()?;
            run
        }
        219 => Element::new("fieldGroup").with_optional("base", record.skip(4).index()),
        221 => Element::new("groupItems"),
        223 => {
            let units = "range seconds minutes hours days months quarters years";
            Element::new("rangePr")
                .with_attr("groupBy", word(units, record.u8())?)
                .with_bits(record.u8(), "autoStart autoEnd")
                .with_attr("startNum", record.f64())
                .with_attr("endNum", record.f64())
                .with_attr("groupInterval", record.f64())
        }
        225 => Element::new("discretePr"),
        253 => Element::new("operands"),
        255 => Element::new("operand").with_attr("field", record.u32()),
        // What a cube said of itself at the last refresh, and the results that it gave.
        195 | 227 | 269 | 273 | 486 | 488 => return Some(skip_block(record)),
        // The cache's ids among slicers and connections, and the features in use.
        1066 | 5111 => return Some(skip_block(record)),
        1141 | 1182 | 2135 => return Some(TreeAddition::Skip),
        kind @ 20..=26 => return item(kind, record).map(TreeAddition::Leaf),
        kind @ 27..=32 => return item(kind - 7, record).map(TreeAddition::Leaf),
        _ => return None,
    };
    Some(TreeAddition::Open(element, record.kind + 1))
}

fn source(name: &str, record: &mut Record) -> Element {
    let [is_named, _, flags] = record.array();
    let source = Element::new(name)
        .with_optional("sheet", record.text_if(flags, 1))
        .with_optional("r:id", record.text_if(flags, 0));
    match is_named {
        0 => source.with_attr("ref", record.range()),
        _ => source.with_attr("name", record.text()),
    }
}

fn cache_field(record: &mut Record) -> Element {
    let flags = record.u16();
    let field = Element::new("cacheField")
        .with_attr("name", record.skip(18).text())
        .with_optional("caption", record.text_if(flags, 3));
    let formula = (flags >> 8 & 1 != 0).then(|| record.tokens());
    field.with_optional("tokens", formula.map(|tokens| hex::encode(tokens.code)))
}

fn item(kind: u16, record: &mut Record) -> Option<Element> {
    let (name, value) = match kind {
        20 => return Some(Element::new("m")),
        21 => ("n", record.f64().to_string()),
        22 => ("b", record.u8().to_string()),
        23 => ("e", operand::error(record.u8())?.to_owned()),
        24 => ("s", record.text()),
        25 => {
            let (year, month) = (record.u16(), record.u16());
            let [day, hour, minute, second] = record.array();
            (
                "d",
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"),
            )
        }
        _ => ("x", record.u32().to_string()),
    };
    Some(Element::new(name).with_attr("v", value))
}

/// Does what needs the whole cache: a calculated field's tokens name fields that may come after it.
pub fn finish_cache(cache: &mut Element, formulas: &mut Formulas) {
    let Some(fields) = cache
        .children
        .iter_mut()
        .find(|it| it.name == "cacheFields")
    else {
        return;
    };
    let name = |field: &Element| match field.attr("name").unwrap_or_default() {
        name if name.chars().all(char::is_alphanumeric) => name.to_owned(),
        name => format!("'{}'", name.replace('\'', "''")),
    };
    let names: Vec<String> = fields.children.iter().map(name).collect();
    for field in &mut fields.children {
        if let Some(code) = field.attr("tokens").and_then(|code| hex::decode(code).ok()) {
            let operands = field.list("operands").iter().take(code.len());
            let operands =
                operands.map_while(|it| names.get(it.number::<usize>("field")?).cloned());
            let tokens = Tokens {
                code: &code,
                extra: &[],
            };
            field.set(
                "formula",
                formulas.pivot_text(tokens, &Vec::from_iter(operands)),
            );
        }
        spread_runs(field);
    }
}

fn spread_runs(element: &mut Element) {
    for mut child in std::mem::take(&mut element.children) {
        if child.name == "run" {
            element.children.append(&mut child.children);
        } else {
            spread_runs(&mut child);
            element.children.push(child);
        }
    }
}
