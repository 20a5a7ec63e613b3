//! A workbook's map: each sheet with its cells coloured by formula, and the findings on it. It is one
//! file with no script.

use std::io::{self, Write};

use xldiff_check::{Check, Finding};
use xldiff_formula::{CellRef, Range, column_name};
use xldiff_layout::Captions;
use xldiff_snapshot::{Row, Snapshot};

use crate::chart_page::escaped;
use crate::check::{conclusion, details, level, place};

const MOST_COLUMNS: u32 = 80;
/// Of rows with one pattern of formulas and typed cells, so many are drawn.
const MOST_ALIKE: usize = 30;
const MOST_ROWS: usize = 1000;
const MOST_FINDINGS: usize = 1000;
/// `map.css` has so many colours.
const COLOURS: usize = 12;

pub fn write_map(check: &Check, snapshot: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    let title = format!(
        "Findings in {}",
        escaped(&snapshot.provenance.workbook_filename)
    );
    writeln!(
        out,
        r#"<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{}</style><main><h1>{title}</h1><p>{}</p>"#,
        include_str!("map.css"),
        conclusion(check),
    )?;
    for warning in &check.warnings {
        writeln!(out, "<p>Warning: {}</p>", escaped(warning))?;
    }
    let findings = &check.findings[..check.findings.len().min(MOST_FINDINGS)];
    write_list(findings, snapshot, out)?;
    if let left_out @ 1.. = check.findings.len() - findings.len() {
        writeln!(out, "<p>{left_out} more are listed in the JSON.</p>")?;
    }
    writeln!(
        out,
        "<p>Neighbouring cells of one colour hold one filled formula. Typed numbers are bold, and \
         findings have a frame. Point at a cell to see its formula.</p>"
    )?;
    let captions = Captions::new(snapshot);
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let own = findings
            .iter()
            .filter(|it| it.sheet.as_ref() == Some(&sheet.name));
        let findings = own.filter_map(|it| Some((it.range?, it))).collect();
        SheetMap {
            captions: &captions,
            index,
            findings,
        }
        .write(out)?;
    }
    writeln!(out, "</main></html>")
}

fn anchor(sheet: usize, row: u32) -> String {
    format!("s{sheet}r{row}")
}

fn write_list(findings: &[Finding], snapshot: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<ol>")?;
    for finding in findings {
        let name = escaped(place(finding).as_deref().unwrap_or("contract"));
        let sheet = finding
            .sheet
            .as_ref()
            .and_then(|name| snapshot.sheet_index(name));
        let link = match sheet.zip(finding.range) {
            Some((sheet, range)) => format!(
                r##"<a href="#{}">{name}</a>"##,
                anchor(sheet, range.first.row)
            ),
            None => name,
        };
        let level = level(finding.severity);
        writeln!(
            out,
            r#"<li class="{level}">{link} <b>{level}:</b> {}"#,
            escaped(&finding.message)
        )?;
        details(finding)
            .iter()
            .try_for_each(|line| writeln!(out, "<div>{}</div>", escaped(line)))?;
    }
    writeln!(out, "</ol>")
}

struct SheetMap<'a> {
    captions: &'a Captions<'a>,
    index: usize,
    findings: Vec<(Range, &'a Finding)>,
}

impl SheetMap<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let sheet = &self.captions.snapshot.sheets[self.index];
        let Some(extent) = sheet.cells.extent() else {
            return Ok(());
        };
        let mut columns =
            Vec::from_iter((extent.first.col..=extent.last.col).take(MOST_COLUMNS as usize));
        columns.extend(self.findings.iter().map(|it| it.0.first.col));
        columns.sort_unstable();
        columns.dedup();
        let (name, rows) = (escaped(&sheet.name), self.rows());
        writeln!(out, "<h2>{name}</h2>")?;
        if rows.len() < sheet.cells.row_count()
            || extent.last.col - extent.first.col >= MOST_COLUMNS
        {
            writeln!(
                out,
                "<p>This sheet is large, so some of its rows or columns are not drawn.</p>"
            )?;
        }
        write!(
            out,
            r#"<div class="sheet" tabindex="0" role="region" aria-label="{name}"><table><tr><td>"#
        )?;
        columns
            .iter()
            .try_for_each(|&col| write!(out, "<th>{}", column_name(col)))?;
        for row in rows {
            write!(
                out,
                "\n<tr id=\"{}\"><th>{}",
                anchor(self.index, row),
                row + 1
            )?;
            columns
                .iter()
                .try_for_each(|&col| self.write_cell(CellRef::new(row, col), out))?;
        }
        writeln!(out, "</table></div>")
    }

    fn rows(&self) -> Vec<u32> {
        let is_alike = |a: Row<'_>, b: Row<'_>| {
            a.has_same_places(b)
                && a.cells()
                    .zip(b.cells())
                    .all(|(a, b)| a.formula == b.formula)
        };
        let (mut rows, mut before, mut alike) = (Vec::new(), None, 0);
        for row in self.captions.snapshot.sheets[self.index].cells.rows() {
            alike = if before.replace(row).is_some_and(|it| is_alike(it, row)) {
                alike + 1
            } else {
                0
            };
            if (alike < MOST_ALIKE && rows.len() < MOST_ROWS)
                || self.findings.iter().any(|it| it.0.first.row == row.number)
            {
                rows.push(row.number);
            }
        }
        rows
    }

    fn write_cell(&self, at: CellRef, out: &mut dyn Write) -> io::Result<()> {
        let cells = &self.captions.snapshot.sheets[self.index].cells;
        let Some(cell) = cells.get(at) else {
            return write!(out, "<td>");
        };
        let mut class = match cell.formula {
            Some(id) => format!("f{}", id.index() % COLOURS),
            None if cell.is_filled => "filled".to_owned(),
            None if cell.value.number().is_some() => "typed".to_owned(),
            None => "text".to_owned(),
        };
        let mut title = cell.formula.map_or(at.to_string(), |id| {
            format!("{at} {}", cells.formula(id).text(at))
        });
        if let Some((_, finding)) = self.findings.iter().find(|it| it.0.contains(at)) {
            class = format!("{class} {}", level(finding.severity));
            title = format!("{title}: {}", finding.message);
        }
        let text = self.captions.value(self.index, at).unwrap_or_default();
        write!(
            out,
            r#"<td class="{class}" title="{}">{}"#,
            escaped(&title),
            escaped(&text)
        )
    }
}
