//! References to a table's rows and columns, such as `Sales[[#Totals],[Qty]]` (MS-XLSB 2.5.98.52).

use super::scope::Scope;
use crate::xlsb::record::Record;

/// The bits of a `PtgRowType`.
const ROWS: [&str; 5] = ["All", "Headers", "Data", "Totals", "This Row"];
const SPACE_INSIDE_BRACKETS: u16 = 1 << 7;
const SPACE_AFTER_COMMA: u16 = 1 << 8;
const IS_INVALID: u16 = 1 << 12;
const IS_IN_OTHER_WORKBOOK: u16 = 1 << 13;

struct Selection {
    table: String,
    rows: u16,
    /// None for all of them, or one, or the first and the last.
    columns: Vec<String>,
}

/// A `PtgList`.
pub fn reference(input: &mut Record, extra: &mut Record, scope: &Scope) -> Option<String> {
    let (span, flags, table) = (input.u16(), input.u16(), input.u32());
    let ends = [input.u16(), input.u16()];
    if flags & IS_INVALID != 0 {
        return Some("#REF!".to_owned());
    }
    if flags & IS_IN_OTHER_WORKBOOK != 0 {
        return Some(scope.book_prefix(span)? + &spelled_out(extra).text(flags));
    }
    let table = scope.tables.get(&table)?;
    let ends = ends.get(..usize::from(flags & 0b11))?.iter();
    let columns = ends.map(|&index| table.columns.get(usize::from(index)).cloned());
    let selection = Selection {
        table: table.name.clone(),
        rows: flags >> 2,
        columns: columns.collect::<Option<_>>()?,
    };
    Some(selection.text(flags))
}

/// A `PtgExtraList`, with its `SxSu`.
fn spelled_out(extra: &mut Record) -> Selection {
    let (has_columns, rows, table) = (extra.u8() != 0, extra.u16(), extra.short_text());
    let count = if has_columns { extra.skip(2).u8() } else { 0 };
    let columns = (0..count.min(2)).map(|_| extra.skip(3).short_text());
    Selection {
        table,
        rows,
        columns: columns.collect(),
    }
}

impl Selection {
    fn text(&self, flags: u16) -> String {
        let Self { table, columns, .. } = self;
        let rows = ROWS.iter().zip(0..);
        let rows = rows.filter(|(_, bit)| self.rows >> bit & 1 != 0);
        let mut items: Vec<String> = rows.map(|(name, _)| format!("[#{name}]")).collect();
        if !columns.is_empty() {
            let columns: Vec<String> = columns.iter().map(|name| column(name)).collect();
            items.push(columns.join(":"));
        }
        let is_spaced = |name: &String| name.starts_with(' ') || name.ends_with(' ');
        match items.as_slice() {
            [only] if columns.len() < 2 && !columns.iter().any(is_spaced) => {
                format!("{table}{only}")
            }
            _ => {
                let space = |bit| if flags & bit != 0 { " " } else { "" };
                let items = items.join(&format!(",{}", space(SPACE_AFTER_COMMA)));
                format!("{table}[{0}{items}{0}]", space(SPACE_INSIDE_BRACKETS))
            }
        }
    }
}

fn column(name: &str) -> String {
    let mut text = String::from("[");
    for character in name.chars() {
        if matches!(character, '[' | ']' | '#' | '\'' | '@') {
            text.push('\'');
        }
        text.push(character);
    }
    text + "]"
}
