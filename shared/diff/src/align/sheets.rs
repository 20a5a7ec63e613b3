//! Pairs sheets by name, readers, id and content.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::{CellRef, Formula, Prefix};
use xldiff_snapshot::Snapshot;

use super::fingerprint::Fingerprints;
use crate::limits::{Limit, Limits};

/// Past this many pairs of sheets left over, only those with one name or one id are tried.
const MAX_TRIES: usize = 250_000;
/// Sheets of one name that share this part of their content are paired at once. With less, two
/// sheets may have swapped their names. Some programs renumber sheets, so an id is only a hint.
const SURE_WITH_SAME_ID: f32 = 0.5;
const SURE_WITH_OTHER_ID: f32 = 0.9;
/// Sheets of different names must share this part of their content to be one that was renamed.
const RENAMED_WITH_SAME_ID: f32 = 0.3;
const RENAMED_WITH_OTHER_ID: f32 = 0.6;
/// Among rivals, what a shared name, a shared id and shared readers add to the shared part of the content.
const NAME_WEIGHT: f32 = 0.4;
const ID_WEIGHT: f32 = 0.15;
const READERS_WEIGHT: f32 = 0.5;

type FingerprintedSheets<'a> = (&'a Snapshot, &'a [Fingerprints<'a>]);

/// What part of their content two sheets share. `None` if neither has any.
fn likeness(a: &[u32], b: &[u32]) -> Option<f32> {
    let shared = a
        .iter()
        .filter(|print| b.binary_search(print).is_ok())
        .count();
    (a.len() + b.len() > 0).then(|| 2.0 * shared as f32 / (a.len() + b.len()) as f32)
}

/// For each sheet's name in lower case, what reads it: the sheet or defined name, and its formula
/// without the cells. A rename rewrites these, so a sheet that keeps them was not renamed.
fn readers(snapshot: &Snapshot) -> BTreeMap<String, BTreeSet<(&str, String)>> {
    let mut found: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let mut note = |holder, formula: &Formula| {
        for reference in formula.references().filter(|it| !it.prefix.is_empty()) {
            let sheet = Prefix::parse(reference.prefix).sheet.to_lowercase();
            found
                .entry(sheet)
                .or_default()
                .insert((holder, formula.without_areas().to_owned()));
        }
    };
    for sheet in &snapshot.sheets {
        sheet
            .cells
            .formulas()
            .iter()
            .for_each(|formula| note(sheet.name.as_str(), formula));
    }
    for (_, name) in snapshot.names().filter(|(scope, _)| scope.is_none()) {
        note(
            name.name,
            &Formula::parse(name.refers_to, CellRef::default()),
        );
    }
    found
}

/// The places of each pair's old and new sheet, in the new order.
pub(crate) fn pair(
    (old, old_prints): FingerprintedSheets<'_>,
    (new, new_prints): FingerprintedSheets<'_>,
    limits: &Limits,
) -> Vec<(usize, usize)> {
    let [old_sketches, new_sketches] = [old_prints, new_prints]
        .map(|all| all.iter().map(Fingerprints::sketch).collect::<Vec<_>>());
    let alike = |i: usize, j: usize| likeness(&old_sketches[i], &new_sketches[j]);
    let names: BTreeMap<String, usize> = old
        .sheets
        .iter()
        .map(|sheet| sheet.name.to_lowercase())
        .zip(0..)
        .collect();
    let ids: BTreeMap<u32, usize> = old.sheets.iter().map(|sheet| sheet.id).zip(0..).collect();
    let namesake = |j: usize| names.get(&new.sheets[j].name.to_lowercase()).copied();

    let all_readers = LazyCell::new(|| [old, new].map(readers));
    let keeps_its_readers = |name: &str| {
        let [before, now] = all_readers
            .each_ref()
            .map(|it| it.get(&name.to_lowercase()));
        before
            .zip(now)
            .is_some_and(|(before, now)| 2 * before.intersection(now).count() > before.len())
    };

    // Of a renamed sheet and a copy of it, the readers went with the sheet.
    let has_readers_of = |i: usize, j: usize| {
        let [before, now] = [(0, &old.sheets[i]), (1, &new.sheets[j])].map(|(side, sheet)| {
            let readers = all_readers[side].get(&sheet.name.to_lowercase());
            BTreeSet::from_iter(readers.into_iter().flatten().map(|(holder, _)| *holder))
        });
        !before.is_disjoint(&now)
    };

    let mut partner: Vec<Option<usize>> = vec![None; new.sheets.len()];
    let mut taken = vec![false; old.sheets.len()];
    for (j, partner) in partner.iter_mut().enumerate() {
        let is_sure = |&i: &usize| {
            alike(i, j).is_none_or(|share| {
                share
                    >= if old.sheets[i].id == new.sheets[j].id {
                        SURE_WITH_SAME_ID
                    } else {
                        SURE_WITH_OTHER_ID
                    }
            })
        };
        *partner = namesake(j)
            .filter(|i| is_sure(i) || keeps_its_readers(&new.sheets[j].name))
            .filter(|&i| !std::mem::replace(&mut taken[i], true));
    }
    let free_old: Vec<usize> = (0..taken.len()).filter(|&i| !taken[i]).collect();
    let free_new: Vec<usize> = (0..partner.len())
        .filter(|&j| partner[j].is_none())
        .collect();
    let tries = free_old.len() * free_new.len();
    let try_all = limits.allow(Limit::RenamedSheets, tries <= MAX_TRIES);
    let mut scored = Vec::new();
    for &j in &free_new {
        let (by_name, by_id) = (namesake(j), ids.get(&new.sheets[j].id).copied());
        let few: Vec<usize> = by_name.into_iter().chain(by_id).collect();
        for &i in if try_all { &free_old } else { &few } {
            let (same_name, same_id) = (by_name == Some(i), by_id == Some(i));
            let share = alike(i, j).unwrap_or(if same_id { SURE_WITH_SAME_ID } else { 0.0 });
            if same_name
                || (old.sheets[i].kind == new.sheets[j].kind
                    && share
                        >= if same_id {
                            RENAMED_WITH_SAME_ID
                        } else {
                            RENAMED_WITH_OTHER_ID
                        })
            {
                scored.push((
                    share
                        + NAME_WEIGHT * f32::from(same_name)
                        + ID_WEIGHT * f32::from(same_id)
                        + READERS_WEIGHT * f32::from(has_readers_of(i, j)),
                    i,
                    j,
                ));
            }
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, i, j) in scored {
        if partner[j].is_none() && !taken[i] {
            (partner[j], taken[i]) = (Some(i), true);
        }
    }
    partner
        .into_iter()
        .enumerate()
        .filter_map(|(j, i)| Some((i?, j)))
        .collect()
}
