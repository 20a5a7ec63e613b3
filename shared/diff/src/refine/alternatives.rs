//! The other places where a gap in a map of lines could be.

use std::collections::BTreeSet;

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::Sheet;

use crate::align::Outline;
use crate::mapping::{LineMap, Segment};

/// A gap with no more places than this tries them all. Others try those that references hint at.
const FEW_PLACES: usize = 24;
/// A gap slides over no more equal lines than this.
const FARTHEST: u32 = 5000;

/// A reference, or the cell that holds it, whose change the alignment does not explain.
#[derive(Clone, Copy)]
pub(super) struct Hint {
    pub old_sheet: usize,
    pub old: Range,
    pub new: Range,
}

/// One axis of one sheet.
pub(super) struct Lines<'a> {
    pub map: &'a LineMap,
    pub axis: Axis,
    pub sheets: [&'a Sheet; 2],
    pub hints: &'a [Hint],
    pub outlines: Option<&'a [Outline; 2]>,
}

impl Lines<'_> {
    /// Other maps that differ only in the gap before the `gap`-th kept segment, or after the last.
    pub fn alternatives(&self, gap: usize) -> Vec<LineMap> {
        let mut kept: Vec<Segment> = [Segment::kept(0, 0, 0)]
            .into_iter()
            .chain(self.map.kept())
            .collect();
        let above = kept[gap];
        let below = kept.get(gap + 1).copied();
        let pairs = match below {
            Some(below)
                if self.map.moved().any(|m| {
                    (above.old_end()..below.old).contains(&m.old)
                        || (above.new_end()..below.new).contains(&m.new)
                }) =>
            {
                Vec::new()
            }
            Some(below) => self.slides(above, below),
            None => self.tail_gaps(above),
        };
        kept.drain(gap..kept.len().min(gap + 2));
        let with = |(above, below)| {
            kept.iter()
                .copied()
                .chain([above, below])
                .chain(self.map.moved())
                .collect()
        };
        pairs
            .into_iter()
            .map(|pair| self.map.with_segments(with(pair)))
            .filter(LineMap::holds_its_sorts)
            .collect()
    }

    fn hash(&self, side: usize, line: u32) -> u64 {
        self.outlines
            .map_or(0, |outlines| outlines[side].hash(line))
    }

    fn slides(&self, above: Segment, below: Segment) -> Vec<(Segment, Segment)> {
        let (removed, added) = (below.old - above.old_end(), below.new - above.new_end());
        let (side, start, width) = match (removed, added) {
            (0, 0) => return Vec::new(),
            (_, 0) => (0, above.old_end(), removed),
            (0, _) => (1, above.new_end(), added),
            // Lines that went and came in one place may have been typed over.
            _ => {
                let common = removed.min(added);
                let earlier =
                    Segment::kept(below.old - common, below.new - common, below.len + common);
                return vec![
                    (
                        Segment {
                            len: above.len + common,
                            ..above
                        },
                        below,
                    ),
                    (above, earlier),
                ];
            }
        };
        let repeats = |line: u32| self.hash(side, line) == self.hash(side, line + width);
        let up = (1..=above.len.min(FARTHEST))
            .take_while(|&step| repeats(start - step))
            .count() as i32;
        let down = (0..below.len.saturating_sub(1).min(FARTHEST))
            .take_while(|&step| repeats(start + step))
            .count() as i32;
        let mut steps: BTreeSet<i32> = (-up..=down)
            .filter(|step| (up + down) as usize <= FEW_PLACES || step.abs() <= 3)
            .collect();
        // Wrong references lie between where the gap is and where it should be.
        for ends in [0, 1] {
            let lines = self.hints.iter().flat_map(|&Hint { old, new, .. }| {
                let (first, last) = [old, new][ends].span(self.axis);
                [first, last]
                    .map(|line| line as i32 - [above.old_end(), above.new_end()][ends] as i32)
            });
            let within = lines.filter(|step| (-up - 1..=down + width as i32).contains(step));
            for step in within.clone().min().into_iter().chain(within.max()) {
                steps.extend(
                    (step - 2..=step + 2).chain(step - width as i32..=step - width as i32 + 1),
                );
            }
        }
        steps.extend([-up, down]);
        let slid = |step: i32| {
            let by = |value: u32, step: i32| value.wrapping_add_signed(step);
            let below = Segment::kept(
                by(below.old, step),
                by(below.new, step),
                by(below.len, -step),
            );
            (
                Segment {
                    len: by(above.len, step),
                    ..above
                },
                below,
            )
        };
        steps
            .range(-up..=down)
            .filter(|&&step| step != 0)
            .map(|&step| slid(step))
            .collect()
    }

    /// Inserts and deletes just past the content, of each size that something beyond it shifted by.
    fn tail_gaps(&self, last: Segment) -> Vec<(Segment, Segment)> {
        let shift = last.new as i32 - last.old as i32;
        let ends = match self.outlines {
            Some(outlines) => outlines.each_ref().map(Outline::end),
            None => self.sheets.map(|sheet| {
                sheet
                    .cells
                    .extent()
                    .map_or(0, |extent| extent.last.line(self.axis) + 1)
            }),
        };
        let formatted = self.sheets.map(|sheet| match self.axis {
            Axis::Row => sheet.formats.bands().last().map_or(0, |band| band.last),
            Axis::Column => {
                let runs = sheet
                    .formats
                    .bands()
                    .iter()
                    .filter_map(|band| sheet.formats.runs(band).last());
                runs.map(|run| u32::from(run.last)).max().unwrap_or(0)
            }
        });
        let start = ends[0]
            .min(ends[1].saturating_add_signed(-shift))
            .max(last.old);
        let hinted = self
            .hints
            .iter()
            .map(|Hint { old, new, .. }| [old, new].map(|range| range.last.line(self.axis)));
        // A period that is filled over stray formats has not deleted the blank lines that had them.
        let is_filled_over = (ends[1].saturating_add_signed(-shift) > start
            || (ends[1] == last.new && ends[0] == last.old && shift > 0))
            && formatted[1].saturating_add_signed(-shift) < formatted[0];
        let beyond = hinted
            .chain([ends])
            .chain((!is_filled_over).then_some(formatted))
            .filter(|&[old, _]| old >= start);
        let sizes: BTreeSet<i32> = beyond
            .map(|[old, new]| new as i32 - old as i32 - shift)
            .filter(|&size| size != 0)
            .collect();
        let mut sizes: Vec<i32> = sizes.into_iter().collect();
        sizes.sort_by_key(|size| size.abs());
        let gap = |size: i32| {
            let above = Segment {
                len: start - last.old,
                ..last
            };
            let (old, new) = (
                above.old_end() + (-size).max(0) as u32,
                above.new_end() + size.max(0) as u32,
            );
            let len = self
                .axis
                .size()
                .checked_sub(old.max(new))
                .filter(|&len| len > 0 && above.len < last.len)?;
            Some((above, Segment::kept(old, new, len)))
        };
        sizes.into_iter().take(3).filter_map(gap).collect()
    }
}
