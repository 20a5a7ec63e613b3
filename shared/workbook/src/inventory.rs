//! Facts about how a workbook is stored, which its snapshot does not keep. The size audit needs them.

use std::collections::BTreeSet;

use xldiff_package::xml::Element;
use xldiff_package::{Package, ReadError};

use crate::assemble::Main;
use crate::parts::{Book, Found};
use crate::source::{PartReader, is_binary};

#[derive(Debug)]
pub struct Inventory {
    /// The part that holds each sheet, in the order of their tabs.
    pub sheet_parts: Vec<Option<String>>,
    /// `None` for an `.xlsb`, and for a workbook with no styles.
    pub styles: Option<StoredStyles>,
}

#[derive(Debug)]
pub struct StoredStyles {
    pub cell_formats: usize,
    /// Named styles, other than Excel's own, that no cell format is based on.
    pub unused_named_styles: usize,
}

impl Inventory {
    /// `package` is the decrypted zip of an `.xlsx` or an `.xlsb`.
    pub fn read(package: &[u8]) -> Result<Self, ReadError> {
        let mut source = PartReader::new(Package::new(package)?);
        let main = Main::read(&mut source, &mut Found::default())?;
        let part_of = |sheet: &Element| Some(main.links.by_id(sheet.attr("r:id")?)?.target.clone());
        let styles = main.links.target("styles").filter(|part| !is_binary(part));
        let styles = styles.map(|part| source.package.xml(part)).transpose()?;
        Ok(Self {
            sheet_parts: main.root.list("sheets").iter().map(part_of).collect(),
            styles: styles.as_ref().map(StoredStyles::count),
        })
    }
}

impl StoredStyles {
    fn count(styles: &Element) -> Self {
        let formats = styles.list("cellXfs");
        let in_use: BTreeSet<&str> = formats.iter().filter_map(|it| it.attr("xfId")).collect();
        let unused = styles.list("cellStyles").iter().filter(|style| {
            style.attr("builtinId").is_none()
                && !in_use.contains(style.attr("xfId").unwrap_or_default())
        });
        Self {
            cell_formats: formats.len(),
            unused_named_styles: unused.count(),
        }
    }
}

/// The file names of a package's external links, in the order by which its formulas number them.
pub fn link_names(package: &[u8]) -> Result<Vec<String>, ReadError> {
    let mut source = PartReader::new(Package::new(package)?);
    let mut found = Found::default();
    let main = Main::read(&mut source, &mut found)?;
    Book::new(&source).read(&mut found, |reader| {
        reader.external_links(&main.root, &main.links)
    })
}
