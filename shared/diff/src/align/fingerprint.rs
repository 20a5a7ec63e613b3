//! What a cell holds, in a form that survives every shift: a formula counts without its references.

use xldiff_formula::{Formula, TokenKind, tokenize};
use xldiff_snapshot::{Cell, Cells, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::grid::{Lines, Token};
use crate::mapping::google_formula;
use crate::options::Options;
use crate::sequence::mix;

pub(crate) struct Fingerprints<'a> {
    cells: &'a Cells,
    formulas: Vec<u32>,
    options: &'a Options,
}

/// A deleted target leaves `#REF!` where its reference was, so that is left out too.
fn skeleton(formula: &Formula) -> u32 {
    if formula.references().len() == 0
        && let Some(written) = google_formula(formula.tail())
    {
        return skeleton(&Formula::parse(&written, Default::default()));
    }
    let pieces = formula
        .references()
        .map(|reference| reference.before)
        .chain([formula.tail()]);
    let mut hash = 1;
    let mut add = |text: &str| text.bytes().for_each(|byte| hash = mix(hash, byte.into()));
    for piece in pieces {
        if piece.contains('!') {
            let kept = tokenize(piece)
                .filter(|token| token.kind != TokenKind::Prefix && token.text != "#REF!");
            kept.for_each(|token| add(token.text));
        } else {
            add(piece);
        }
    }
    hash as u32
}

impl<'a> Fingerprints<'a> {
    pub fn new(cells: &'a Cells, options: &'a Options) -> Self {
        Self {
            cells,
            options,
            formulas: cells.formulas().iter().map(skeleton).collect(),
        }
    }

    /// `None` for a cell that only shows another's result.
    #[inline(always)]
    pub fn of(&self, cell: &Cell<'_>) -> Option<u32> {
        Some(match (cell.formula, cell.value.plain()) {
            _ if cell.is_filled => return None,
            (Some(id), _) => self.formulas[id.index()],
            (_, Value::Number(number)) => mix(self.options.coarse(number), 2) as u32,
            (_, Value::Text(text) | Value::Error(text)) => xxh3_64(text.as_bytes()) as u32,
            (_, value) => u32::from(value == Value::Boolean(true)),
        })
    }

    pub fn rows(&self) -> Lines {
        let mut lines = Lines::with_capacity(self.cells.len());
        for row in self.cells.rows() {
            let token = |cell: Cell<'_>| {
                Some(Token {
                    across: cell.at.col,
                    print: self.of(&cell)?,
                })
            };
            lines.push(row.number, row.cells().filter_map(token));
        }
        lines
    }

    /// The distinct fingerprints of the first cells, sorted.
    pub fn sketch(&self) -> Vec<u32> {
        const CELLS: usize = 2000;
        let mut prints: Vec<u32> = self
            .cells
            .iter()
            .take(CELLS)
            .filter_map(|cell| self.of(&cell))
            .collect();
        prints.sort_unstable();
        prints.dedup();
        prints
    }
}
