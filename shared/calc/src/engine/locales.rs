//! Reads and shows numbers and dates as on the computer of whoever wrote the workbook, as far as that is known.

use std::cell::{Cell, RefCell};

use xldiff_snapshot::{Locale, Reading};

pub(crate) struct Locales {
    /// Those that the workbook does not rule out, the likeliest first. There is at least one.
    possible: RefCell<Vec<Locale>>,
    /// A stored result speaks for them.
    are_confirmed: Cell<bool>,
    were_needed: Cell<bool>,
}

/// What some work gave in the likeliest locale.
pub(super) struct Localised<T> {
    pub result: T,
    pub is_sure: bool,
}

impl Default for Locales {
    fn default() -> Self {
        Self {
            possible: RefCell::new(Locale::all().collect()),
            are_confirmed: Cell::new(false),
            were_needed: Cell::new(false),
        }
    }
}

impl Locales {
    pub fn set(&self, possible: Vec<Locale>, are_confirmed: bool) {
        self.possible.replace(possible);
        self.are_confirmed.set(are_confirmed);
        self.were_needed.set(false);
    }

    /// Whether any work since [`Self::set`] depended on the locale.
    pub fn were_needed(&self) -> bool {
        self.were_needed.get()
    }

    pub fn likeliest(&self) -> Locale {
        self.possible.borrow()[0]
    }

    /// Whether all the locales that can read a text at all read the same.
    pub(super) fn agree_where_they_read(&self, read: impl Fn(Locale) -> Option<Reading>) -> bool {
        let possible = self.possible.borrow();
        let mut numbers = possible.iter().filter_map(|&it| Some(read(it)?.number));
        let first = numbers.next();
        numbers.all(|it| Some(it) == first)
    }

    /// The US is presumed until the workbook shows otherwise, unless the result there `is_odd`.
    pub(super) fn work<T: PartialEq>(
        &self,
        work: impl Fn(Locale) -> T,
        is_odd: impl Fn(&T) -> bool,
    ) -> Localised<T> {
        self.were_needed.set(true);
        let possible = self.possible.borrow();
        let result = work(possible[0]);
        let all_agree = || possible[1..].iter().all(|&it| work(it) == result);
        let is_sure = match possible[0] == Locale::US {
            true => !is_odd(&result) || all_agree(),
            false => all_agree() && (self.are_confirmed.get() || work(Locale::US) == result),
        };
        Localised { result, is_sure }
    }
}
