//! The records of a sheet that hold neither cells nor formulas: views, printing, protection and links.

use std::mem::take;

use xldiff_package::xml::Element;

use super::facets::color;
use super::filter;
use super::record::Record;
use super::tree::{Attributes, TreeAddition, open, skip_block, sqref, word};

const PERMISSIONS: &str = "sheet !objects !scenarios !formatCells !formatColumns !formatRows \
    !insertColumns !insertRows !insertHyperlinks !deleteColumns !deleteRows !selectLockedCells \
    !sort !autoFilter !pivotTables !selectUnlockedCells";
const IGNORED_ERRORS: &str = "evalError emptyCellReference numberStoredAsText formulaRange formula \
    twoDigitTextYear unlockedFormula listDataValidation calculatedColumn";

/// A strong password's hash has a record of its own, just before the protection that it belongs to.
#[derive(Default)]
pub struct Password {
    pub strong: bool,
}

impl Password {
    /// Reads the 16-bit hash of a weak password. Only whether there is one matters.
    pub fn read(&mut self, record: &mut Record) -> Option<&'static str> {
        let weak = record.u16() != 0;
        (take(&mut self.strong) || weak).then_some("set")
    }
}

pub fn decode(record: &mut Record, password: &mut Password) -> Option<TreeAddition> {
    Some(match record.kind {
        // The sheet's own brackets, its extent, selection, phonetic guide, what add-ins keep in it,
        // row metrics and the icons of data types.
        129 | 130 | 148 | 152 | 537 | 625 | 663 | 1024 | 1045 | 5127 => TreeAddition::Skip,
        // A chart sheet's window, a pivot's selection, consolidation, smart tags, watches and custom views.
        139 | 307 | 495 | 594 | 605 | 653 => skip_block(record),
        // Lists of the parts that hold slicers and timelines.
        1079 | 2087 => skip_block(record),
        422 => TreeAddition::SkipTo(425),
        678..=680 => {
            password.strong = true;
            TreeAddition::Skip
        }
        133 => open(record, "sheetViews"),
        390 => open(record, "cols"),
        177 => open(record, "mergeCells"),
        392 => open(record, "rowBreaks"),
        394 => open(record, "colBreaks"),
        500 => open(record, "scenarios"),
        638 => TreeAddition::Open(Element::new("oleObjects"), 640),
        643 => TreeAddition::Open(Element::new("controls"), 645),
        648 => TreeAddition::Open(Element::new("ignoredErrors"), 650),
        660 => TreeAddition::Open(Element::new("tableParts"), 662),
        137 => {
            let flags = "- showFormulas showGridLines showRowColHeaders showZeros rightToLeft";
            TreeAddition::Open(
                Element::new("sheetView").with_bits(record.u16(), flags),
                138,
            )
        }
        479 => TreeAddition::Open(header_footer(record), 480),
        502 => {
            let scenario = Element::new("scenario")
                .with_bits(record.skip(2).u32(), "locked")
                .with_bits(record.u32(), "hidden")
                .with_attr("name", record.text());
            TreeAddition::Open(scenario.with_attr("comment", record.text()), 503)
        }
        535 | 536 | 669 => TreeAddition::Leaf(protection(record, password)),
        161..=175 | 530 => filter::decode(record)?,
        _ => TreeAddition::Leaf(leaf(record)?),
    })
}

fn leaf(record: &mut Record) -> Option<Element> {
    let linked = |name, record: &mut Record| Element::new(name).with_attr("r:id", record.text());
    Some(match record.kind {
        147 | 651 => properties(record),
        151 => Element::new("pane")
            .with_attr("xSplit", record.f64())
            .with_attr("ySplit", record.f64())
            .with_attr(
                "state",
                if record.skip(12).u8() & 3 == 0 {
                    "split"
                } else {
                    "frozen"
                },
            ),
        485 => Element::new("sheetFormatPr").with_bits(record.skip(8).u16(), "- zeroHeight"),
        176 => Element::new("mergeCell").with_attr("ref", record.range()),
        494 => Element::new("hyperlink")
            .with_attr("ref", record.range())
            .with_texts(record, "r:id location tooltip display"),
        476 => ["left", "right", "top", "bottom", "header", "footer"]
            .iter()
            .fold(Element::new("pageMargins"), |margins, side| {
                margins.with_attr(side, record.f64())
            }),
        477 => Element::new("printOptions").with_bits(
            record.u16(),
            "horizontalCentered verticalCentered headings gridLines",
        ),
        478 => page_setup(record)?,
        652 => {
            let setup = Element::new("pageSetup").with_attr("paperSize", record.u32());
            let (first_page, flags) = (record.skip(12).u16(), record.u16());
            setup
                .with_attr("firstPageNumber", first_page)
                .with_optional("orientation", (flags & 9 == 1).then_some("landscape"))
                .with_bits(flags, "- - blackAndWhite - useFirstPageNumber draft")
        }
        396 => Element::new("brk")
            .with_attr("id", record.u32())
            .with_bits(record.skip(8).u32(), "man"),
        504 => Element::new("inputCells")
            .with_attr("r", record.cell())
            .with_attr("val", record.skip(10).text()),
        649 => Element::new("ignoredError")
            .with_bits(record.u32(), IGNORED_ERRORS)
            .with_attr("sqref", sqref(&record.ranges())),
        639 => {
            let (shape, is_link) = (record.skip(8).u32(), record.u16() & 1 != 0);
            Element::new("oleObject")
                .with_attr("shapeId", shape)
                .with_attr("progId", record.text())
                .with_optional("r:id", (!is_link).then(|| record.text()))
        }
        644 => linked("control", record.clone().skip(4))
            .with_attr("shapeId", record.u32())
            .with_optional("name", record.optional_text().map(|_| record.text())),
        550 => linked("drawing", record),
        551 => linked("legacyDrawing", record),
        552 => linked("legacyDrawingHF", record),
        562 => linked("picture", record),
        661 => linked("tablePart", record),
        _ => return None,
    })
}

fn properties(record: &mut Record) -> Element {
    let is_chart = record.kind == 651;
    let flags = record.u16();
    let mut properties = Element::new("sheetPr");
    if !is_chart {
        let outline = Element::new("outlinePr").with_bits(flags >> 6, "summaryBelow summaryRight");
        let page = Element::new("pageSetUpPr").with_bits(flags >> 8, "fitToPage");
        properties.children = vec![outline, page];
        properties = properties.with_bits(flags >> 14, "transitionEvaluation transitionEntry");
        record.skip(1);
    }
    let tab = color(record, "tabColor").filter(|color| color.attr("auto").is_none());
    properties.children.extend(tab);
    properties.with_texts(record.skip(if is_chart { 0 } else { 8 }), "codeName")
}

fn protection(record: &mut Record, password: &mut Password) -> Element {
    let name = if record.kind == 536 {
        "protectedRange"
    } else {
        "sheetProtection"
    };
    let protection = Element::new(name).with_optional("password", password.read(record));
    let names = match record.kind {
        536 => {
            let range = protection.with_attr("sqref", sqref(&record.ranges()));
            return range.with_attr("name", record.text());
        }
        669 => "content objects",
        _ => PERMISSIONS,
    };
    let names = names.split_ascii_whitespace();
    names.fold(protection, |protection, name| {
        protection.with_bits(record.u32(), name)
    })
}

fn page_setup(record: &mut Record) -> Option<Element> {
    let setup = Element::new("pageSetup")
        .with_attr("paperSize", record.u32())
        .with_attr("scale", record.u32())
        .with_attr("firstPageNumber", record.skip(12).u32())
        .with_attr("fitToWidth", record.u32())
        .with_attr("fitToHeight", record.u32());
    let flags = record.u16();
    let notes = if flags & 0x100 == 0 {
        "asDisplayed"
    } else {
        "atEnd"
    };
    Some(
        setup
            .with_attr("pageOrder", word("downThenOver overThenDown", flags & 1)?)
            .with_optional("orientation", (flags & 0x42 == 2).then_some("landscape"))
            .with_bits(flags >> 3, "blackAndWhite draft - - useFirstPageNumber")
            .with_optional("cellComments", (flags & 0x20 != 0).then_some(notes))
            .with_attr("errors", word("displayed blank dash NA", flags >> 9 & 3)?),
    )
}

fn header_footer(record: &mut Record) -> Element {
    let flags = "differentOddEven differentFirst scaleWithDoc alignWithMargins";
    let mut element = Element::new("headerFooter").with_bits(record.u16(), flags);
    for name in [
        "oddHeader",
        "oddFooter",
        "evenHeader",
        "evenFooter",
        "firstHeader",
        "firstFooter",
    ] {
        element
            .children
            .push(Element::new(name).with_text(record.text()));
    }
    element
}
