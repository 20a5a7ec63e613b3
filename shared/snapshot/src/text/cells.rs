//! Cell files: `ADDRESS<TAB>CONTENT[<TAB>NOTE]`, in row-major order.

use std::fmt::Write;
use std::sync::Arc;

use xldiff_formula::{CellRef, ERRORS, Formula};

use super::file::{Content, File};
use super::lines;
use super::loader::Loader;
use crate::{Calendar, Cell, Cells, CellsBuilder, Fill, FillKind, Formatter, Number, ParseError};
use crate::{Sheet, TextId, Value};

/// About how many cells are rendered at a time.
const PIECE: usize = 16_384;

pub(super) enum CellFile {
    Formulas,
    Hardcoded,
    Results,
    /// The typed numbers that have more than the 15 digits of `Hardcoded`.
    Digits,
    Evaluated(Arc<Formatter>),
}

impl CellFile {
    fn path(&self, stem: &str) -> String {
        match self {
            CellFile::Formulas => format!("sheets/{stem}.formulas.txt"),
            CellFile::Hardcoded => format!("sheets/{stem}.values_hardcoded.txt"),
            CellFile::Evaluated(_) => format!("sheets/{stem}.values_evaluated.txt"),
            CellFile::Results => format!("results/{stem}.txt"),
            CellFile::Digits => format!("results/digits/{stem}.txt"),
        }
    }

    pub fn file<'a>(self, stem: &str, sheet: &'a Sheet, calendar: Calendar) -> File<'a> {
        let (path, is_compared) = (
            self.path(stem),
            !matches!(self, CellFile::Results | CellFile::Digits),
        );
        let cells = &sheet.cells;
        let needs_formulas = matches!(self, CellFile::Formulas | CellFile::Results);
        let rows = if needs_formulas && cells.formulas().is_empty() {
            0
        } else {
            cells.row_count()
        };
        let step = (PIECE * rows / cells.len().max(1)).max(1);
        let render = move |piece: usize, out: &mut String| {
            for index in piece * step..rows.min((piece + 1) * step) {
                let row = cells.nth_row(index);
                row.cells()
                    .for_each(|cell| self.line(&cell, sheet, calendar, out));
            }
        };
        let content = Content::Pieces(rows.div_ceil(step), Box::new(render));
        File {
            path,
            is_compared,
            content,
        }
    }

    #[inline]
    fn line(&self, cell: &Cell<'_>, sheet: &Sheet, calendar: Calendar, out: &mut String) {
        let wanted = match self {
            CellFile::Formulas => cell.formula.is_some(),
            CellFile::Hardcoded => cell.is_hardcoded(),
            CellFile::Results => !cell.is_hardcoded() && cell.value != Value::Empty,
            CellFile::Digits => sheet.cells.all_digits(cell.at).is_some(),
            CellFile::Evaluated(_) => cell.value != Value::Empty,
        };
        if !wanted {
            return;
        }
        cell.at.write(out);
        out.push('\t');
        match self {
            CellFile::Formulas => write_formula(cell, &sheet.cells, out),
            CellFile::Hardcoded | CellFile::Results => write_value(cell.value, calendar, out),
            CellFile::Digits => {
                let _ = write!(
                    out,
                    "{:?}",
                    sheet.cells.all_digits(cell.at).unwrap_or_default()
                );
            }
            CellFile::Evaluated(formatter) => {
                lines::escape(
                    &formatter.display(cell.value, sheet.formats.at(cell.at)),
                    out,
                );
                out.push_str(if cell.is_hardcoded() { "" } else { "\tcached" });
            }
        }
        out.push('\n');
    }
}

#[inline]
fn write_formula(cell: &Cell<'_>, cells: &Cells, out: &mut String) {
    let Some(formula) = cell.formula.map(|id| cells.formula(id)) else {
        return;
    };
    out.push('=');
    let start = out.len();
    formula.write(cell.at, out);
    if memchr::memchr3(b'\\', b'\t', b'\n', formula.without_areas().as_bytes()).is_some() {
        let text = out.split_off(start);
        lines::escape(&text, out);
    }
    if let Some(fill) = cells.fill_from(cell.at) {
        out.extend(["\t", fill.kind.name(), " ", &fill.range.to_string()]);
    }
}

#[inline]
pub(super) fn write_value(value: Value<&str>, calendar: Calendar, out: &mut String) {
    match value {
        Value::Text(text) => {
            lines::escape(text, out);
            if text.is_empty() || unnoted(text) != value || looks_dated(text) {
                out.push_str("\ttext");
            }
        }
        Value::Error(text) if !ERRORS.contains(&text) => {
            lines::escape(text, out);
            out.push_str("\terror");
        }
        Value::Date { serial, format_id } | Value::Time { serial, format_id } => {
            value.write(calendar, out);
            out.push_str("\tdate serial=");
            serial.write(out);
            out.extend([" numfmt=", itoa::Buffer::new().format(format_id)]);
        }
        _ => value.write(calendar, out),
    }
}

/// What content with no note means.
#[inline]
fn unnoted(content: &str) -> Value<&str> {
    match content {
        "TRUE" => Value::Boolean(true),
        "FALSE" => Value::Boolean(false),
        _ if content.starts_with('#') && ERRORS.contains(&content) => Value::Error(content),
        _ => Number::parse(content.as_bytes()).map_or(Value::Text(content), Value::Number),
    }
}

#[inline]
fn looks_dated(text: &str) -> bool {
    ["0000-00-00", "00:00:00", "0000-00-00T00:00:00"]
        .iter()
        .any(|shape| {
            let fits =
                |(byte, shape): (u8, u8)| byte == shape || shape == b'0' && byte.is_ascii_digit();
            text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
        })
}

pub(super) fn columns(line: &str) -> Option<(CellRef, &str, &str)> {
    let (address, rest) = line.split_once('\t')?;
    let (content, note) = rest.split_once('\t').unwrap_or((rest, ""));
    Some((CellRef::parse(address.as_bytes())?, content, note))
}

pub(super) fn parse_value(
    content: &str,
    note: &str,
    builder: &mut CellsBuilder,
) -> Option<Value<TextId>> {
    let content = lines::unescape(content);
    let value = match note {
        "" => unnoted(&content),
        "text" => Value::Text(&*content),
        "error" => Value::Error(&*content),
        _ => {
            let (serial, id) = note.strip_prefix("date serial=")?.split_once(" numfmt=")?;
            let (serial, format_id) = (Number::parse(serial.as_bytes())?, id.parse().ok()?);
            match content.as_bytes().get(2) {
                Some(b':') => Value::Time { serial, format_id },
                _ => Value::Date { serial, format_id },
            }
        }
    };
    Some(value.map(|text| builder.text(text)))
}

pub(super) fn parse(loader: &Loader<'_>, stem: &str) -> Result<Cells, ParseError> {
    let mut builder = CellsBuilder::default();
    let mut all = Vec::new();
    let path = CellFile::Formulas.path(stem);
    lines::each(&path, &loader.required(&path)?, |line| {
        let (at, content, note) = columns(line)?;
        let formula = Formula::parse(lines::unescape(content).strip_prefix('=')?, at);
        all.push((at, Value::Empty, Some(builder.formula(formula))));
        if !note.is_empty() {
            let (name, range) = note.split_once(' ')?;
            let kinds = [FillKind::Array, FillKind::Spill, FillKind::DataTable];
            let kind = kinds.into_iter().find(|kind| kind.name() == name)?;
            builder.fill(Fill {
                kind,
                range: range.parse().ok()?,
            });
        }
        Some(())
    })?;
    let (results, typed) = (CellFile::Results.path(stem), CellFile::Hardcoded.path(stem));
    for (text, path) in [
        (loader.optional(&results)?, results),
        (loader.required(&typed)?, typed),
    ] {
        lines::each(&path, &text, |line| {
            let (at, content, note) = columns(line)?;
            all.push((at, parse_value(content, note, &mut builder)?, None));
            Some(())
        })?;
    }
    // Three sorted runs, which a stable sort merges with each formula before its result.
    all.sort_by_key(|&(at, ..)| at);
    for same in all.chunk_by(|a, b| a.0 == b.0) {
        builder.push(same[0].0, same[same.len() - 1].1, same[0].2);
    }
    let mut cells = builder.finish();
    let path = CellFile::Digits.path(stem);
    lines::each(&path, &loader.optional(&path)?, |line| {
        let (at, content, _) = columns(line)?;
        content
            .parse()
            .ok()
            .map(|exact| cells.keep_digits(at, exact))
    })?;
    Ok(cells)
}
