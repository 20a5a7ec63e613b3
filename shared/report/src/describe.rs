//! A workbook's description as Markdown. Each chunk is a section that can stand alone.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, utf8_percent_encode};
use xldiff_describe::{Chunk, ChunkKind, Description, Item, Passage};
use xldiff_snapshot::Visibility;

use crate::check::URI_PATH;
use crate::markdown::{code, escape_markdown};
use crate::tokens::estimate;
use crate::wording::counted;

const URI_FRAGMENT: &AsciiSet = &URI_PATH.remove(b'!').remove(b':').remove(b'\'');

pub fn write_description(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    write_opening(description, out)?;
    write_sheets(description, out)?;
    let sections = description.chunks.iter().map(section);
    sections
        .filter(|text| !text.is_empty())
        .try_for_each(|text| write!(out, "\n{text}"))?;
    match description.chunks_left_out {
        Some(count) => writeln!(
            out,
            "\nLeft out for length: {}. Ask for one sheet at a time.",
            counted(count, "section")
        ),
        None => Ok(()),
    }
}

/// Drops chunks until the Markdown takes about so many tokens. The opening always stays, and then
/// outputs and inputs are kept before the formulas that join them.
pub fn fit_description(description: &mut Description, most_tokens: usize) -> io::Result<()> {
    const LAST_LINE_TOKENS: usize = 20;
    let mut opening = Vec::new();
    write_opening(description, &mut opening)
        .and_then(|()| write_sheets(description, &mut opening))?;
    let mut room =
        most_tokens.saturating_sub(estimate(&String::from_utf8_lossy(&opening)) + LAST_LINE_TOKENS);
    let mut is_kept = vec![false; description.chunks.len()];
    use ChunkKind::*;
    for kind in [Outputs, Inputs, Tables, Formulas, Objects] {
        for (chunk, is_kept) in description
            .chunks
            .iter()
            .zip(&mut is_kept)
            .filter(|it| it.0.kind == kind)
        {
            if let Some(left) = room.checked_sub(estimate(&section(chunk)) + 1) {
                (room, *is_kept) = (left, true);
            }
        }
    }
    description.chunks_left_out =
        Some(is_kept.iter().filter(|it| !**it).count()).filter(|&it| it > 0);
    let mut is_kept = is_kept.into_iter();
    description.chunks.retain(|_| is_kept.next() == Some(true));
    Ok(())
}

/// `It works out Share price and Net income from inputs such as WACC, over 8 periods (FY25 to FY32).`
fn what_it_does(description: &Description) -> Option<String> {
    let names = |items: &[Item]| {
        let rows = items
            .iter()
            .filter_map(|it| it.label.as_ref()?.split(" · ").next());
        let names = Vec::from_iter(rows.take(3).map(escape_markdown));
        let (last, others) = names.split_last()?;
        Some(if others.is_empty() {
            last.clone()
        } else {
            format!("{} and {last}", others.join(", "))
        })
    };
    let from = names(&description.main_inputs).map(|it| format!(" from inputs such as {it}"));
    let over = description.timeline.as_ref().map(|it| {
        format!(
            ", over {} ({} to {})",
            counted(it.count, "period"),
            escape_markdown(&it.first),
            escape_markdown(&it.last)
        )
    });
    Some(format!(
        "It works out {}{}{}.",
        names(&description.main_outputs)?,
        from.unwrap_or_default(),
        over.unwrap_or_default()
    ))
}

fn write_opening(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}", escape_markdown(&description.workbook))?;
    for text in &description.purpose {
        writeln!(out, "\n> {}", escape_markdown(text))?;
    }
    what_it_does(description)
        .iter()
        .try_for_each(|sentence| writeln!(out, "\n{sentence}"))?;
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
            token_count: estimate(&text),
            source_uri: format!("{file}{}", fragment.unwrap_or_default()),
            content_hash: xldiff_snapshot::sha256(text.as_bytes()),
            text,
        });
    }
}

/// This is empty for a chunk that has only leftover names.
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
