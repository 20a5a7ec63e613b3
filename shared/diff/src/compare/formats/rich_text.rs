//! Compares the fonts within cells' text.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::CellRef;
use xldiff_snapshot::{Font, Snapshot, TextRun};

use super::looks::{WordChange, font_change};
use super::rectangles::{Rectangles, format_edit};
use crate::mapping::{Mapper, SheetPair};
use crate::model::{FieldChange, FormatEdit, Place};

const LONGEST_QUOTE: usize = 40;

/// A cell with typed text.
struct Text<'a> {
    text: &'a str,
    cell_font: &'a Font,
    runs: &'a [TextRun],
}

impl<'a> Text<'a> {
    fn at(snapshot: &'a Snapshot, (sheet, at): Place) -> Option<Self> {
        let sheet = &snapshot.sheets[sheet];
        let cell = sheet.cells.get(at).filter(|cell| cell.is_hardcoded())?;
        Some(Self {
            text: cell.value.text()?,
            cell_font: &snapshot.format(sheet.formats.at(at)).font,
            runs: sheet.rich_text.at(at),
        })
    }

    fn font_at(&self, character: u32) -> &'a Font {
        let next = self.runs.partition_point(|run| run.end <= character);
        let run = self.runs.get(next).filter(|run| run.start <= character);
        run.map_or(self.cell_font, |run| &run.font)
    }

    /// Each way in which a run stands out from its cell, and the first run that does so.
    fn accents(&self) -> BTreeMap<WordChange, &'a TextRun> {
        let accent =
            |run: &'a TextRun| Some((font_change([self.cell_font, &run.font], None)?, run));
        self.runs.iter().rev().filter_map(accent).collect()
    }

    /// Names each change after the characters that it concerns.
    fn fields(&self, changes: Vec<((u32, u32), WordChange)>) -> Vec<FieldChange> {
        let characters: Vec<char> = self.text.chars().collect();
        let field = |((start, end), [old, new]): ((u32, u32), WordChange)| {
            let piece = characters
                .get(start as usize..end as usize)
                .unwrap_or_default();
            let mut quote: String = piece.iter().take(LONGEST_QUOTE).collect();
            quote.extend((piece.len() > LONGEST_QUOTE).then_some('…'));
            FieldChange {
                field: format!("font of \"{quote}\""),
                old,
                new,
            }
        };
        changes.into_iter().map(field).collect()
    }
}

/// Compares one text, character by character. What only followed the cell's font is reported with the cell.
fn restyled(old: &Text<'_>, new: &Text<'_>) -> Vec<FieldChange> {
    let runs = old.runs.iter().chain(new.runs);
    let edges = Vec::from_iter(BTreeSet::from_iter(
        runs.flat_map(|run| [run.start, run.end]),
    ));
    let mut changes: Vec<((u32, u32), _)> = Vec::new();
    for span in edges.windows(2) {
        let fonts = [old, new].map(|side| side.font_at(span[0]));
        let change = font_change(fonts, Some([old.cell_font, new.cell_font]));
        match (change, changes.last_mut()) {
            (Some(change), Some(((_, end), before))) if *end == span[0] && *before == change => {
                *end = span[1];
            }
            (Some(change), _) => changes.push(((span[0], span[1]), change)),
            (None, _) => {}
        }
    }
    new.fields(changes)
}

/// Compares a text that was edited too. Runs grow, shrink and go with their words, so only a new kind counts.
fn new_accents(old: Option<&Text<'_>>, new: &Text<'_>) -> Vec<FieldChange> {
    let before = old.map(Text::accents).unwrap_or_default();
    let accents = new
        .accents()
        .into_iter()
        .filter(|(accent, _)| !before.contains_key(accent));
    let mut changes: Vec<_> = accents
        .map(|(accent, run)| ((run.start, run.end), accent))
        .collect();
    changes.sort();
    new.fields(changes)
}

/// One edit for each change of fonts, with all the cells that had it.
pub(crate) fn within_text(mapper: &Mapper<'_>, pair: &SheetPair) -> Vec<FormatEdit> {
    let (sheet, alignment) = (&mapper.new.sheets[pair.new], mapper.alignment);
    let blocks = alignment
        .blocks()
        .iter()
        .filter(|block| block.new_sheet == pair.new);
    let sources = BTreeSet::from_iter(blocks.map(|block| block.old_sheet).chain([pair.old]));
    let were_rich = sources.into_iter().flat_map(|source| {
        let cells = mapper.old.sheets[source].rich_text.iter();
        cells.filter_map(move |(at, _)| alignment.forward((source, at)))
    });
    let were_rich = were_rich
        .filter(|place| place.0 == pair.new)
        .map(|place| place.1);
    let cells: BTreeSet<CellRef> = sheet
        .rich_text
        .iter()
        .map(|(at, _)| at)
        .chain(were_rich)
        .collect();

    let mut by_fields: BTreeMap<Vec<FieldChange>, Vec<CellRef>> = BTreeMap::new();
    for at in cells {
        let Some(new) = Text::at(mapper.new, (pair.new, at)) else {
            continue;
        };
        let old = alignment
            .backward((pair.new, at))
            .and_then(|from| Text::at(mapper.old, from));
        let fields = match &old {
            Some(old) if old.text != new.text => new_accents(Some(old), &new),
            Some(old) if old.runs == new.runs => continue,
            Some(old) => restyled(old, &new),
            None => new_accents(None, &new),
        };
        if !fields.is_empty() {
            by_fields.entry(fields).or_default().push(at);
        }
    }
    by_fields
        .into_iter()
        .map(|(fields, cells)| format_edit(mapper, pair, Rectangles::around(&cells), fields))
        .collect()
}
