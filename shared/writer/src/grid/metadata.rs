//! The cell metadata by which Excel tells a dynamic array from one entered with Ctrl+Shift+Enter.

use xldiff_package::xml::Element;

use crate::error::Result;
use crate::input::InputPackage;
use crate::plan::{NewPart, Output};

const DYNAMIC_ARRAY: &str = "XLDAPR";
const BEHAVIOUR: &str = "copy pasteAll pasteValues merge splitFirst rowColShift clearFormats \
    clearComments assign coerce cellMeta";

/// What the `cm` of a cell with a dynamic array must be.
pub(super) fn spill_index(output: &mut Output, target: &InputPackage) -> Result<usize> {
    if let Some(index) = output.spill_metadata {
        return Ok(index);
    }
    let new = NewPart {
        name: "xl/metadata.xml",
        content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheetMetadata+xml",
        link_type: target.link_type("sheetMetadata"),
        root: target.new_root("metadata"),
    };
    let part = output.ensure_part(&target.main, &new)?;
    let mut root = output.parts.xml(&part)?;
    let mut types = root.list("metadataTypes").iter();
    let known = types.position(|it| it.attr("name") == Some(DYNAMIC_ARRAY));
    let number = 1 + known.unwrap_or_else(|| add_type(&mut root));
    let record = Element::new("rc").with_attr("t", number).with_attr("v", 0);
    let mut blocks = root.list("cellMetadata").iter();
    let known = blocks.position(|it| it.child("rc").and_then(|it| it.number("t")) == Some(number));
    let block = Element::new("bk").with_child(record);
    let index = 1 + known.unwrap_or_else(|| root.append_to("cellMetadata", block));
    for name in ["metadataTypes", "cellMetadata"] {
        let list = root.ensure(name);
        list.set("count", list.children.len());
    }
    output.parts.update_xml(&part, &root)?;
    output.spill_metadata = Some(index);
    Ok(index)
}

fn add_type(root: &mut Element) -> usize {
    let properties = Element::new("xda:dynamicArrayProperties").with_attr("fDynamic", 1);
    let extension = Element::new("ext").with_attr("uri", "{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}");
    let extension = extension.with_child(properties.with_attr("fCollapsed", 0));
    let block = Element::new("bk").with_child(Element::new("extLst").with_child(extension));
    let future = Element::new("futureMetadata").with_attr("name", DYNAMIC_ARRAY);
    root.insert(future.with_attr("count", 1).with_child(block));

    let mut kind = Element::new("metadataType").with_attr("name", DYNAMIC_ARRAY);
    kind.set("minSupportedVersion", 120_000);
    BEHAVIOUR
        .split_whitespace()
        .for_each(|flag| kind.set(flag, 1));
    root.append_to("metadataTypes", kind)
}
