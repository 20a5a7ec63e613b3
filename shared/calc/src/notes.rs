//! What has been worked out about one array. A range is read once for all the formulas of a filled
//! column, so an index of it, or an answer that one of them got, serves the others.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use crate::Scalar;
use crate::scalar::to_15_digits;
use crate::summary::Summary;

/// A shorter array is quicker to go through than to index.
pub(crate) const SHORTEST_INDEXED: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub summary: OnceCell<Summary>,
    identity: OnceCell<u64>,
    searches: Cell<usize>,
    places: OnceCell<HashMap<Key, Vec<u32>>>,
    numbers: OnceCell<Vec<f64>>,
    ordered: OnceCell<Vec<u32>>,
    endings: OnceCell<Option<Endings>>,
    answers: RefCell<HashMap<Vec<Key>, Rc<dyn Any>>>,
}

/// A value to look up, or one part of a question about an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Number(u64),
    Text(Arc<str>),
    /// A function, an operator, an error or a truth value.
    Word(&'static str),
    Array(u64),
}

impl From<&Scalar> for Key {
    fn from(value: &Scalar) -> Self {
        match value {
            Scalar::Empty => Self::Word(""),
            Scalar::Number(number) => Self::Number(number.to_bits()),
            Scalar::Text(text) => Self::Text(Arc::clone(text)),
            Scalar::Boolean(truth) => Self::Word(if *truth { "TRUE" } else { "FALSE" }),
            Scalar::Error(error) => Self::Word(error),
        }
    }
}

/// Reads the number that a text spells, if it spells one.
pub(crate) type NumberIn<'a> = &'a dyn Fn(&str) -> Option<f64>;

/// The texts in lower case, and each of their endings in alphabetical order, as a text's place and an offset.
#[derive(Debug)]
struct Endings {
    texts: Vec<String>,
    sorted: Vec<(u32, u32)>,
}

/// Wherever a method takes `values`, they are the stored values of the array that the notes belong to.
impl Notes {
    /// It tells the array from every other.
    pub fn identity(&self) -> Key {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Key::Array(
            *self
                .identity
                .get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed)),
        )
    }

    /// Counts a search, and tells whether to use an index. One costs as much as several searches.
    pub fn is_searched_often(&self, values: &[Scalar]) -> bool {
        const SEARCHES_WITHOUT_INDEX: usize = 3;
        values.len() >= SHORTEST_INDEXED
            && self.searches.replace(self.searches.get() + 1) >= SEARCHES_WITHOUT_INDEX
    }

    pub fn answer<T: 'static>(&self, question: &[Key]) -> Option<Rc<T>> {
        Rc::clone(self.answers.borrow().get(question)?)
            .downcast()
            .ok()
    }

    /// It keeps no more answers than the array has values, so memory follows the cells.
    pub fn keep_answer<T: 'static>(&self, values: &[Scalar], question: Vec<Key>, answer: Rc<T>) {
        let mut answers = self.answers.borrow_mut();
        if answers.len() < values.len() {
            answers.insert(question, answer);
        }
    }

    /// The places of the values that equal `wanted`, or spell the same number as it does. They are in order.
    pub fn places_like(
        &self,
        values: &[Scalar],
        wanted: &Scalar,
        number_in: NumberIn<'_>,
    ) -> &[u32] {
        let of_number = |number| Key::Number((to_15_digits(number) + 0.0).to_bits());
        let key = |value: &Scalar| match value {
            Scalar::Number(number) => of_number(*number),
            Scalar::Text(text) => {
                number_in(text).map_or_else(|| Key::Text(text.to_lowercase().into()), of_number)
            }
            other => other.into(),
        };
        let places = self.places.get_or_init(|| {
            let mut places: HashMap<Key, Vec<u32>> = HashMap::default();
            for (index, value) in (0..).zip(values).filter(|it| *it.1 != Scalar::Empty) {
                places.entry(key(value)).or_default().push(index);
            }
            places
        });
        places.get(&key(wanted)).map_or(&[], Vec::as_slice)
    }

    /// The places of the texts that hold `part`, which is in lower case. They are in order. `None` if
    /// the texts are too long to index.
    pub fn places_holding(&self, values: &[Scalar], part: &str) -> Option<Vec<u32>> {
        let Endings { texts, sorted } =
            self.endings.get_or_init(|| Endings::of(values)).as_ref()?;
        let ending = |&(place, offset): &(u32, u32)| &texts[place as usize][offset as usize..];
        let from = &sorted[sorted.partition_point(|it| ending(it) < part)..];
        let holding = from.iter().take_while(|it| ending(it).starts_with(part));
        let mut places = Vec::from_iter(holding.map(|it| it.0));
        places.sort_unstable();
        places.dedup();
        Some(places)
    }

    /// The numbers, from the least up.
    pub fn sorted_numbers(&self, values: &[Scalar]) -> &[f64] {
        self.numbers.get_or_init(|| {
            let mut numbers = Vec::from_iter(values.iter().filter_map(Scalar::number));
            numbers.sort_unstable_by(f64::total_cmp);
            numbers
        })
    }

    /// The places of the values that can be compared, from the least up. Equal ones keep their order.
    pub fn ordered(&self, values: &[Scalar]) -> &[u32] {
        self.ordered.get_or_init(|| {
            let is_comparable =
                |it: &u32| !matches!(values[*it as usize], Scalar::Empty | Scalar::Error(_));
            let mut places = Vec::from_iter((0..values.len() as u32).filter(is_comparable));
            places.sort_by(|&a, &b| values[a as usize].sort_order(&values[b as usize], false));
            places
        })
    }
}

impl Endings {
    fn of(values: &[Scalar]) -> Option<Self> {
        /// The index of so much text takes about 80 MB.
        const MOST_BYTES: usize = 8 << 20;
        /// Sorting the endings of a longer text may take the square of its length.
        const LONGEST: usize = 512;
        fn text(value: &Scalar) -> &str {
            value.to_value().text().unwrap_or_default()
        }
        let lengths = values.iter().map(|it| text(it).len());
        if lengths.clone().sum::<usize>() > MOST_BYTES || lengths.max() > Some(LONGEST) {
            return None;
        }
        let lower_case = |it| String::from_iter(text(it).chars().flat_map(char::to_lowercase));
        let texts = Vec::from_iter(values.iter().map(lower_case));
        // Sorting by the first bytes alone settles most of the order without a look at the texts.
        let mut endings = Vec::new();
        for (place, text) in (0..).zip(&texts) {
            for (offset, _) in text.char_indices() {
                let mut start = [0; 8];
                start
                    .iter_mut()
                    .zip(text[offset..].bytes())
                    .for_each(|(to, byte)| *to = byte);
                endings.push((u64::from_be_bytes(start), place, offset as u32));
            }
        }
        endings.sort_unstable();
        let ending =
            |&(_, place, offset): &(u64, u32, u32)| &texts[place as usize][offset as usize..];
        for alike in endings
            .chunk_by_mut(|a, b| a.0 == b.0)
            .filter(|it| it[0].0 as u8 != 0)
        {
            alike.sort_unstable_by_key(ending);
        }
        let sorted = endings
            .into_iter()
            .map(|(_, place, offset)| (place, offset))
            .collect();
        Some(Self { texts, sorted })
    }
}
