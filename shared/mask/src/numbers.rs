//! Synthetic numbers. Each depends only on the rank of its original, so equal numbers stay equal and
//! sorted lists stay sorted, and nothing of a size or a ratio is left.

use foldhash::{HashMap, HashSet};
use xldiff_snapshot::Number;

/// Whole numbers up to this are switches, months and positions far more often than secrets, and
/// `CHOOSE` and `INDEX` need them.
const LARGEST_KEPT: f64 = 12.0;
/// Where the synthetic amounts may start. The first block that holds no real number is taken.
const AMOUNTS_FROM: f64 = 1000.0;
/// 1 January 2101, and the steps to later starts.
const DATES_FROM: f64 = 73_416.0;
const DAYS_PER_CENTURY: f64 = 36_525.0;

pub(crate) fn is_kept(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= LARGEST_KEPT
}

/// The distinct sizes of a workbook's numbers, without their signs.
#[derive(Default)]
pub(crate) struct RealNumbers {
    pub all: HashSet<Number>,
    dates: HashSet<Number>,
}

impl RealNumbers {
    pub fn add(&mut self, number: f64, is_date: bool) {
        if let Some(size) = Number::from_f64(number.abs()).filter(|_| !is_kept(number)) {
            self.all.insert(size);
            if is_date {
                self.dates.insert(size);
            }
        }
    }
}

pub(crate) struct SyntheticNumbers(HashMap<Number, f64>);

impl SyntheticNumbers {
    /// `typed` are to be replaced. No replacement is one of `avoided`.
    pub fn new(typed: &RealNumbers, avoided: &HashSet<Number>) -> Self {
        let (mut fractions, mut dates, mut amounts) = (Vec::new(), Vec::new(), Vec::new());
        for &size in &typed.all {
            match size.to_f64() {
                ..1.0 => fractions.push(size),
                _ if typed.dates.contains(&size) => dates.push(size),
                _ => amounts.push(size),
            }
        }
        let mut this = Self(HashMap::default());
        let digits = (fractions.len() + 1).ilog10() as i32 + 2;
        this.assign(fractions, avoided, |block, rank| {
            (10.0 * rank + 7.0) / 10f64.powi(digits + block)
        });
        this.assign(dates, avoided, |block, rank| {
            DATES_FROM + f64::from(block) * DAYS_PER_CENTURY + rank
        });
        this.assign(amounts, avoided, |block, rank| {
            AMOUNTS_FROM * 3f64.powi(block) + rank
        });
        this
    }

    /// Takes a whole block of consecutive numbers, since a gap in one would give a real number away.
    fn assign(
        &mut self,
        mut sizes: Vec<Number>,
        avoided: &HashSet<Number>,
        synthetic: impl Fn(i32, f64) -> f64,
    ) {
        /// If none of these is free, the self-check finds the clash and refuses the package.
        const BLOCKS: i32 = 25;
        sizes.sort_by(|a, b| a.to_f64().total_cmp(&b.to_f64()));
        let taken = HashSet::from_iter(self.0.values().filter_map(|&it| Number::from_f64(it)));
        let numbers = |block| (1..=sizes.len()).map(move |rank| (block, rank as f64));
        let is_free = |&block: &i32| {
            let mut numbers =
                numbers(block).filter_map(|(block, rank)| Number::from_f64(synthetic(block, rank)));
            numbers.all(|number| !avoided.contains(&number) && !taken.contains(&number))
        };
        let block = (0..BLOCKS).find(is_free).unwrap_or(0);
        self.0.extend(
            sizes
                .iter()
                .copied()
                .zip(numbers(block).map(|(block, rank)| synthetic(block, rank))),
        );
    }

    /// A number that was not collected beforehand becomes 1, and never stays.
    pub fn of(&self, number: f64) -> f64 {
        if is_kept(number) {
            return number;
        }
        let synthetic = Number::from_f64(number.abs()).and_then(|size| self.0.get(&size));
        synthetic.map_or(1.0, |size| size.copysign(number))
    }
}
