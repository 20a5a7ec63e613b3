//! `metadata.bin` as `metadata.xml`: it leads from a cell to the picture or data type that it shows.

use xldiff_package::xml::Element;

use super::record::Record;
use super::tree::{Attributes, Step, open, skip_block, word};

pub fn decode(record: &mut Record) -> Option<Step> {
    Some(match record.kind {
        332 => open(record, "metadata"),
        334 => Step::Open(Element::new("metadataTypes"), 336),
        335 => Step::Leaf(Element::new("metadataType").with_texts(record.skip(8), "name")),
        339 => Step::Open(
            Element::new("futureMetadata").with_texts(record.skip(4), "name"),
            340,
        ),
        52 => open(record, "bk"),
        5002 => Step::Skip,
        5003 => Step::Leaf(Element::new("rvb").with_attr("i", record.skip(4).u32())),
        337 => {
            let name = word("valueMetadata cellMetadata", record.skip(4).u32())?;
            open(record, name)
        }
        51 => {
            let mut block = Element::new("bk");
            block.children = record.list(|it| {
                Element::new("rc")
                    .with_attr("t", it.u32())
                    .with_attr("v", it.u32())
            });
            Step::Leaf(block)
        }
        // The results of cube functions, and the state of dynamic arrays.
        372 | 380 | 4096 => skip_block(record),
        _ => return None,
    })
}
