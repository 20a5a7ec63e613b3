//! Formats that a person changed in a block that was also moved.

use std::collections::BTreeMap;

use foldhash::HashMap;
use xldiff_snapshot::FormatId;

use super::Way;
use super::looks::differences;
use crate::alignment::carried;
use crate::objects::describe;
use crate::references::Mapper;
use crate::{Action, Category, Change, FieldChange, SheetPair};

/// Cutting takes formats along, and retyping or pasting values leaves them. A cell that looks like
/// neither its old self nor its new place was formatted anew.
pub(crate) fn compare(mapper: &Mapper<'_>, pair: &SheetPair) -> Vec<Change> {
    let Mapper { old, new, .. } = *mapper;
    let (sheet, defaults) = (
        &new.sheets[pair.new],
        [old, new].map(|it| it.format(FormatId::DEFAULT)),
    );
    let mut known: HashMap<(FormatId, FormatId), Vec<FieldChange>> = HashMap::default();
    let mut fields = |a, b| {
        known
            .entry((a, b))
            .or_insert_with(|| differences(old.format(a), new.format(b), Some(defaults)))
            .clone()
    };
    let mut ways: BTreeMap<Vec<FieldChange>, Way> = BTreeMap::new();
    for block in mapper
        .alignment
        .blocks()
        .iter()
        .filter(|it| it.new_sheet == pair.new)
    {
        for at in sheet.cells.within(block.new).map(|cell| cell.at) {
            let own = old.sheets[block.old_sheet]
                .formats
                .at(carried(at, block.new, block.old));
            let under = pair
                .backward(at)
                .map_or(own, |from| old.sheets[pair.old].formats.at(from));
            let changed = fields(own, sheet.formats.at(at));
            if !changed.is_empty() && !fields(under, sheet.formats.at(at)).is_empty() {
                ways.entry(changed)
                    .or_default()
                    .add((at.row, at.row), (at.col, at.col));
            }
        }
    }
    let entry = |(fields, way): (_, Way)| {
        let mut change = Change::new(Category::Format, Action::Modified, Some(&sheet.name));
        change.ranges = way.ranges;
        change.ranges.sort_unstable();
        describe(&mut change, fields);
        change
    };
    ways.into_iter().map(entry).collect()
}
