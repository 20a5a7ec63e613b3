//! Keeps the account of a merge: each of their edits ends here, as a step or as a conflict.

use xldiff_diff::{Category, Change, Operation, Place};
use xldiff_formula::Range;

use crate::conflict::{Choice, Choices};
use crate::side::brief;

/// One operation on our workbook.
#[derive(Clone, Debug)]
pub struct MergeStep {
    pub change: Change,
    /// The same as it stands between the base and their workbook, if it has such a form.
    pub original: Option<Operation>,
}

impl MergeStep {
    /// What it is about. It stays the same from one plan to the next.
    pub fn key(&self) -> String {
        let change = &self.change;
        format!(
            "{} on {:?} at {:?}",
            brief(change),
            change.sheet_name(),
            change.operation.ranges()
        )
    }
}

/// Where a conflict is. Its place in the result is known only once the layout is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Spot {
    #[default]
    Workbook,
    Ours(usize, Option<Range>),
    Output(usize, Option<Range>),
}

impl Spot {
    pub fn cell((sheet, at): Place) -> Self {
        Spot::Output(sheet, Some(at.into()))
    }
}

/// A conflict before its place is known.
#[derive(Clone, Debug)]
pub(crate) struct Clash {
    pub category: Category,
    /// What it is about, in terms that no choice changes. The id is made from it.
    pub key: String,
    pub spot: Spot,
    pub name: Option<String>,
    /// The base, ours and theirs.
    pub versions: [Option<String>; 3],
    pub reason: String,
    pub can_take_theirs: bool,
    /// It is about cells, and a typed answer can settle it.
    pub can_take_value: bool,
}

impl Clash {
    pub fn new(category: Category, key: String, spot: Spot, reason: impl Into<String>) -> Self {
        Self {
            category,
            key,
            spot,
            name: None,
            versions: Default::default(),
            reason: reason.into(),
            can_take_theirs: true,
            can_take_value: false,
        }
    }

    pub fn between(
        mut self,
        base: Option<String>,
        ours: Option<String>,
        theirs: Option<String>,
    ) -> Self {
        self.versions = [base, ours, theirs];
        self
    }

    /// Says what one side did, and what the other did.
    pub fn made_by(self, is_ours: bool, own: String, others: String) -> Self {
        match is_ours {
            true => self.between(None, Some(own), Some(others)),
            false => self.between(None, Some(others), Some(own)),
        }
    }

    pub fn named(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Theirs cannot be written beside the rest of ours.
    pub fn only_ours(mut self) -> Self {
        self.can_take_theirs = false;
        self
    }

    pub fn id(&self) -> String {
        /// Forty bits: a million conflicts would be needed for two to share one by chance.
        const DIGITS: usize = 10;
        xldiff_snapshot::sha256(self.key.as_bytes())[..DIGITS].to_owned()
    }
}

pub(crate) struct Ledger<'a> {
    choices: &'a Choices,
    pub steps: Vec<MergeStep>,
    pub open: Vec<Clash>,
    pub settled: Vec<Clash>,
    /// Ranges of the result that a move of theirs would have emptied or filled. What they put there
    /// counts on that move, and belongs to its conflict.
    pub unmoved: Vec<(usize, Range)>,
}

impl<'a> Ledger<'a> {
    pub fn new(choices: &'a Choices) -> Self {
        Self {
            choices,
            steps: Vec::new(),
            open: Vec::new(),
            settled: Vec::new(),
            unmoved: Vec::new(),
        }
    }

    /// Notes a conflict, and gives what to do there. An open one keeps ours.
    pub fn decide(&mut self, clash: Clash) -> Choice {
        let choice = self
            .choices
            .by_id
            .get(&clash.id())
            .or(self.choices.preferred.as_ref());
        let choice = choice.filter(|choice| match choice {
            Choice::Ours => true,
            Choice::Theirs => clash.can_take_theirs,
            Choice::Value(_) => clash.can_take_value,
        });
        if choice.is_some() {
            &mut self.settled
        } else {
            &mut self.open
        }
        .push(clash);
        choice.cloned().unwrap_or(Choice::Ours)
    }

    pub fn is_unmoved(&self, sheet: usize, range: Range) -> bool {
        self.unmoved
            .iter()
            .any(|it| it.0 == sheet && it.1.encloses(range))
    }

    pub fn takes_theirs(&mut self, clash: Clash) -> bool {
        self.decide(clash) == Choice::Theirs
    }

    /// `source` is their change that it comes from.
    pub fn push(&mut self, operation: Operation, source: Option<&Change>) {
        let mut change = Change::new(operation, source.and_then(|it| it.part_of));
        if let Some(source) = source {
            (change.group, change.flags, change.labels) =
                (source.group, source.flags, source.labels.clone());
        }
        self.steps.push(MergeStep {
            change,
            original: source.map(|it| it.operation.clone()),
        });
    }

    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.steps.iter().map(|step| &step.change.operation)
    }
}
