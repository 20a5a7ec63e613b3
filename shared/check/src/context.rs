//! Gives a finding its label, its formulas and its id.

use std::collections::HashMap;

use xldiff_diff::FindingContext;
use xldiff_graph::Place;
use xldiff_snapshot::sha256;

use crate::Fault;
use crate::audit::Audit;

const ID_LENGTH: usize = 8;

pub(crate) struct Contexts<'s, 'a> {
    audit: &'s Audit<'a>,
    /// This counts the findings so far that nothing but their order tells apart.
    alike: HashMap<String, usize>,
}

impl<'s, 'a> Contexts<'s, 'a> {
    pub fn new(audit: &'s Audit<'a>) -> Self {
        Self {
            audit,
            alike: HashMap::new(),
        }
    }

    /// A contract's findings say themselves what they may of a row, since it may be sensitive.
    pub fn of(&mut self, fault: &Fault) -> FindingContext {
        let Some((sheet, range)) = fault.cells.filter(|_| !fault.rule.is_of_contract()) else {
            return FindingContext::default();
        };
        let (audit, at) = (self.audit, range.first);
        let label = audit.captions.label(sheet, range);
        let traits = format!(
            "{} {:?} {}",
            fault.rule.about().0,
            audit.captions.label(sheet, at.into()),
            self.content((sheet, at))
        );
        let count = self.alike.entry(traits.clone()).or_default();
        *count += 1;
        FindingContext {
            id: Some(format!(
                "{}-{}",
                fault.rule.about().0,
                &sha256(format!("{traits} {count}").as_bytes())[..ID_LENGTH]
            )),
            label,
            formula: audit
                .run_at((sheet, at))
                .map(|run| audit.formula(run).text(at)),
            expected: fault.expected.as_ref().map(|it| it.text(at)),
            effects: Vec::new(),
        }
    }

    /// An insert changes a formula's addresses, but not the labels of the cells that it reads.
    fn content(&self, place: Place) -> String {
        let audit = self.audit;
        let Some(run) = audit.run_at(place) else {
            return audit
                .cell(place)
                .map(|it| it.value.content(audit.graph.snapshot.calendar))
                .unwrap_or_default();
        };
        let ends = audit.reads(run).flat_map(|(sheet, range)| {
            [range.first, range.last].map(|at| {
                audit
                    .captions
                    .label(sheet, at.into())
                    .unwrap_or_else(|| audit.captions.value(sheet, at).unwrap_or_default())
            })
        });
        format!(
            "{} {:?}",
            audit.formula(run).without_areas(),
            Vec::from_iter(ends)
        )
    }
}
