//! A workbook's description as Markdown. Each chunk is a section that can stand alone.

use std::io::{self, Write};

use xldiff_insight::{ChunkKind, Description, Item};
use xldiff_snapshot::Visibility;

use crate::markdown::{code, escape_markdown};
use crate::wording::counted;

pub fn write_description(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    write_opening(description, out)?;
    write_sheets(description, out)?;
    write_chunks(description, out)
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

fn write_chunks(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    for chunk in &description.chunks {
        let items: Vec<&Item> = chunk.items.iter().filter(|item| !item.leftover).collect();
        if items.is_empty() {
            continue;
        }
        let kind = match chunk.kind {
            ChunkKind::Tables => "Tables",
            ChunkKind::Inputs => "Inputs",
            ChunkKind::Outputs => "Outputs",
            ChunkKind::Formulas => "Formula families",
            ChunkKind::Objects => "Names and objects",
        };
        let place = chunk
            .address
            .as_deref()
            .or(chunk.sheet.as_deref())
            .map_or("the workbook".to_owned(), code);
        writeln!(out, "\n## {kind} in {place}\n")?;
        items
            .iter()
            .try_for_each(|item| writeln!(out, "- {}", line(item, chunk.kind)))?;
        if chunk.omitted > 0 {
            writeln!(out, "- and {} more", chunk.omitted)?;
        }
    }
    Ok(())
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
