//! The self-check: counts the original's words and numbers in the files of a package.

use std::sync::LazyLock;

use foldhash::HashSet;
use xldiff_formula::{CellRef, Expr, Function, MAX_ROWS};
use xldiff_package::{Package, ReadError};
use xldiff_snapshot::{Number, Snapshot};

use crate::formulas::{LARGEST_POSITION, UNITS};
use crate::words::is_placeholder;

/// In bytes, so that two characters of Chinese or Japanese count.
const SHORTEST_WORD: usize = 4;

/// The words that every package may have: those of its XML, its description and its manifest.
static OWN_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("own_words.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});

/// What the original holds, and a package must not. It is not `Debug`, so that it cannot end up in a log.
pub struct Secrets {
    /// In lower case.
    words: HashSet<String>,
    /// Without their signs.
    numbers: HashSet<Number>,
    /// A package is full of rows and counts, and none is larger than this.
    largest_count: f64,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.len() >= SHORTEST_WORD && word.contains(char::is_alphabetic))
}

/// `1,250.5` is one number.
fn numbers(text: &str) -> impl Iterator<Item = Number> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && c != '.' && c != ',');
    let readings = runs
        .filter(|run| run.contains(|c: char| c.is_ascii_digit()))
        .flat_map(|run| {
            let run = run.trim_end_matches(['.', ',']);
            let is_grouped = run.contains(',')
                && run
                    .split(',')
                    .skip(1)
                    .all(|group| group.split('.').next().is_some_and(|it| it.len() == 3));
            match is_grouped {
                true => vec![run.replace(',', "")],
                false => run.split(',').map(str::to_owned).collect(),
            }
        });
    readings
        .filter(|text| !text.contains(['e', 'E']))
        .filter_map(|text| Number::parse(text.as_bytes()))
}

/// Whether a word in lower case can stand in a package that leaks nothing.
fn is_common(word: &str) -> bool {
    let is_numbered = |start| {
        word.strip_prefix(start)
            .is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit()))
    };
    OWN_WORDS.contains(word)
        || is_placeholder(word)
        || ["rid", "sheet", "table"].into_iter().any(is_numbered)
        || CellRef::parse(word.as_bytes()).is_some()
        || Function::named(word).is_some()
}

impl Secrets {
    /// `numbers` are those of the cells and formulas. `kept` are the labels that may stay.
    pub(crate) fn of(snapshot: &Snapshot, numbers: HashSet<Number>, kept: &[String]) -> Self {
        let cells: usize = snapshot.sheets.iter().map(|sheet| sheet.cells.len()).sum();
        let mut this = Self {
            words: HashSet::default(),
            numbers,
            largest_count: cells.max(MAX_ROWS as usize) as f64,
        };
        this.add_text(&snapshot.provenance.workbook_filename);
        for sheet in &snapshot.sheets {
            this.add_text(&sheet.name);
            sheet
                .cells
                .iter()
                .filter_map(|cell| cell.value.text())
                .for_each(|text| this.add_text(text));
            sheet
                .cells
                .formulas()
                .iter()
                .for_each(|formula| this.add_text(formula.without_areas()));
        }
        let objects = snapshot
            .sheets
            .iter()
            .flat_map(|sheet| &sheet.objects)
            .chain(&snapshot.objects);
        for object in objects {
            this.add_text(&object.name);
            object
                .fields
                .iter()
                .for_each(|field| this.add_text(field.value.as_str()));
        }
        snapshot
            .metadata
            .iter()
            .for_each(|field| this.add_text(field.value.as_str()));
        snapshot
            .formats
            .iter()
            .for_each(|format| this.add_text(&format.number));
        for script in &snapshot.scripts {
            this.add_text(&script.name);
            this.add_text(script.code.as_deref().unwrap_or_default());
        }
        this.words.retain(|word| !is_common(word));
        for label in kept {
            words(label).for_each(|word| _ = this.words.remove(&word.to_lowercase()));
            self::numbers(label).for_each(|number| _ = this.numbers.remove(&number));
        }
        this.numbers.retain(|it| !UNITS.contains(&it.to_f64()));
        this
    }

    fn add_text(&mut self, text: &str) {
        self.words.extend(words(text).map(str::to_lowercase));
    }

    /// How many words and numbers are looked for.
    pub(crate) fn count(&self) -> usize {
        self.words.len() + self.numbers.len()
    }

    /// How often a file, its name, or any part of it if it is a workbook, holds a secret.
    pub fn occurrences(&self, name: &str, bytes: &[u8]) -> Result<usize, ReadError> {
        if !name.ends_with(".xlsx") {
            return Ok(self.in_text(name) + self.in_text(&String::from_utf8_lossy(bytes)));
        }
        let package = Package::new(bytes)?;
        let mut count = self.in_text(name);
        for part in package.parts() {
            let mut text = String::new();
            std::io::Read::read_to_string(&mut package.open(&part.name)?, &mut text)?;
            count += self.in_text(&part.name) + self.in_text(&text);
        }
        Ok(count + self.in_cells(&xldiff_workbook::read(bytes.to_vec(), &Default::default())?))
    }

    fn in_text(&self, text: &str) -> usize {
        let words = words(text).filter(|word| self.words.contains(&word.to_lowercase()));
        let numbers = numbers(text).filter(|number| {
            let size = number.to_f64();
            (size.fract() != 0.0 || size > self.largest_count) && self.numbers.contains(number)
        });
        words.count() + numbers.count()
    }

    /// In a cell or a formula, a small whole number cannot be a row or a count, so it counts too.
    fn in_cells(&self, masked: &Snapshot) -> usize {
        let is_secret = |number: f64| {
            Number::from_f64(number.abs()).is_some_and(|it| self.numbers.contains(&it))
        };
        let mut count = 0;
        for cells in masked.sheets.iter().map(|sheet| &sheet.cells) {
            count += cells
                .iter()
                .filter_map(|cell| cell.value.number())
                .filter(|it| is_secret(it.to_f64()))
                .count();
            for tree in cells
                .formulas()
                .iter()
                .filter_map(|formula| formula.tree().ok())
            {
                tree.walk(&mut |expr| {
                    count += usize::from(
                        matches!(*expr, Expr::Number(it) if it > LARGEST_POSITION && is_secret(it)),
                    );
                });
            }
        }
        count
    }
}
