//! Puts the rows, and the columns, of both sides into one order.
//!
//! It starts from our order. The lines that they added or moved go in after the line that they follow
//! in theirs, and after any that we added there.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xldiff_diff::{Category, LineMap, Operation, SheetPair};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cells, Kind};

use super::deletions;
use super::matching::{Signature, same_lines};
use super::pieces::{self, Piece, Span, holds};
use super::tabs::{Kinship, Tab};
use crate::ledger::{Clash, Ledger, Spot};
use crate::side::{Side, Sides};

/// Narrower lines are equal by chance too often to be taken for one that both added.
const MIN_DISTINCTIVE_CELLS: usize = 3;

/// For rows and for columns, where each side's are in the result.
pub(super) struct MergedLines {
    pub ours: [LineMap; 2],
    pub theirs: [LineMap; 2],
    pub is_contested: bool,
}

/// `None` where the two sheets are merged place by place.
pub(super) fn settle(sides: &Sides<'_>, tab: &Tab, ledger: &mut Ledger<'_>) -> Option<MergedLines> {
    let base = tab
        .base
        .filter(|_| matches!(tab.kinship, Kinship::Edited | Kinship::KeepOurs))?;
    let pairs = [sides.ours.pair(base)?, sides.theirs.pair(base)?];
    let axis = |axis, across: [&dyn Fn(u32) -> Option<u32>; 2], ledger: &mut Ledger<'_>| {
        AxisMerge {
            sides,
            pairs,
            axis,
            across,
            keeps_ours: tab.kinship == Kinship::KeepOurs,
        }
        .run(ledger)
    };
    let columns = axis(
        Axis::Column,
        [&|row| pairs[0].rows.backward(row), &|row| {
            pairs[1].rows.backward(row)
        }],
        ledger,
    );
    let rows = axis(
        Axis::Row,
        [&|col| columns.ours.slot(col), &|col| {
            columns.theirs.slot(col)
        }],
        ledger,
    );
    Some(MergedLines {
        is_contested: rows.is_contested || columns.is_contested,
        ours: [rows.ours, columns.ours],
        theirs: [rows.theirs, columns.theirs],
    })
}

struct MergedAxis {
    ours: LineMap,
    theirs: LineMap,
    is_contested: bool,
}

/// Each array has ours, then theirs.
struct AxisMerge<'a> {
    sides: &'a Sides<'a>,
    pairs: [&'a SheetPair; 2],
    axis: Axis,
    /// A place along a line, in terms that both sides share.
    across: [&'a dyn Fn(u32) -> Option<u32>; 2],
    keeps_ours: bool,
}

const OURS: usize = 0;
const THEIRS: usize = 1;

impl AxisMerge<'_> {
    fn side(&self, side: usize) -> &Side<'_> {
        [&self.sides.ours, &self.sides.theirs][side]
    }

    fn map(&self, side: usize) -> &LineMap {
        self.pairs[side].map(self.axis)
    }

    fn cells(&self, side: usize) -> &Cells {
        &self.side(side).snapshot.sheets[self.pairs[side].new].cells
    }

    fn signature(&self, side: usize, line: u32) -> Signature {
        Signature::of(self.cells(side), self.axis, line, self.across[side])
    }

    fn run(&self, ledger: &mut Ledger<'_>) -> MergedAxis {
        let [our_fills, their_fills] = self.contested_fills();
        let mut base = pieces::of_base(
            self.axis,
            self.map(OURS),
            self.map(THEIRS),
            &[&our_fills[..], &their_fills].concat(),
        );
        let mut new_to_us = Vec::new();
        if !self.keeps_ours {
            let spared = deletions::settle(self.sides, self.pairs, self.axis, ledger);
            let deleted = self.map(THEIRS).removed();
            new_to_us.extend(
                self.map(THEIRS)
                    .added()
                    .into_iter()
                    .map(|(first, last)| Piece {
                        len: last - first + 1,
                        theirs: Some(first),
                        ..Piece::default()
                    }),
            );
            for piece in &mut base {
                let line = piece.base.unwrap_or_default();
                piece.is_dropped =
                    holds(&deleted, line) && !holds(&spared.from_their_deletes, line);
                if holds(&their_fills, line)
                    || (piece.ours.is_none() && holds(&spared.from_our_deletes, line))
                {
                    new_to_us.push(Piece {
                        len: piece.len,
                        theirs: piece.theirs.take(),
                        ..Piece::default()
                    });
                }
                if holds(&our_fills, line) {
                    (piece.base, piece.theirs) = (None, None);
                }
            }
            self.settle_double_moves(&mut base, ledger);
        }
        let added = self
            .map(OURS)
            .added()
            .into_iter()
            .map(|(first, last)| Piece {
                len: last - first + 1,
                ours: Some(first),
                ..Piece::default()
            });
        let mut order: Vec<Piece> = base
            .into_iter()
            .filter(|piece| piece.ours.is_some())
            .chain(added)
            .collect();
        order.sort_by_key(|piece| piece.ours);
        let mut merged = self.interleave(&order, new_to_us);
        self.drop_strays(&mut merged, ledger);
        MergedAxis {
            ours: pieces::map_into(self.axis, &merged, |it| it.ours, |it| it.is_moved_by_them),
            theirs: pieces::map_into(
                self.axis,
                &merged,
                |it| it.theirs,
                |it| it.is_moved_by_us && !it.is_moved_by_them,
            ),
            is_contested: !(our_fills.is_empty() && their_fills.is_empty()),
        }
    }

    /// The blank lines of the base that a side typed records into.
    fn fills(&self, side: usize) -> Vec<Span> {
        let base = &self.sides.base.sheets[self.pairs[side].old].cells;
        let fills = self
            .side(side)
            .on_sheet(self.pairs[side].new)
            .iter()
            .filter_map(|change| match &change.operation {
                Operation::FillLines { lines } if lines.axis == self.axis => {
                    let (first, last) = lines.span();
                    self.map(side)
                        .backward(first)
                        .zip(self.map(side).backward(last))
                }
                _ => None,
            });
        fills
            .filter(|&(first, last)| {
                first <= last
                    && base
                        .within(Range::lines(self.axis, first, last))
                        .next()
                        .is_none()
            })
            .collect()
    }

    /// The fills that count as inserts, since the other side put other lines in the same place.
    fn contested_fills(&self) -> [Vec<Span>; 2] {
        let fills = [OURS, THEIRS].map(|side| {
            if self.keeps_ours {
                Vec::new()
            } else {
                self.fills(side)
            }
        });
        let differs = |line: u32| {
            let [ours, theirs] = [OURS, THEIRS].map(|side| {
                self.map(side)
                    .slot(line)
                    .map(|own| self.signature(side, own))
            });
            ours != theirs
        };
        [OURS, THEIRS].map(|side| {
            let is_contested = |&(first, last): &Span| {
                let other = self.map(1 - side);
                let inserted_before = other
                    .slot(first)
                    .and_then(|own| own.checked_sub(1))
                    .is_some_and(|own| other.slot_backward(own).is_none());
                inserted_before
                    || fills[1 - side]
                        .iter()
                        .any(|rival| (first.max(rival.0)..=last.min(rival.1)).any(differs))
            };
            fills[side].iter().copied().filter(is_contested).collect()
        })
    }

    /// Lines that both moved go where we put them. If they put them elsewhere, that is a conflict.
    fn settle_double_moves(&self, pieces: &mut [Piece], ledger: &mut Ledger<'_>) {
        let after = |side: usize, own: Option<u32>| {
            (0..own?).rev().find_map(|line| {
                self.map(side)
                    .slot_backward(line)
                    .filter(|&it| self.map(1 - side).slot(it).is_some())
            })
        };
        for piece in pieces
            .iter_mut()
            .filter(|it| it.is_moved_by_us && it.is_moved_by_them)
        {
            let lines = |start: Option<u32>| {
                start.map(|first| Range::lines(self.axis, first, first + piece.len - 1))
            };
            let [base, ours, theirs] = [piece.base, piece.ours, piece.theirs]
                .map(|start| lines(start).map(|it| format!("at {it}")));
            let key = format!("moved {base:?} of sheet {}", self.pairs[OURS].old);
            let clash = Clash::new(
                Category::of_lines(self.axis),
                key,
                Spot::Ours(self.pairs[OURS].new, lines(piece.ours)),
                "both moved it, to different places",
            );
            piece.is_moved_by_them = after(OURS, piece.ours) != after(THEIRS, piece.theirs)
                && ledger.takes_theirs(clash.between(base, ours, theirs));
        }
    }

    /// `order` is ours.
    fn interleave(&self, order: &[Piece], mut new_to_us: Vec<Piece>) -> Vec<Piece> {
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
            self.has_table_key(our_lines[index])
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

    /// Whether our row is a record of a table in whose first column no value stands twice.
    fn has_table_key(&self, row: u32) -> bool {
        let sheet = &self.sides.ours.snapshot.sheets[self.pairs[OURS].new];
        let first = sheet
            .cells
            .row(row)
            .and_then(|row| row.cells().next())
            .filter(|_| self.axis == Axis::Row);
        let mut tables = sheet
            .objects_of(Kind::Table)
            .flat_map(|table| &table.ranges);
        let table = first.and_then(|cell| {
            tables.find(|table| table.contains(cell.at) && table.first.col == cell.at.col)
        });
        table.is_some_and(|table| {
            let (keys, mut seen) = (
                Range::new(table.first, CellRef::new(table.last.row, table.first.col)),
                HashSet::default(),
            );
            sheet
                .cells
                .within(keys)
                .all(|cell| seen.insert(cell.value.content(Default::default())))
        })
    }

    /// A line that both added, but in different places, would stand twice. Theirs is held back.
    fn drop_strays(&self, merged: &mut Vec<Piece>, ledger: &mut Ledger<'_>) {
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
        let known: BTreeMap<Signature, u32> = lines
            .filter(|(it, _)| it.key.is_some() && it.cells.len() >= MIN_DISTINCTIVE_CELLS)
            .collect();
        let mut strays = Vec::new();
        for (index, lines) in theirs {
            let twins = lines
                .clone()
                .map(|line| self.signature(THEIRS, line))
                .filter(|it| !it.cells.is_empty())
                .map(|it| known.get(&it).copied());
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
