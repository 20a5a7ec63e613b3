//! A contract alone against a workbook, with an answer that holds none of the workbook's values.

use xldiff_graph::Graph;

use crate::terms::{ColumnOrRange, Contract};
use xldiff_check::{Rule, TeamRules};
use xldiff_layout::Spot;
use xldiff_layout::{PlaceError, locate};
use xldiff_snapshot::{Kind, Snapshot, folded};

#[derive(Debug, PartialEq)]
pub enum Trial {
    /// The workbook has not even the sheet or table that the contract starts with.
    Elsewhere,
    /// It has that, but some rule finds nothing to test. This says why.
    Misfit(String),
    Tested {
        rows: usize,
        /// The address of each fault or, if it has none, the name of its rule.
        faults: Vec<String>,
    },
}

impl Contract {
    pub fn trial(&self, graph: &Graph<'_>) -> Trial {
        let snapshot = graph.snapshot;
        if !self.is_about(snapshot) {
            return Trial::Elsewhere;
        }
        let mut faults = Vec::new();
        let rows = self.test(graph, &mut faults).rows;
        if let Some(misfit) = faults
            .iter()
            .find(|it| matches!(it.rule, Rule::NothingMatched | Rule::RequiredColumn))
        {
            return Trial::Misfit(misfit.message.clone());
        }
        faults.sort_by_key(|fault| fault.cells);
        let faults = faults.iter().map(|fault| match fault.cells {
            Some((sheet, at)) => Spot::new(snapshot, sheet, at).to_string(),
            None => fault.rule.about().0.to_owned(),
        });
        Trial::Tested {
            rows,
            faults: faults.collect(),
        }
    }

    /// A table with no rule would pass whatever it holds.
    pub fn asks_anything(&self) -> bool {
        let mut tables = self.tables.iter();
        tables.any(|it| it.columns().next().is_some() || !it.row_rules.is_empty())
            || !self.balances.is_empty()
            || !self.roll_forwards.is_empty()
    }

    fn is_about(&self, snapshot: &Snapshot) -> bool {
        let has = |table: &Option<String>, sheet: &Option<String>| match (table, sheet) {
            (Some(name), _) => snapshot
                .objects_of(Kind::Table)
                .any(|(_, it)| folded(&it.name) == folded(name)),
            (None, name) => name
                .as_deref()
                .and_then(|it| snapshot.find_sheet(it))
                .is_some(),
        };
        let has_place = |text: &str| match locate(snapshot, text) {
            Err(PlaceError::Sheet { .. }) => false,
            Err(PlaceError::Address(_)) => text.contains('!'),
            _ => true,
        };
        let has_source = |source: &ColumnOrRange| match (&source.range, &source.sheet) {
            (Some(range), None) => has_place(range),
            _ => has(&source.table, &source.sheet),
        };
        let of_table = self.tables.first().map(|it| has(&it.table, &it.sheet));
        of_table
            .or_else(|| Some(has_source(self.balances.first()?.left.first()?)))
            .unwrap_or_else(|| {
                self.roll_forwards
                    .iter()
                    .any(|roll| has_place(&roll.opening))
            })
    }
}
