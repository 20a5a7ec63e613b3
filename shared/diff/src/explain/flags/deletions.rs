//! A deletion that left `#REF!` behind names the cells and names that have it.

use std::collections::BTreeMap;

use xldiff_formula::Range;
use xldiff_snapshot::Kind;

use super::evidence::{MAX_NAMED, full_name};
use crate::compare::Differences;
use crate::mapping::{Host, Mapper, Verdict, broken_references};
use crate::model::{Change, Flag, Operation};

/// A cell or a defined name, and the old cells that it referred to.
struct Loss {
    holder: String,
    sheet: usize,
    range: Range,
}

fn broken_names<'a>(mapper: &'a Mapper<'_>) -> impl Iterator<Item = Loss> + 'a {
    let names = mapper.new.objects_of(Kind::Name);
    let names = names.map(|(sheet, name)| ((sheet, &name.name), name.as_name().refers_to));
    let broken: BTreeMap<_, &str> = names
        .filter(|(_, target)| broken_references(target) > 0)
        .collect();
    mapper
        .old
        .objects_of(Kind::Name)
        .filter_map(move |(old_sheet, name)| {
            let new_sheet = old_sheet.and_then(|sheet| Some(mapper.alignment.of_old(sheet)?.new));
            let (before, after) = (
                name.as_name().refers_to,
                broken.get(&(new_sheet, &name.name))?,
            );
            match mapper.judge_text(before, after, Host::of(old_sheet, new_sheet)) {
                Verdict::Broken(sheet, range) => Some(Loss {
                    holder: name.name.clone(),
                    sheet,
                    range,
                }),
                _ => None,
            }
        })
}

pub(in crate::explain) fn on_deletions(
    mapper: &Mapper<'_>,
    differences: &[Differences],
    changes: &mut [Change],
) {
    let cells = differences.iter().flat_map(|sheet| &sheet.broken);
    let cells = cells.map(|it| Loss {
        holder: full_name(mapper.new, it.holder),
        sheet: it.old_sheet,
        range: it.old_range,
    });
    let mut losses: BTreeMap<usize, Vec<Loss>> = BTreeMap::new();
    for loss in broken_names(mapper).chain(cells) {
        losses.entry(loss.sheet).or_default().push(loss);
    }
    for change in changes {
        let (sheet, deleted) = match &change.operation {
            Operation::RemoveSheet { sheet } => (sheet, Range::SHEET),
            Operation::DeleteLines { lines } | Operation::EmptyLines { lines } => {
                (&lines.sheet, lines.range)
            }
            _ => continue,
        };
        let on_sheet = sheet
            .old
            .and_then(|old| losses.get(&old))
            .into_iter()
            .flatten();
        let within = on_sheet
            .filter(|loss| deleted.encloses(loss.range))
            .take(MAX_NAMED);
        let broken: Vec<String> = within.map(|loss| loss.holder.clone()).collect();
        if !broken.is_empty() {
            change.add_flag(Flag::BrokenReference);
            change.evidence.get_or_insert_default().broken = broken;
        }
    }
}
