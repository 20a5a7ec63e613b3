//! The text form. Each submodule writes one kind of file and parses it back.

mod cells;
mod formats;
mod lines;
mod objects;
mod parse;
mod rich_text;
mod scripts;
mod sheets;
mod table_csv;

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use lines::with_line_feeds;
pub use parse::Source;

use crate::{Calendar, Formatter, Snapshot};
use cells::CellFile;

const CALENDAR: &str = "workbook/calendar.txt";
const CALCULATION_CHAIN: &str = "workbook/calculation_chain.txt";
const METADATA: &str = "workbook/metadata.txt";

/// One file of a snapshot. Large ones are rendered only as they are written.
pub struct File<'a> {
    /// From the snapshot's root, with `/`.
    pub path: String,
    /// False for what is recorded but never a change, such as results and who saved.
    pub is_compared: bool,
    content: Content<'a>,
}

type RenderPiece<'a> = Box<dyn Fn(usize, &mut String) + Send + Sync + 'a>;

enum Content<'a> {
    Whole(Cow<'a, [u8]>),
    /// So many pieces, which can be rendered side by side.
    Pieces(usize, RenderPiece<'a>),
}

impl<'a> File<'a> {
    fn text(path: impl Into<String>, text: String) -> Self {
        Self::new(path, Content::Whole(text.into_bytes().into()))
    }

    fn bytes(path: impl Into<String>, bytes: &'a [u8]) -> Self {
        Self::new(path, Content::Whole(bytes.into()))
    }

    fn new(path: impl Into<String>, content: Content<'a>) -> Self {
        Self {
            path: path.into(),
            is_compared: true,
            content,
        }
    }

    fn recorded_only(self) -> Self {
        Self {
            is_compared: false,
            ..self
        }
    }

    pub fn write_to(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        const BATCH: usize = 4;
        let (count, render) = match &self.content {
            Content::Whole(bytes) => return out.write_all(bytes),
            Content::Pieces(count, render) => (*count, render),
        };
        // One batch is written while the next is rendered.
        let mut ready: [String; BATCH] = Default::default();
        let mut next = ready.clone();
        for start in (0..count + BATCH).step_by(BATCH) {
            let write = || {
                ready
                    .iter()
                    .try_for_each(|text| out.write_all(text.as_bytes()))
            };
            let fill = |(index, text): (usize, &mut String)| {
                text.clear();
                if start + index < count {
                    render(start + index, text);
                }
            };
            rayon::join(write, || next.par_iter_mut().enumerate().for_each(fill)).0?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }

    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match &self.content {
            Content::Whole(bytes) => Cow::Borrowed(bytes),
            Content::Pieces(..) => self.pieces().collect::<String>().into_bytes().into(),
        }
    }

    /// The text a few whole lines at a time, so that a large file is never in memory.
    pub fn pieces(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match &self.content {
            Content::Whole(bytes) => Box::new([String::from_utf8_lossy(bytes).into()].into_iter()),
            Content::Pieces(count, render) => Box::new((0..*count).map(|index| {
                let mut text = String::new();
                render(index, &mut text);
                text
            })),
        }
    }
}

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
        for (index, sheet) in self.sheets.iter().enumerate() {
            let stem = sheets::stem(index, &sheet.name);
            let mut kinds = vec![CellFile::Formulas, CellFile::Hardcoded, CellFile::Results];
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
