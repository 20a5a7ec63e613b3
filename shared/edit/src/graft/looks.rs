//! Gives a copy back the formats that openpyxl's save changed.
//!
//! It writes no style for a cell that looks plain, and no empty cell without a style, so that those take the look of
//! their row or column. It spreads the border of a merged range over its cells, and forgets the fonts within a text.

use xldiff_diff::{Appearance, Change, Operation, SheetPair, format_run};
use xldiff_formula::{Axis, CellRef, MAX_ROWS, Range};

use xldiff_snapshot::{Format, FormatId, RichText, Snapshot};
use xldiff_writer::StoredSheet;

use super::takings::Sides;

/// `changes` lead from the original to the copy.
pub(super) fn mended(sides: &Sides<'_>, changes: &[Change]) -> Snapshot {
    let mut mended = sides.copy.clone();
    for pair in sides.alignment.pairs() {
        let restyled = changes.iter().flat_map(|it| match &it.operation {
            Operation::SetFormats(edit) if edit.sheet.new == Some(pair.new) => &edit.ranges[..],
            _ => &[],
        });
        let restyled = Vec::from_iter(restyled.copied());
        if restyled.is_empty() {
            continue;
        }
        let looks = Looks::new(sides, pair);
        let pieces = restyled.into_iter().flat_map(|it| looks.even_pieces(it));
        let paint = Vec::from_iter(pieces.flat_map(|it| looks.paint_for(it)));
        let appearance = Appearance::of(&mended, pair.new).painted(&paint);
        mended.sheets[pair.new].formats = appearance.formats;
        mended.formats = appearance.format_table.to_vec();
    }
    // A script that asked for the fonts within texts has them as it wants them.
    if sides.copy.sheets.iter().all(|it| it.rich_text.is_empty()) {
        give_fonts_back(sides, &mut mended);
    }
    mended
}

fn give_fonts_back(sides: &Sides<'_>, mended: &mut Snapshot) {
    let mut fonts = vec![Vec::new(); mended.sheets.len()];
    for (index, sheet) in sides.original.sheets.iter().enumerate() {
        for (at, runs) in sheet.rich_text.iter() {
            let Some(to) = sides.alignment.forward((index, at)) else {
                continue;
            };
            let [old, new] =
                [(sides.original, (index, at)), (&*mended, to)].map(|(book, place)| {
                    let sheet = &book.sheets[place.0];
                    let text = sheet.cells.get(place.1).and_then(|it| it.value.text());
                    (text, &book.format(sheet.formats.at(place.1)).font)
                });
            fonts[to.0].extend((old == new).then(|| (to.1, runs.into())));
        }
    }
    for (sheet, fonts) in mended.sheets.iter_mut().zip(fonts) {
        sheet.rich_text = RichText::new(fonts);
    }
}

/// One sheet of both workbooks, in the copy's addresses.
struct Looks<'a> {
    pair: &'a SheetPair,
    old: Appearance,
    new: Appearance,
    stored: [&'a StoredSheet; 2],
    sides: &'a Sides<'a>,
}

impl<'a> Looks<'a> {
    fn new(sides: &'a Sides<'a>, pair: &'a SheetPair) -> Self {
        Self {
            pair,
            old: Appearance::of(sides.original, pair.old).carried(pair),
            new: Appearance::of(sides.copy, pair.new),
            stored: sides.stored_of(pair),
            sides,
        }
    }

    fn at(&self, at: CellRef) -> [&Format; 2] {
        [&self.old, &self.new].map(|it| &it.format_table[it.formats.at(at).0 as usize])
    }

    /// Splits a range into those that have one old look and one new look.
    fn even_pieces(&self, range: Range) -> Vec<Range> {
        let (mut pieces, mut at) = (Vec::new(), range.first);
        while at.row <= range.last.row {
            let [old, new] = [&self.old, &self.new].map(|it| format_run(&it.formats, at).1);
            let last = CellRef::new(
                old.row.min(new.row).min(range.last.row),
                old.col.min(new.col).min(range.last.col),
            );
            pieces.push(Range::new(at, last));
            at = match last.col == range.last.col {
                true => CellRef::new(last.row + 1, range.first.col),
                false => CellRef::new(at.row, last.col + 1),
            };
        }
        pieces
    }

    /// It confuses the default format with the one that has no alignment, no protection and the first font.
    fn is_plain(&self, format: &Format) -> bool {
        let default = &self.old.format_table[FormatId::DEFAULT.0 as usize];
        let bare = Format {
            align: Default::default(),
            protection: Default::default(),
            ..default.clone()
        };
        let below_all = |col| CellRef::new(MAX_ROWS - 1, col);
        let of_column = self.stored[1]
            .bare_column
            .map(|it| self.at(below_all(it))[1]);
        format == default || *format == bare || of_column == Some(format)
    }

    /// The looks that an even piece is to get, each over those before it.
    fn paint_for(&self, piece: Range) -> Vec<(Range, Format)> {
        let [old, new] = self.at(piece.first);
        let ([before, after], was_plain) = (self.stored, self.is_plain(old));
        let mut paint = Vec::new();
        if was_plain && self.is_plain(new) {
            paint.push((piece, old.clone()));
        } else if was_plain {
            let rows = before
                .formatted_rows
                .range(piece.first.row..=piece.last.row);
            let bared = rows.filter(|it| !after.formatted_rows.contains(it));
            let in_piece = |&row: &u32| piece.with_span(Axis::Row, (row, row));
            paint.extend(bared.map(|row| (in_piece(row), old.clone())));
        }
        let is_painted = !paint.is_empty();
        let stored_in = |sheet: &'a StoredSheet, range: Range| {
            let cells = sheet.cells.range(range.first..=range.last).map(|it| *it.0);
            cells.filter(move |&at| range.contains(at))
        };
        let corners = [piece.first, piece.last].map(|it| self.pair.slot_backward(it));
        let old_cells = (corners[0].zip(corners[1]).into_iter())
            .flat_map(|(first, last)| stored_in(before, Range::new(first, last)))
            .filter_map(|at| self.pair.forward(at).filter(|&at| piece.contains(at)));
        for at in old_cells.chain(stored_in(after, piece)) {
            match self.is_by_save(at, was_plain) {
                true => paint.push((at.into(), old.clone())),
                false => paint.extend(is_painted.then(|| (at.into(), new.clone()))),
            }
        }
        paint
    }

    /// This is for a cell that one of the two sheets stores.
    fn is_by_save(&self, at: CellRef, was_plain: bool) -> bool {
        let ([old, new], [before, after]) = (self.at(at), self.stored);
        if let Some(merged) = self.sides.merged_around((self.pair.new, at)) {
            let is_hidden = at != merged.first;
            let with_old_border = Format {
                border: old.border.clone(),
                ..new.clone()
            };
            if self.has_old_frame(merged, at) && (is_hidden || with_old_border == *old) {
                return true;
            }
        }
        if after.cells.get(&at) == Some(&true) {
            // It takes this code for that of the built-in format 47.
            let number = "mm:ss.0".to_owned();
            return old.number == "mmss.0"
                && *new
                    == Format {
                        number,
                        ..old.clone()
                    };
        }
        // A cell that the script typed into gets no style, where Excel would give it that of its row or column.
        let was_stored =
            (self.pair.slot_backward(at)).is_some_and(|it| before.cells.contains_key(&it));
        was_plain || !was_stored
    }

    /// Whether a cell of a merged range has only lines that it, or a corner, had, and the first cell lost none.
    fn has_old_frame(&self, merged: Range, at: CellRef) -> bool {
        let lines = |at: CellRef, side: usize| &self.at(at)[side].border.0;
        let is_old = |line| {
            let mut cells = [at, merged.first, merged.last].into_iter();
            cells.any(|at| lines(at, 0).contains(line))
        };
        let first = lines(merged.first, 1);
        lines(at, 1).iter().all(is_old)
            && lines(merged.first, 0).iter().all(|it| first.contains(it))
    }
}
