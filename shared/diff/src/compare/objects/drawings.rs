//! Tells a drawing that a person moved or resized from one whose rows and columns changed under it.

use std::collections::HashSet;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{LineState, Object};

use super::scope::Scope;
use crate::compare::line_states::drifts;
use crate::model::FieldChange;

const SIZE: &str = "size";
const POSITION: &str = "position";
const OFFSET: &str = "offset";
const END_OFFSET: &str = "end offset";
const OFFSET_IN_GROUP: &str = "offset in group";
const SIZE_IN_GROUP: &str = "size in group";
/// Only a drawing that does not both move and size with its cells has it.
const FOLLOWS: &str = "follows cells";
/// The setting that lists overlapping drawings from back to front.
pub(super) const STACKING: &str = "stacking";

/// A save on another screen moves a drawing, or changes its size, by up to this many centimetres.
const POSITION_DRIFT: f64 = 0.35;
const SIZE_DRIFT: f64 = 0.2;
/// The same for a group's member, in hundredths of the group.
const DRIFT_IN_GROUP: f64 = 2.0;

/// Excel works a picture's crop out again from pixels, which moves it by under half a percent.
const CROP_DRIFT: f64 = 0.5;
pub(crate) const CROP: &str = "crop";

pub(crate) fn is_same_crop(old: Option<&str>, new: Option<&str>) -> bool {
    let [old, new] = [old, new].map(|side| {
        let numbers = side.unwrap_or("0 0 0 0").split([' ', '%', ',']);
        Vec::from_iter(numbers.filter_map(|word| word.parse::<f64>().ok()))
    });
    old.iter()
        .zip(new)
        .all(|(old, new)| (old - new).abs() < CROP_DRIFT)
}

/// Whether two drawings on one grid differ by no more than a save on another screen does.
pub fn is_same_drawing(one: &Object, other: &Object) -> bool {
    let measures = [
        SIZE,
        POSITION,
        OFFSET,
        END_OFFSET,
        OFFSET_IN_GROUP,
        SIZE_IN_GROUP,
        CROP,
    ];
    let [own, others] = [one, other].map(|it| {
        it.fields
            .iter()
            .filter(|field| !measures.contains(&field.key.as_str()))
    });
    let is_near = |key| same_measure(key, one, other) != Some(false);
    let has = |key| one.fields.get(key).is_some() && other.fields.get(key).is_some();
    one.ranges == other.ranges
        && own.eq(others)
        && is_same_crop(one.fields.get(CROP), other.fields.get(CROP))
        && (is_near(OFFSET) || (has(POSITION) && is_near(POSITION)))
        && if has(SIZE) {
            is_near(SIZE) || (has(END_OFFSET) && is_near(END_OFFSET))
        } else {
            is_near(END_OFFSET)
        }
        && is_near(OFFSET_IN_GROUP)
        && is_near(SIZE_IN_GROUP)
}

/// Whether two measures, such as `12.7 x 7.6 cm`, are about the same. `None` if a side has none.
fn same_measure(key: &str, old: &Object, new: &Object) -> Option<bool> {
    let is_offset = [OFFSET, END_OFFSET].contains(&key);
    let numbers = |object: &Object| {
        let measure = object.fields.get(key).or(is_offset.then_some("0 x 0 cm"))?;
        let (x, y) = measure.rsplit_once(' ')?.0.split_once(" x ")?;
        Some([x.parse::<f64>().ok()?, y.parse().ok()?])
    };
    let is_near = |(old, new): (f64, f64)| match key {
        SIZE => drifts(old, new, SIZE_DRIFT),
        POSITION | OFFSET | END_OFFSET => (old - new).abs() <= POSITION_DRIFT,
        _ => (old - new).abs() <= DRIFT_IN_GROUP,
    };
    Some(numbers(old)?.into_iter().zip(numbers(new)?).all(is_near))
}

/// Drawings come to overlap by moving, which is reported with them. Only their order counts here.
pub(super) fn restacked(old: &Object, new: &Object) -> Option<FieldChange> {
    let [old, new] = [(old, new), (new, old)].map(|(own, other)| {
        let others: HashSet<&str> = other.fields.all("drawing").collect();
        let mut seen = HashSet::new();
        let names = own
            .fields
            .all("drawing")
            .filter(|name| others.contains(name) && seen.insert(*name));
        Some(Vec::from_iter(names).join(", "))
    });
    (old != new).then(|| FieldChange {
        field: "from back to front".to_owned(),
        old,
        new,
    })
}

impl Scope<'_> {
    /// Whether no line was added, removed, hidden or resized by hand.
    fn has_same_grid(&self) -> bool {
        self.pair().is_some_and(|pair| {
            let (old, new) = (
                &self.mapper.old.sheets[pair.old],
                &self.mapper.new.sheets[pair.new],
            );
            pair.is_identity() && (&old.rows, &old.columns) == (&new.rows, &new.columns)
        })
    }

    /// Whether a field is a drawing's measure that no person changed, or that another field tells.
    pub(super) fn is_same_measure(&self, key: &str, old: &Object, new: &Object) -> bool {
        let same = |key| same_measure(key, old, new);
        let [start, new_start] = [old, new].map(|it| it.ranges.first().map(|range| range.first));
        let is_anchored = |key| start.is_some() && same(key) == Some(true);
        let stretches = old.fields.get(FOLLOWS).is_none();
        let is_covered_elsewhere = match key {
            _ if !old.kind.is_drawing() => return false,
            FOLLOWS => {
                return [old, new]
                    .iter()
                    .any(|it| it.fields.get(SIZE_IN_GROUP).is_some());
            }
            SIZE => {
                stretches
                    && self.mapped(old) == new.ranges
                    && is_anchored(OFFSET)
                    && is_anchored(END_OFFSET)
            }
            // On another screen the same cells are elsewhere on the page.
            POSITION => start == new_start && is_anchored(OFFSET),
            OFFSET => start != new_start || !self.has_same_grid() || same(POSITION).is_some(),
            END_OFFSET => {
                old.ranges != new.ranges
                    || !self.has_same_grid()
                    || !stretches
                    || same(SIZE).is_some()
            }
            OFFSET_IN_GROUP | SIZE_IN_GROUP => false,
            _ => return false,
        };
        is_covered_elsewhere || same(key) != Some(false)
    }

    /// A drawing may keep its place or size on the page while rows and columns change under it.
    pub(super) fn drifted(&self, old: &Object, new: &Object) -> bool {
        let end_says_nothing = same_measure(SIZE, old, new).is_some()
            || (old.fields.get(FOLLOWS).is_some() && !self.has_same_grid());
        // In a group it has no place of its own, and the group's own entry tells of that.
        old.ranges.is_empty()
            || new.ranges.is_empty()
            || same_measure(POSITION, old, new) == Some(true)
            || self.starts_where_it_did(old, new)
                && (end_says_nothing || self.corner_drifted(old, new, |range| range.last, 1))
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
