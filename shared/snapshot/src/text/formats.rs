//! `cell_formats.txt`: `RANGE<TAB>NUMBER FORMAT<TAB>font:…|fill:…`, columns first, then rows, then
//! cells. A facet that is as in the default format is left out.

use std::collections::HashMap;

use indexmap::IndexSet;
use xldiff_formula::{Axis, Range};

use super::file::{Content, File};
use super::lines;
use super::loader::Loader;
use crate::{Format, FormatId, Formats, FormatsBuilder, ParseError, Sheet, Snapshot};

const DEFAULT: &str = "styles/default_format.txt";
const NUMBER_FORMATS: &str = "styles/number_formats.txt";
/// Tall ranges beside many short ones cost their product. No workbook that can be read gets here.
const MAX_STEPS: usize = 100_000_000;

fn path(stem: &str) -> String {
    format!("sheets/{stem}.cell_formats.txt")
}

fn describe(format: &Format, default: &Format) -> String {
    let facets = format.facets().into_iter().zip(default.facets());
    let own: Vec<String> = facets
        .filter(|(own, default)| own != default)
        .map(|((name, words), _)| {
            let look = lines::escaped(&words.join(", "));
            format!("{name}:{}", look.replace('|', "\\|"))
        })
        .collect();
    let number = lines::escaped(&format.number);
    if own.is_empty() {
        number
    } else {
        format!("{number}\t{}", own.join("|"))
    }
}

fn parse_format(text: &str, default: &Format) -> Option<Format> {
    let (number, mut rest) = text.split_once('\t').unwrap_or((text, ""));
    let mut format = Format {
        number: lines::unescape(number).into(),
        ..default.clone()
    };
    while !rest.is_empty() {
        let facet;
        (facet, rest) = lines::split_once(rest, b'|').unwrap_or((rest, ""));
        let (name, look) = facet.split_once(':')?;
        format.set_facet(name, &lines::unescape(look))?;
    }
    Some(format)
}

pub(super) fn file<'a>(stem: &str, snapshot: &'a Snapshot, sheet: &'a Sheet) -> File<'a> {
    let render = move |_, out: &mut String| {
        let formats = &sheet.formats;
        let columns = formats.columns().iter().map(|run| {
            let range = Range::lines(Axis::Column, run.first.into(), run.last.into());
            (range.to_string(), run.format)
        });
        // The spelling of a range tells its layer, even where cells happen to fill whole lines.
        let rows = (formats.row_ranges().into_iter()).map(|(range, id)| {
            (
                format!("{}:{}", range.first.row + 1, range.last.row + 1),
                id,
            )
        });
        let cells = formats
            .cell_ranges()
            .into_iter()
            .map(|(Range { first, last }, id)| {
                (
                    if first == last {
                        first.to_string()
                    } else {
                        format!("{first}:{last}")
                    },
                    id,
                )
            });
        let mut looks = HashMap::new();
        let default = snapshot.format(FormatId::DEFAULT);
        for (range, id) in columns.chain(rows).chain(cells) {
            let look = looks
                .entry(id)
                .or_insert_with(|| describe(snapshot.format(id), default));
            out.extend([&range, "\t", look, "\n"]);
        }
    };
    File::new(path(stem), Content::Pieces(1, Box::new(render)))
}

pub(super) fn write_styles(snapshot: &Snapshot, files: &mut Vec<File<'_>>) {
    let default = describe(snapshot.format(FormatId::DEFAULT), &Format::default());
    files.push(File::text(DEFAULT, default + "\n"));
    let codes = snapshot.number_formats.iter();
    let codes = codes.map(|(id, code)| format!("{id}\t{}\n", lines::escaped(code)));
    files.push(File::text(NUMBER_FORMATS, codes.collect()).recorded_only());
}

/// Reads the formats of a snapshot whose sheets are there.
pub(super) fn parse(loader: &Loader<'_>, snapshot: &mut Snapshot) -> Result<(), ParseError> {
    let mut default = Format::default();
    lines::each(DEFAULT, &loader.optional(DEFAULT)?, |line| {
        parse_format(line, &Format::default()).map(|format| default = format)
    })?;
    lines::each(NUMBER_FORMATS, &loader.optional(NUMBER_FORMATS)?, |line| {
        let (id, code) = line.split_once('\t')?;
        snapshot
            .number_formats
            .push((id.parse().ok()?, lines::unescape(code).into()));
        Some(())
    })?;
    let mut table = IndexSet::from([default]);
    for (index, sheet) in snapshot.sheets.iter_mut().enumerate() {
        let path = path(&super::sheets::stem(index, &sheet.name));
        sheet.formats = parse_sheet(&path, &loader.required(&path)?, &mut table)?;
    }
    snapshot.formats = table.into_iter().collect();
    Ok(())
}

fn parse_sheet(
    path: &str,
    text: &str,
    table: &mut IndexSet<Format>,
) -> Result<Formats, ParseError> {
    let mut builder = FormatsBuilder::default();
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    let mut known = HashMap::new();
    lines::each(path, text, |line| {
        let (place, look) = line.split_once('\t')?;
        let range: Range = place.parse().ok()?;
        if !known.contains_key(look) {
            let (index, _) = table.insert_full(parse_format(look, &table[0])?);
            known.insert(look, FormatId(index as u32));
        }
        if !place.contains(|c: char| c.is_ascii_digit()) {
            builder.columns(range.first.col, range.last.col, known[look]);
        } else if place.starts_with(|c: char| c.is_ascii_digit()) {
            rows.push((range, known[look]));
        } else {
            cells.push((range, known[look]));
        }
        Some(())
    })?;
    if !builder.ranges(rows, cells, MAX_STEPS) {
        return Err(ParseError::damaged(
            path,
            "it is over the limit on formatted ranges",
        ));
    }
    Ok(builder.finish())
}
