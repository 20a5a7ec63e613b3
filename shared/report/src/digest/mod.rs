//! Makes a long list of edits fit a screen or two. Edits of one kind that lie near each other are
//! folded into a summary, the largest first, until the rest fits. No edit is left out, and no flag.

mod regions;
mod summary;

use std::collections::BTreeMap;

use xldiff_diff::{Action, Category, Edit, Flags, Operation};

pub(crate) use summary::Summary;

use crate::wording;

/// About two screens, with room for the lines that open and close a report.
const MAX_LINES: usize = 80;
/// Fewer edits than this are as quick to read as their summary.
const MIN_FOLDED: usize = 3;
/// So many changed values side by side were pasted, and are folded however short the report is.
const MIN_PASTED: usize = 20;
/// A diff of code that is no longer than this is never folded.
const SHORT_CODE: u32 = 12;

/// How much of a diff a report lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Length {
    #[default]
    Summarised,
    All,
}

pub(crate) enum Item<'a> {
    Edit { edit: &'a Edit<'a>, with_code: bool },
    Summary(Summary<'a>),
}

impl<'a> Item<'a> {
    pub fn edits(&self) -> &[&'a Edit<'a>] {
        match self {
            Item::Edit { edit, .. } => std::slice::from_ref(edit),
            Item::Summary(summary) => &summary.edits,
        }
    }

    /// The sheet's name. A summary of added or removed sheets belongs to none.
    pub fn heading(&self) -> Option<&'a str> {
        match self {
            Item::Summary(summary) if is_whole_sheet(summary.edits[0]) => None,
            item => item.edits()[0].first.sheet_name(),
        }
    }

    pub fn is_folded(&self) -> bool {
        !matches!(
            self,
            Item::Edit {
                with_code: true,
                ..
            }
        )
    }
}

fn is_whole_sheet(edit: &Edit<'_>) -> bool {
    matches!(
        edit.first.operation,
        Operation::AddSheet { .. } | Operation::RemoveSheet { .. }
    )
}

/// What edits must share to be folded together. Each round of folding asks for less.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    sheet: Option<&'a str>,
    /// `None` for cells, whether they hold values or formulas.
    category: Option<Category>,
    action: Option<Action>,
    flags: Flags,
    region: u32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Round {
    Region,
    Flags,
    Category,
}

impl Round {
    const ALL: [Self; 3] = [Self::Region, Self::Flags, Self::Category];
}

/// In the order of their first edits, with those of the workbook last.
pub(crate) fn digest<'a>(edits: &'a [Edit<'a>], length: Length) -> Vec<Item<'a>> {
    // Finding the regions takes room for a while, so it comes before the folding takes its own.
    let regions = (length == Length::Summarised).then(|| regions::number(edits));
    let mut folding = Folding::new(edits);
    if let Some(regions) = regions {
        let rounds = if folding.total > MAX_LINES {
            &Round::ALL[..]
        } else {
            &[]
        };
        rounds
            .iter()
            .for_each(|&round| folding.fold(round, &regions));
        if rounds.is_empty() {
            folding.fold_pasted(&regions);
        }
    }
    folding.items()
}

struct Folding<'a> {
    edits: &'a [Edit<'a>],
    /// For each edit, the first edit of its fold. That is itself if it stands alone.
    leaders: Vec<u32>,
    /// The lines that each edit takes. A fold's lines count for its first edit.
    lines: Vec<u32>,
    code_lines: Vec<u32>,
    with_code: Vec<bool>,
    total: usize,
}

/// Edits that can become one summary, or one edit that can do without its code.
struct Candidate {
    members: Vec<usize>,
    lines: u32,
}

impl<'a> Folding<'a> {
    fn new(edits: &'a [Edit<'a>]) -> Self {
        let code_lines = Vec::from_iter(
            edits
                .iter()
                .map(|edit| wording::code(edit).map_or(0, |code| code.lines().count() as u32)),
        );
        let lines = edits.iter().zip(&code_lines).map(|(edit, code)| {
            let formulas = if wording::has_two_formulas(edit.first) {
                3
            } else {
                0
            };
            let impact = edit
                .first
                .impact
                .as_ref()
                .is_some_and(|it| it.cells + it.unresolved > 0);
            // A sheet that was added or removed has a heading and a blank line to itself.
            let heading = if is_whole_sheet(edit) { 2 } else { 0 };
            1 + heading + formulas + wording::risks(edit).count() as u32 + u32::from(impact) + code
        });
        let lines: Vec<u32> = lines.collect();
        Self {
            edits,
            leaders: (0..edits.len() as u32).collect(),
            total: lines.iter().map(|&count| count as usize).sum(),
            lines,
            code_lines,
            with_code: vec![true; edits.len()],
        }
    }

    fn candidates(&self, round: Round, regions: &[u32]) -> Vec<Candidate> {
        let mut groups: BTreeMap<Key<'_>, Vec<usize>> = BTreeMap::new();
        let mut candidates = Vec::new();
        for (index, edit) in self.edits.iter().enumerate() {
            let (category, action) = (edit.first.category(), edit.first.action());
            if round == Round::Region && self.code_lines[index] > SHORT_CODE {
                candidates.push(Candidate {
                    members: vec![index],
                    lines: self.lines[index] - self.code_lines[index],
                });
            }
            let key = Key {
                sheet: edit.first.sheet_name().filter(|_| !is_whole_sheet(edit)),
                category: (!category.is_content()).then_some(category),
                action: (!category.is_content() && round < Round::Category).then_some(action),
                flags: if round < Round::Category {
                    edit.flags
                } else {
                    Flags::default()
                },
                region: if round == Round::Region {
                    regions[index]
                } else {
                    0
                },
            };
            // The code of a module says more than its place in a list, so it is folded last.
            if round > Round::Region || self.code_lines[index] == 0 {
                groups.entry(key).or_default().push(index);
            }
        }
        let needed = if round == Round::Category {
            2
        } else {
            MIN_FOLDED
        };
        for members in groups
            .into_values()
            .filter(|members| members.len() >= needed)
        {
            let mut flags = Vec::from_iter(
                members
                    .iter()
                    .flat_map(|&index| wording::risks(&self.edits[index])),
            );
            flags.sort_unstable();
            flags.dedup();
            candidates.push(Candidate {
                members,
                lines: 2 + flags.len() as u32,
            });
        }
        candidates
    }

    fn saving(&self, candidate: &Candidate) -> usize {
        let now: usize = candidate
            .members
            .iter()
            .map(|&index| self.lines[index] as usize)
            .sum();
        now.saturating_sub(candidate.lines as usize)
    }

    fn fold(&mut self, round: Round, regions: &[u32]) {
        let mut candidates = self.candidates(round, regions);
        // How cells look matters least, so it is folded first.
        let is_format = |candidate: &Candidate| {
            self.edits[candidate.members[0]].first.category() == Category::Format
        };
        candidates.sort_by_cached_key(|it| std::cmp::Reverse((is_format(it), self.saving(it))));
        for candidate in candidates {
            if self.total > MAX_LINES {
                self.take(candidate);
            }
        }
    }

    fn fold_pasted(&mut self, regions: &[u32]) {
        let is_value =
            |&index: &usize| self.edits[index].first.category() == Category::ValueHardcoded;
        let mut candidates = self.candidates(Round::Region, regions);
        candidates.retain(|it| it.members.len() >= MIN_PASTED && it.members.iter().all(is_value));
        candidates.into_iter().for_each(|it| self.take(it));
    }

    fn take(&mut self, candidate: Candidate) {
        let saving = self.saving(&candidate);
        if saving == 0 {
            return;
        }
        self.total -= saving;
        let leader = candidate.members[0];
        for index in candidate.members {
            (
                self.leaders[index],
                self.lines[index],
                self.with_code[index],
            ) = (leader as u32, 0, false);
        }
        self.lines[leader] = candidate.lines;
    }

    fn items(self) -> Vec<Item<'a>> {
        let mut folds: BTreeMap<usize, Vec<&'a Edit<'a>>> = BTreeMap::new();
        for (edit, &leader) in self.edits.iter().zip(&self.leaders) {
            folds.entry(leader as usize).or_default().push(edit);
        }
        let item = |(leader, edits): (usize, Vec<&'a Edit<'a>>)| match edits[..] {
            [edit] => Item::Edit {
                edit,
                with_code: self.with_code[leader],
            },
            _ => Item::Summary(Summary { edits }),
        };
        let mut items: Vec<Item<'a>> = folds.into_iter().map(item).collect();
        items.sort_by_key(|item| item.heading().is_none());
        items
    }
}
