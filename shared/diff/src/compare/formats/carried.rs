//! Formats under a block that was moved, or a list that was sorted. Cutting and sorting take formats
//! along, and retyping or a script leaves them, so the cells vote on which happened.

use std::collections::BTreeMap;

use foldhash::HashMap;
use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Format, FormatId};

use super::looks::differences;
use super::rectangles::{Rectangles, format_edit};
use crate::mapping::{Block, Mapper, SheetPair, carried};
use crate::model::{FieldChange, FormatEdit, FormatOrigin, Place};

/// Of a larger rectangle, only the cells with content are looked at.
const MAX_CELLS: u64 = 100_000;

/// An old cell, and where its content is now.
type MovedCell = (Place, Place);

struct Looks<'a> {
    mapper: &'a Mapper<'a>,
    known: HashMap<(FormatId, FormatId), Vec<FieldChange>>,
}

impl Looks<'_> {
    /// What differs between an old cell, or else the default, and a new cell.
    fn between(&mut self, from: Option<Place>, (sheet, at): Place) -> &[FieldChange] {
        let Mapper { old, new, .. } = *self.mapper;
        let before = from.map_or(FormatId::DEFAULT, |(i, at)| old.sheets[i].formats.at(at));
        let after = new.sheets[sheet].formats.at(at);
        let defaults: [&Format; 2] = [old, new].map(|it| it.format(FormatId::DEFAULT));
        let compare = || differences(old.format(before), new.format(after), Some(defaults));
        self.known.entry((before, after)).or_insert_with(compare)
    }

    /// The old cell in a new cell's place, whatever became of its content.
    fn under(&self, (sheet, at): Place) -> Option<Place> {
        let pair = self.mapper.alignment.of_new(sheet)?;
        Some((pair.old, pair.backward(at)?))
    }

    /// Whether formats went with the steps. `left` are the new places that the content left empty.
    fn moved_too(&mut self, steps: &[MovedCell], left: &[Place]) -> bool {
        let moves = steps.iter().map(|&(from, to)| (Some(from), to));
        let vote = |(from, to): (Option<Place>, Place)| {
            let as_carried = self.between(from, to).is_empty();
            i64::from(as_carried) - i64::from(self.between(self.under(to), to).is_empty())
        };
        moves
            .chain(left.iter().map(|&to| (None, to)))
            .map(vote)
            .sum::<i64>()
            >= 0
    }
}

fn steps_of(mapper: &Mapper<'_>, block: &Block) -> Vec<MovedCell> {
    let step = |at| {
        (
            (block.old_sheet, carried(at, block.new, block.old)),
            (block.new_sheet, at),
        )
    };
    if block.new.cell_count() <= MAX_CELLS {
        return block.new.cells().map(step).collect();
    }
    let cells = mapper.new.sheets[block.new_sheet].cells.within(block.new);
    cells.map(|cell| step(cell.at)).collect()
}

/// `in_place` are the sheet's formats compared place by place. What a move explains is set apart,
/// and what it does not is a change to the cell that moved.
pub(crate) fn with_moves(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    in_place: Vec<FormatEdit>,
) -> Vec<FormatEdit> {
    let mut looks = Looks {
        mapper,
        known: HashMap::default(),
    };
    // The ranges where comparing place by place says nothing, and their cells with their old selves.
    let (mut areas, mut cells): (Vec<Range>, Vec<(Option<Place>, Place)>) = Default::default();
    let is_here = |block: &&Block| block.old_sheet == pair.old || block.new_sheet == pair.new;
    for block in mapper.alignment.blocks().iter().filter(is_here) {
        let (steps, source) = (
            steps_of(mapper, block),
            mapper.alignment.of_old(block.old_sheet),
        );
        let left = steps
            .iter()
            .filter_map(|&((_, at), _)| Some((source?.new, source?.forward(at)?)));
        let left: Vec<Place> = left
            .filter(|&to| mapper.alignment.block_into(to).is_none())
            .collect();
        if !looks.moved_too(&steps, &left) {
            continue;
        }
        if block.new_sheet == pair.new {
            areas.push(block.new);
            cells.extend(steps.into_iter().map(|(from, to)| (Some(from), to)));
        }
        if block.old_sheet == pair.old {
            areas.extend(pair.range(block.old));
            cells.extend(left.into_iter().map(|to| (None, to)));
        }
    }
    for list in mapper
        .alignment
        .lists
        .iter()
        .filter(|it| it.new_sheet == pair.new)
    {
        let step = |at| Some((mapper.alignment.backward((pair.new, at))?, (pair.new, at)));
        let steps: Vec<MovedCell> = list.range.cells().filter_map(step).collect();
        if looks.moved_too(&steps, &[]) {
            areas.push(list.range);
            cells.extend(steps.into_iter().map(|(from, to)| (Some(from), to)));
        }
    }
    let mut edits = split(in_place, &areas);

    let mut by_fields: BTreeMap<Vec<FieldChange>, Vec<CellRef>> = BTreeMap::new();
    for (from, to @ (_, at)) in cells {
        let mut fields = looks.between(from.or(looks.under(to)), to).to_vec();
        // Programs differ in what they leave behind a cut, but none paints it.
        fields.retain(|it| from.is_some() || (it.field == "fill" && it.new.is_some()));
        if !fields.is_empty() {
            by_fields.entry(fields).or_default().push(at);
        }
    }
    for (fields, mut cells) in by_fields {
        cells.sort_unstable();
        edits.push(format_edit(
            mapper,
            pair,
            Rectangles::around(&cells),
            fields,
        ));
    }
    edits
}

/// Makes what each edit has within `areas` an edit of its own.
fn split(edits: Vec<FormatEdit>, areas: &[Range]) -> Vec<FormatEdit> {
    let mut parts = Vec::new();
    for mut edit in edits {
        let mut inside = Vec::new();
        for &area in areas {
            inside.extend(edit.ranges.iter().filter_map(|it| it.intersection(area)));
            edit.ranges = edit.ranges.iter().flat_map(|it| it.without(area)).collect();
        }
        if inside.is_empty() {
            parts.push(edit);
            continue;
        }
        inside.sort_unstable();
        edit.ranges.sort_unstable();
        parts.push(FormatEdit {
            ranges: inside,
            origin: FormatOrigin::MovedCells,
            ..edit.clone()
        });
        parts.extend((!edit.ranges.is_empty()).then_some(edit));
    }
    parts
}
