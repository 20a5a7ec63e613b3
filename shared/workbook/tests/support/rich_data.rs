//! Gives a workbook two linked data types. Value metadata 1 stands for the second.

use super::xlsb::{self, marks, record, zeros};
use super::{Parts, sample};

fn values(parts: Parts, workbook: &str) -> Parts {
    let structures =
        r#"<rvStructures><s t="_linkedentity"><k n="_DisplayString"/></s></rvStructures>"#;
    let values = r#"<rvData><rv s="0"><v>Peru</v></rv><rv s="0"><v>Chile</v></rv></rvData>"#;
    parts
        .link(workbook, "rdRichValue", "richData/values.xml")
        .with("xl/richData/values.xml", values)
        .link(workbook, "rdRichValueStructure", "richData/structures.xml")
        .with("xl/richData/structures.xml", structures)
}

pub fn binary(parts: Parts) -> Parts {
    let metadata = [
        marks(&[332, 334]),
        record(335, &[&zeros(8), &"XLRICHVALUE"]),
        [marks(&[336]), record(339, &[&1u32, &"XLRICHVALUE"])].concat(),
        [marks(&[52, 5002]), record(5003, &[&0u32, &1u32])].concat(),
        [marks(&[53, 340]), record(337, &[&1u32, &0u32])].concat(),
        [record(51, &[&1u32, &1u32, &0u32]), marks(&[338, 333])].concat(),
    ];
    values(parts, xlsb::WORKBOOK)
        .link(xlsb::WORKBOOK, "sheetMetadata", "richData/metadata.bin")
        .with("xl/richData/metadata.bin", metadata.concat())
}

pub fn xml(parts: Parts) -> Parts {
    let metadata = r#"<metadata><metadataTypes><metadataType name="XLRICHVALUE"/></metadataTypes><futureMetadata name="XLRICHVALUE"><bk><rvb i="1"/></bk></futureMetadata><valueMetadata><bk><rc t="1" v="0"/></bk></valueMetadata></metadata>"#;
    values(parts, sample::WORKBOOK)
        .link(sample::WORKBOOK, "sheetMetadata", "richData/metadata.xml")
        .with("xl/richData/metadata.xml", metadata)
}
