//! Follows the graph backwards, to all that some cells rest on.

use std::collections::BTreeMap;

use xldiff_formula::Range;

use crate::{Graph, Pending, Place, Reach, RunCells, swept};

pub struct Upstream {
    /// Each range that is read on the way, with its sheet, and how many runs away from the start that is.
    pub ranges: BTreeMap<(usize, Range), usize>,
    /// No other cell can matter: the budget reached, and each formula on the way is resolved.
    pub is_whole: bool,
}

impl Graph<'_> {
    /// `budget` is in looks into the graph.
    pub fn upstream(&self, places: impl IntoIterator<Item = Place>, budget: usize) -> Upstream {
        let (mut reach, mut ranges, mut is_resolved) =
            (Reach::new(self, budget), BTreeMap::new(), true);
        let mut read = |reach: &mut Reach<'_>, sheet, range, depth| {
            ranges.entry((sheet, range)).or_insert_with(|| {
                self.sources(sheet, range)
                    .for_each(|it| reach.visit(it.run, it.cells, depth + 1));
                depth
            });
        };
        for (sheet, at) in places {
            read(&mut reach, sheet, at.into(), 0);
        }
        while let Some(Pending { run, cells, depth }) = reach.take_pending() {
            is_resolved &= !self.is_unresolved(run);
            let links = self.links(&self.runs[run]).cells.iter();
            let spelled_out = links.map(|link| (link.sheet, swept(link.area, cells)));
            for (sheet, range) in spelled_out.chain(self.learned.read_by(RunCells { run, cells })) {
                read(&mut reach, sheet, range, depth);
            }
        }
        Upstream {
            ranges,
            is_whole: is_resolved && reach.is_complete(),
        }
    }
}
