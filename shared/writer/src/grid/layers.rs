//! A snapshot says how each cell looks. A file says it in layers: columns, then rows, then cells.

use xldiff_formula::{MAX_COLUMNS, MAX_ROWS};
use xldiff_snapshot::{Band, FormatId, Formats};

/// A row keeps its kind of layer unless the other would spare it this many empty cells.
const CELLS_WORTH_A_CHANGE: usize = 256;

/// The look of each of the sheet's columns in some row.
pub(super) type Looks = Vec<FormatId>;

pub(crate) fn looks_in(formats: &Formats, band: Option<&Band>) -> Looks {
    let row_format = band.and_then(|band| band.row_format);
    let mut looks = vec![row_format.unwrap_or_default(); MAX_COLUMNS as usize];
    let columns = formats.columns().iter().filter(|_| row_format.is_none());
    for run in columns.chain(band.map_or(&[][..], |band| formats.runs(band))) {
        looks[usize::from(run.first)..=usize::from(run.last)].fill(run.format);
    }
    looks
}

pub(super) struct Layers<'a> {
    formats: &'a Formats,
    /// What is below all content is what the columns look like.
    pub columns: Looks,
    /// The columns at which the column layer changes.
    column_edges: Vec<u32>,
}

/// How one row is to be written.
#[derive(Default)]
pub(super) struct RowLayer {
    pub format: Option<FormatId>,
    /// The spans of columns that need a cell even if they are empty.
    pub odd_spans: Vec<std::ops::Range<u32>>,
}

impl RowLayer {
    fn cell_count(&self) -> usize {
        self.odd_spans.iter().map(ExactSizeIterator::len).sum()
    }
}

impl<'a> Layers<'a> {
    pub fn new(formats: &'a Formats) -> Self {
        let columns = looks_in(formats, formats.band(MAX_ROWS - 1));
        let changes = |&col: &u32| columns[col as usize] != columns[col as usize - 1];
        Self {
            formats,
            column_edges: (1..MAX_COLUMNS).filter(changes).collect(),
            columns,
        }
    }

    /// The last row that does not look like the columns.
    pub fn last_odd_row(&self) -> Option<u32> {
        let bands = self.formats.bands();
        let last = bands.last()?;
        match last.last == MAX_ROWS - 1 {
            true => last.first.checked_sub(1),
            false => Some(last.last),
        }
    }

    /// `had_format` says whether the row had a format of its own.
    pub fn of_row(&self, row: u32, had_format: bool) -> RowLayer {
        let band = self.formats.band(row);
        let runs = band.map_or(&[][..], |band| self.formats.runs(band));
        let runs = runs.iter().chain(self.formats.columns());
        let mut edges: Vec<u32> = runs
            .flat_map(|run| [u32::from(run.first), u32::from(run.last) + 1])
            .chain(self.column_edges.iter().copied())
            .chain([0, MAX_COLUMNS])
            .collect();
        edges.sort_unstable();
        edges.dedup();
        let with = |format: Option<FormatId>| {
            let spans = edges.windows(2).map(|ends| ends[0]..ends[1]);
            let is_odd = |span: &std::ops::Range<u32>| {
                let below = format.unwrap_or(self.columns[span.start as usize]);
                self.formats.in_band(band, span.start) != below
            };
            RowLayer {
                format,
                odd_spans: spans.filter(is_odd).collect(),
            }
        };
        let own = Some(self.formats.in_band(band, MAX_COLUMNS - 1));
        let (usual, other) = if had_format { (own, None) } else { (None, own) };
        let usual = with(usual);
        if usual.cell_count() <= CELLS_WORTH_A_CHANGE {
            return usual;
        }
        let other = with(other);
        match other.cell_count() + CELLS_WORTH_A_CHANGE < usual.cell_count() {
            true => other,
            false => usual,
        }
    }
}
