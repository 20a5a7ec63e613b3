//! `rich_text.txt`: `ADDRESS<TAB>1-5: FONT<TAB>9-12: FONT`, with characters counted from 1.

use super::file::{Content, File};
use super::lines;
use super::loader::Loader;
use crate::{Facet, Font, ParseError, RichText, TextRun, TextRuns};

fn path(stem: &str) -> String {
    format!("sheets/{stem}.rich_text.txt")
}

pub(super) fn file<'a>(stem: &str, cells: &'a RichText) -> Option<File<'a>> {
    let render = move |_, out: &mut String| {
        for (at, runs) in cells.iter() {
            out.push_str(&at.to_string());
            for run in runs {
                out.push_str(&format!("\t{}-{}: ", run.start + 1, run.end));
                lines::escape(&run.font.text(), out);
            }
            out.push('\n');
        }
    };
    (!cells.is_empty()).then(|| File::new(path(stem), Content::Pieces(1, Box::new(render))))
}

fn parse_run(text: &str) -> Option<TextRun> {
    let (span, font) = text.split_once(": ")?;
    let (first, last) = span.split_once('-')?;
    let run = TextRun {
        start: first.parse::<u32>().ok()?.checked_sub(1)?,
        end: last.parse().ok()?,
        font: Font::parse(&lines::unescape(font)).into(),
    };
    (run.start < run.end).then_some(run)
}

pub(super) fn parse(loader: &Loader<'_>, stem: &str) -> Result<RichText, ParseError> {
    let (path, mut cells) = (path(stem), Vec::new());
    lines::each(&path, &loader.optional(&path)?, |line| {
        let mut columns = line.split('\t');
        let at = xldiff_formula::CellRef::parse(columns.next()?.as_bytes())?;
        let runs: TextRuns = columns.map(parse_run).collect::<Option<_>>()?;
        let is_in_order = runs.is_sorted_by(|run, next| run.end <= next.start);
        is_in_order.then(|| cells.push((at, runs)))
    })?;
    Ok(RichText::new(cells))
}
