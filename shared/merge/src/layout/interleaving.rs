//! Puts the lines that they added or moved among ours, and each line that both added once.

use super::axis::{AxisMerge, OURS, THEIRS};
use super::matching::{Signature, same_lines};
use super::pieces::Piece;
use crate::ledger::{Clash, Ledger, Spot};
use foldhash::HashSet;
use std::collections::BTreeMap;
use xldiff_diff::Category;
use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::Kind;

/// Narrower lines are equal by chance too often to be taken for one that both added.
const MIN_DISTINCTIVE_CELLS: usize = 3;

impl AxisMerge<'_> {
    /// `order` is ours.
    pub fn interleave(&self, order: &[Piece], mut new_to_us: Vec<Piece>) -> Vec<Piece> {
        let is_moved = |piece: &&Piece| piece.is_moved_by_them && !self.keeps_ours;
        new_to_us.extend(order.iter().filter(is_moved));
        new_to_us.retain(|piece| piece.theirs.is_some());
        new_to_us.sort_by_key(|piece| piece.theirs);
        let order =
            Vec::from_iter(
                order
                    .iter()
                    .filter(|piece| !is_moved(piece))
                    .map(|&piece| Piece {
                        is_moved_by_them: false,
                        ..piece
                    }),
            );
        // The pieces that both have in place, by their start in theirs.
        let anchors: BTreeMap<u32, usize> = order
            .iter()
            .enumerate()
            .filter_map(|(index, piece)| Some((piece.theirs?, index)))
            .collect();
        let mut gaps: BTreeMap<usize, Vec<Piece>> = BTreeMap::new();
        for piece in new_to_us {
            let start = piece.theirs.unwrap_or_default();
            let next = anchors.range(start..).next().map(|(_, &index)| index);
            // It goes with lines that we moved only if it lies within them.
            let holds_it = |&index: &usize| {
                !order[index].is_moved_by_us
                    || next.is_some_and(|next| {
                        next > index
                            && order[index..=next]
                                .iter()
                                .all(|it| it.is_moved_by_us || it.base.is_none())
                    })
            };
            let before = anchors
                .range(..start)
                .rev()
                .map(|(_, &index)| index)
                .find(holds_it);
            gaps.entry(before.map_or(0, |index| index + 1))
                .or_default()
                .push(piece);
        }
        let (mut merged, mut done) = (Vec::new(), 0);
        for (start, theirs) in gaps {
            let start = start.max(done);
            let len = order[start..]
                .iter()
                .take_while(|it| it.theirs.is_none() && (it.base.is_none() || it.is_dropped))
                .count();
            merged.extend(&order[done..start]);
            merged.extend(self.join(&order[start..start + len], &theirs));
            done = start + len;
        }
        merged.extend(&order[done..]);
        merged
    }

    /// What both put into one gap: ours first, and each line that both have once.
    fn join(&self, ours: &[Piece], theirs: &[Piece]) -> Vec<Piece> {
        let is_new = |piece: &Piece| piece.base.is_none();
        if !(ours.iter().any(is_new) && theirs.iter().any(is_new)) {
            return [ours, theirs].concat();
        }
        let lines = |pieces: &[Piece]| {
            let split = |&piece: &Piece| {
                let count = if is_new(&piece) { piece.len } else { 1 };
                (0..count).map(move |by| Piece {
                    len: piece.len / count,
                    ours: piece.ours.map(|it| it + by),
                    theirs: piece.theirs.map(|it| it + by),
                    ..piece
                })
            };
            Vec::from_iter(pieces.iter().flat_map(split))
        };
        let (ours, theirs) = (lines(ours), lines(theirs));
        let [our_new, their_new] = [&ours, &theirs]
            .map(|lines| Vec::from_iter((0..lines.len()).filter(|&index| is_new(&lines[index]))));
        let our_lines = Vec::from_iter(our_new.iter().filter_map(|&index| ours[index].ours));
        let our_signatures =
            Vec::from_iter(our_lines.iter().map(|&line| self.signature(OURS, line)));
        let their_signatures = Vec::from_iter(
            their_new
                .iter()
                .filter_map(|&index| Some(self.signature(THEIRS, theirs[index].theirs?))),
        );
        let (mut joined, mut done) = (Vec::new(), (0, 0));
        for (i, j) in same_lines(&our_signatures, &their_signatures, &|index| {
            self.has_unique_key(our_lines[index])
        }) {
            let (i, j) = (our_new[i], their_new[j]);
            joined.extend(ours[done.0..i].iter().chain(&theirs[done.1..j]));
            joined.push(Piece {
                theirs: theirs[j].theirs,
                ..ours[i]
            });
            done = (i + 1, j + 1);
        }
        joined.extend(ours[done.0..].iter().chain(&theirs[done.1..]));
        joined
    }

    /// Whether the first cell of our line is a key: the cells before and after it in its list are all
    /// different. In a table that is enough, and elsewhere it takes a few of them.
    fn has_unique_key(&self, line: u32) -> bool {
        const FEWEST_KEYS: usize = 3;
        const MOST_KEYS: u32 = 2000;
        let (axis, sheet) = (
            self.axis,
            &self.sides.ours.snapshot.sheets[self.pairs[OURS].new],
        );
        let Some(key) = sheet.cells.within(Range::lines(axis, line, line)).next() else {
            return false;
        };
        let key_on = |line: Option<u32>| {
            sheet
                .cells
                .get(CellRef::on(axis, line?, key.at.line(axis.other())))
        };
        let keys = |step: i32| {
            (1..MOST_KEYS).map_while(move |by| key_on(line.checked_add_signed(step * by as i32)))
        };
        let mut seen = HashSet::default();
        let mut all = keys(-1).chain(keys(1)).chain([key]);
        let mut tables = sheet
            .objects_of(Kind::Table)
            .flat_map(|table| &table.ranges);
        all.all(|cell| seen.insert(cell.value.content(Default::default())))
            && (seen.len() > FEWEST_KEYS || tables.any(|table| table.contains(key.at)))
    }

    /// A line that both added, but in different places, would stand twice. Theirs is held back.
    pub fn drop_strays(&self, merged: &mut Vec<Piece>, ledger: &mut Ledger<'_>) {
        let only = |has: fn(&Piece) -> Option<u32>, lacks: fn(&Piece) -> Option<u32>| {
            let pieces = merged
                .iter()
                .enumerate()
                .filter(move |(_, it)| it.base.is_none() && lacks(it).is_none());
            Vec::from_iter(
                pieces.filter_map(|(index, it)| Some((index, has(it)?..has(it)? + it.len))),
            )
        };
        let (ours, theirs) = (
            only(|it| it.ours, |it| it.theirs),
            only(|it| it.theirs, |it| it.ours),
        );
        if ours.is_empty() || theirs.is_empty() {
            return;
        }
        let lines = ours
            .into_iter()
            .flat_map(|(_, lines)| lines)
            .map(|line| (self.signature(OURS, line), line));
        let keyed = Vec::from_iter(lines.filter(|(it, _)| it.key.is_some() && it.cells.len() > 1));
        let by_key = BTreeMap::from_iter(keyed.iter().map(|(it, line)| (it.key, (it, *line))));
        let twin_of = |signature: Signature| {
            let &(ours, line) = by_key.get(&signature.key)?;
            let is_equal = *ours == signature && ours.cells.len() >= MIN_DISTINCTIVE_CELLS;
            (is_equal || (signature.cells.len() > 1 && self.has_unique_key(line))).then_some(line)
        };
        let mut strays = Vec::new();
        for (index, lines) in theirs {
            let twins = lines.clone().map(|line| self.signature(THEIRS, line));
            let twins = twins.filter(|it| !it.cells.is_empty()).map(twin_of);
            let Some(&[twin, ..]) = twins.collect::<Option<Vec<u32>>>().as_deref() else {
                continue;
            };
            let [ours, theirs] = [
                Range::lines(self.axis, twin, twin),
                Range::lines(self.axis, lines.start, lines.end - 1),
            ];
            let key = format!("added {theirs} to sheet {}", self.pairs[THEIRS].new);
            let clash = Clash::new(
                Category::of_lines(self.axis),
                key,
                Spot::Ours(self.pairs[OURS].new, Some(ours)),
                "both added it, in different places; taking theirs keeps both",
            );
            if !ledger.takes_theirs(clash.between(
                None,
                Some(format!("added at {ours}")),
                Some(format!("added at {theirs}")),
            )) {
                strays.push(index);
            }
        }
        for index in strays.into_iter().rev() {
            merged.remove(index);
        }
    }
}
