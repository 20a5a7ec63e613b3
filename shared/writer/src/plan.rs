//! What is to be written, and what has been so far.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use xldiff_diff::{ObjectEdit, Operation};
use xldiff_package::editing::{Link, Parts};
use xldiff_package::xml::Element;
use xldiff_snapshot::Snapshot;

use crate::WriteStep;
use crate::book::CodeNames;
use crate::error::{Result, WriteError};
use crate::formulas::Speller;
use crate::input::InputPackage;
use crate::strings::FirstStrings;
use crate::styles::StyleSheet;

pub(crate) struct Plan<'a> {
    pub target: InputPackage<'a>,
    pub source: Option<InputPackage<'a>>,
    source_styles: OnceCell<Option<StyleSheet>>,
    /// What the output must read back as.
    pub intended: &'a Snapshot,
    pub steps: &'a [WriteStep],
    /// For each sheet of the output.
    pub tabs: Vec<Tab<'a>>,
    pub code_names: CodeNames,
}

/// A sheet of the output.
#[derive(Default)]
pub(crate) struct Tab<'a> {
    pub index: usize,
    /// Its place in the target, unless it is added.
    pub old: Option<usize>,
    /// For an added sheet, its place in the source.
    pub copied_from: Option<usize>,
    pub steps: Vec<&'a WriteStep>,
}

impl<'a> Tab<'a> {
    /// The sheets of the output, each with the steps on it.
    pub fn all(
        steps: &'a [WriteStep],
        intended: &Snapshot,
        alignment: &xldiff_diff::Alignment,
    ) -> Vec<Self> {
        let tab = |index| Tab {
            index,
            old: alignment.of_new(index).map(|pair| pair.old),
            ..Tab::default()
        };
        let mut tabs: Vec<Tab> = (0..intended.sheets.len()).map(tab).collect();
        for step in steps {
            let Some(index) = step.sheet_in(intended, alignment) else {
                continue;
            };
            tabs[index].steps.push(step);
            if let Some(Operation::AddSheet { sheet, .. }) = &step.original {
                tabs[index].copied_from = sheet.new;
            }
        }
        tabs
    }

    pub fn operations(&self) -> impl Iterator<Item = &'a Operation> {
        self.steps.iter().map(|step| &step.operation)
    }
}

impl<'a> Plan<'a> {
    pub fn new(
        target: InputPackage<'a>,
        source: Option<InputPackage<'a>>,
        intended: &'a Snapshot,
        steps: &'a [WriteStep],
        code_names: CodeNames,
    ) -> Self {
        Self {
            code_names,
            tabs: Tab::all(steps, intended, target.to_output.alignment()),
            source_styles: OnceCell::new(),
            target,
            source,
            intended,
            steps,
        }
    }

    pub fn source(&self) -> Result<&InputPackage<'a>> {
        let missing = || WriteError::Unsound("there is no workbook to copy from".into());
        self.source.as_ref().ok_or_else(missing)
    }

    pub fn source_styles(&self) -> Option<&StyleSheet> {
        let read = || {
            self.source
                .as_ref()
                .and_then(|it| it.styles(&it.parts).ok())
        };
        self.source_styles.get_or_init(read).as_ref()
    }

    /// The edits of objects that belong to no sheet.
    pub fn workbook_edits(
        &self,
    ) -> impl Iterator<Item = (&'a WriteStep, &'a ObjectEdit)> + use<'a> {
        self.steps.iter().filter_map(|step| {
            let edit = step.operation.object_edit()?;
            edit.sheet.is_none().then_some((step, edit))
        })
    }
}

/// The package as it is being changed.
pub(crate) struct Output<'a> {
    pub parts: Parts<'a>,
    pub main: String,
    pub workbook: Element,
    pub styles: StyleSheet,
    pub speller: Speller,
    /// Formulas number the links, and some link now has another number.
    pub renumbers_links: bool,
    /// The new names of the source's parts that several others may share.
    pub copied: BTreeMap<String, String>,
    /// How many parts are being copied, one for the sake of another.
    pub copying: usize,
    pub first_strings: Option<FirstStrings>,
    /// The `cm` of a dynamic array, once one has needed it.
    pub spill_metadata: Option<usize>,
    /// The highest id of a table, once one has needed another.
    pub last_table_id: Option<u32>,
    /// The names of the queries whose output has been copied. Each needs its defined name.
    pub copied_queries: Vec<String>,
}

impl Output<'_> {
    /// Adds a part that `owner` links to. Gives its name and the link's id.
    pub fn add_part(&mut self, owner: &str, new: &NewPart) -> Result<(String, String)> {
        let part = self.parts.add(new.name, new.content_type);
        self.parts.put_xml(&part, &new.root);
        let id = self
            .parts
            .add_link(owner, Link::to_part(&new.link_type, &part))?;
        Ok((part, id))
    }

    /// The part of this kind that `owner` links to, which is added if there is none.
    pub fn ensure_part(&mut self, owner: &str, new: &NewPart) -> Result<String> {
        let kind = new.link_type.rsplit('/').next().unwrap_or_default();
        match self.parts.related(owner, kind)? {
            Some(part) => Ok(part),
            None => Ok(self.add_part(owner, new)?.0),
        }
    }
}

pub(crate) struct NewPart {
    /// Its number is changed if the name is taken.
    pub name: &'static str,
    pub content_type: &'static str,
    pub link_type: String,
    pub root: Element,
}
