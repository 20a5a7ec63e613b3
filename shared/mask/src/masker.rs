//! The stand-ins of one workbook: what is collected before anything is written.

use foldhash::{HashMap, HashSet};
use xldiff_formula::Expr;
use xldiff_graph::{Graph, Sheets};
use xldiff_snapshot::{Kind, Number, Snapshot, Value};

use crate::labels::keep_labels;
use crate::numbers::{RealNumbers, SyntheticNumbers};
use crate::words::{Role, Words};

/// A defined name that goes into the masked workbook.
pub(crate) struct DefinedName<'a> {
    pub scope: Option<usize>,
    pub name: &'a str,
    pub formula: &'a str,
}

pub(crate) struct Masker<'a> {
    pub graph: &'a Graph<'a>,
    pub snapshot: &'a Snapshot,
    pub names: Vec<DefinedName<'a>>,
    pub words: Words,
    /// The masked texts of the cells, each with its number in the file.
    pub shared_strings: HashMap<String, usize>,
    pub numbers: SyntheticNumbers,
    /// The sizes of all typed numbers, stored results and numbers in formulas.
    pub real_numbers: HashSet<Number>,
}

impl<'a> Masker<'a> {
    pub fn new(graph: &'a Graph<'a>, keeps_labels: bool) -> Self {
        let snapshot = graph.snapshot;
        let names = defined_names(graph);
        let mut words = Words::default();
        if keeps_labels {
            keep_labels(
                snapshot,
                &Vec::from_iter(names.iter().map(|it| it.name)),
                &mut words,
            );
        }
        // These come first, so that a cell with the same text gets the same stand-in.
        snapshot
            .sheets
            .iter()
            .for_each(|sheet| _ = words.stand_in(&sheet.name, Role::Sheet));
        snapshot
            .objects_of(Kind::Table)
            .for_each(|(_, table)| _ = words.stand_in(&table.name, Role::Table));
        names
            .iter()
            .for_each(|name| _ = words.stand_in(name.name, Role::Name));

        let (mut typed, mut results) = (RealNumbers::default(), RealNumbers::default());
        for cell in snapshot.sheets.iter().flat_map(|sheet| sheet.cells.iter()) {
            if let Some(number) = cell.value.number() {
                let list = if cell.is_hardcoded() {
                    &mut typed
                } else {
                    &mut results
                };
                list.add(number.to_f64(), matches!(cell.value, Value::Date { .. }));
            }
        }
        let formulas = snapshot
            .sheets
            .iter()
            .flat_map(|sheet| sheet.cells.formulas());
        let trees = formulas
            .map(|it| it.tree())
            .chain(names.iter().map(|it| Expr::parse(it.formula)));
        for tree in trees.flatten() {
            tree.walk(&mut |expr| match expr {
                Expr::Number(number) => typed.add(*number, false),
                Expr::Text(text) => Criterion::of(text)
                    .number()
                    .into_iter()
                    .for_each(|it| typed.add(it, false)),
                _ => {}
            });
        }
        let mut real_numbers = results.all;
        real_numbers.extend(&typed.all);
        Self {
            graph,
            snapshot,
            names,
            words,
            shared_strings: HashMap::default(),
            numbers: SyntheticNumbers::new(&typed, &real_numbers),
            real_numbers,
        }
    }
}

/// The names that formulas use, and the visible ones that lead to this workbook's cells.
fn defined_names<'a>(graph: &'a Graph<'a>) -> Vec<DefinedName<'a>> {
    let used = HashSet::from_iter(graph.runs.iter().flat_map(|run| &graph.links(run).names));
    let is_own_range = |formula| match Expr::parse(formula) {
        Ok(Expr::Area { prefix, .. }) => {
            matches!(graph.definitions.sheets(prefix, 0), Sheets::Own(it) if !it.is_empty())
        }
        _ => false,
    };
    let names = graph
        .snapshot
        .objects_of(Kind::Name)
        .filter_map(|(scope, object)| {
            let formula = Some(object.as_name().refers_to).filter(|it| !it.is_empty())?;
            let is_visible = !object.as_name().is_hidden;
            let is_wanted = used.contains(&object.name) || (is_visible && is_own_range(formula));
            is_wanted.then_some(DefinedName {
                scope,
                name: &object.name,
                formula,
            })
        });
    names.collect()
}

/// A string in a formula, which may be a criterion such as `">=100"` or `"<>North"`.
pub(crate) struct Criterion<'t> {
    pub operator: &'t str,
    pub operand: &'t str,
}

impl<'t> Criterion<'t> {
    pub fn of(text: &'t str) -> Self {
        let operators = ["<>", "<=", ">=", "<", ">", "="];
        let operator = operators
            .into_iter()
            .find(|it| text.starts_with(it))
            .unwrap_or_default();
        Self {
            operator,
            operand: &text[operator.len()..],
        }
    }

    pub fn number(&self) -> Option<f64> {
        let number =
            Number::parse(self.operand.trim().as_bytes()).filter(|_| !self.operator.is_empty());
        number.map(Number::to_f64)
    }
}
