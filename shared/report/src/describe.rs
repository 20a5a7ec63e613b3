//! A workbook's description as Markdown. Each chunk is a section that can stand alone.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, utf8_percent_encode};
use xldiff_describe::{Chunk, ChunkKind, Description, Item, Passage};
use xldiff_snapshot::Visibility;

use crate::check::URI_PATH;
use crate::markdown::{code, escape_markdown};
use crate::wording::counted;

const URI_FRAGMENT: &AsciiSet = &URI_PATH.remove(b'!').remove(b':').remove(b'\'');

pub fn write_description(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    write_opening(description, out)?;
    write_sheets(description, out)?;
    let sections = description.chunks.iter().map(section);
    sections
        .filter(|text| !text.is_empty())
        .try_for_each(|text| write!(out, "\n{text}"))
}

fn write_opening(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}", escape_markdown(&description.workbook))?;
    for text in &description.purpose {
        writeln!(out, "\n> {}", escape_markdown(text))?;
    }
    let sections = [
        ("Main inputs", &description.main_inputs),
        ("Main outputs", &description.main_outputs),
    ];
    for (title, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        writeln!(out, "\n## {title}\n")?;
        for item in *items {
            let without_formula = Item {
                formula: None,
                ..item.clone()
            };
            writeln!(out, "- {}", line(&without_formula, ChunkKind::Inputs))?;
        }
    }
    Ok(())
}

fn write_sheets(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n## Sheets\n")?;
    writeln!(
        out,
        "| Sheet | Range | Values | Formulas | Formula families |\n|---|---|--:|--:|--:|"
    )?;
    for sheet in &description.sheets {
        let state = if sheet.state == Visibility::Visible {
            String::new()
        } else {
            format!(" ({})", sheet.state.name().replace('_', " "))
        };
        let range = sheet
            .range
            .map(|range| range.to_string())
            .unwrap_or_default();
        writeln!(
            out,
            "| {}{state} | {range} | {} | {} | {} |",
            escape_markdown(&sheet.name),
            sheet.values,
            sheet.formulas,
            sheet.formula_families
        )?;
    }
    if !description.flow.is_empty() {
        writeln!(out, "\n## Flow between sheets\n")?;
    }
    for flow in &description.flow {
        writeln!(
            out,
            "- {} → {}: {}",
            escape_markdown(&flow.from),
            escape_markdown(&flow.to),
            counted(flow.formulas as usize, "formula")
        )?;
    }
    if description.unresolved_formulas > 0 {
        let formulas = counted(description.unresolved_formulas, "formula");
        writeln!(
            out,
            "\nUnresolved: {formulas} with INDIRECT, OFFSET or an undefined name. What they read is not known here."
        )?;
    }
    if description.leftover_names > 0 {
        let names = counted(description.leftover_names, "name");
        writeln!(
            out,
            "\nNot listed: {names} that no formula uses, broken or pointing into other workbooks."
        )?;
    }
    Ok(())
}

/// Gives each chunk its text, and what a search index wants to know of that.
pub fn add_passages(description: &mut Description) {
    for chunk in &mut description.chunks {
        let text = section(chunk);
        let file = utf8_percent_encode(&description.workbook, URI_PATH);
        let place = chunk.address.as_ref().or(chunk.sheet.as_ref());
        let fragment = place.map(|place| format!("#{}", utf8_percent_encode(place, URI_FRAGMENT)));
        chunk.passage = Some(Passage {
            token_count: crate::tokens::estimate(&text),
            source_uri: format!("{file}{}", fragment.unwrap_or_default()),
            content_hash: xldiff_snapshot::sha256(text.as_bytes()),
            text,
        });
    }
}

/// Empty for a chunk that has only leftover names.
fn section(chunk: &Chunk) -> String {
    let items = chunk.items.iter().filter(|item| !item.leftover);
    let mut lines = String::from_iter(items.map(|item| format!("- {}\n", line(item, chunk.kind))));
    if lines.is_empty() {
        return lines;
    }
    if chunk.omitted > 0 {
        lines += &format!("- and {} more\n", chunk.omitted);
    }
    let kind = match chunk.kind {
        ChunkKind::Tables => "Tables",
        ChunkKind::Inputs => "Inputs",
        ChunkKind::Outputs => "Outputs",
        ChunkKind::Formulas => "Formula families",
        ChunkKind::Objects => "Names and objects",
    };
    let place = chunk.address.as_deref().or(chunk.sheet.as_deref());
    format!(
        "## {kind} in {}\n\n{lines}",
        place.map_or("the workbook".to_owned(), code)
    )
}

fn line(item: &Item, kind: ChunkKind) -> String {
    let label = item
        .label
        .as_deref()
        .map(|label| format!("{}:", escape_markdown(label)));
    let count = (kind == ChunkKind::Formulas && item.cells > 1)
        .then(|| format!("({})", counted(item.cells as usize, "cell")));
    let parts = [
        item.address.as_deref().map(code),
        label,
        item.value.as_deref().map(escape_markdown),
        item.formula.as_deref().map(code),
        count,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
