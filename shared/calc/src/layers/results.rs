//! The results of one layer, stored compactly.

use foldhash::HashMap;
use xldiff_formula::CellRef;
use xldiff_graph::Place;

use crate::{Scalar, Status};

/// Neighbouring cells share a tile, which spares most of the memory and cache misses of a map by cell.
const TILE_ROWS: u32 = 8;
const TILE_COLUMNS: u32 = 4;
type Tile = [u32; (TILE_ROWS * TILE_COLUMNS) as usize];

/// A place in eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Packed {
    sheet: u16,
    col: u16,
    row: u32,
}

impl From<Place> for Packed {
    #[inline]
    fn from((sheet, at): Place) -> Self {
        Self {
            sheet: sheet as u16,
            col: at.col as u16,
            row: at.row,
        }
    }
}

impl Packed {
    pub fn place(self) -> Place {
        (self.sheet.into(), CellRef::new(self.row, self.col.into()))
    }
}

/// What a value carries along from the cells that it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trail {
    /// A change of the what-if reached it.
    pub is_fed: bool,
    /// The first formula on its way that differs or is not calculated.
    pub doubt: Option<Packed>,
}

impl Trail {
    #[inline]
    pub fn join(&mut self, other: Trail) {
        self.is_fed |= other.is_fed;
        self.doubt = self.doubt.or(other.doubt);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum State {
    #[default]
    Pending,
    /// It waits for other cells, or is part of a cycle that is not closed yet. `order` tells when
    /// the earliest cell of that cycle was started.
    Open {
        order: u32,
    },
    Done(Status),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    /// Empty until there is one: a formula never gives an empty value.
    pub value: Scalar,
    pub state: State,
    pub trail: Trail,
}

#[derive(Default)]
pub(super) struct Results {
    /// Each cell of a tile holds the place of its entry, from 1.
    tiles: HashMap<Packed, Box<Tile>>,
    entries: Vec<Entry>,
}

/// The first cell of a place's tile, and the place within that tile.
#[inline]
fn tile_of((sheet, at): Place) -> (Packed, usize) {
    let (down, across) = (at.row % TILE_ROWS, at.col % TILE_COLUMNS);
    let first = CellRef::new(at.row - down, at.col - across);
    (
        (sheet, first).into(),
        (down * TILE_COLUMNS + across) as usize,
    )
}

impl Results {
    #[inline]
    pub fn get(&self, place: Place) -> Option<&Entry> {
        let (tile, within) = tile_of(place);
        self.entries
            .get((self.tiles.get(&tile)?[within] as usize).wrapping_sub(1))
    }

    /// The cell's entry, which starts as pending.
    #[inline]
    pub fn entry(&mut self, place: Place) -> &mut Entry {
        let (tile, within) = tile_of(place);
        let number = &mut self.tiles.entry(tile).or_default()[within];
        if *number == 0 {
            self.entries.push(Entry::default());
            *number = self.entries.len() as u32;
        }
        &mut self.entries[*number as usize - 1]
    }

    /// Makes every entry pending again, and gives how many there are.
    pub fn reset(&mut self) -> usize {
        self.entries.fill(Entry::default());
        self.entries.len()
    }
}
