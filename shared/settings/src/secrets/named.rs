//! The cells that the settings name, in each version: with the rest of their list, and in copies of
//! their sheet.

use foldhash::HashSet;
use xldiff_formula::{Axis, Range};
use xldiff_layout::Labels;
use xldiff_layout::{is_address, locate, locate_all};
use xldiff_snapshot::{Cell, Cells, Sheet, Snapshot, Value};

use super::carry::{Versions, carried_forward, grown};
use super::sets::{Places, Ranges};
use crate::places::no_match;
use crate::terms::SettingsError;

pub(super) fn sensitive(
    versions: &Versions<'_>,
    places: &[String],
) -> Result<Vec<Ranges>, SettingsError> {
    let mut all = vec![Ranges::new(); versions.snapshots.len()];
    for text in places {
        let in_main = locate_all(versions.snapshots[0], text);
        let mut is_found = in_main.is_ok();
        // An address is one of the main version, unless that has lost the sheet.
        let others = versions.snapshots.iter().zip(&mut all).skip(1);
        for (snapshot, ranges) in others.filter(|_| !(is_address(text) && in_main.is_ok())) {
            let found = locate_all(snapshot, text).unwrap_or_default();
            is_found |= !found.is_empty();
            ranges.extend(found);
        }
        match in_main {
            Err(why) if !is_found => return Err(no_match("sensitive", why)),
            found => all[0].extend(found.unwrap_or_default()),
        }
    }
    for (snapshot, ranges) in versions.snapshots.iter().zip(&mut all) {
        for (sheet, range) in ranges {
            *range = with_its_list(snapshot, *sheet, *range);
        }
    }
    carry_around(versions, &mut all);
    add_copies(versions, &mut all);
    carry_around(versions, &mut all);
    Ok(all)
}

/// The formulas that may be shown all the same, in each version.
pub(super) fn public(
    versions: &Versions<'_>,
    places: &[String],
) -> Result<Vec<Places>, SettingsError> {
    let main = versions.snapshots[0];
    let mut all = vec![Places::default(); versions.snapshots.len()];
    for text in places.iter().filter(|_| !main.sheets.is_empty()) {
        let (sheet, range) = locate(main, text).map_err(|why| no_match("public", why))?;
        all[0].extend(
            main.sheets[sheet]
                .cells
                .within(range)
                .map(|cell| (sheet, cell.at)),
        );
    }
    for way in versions.ways.iter().filter(|way| way.from == 0) {
        all[way.to] = way.cells(&all[0]).into_iter().collect();
    }
    for (snapshot, places) in versions.snapshots.iter().zip(&mut all) {
        places.retain(|&(sheet, at)| {
            snapshot.sheets[sheet]
                .cells
                .get(at)
                .is_some_and(|it| !it.is_hardcoded())
        });
    }
    Ok(all)
}

fn carry_around(versions: &Versions<'_>, all: &mut [Ranges]) {
    // What the main version learns on the ways in must then reach a third version.
    let again = versions
        .ways
        .iter()
        .filter(|way| way.from == 0 && versions.snapshots.len() > 2);
    for way in versions.ways.iter().chain(again) {
        let ends = [way.from, way.to].map(|it| versions.snapshots[it]);
        for range in Vec::from_iter(all[way.from].iter().filter_map(|&it| way.range(it, ends))) {
            if !all[way.to].contains(&range) {
                all[way.to].push(range);
            }
        }
    }
}

/// Rows that begin at a header are a list, which runs on to the next empty row or to its total.
fn with_its_list(snapshot: &Snapshot, sheet: usize, range: Range) -> Range {
    let (sheet, top) = (&snapshot.sheets[sheet], range.first.row);
    let headers = Labels::new(sheet, snapshot.calendar).header_rows();
    if range.extent(Axis::Row) == 1 || !headers.iter().any(|&row| row == top || row + 1 == top) {
        return range;
    }
    let is_total = |cell: Cell<'_>| {
        let above = cell.at.offset(-1, 0).and_then(|at| sheet.cells.get(at));
        cell.formula.is_some() && above.is_none_or(|above| above.formula != cell.formula)
    };
    grown(range, Axis::Row, |next| {
        let mut cells = sheet.cells.within(next).peekable();
        sheet.cells.row(next.first.row).is_some()
            && (cells.peek().is_none() || !cells.all(is_total))
    })
}

fn add_copies(versions: &Versions<'_>, all: &mut [Ranges]) {
    let named = all.to_vec();
    let sheets = versions
        .snapshots
        .iter()
        .enumerate()
        .flat_map(|(version, snapshot)| {
            snapshot
                .sheets
                .iter()
                .enumerate()
                .map(move |(index, sheet)| (version, index, sheet))
        });
    // A sheet that other versions have too is looked at beside the original in its own version.
    let is_alone = |version: usize, index: usize| {
        let mut ways = versions.ways.iter().filter(|way| way.from == version);
        ways.any(|way| way.pair(index).is_none())
    };
    for (version, index, original) in sheets.clone() {
        let ranges = Vec::from_iter(named[version].iter().filter(|it| it.0 == index));
        if ranges.is_empty() {
            continue;
        }
        let content = Typed::of(&original.cells);
        for (its_version, its_index, copy) in sheets.clone() {
            let may_be_copy = match its_version == version {
                true => its_index != index,
                false => is_alone(its_version, its_index),
            };
            if !may_be_copy || !content.is_mostly_in(&copy.cells) {
                continue;
            }
            let [from, to] = [original, copy].map(on_its_own);
            let alignment = xldiff_diff::compare(&from, &to, &Default::default()).alignment;
            for &&(_, range) in &ranges {
                let found = carried_forward((0, range), [&from, &to], &alignment).into_iter();
                let whole = found.map(|(_, it)| (its_index, with_its_list(&to, 0, it)));
                all[its_version].extend(whole);
            }
        }
    }
}

fn on_its_own(sheet: &Sheet) -> Snapshot {
    let sheet = Sheet {
        name: "Sheet".to_owned(),
        cells: sheet.cells.clone(),
        ..Sheet::default()
    };
    Snapshot {
        sheets: vec![sheet],
        ..Snapshot::new(Default::default())
    }
}

/// The different texts and numbers that are typed on a sheet.
struct Typed<'a> {
    texts: HashSet<&'a str>,
    numbers: HashSet<u64>,
}

impl<'a> Typed<'a> {
    fn of(cells: &'a Cells) -> Self {
        let values = cells
            .iter()
            .filter(Cell::is_hardcoded)
            .map(|cell| cell.value);
        Self {
            texts: values.clone().filter_map(Value::text).collect(),
            numbers: values
                .filter_map(|it| Some(it.number()?.to_f64().to_bits()))
                .collect(),
        }
    }

    /// A copy has half of the texts, as next year's list does, or half of the numbers.
    fn is_mostly_in(&self, cells: &Cells) -> bool {
        let other = Typed::of(cells);
        let is_most = |shared: usize, own: usize| shared >= 2 && 2 * shared >= own;
        is_most(
            other
                .texts
                .iter()
                .filter(|it| self.texts.contains(**it))
                .count(),
            self.texts.len(),
        ) || is_most(
            self.numbers.intersection(&other.numbers).count(),
            self.numbers.len(),
        )
    }
}
