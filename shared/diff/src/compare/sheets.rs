//! Sheets that were added, removed, renamed, moved or given other properties.

use crate::mapping::Mapper;
use crate::model::{Operation, SheetProperties};
use crate::sequence::longest_increasing;

pub(super) fn compare(mapper: &Mapper<'_>) -> Vec<Operation> {
    let Mapper {
        old,
        new,
        alignment,
        sheets,
        ..
    } = *mapper;
    let mut operations = Vec::new();
    for index in (0..old.sheets.len()).filter(|&index| alignment.of_old(index).is_none()) {
        operations.push(Operation::RemoveSheet {
            sheet: sheets.of_old(index),
        });
    }
    for index in (0..new.sheets.len()).filter(|&index| alignment.of_new(index).is_none()) {
        operations.push(Operation::AddSheet {
            sheet: sheets.of_new(index),
            properties: SheetProperties::of(&new.sheets[index]),
            appearance: sheets.appearance(new, index),
        });
    }
    let order: Vec<usize> = alignment.pairs().iter().map(|pair| pair.old).collect();
    for (pair, stays) in alignment.pairs().iter().zip(longest_increasing(&order)) {
        let (before, after) = (&old.sheets[pair.old], &new.sheets[pair.new]);
        let sheet = || sheets.of_new(pair.new);
        if before.name != after.name {
            operations.push(Operation::RenameSheet {
                sheet: sheet(),
                old_name: before.name.clone(),
            });
        }
        if !stays {
            operations.push(Operation::MoveSheet { sheet: sheet() });
        }
        let properties = SheetProperties::of(after);
        let fields = SheetProperties::of(before).changes_to(&properties);
        if !fields.is_empty() {
            operations.push(Operation::SetSheetProperties {
                sheet: sheet(),
                properties,
                fields,
            });
        }
    }
    operations
}
