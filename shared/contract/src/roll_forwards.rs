//! Roll-forwards: each period's opening balance and movements make its closing balance, and that opens
//! the next period.

use std::collections::BTreeMap;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Place;
use xldiff_snapshot::{Number, Value};

use crate::table::{Table, filled};
use crate::terms::RollForward;
use crate::tester::{ROUNDING, Tester};
use xldiff_check::{Fault, Rule};
use xldiff_layout::locate;

/// The cells of one period, in the order of [`RollForward::lines`].
type Period = Vec<Place>;

impl RollForward {
    /// The opening balance, the closing balance, and the movements.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &String> {
        [&self.opening, &self.closing]
            .into_iter()
            .chain(&self.plus.0)
            .chain(&self.minus.0)
    }

    fn title(&self) -> String {
        let plain = || format!("{} to {}", self.opening, self.closing);
        self.name.clone().unwrap_or_else(plain)
    }
}

impl<'a> Tester<'a> {
    /// Each row is a period. A column that is missing has been reported.
    pub(crate) fn roll_down(&mut self, table: &Table<'a>, roll: &RollForward) {
        let (Ok(lines), Ok(by), Ok(order)) = (
            table.columns(roll.lines()),
            table.columns(&roll.by.0),
            table.columns(&roll.order_by),
        ) else {
            return;
        };
        let mut accounts: BTreeMap<Vec<Option<String>>, Vec<(f64, Period)>> = BTreeMap::new();
        for row in &table.rows {
            if lines.iter().all(|&col| table.value(row, col).is_none()) {
                continue;
            }
            let place = |&col: &u32| (table.sheet, CellRef::new(row.number, col));
            let rank = match order.first() {
                Some(&col) => table.value(row, col).and_then(|value| self.moment(value)),
                None => Some(0.0),
            };
            let Some(rank) = rank else {
                self.roll_fault(
                    roll,
                    place(&order[0]),
                    "the period is neither a date nor a number",
                );
                continue;
            };
            let account = by
                .iter()
                .map(|&col| table.value(row, col).map(|value| self.key(value)));
            accounts
                .entry(account.collect())
                .or_default()
                .push((rank, lines.iter().map(place).collect()));
        }
        if accounts.is_empty() {
            self.misfit(&roll.title(), "it has no period");
        }
        for mut periods in accounts.into_values() {
            periods.sort_by(|a, b| a.0.total_cmp(&b.0));
            self.roll(roll, periods.into_iter().map(|(_, period)| period));
        }
    }

    /// Each line is a place in the workbook, such as a row of a model.
    pub(crate) fn roll_along(&mut self, roll: &RollForward) {
        match self.periods(roll) {
            Ok(periods) => {
                self.periods_tested += periods.len();
                self.roll(roll, periods.into_iter());
            }
            Err(problem) => self.misfit(&roll.title(), &problem),
        }
    }

    /// The periods are those of the opening balance. Other lines may be longer, or have gaps.
    fn periods(&self, roll: &RollForward) -> Result<Vec<Period>, String> {
        let found = roll
            .lines()
            .map(|text| locate(self.snapshot, text).map_err(|why| why.to_string()));
        let lines: Vec<(usize, Range)> = found.collect::<Result<_, _>>()?;
        let is_thin = |axis: &Axis| {
            lines
                .iter()
                .all(|(_, range)| range.first.line(*axis) == range.last.line(*axis))
        };
        let thin = [Axis::Row, Axis::Column].into_iter().find(is_thin);
        let thin = thin.ok_or("its lines must each be one row, or each one column")?;
        let (sheet, opening) = lines[0];
        if lines.iter().any(|line| line.0 != sheet) {
            return Err("its lines must be on one sheet".to_owned());
        }
        let cells = &self.snapshot.sheets[sheet].cells;
        let opens = cells
            .within(opening)
            .filter(|cell| filled(cell.value).is_some());
        let period = |step: u32| {
            let place = |(_, range): &(usize, Range)| {
                (sheet, range.with_span(thin.other(), (step, step)).first)
            };
            Vec::from_iter(lines.iter().map(place))
        };
        let steps = Vec::from_iter(opens.map(|cell| cell.at.line(thin.other())));
        match (steps.first(), steps.last()) {
            (Some(&first), Some(&last)) => {
                let is_used =
                    |period: &Period| period.iter().any(|&(_, at)| cells.get(at).is_some());
                Ok((first..=last).map(period).filter(is_used).collect())
            }
            _ => Err(format!("{} holds nothing", roll.opening)),
        }
    }

    fn roll(&mut self, roll: &RollForward, periods: impl Iterator<Item = Period>) {
        let mut before: Option<(Place, f64)> = None;
        for period in periods {
            let amounts = period.iter().map(|&place| self.amount(place).ok_or(place));
            let amounts: Vec<f64> = match amounts.collect() {
                Ok(amounts) => amounts,
                Err(place) => {
                    self.roll_fault(
                        roll,
                        place,
                        "this is text, an error, or a formula with no stored result",
                    );
                    before = None;
                    continue;
                }
            };
            let size: f64 = amounts.iter().map(|amount| amount.abs()).sum();
            let differ = |a: f64, b: f64| (a - b).abs() > roll.tolerance.0 + ROUNDING * size;
            let is_sensitive = period
                .iter()
                .any(|&(sheet, at)| self.sensitive.contains(&(sheet, at.col)));
            let shown = |amount: f64| match is_sensitive {
                true => "a hidden amount".to_owned(),
                false => Number::from_f64(amount).unwrap_or_default().to_string(),
            };
            let (opening, closing) = (amounts[0], amounts[1]);
            if let Some(((_, at), closed)) = before.filter(|&(_, closed)| differ(opening, closed)) {
                let problem = format!(
                    "it opens with {}, but {at} closed with {}",
                    shown(opening),
                    shown(closed)
                );
                self.roll_fault(roll, period[0], &problem);
            }
            let (plus, minus) = amounts[2..].split_at(roll.plus.0.len());
            let expected = opening + plus.iter().sum::<f64>() - minus.iter().sum::<f64>();
            if amounts.len() > 2 && differ(closing, expected) {
                let problem = format!(
                    "it closes with {}, but its movements give {}",
                    shown(closing),
                    shown(expected)
                );
                self.roll_fault(roll, period[1], &problem);
            }
            before = Some((period[1], closing));
        }
    }

    /// An empty cell is zero.
    fn amount(&self, (sheet, at): Place) -> Option<f64> {
        let value: Option<Value<&str>> = self.snapshot.sheets[sheet]
            .cells
            .get(at)
            .and_then(|cell| filled(cell.value));
        value.map_or(Some(0.0), |value| Some(value.number()?.to_f64()))
    }

    fn roll_fault(&mut self, roll: &RollForward, place: Place, problem: &str) {
        self.faults.push(Fault::at(
            Rule::RollForward,
            place,
            format!("{}: {problem}", roll.title()),
        ));
    }
}
