//! `workbook.bin` as `workbook.xml`, and the scope in which the workbook's formulas are decoded.

use xldiff_package::ReadError;
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_package::{Relationship, Relationships};

use super::formula::scope::{Book, Name, Scope, Span, Table};
use super::layout::Password;
use super::outside_cells::Formulas;
use super::record::{Record, Records};
use super::tree::{Attributes, Transcoded, Tree, TreeAddition, open, skip_block, word};
use crate::limits::{SHEETS, XML_NODES};

const NAME: u16 = 39;
const SHEET: u16 = 156;
const LINKED_BOOK: u16 = 355;

/// The other parts that a workbook's formulas depend on: its tables and links.
pub trait OtherParts {
    fn links(&self, part: &str) -> Result<Relationships, ReadError>;
    fn tree(&self, link: &Relationship) -> Result<Transcoded, ReadError>;
}

/// A name's formula can use any other name or any table, so the part is gone through twice.
pub fn workbook(
    content: &[u8],
    source: &impl OtherParts,
    links: &Relationships,
) -> Result<(Transcoded, Scope), ReadError> {
    let scope = scope(content, source, links)?;
    let (mut formulas, mut password) = (Formulas::new(&scope, None), Password::default());
    let mut tree = Tree::read("workbook", content, |it| {
        decode(it, &mut formulas, &mut password)
    })?;
    let mut names = Element::new("definedNames");
    names.children.extend(
        tree.root
            .children
            .extract_if(.., |it| it.name == "definedName"),
    );
    tree.root.children.push(names);
    tree.problems.extend(formulas.problem());
    Ok((tree, scope))
}

/// A part that cannot be read is passed over here, and warned of by its own reader.
fn scope(
    content: &[u8],
    source: &impl OtherParts,
    links: &Relationships,
) -> Result<Scope, ReadError> {
    let mut scope = Scope::default();
    let mut linked_books = 0;
    let mut records = Records::new(content);
    while let Some(mut record) = records.next()? {
        match record.kind {
            SHEET => {
                let link = links.by_id(&past_beta_field(&mut record).skip(8).text());
                scope.sheets.push(bounded(&record.text()));
                SHEETS.check(scope.sheets.len() as u64)?;
                let links = link
                    .and_then(|link| source.links(&link.target).ok())
                    .unwrap_or_default();
                let tables = links
                    .of_kind("table")
                    .filter_map(|link| source.tree(link).ok());
                scope
                    .tables
                    .extend(tables.filter_map(|tree| table(&tree.root)));
            }
            LINKED_BOOK => {
                linked_books += 1;
                let tree = links
                    .by_id(&record.text())
                    .and_then(|link| source.tree(link).ok());
                scope
                    .books
                    .push(linked_book(linked_books, &tree.unwrap_or_default().root));
            }
            357 => scope.books.push(Book::Own),
            358 => scope.books.push(Book::SameSheet),
            667 => scope.books.push(Book::AddIn {
                functions: Vec::new(),
            }),
            361 => {
                if let Some(Book::AddIn { functions }) = scope.books.last_mut() {
                    functions.push(bounded(&record.text()));
                }
            }
            362 => {
                scope.spans = record.list(|it| Span {
                    book: it.u32() as usize,
                    first: it.i32(),
                    last: it.i32(),
                });
            }
            NAME => scope.names.push(name(&mut record).1),
            _ => {}
        }
        XML_NODES.check((scope.books.len() + scope.names.len()) as u64)?;
    }
    Ok(scope)
}

/// The betas of Excel 2007 began a `BrtBundleSh` with one more field. Its two texts end the record.
fn past_beta_field<'r, 'a>(record: &'r mut Record<'a>) -> &'r mut Record<'a> {
    let mut usual = record.clone();
    usual.skip(8).text();
    usual.text();
    record.skip(if usual.sound().is_some() { 0 } else { 4 })
}

/// No name that Excel takes is longer, and every formula that uses one repeats it.
fn bounded(name: &str) -> String {
    format!("{name:.255}")
}

fn text(element: &Element, name: &str) -> String {
    bounded(&decode_escapes(element.attr(name).unwrap_or_default()))
}

fn table(table: &Element) -> Option<(u32, Table)> {
    let columns = table
        .list("tableColumns")
        .iter()
        .map(|it| text(it, "name"))
        .collect();
    let name = text(table, "displayName");
    Some((table.number("id")?, Table { name, columns }))
}

fn linked_book(number: usize, link: &Element) -> Book {
    let all = |name| {
        link.descendants()
            .filter(move |element| element.name == name)
    };
    let is_dde = link.child("externalBook").is_none();
    let name = |name: &Element| Name {
        text: match text(name, "name") {
            item if is_dde => format!("'{}'", item.replace('\'', "''")),
            text => text,
        },
        sheet: name
            .child("scope")
            .and_then(|scope| scope.number("sheetId"))
            .filter(|_| !is_dde),
    };
    Book::External {
        number,
        sheets: all("sheetName").map(|sheet| text(sheet, "val")).collect(),
        names: all("definedName").map(name).collect(),
    }
}

/// The flags of a `BrtName`, and its fields up to its formula.
fn name(record: &mut Record) -> (u32, Name) {
    let flags = record.u32();
    let sheet = record.skip(1).index().map(|sheet| sheet as usize);
    let is_built_in = flags >> 5 & 1 != 0;
    let text = format!(
        "{}{}",
        if is_built_in { "_xlnm." } else { "" },
        bounded(&record.text())
    );
    (flags, Name { text, sheet })
}

fn decode(
    record: &mut Record,
    formulas: &mut Formulas,
    password: &mut Password,
) -> Option<TreeAddition> {
    Some(match record.kind {
        131 => open(record, "workbook"),
        143 => open(record, "sheets"),
        353 => open(record, "externalReferences"),
        2121 => open(record, "dataModel"),
        2123 => open(record, "modelTables"),
        2126 => open(record, "modelRelationships"),
        // Windows, smart tags, errors of a recovery, and calculation features.
        135 | 597 | 608 | 5095 => skip_block(record),
        // Lists of the parts that hold pivot caches, pivots of charts, slicers and timelines.
        384 | 1070 | 1113 | 2048 | 2051 | 2080 | 2083 => skip_block(record),
        2075 | 2076 => TreeAddition::Skip,
        // The help for a macro's arguments, and groups of functions.
        1036 => TreeAddition::Skip,
        664 => TreeAddition::SkipTo(666),
        // What wrote the file and where, options for the web and for pictures, and the scope's records.
        16 | 128 | 154 | 155 | 549 | 553 | 1117 | 2071 | 2091 | 357 | 358 | 361 | 362 | 667 => {
            TreeAddition::Skip
        }
        676 | 677 => {
            password.strong = true;
            TreeAddition::Skip
        }
        _ => TreeAddition::Leaf(leaf(record, formulas, password)?),
    })
}

fn leaf(record: &mut Record, formulas: &mut Formulas, password: &mut Password) -> Option<Element> {
    Some(match record.kind {
        SHEET => Element::new("sheet")
            .with_attr(
                "state",
                word("visible hidden veryHidden", past_beta_field(record).u32())?,
            )
            .with_attr("sheetId", record.u32())
            .with_attr("r:id", record.text())
            .with_attr("name", record.text()),
        LINKED_BOOK => Element::new("externalReference").with_attr("r:id", record.text()),
        NAME => {
            let (flags, Name { text, sheet }) = name(record);
            Element::new("definedName")
                .with_attr("name", text)
                .with_optional("localSheetId", sheet)
                .with_bits(flags, "hidden function vbProcedure")
                .with_attr("xlm", u8::from(flags & 0b1100 == 0b1000))
                .with_text(formulas.text(record.tokens()))
                .with_optional("comment", record.optional_text())
        }
        153 => {
            let flags = record.u32();
            Element::new("workbookPr")
                .with_bits(
                    flags,
                    "date1904 - - filterPrivacy - - backupFile !saveExternalLinkValues",
                )
                .with_attr("updateLinks", word("userSet never always", flags >> 8 & 3)?)
                .with_attr(
                    "showObjects",
                    word("all placeholders none", flags >> 13 & 3)?,
                )
                .with_bits(flags >> 18, "refreshAllConnections")
        }
        157 => {
            let calculation = Element::new("calcPr")
                .with_attr(
                    "calcMode",
                    word("manual auto autoNoTable", record.skip(4).u32())?,
                )
                .with_attr("iterateCount", record.u32())
                .with_attr("iterateDelta", record.f64());
            let flags = record.skip(4).u8();
            // Not every writer has the second byte of flags.
            let more = record.rest().first().copied().unwrap_or(0);
            calculation
                .with_attr("refMode", word("R1C1 A1", flags >> 1 & 1)?)
                .with_bits(flags >> 2, "iterate fullPrecision")
                .with_bits(more, "forceFullCalc")
        }
        534 => Element::new("workbookProtection")
            .with_optional("workbookPassword", password.read(record))
            .with_optional("revisionsPassword", password.read(record))
            .with_bits(record.u16(), "lockStructure lockWindows lockRevision"),
        548 => Element::new("fileSharing")
            .with_bits(record.u16(), "readOnlyRecommended")
            .with_optional("reservationPassword", password.read(record)),
        2125 => Element::new("modelTable").with_texts(record.skip(4), "id name connection"),
        2128 => Element::new("modelRelationship")
            .with_texts(record.skip(4), "fromTable fromColumn toTable toColumn"),
        397 => Element::new("customWorkbookView")
            .with_bits(record.skip(42).u32() >> 16, "personalView")
            .with_attr("name", record.text()),
        _ => return None,
    })
}
