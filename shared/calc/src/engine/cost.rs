//! What a call will cost, worked out before it is made. The engine has no budget of its own, and
//! would try to make `SEQUENCE(1e9)`.

use std::rc::Rc;

use xldiff_formula::Function;

use crate::Scalar;
use crate::array::Array;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::{LONGEST_TEXT, VALUE};

/// Laying out a call and reading its result.
pub(super) const STEPS_PER_CALL: u64 = 100;
/// Copying text is far quicker than working with values.
pub(super) const BYTES_PER_STEP: u64 = 16;

/// The inverse distributions search for their answer, which is only known to end within these sizes.
const SEARCHABLE: std::ops::RangeInclusive<f64> = 1e-20..=1e7;
const STEPS_PER_SEARCH: u64 = 1000;

/// The functions whose loops or results grow with some of their arguments, and those arguments.
const GROWING: [(&[&str], &[usize]); 6] = [
    (&["COMBIN", "COMBINA", "PERMUTATIONA"], &[1]),
    (
        &[
            "BESSELI", "BESSELJ", "BESSELK", "BESSELY", "FIXED", "DOLLAR",
        ],
        &[1],
    ),
    (
        &[
            "FACT",
            "FACTDOUBLE",
            "BINOM.INV",
            "CRITBINOM",
            "BINOM.DIST.RANGE",
        ],
        &[0],
    ),
    (&["HYPGEOM.DIST", "HYPGEOMDIST", "MULTINOMIAL"], &[0, 1]),
    (
        &[
            "CUMIPMT",
            "CUMPRINC",
            "VDB",
            "DB",
            "DDB",
            "AMORDEGRC",
            "AMORLINC",
        ],
        &[3, 4],
    ),
    (&["BASE", "TEXTAFTER", "TEXTBEFORE"], &[2]),
];

/// How many rows of an array the engine is given. Arrays of one height stay equally high.
pub(super) fn rows_given(array: &Array, arguments: &[Operand]) -> usize {
    let alike = arrays(arguments).filter(|other| other.rows == array.rows);
    alike.map(|it| it.stored_rows()).max().unwrap_or(array.rows)
}

pub(super) fn arrays(arguments: &[Operand]) -> impl Iterator<Item = &Rc<Array>> {
    arguments.iter().filter_map(|argument| match argument {
        Operand::Array(array) => Some(array),
        _ => None,
    })
}

/// `steering` are the arguments on which the length of an inverse distribution's search depends.
fn charge_search(sizes: &Sizes<'_>, steering: &[usize], budget: &Budget) -> Attempt<()> {
    let is_searchable = |&index: &usize| {
        let mut numbers = sizes.values(index).iter().filter_map(size_of);
        // The first is a probability, and one above 1 is an error before any search.
        numbers.all(|it| it == 0.0 || SEARCHABLE.contains(&it) || (index == 0 && it > 1.0))
    };
    match steering.iter().all(is_searchable) {
        true => budget.spend(STEPS_PER_SEARCH),
        false => Err(Stop::unknown(
            "the engine's search may not end for such extreme arguments",
        )),
    }
}

pub(super) fn charge(function: &Function, arguments: &[Operand], budget: &Budget) -> Attempt<()> {
    let sizes = Sizes { arguments };
    let values: usize = (0..arguments.len())
        .map(|it| sizes.rows(it) * sizes.columns(it))
        .sum();
    let bytes: usize = (0..arguments.len()).map(|it| sizes.text_bytes(it)).sum();
    budget.spend(STEPS_PER_CALL + values as u64 + bytes as u64 / BYTES_PER_STEP)?;

    let product = |a: usize, b: usize| (a as u64).saturating_mul(b as u64);
    match function.name {
        "SEQUENCE" => budget.spend_on_array(sizes.number(0), sizes.number(1)),
        "MUNIT" => budget.spend_on_array(sizes.number(0), sizes.number(0)),
        "EXPAND" => budget.spend_on_array(
            sizes.number(1).max(sizes.rows(0)),
            sizes.number(2).max(sizes.columns(0)),
        ),
        "WRAPROWS" | "WRAPCOLS" => budget.spend_on_array(sizes.number(1).max(values), 2),
        "HSTACK" | "VSTACK" | "CHOOSEROWS" | "CHOOSECOLS" => {
            let all = 0..arguments.len();
            let is_sideways = matches!(function.name, "HSTACK" | "CHOOSECOLS");
            let across = |it| {
                if is_sideways {
                    sizes.rows(it)
                } else {
                    sizes.columns(it)
                }
            };
            let along = |it| match function.name {
                "HSTACK" => sizes.columns(it),
                "VSTACK" => sizes.rows(it),
                _ if it == 0 => 0,
                _ => sizes.rows(it) * sizes.columns(it),
            };
            budget.spend_on_array(
                all.clone().map(across).max().unwrap_or(0),
                all.map(along).sum(),
            )
        }
        "BETA.INV" | "BETAINV" | "F.INV" | "F.INV.RT" | "FINV" | "T.INV" | "T.INV.2T" | "TINV" => {
            charge_search(&sizes, &[0, 1, 2], budget)
        }
        "CHISQ.INV" | "CHISQ.INV.RT" | "CHIINV" | "GAMMA.INV" | "GAMMAINV" => {
            charge_search(&sizes, &[1, 2], budget)
        }
        "CONFIDENCE.T" => charge_search(&sizes, &[0, 2], budget),
        "MULTINOMIAL" | "PERMUT" => (0..arguments.len())
            .try_for_each(|it| budget.spend(product(sizes.number(it), sizes.values(it).len()))),
        "MMULT" => {
            budget.spend_on_array(sizes.rows(0), sizes.columns(1))?;
            budget.spend(product(sizes.rows(0) * sizes.columns(1), sizes.columns(0)) / 8)
        }
        "MINVERSE" | "MDETERM" => {
            budget.spend(product(values, sizes.rows(0).min(sizes.columns(0))) / 8)
        }
        "FREQUENCY" => budget.spend(
            product(
                sizes.rows(0) * sizes.columns(0),
                sizes.rows(1) * sizes.columns(1),
            ) / 16,
        ),
        "TEXTSPLIT" if arguments.len() > 2 => budget.spend(product(bytes, bytes) / 16),
        "REPT" if sizes.text_bytes(0).saturating_mul(sizes.number(1)) > 4 * LONGEST_TEXT => {
            Err(VALUE.into())
        }
        "REPT" => budget.spend(sizes.number(1) as u64 / BYTES_PER_STEP),
        "SUBSTITUTE" | "REGEXREPLACE" => {
            budget.spend(product(sizes.text_bytes(0), sizes.text_bytes(2)) / BYTES_PER_STEP)
        }
        name => {
            let growing = GROWING.iter().filter(|(names, _)| names.contains(&name));
            let mut indexes = growing.flat_map(|(_, indexes)| *indexes);
            indexes.try_for_each(|&index| budget.spend(sizes.number(index) as u64))
        }
    }
}

/// The size of a number, be it typed as text.
fn size_of(value: &Scalar) -> Option<f64> {
    match value {
        Scalar::Text(text) => {
            let digits = text.replace(|c: char| !c.is_ascii_digit() && !"eE.-".contains(c), "");
            digits.parse().ok().map(f64::abs)
        }
        other => other.number().map(f64::abs),
    }
}

struct Sizes<'a> {
    arguments: &'a [Operand],
}

impl Sizes<'_> {
    /// How large a number an argument is. At least 1.
    fn number(&self, index: usize) -> usize {
        let sizes = self.values(index).iter().filter_map(size_of);
        sizes.fold(1.0, f64::max) as usize
    }

    fn text_bytes(&self, index: usize) -> usize {
        let bytes = |value: &Scalar| match value {
            Scalar::Text(text) => text.len(),
            _ => 0,
        };
        self.values(index).iter().map(bytes).sum()
    }

    fn values(&self, index: usize) -> &[Scalar] {
        match self.arguments.get(index) {
            Some(Operand::Scalar(value)) => std::slice::from_ref(value),
            Some(Operand::Array(array)) => array.stored(),
            _ => &[],
        }
    }

    fn rows(&self, index: usize) -> usize {
        match self.arguments.get(index) {
            Some(Operand::Array(array)) => rows_given(array, self.arguments),
            _ => 1,
        }
    }

    fn columns(&self, index: usize) -> usize {
        match self.arguments.get(index) {
            Some(Operand::Array(array)) => array.columns,
            _ => 1,
        }
    }
}
