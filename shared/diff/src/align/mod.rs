//! Stage 1: finds which sheets, rows, columns and names of two workbooks are the same, from their
//! content alone.
//!
//! - Sheets are paired by name, id, the formulas that read them and the content that they share.
//! - Each cell gets a fingerprint. A formula counts without its references, so its fingerprint survives any shift.
//! - Columns are matched by the fingerprints that they hold in any order, then rows within those columns, then columns again.
//! - A line that is unique on both sides, or holds a value that is, is paired first. If such pairs cross, they are moves or,
//!   if many, a sort. Between them, dynamic programming keeps the most cells for the fewest shifts.
//! - Rows that stand many times each were sorted if they are the same rows, and a column that was mixed now has its equal
//!   values together.

mod fingerprint;
mod grid;
pub(crate) mod keys;
mod renames;
mod sheets;

use rayon::prelude::*;
use xldiff_formula::Axis;
use xldiff_snapshot::Snapshot;

pub(crate) use fingerprint::Fingerprints;
pub(crate) use grid::{Outline, SheetOutlines};
pub(crate) use renames::learn_renames;

use crate::limits::Limits;
use crate::mapping::{Alignment, LineMap, SheetPair};
use crate::options::Options;

/// The alignment and, for each of its pairs whose content differs, the outlines of the two sheets.
pub(crate) fn find(
    old: &Snapshot,
    new: &Snapshot,
    options: &Options,
    limits: &Limits,
    warnings: &mut Vec<String>,
) -> (Alignment, Vec<Option<SheetOutlines>>) {
    fn prints<'a>(snapshot: &'a Snapshot, options: &'a Options) -> Vec<Fingerprints<'a>> {
        snapshot
            .sheets
            .par_iter()
            .map(|sheet| Fingerprints::new(&sheet.cells, options))
            .collect()
    }
    let (old_prints, new_prints) = rayon::join(|| prints(old, options), || prints(new, options));
    let matched = sheets::pair((old, &old_prints), (new, &new_prints), limits);
    let keys = keys::resolve(new, &options.keys, warnings);
    let aligned: Vec<_> = (matched.par_iter())
        .map(|&(i, j)| {
            let rows = options
                .align
                .then(|| rayon::join(|| old_prints[i].rows(), || new_prints[j].rows()));
            rows.filter(|(old, new)| old != new)
                .map(|(old, new)| grid::align(&old, &new, &keys[j]))
        })
        .collect();
    let (mut pairs, mut outlines) = (Vec::new(), Vec::new());
    for ((i, j), aligned) in matched.into_iter().zip(aligned) {
        if aligned.as_ref().is_some_and(|aligned| aligned.is_crude) {
            warnings.push(format!(
                "{}: a long stretch of lines is too alike to align, and was paired from the top; \
                     the diff is complete, but may be longer than need be. Naming a key may help",
                new.sheets[j].name
            ));
        }
        let (maps, outline) = aligned
            .map(|aligned| (aligned.maps, aligned.outlines))
            .unzip();
        let [rows, columns] = maps.unwrap_or_else(|| Axis::BOTH.map(LineMap::identity));
        pairs.push(SheetPair {
            old: i,
            new: j,
            rows,
            columns,
            keys: keys[j].clone(),
        });
        outlines.push(outline);
    }
    (
        Alignment::new(pairs, old.sheets.len(), new.sheets.len()),
        outlines,
    )
}
