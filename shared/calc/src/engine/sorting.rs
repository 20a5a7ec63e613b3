//! `SORT` and `SORTBY`, in the same order of texts as the lookups and the operators have.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Engine;
use crate::Scalar;
use crate::array::Array;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand};
use crate::scalar::VALUE;

/// One column of an array, and whether it is to descend.
struct SortKey(Rc<Array>, usize, bool);

impl Engine {
    pub(super) fn sorted(
        &self,
        function: &str,
        arguments: &[Operand],
        budget: &Budget,
    ) -> Attempt<Operand> {
        let array = |index: usize| match arguments.get(index) {
            Some(Operand::Array(array)) => Ok(Some(Rc::clone(array))),
            Some(Operand::Scalar(Scalar::Error(error))) => Err(*error),
            _ => Ok(None),
        };
        let numbers = |index: usize| match array(index)? {
            Some(array) => array
                .stored()
                .iter()
                .map(|it| Ok(self.number(it)? as i64))
                .collect(),
            None => Attempt::Ok(vec![1]),
        };
        let descends = |order: i64| {
            if order.abs() == 1 {
                Ok(order < 0)
            } else {
                Err(VALUE)
            }
        };
        let data = array(0)?.ok_or(VALUE)?;
        let is_sideways = match function {
            "SORT" => array(3)?.map_or(Ok(false), |it| it.get(0, 0).to_boolean())?,
            _ => array(1)?.is_some_and(|it| it.rows == 1 && it.columns > 1),
        };
        let upright = |array: Rc<Array>| {
            if is_sideways {
                Rc::new(array.transposed())
            } else {
                array
            }
        };
        let data = upright(data);
        let mut keys = Vec::new();
        if function == "SORT" {
            let (columns, orders) = (numbers(1)?, numbers(2)?);
            for (column, order) in columns.into_iter().zip(orders.into_iter().cycle()) {
                let column = usize::try_from(column - 1)
                    .ok()
                    .filter(|&it| it < data.columns);
                keys.push(SortKey(
                    Rc::clone(&data),
                    column.ok_or(VALUE)?,
                    descends(order)?,
                ));
            }
        } else {
            for index in (1..arguments.len()).step_by(2) {
                let by = array(index)?
                    .map(upright)
                    .filter(|it| it.rows == data.rows && it.columns == 1);
                keys.push(SortKey(
                    by.ok_or(VALUE)?,
                    0,
                    descends(numbers(index + 1)?[0])?,
                ));
            }
        }
        // Empty rows at the end stay there.
        let arrays = || keys.iter().map(|key| &key.0).chain([&data]);
        let count = match arrays().all(|it| it.ends_empty()) {
            true => arrays()
                .map(|it| it.stored_rows())
                .max()
                .unwrap_or(data.rows),
            false => data.rows,
        };
        budget.spend_on_array(count, data.columns)?;
        budget.spend((count * keys.len()) as u64 * u64::from(count.ilog2()))?;
        let mut rows = Vec::from_iter(0..count);
        rows.sort_by(|&a, &b| {
            let mut orders = keys.iter().map(|SortKey(by, column, descends)| {
                by.get(a, *column).sort_order(by.get(b, *column), *descends)
            });
            orders.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
        });
        let values = rows
            .iter()
            .flat_map(|&row| (0..data.columns).map(move |column| (row, column)));
        let sorted = Array::new(
            data.rows,
            data.columns,
            values
                .map(|(row, column)| data.get(row, column).clone())
                .collect(),
        );
        Ok(Operand::of_array(if is_sideways {
            sorted.transposed()
        } else {
            sorted
        }))
    }
}
