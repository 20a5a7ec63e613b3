//! Rewrites a formula as Excel does when cells, sheets or names move or are renamed.

use xldiff_formula::{Area, CellRef, Formula, Function, Prefix, Token, TokenKind, tokenize};
use xldiff_snapshot::{Kind, Object, Snapshot};

use super::layout::Layout;
use crate::mapping::{Alignment, Host, Renames, Target, followed, followed_through};
use crate::model::{Operation, Place};

const DELETED: &str = "#REF!";

/// Turns the formulas of an old snapshot into what they read after some operations.
pub struct Rewriter<'a> {
    old: &'a Snapshot,
    alignment: Alignment,
    sheet_names: Vec<String>,
    renames: Renames,
    /// For each old sheet, this says whether it keeps its name, and its cells their addresses.
    staying: Vec<bool>,
    changes_nothing: bool,
}

impl<'a> Rewriter<'a> {
    pub fn new<'o>(old: &'a Snapshot, operations: impl IntoIterator<Item = &'o Operation>) -> Self {
        let operations: Vec<&Operation> = operations.into_iter().collect();
        Self::with_layout(old, &Layout::new(old, &operations), &operations)
    }

    pub(super) fn with_layout(
        old: &'a Snapshot,
        layout: &Layout<'_>,
        operations: &[&Operation],
    ) -> Self {
        let sheet_names = layout.tabs.iter().map(|tab| tab.name.clone()).collect();
        let mut this = Self::through(old, layout.alignment.clone(), sheet_names);
        for edit in operations
            .iter()
            .filter_map(|operation| operation.object_edit())
        {
            if let (Some(before), Some(after)) = (&edit.old, &edit.new) {
                this.learn(
                    edit.sheet.as_ref().and_then(|sheet| sheet.old),
                    before,
                    after,
                );
            }
        }
        this
    }

    /// For a layout that is known already. `sheet_names` are those of the new tabs.
    pub fn through(old: &'a Snapshot, alignment: Alignment, sheet_names: Vec<String>) -> Self {
        let stays = |(index, sheet): (usize, &xldiff_snapshot::Sheet)| {
            let pair = alignment.of_old(index);
            pair.is_some_and(|pair| pair.is_identity() && sheet_names[pair.new] == sheet.name)
                && alignment.blocks.is_empty()
                && alignment.lists.is_empty()
        };
        let staying = Vec::from_iter(old.sheets.iter().enumerate().map(stays));
        let changes_nothing =
            !staying.contains(&false) && alignment.pairs().is_sorted_by_key(|pair| pair.old);
        Self {
            old,
            alignment,
            sheet_names,
            renames: Renames::default(),
            staying,
            changes_nothing,
        }
    }

    /// Takes note of what formulas must follow when an object of an old sheet, or of the workbook, changes.
    pub fn learn(&mut self, old_sheet: Option<usize>, before: &Object, after: &Object) {
        match (
            before.kind,
            old_sheet.and_then(|sheet| self.alignment.of_old(sheet)),
        ) {
            (Kind::Table, Some(pair)) => self.renames.add_table(before, after, pair),
            (Kind::Name, _) => self.learn_name(&before.name, &after.name),
            (Kind::ExternalLink, _) if before.name != after.name => {
                self.renames.add_link(&before.name, &after.name);
                self.changes_nothing = false;
            }
            _ => {}
        }
        self.changes_nothing &= !(self.renames.affect_words() || self.renames.has_grown_tables());
    }

    /// The same for a defined name or a table of which only the name matters.
    pub fn learn_name(&mut self, before: &str, after: &str) {
        if before != after {
            self.renames.add_name(before, after);
            self.changes_nothing = false;
        }
    }

    /// Where each old cell will be.
    pub fn alignment(&self) -> &Alignment {
        &self.alignment
    }

    /// Whether every formula stays as it is.
    pub fn changes_nothing(&self) -> bool {
        self.changes_nothing
    }

    /// Whether an old sheet keeps its cells where they are, and a formula there is sure to stay as it is.
    pub(super) fn spares(&self, sheet: usize, formula: &Formula, host: CellRef) -> bool {
        let stays = |token: Token<'_>| match token.kind {
            TokenKind::Prefix => {
                matches!(Target::of(self.old, token.text), Target::Sheet(it) if self.staying[it])
            }
            TokenKind::Specifier => false,
            _ => true,
        };
        let renames = self.renames.affect_words() || self.renames.has_grown_tables();
        self.changes_nothing
            || (self.staying[sheet] && !renames && tokenize(&formula.text(host)[1..]).all(stays))
    }

    /// The formula, without its `=`, of an old cell that is now at `to`.
    pub fn in_cell(&self, formula: &str, from: Place, to: Place) -> String {
        self.rewrite(formula, Host::of_cell(&self.alignment, from, to))
    }

    /// The formula, without its `=`, of a name, a rule or a chart on an old sheet or on the workbook.
    pub fn in_object(&self, formula: &str, old_sheet: Option<usize>) -> String {
        let new = old_sheet.and_then(|sheet| Some(self.alignment.of_old(sheet)?.new));
        self.rewrite(formula, Host::of(old_sheet, new))
    }

    fn rewrite(&self, formula: &str, host: Host) -> String {
        let (mut out, mut table) = (String::with_capacity(formula.len()), None);
        let mut tokens = tokenize(formula).peekable();
        while let Some(mut token) = tokens.next() {
            let mut prefix = "";
            if token.kind == TokenKind::Prefix
                && let Some(next) = tokens.next_if(|next| next.kind != TokenKind::Prefix)
            {
                (prefix, token) = (token.text, next);
            }
            match token.kind {
                TokenKind::Area(area) => self.write_area(prefix, area, token.text, host, &mut out),
                _ => {
                    out += &self.prefix(prefix).unwrap_or_else(|| DELETED.to_owned());
                    out += &self.word(token, table);
                }
            }
            table = (token.kind == TokenKind::Name).then_some(token.text);
        }
        out
    }

    /// `table` is the name just before the token.
    fn word(&self, token: Token<'_>, table: Option<&str>) -> String {
        match token.kind {
            // The name `Rate` is not the function RATE.
            TokenKind::Function if Function::named(token.text).is_some() => token.text.to_owned(),
            TokenKind::Name | TokenKind::Function => self
                .renames
                .new_name(token.text)
                .unwrap_or(token.text)
                .to_owned(),
            TokenKind::Specifier => self.renames.specifier(table, token.text),
            _ => token.text.to_owned(),
        }
    }

    /// `None` if its sheets were all deleted.
    fn prefix(&self, text: &str) -> Option<String> {
        if text.is_empty() {
            return Some(String::new());
        }
        let (before, target) = (Prefix::parse(text), Target::of(self.old, text));
        let mut after = before.clone();
        if let Target::Elsewhere(_) = target {
            // Before a name, a workbook stands as a sheet does.
            let book = after.book.as_mut().unwrap_or(&mut after.sheet);
            *book = self.renames.new_link(book).unwrap_or(book).to_owned();
        } else {
            let ends = self
                .alignment
                .sheet_spans(target.sheets())
                .into_iter()
                .next()?;
            after.sheet = self.sheet_names[*ends.start()].clone();
            after.last_sheet =
                (ends.start() != ends.end()).then(|| self.sheet_names[*ends.end()].clone());
        }
        Some(if after == before {
            text.to_owned()
        } else {
            after.to_string()
        })
    }

    fn write_area(&self, prefix: &str, area: Area, text: &str, host: Host, out: &mut String) {
        let target = match host.old_sheet {
            Some(sheet) if prefix.is_empty() => Target::Sheet(sheet),
            _ => Target::of(self.old, prefix),
        };
        let spelled_prefix = self.prefix(prefix);
        let Target::Sheet(sheet) = target else {
            *out += spelled_prefix.as_deref().unwrap_or(DELETED);
            return match followed_through(&self.alignment, target.sheets(), area.range()) {
                range if range == area.range() => *out += text,
                range => area.with_range(range).write(out),
            };
        };
        let sorted_by = if prefix.is_empty() {
            host.sorted_by
        } else {
            CellRef::default()
        };
        let Some((new_sheet, now)) =
            followed(&self.alignment, &self.renames, (sheet, area), sorted_by)
        else {
            return match spelled_prefix {
                Some(prefix) => out.extend([&prefix, DELETED]),
                None => out.extend([DELETED, text]),
            };
        };
        let stays_on_sheet = self
            .alignment
            .of_old(sheet)
            .is_some_and(|pair| pair.new == new_sheet);
        match spelled_prefix.filter(|_| stays_on_sheet && !prefix.is_empty()) {
            Some(prefix) => *out += &prefix,
            None if Some(new_sheet) == host.new_sheet => {}
            None => *out += &Prefix::sheet(&self.sheet_names[new_sheet]).to_string(),
        }
        match now.range() == area.range() {
            true => *out += text,
            false => now.write(out),
        }
    }
}
