//! What the two sides disagree on, and how a person settles it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_diff::{Category, Content};
use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Entry, EntryCell, Fill, FillKind};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conflict {
    /// The same on each run with the same three workbooks.
    pub id: String,
    pub category: Category,
    /// The sheet, cell and range are those of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    /// Of the object, module or sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column_label: Option<String>,
    /// A cell's content, or else words. `None` for an empty cell, and for what is not there.
    pub base: Option<String>,
    pub ours: Option<String>,
    pub theirs: Option<String>,
    pub reason: String,
    /// The answers that can settle it: `ours` always, and `theirs` and `value` where they can be written.
    pub choices: Vec<&'static str>,
    /// How its first cell takes a typed answer, if one can settle it.
    #[serde(skip)]
    pub(crate) entry_cell: Option<EntryCell>,
}

impl Conflict {
    /// Reads an answer: `ours`, `theirs`, or what a person would type into the cell. Otherwise it says
    /// why that cannot settle the conflict.
    pub fn choice(&self, answer: &str) -> Result<Choice, String> {
        let choice = match (Choice::of_side(answer), &self.entry_cell) {
            (Some(Choice::Theirs), _) => self.choices.contains(&"theirs").then_some(Choice::Theirs),
            (None, Some(cell)) => Some(Choice::Value(match cell.read(answer)? {
                Entry::Formula { text, is_array } => {
                    // The range is set once the cell is known.
                    let fill = is_array.then(|| Fill {
                        kind: FillKind::Spill,
                        range: Range::default(),
                    });
                    Some(Content::of_formula(&text, fill))
                }
                entry => Content::of_value(entry.value(), cell.calendar),
            })),
            (side, _) => side,
        };
        choice.ok_or_else(|| {
            format!(
                "this conflict can be settled only by {}",
                self.choices.join(" or ")
            )
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Ours,
    Theirs,
    /// For a cell: something else to put in it. `None` clears it.
    Value(Option<Content>),
}

impl Choice {
    /// The choice that the word `ours` or `theirs` stands for.
    fn of_side(word: &str) -> Option<Self> {
        match word.trim().to_lowercase().as_str() {
            "ours" => Some(Self::Ours),
            "theirs" => Some(Self::Theirs),
            _ => None,
        }
    }
}

/// How conflicts are to be settled. Those that it does not cover stay open.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub by_id: BTreeMap<String, Choice>,
    /// For all others.
    pub preferred: Option<Choice>,
}

/// How a person settles conflicts, as they typed it.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// By a conflict's id: `ours`, `theirs`, or what to type into its cell.
    pub by_id: BTreeMap<String, String>,
    /// For all other conflicts.
    pub preferred: Option<Choice>,
}

fn unknown(id: &str) -> String {
    format!("no conflict of this merge has the id {id:?}")
}

impl Answers {
    /// `conflicts` are those that there are before any answer. One that arises later can take only a side.
    pub(crate) fn choices(&self, conflicts: &[Conflict]) -> Result<Choices, String> {
        let conflicts = BTreeMap::from_iter(conflicts.iter().map(|it| (&it.id, it)));
        let choice = |(id, typed): (&String, &String)| {
            let choice = match conflicts.get(id) {
                Some(conflict) => conflict.choice(typed).map_err(|why| format!("{id}: {why}")),
                None => Choice::of_side(typed).ok_or_else(|| unknown(id)),
            };
            Ok((id.clone(), choice?))
        };
        Ok(Choices {
            by_id: self
                .by_id
                .iter()
                .map(choice)
                .collect::<Result<_, String>>()?,
            preferred: self.preferred.clone(),
        })
    }

    /// An answer that settled nothing was meant for another merge, or is mistyped.
    pub(crate) fn check_used(&self, open: &[Conflict], settled: &[Conflict]) -> Result<(), String> {
        let known = BTreeSet::from_iter(settled.iter().chain(open).map(|it| &it.id));
        let unused = self.by_id.keys().find(|id| !known.contains(id));
        unused.map_or(Ok(()), |id| Err(unknown(id)))
    }
}
