//! `GETPIVOTDATA`. It finds its value among the cells that the pivot table shows, by their labels.

use xldiff_formula::{Axis, CellRef};
use xldiff_snapshot::{Kind, Object};

use super::core::{Evaluator, all};
use super::references::one_reference;
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Reference, Stop};
use crate::scalar::{REF, is_same_text};

/// The field whose items are the measures, where a pivot has several.
const MEASURES: &str = "Values";
/// What Excel puts before or after an item to label its subtotal.
const TOTAL_WORDS: [&str; 6] = ["total", "ergebnis", "totale", "totaal", "summa", "suma"];

/// What one row or one column of a pivot's values stands for: an item of each field, or none for all of them.
type Path = Vec<Option<Scalar>>;

/// The labels of each row or column, each with the level of its field.
type Lines = Vec<Vec<(usize, Scalar)>>;

/// The fields down the side of a pivot, or across its top.
struct Side<'p> {
    fields: Vec<&'p str>,
    has_grand_total: bool,
    /// The captions of the measures.
    captions: &'p [&'p str],
}

fn text(value: &Scalar) -> String {
    value.to_text().unwrap_or_default().trim().to_lowercase()
}

fn not_found() -> Stop {
    Stop::unknown(
        "GETPIVOTDATA asks for a value that xldiff cannot find among the pivot table's cells",
    )
}

impl Side<'_> {
    fn paths(&self, lines: Lines) -> Vec<Path> {
        let by_measure = self.fields.iter().position(|it| *it == MEASURES);
        let has_grand_total =
            self.has_grand_total && self.fields.len() > usize::from(by_measure.is_some());
        let grand_totals =
            usize::from(has_grand_total) * by_measure.map_or(1, |_| self.captions.len());
        let first_grand_total = lines.len().saturating_sub(grand_totals);
        let mut current: Path = vec![None; self.fields.len()];
        let mut paths = Vec::new();
        for (index, labels) in lines.into_iter().enumerate() {
            if let Some(measure) = index.checked_sub(first_grand_total) {
                current.fill(None);
                by_measure
                    .into_iter()
                    .for_each(|level| current[level] = Some(self.captions[measure].into()));
                paths.push(current.clone());
                continue;
            }
            for (level, label) in labels {
                let measure = current[level]
                    .as_ref()
                    .and_then(|item| self.subtotal_of(item, &label));
                current[level + 1..].fill(None);
                match (measure, by_measure) {
                    (None, _) => current[level] = Some(label),
                    (Some(Some(caption)), Some(level)) => current[level] = Some(caption.into()),
                    _ => {}
                }
            }
            paths.push(current.clone());
        }
        paths
    }

    /// If a label is that of an item's subtotal, as `North Total` is, this gives the measure that it names, if any.
    fn subtotal_of(&self, item: &Scalar, label: &Scalar) -> Option<Option<&str>> {
        let (item, label) = (text(item), text(label));
        let rest = label
            .strip_prefix(&item)
            .or_else(|| label.strip_suffix(&item))?
            .trim();
        let caption = self
            .captions
            .iter()
            .copied()
            .find(|it| is_same_text(it.trim(), rest));
        (caption.is_some() || TOTAL_WORDS.contains(&rest)).then_some(caption)
    }
}

impl Evaluator<'_> {
    pub(super) fn pivot_data(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let Reference { sheet, range } = one_reference(&arguments[1])?;
        let mut pivots = self.workbook.sheets[sheet].objects_of(Kind::Pivot);
        let pivot = pivots.find(|it| {
            it.ranges
                .iter()
                .any(|own| own.intersection(range).is_some())
        });
        let pivot = pivot.ok_or_else(|| {
            if self.workbook.is_linked(sheet) {
                not_found()
            } else {
                REF.into()
            }
        })?;
        // Page filters stand above the body.
        let body = Reference {
            sheet,
            range: *pivot.ranges.last().ok_or(REF)?,
        };
        self.cells.note_computed(body);
        let cells = self.cells.array(body)?;
        self.workbook
            .budget
            .spend_on_array(cells.rows, cells.columns)?;

        let measures = Vec::from_iter(
            pivot
                .fields
                .all("measure")
                .filter_map(|it| it.rsplit_once(": ")),
        );
        let captions = Vec::from_iter(measures.iter().map(|it| it.0));
        let wanted = text(&self.first_value(&arguments[0])?);
        let by_source = || {
            measures.iter().find(|it| {
                it.1.split_once(" of ")
                    .is_some_and(|it| is_same_text(it.1.trim(), &wanted))
            })
        };
        let measure = measures
            .iter()
            .find(|it| is_same_text(it.0.trim(), &wanted))
            .or_else(by_source);
        let mut asked = vec![(
            MEASURES.to_lowercase(),
            Scalar::from(measure.ok_or_else(not_found)?.0),
        )];
        for pair in all(arguments[2..].iter().map(|it| self.first_value(it)))?.chunks(2) {
            let [field, item] = pair else {
                return Err(REF.into());
            };
            item.to_text()?;
            asked.push((text(field), item.clone()));
        }

        let options = pivot.fields.get("options").unwrap_or_default();
        // The grand totals of the columns make a row, and those of the rows a column.
        let side = |key, switch| Side {
            fields: pivot.fields.all(key).collect(),
            has_grand_total: !options.contains(switch),
            captions: &captions,
        };
        let (down, across) = (
            side("row field", "col grand totals: no"),
            side("column field", "row grand totals: no"),
        );
        let is_shown = |name: &str| {
            down.fields
                .iter()
                .chain(&across.fields)
                .any(|it| is_same_text(it.trim(), name))
        };
        let is_filtered_so = |(name, item): &(String, Scalar)| {
            pivot
                .fields
                .all("page filter")
                .any(|it| is_same_text(it, &format!("{name} = {}", text(item))))
        };
        if !asked[1..]
            .iter()
            .all(|it| is_shown(&it.0) || is_filtered_so(it))
        {
            return Err(not_found());
        }
        let (top, rows, columns) = self.labels(pivot, body, &cells, [&down, &across]);
        let left = cells.columns - columns.len();
        let [rows, columns] = [(&down, rows), (&across, columns)]
            .map(|(side, lines)| self.lines_asked(side, lines, &asked));
        let values = rows.iter().flat_map(|row| {
            columns
                .iter()
                .map(|column| cells.get(top + *row, left + column))
        });
        let values = Vec::from_iter(values.filter(|it| **it != Scalar::Empty));
        match values[..] {
            [value, ..] if values.iter().all(|it| *it == value) => Ok(value.clone().into()),
            [] => {
                self.workbook.engine.assume(
                    "GETPIVOTDATA asks for an item that the pivot table does not seem to show",
                );
                Ok(if rows.is_empty() || columns.is_empty() {
                    Scalar::Error(REF)
                } else {
                    0.0.into()
                }
                .into())
            }
            _ => Err(not_found()),
        }
    }

    /// The lines of one side that stand for just the items that are asked for.
    fn lines_asked(&self, side: &Side<'_>, lines: Lines, asked: &[(String, Scalar)]) -> Vec<usize> {
        let number = |it: &Scalar| {
            it.number()
                .or_else(|| self.workbook.engine.number_spelled(&text(it)))
        };
        let is_asked = |(field, item): (&&str, &Option<Scalar>)| match (
            asked.iter().find(|it| is_same_text(field.trim(), &it.0)),
            item,
        ) {
            (Some((_, wanted)), Some(item)) => {
                text(wanted) == text(item)
                    || number(wanted).is_some_and(|it| Some(it) == number(item))
            }
            (wanted, item) => wanted.is_none() && item.is_none(),
        };
        let paths = side.paths(lines).into_iter().enumerate();
        paths
            .filter(|(_, path)| side.fields.iter().zip(path).all(is_asked))
            .map(|it| it.0)
            .collect()
    }

    /// Gives the first row of the values, and the labels of each of their rows and columns.
    fn labels(
        &self,
        pivot: &Object,
        body: Reference,
        cells: &Array,
        [down, across]: [&Side<'_>; 2],
    ) -> (usize, Lines, Lines) {
        // A field in the compact form shares its column with the next, which is indented.
        let is_compact = |field: &str| {
            !pivot
                .fields
                .get(&format!("layout of {field}"))
                .unwrap_or_default()
                .contains("compact: no")
        };
        let starts_column = |&level: &usize| level == 0 || !is_compact(down.fields[level - 1]);
        let first_levels = Vec::from_iter((0..down.fields.len()).filter(starts_column));
        let has_items_across = across.fields.iter().any(|it| *it != MEASURES);
        let left = first_levels
            .len()
            .max(has_items_across.into())
            .min(cells.columns - 1);
        let top = match has_items_across {
            true => Some(across.fields.len() + 1),
            false => {
                (1..cells.rows.min(3)).find(|&row| !matches!(cells.get(row, left), Scalar::Text(_)))
            }
        };
        let top = top.unwrap_or(1).min(cells.rows);
        let sheet = self.workbook.sheets[body.sheet];
        let row_labels = |row: usize| {
            let label = |(column, level): (usize, &usize)| {
                let at = CellRef::on(
                    Axis::Row,
                    body.range.first.row + row as u32,
                    body.range.first.col + column as u32,
                );
                let indent = self
                    .workbook
                    .snapshot
                    .format(sheet.formats.at(at))
                    .align
                    .indent
                    .max(0) as usize;
                let last_level = first_levels.get(column + 1).unwrap_or(&down.fields.len()) - 1;
                (
                    last_level.min(level + indent),
                    cells.get(row, column).clone(),
                )
            };
            first_levels
                .iter()
                .take(left)
                .enumerate()
                .map(label)
                .filter(|it| it.1 != Scalar::Empty)
                .collect()
        };
        let column_labels = |column: usize| {
            let rows = top.saturating_sub(across.fields.len())..top;
            rows.map(|row| cells.get(row, column).clone())
                .enumerate()
                .filter(|it| it.1 != Scalar::Empty)
                .collect()
        };
        (
            top,
            (top..cells.rows).map(row_labels).collect(),
            (left..cells.columns).map(column_labels).collect(),
        )
    }
}
