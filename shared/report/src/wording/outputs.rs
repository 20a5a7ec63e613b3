//! What an edit feeds, and how the results that it reaches moved.

use std::cell::RefCell;
use std::collections::HashSet;

use xldiff_diff::{Bridge, Doubt, Edit, OtherCause, Output, Results, StepStatus};
use xldiff_formula::Prefix;

use super::invisible::visible;
use super::text::{counted, shortened};

/// An edit names this many of the results that it reaches.
const MAX_OUTPUTS: usize = 3;
/// A report that must be brief names this many in all.
const MAX_MENTIONED: usize = 12;
/// In characters, so that both values fit one line.
const LONGEST_RESULT: usize = 40;

/// `Net income (Model!AB42)`
pub(crate) fn output_name(output: &Output) -> String {
    let place = format!("{}{}", Prefix::sheet(&output.sheet), output.cell);
    output
        .label
        .as_ref()
        .map_or(place.clone(), |label| format!("{label} ({place})"))
}

/// `535,215 → 499,400`
pub(crate) fn movement(output: &Output, doubt: Option<Doubt>) -> String {
    let shown = |value: &Option<String>| match value.as_deref()? {
        "" => Some("empty".to_owned()),
        // Many number formats put a no-break space before the unit, or between the thousands.
        value if !value.contains(char::is_alphabetic) => Some(shortened(value, LONGEST_RESULT)),
        value => Some(visible(&shortened(value, LONGEST_RESULT)).into_owned()),
    };
    match (shown(&output.old), shown(&output.new)) {
        (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
        (Some(_), Some(new)) if doubt.is_some() => {
            format!("still {new} as stored, which may be stale")
        }
        (Some(_), Some(new)) => format!("still {new}"),
        (Some(old), None) => format!("was {old}; no result is stored now"),
        (None, Some(new)) => format!("now {new}"),
        (None, None) => "no stored result".to_owned(),
    }
}

/// `Net income (Model!AB42): 535,215 → 499,400 (−35,815)`
pub(crate) fn bridge_ends(bridge: &Bridge, doubt: Option<Doubt>) -> String {
    let total = bridge.total.as_ref().filter(|total| total.change != 0.0);
    let calculated =
        (doubt == Some(Doubt::Missing) && bridge.output.new.is_some()).then_some("calculated here");
    let asides = Vec::from_iter(
        total
            .map(|total| total.shown.as_str())
            .into_iter()
            .chain(calculated),
    );
    let asides = if asides.is_empty() {
        String::new()
    } else {
        format!(" ({})", asides.join(", "))
    };
    let doubt = doubt.filter(|&doubt| doubt != Doubt::Missing);
    format!(
        "{}: {}{asides}",
        output_name(&bridge.output),
        movement(&bridge.output, doubt)
    )
}

/// `Model!B2 and 3 other cells: TODAY reads the clock`
pub(crate) fn other_cause(cause: &OtherCause) -> String {
    let others =
        (cause.others > 0).then(|| format!(" and {}", counted(cause.others, "other cell")));
    format!(
        "{}{}: {}",
        cause.address,
        others.unwrap_or_default(),
        cause.reason
    )
}

/// Words the impact of edit after edit, and gives each result's movement only once.
pub(crate) struct ImpactWriter<'a> {
    results: &'a Results,
    mentioned: HashSet<String>,
    /// The steps that have been told, by the places of their bridges and their first entries.
    told: RefCell<HashSet<(usize, usize)>>,
    /// How many results it may mention in all.
    room: usize,
}

impl<'a> ImpactWriter<'a> {
    pub fn new(results: &'a Results, is_brief: bool) -> Self {
        Self {
            results,
            mentioned: results
                .outputs
                .iter()
                .map(|it| output_name(&it.output))
                .collect(),
            told: RefCell::default(),
            room: if is_brief { MAX_MENTIONED } else { usize::MAX },
        }
    }

    /// What some edits did to the key outputs: `Net income −14,272; Net margin −0.5 points`. A step that
    /// several edits share is told with the first of them.
    pub fn effects(&self, edits: &[&Edit<'_>]) -> Option<String> {
        let is_own = |entry: &usize| edits.binary_search_by_key(entry, |edit| edit.index).is_ok();
        let effect = |(index, bridge): (usize, &Bridge)| {
            let steps = Vec::from_iter(
                bridge
                    .steps
                    .iter()
                    .filter(|step| step.entries.iter().any(is_own))
                    .filter(|step| {
                        step.entries.iter().all(is_own)
                            || self.told.borrow_mut().insert((index, step.entries[0]))
                    }),
            );
            let others = steps
                .iter()
                .flat_map(|step| &step.entries)
                .filter(|entry| !is_own(entry))
                .count();
            let amount = match steps[..] {
                [] => return None,
                [step] => step.amount.shown.clone(),
                _ => {
                    bridge
                        .amount(steps.iter().map(|step| step.amount.change).sum())
                        .shown
                }
            };
            let shared = (others > 0).then(|| format!("with {}", counted(others, "other edit")));
            let doubt = steps
                .iter()
                .any(|step| step.status == StepStatus::Uncertain)
                .then(|| "uncertain".to_owned());
            let asides = shared
                .into_iter()
                .chain(doubt)
                .reduce(|a, b| format!("{a}, {b}"));
            Some(format!(
                "{} {amount}{}",
                self.short_name(&bridge.output),
                asides.map(|it| format!(" ({it})")).unwrap_or_default()
            ))
        };
        self.results
            .outputs
            .iter()
            .enumerate()
            .filter_map(effect)
            .reduce(|all, next| format!("{all}; {next}"))
    }

    /// The label of its row, if that tells it from the other key outputs.
    fn short_name(&self, output: &Output) -> String {
        let row = |output: &Output| Some(output.label.as_ref()?.split(" · ").next()?.to_owned());
        let is_unique = |name: &String| {
            self.results
                .outputs
                .iter()
                .filter(|it| row(&it.output).as_ref() == Some(name))
                .count()
                == 1
        };
        row(output)
            .filter(is_unique)
            .unwrap_or_else(|| output_name(output))
    }

    /// An edit's effects and what it feeds; or else, what it feeds and the results that it reaches.
    /// Nothing if it surely feeds nothing.
    pub fn lines(&mut self, edit: &Edit<'_>) -> Vec<String> {
        let (change, effects) = (edit.first, self.effects(&[edit]));
        let Some(impact) = change
            .impact
            .as_deref()
            .filter(|it| it.cells + it.unresolved > 0)
        else {
            return Vec::from_iter(effects);
        };
        let mut head = match (impact.cells, impact.complete) {
            (0, _) => "feeds no cell that can be traced".to_owned(),
            (cells, true) => format!("feeds {}", counted(cells, "cell")),
            (cells, false) => format!("feeds at least {}", counted(cells, "cell")),
        };
        if impact.output_count > impact.outputs.len().min(MAX_OUTPUTS) {
            head += &format!(
                ", {} among them",
                counted(impact.output_count, "final output")
            );
        }
        if impact.unresolved > 0 {
            head += &format!(" ({} unresolved)", counted(impact.unresolved, "formula"));
        }
        if let Some(effects) = effects {
            return vec![effects, head];
        }
        let mut lines = vec![head];
        let may_have_moved =
            |it: &&Output| it.old != it.new || it.new.is_none() || self.results.doubt.is_some();
        for output in impact
            .outputs
            .iter()
            .filter(may_have_moved)
            .take(MAX_OUTPUTS)
        {
            let name = output_name(output);
            if self.mentioned.len() < self.room && self.mentioned.insert(name.clone()) {
                lines.push(format!(
                    "reaches {name}: {}",
                    movement(output, self.results.doubt)
                ));
            }
        }
        lines
    }
}
