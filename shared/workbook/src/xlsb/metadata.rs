//! `metadata.bin` as `metadata.xml`: it leads from a cell to the picture or data type that it shows.

use xldiff_package::xml::Element;

use super::record::Record;
use super::tree::{Attributes, TreeAddition, open, skip_block, word};

pub fn decode(record: &mut Record) -> Option<TreeAddition> {
    Some(match record.kind {
        332 => open(record, "metadata"),
        334 => TreeAddition::Open(Element::new("metadataTypes"), 336),
        335 => TreeAddition::Leaf(Element::new("metadataType").with_texts(record.skip(8), "name")),
        339 => TreeAddition::Open(
            Element::new("futureMetadata").with_texts(record.skip(4), "name"),
            340,
        ),
        52 => open(record, "bk"),
        5002 => TreeAddition::Skip,
        5003 => TreeAddition::Leaf(Element::new("rvb").with_attr("i", record.skip(4).u32())),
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
            TreeAddition::Leaf(block)
        }
        // The results of cube functions, and the state of dynamic arrays.
        372 | 380 | 4096 => skip_block(record),
        _ => return None,
    })
}
