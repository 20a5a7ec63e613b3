//! The smaller parts of a sheet as their XML twins: tables and comments.

use xldiff_package::xml::Element;

use super::outside_cells::Formulas;
use super::record::Record;
use super::tree::{Attributes, TreeAddition, open, word};
use super::{filter, pivot};

pub fn table(record: &mut Record, formulas: &mut Formulas) -> Option<TreeAddition> {
    let element = match record.kind {
        341 => Element::new("singleXmlCells"),
        343 => Element::new("table")
            .with_attr("ref", record.range())
            .with_attr(
                "tableType",
                word("worksheet - xml queryTable", record.u32())?,
            )
            .with_attr("id", record.u32())
            .with_attr("headerRowCount", record.u32())
            .with_attr("totalsRowCount", record.u32())
            .with_attr("connectionId", record.skip(28).u32())
            .with_texts(record, "name displayName comment"),
        345 => Element::new("tableColumns"),
        347 => {
            let totals = "none average count countNums max min sum stdDev var custom";
            Element::new("tableColumn")
                .with_attr("id", record.u32())
                .with_attr("totalsRowFunction", word(totals, record.u32())?)
                .with_texts(record.skip(16), "uniqueName name totalsRowLabel")
        }
        349 => Element::new("xmlColumnPr").with_attr("xpath", record.skip(12).text()),
        351 | 352 => {
            let name = word(
                "calculatedColumnFormula totalsRowFormula",
                record.kind - 351,
            )?;
            let formula = Element::new(name).with_bits(record.u8(), "- array");
            return Some(TreeAddition::Leaf(
                formula.with_text(formulas.text(record.tokens())),
            ));
        }
        513 => return Some(TreeAddition::Leaf(pivot::style(record, "tableStyleInfo"))),
        1111 => {
            let text = Element::new("table").with_texts(record.skip(4), "altText altTextSummary");
            return Some(TreeAddition::Leaf(text));
        }
        _ => return filter::decode(record),
    };
    Some(TreeAddition::Open(element, record.kind + 1))
}

pub fn comments(record: &mut Record) -> Option<TreeAddition> {
    Some(match record.kind {
        628 => open(record, "comments"),
        630 => open(record, "authors"),
        632 => TreeAddition::Leaf(Element::new("author").with_text(record.text())),
        633 => open(record, "commentList"),
        635 => {
            let comment = Element::new("comment").with_attr("authorId", record.u32());
            TreeAddition::Open(comment.with_attr("ref", record.range()), 636)
        }
        637 => {
            let text = Element::new("t").with_text(record.skip(1).text());
            TreeAddition::Leaf(Element::new("text").with_child(text))
        }
        _ => return None,
    })
}
