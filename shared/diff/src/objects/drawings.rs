//! Tells a drawing that a person moved or resized from one whose rows and columns changed under it.

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Kind, LineState, Object};

use super::Scope;
use crate::line_states::drifts;

const SIZE: &str = "size";
const POSITION: &str = "position";
/// In centimetres.
const LEAST_CHANGE: f64 = 0.2;

/// Drawn over the cells, where each may or may not follow them.
pub(super) fn floats(kind: Kind) -> bool {
    matches!(kind, Kind::Chart | Kind::Shape | Kind::Image)
}

/// Whether two measures, such as `12.7 x 7.6 cm`, are about the same. `None` if a side has none.
fn same_measure(key: &str, old: &Object, new: &Object) -> Option<bool> {
    let numbers = |object: &Object| {
        let (x, y) = object
            .fields
            .get(key)?
            .strip_suffix(" cm")?
            .split_once(" x ")?;
        x.parse::<f64>().ok().zip(y.parse::<f64>().ok())
    };
    let (old, new) = (numbers(old)?, numbers(new)?);
    Some(drifts(old.0, new.0, LEAST_CHANGE) && drifts(old.1, new.1, LEAST_CHANGE))
}

impl Scope<'_> {
    /// Whether a field is a drawing's measure that no person changed.
    pub(super) fn is_same_measure(&self, key: &str, old: &Object, new: &Object) -> bool {
        let is_tied_to_cells = || {
            let spans_cells = old.ranges.iter().any(|range| range.cell_count() > 1);
            key == SIZE && spans_cells && self.mapped(old) == new.ranges
        };
        floats(old.kind)
            && [SIZE, POSITION].contains(&key)
            && (same_measure(key, old, new) != Some(false) || is_tied_to_cells())
    }

    /// A drawing may keep its place or size on the page while rows and columns change under it.
    pub(super) fn drifted(&self, old: &Object, new: &Object) -> bool {
        self.starts_where_it_did(old, new)
            && (same_measure(SIZE, old, new).is_some()
                || self.corner_drifted(old, new, |range| range.last, 1))
    }

    pub(super) fn starts_where_it_did(&self, old: &Object, new: &Object) -> bool {
        self.corner_drifted(old, new, |range| range.first, 0)
    }

    fn corner_drifted(
        &self,
        old: &Object,
        new: &Object,
        corner: fn(Range) -> CellRef,
        least: u32,
    ) -> bool {
        let pair = self.pair();
        let (Some(pair), &[old], &[new]) = (pair, &old.ranges[..], &new.ranges[..]) else {
            return false;
        };
        Axis::BOTH.into_iter().all(|axis| {
            let map = pair.map(axis);
            let changed = map.added().into_iter().chain(map.removed());
            let changed: u32 = changed.map(|(first, last)| last - first + 1).sum();
            let sheets = [
                &self.mapper.old.sheets[pair.old],
                &self.mapper.new.sheets[pair.new],
            ];
            let states = sheets.map(|sheet| sheet.lines(axis));
            let end = old.last.line(axis).max(new.last.line(axis));
            let above = |state: &&LineState| state.hidden && state.first <= end;
            let hidden = states.into_iter().flatten().filter(above);
            let hidden: u32 = hidden.map(|state| state.last - state.first + 1).sum();
            let resized = if states[0] == states[1] {
                0
            } else {
                1 + hidden
            };
            // Rows that fit themselves to their text change unseen, and so move a drawing's far end.
            let unseen = least * (1 + old.extent(axis) / 10);
            let [from, to] = [old, new].map(|range| corner(range).line(axis));
            from.abs_diff(to) <= 2 * changed + resized + unseen
        })
    }
}
