//! Puts the rows, and the columns, of both sides into one order.
//!
//! It starts from our order. The lines that they added or moved go in after the line that they follow
//! in theirs, and after any that we added there.

use super::axis::{AxisMerge, OURS, THEIRS};

use xldiff_diff::{Category, LineMap, Operation};
use xldiff_formula::{Axis, Range};

use super::deletions;
use super::pieces::{self, Piece, Span, holds};
use super::tab::{Kinship, Tab};
use crate::ledger::{Clash, Ledger, Spot};
use crate::side::MergeInputs;

/// For rows and for columns, where each side's are in the result.
pub(super) struct MergedLines {
    pub ours: [LineMap; 2],
    pub theirs: [LineMap; 2],
    pub is_contested: bool,
}

/// `None` where the two sheets are merged place by place.
pub(super) fn settle(
    sides: &MergeInputs<'_>,
    tab: &Tab,
    ledger: &mut Ledger<'_>,
) -> Option<MergedLines> {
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

impl AxisMerge<'_> {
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
}
