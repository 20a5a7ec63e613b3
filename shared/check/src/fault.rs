//! What a rule reports, before neighbouring cells are joined into one finding.

use xldiff_diff::Rule;
use xldiff_formula::{Formula, Range};
use xldiff_graph::{Place, Run};

pub struct Fault {
    pub rule: Rule,
    /// These are the sheet and the cells, if it is about any.
    pub cells: Option<(usize, Range)>,
    pub message: String,
    pub(crate) expected: Option<Formula>,
    /// It is a doubtful case of its rule, and only a note.
    pub(crate) is_minor: bool,
}

impl Fault {
    pub fn unplaced(rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            cells: None,
            message: message.into(),
            expected: None,
            is_minor: false,
        }
    }

    pub fn at(rule: Rule, (sheet, at): Place, message: impl Into<String>) -> Self {
        Self::over(rule, (sheet, at.into()), message)
    }

    pub(crate) fn on(rule: Rule, run: Run, message: impl Into<String>) -> Self {
        Self::over(rule, (run.sheet, run.range), message)
    }

    pub(crate) fn over(rule: Rule, cells: (usize, Range), message: impl Into<String>) -> Self {
        Self {
            cells: Some(cells),
            ..Self::unplaced(rule, message)
        }
    }

    pub(crate) fn expecting(self, formula: Formula) -> Self {
        Self {
            expected: Some(formula),
            ..self
        }
    }

    pub(crate) fn minor(self) -> Self {
        Self {
            is_minor: true,
            ..self
        }
    }
}
