//! What a cell holds once a person has typed into it, as Excel reads that. Every command that takes a
//! typed value or formula reads it here.

use std::collections::BTreeSet;

use xldiff_formula::{CellRef, ERRORS, Expr, Spelling, why_refused, with_table_name};

use crate::{Calendar, Kind, Number, Reading, Snapshot, Unit, Value};

/// In characters.
const LONGEST_TEXT: usize = 32_767;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// An empty value clears the cell.
    Value(Value<String>),
    /// The text is without its `=`.
    Formula { text: String, is_array: bool },
}

/// All that decides how a cell takes what is typed into it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EntryCell {
    pub calendar: Calendar,
    pub number_format: String,
    /// Text in place of a number is most likely a number that was not understood, so it is refused.
    pub holds_number: bool,
    /// The name of the table that the cell is in.
    pub table: Option<String>,
    /// In lower case, the names and tables that stand for several cells.
    pub blocks: BTreeSet<String>,
}

impl EntryCell {
    pub fn at(snapshot: &Snapshot, (sheet, at): (usize, CellRef)) -> Self {
        let own = &snapshot.sheets[sheet];
        let is_block =
            |formula| Expr::parse(formula).is_ok_and(|tree| tree.needs_array(&|_| false));
        let names = snapshot
            .names()
            .filter(|(_, it)| is_block(it.refers_to))
            .map(|(_, it)| it.name);
        let tables = snapshot
            .objects_of(Kind::Table)
            .map(|(_, it)| it.name.as_str());
        let table = own
            .objects_of(Kind::Table)
            .find(|it| it.ranges.iter().any(|it| it.contains(at)));
        Self {
            calendar: snapshot.calendar,
            number_format: snapshot.format(own.formats.at(at)).number.clone(),
            holds_number: own
                .cells
                .get(at)
                .is_some_and(|it| it.value.number().is_some()),
            table: table.map(|it| it.name.clone()),
            blocks: names.chain(tables).map(str::to_lowercase).collect(),
        }
    }

    /// Reads what was typed, or says why the cell cannot take it.
    pub fn read(&self, typed: &str) -> Result<Entry, String> {
        let typed = typed.trim();
        if typed.chars().count() > LONGEST_TEXT {
            return Err(format!("a cell holds at most {LONGEST_TEXT} characters"));
        }
        let text = |text: &str| Ok(Entry::Value(Value::Text(text.to_owned())));
        match (typed.strip_prefix('\''), typed.strip_prefix('=')) {
            _ if typed.is_empty() => Ok(Entry::Value(Value::Empty)),
            (Some(quoted), _) => text(quoted),
            _ if self.number_format == "@" => text(typed),
            (_, Some(formula)) => self.formula(formula),
            _ => match self.value(typed) {
                Some(value) => Ok(Entry::Value(value)),
                None if typed.starts_with(['+', '-']) && Expr::parse(typed).is_ok() => {
                    self.signed(typed)
                }
                None if self.holds_number => Err(format!(
                    "the cell holds a number, and {typed:?} is not clearly one. Write a number as 1250.5 or 27%, \
                     a date as 2026-01-31, a formula with its own = (B3==B2*2), or text after an apostrophe"
                )),
                None => text(typed),
            },
        }
    }

    /// Excel takes `+A1*2` and `-A1` for formulas. It does so with `+1-555-0100` and `- rent` too, where
    /// hardly anyone means one.
    fn signed(&self, typed: &str) -> Result<Entry, String> {
        let calculates =
            |it: &Expr<'_>| matches!(it, Expr::Area { .. } | Expr::Table { .. } | Expr::Call(_));
        match !typed[1..].starts_with(' ') && Expr::parse(typed).is_ok_and(|it| it.any(calculates))
        {
            true => self.formula(typed),
            false => Err(format!(
                "{typed:?} could be a formula or text; put = before a formula, or an apostrophe before text"
            )),
        }
    }

    fn formula(&self, typed: &str) -> Result<Entry, String> {
        let text = with_table_name(&Spelling::default().show(typed), self.table.as_deref());
        let text = text.ok_or(
            "the cell is in no table, so a column needs its table's name, as in Sales[Qty]",
        )?;
        if let Some(reason) = why_refused(&text) {
            return Err(reason);
        }
        let is_block = |name: &str| self.blocks.contains(&name.to_lowercase());
        let is_array = Expr::parse(&text).is_ok_and(|tree| tree.needs_array(&is_block));
        Ok(Entry::Formula { text, is_array })
    }

    fn value(&self, typed: &str) -> Option<Value<String>> {
        if let Some(reading) = Reading::of_typed(typed, self.calendar) {
            // In a cell that shows a percentage, Excel takes `28` for 28%. It would do so for `0.28` too,
            // but whoever gives a fraction here means the number.
            let is_percent =
                reading.unit == Unit::None && reading.number.abs() >= 1.0 && self.shows_percent();
            let number = if is_percent {
                reading.number / 100.0
            } else {
                reading.number
            };
            return Number::from_f64(number).map(Value::Number);
        }
        match typed.to_uppercase().as_str() {
            truth @ ("TRUE" | "FALSE") => Some(Value::Boolean(truth == "TRUE")),
            other => ERRORS
                .contains(&other)
                .then(|| Value::Error(other.to_owned())),
        }
    }

    fn shows_percent(&self) -> bool {
        let mut unquoted = self.number_format.split('"').step_by(2);
        unquoted.any(|piece| piece.replace("\\%", "").replace("_%", "").contains('%'))
    }
}

impl Entry {
    /// It is empty for a formula.
    pub fn value(&self) -> Value<&str> {
        match self {
            Self::Value(Value::Text(text)) => Value::Text(text),
            Self::Value(Value::Error(error)) => Value::Error(error),
            Self::Value(Value::Number(number)) => Value::Number(*number),
            Self::Value(Value::Boolean(truth)) => Value::Boolean(*truth),
            _ => Value::Empty,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(typed: &str, number_format: &str) -> Result<String, String> {
        let cell = EntryCell {
            number_format: number_format.to_owned(),
            holds_number: true,
            ..EntryCell::default()
        };
        Ok(cell.read(typed)?.value().content(cell.calendar))
    }

    #[test]
    fn values_are_read_as_people_type_them() {
        for (typed, format, held) in [
            ("27%", "General", "0.27"),
            (" 27\u{a0}% ", "0%", "0.27"),
            ("28", "0.0%", "0.28"),
            ("0.28", "0.0%", "0.28"),
            ("28", "0\"%\"", "28"),
            ("$1,250.50", "General", "1250.5"),
            ("(500)", "General", "-500"),
            ("\u{2212}3e2", "General", "-300"),
            ("2026-01-31", "General", "46053"),
            ("12:00", "General", "0.5"),
            ("007", "@", "007"),
            ("'007", "General", "007"),
            ("true", "General", "TRUE"),
            ("", "@", ""),
        ] {
            assert_eq!(read(typed, format).as_deref(), Ok(held), "{typed}");
        }
    }

    #[test]
    fn what_could_be_two_numbers_is_refused() {
        for typed in ["1,5", "1,250", "1.250,5", "01/02/2026", "B2*2"] {
            assert!(read(typed, "General").is_err(), "{typed}");
        }
    }

    #[test]
    fn a_column_takes_the_name_of_the_cell_s_table() {
        let mut cell = EntryCell::default();
        assert!(cell.read("=[@Qty]*2").is_err());
        cell.table = Some("Sales".to_owned());
        let text = "Sales[@Qty]*2".to_owned();
        assert_eq!(
            cell.read("=[@Qty]*2"),
            Ok(Entry::Formula {
                text,
                is_array: false
            })
        );
    }
}
