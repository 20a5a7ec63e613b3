//! Where data comes from, as the XML twins say it: links to other files, connections and query tables.

use xldiff_package::xml::Element;

use super::formula::operand::error;
use super::record::Record;
use super::tree::{Attributes, TreeAddition, open, skip_block, word};

const COLUMN_TYPES: &str = "general text MDY DMY YMD MYD DYM YDM skip EMD";

pub fn external_link(record: &mut Record) -> Option<TreeAddition> {
    Some(match record.kind {
        360 => {
            let link = match record.u16() {
                0 => Element::new("externalBook").with_attr("r:id", record.text()),
                1 => Element::new("ddeLink")
                    .with_attr("ddeService", record.text())
                    .with_attr("ddeTopic", record.text()),
                _ => Element::new("oleLink")
                    .with_attr("r:id", record.text())
                    .with_attr("progId", record.text()),
            };
            TreeAddition::Open(link, 588)
        }
        359 => {
            let mut sheets = Element::new("sheetNames");
            sheets.children =
                record.list(|it| Element::new("sheetName").with_attr("val", it.text()));
            TreeAddition::Leaf(sheets)
        }
        577 => TreeAddition::Open(
            Element::new("definedName").with_attr("name", record.text()),
            587,
        ),
        586 => {
            let sheet = record.skip(2).u32().checked_sub(1);
            TreeAddition::Leaf(Element::new("scope").with_optional("sheetId", sheet))
        }
        // These hold what the other workbook had when it was last seen.
        363 => TreeAddition::Open(
            Element::new("sheetData").with_attr("sheetId", record.u32()),
            364,
        ),
        366 => TreeAddition::Leaf(Element::new("row").with_attr("index", record.u32())),
        367..=371 => {
            let cell = Element::new("cell").with_attr("column", record.u32());
            TreeAddition::Leaf(match record.kind {
                368 => cell.with_attr("v", format!("{:e}", record.f64())),
                369 => cell.with_attr("t", "b").with_attr("v", record.u8()),
                370 => cell
                    .with_attr("t", "e")
                    .with_optional("v", error(record.u8())),
                371 => cell.with_attr("t", "str").with_attr("v", record.text()),
                _ => cell,
            })
        }
        // These are the value and the formula of a name, and other spellings of the link's path.
        578 => skip_block(record),
        585 | 5108 => TreeAddition::Skip,
        _ => return None,
    })
}

pub fn connections(record: &mut Record) -> Option<TreeAddition> {
    let element = match record.kind {
        429 => Element::new("connections"),
        201 => connection(record)?,
        203 => {
            let (kind, flags) = (record.u32(), record.u8());
            Element::new("dbPr")
                .with_attr("commandType", kind)
                .with_attr("connection", record.text())
                .with_optional("command", record.text_if(flags, 1))
                .with_optional("serverCommand", record.text_if(flags, 0))
        }
        261 => {
            let (options, flags) = (record.u32(), record.u8());
            let names = "xml sourceData parsePre consecutive firstRow - textDates - htmlTables";
            Element::new("webPr")
                .with_attr("htmlFormat", word("none rtf all", options & 255)?)
                .with_bits(options >> 8, names)
                .with_optional("url", record.text_if(flags, 2))
                .with_optional("post", record.text_if(flags, 0))
                .with_optional("editPage", record.text_if(flags, 1))
        }
        538 => text_options(record)?,
        540 => Element::new("textFields"),
        205 => cube_options(record),
        1068 => Element::new("connection").with_texts(record.skip(4), "culture embeddedDataId"),
        // From here on, the connections that feed the data model.
        2109 => {
            let names = "- model excludeFromRefreshAll autoDelete usedByAddin";
            Element::new("connection").with_set_bits(record.skip(4).u8(), names)
        }
        2111 => Element::new("oledbPr").with_texts(record.skip(4), "connection"),
        2118 => Element::new("dbTables"),
        _ => return connection_leaf(record).map(TreeAddition::Leaf),
    };
    Some(TreeAddition::Open(element, record.kind + 1))
}

fn connection_leaf(record: &mut Record) -> Option<Element> {
    Some(match record.kind {
        542 => Element::new("textField")
            .with_attr("type", word(COLUMN_TYPES, record.u32())?)
            .with_attr("position", record.u32()),
        2116 => Element::new("rangePr").with_texts(record.skip(4), "sourceName"),
        2117 => Element::new("dbCommand").with_texts(record.skip(4), "text"),
        2120 => Element::new("dbTable").with_texts(record.skip(4), "name"),
        _ => return None,
    })
}

/// An `ECTxtWizData`, and the file's path.
fn text_options(record: &mut Record) -> Option<Element> {
    let (flags, delimiter, first_row) = (record.u32(), record.utf16(1), record.u32());
    let [decimal, thousands] = record.array().map(char::from);
    // Excel numbers the code pages in a way of its own, which MS-XLSB does not give.
    let code_page = Some(flags >> 2 & 0x3FF).filter(|&number| number > 2);
    let quotes = word("doubleQuote singleQuote none none", flags >> 18 & 3)?;
    Some(
        Element::new("textPr")
            .with_attr("fileType", word("mac win dos", flags & 3)?)
            .with_optional("codePageNumber", code_page)
            .with_bits(
                flags >> 12,
                "delimited tab space comma semicolon consecutive",
            )
            .with_attr("qualifier", quotes)
            .with_bits(flags >> 21, "prompt")
            .with_optional("delimiter", (flags >> 22 & 1 != 0).then_some(delimiter))
            .with_attr("firstRow", first_row)
            .with_attr("decimal", decimal)
            .with_attr("thousands", thousands)
            .with_texts(record, "sourceFile"),
    )
}

fn cube_options(record: &mut Record) -> Element {
    const USUALLY_SET: u8 = 0b11_1100;
    let names = "local !localRefresh !serverFill !serverFontColor !serverFont !serverNumberFormat sendLocale";
    let (flags, rows, present) = (record.u8(), record.u32(), record.u8());
    Element::new("olapPr")
        .with_set_bits(flags ^ USUALLY_SET, names)
        .with_optional("rowDrillCount", Some(rows).filter(|&rows| rows > 0))
        .with_optional("localConnection", record.text_if(present, 0))
}

fn connection(record: &mut Record) -> Option<Element> {
    let names = "keepAlive - deleted onlyUseConnectionFile background refreshOnLoad saveData";
    let connection = Element::new("connection")
        .with_attr("savePassword", u8::from(record.skip(2).u8() == 1))
        .with_attr("interval", record.skip(1).u16())
        .with_bits(record.u16(), names);
    let present = record.u16();
    let mut connection = connection
        .with_attr("type", record.u32())
        .with_attr("reconnectionMethod", record.u32())
        .with_attr("id", record.u32())
        .with_attr(
            "credentials",
            word("integrated none stored prompt", record.u8())?,
        );
    let texts = [
        "sourceFile",
        "odcFile",
        "description",
        "name",
        "singleSignOnId",
    ];
    for (name, bit) in texts.into_iter().zip(0..) {
        connection = connection.with_optional(name, record.text_if(present, bit));
    }
    Some(connection)
}

pub fn query_table(record: &mut Record) -> Option<TreeAddition> {
    Some(match record.kind {
        447 => {
            let flags = record.u32();
            let growth = word("insertClear insertDelete overwriteClear", flags >> 6 & 3)?;
            let table = Element::new("queryTable")
                .with_bits(
                    flags,
                    "headers rowNumbers disableRefresh backgroundRefresh - refreshOnLoad",
                )
                .with_attr("growShrinkType", growth)
                .with_bits(flags >> 8, "fillFormulas !removeDataOnSave disableEdit")
                .with_bits(flags >> 11, "preserveFormatting adjustColumnWidth")
                .with_attr("connectionId", record.skip(2).u32());
            TreeAddition::Open(table.with_attr("name", record.text()), 448)
        }
        449 => open(record, "queryTableRefresh"),
        455 => open(record, "queryTableFields"),
        457 => {
            let field = Element::new("queryTableField").with_bits(record.u32(), "!dataBound");
            TreeAddition::Open(field.with_attr("tableColumnId", record.skip(4).u32()), 458)
        }
        // The fields that a person deleted, the last sort, and whether the rows all fitted.
        451 | 530 => skip_block(record),
        2067 => TreeAddition::Skip,
        _ => return None,
    })
}
