//! A binary sheet: its cells are streamed to the builder, and the rest is handed back as a tree.

use std::collections::HashMap;
use std::io::Read;
use std::mem::take;

use foldhash::fast::RandomState;
use xldiff_formula::{CellRef, MAX_COLUMNS, MAX_ROWS, Range};
use xldiff_package::ReadError;
use xldiff_package::xml::Element;
use xldiff_snapshot::{FillKind, FormulaId, Number, TextId, Value};

use super::formula::scope::Scope;
use super::formula::{Site, operand};
use super::layout::{self, Password};
use super::outside_cells::Formulas;
use super::record::{Record, Records, Tokens};
use super::rules::Rules;
use super::strings::rich_text;
use super::tree::Tree;
use crate::cells::{Context, Line, SheetBuilder, SheetContent};
use crate::limits::{FORMULA_EXPANSION, FORMULA_GRACE_BYTES};

const ROW: u16 = 0;
const CELL_METADATA: u16 = 49;
const VALUE_METADATA: u16 = 50;
const COLUMN: u16 = 60;
const RICH_TEXT_CELL: u16 = 62;
const END_OF_SHEET: u16 = 130;
const START_OF_CELLS: u16 = 145;
const END_OF_CELLS: u16 = 146;
const ARRAY_FORMULA: u16 = 426;
const SHARED_FORMULA: u16 = 427;
const DATA_TABLE: u16 = 428;
/// Bounds the memory that a sheet of all different formulas spends on remembering them.
const REMEMBERED_FORMULAS: usize = 1 << 16;

pub fn sheet(
    content: impl Read,
    context: Context,
    scope: &Scope,
    index: usize,
    newer_dxfs: &[Element],
) -> Result<(SheetContent, Element), ReadError> {
    let mut grid = Grid::new(context, scope, index);
    let (mut formulas, mut password) = (Formulas::new(scope, Some(index)), Password::default());
    let mut rules = Rules {
        formulas: &mut formulas,
        newer_dxfs,
        choices: None,
    };
    let (mut records, mut tree) = (Records::new(content), Tree::new("worksheet"));
    let mut has_ended = false;
    while let Some(mut record) = records.next()? {
        if grid.take(&mut record)? {
            continue;
        }
        has_ended |= record.kind == END_OF_SHEET;
        tree.add(record, |record| {
            let start = record.clone();
            layout::decode(record, &mut password).or_else(|| {
                *record = start;
                rules.decode(record)
            })
        })?;
    }
    if !has_ended {
        return Err(ReadError::damaged("the sheet is cut off"));
    }
    let (mut content, tree) = (grid.builder.finish(), tree.finish());
    content
        .warnings
        .extend(tree.problems.into_iter().chain(formulas.problem()));
    Ok((content, tree.root))
}

struct Cell {
    at: CellRef,
    style: u32,
    value: Value<TextId>,
    metadata: Metadata,
}

/// What the records just before a cell say of it.
#[derive(Default)]
struct Metadata {
    is_dynamic: bool,
    /// The picture or data type that it shows, counted from 1.
    value: Option<u32>,
}

struct Grid<'a> {
    builder: SheetBuilder<'a>,
    scope: &'a Scope,
    site: Site<'a>,
    at: CellRef,
    is_open: bool,
    metadata: Metadata,
    /// A cell that may be followed by the formula that it points at.
    waiting: Option<Cell>,
    /// A data table's record comes before its first cell, which holds only a value.
    data_table: Option<(Range, String)>,
    /// By the cell that each came with. An array gives its other cells no formula.
    shared: HashMap<CellRef, Option<FormulaId>, RandomState>,
    decoded: HashMap<Vec<u8>, FormulaId, RandomState>,
    key: Vec<u8>,
    text: String,
    /// The bytes of tokens decoded so far, and of the text that they gave.
    token_bytes: u64,
    text_bytes: u64,
}

impl<'a> Grid<'a> {
    fn new(context: Context<'a>, scope: &'a Scope, index: usize) -> Self {
        Self {
            builder: SheetBuilder::new(context),
            scope,
            site: Site {
                sheet: Some(index),
                ..Site::default()
            },
            at: CellRef::default(),
            is_open: false,
            metadata: Metadata::default(),
            waiting: None,
            data_table: None,
            shared: HashMap::default(),
            decoded: HashMap::default(),
            key: Vec::new(),
            text: String::new(),
            token_bytes: FORMULA_GRACE_BYTES / FORMULA_EXPANSION.max,
            text_bytes: 0,
        }
    }

    /// Whether the record was one of the grid's.
    #[inline]
    fn take(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        if let Some(cell) = self.waiting.take()
            && self.settle(cell, record)?
        {
            return Ok(true);
        }
        match record.kind {
            START_OF_CELLS | END_OF_CELLS => self.is_open = record.kind == START_OF_CELLS,
            // After the cells, Excel for Mac uses these numbers for the state of its page layout view.
            0..=18 if !self.is_open => {}
            ROW => self.row(record),
            1..=18 | RICH_TEXT_CELL => self.cell(record)?,
            COLUMN => self.columns(record),
            CELL_METADATA => self.metadata.is_dynamic = true,
            VALUE_METADATA => self.metadata.value = Some(record.u32()),
            DATA_TABLE => self.data_table = Some((record.range(), operand::data_table(record))),
            // A row's descent, and the brackets around it.
            37 | 38 | 1024 => {}
            _ => return Ok(false),
        }
        record.sound().ok_or_else(|| {
            ReadError::damaged(format_args!("a record near {} is cut off", self.at))
        })?;
        Ok(true)
    }

    fn row(&mut self, record: &mut Record) {
        let (row, style, twips) = (record.u32(), record.u32(), record.u16());
        let flags = record.skip(1).u8();
        self.at = CellRef::new(row.min(MAX_ROWS), 0);
        let line = Line {
            style: (flags & 0x40 != 0).then_some(style),
            hidden: flags & 0x10 != 0,
            level: flags & 7,
            size: (flags & 0x20 != 0).then(|| f64::from(twips) / 20.0),
        };
        self.builder.row(row, line);
    }

    fn columns(&mut self, record: &mut Record) {
        let [first, last, width, style] = [(); 4].map(|()| record.u32());
        let [flags, level] = record.array();
        let is_chosen = flags & 0b110 == 0b010;
        let line = Line {
            style: Some(style),
            hidden: flags & 1 != 0,
            level: level & 7,
            size: is_chosen.then(|| f64::from(width) / 256.0),
        };
        self.builder.columns(first, last, line);
    }

    #[inline]
    fn cell(&mut self, record: &mut Record) -> Result<(), ReadError> {
        // Types 12 to 18 are 1 to 7 without a column: the cell is the next in its row.
        let kind = match record.kind {
            short @ 12..=18 => short - 11,
            kind => {
                self.at.col = record.u32().min(MAX_COLUMNS);
                kind
            }
        };
        let (at, style) = (self.at, record.u32() & 0x00FF_FFFF);
        self.at.col = (at.col + 1).min(MAX_COLUMNS);
        let cell = Cell {
            at,
            style,
            value: self.value(kind, at, record)?,
            metadata: take(&mut self.metadata),
        };
        let formula = if let 8..=11 = kind {
            let tokens = record.skip(2).tokens();
            match tokens
                .anchor()
                .map(|anchor| self.shared.get(&anchor).filter(|_| anchor != at))
            {
                Some(Some(&formula)) => formula,
                Some(None) => {
                    self.waiting = Some(cell);
                    return Ok(());
                }
                None if tokens.code.is_empty() => None,
                None => Some(self.own_formula(tokens, at)?),
            }
        } else if let Some((range, text)) = self.data_table.take_if(|(range, _)| range.contains(at))
        {
            self.builder.fill(FillKind::DataTable, at, range);
            Some(self.builder.formula(&text, at)?)
        } else {
            None
        };
        self.add(cell, formula);
        Ok(())
    }

    #[inline]
    fn add(&mut self, cell: Cell, formula: Option<FormulaId>) {
        let value = match cell.metadata.value {
            Some(number) => self
                .builder
                .rich_value(cell.at, number, cell.value, formula.is_some()),
            None => cell.value,
        };
        self.builder.cell(cell.at, cell.style, value, formula);
    }

    #[inline]
    fn value(
        &mut self,
        kind: u16,
        at: CellRef,
        record: &mut Record,
    ) -> Result<Value<TextId>, ReadError> {
        Ok(match kind {
            2 => self.number(record.packed_number())?,
            5 | 9 => self.number(record.f64())?,
            3 | 11 => {
                let code = record.u8();
                let name =
                    operand::error(code).map_or_else(|| format!("#ERROR{code}!"), str::to_owned);
                Value::Error(self.builder.text(&name)?)
            }
            4 | 10 => Value::Boolean(record.u8() != 0),
            RICH_TEXT_CELL => {
                self.builder.mark_next(&rich_text(record, &mut self.text));
                Value::Text(self.builder.text(&self.text)?)
            }
            6 | 8 => {
                record.text_into(&mut self.text);
                Value::Text(self.builder.text(&self.text)?)
            }
            7 => self.builder.shared_text(at, record.u32() as usize),
            _ => Value::Empty,
        })
    }

    #[inline]
    fn number(&mut self, number: f64) -> Result<Value<TextId>, ReadError> {
        self.builder.next_digits = Some(number);
        match Number::from_f64(number) {
            Some(number) => Ok(Value::Number(number)),
            None => self.builder.text("#NUM!").map(Value::Error),
        }
    }

    fn own_formula(&mut self, tokens: Tokens, at: CellRef) -> Result<FormulaId, ReadError> {
        let has_key = tokens.relative_key(at, &mut self.key).is_some();
        if has_key && let Some(&id) = self.decoded.get(&self.key) {
            return Ok(id);
        }
        let Some(text) = self.decode(tokens, self.site)? else {
            return self.undecoded(tokens, at);
        };
        let id = self.builder.formula(&text, at)?;
        if has_key {
            if self.decoded.len() == REMEMBERED_FORMULAS {
                self.decoded.clear();
            }
            self.decoded.insert(self.key.clone(), id);
        }
        Ok(id)
    }

    fn decode(&mut self, tokens: Tokens, site: Site) -> Result<Option<String>, ReadError> {
        let text = tokens.decode(self.scope, site);
        self.token_bytes += (tokens.code.len() + tokens.extra.len()) as u64;
        self.text_bytes += text.as_ref().map_or(0, String::len) as u64;
        FORMULA_EXPANSION.check(self.text_bytes.div_ceil(self.token_bytes))?;
        Ok(text)
    }

    fn undecoded(&mut self, tokens: Tokens, at: CellRef) -> Result<FormulaId, ReadError> {
        let warning = "could not be decoded, and stands as UNDECODED with a fingerprint";
        self.builder
            .warn(format_args!("the formula in {at} {warning}"));
        self.builder.formula(&tokens.placeholder(), at)
    }

    /// Gives a waiting cell its formula. Says whether `record` held it.
    fn settle(&mut self, cell: Cell, record: &mut Record) -> Result<bool, ReadError> {
        let at = cell.at;
        let is_its_formula = matches!(record.kind, ARRAY_FORMULA | SHARED_FORMULA);
        let range = if is_its_formula {
            record.range()
        } else {
            Range::from(at)
        };
        let (formula, fill) = match record.kind {
            SHARED_FORMULA => {
                let (tokens, mut site) = (record.tokens(), self.site);
                site.origin = at;
                match self.decode(tokens, site)? {
                    Some(text) => (self.builder.formula(&text, at)?, None),
                    None => (self.undecoded(tokens, at)?, None),
                }
            }
            ARRAY_FORMULA => {
                let kind = if cell.metadata.is_dynamic {
                    FillKind::Spill
                } else {
                    FillKind::Array
                };
                (self.own_formula(record.skip(1).tokens(), at)?, Some(kind))
            }
            _ => (self.undecoded(Tokens::default(), at)?, None),
        };
        if let Some(kind) = fill {
            self.builder.fill(kind, at, range);
        }
        for anchor in [at, range.first] {
            self.shared
                .insert(anchor, fill.is_none().then_some(formula));
        }
        self.add(cell, Some(formula));
        Ok(is_its_formula)
    }
}
