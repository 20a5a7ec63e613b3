//! Copying a sheet. The writer takes it from the workbook itself, as a merge takes one from the other side.

use std::borrow::Cow;
use std::sync::Arc;

use xldiff_diff::{Action, CellEdit, Content, ObjectEdit, Operation, Rewriter, SheetRef};
use xldiff_formula::is_same_name;
use xldiff_snapshot::{Cell, Kind, Object};
use xldiff_writer::{SourceWorkbook, WriteStep, calculated, refusal};

use crate::Outcome;
use crate::editor::Editor;

impl Editor<'_> {
    /// As in Excel, what read the sheet's own cells, tables and names reads those of the copy.
    pub fn copy_sheet(&mut self, index: usize, name: &str) -> Outcome {
        let (book, copy) = (&*self.book, self.new_sheet(name)?);
        let sheet = &book.sheets[index];
        let has_query =
            |it: &&Object| it.kind == Kind::QueryRange || it.fields.get("connection").is_some();
        if let Some(object) = sheet.objects.iter().find(has_query) {
            return Err(format!(
                "{} is filled by a query or a connection, so copy this sheet in Excel",
                object.name
            ));
        }
        let original = Arc::new(SheetRef {
            name: sheet.name.clone(),
            old: None,
            ..*self.sheet_ref(index)
        });
        let renaming = Operation::RenameSheet {
            sheet: Arc::new(SheetRef {
                name: name.to_owned(),
                ..*self.sheet_ref(index)
            }),
            old_name: sheet.name.clone(),
        };
        let mut to_copy = Rewriter::new(book, [&renaming]);
        let tables = self.names_for_tables(index);
        tables
            .iter()
            .for_each(|(old, new)| to_copy.learn_name(old, new));

        let step = |operation, original| WriteStep {
            operation,
            original: Some(original),
        };
        let mut steps = vec![step(
            self.adding(copy.clone(), sheet),
            self.adding(original.clone(), sheet),
        )];
        for cell in sheet.cells.iter() {
            let setting = |sheet: &Arc<SheetRef>, new| {
                Operation::SetCell(CellEdit {
                    sheet: sheet.clone(),
                    from: None,
                    to: Some(cell.at),
                    old: None,
                    new: Some(new),
                })
            };
            if let Some(content) = Content::at(book, (index, cell.at)) {
                let copied = self
                    .formula_in_copy(index, &cell, &to_copy)
                    .unwrap_or_else(|| content.clone());
                steps.push(step(setting(&copy, copied), setting(&original, content)));
            }
        }
        for object in &sheet.objects {
            let mut copied = to_copy
                .carried(object, Some(index))
                .unwrap_or_else(|| object.clone());
            if let Some((_, name)) = tables
                .iter()
                .find(|it| object.kind == Kind::Table && it.0 == object.name)
            {
                copied.name.clone_from(name);
            }
            steps.push(step(
                placing(&copy, copied),
                placing(&original, object.clone()),
            ));
        }
        let is_shadowed = |name: &Object| {
            sheet
                .objects_of(Kind::Name)
                .any(|it| is_same_name(&it.name, &name.name))
        };
        for name in book
            .objects
            .iter()
            .filter(|it| it.kind == Kind::Name && !is_shadowed(it))
        {
            let own = to_copy.carried(name, None).filter(|it| it != name);
            steps.extend(own.map(|it| placing(&copy, it).into()));
        }

        let source = SourceWorkbook {
            snapshot: book,
            to_output: &to_copy,
        };
        let mut copied = steps.iter().filter(|it| it.original.is_some());
        if let Some(why) = copied.find_map(|step| refusal(step, book, Some(&source))) {
            return Err(why);
        }
        let written = xldiff_writer::write(book, &steps, Some(&source), &calculated);
        if book.vba_project.is_some() {
            self.warnings.push(format!(
                "{name} has none of the macros of the sheet that it copies"
            ));
        }
        self.book = Cow::Owned(written.map_err(|why| why.to_string())?.snapshot);
        Ok(())
    }

    fn formula_in_copy(
        &self,
        sheet: usize,
        cell: &Cell<'_>,
        to_copy: &Rewriter<'_>,
    ) -> Option<Content> {
        let (cells, place) = (&self.book.sheets[sheet].cells, (sheet, cell.at));
        let before = cells.formula(cell.formula?).text(cell.at);
        let text = to_copy.in_cell(&before[1..], place, place);
        Some(Content::of_formula(&text, cells.fill_from(cell.at)))
    }

    /// The copy of the table `Sales` is `Sales_2`, or has the next number that is free.
    fn names_for_tables(&self, sheet: usize) -> Vec<(String, String)> {
        let named = self.named();
        let is_free = |name: &String| !named.iter().any(|it| is_same_name(&it.name, name));
        let tables = self.book.sheets[sheet].objects_of(Kind::Table);
        let with_new_name = |table: &Object| {
            let mut names = (2..).map(|number| format!("{}_{number}", table.name));
            Some((table.name.clone(), names.find(is_free)?))
        };
        tables.filter_map(with_new_name).collect()
    }
}

fn placing(sheet: &Arc<SheetRef>, object: Object) -> Operation {
    Operation::ReplaceObject(Box::new(ObjectEdit {
        sheet: Some(sheet.clone()),
        old: None,
        action: Action::Added,
        ranges: object.ranges.clone(),
        new: Some(object),
        fields: Vec::new(),
    }))
}
