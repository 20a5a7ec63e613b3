//! The one table of Excel's functions: what each does with its arguments, and what it depends on.
//! The table itself is `functions.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

/// What a function does with one of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// It takes one value. Given several, it gives one result for each.
    Value,
    /// It reads a whole range, as `SUM` does.
    Range,
    /// It reads a whole range, and an expression there is worked out for each of its cells even
    /// without Ctrl+Shift+Enter, as in `SUMPRODUCT`.
    Array,
    /// It asks where a reference is, and not what it holds, as `ROW` does.
    Place,
    /// It calls a `LAMBDA`, or a function that is given by its name.
    Function,
    /// It may return the argument as it is, as `IF` does with its branches.
    PassedOn,
}

/// What a function makes of a value that is not in a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// A text such as `12%` stands for its number.
    Number,
    /// A number stands for its digits.
    Text,
    Anything,
}

/// What a function's result depends on, besides the workbook's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    Clock,
    Chance,
    /// The computer, or the state of Excel on it.
    Machine,
    PivotTable,
    /// A server, a file or another program.
    Service,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// In capitals, as Excel shows it.
    pub name: &'static str,
    /// Excel calculates it again whenever anything changes.
    pub is_volatile: bool,
    /// It sums up its ranges in one number, so a cell that they leave out is missed.
    pub totals: bool,
    /// It gives `TRUE` or `FALSE`.
    pub tests: bool,
    /// It reads cells whose place is only known once it has been calculated.
    pub computes_place: bool,
    /// It can give an array of its own, and not only one result for each of several values.
    pub spills: bool,
    pub outside: Option<Outside>,
    /// What a file puts before the name of a newer function.
    marker: &'static str,
    first: Vec<(Parameter, Takes)>,
    /// The parameters after `first`, over and over.
    repeated: Vec<(Parameter, Takes)>,
}

static TABLE: LazyLock<HashMap<&'static str, Function>> = LazyLock::new(|| {
    let mut table = HashMap::default();
    let mut heading = Function::default();
    for line in include_str!("functions.txt").lines() {
        if let Some(text) = line.strip_prefix('[') {
            heading = Function::from_heading(text.trim_end_matches(']'));
        } else if !line.starts_with('#') {
            for word in line.split_whitespace() {
                let name = word.trim_end_matches('*');
                let marker = ["", "_xlfn.", "_xlfn._xlws."][word.len() - name.len()];
                let function = Function {
                    name,
                    marker,
                    ..heading.clone()
                };
                let earlier = table.insert(name, function);
                debug_assert!(earlier.is_none(), "{name} is listed twice");
            }
        }
    }
    table
});

impl Function {
    /// One of Excel's own functions, in any letter case. `None` for a macro or an add-in's.
    pub fn named(name: &str) -> Option<&'static Function> {
        if name.bytes().any(|byte| byte.is_ascii_lowercase()) {
            return TABLE.get(name.to_ascii_uppercase().as_str());
        }
        TABLE.get(name)
    }

    /// All of Excel's functions, in the order of their names.
    pub fn all() -> Vec<&'static Function> {
        let mut all = Vec::from_iter(TABLE.values());
        all.sort_unstable_by_key(|function| function.name);
        all
    }

    /// Its name as a file stores it: `SUM`, `_xlfn.XLOOKUP`.
    pub fn stored_name(&self) -> String {
        [self.marker, self.name].concat()
    }

    /// What it does with the argument at `index`, counted from zero.
    pub fn parameter(&self, index: usize) -> Parameter {
        self.nth(index).0
    }

    pub fn takes(&self, index: usize) -> Takes {
        self.nth(index).1
    }

    fn nth(&self, index: usize) -> (Parameter, Takes) {
        match index.checked_sub(self.first.len()) {
            None => self.first[index],
            Some(further) => self.repeated[further % self.repeated.len()],
        }
    }

    fn from_heading(heading: &str) -> Self {
        let mut words = heading.split(' ');
        let letters = words.next().unwrap_or_default();
        let (first, repeated) = letters
            .split_once('|')
            .unwrap_or_else(|| letters.split_at(letters.len() - 1));
        let mut function = Self {
            first: first.chars().map(parameter_of).collect(),
            repeated: repeated.chars().map(parameter_of).collect(),
            ..Self::default()
        };
        for word in words {
            match word {
                "volatile" => function.is_volatile = true,
                "spills" => function.spills = true,
                "totals" => function.totals = true,
                "tests" => function.tests = true,
                "computes-place" => function.computes_place = true,
                "clock" => function.outside = Some(Outside::Clock),
                "chance" => function.outside = Some(Outside::Chance),
                "machine" => function.outside = Some(Outside::Machine),
                "pivot" => function.outside = Some(Outside::PivotTable),
                "service" => function.outside = Some(Outside::Service),
                _ => unreachable!("functions.txt has the unknown trait {word}"),
            }
        }
        function
    }
}

fn parameter_of(letter: char) -> (Parameter, Takes) {
    let parameter = match letter {
        'v' => return (Parameter::Value, Takes::Number),
        't' => return (Parameter::Value, Takes::Text),
        'n' => return (Parameter::Range, Takes::Number),
        'o' => Parameter::Value,
        'r' => Parameter::Range,
        'a' => Parameter::Array,
        'p' => Parameter::Place,
        'f' => Parameter::Function,
        'x' => Parameter::PassedOn,
        _ => unreachable!("functions.txt has the unknown parameter {letter}"),
    };
    (parameter, Takes::Anything)
}

/// Whether Excel calculates a function again whenever anything changes.
pub fn is_volatile(function: &str) -> bool {
    Function::named(function).is_some_and(|function| function.is_volatile)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_known_by_its_whole_name() {
        let first = |name| Function::named(name).unwrap().parameter(0);
        assert_eq!(first("row"), Parameter::Place);
        assert_eq!(first("TOROW"), Parameter::Array);
        assert!(Function::named("MIN").unwrap().totals);
        assert!(!Function::named("MINUTE").unwrap().totals);
        assert_eq!(Function::named("MYSUM"), None);
    }

    #[test]
    fn pairs_of_parameters_repeat() {
        use Parameter::{Range, Value};
        let sumifs = Function::named("SUMIFS").unwrap();
        let parameters = [0, 1, 2, 3, 4].map(|index| sumifs.parameter(index));
        assert_eq!(parameters, [Range, Range, Value, Range, Value]);
    }
}
