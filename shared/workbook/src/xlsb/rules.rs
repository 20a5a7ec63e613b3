//! The records of a sheet that apply to ranges and carry formulas: validations, conditional formats and
//! sparklines. The variants of Excel 2010 and later give the same elements as the older ones.

use xldiff_formula::Range;
use xldiff_package::xml::Element;

use super::facets::color;
use super::outside_cells::Formulas;
use super::record::{Record, Tokens};
use super::tree::{Attributes, TreeAddition, open, sqref, word};

pub const ICON_SETS: &str = "3Arrows 3ArrowsGray 3Flags 3TrafficLights1 3TrafficLights2 3Signs \
    3Symbols 3Symbols2 4Arrows 4ArrowsGray 4RedToBlack 4Rating 4TrafficLights 5Arrows 5ArrowsGray \
    5Rating 5Quarters 3Stars 3Triangles 5Boxes";
const OPERATORS: &str =
    "between notBetween equal notEqual greaterThan lessThan greaterThanOrEqual lessThanOrEqual";
const INPUT_MODES: &str = "noControl on off disabled hiragana fullKatakana halfKatakana fullAlpha \
    halfAlpha fullHangul halfHangul";
const PERIODS: &str =
    "today tomorrow yesterday last7Days lastMonth nextMonth thisWeek nextWeek lastWeek thisMonth";
const SPARKLINE_COLORS: [&str; 8] = [
    "colorSeries",
    "colorNegative",
    "colorAxis",
    "colorMarkers",
    "colorFirst",
    "colorLast",
    "colorHigh",
    "colorLow",
];

pub struct Rules<'a, 'f> {
    pub formulas: &'f mut Formulas<'a>,
    pub newer_dxfs: &'a [Element],
    /// The choices of the next validation, where one has a comma and so its formula cannot hold them.
    pub choices: Option<String>,
}

impl Rules<'_, '_> {
    pub fn decode(&mut self, record: &mut Record) -> Option<TreeAddition> {
        let newer = record.kind >= 1024;
        let (ranges, formulas) = if newer && !record.is_empty() {
            record.future_header()
        } else {
            Default::default()
        };
        Some(match record.kind {
            573 => open(record, "dataValidations"),
            1054 => TreeAddition::Open(Element::new("dataValidations"), 1154),
            681 => {
                self.choices = Some(record.text());
                TreeAddition::Skip
            }
            1135 => open(record, "conditionalFormattings"),
            64 | 1053 => TreeAddition::Leaf(self.validation(record, ranges, formulas)?),
            461 | 1046 => {
                let block = Element::new("conditionalFormatting");
                let block = block.with_bits(record.skip(4).u32(), "pivot");
                let ranges = if newer { ranges } else { record.ranges() };
                self.formulas.stand_at(&ranges);
                TreeAddition::Open(block.with_attr("sqref", sqref(&ranges)), record.kind + 1)
            }
            463 | 1048 => TreeAddition::Open(self.rule(record, formulas)?, record.kind + 1),
            469 | 1157 => open(record, "colorScale"),
            467 => TreeAddition::Open(data_bar(record), 468),
            1051 => TreeAddition::Open(newer_data_bar(record)?, 1156),
            465 | 1052 => {
                let icons = Element::new("iconSet")
                    .with_attr("iconSet", word(ICON_SETS, record.u32())?)
                    .with_bits(record.u16(), "custom !showValue reverse");
                TreeAddition::Open(icons, if newer { 1155 } else { 466 })
            }
            471 | 1050 => TreeAddition::Leaf(self.threshold(record, &formulas)?),
            564 | 1055 => color(record, "color").map_or(TreeAddition::Skip, TreeAddition::Leaf),
            1112 => TreeAddition::Leaf(
                Element::new("cfIcon")
                    .with_attr(
                        "iconSet",
                        word(ICON_SETS, record.u32()).unwrap_or("NoIcons"),
                    )
                    .with_attr("iconId", record.index().unwrap_or(0)),
            ),
            1146 => TreeAddition::Leaf(Element::new("id").with_text(hex::encode(record.take(16)))),
            1058 => open(record, "sparklineGroups"),
            1056 => open(record, "sparklines"),
            1041 => {
                let mut group = sparkline_group(record)?;
                group.children.extend(self.absolute(&formulas));
                TreeAddition::Open(group, 1042)
            }
            1043 => {
                let mut line = Element::new("sparkline");
                line.children.extend(self.absolute(&formulas));
                TreeAddition::Leaf(line.with_child(Element::new("sqref").with_text(sqref(&ranges))))
            }
            _ => return None,
        })
    }

    fn formula(&mut self, name: &str, tokens: Tokens) -> Element {
        Element::new(name).with_text(self.formulas.text(tokens))
    }

    fn absolute(&mut self, formulas: &[Tokens]) -> Option<Element> {
        self.formulas.stand_at(&[]);
        Some(self.formula("f", *formulas.first()?))
    }

    fn validation<'r>(
        &mut self,
        record: &mut Record<'r>,
        mut ranges: Vec<Range>,
        mut formulas: Vec<Tokens<'r>>,
    ) -> Option<Element> {
        let flags = record.u32();
        if record.kind == 64 {
            ranges = record.ranges();
        }
        let kinds = "none whole decimal list date time textLength custom";
        let mut rule = Element::new("dataValidation")
            .with_attr("sqref", sqref(&ranges))
            .with_attr("type", word(kinds, flags & 15)?)
            .with_attr(
                "errorStyle",
                word("stop warning information", flags >> 4 & 7)?,
            )
            .with_bits(flags >> 8, "allowBlank showDropDown")
            .with_attr("imeMode", word(INPUT_MODES, flags >> 10 & 255)?)
            .with_bits(flags >> 18, "showInputMessage showErrorMessage")
            .with_attr("operator", word(OPERATORS, flags >> 20 & 15)?);
        rule = rule.with_texts(record, "errorTitle error promptTitle prompt");
        if record.kind == 64 {
            formulas = vec![record.tokens(), record.tokens()];
        }
        let choices = self.choices.take();
        rule.children
            .extend(choices.map(|it| Element::new("list").with_text(it)));
        self.formulas.stand_at(&ranges);
        for (name, tokens) in ["formula1", "formula2"].into_iter().zip(formulas) {
            if !tokens.code.is_empty() {
                rule.children.push(self.formula(name, tokens));
            }
        }
        Some(rule)
    }

    fn rule<'r>(
        &mut self,
        record: &mut Record<'r>,
        mut formulas: Vec<Tokens<'r>>,
    ) -> Option<Element> {
        let newer = record.kind == 1048;
        let (kind, template) = (record.u32(), record.u32());
        let (dxf, priority, parameter) = (record.index(), record.index(), record.u32());
        let flags = record.skip(8).u16();
        let sizes = [record.u32(), record.u32(), record.u32()];
        let mut rule = rule_type(kind, template, parameter, flags)?
            .with_optional("priority", priority)
            .with_bits(flags, "- stopIfTrue");
        if newer {
            rule.set("id", hex::encode(record.skip(4).take(16)));
            record.skip(4);
            let format = dxf.filter(|_| kind < 3 || kind == 5);
            let format = format.and_then(|index| self.newer_dxfs.get(index as usize));
            rule.children.extend(format.cloned());
        } else {
            rule = rule.with_optional("dxfId", dxf);
        }
        if !record.is_empty() {
            rule = rule.with_optional("text", record.optional_text());
        }
        if !newer {
            formulas.extend(
                sizes
                    .iter()
                    .filter(|&&size| size > 0)
                    .map(|_| record.tokens()),
            );
        }
        for tokens in formulas {
            rule.children.push(self.formula("formula", tokens));
        }
        Some(rule)
    }

    fn threshold(&mut self, record: &mut Record, formulas: &[Tokens]) -> Option<Element> {
        let kinds = "- num min max percent percentile - formula autoMin autoMax";
        let (kind, number) = (word(kinds, record.u32())?, record.f64());
        let (has_bound, inclusive, size) = (record.u32(), record.u32(), record.u32());
        let value = match formulas.first() {
            Some(&tokens) => self.formulas.text(tokens),
            None if size > 0 && record.kind == 471 => self.formulas.text(record.tokens()),
            None => number.to_string(),
        };
        let threshold = Element::new("cfvo")
            .with_attr("type", kind)
            .with_attr("val", value);
        Some(threshold.with_optional("gte", (has_bound != 0).then_some(inclusive)))
    }
}

/// The attributes that a rule's `CFType` and `CFTemp` stand for.
fn rule_type(kind: u32, template: u32, parameter: u32, flags: u16) -> Option<Element> {
    let rule = |kind| Element::new("cfRule").with_attr("type", kind);
    Some(match (kind, template) {
        (1, _) => rule("cellIs").with_attr("operator", word(OPERATORS, parameter.checked_sub(1)?)?),
        (2, 8) => {
            let kind = word(
                "containsText notContainsText beginsWith endsWith",
                parameter,
            )?;
            let operator = word("containsText notContains beginsWith endsWith", parameter)?;
            rule(kind).with_attr("operator", operator)
        }
        (2, 15..=24) => rule("timePeriod").with_attr("timePeriod", word(PERIODS, template - 15)?),
        (2, 25 | 26 | 29 | 30) => rule("aboveAverage")
            .with_attr("aboveAverage", template % 2)
            .with_attr("equalAverage", u8::from(template >= 29))
            .with_attr("stdDev", parameter),
        (2, 27) => rule("duplicateValues"),
        (2, _) => {
            let kinds = "expression expression - - - - - uniqueValues - containsBlanks \
                notContainsBlanks containsErrors notContainsErrors";
            rule(word(kinds, template)?)
        }
        (5, _) => rule("top10")
            .with_attr("rank", parameter)
            .with_bits(flags >> 3, "bottom percent"),
        _ => rule(word("- - - colorScale dataBar - iconSet", kind)?),
    })
}

fn data_bar(record: &mut Record) -> Element {
    Element::new("dataBar")
        .with_attr("minLength", record.u8())
        .with_attr("maxLength", record.u8())
        .with_attr("showValue", record.u8())
}

fn newer_data_bar(record: &mut Record) -> Option<Element> {
    let flags =
        "border gradient !negativeBarColorSameAsPositive !negativeBarBorderColorSameAsPositive";
    Some(
        data_bar(record)
            .with_attr(
                "direction",
                word("context leftToRight rightToLeft", record.u8())?,
            )
            .with_attr("axisPosition", word("automatic middle none", record.u8())?)
            .with_bits(record.u8(), flags),
    )
}

fn sparkline_group(record: &mut Record) -> Option<Element> {
    let flags = record.u16();
    let shown = "dateAxis - - markers high low first last negative displayXAxis displayHidden \
        - - - - rightToLeft";
    let mut group = Element::new("sparklineGroup")
        .with_bits(flags, shown)
        .with_attr(
            "displayEmptyCellsAs",
            word("zero gap span", flags >> 1 & 3)?,
        );
    for name in SPARKLINE_COLORS {
        group.children.extend(color(record, name));
    }
    for (axis, bound, bit) in [
        ("maxAxisType", "manualMax", 11),
        ("minAxisType", "manualMin", 12),
    ] {
        let manual = record.f64();
        group = match (flags >> bit & 1, flags >> (bit + 2) & 1) {
            (1, _) => group.with_attr(axis, "individual"),
            (_, 1) => group.with_attr(axis, "group"),
            _ => group.with_attr(axis, "custom").with_attr(bound, manual),
        };
    }
    group.set("lineWeight", record.f64());
    Some(group.with_attr("type", word("line column stacked", record.u32())?))
}
