//! Some cells of one version.

use foldhash::HashSet;
use xldiff_formula::Range;
use xldiff_graph::Place;

pub(super) type Places = HashSet<Place>;

/// Each range comes with its sheet.
pub(super) type Ranges = Vec<(usize, Range)>;
