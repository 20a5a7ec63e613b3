//! Lists the files of a snapshot.

use std::sync::Arc;

use super::cells::CellFile;
use super::file::File;
use super::{formats, lines, linked, objects, rich_text, scripts, sheets};
use crate::{Calendar, Formatter, Snapshot};

pub(super) const CALENDAR: &str = "workbook/calendar.txt";
pub(super) const CALCULATION_CHAIN: &str = "workbook/calculation_chain.txt";
pub(super) const METADATA: &str = "workbook/metadata.txt";

impl Snapshot {
    /// What the names of a sheet's files start with: `01.Inputs`.
    pub fn sheet_stem(&self, index: usize) -> String {
        sheets::stem(index, &self.sheets[index].name)
    }

    /// Every file but the manifest, in the order of their paths.
    pub fn files(&self) -> Vec<File<'_>> {
        let year = match self.calendar {
            Calendar::From1900 => "1900\n",
            Calendar::From1904 => "1904\n",
        };
        let log = self
            .warnings
            .iter()
            .map(|warning| format!("warning: {}\n", lines::escaped(warning)));
        let mut files = vec![
            File::bytes(CALENDAR, year.as_bytes()),
            File::bytes(CALCULATION_CHAIN, self.calculation_chain.as_bytes()).recorded_only(),
            File::text(METADATA, objects::field_lines(&self.metadata)).recorded_only(),
            File::text("logs/extraction.log", log.collect()).recorded_only(),
        ];
        if let Some(original) = &self.original {
            files.push(File::bytes(self.provenance.original_path(), original).recorded_only());
        }
        let formatter = self
            .provenance
            .include_evaluated
            .then(|| Arc::new(Formatter::new(self)));
        let has_formulas = self.has_formulas();
        files.extend(
            self.linked
                .iter()
                .enumerate()
                .map(|(index, book)| linked::file(index, book)),
        );
        for (index, sheet) in self.sheets.iter().enumerate() {
            let stem = sheets::stem(index, &sheet.name);
            let mut kinds = vec![CellFile::Formulas, CellFile::Hardcoded, CellFile::Results];
            kinds.extend(
                (has_formulas && sheet.cells.has_more_digits()).then_some(CellFile::Digits),
            );
            kinds.extend(formatter.clone().map(CellFile::Evaluated));
            files.extend(
                kinds
                    .into_iter()
                    .map(|kind| kind.file(&stem, sheet, self.calendar)),
            );
            files.push(formats::file(&stem, self, sheet));
            files.extend(rich_text::file(&stem, &sheet.rich_text));
        }
        sheets::write(self, &mut files);
        formats::write_styles(self, &mut files);
        objects::write(self, &mut files);
        scripts::write(self, &mut files);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }
}
