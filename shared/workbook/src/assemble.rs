//! Reads a package's parts in the order that they depend on one another, and puts a snapshot together.

use std::collections::BTreeSet;

use rayon::prelude::*;
use xldiff_formula::Spelling;
use xldiff_package::ReadError;
use xldiff_package::xml::Element;
use xldiff_package::{Package, Relationships};
use xldiff_snapshot::{Kind, Object, Provenance, Sheet, Snapshot};

use crate::cells::{self, Context, RawStrings};
use crate::limits::{SHEETS, STYLES};
use crate::macros::Macros;
use crate::parts::{Book, Found, calculation, warn_of_secrets, workbook};
use crate::source::{PartReader, is_binary};
use crate::styles::Styles;
use crate::xlsb;

/// `macros` stand in for the package's own.
pub fn snapshot(package: &[u8], macros: Option<Macros>) -> Result<Snapshot, ReadError> {
    let mut source = PartReader::new(Package::new(package)?);
    let mut found = Found::default();
    let main = Main::read(&mut source, &mut found)?;
    let chain = main.links.target("calcChain");
    let (snapshot, chain) = rayon::join(
        || main.snapshot(&source, macros, found),
        || {
            chain.map(|part| {
                (
                    part,
                    calculation::chain(&source, part, main.root.list("sheets")),
                )
            })
        },
    );
    let mut snapshot = snapshot?;
    match chain {
        Some((_, Ok(chain))) => snapshot.calculation_chain = chain,
        // Programs that cannot keep the chain up drop its part, and often leave the link to it.
        Some((part, Err(error))) if source.package.part(part).is_some() => {
            snapshot.warnings.push(format!("{part}: {error}"));
        }
        _ => {}
    }
    snapshot.put_in_order();
    warn_of_secrets(&mut snapshot);
    snapshot.warnings.dedup();
    Ok(snapshot)
}

/// The workbook part.
pub struct Main {
    pub root: Element,
    pub links: Relationships,
}

/// What the sheets share.
struct Shared<'a> {
    book: &'a Book<'a>,
    context: Context<'a>,
    newer_dxfs: &'a [Element],
}

impl Main {
    pub fn read(source: &mut PartReader, found: &mut Found) -> Result<Self, ReadError> {
        let part = source
            .package
            .main_part()?
            .ok_or_else(|| ReadError::damaged("the part xl/workbook.xml is missing"))?;
        let links = source.links(&part)?;
        let root = if is_binary(&part) {
            let (tree, scope) = source
                .read(&part)
                .and_then(|content| xlsb::workbook(&content, source, &links))
                .map_err(|it| it.at(&part))?;
            source.charge_tree(&tree.root)?;
            source.scope = scope;
            found.warnings.extend(
                tree.problems
                    .iter()
                    .map(|problem| format!("{part}: {problem}")),
            );
            tree.root
        } else {
            source
                .parse(&source.read(&part)?)
                .map_err(|error| error.at(&part))?
        };
        if root.name != "workbook" {
            return Err(ReadError::NotAWorkbook(
                "it is an Office document of another kind".into(),
            ));
        }
        match root.list("sheets").len() {
            0 => return Err(ReadError::damaged("it lists no sheets").at(&part)),
            count => SHEETS.check(count as u64)?,
        }
        Ok(Self { root, links })
    }

    fn snapshot(
        &self,
        source: &PartReader,
        macros: Option<Macros>,
        mut found: Found,
    ) -> Result<Snapshot, ReadError> {
        let mut snapshot = Snapshot::new(Provenance::default());
        snapshot.calendar = workbook::calendar(&self.root);
        let (strings, book) =
            rayon::join(|| self.strings(source), || self.book(source, &mut found));
        let (strings, (book, style_sheet)) = (strings?, book?);
        let strings = strings.finish(&book.styles);
        let shared = Shared {
            book: &book,
            context: Context {
                strings: &strings,
                styles: &book.styles,
                rich_values: &book.rich_values,
                spelling: &book.spelling,
                calendar: snapshot.calendar,
            },
            newer_dxfs: style_sheet.list(xlsb::NEWER_DXFS),
        };
        let names = workbook::names_by_scope(&self.root);
        let names = |scope| names.get(&scope).map_or(&[][..], Vec::as_slice);
        let sheets = self
            .root
            .list("sheets")
            .par_iter()
            .with_max_len(1)
            .enumerate();
        let sheets =
            sheets.map(|(index, entry)| self.sheet(index, entry, names(Some(index)), &shared));
        let mut addin_functions = BTreeSet::new();
        // Collected first, so that the error given is the first sheet's whichever thread met its own.
        for sheet in sheets.collect::<Vec<_>>() {
            let (sheet, warnings, functions) = sheet?;
            addin_functions.extend(functions);
            snapshot.sheets.push(sheet);
            found.warnings.extend(warnings);
        }

        let package_links = source.links("")?;
        book.read(&mut found, |reader| {
            reader.names(names(None));
            reader.workbook_settings(&self.root);
            reader.web_addins();
            reader.data_model(&self.links);
            reader.addin_functions(addin_functions);
            snapshot.metadata = reader.properties(&package_links);
            snapshot.scripts = reader.queries(&self.links);
            let own = self.links.target("vbaProject").filter(|_| macros.is_none());
            let own = own.and_then(|part| reader.attempt(part, |source| source.read(part)));
            if let Some(macros) = macros.or(own.map(Macros::Vba)) {
                snapshot.scripts.extend(reader.macros(&macros));
                if let Macros::Vba(project) = macros {
                    snapshot.vba_project = Some(project);
                }
            }
            reader.leftovers();
        })?;
        snapshot.formats = book.styles.formats;
        snapshot.number_formats = book.styles.number_formats;
        snapshot.objects = [found.objects, book.styles.objects].concat();
        snapshot.warnings = found.warnings;
        snapshot.linked = found.linked;
        Ok(snapshot)
    }

    fn strings(&self, source: &PartReader) -> Result<RawStrings, ReadError> {
        let named = self.links.target("sharedStrings").into_iter();
        let mut parts = named
            .chain(["xl/sharedStrings.xml"])
            .filter_map(|it| source.package.part(it));
        let Some(part) = parts.find(|part| part.size > 0) else {
            return Ok(RawStrings::default());
        };
        let content = source.open(&part.name)?;
        let strings = if is_binary(&part.name) {
            xlsb::strings(content)
        } else {
            cells::read_strings(content)
        };
        strings.map_err(|error| error.at(&part.name))
    }

    /// Also gives the tree of the styles part.
    fn book<'a>(
        &self,
        source: &'a PartReader<'a>,
        found: &mut Found,
    ) -> Result<(Book<'a>, Element), ReadError> {
        let (mut book, links) = (Book::new(source), &self.links);
        let (styles, theme, files, connections, people) = book.read(found, |reader| {
            (
                reader.trees(links, "styles").pop(),
                reader.trees(links, "theme").pop(),
                reader.external_links(&self.root, links),
                reader.connections(links),
                reader.people(links),
            )
        })?;
        let names = self.root.list("definedNames").iter();
        // An xlsb also lists the VBA functions that formulas call, as names with no formula.
        let names = names.filter_map(|name| name.attr("name").filter(|_| !name.text.is_empty()));
        for list in styles.iter().flat_map(|styles| &styles.children) {
            STYLES.check(list.children.len() as u64)?;
        }
        book.styles = Styles::read(styles.as_ref(), theme.as_ref());
        book.spelling = Spelling::new(files, names);
        (book.connections, book.people) = (connections, people);
        book.caches = book.read(found, |reader| reader.pivot_caches(links))?;
        book.rich_values = book.read(found, |reader| reader.rich_values(links))?;
        Ok((book, styles.unwrap_or_default()))
    }

    /// Also gives its warnings, and the functions of add-ins that it calls.
    fn sheet(
        &self,
        index: usize,
        entry: &Element,
        names: &[&Element],
        shared: &Shared,
    ) -> Result<(Sheet, Vec<String>, BTreeSet<String>), ReadError> {
        let link = entry.attr("r:id").and_then(|id| self.links.by_id(id));
        let mut sheet = workbook::listed_sheet(entry, link);
        let place = format!("sheet {}", sheet.name);
        let (book, mut found) = (shared.book, Found::default());
        let mut functions = BTreeSet::new();
        // A module sheet of Excel 5 stays in the list, with no part.
        if link.is_none() && entry.attr("r:id").is_some_and(|id| !id.is_empty()) {
            return Err(ReadError::damaged("the sheet's part is missing").at(place));
        }
        if let Some(part) = link.map(|link| link.target.as_str()) {
            let read = book
                .source
                .open(part)
                .and_then(|content| match is_binary(part) {
                    true => xlsb::sheet(
                        content,
                        shared.context,
                        &book.source.scope,
                        index,
                        shared.newer_dxfs,
                    ),
                    false => cells::read_sheet(content, shared.context),
                });
            let (content, root) =
                read.map_err(|error| error.at(format_args!("{place}, {part}")))?;
            book.source
                .charge_tree(&root)
                .map_err(|error| error.at(&place))?;
            (sheet.cells, sheet.formats) = (content.cells, content.formats);
            (sheet.rich_text, functions) = (content.rich_text, content.addin_functions);
            (sheet.rows, sheet.columns) = (content.rows, content.columns);
            found
                .warnings
                .extend(content.warnings.iter().map(|it| format!("{place}: {it}")));
            book.read(&mut found, |reader| {
                for (at, fields) in content.rich_values {
                    let place = Object::at(Kind::RichValue, vec![at.into()]);
                    reader.add(Object {
                        fields: (*fields).clone(),
                        ..place
                    });
                }
                reader.sheet(part, &root, names, &mut sheet)
            })?;
        }
        book.read(&mut found, |reader| reader.names(names))?;
        sheet.objects = found.objects;
        Ok((sheet, found.warnings, functions))
    }
}
