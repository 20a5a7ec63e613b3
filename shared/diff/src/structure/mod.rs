//! Entries for rows, columns and blocks that came, went, moved or were sorted.

mod in_place;

use xldiff_formula::{Axis, CellRef, Range};

use crate::cells::{Difference, Differences};
use crate::references::Mapper;
use crate::{Action, Category, Change, PartOf, Place, SheetPair};

type Spans = Vec<(u32, u32)>;

fn holds(spans: &Spans, (first, last): (u32, u32)) -> bool {
    let span = spans.get(spans.partition_point(|span| span.1 < first));
    span.is_some_and(|span| span.0 <= first && last <= span.1)
}

/// The lines of one sheet that a person would say were added or removed. Each field has the rows,
/// then the columns.
#[derive(Default)]
pub(crate) struct Structure {
    inserted: [Spans; 2],
    deleted: [Spans; 2],
    /// Typed below or beside all content, cleared from there, or typed over with something else.
    filled: [Spans; 2],
    emptied: [Spans; 2],
}

impl Structure {
    /// Only the lines that shifted others.
    pub fn of_alignment(pair: &SheetPair) -> Self {
        Self {
            inserted: Axis::BOTH.map(|axis| pair.map(axis).added()),
            deleted: Axis::BOTH.map(|axis| pair.map(axis).removed()),
            ..Self::default()
        }
    }

    pub fn new(mapper: &Mapper<'_>, pair: &SheetPair, differences: &[Difference]) -> Self {
        let mut this = Self::of_alignment(pair);
        if !mapper.options.align {
            return this;
        }
        let in_place = differences.iter().filter_map(|d| d.old.zip(d.new));
        let edits: Vec<(CellRef, CellRef)> = (in_place
            .filter(|&(from, _)| mapper.alignment.block_from(from).is_none()))
        .map(|((_, from), (_, to))| (from, to))
        .collect();
        if edits.is_empty() {
            return this;
        }
        for (index, axis) in Axis::BOTH.into_iter().enumerate() {
            let is_free = |(from, to): &(CellRef, CellRef)| {
                this.came((*to).into())
                    .or(this.went((*from).into()))
                    .is_none()
            };
            let free: Vec<_> = edits.iter().copied().filter(is_free).collect();
            [this.filled[index], this.emptied[index]] = in_place::lines(mapper, pair, axis, &free);
        }
        this
    }

    fn find(spans: [&[Spans; 2]; 2], range: Range) -> Option<PartOf> {
        let within = |&(index, axis): &(usize, Axis)| {
            spans
                .iter()
                .any(|spans| holds(&spans[index], range.span(axis)))
        };
        Axis::BOTH
            .into_iter()
            .enumerate()
            .find(within)
            .map(|(_, axis)| PartOf::of_lines(axis))
    }

    /// Whether a new range lies in added rows, or in added columns.
    pub fn came(&self, range: Range) -> Option<PartOf> {
        Self::find([&self.inserted, &self.filled], range)
    }

    /// Whether an old range lay in removed rows, or in removed columns.
    pub fn went(&self, range: Range) -> Option<PartOf> {
        Self::find([&self.deleted, &self.emptied], range)
    }

    /// How many edits the cells and lines of a sheet would give.
    pub fn entry_count(mapper: &Mapper<'_>, pair: &SheetPair, found: &Differences) -> usize {
        let this = Self::new(mapper, pair, &found.list);
        let is_own = |(from, to): &(Place, Place)| {
            this.went(from.1.into())
                .or(this.came(to.1.into()))
                .is_none()
        };
        let in_place = found.list.iter().filter_map(|it| it.old.zip(it.new));
        let sorts: usize = found.sorts.iter().map(|sort| 1 + sort.edits.len()).sum();
        in_place.filter(is_own).count() + sorts + this.changes(mapper, pair).len()
    }

    /// The added lines, as ranges.
    pub fn added(&self) -> impl Iterator<Item = Range> {
        Axis::BOTH
            .into_iter()
            .enumerate()
            .flat_map(|(index, axis)| {
                let spans = self.inserted[index].iter().chain(&self.filled[index]);
                spans.map(move |&(first, last)| Range::lines(axis, first, last))
            })
    }

    pub fn changes(&self, mapper: &Mapper<'_>, pair: &SheetPair) -> Vec<Change> {
        let name = mapper.new.sheets[pair.new].name.as_str();
        let mut changes = Vec::new();
        for (index, axis) in Axis::BOTH.into_iter().enumerate() {
            let lines = |(first, last): (u32, u32)| vec![Range::lines(axis, first, last)];
            let entry = |action, span| Change {
                ranges: lines(span),
                ..Change::new(Category::of_lines(axis), action, Some(name))
            };
            changes.extend(
                self.inserted[index]
                    .iter()
                    .map(|&span| entry(Action::Added, span)),
            );
            changes.extend(
                self.deleted[index]
                    .iter()
                    .map(|&span| entry(Action::Removed, span)),
            );
            for (action, spans) in [
                (Action::Added, &self.filled),
                (Action::Removed, &self.emptied),
            ] {
                for mut change in spans[index].iter().map(|&span| entry(action, span)) {
                    change.about_mut().data.in_place = true;
                    changes.push(change);
                }
            }
            for moved in pair.map(axis).moved() {
                let old_ranges = lines((moved.old, moved.old_end() - 1));
                changes.push(Change {
                    old_ranges,
                    ..entry(Action::Moved, (moved.new, moved.new_end() - 1))
                });
            }
            for sort in pair.map(axis).sorts() {
                let places = sort.iter().map(|&(_, new)| new);
                let mut change = entry(
                    Action::Reordered,
                    (places.clone().min().unwrap_or(0), places.max().unwrap_or(0)),
                );
                change.old_ranges = lines((sort[0].0, sort[sort.len() - 1].0));
                change.old_ranges.retain(|range| *range != change.ranges[0]);
                change.about_mut().data.order =
                    sort.iter().map(|&(old, new)| (old + 1, new + 1)).collect();
                changes.push(change);
            }
        }
        for block in mapper
            .alignment
            .blocks()
            .iter()
            .filter(|block| block.new_sheet == pair.new)
        {
            let mut change = Change::new(Category::Range, Action::Moved, Some(name));
            (change.ranges, change.old_ranges) = (vec![block.new], vec![block.old]);
            if let Some(from) = mapper
                .alignment
                .of_old(block.old_sheet)
                .filter(|from| from.new != pair.new)
            {
                change.about_mut().data.old_sheet = Some(mapper.new.sheets[from.new].name.clone());
            }
            changes.push(change);
        }
        changes
    }
}
