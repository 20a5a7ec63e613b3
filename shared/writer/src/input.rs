//! A workbook that is read from: the target as it was, or the source.

use xldiff_diff::Rewriter;
use xldiff_formula::Spelling;
use xldiff_package::ReadError;
use xldiff_package::editing::{Link, Parts};
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::Snapshot;

use crate::error::{Result, WriteError};
use crate::formulas::Speller;
use crate::styles::StyleSheet;

pub(crate) struct InputPackage<'a> {
    pub snapshot: &'a Snapshot,
    pub to_output: &'a Rewriter<'a>,
    pub parts: Parts<'a>,
    /// The name of the workbook part.
    pub main: String,
    pub workbook: Element,
    /// The file names of its links, as formulas number them.
    pub links: Vec<String>,
    pub spelling: Spelling,
}

impl<'a> InputPackage<'a> {
    pub fn new(snapshot: &'a Snapshot, to_output: &'a Rewriter<'a>) -> Result<Self> {
        let original = snapshot.original.as_deref().unwrap_or_default();
        let parts = Parts::new(original)?;
        let main = parts.package.main_part()?;
        let main = main.ok_or_else(|| ReadError::damaged("the workbook part is missing"))?;
        let workbook = parts.xml(&main)?;
        let links = xldiff_workbook::link_names(original)?;
        let names = workbook.list("definedNames").iter();
        let names = names.filter_map(|name| name.attr("name"));
        Ok(Self {
            spelling: Spelling::new(links.clone(), names),
            snapshot,
            to_output,
            parts,
            main,
            workbook,
            links,
        })
    }

    /// The relationship to a sheet's part. A module sheet of Excel 5 has none.
    pub fn sheet_link(&self, sheet: usize) -> Result<Option<Link>> {
        let entry = self.workbook.list("sheets").get(sheet);
        Ok(self
            .parts
            .link(&self.main, entry.and_then(|it| it.attr("r:id")))?)
    }

    pub fn sheet_part(&self, sheet: usize) -> Result<String> {
        let name = &self.snapshot.sheets[sheet].name;
        let missing = || WriteError::Unsound(format!("the sheet {name} has no part to write to"));
        Ok(self.sheet_link(sheet)?.ok_or_else(missing)?.target)
    }

    pub fn has_slicers(&self) -> bool {
        self.workbook
            .find("slicerCaches")
            .or(self.workbook.find("timelineCacheRefs"))
            .is_some()
    }

    /// Its styles, as they look under the theme that `with_theme` has now.
    pub fn styles(&self, with_theme: &Parts) -> Result<StyleSheet> {
        let root = match self.parts.related(&self.main, "styles")? {
            Some(part) => self.parts.xml(&part)?,
            None => self.new_root("styleSheet"),
        };
        let theme = with_theme.related(&self.main, "theme")?;
        let theme = theme.and_then(|part| with_theme.xml(&part).ok());
        Ok(StyleSheet::new(root, theme.map(|it| it.plain())))
    }

    /// The root of a new part in the workbook's own namespace.
    pub fn new_root(&self, name: &str) -> Element {
        let namespace = match self.workbook.is_strict() {
            true => "http://purl.oclc.org/ooxml/spreadsheetml/main",
            false => "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
        };
        Element::parse_verbatim(&format!("<{name} xmlns=\"{namespace}\"/>")).unwrap_or_default()
    }

    pub fn link_type(&self, kind: &str) -> String {
        match self.workbook.is_strict() {
            true => format!("http://purl.oclc.org/ooxml/officeDocument/relationships/{kind}"),
            false => {
                format!(
                    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
                )
            }
        }
    }

    /// Makes a stored formula of an object on one of its sheets say the same in the output.
    pub fn carry_formula(
        &self,
        stored: &mut String,
        sheet: Option<usize>,
        speller: &mut Speller,
    ) -> Result<()> {
        let shown = self.spelling.show(&decode_escapes(stored));
        let shown = self.to_output.in_object(&shown, sheet);
        *stored = speller.store_like(&shown, &self.to_output.in_object(stored, sheet))?;
        Ok(())
    }
}
