//! Stage 2: tries other readings of what whole rows and columns cannot explain, and keeps the one
//! that leaves the fewest edits.
//!
//! - A sort is taken back if a list beside it took no part.
//! - Blocks that were cut and pasted are found by letting the cells that still differ vote on an offset.
//! - Among equal or blank lines, content cannot say where an insert sits. Each place is tried against the references, formats
//!   and objects.

mod alternatives;
mod blocks;
mod evidence;
mod gaps;
mod partial_sorts;

use crate::align::SheetOutlines;
use crate::compare::{Differences, compare_all_cells};
use crate::limits::Limit;
use crate::mapping::{Alignment, Mapper};

/// An alignment and, for each of its pairs of sheets, the cells that differ through it.
pub(crate) struct Reading {
    pub alignment: Alignment,
    pub differences: Vec<Differences>,
}

impl Reading {
    fn new(mapper: &Mapper<'_>, alignment: Alignment) -> Self {
        let differences = compare_all_cells(&mapper.with_alignment(&alignment));
        Self {
            alignment,
            differences,
        }
    }
}

pub(crate) fn best_reading(mapper: &Mapper<'_>, outlines: &[Option<SheetOutlines>]) -> Reading {
    let alignment = partial_sorts::without_partial_sorts(mapper);
    let mut reading = Reading::new(
        mapper,
        alignment.unwrap_or_else(|| mapper.alignment.clone()),
    );
    if mapper.options.align {
        if blocks::find(
            mapper.old,
            mapper.new,
            &reading.differences,
            &mut reading.alignment,
        ) {
            let has_room = reading.alignment.blocks.len() < blocks::MAX_BLOCKS;
            mapper.limits.allow(Limit::MovedBlocks, has_room);
            reading = Reading::new(mapper, reading.alignment);
        }
        let so_far = mapper.with_alignment(&reading.alignment);
        if let Some(better) = gaps::improve(&so_far, &reading.differences, outlines) {
            reading = Reading::new(mapper, better);
        }
    }
    let sorts = reading.differences.iter().flat_map(|sheet| &sheet.sorts);
    reading.alignment.lists = sorts.map(|sort| sort.list.clone()).collect();
    reading
}
