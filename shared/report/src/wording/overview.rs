//! What a reviewer reads first: the worst changes, and what must be known to trust the rest.

use std::collections::BTreeMap;

use xldiff_diff::{Change, Diff, Doubt, Edit, Finding, Flag, MovedResult, Operation, ResultList};
use xldiff_formula::Range;

use super::outputs::{bridge_ends, movement, other_cause, output_name};
use super::places::noun;
use super::text::{counted, listed};
use crate::digits::grouped;

/// Of the results in one list, this many get a line each.
const MAX_RESULTS: usize = 3;
/// So many names of sheets or modules are given.
const MAX_NAMES: usize = 4;

/// A sentence, and the lines under it.
pub(crate) struct Notice {
    pub is_alarm: bool,
    pub text: String,
    pub lines: Vec<String>,
}

impl Notice {
    fn new(is_alarm: bool, text: String) -> Self {
        Self {
            is_alarm,
            text,
            lines: Vec::new(),
        }
    }

    /// All of it as one paragraph.
    pub fn paragraph(&self) -> String {
        match self.lines.is_empty() {
            true => self.text.clone(),
            false => format!("{} {}.", self.text, self.lines.join("; ")),
        }
    }
}

/// The notices, and then the key outputs.
pub(crate) fn overview(diff: &Diff, edits: &[Edit<'_>]) -> Vec<Notice> {
    let notices = notices(diff, edits).into_iter();
    notices.chain(key_outputs(diff)).collect()
}

/// Lists the slips that the edits brought in, but for those that an edit's own flag already tells.
fn new_findings(diff: &Diff, edits: &[Edit<'_>]) -> Option<Notice> {
    const MOST_LISTED: usize = 5;
    let risky = edits
        .iter()
        .filter(|edit| !diff.findings.is_empty() && edit.flags.iter().any(|it| it.is_risk()));
    let told = Vec::from_iter(risky.filter_map(|edit| edit.first.sheet_name().zip(edit.place())));
    let is_told = |finding: &Finding| {
        let is_at = |&(sheet, range): &(&str, Range)| {
            finding.sheet.as_deref() == Some(sheet)
                && finding
                    .range
                    .is_some_and(|it| it.intersection(range).is_some())
        };
        told.iter().any(is_at)
    };
    let findings = Vec::from_iter(diff.findings.iter().filter(|it| !is_told(it)));
    let line = |finding: &&Finding| {
        let expected = finding
            .context
            .expected
            .iter()
            .map(|it| format!("; {} would fit", super::shortened(it, 80)));
        format!(
            "{}: {}{}",
            crate::check::place(finding).unwrap_or_default(),
            finding.message,
            String::from_iter(expected)
        )
    };
    let mut lines = Vec::from_iter(findings.iter().take(MOST_LISTED).map(line));
    lines.extend(
        (findings.len() > MOST_LISTED)
            .then(|| format!("and {} more", findings.len() - MOST_LISTED)),
    );
    let text = format!(
        "The edits bring in {}:",
        counted(findings.len(), "new finding")
    );
    (!findings.is_empty()).then_some(Notice {
        is_alarm: true,
        text,
        lines,
    })
}

/// The alarms first.
pub(crate) fn notices(diff: &Diff, edits: &[Edit<'_>]) -> Vec<Notice> {
    let flagged = |flag| {
        let changes = edits
            .iter()
            .filter(|edit| edit.flags.contains(&flag))
            .flat_map(Edit::changes);
        Some(Vec::from_iter(
            changes.filter(|change| change.flags.contains(&flag)),
        ))
        .filter(|it| !it.is_empty())
    };
    let (results, alarm) = (&diff.results, |text| Notice::new(true, text));
    let notices = [
        about(
            &results.breaches,
            true,
            "breaks the settings",
            "break the settings",
        ),
        new_findings(diff, edits),
        about(
            &results.new_errors,
            true,
            "became an error",
            "became errors",
        ),
        about(
            &results.failed_checks,
            true,
            "is a check that fails now",
            "are checks that fail now",
        ),
        flagged(Flag::MacrosRemoved).map(|changes| {
            let names = Vec::from_iter(changes.iter().filter_map(|change| change.operation.name()));
            alarm(format!(
                "Macros were removed: {}.",
                listed(&names, MAX_NAMES)
            ))
        }),
        flagged(Flag::ContentLost).map(|changes| alarm(lost(diff, &changes))),
        flagged(Flag::ManualCalculation).map(|_| {
            alarm("Calculation was set to manual, so results can go stale unseen.".to_owned())
        }),
        flagged(Flag::PastedAsValues).map(|changes| alarm(pasted(&changes))),
        about(
            &results.unexplained,
            false,
            "moved, and no edit explains it",
            "moved, and no edit explains them",
        ),
        results
            .doubt
            .filter(|_| !edits.is_empty())
            .map(|doubt| Notice::new(false, doubted(doubt).to_owned())),
        diff.saved_by.as_ref().map(|by| {
            Notice::new(
                false,
                format!(
                    "The new version was saved by {}, the old by {}.",
                    by.new, by.old
                ),
            )
        }),
    ];
    notices.into_iter().flatten().collect()
}

fn key_outputs(diff: &Diff) -> Option<Notice> {
    let mut lines = Vec::new();
    for bridge in &diff.results.outputs {
        let by_edits = bridge.steps.iter().filter(|step| step.cause.is_none());
        let by_edits: f64 = by_edits.map(|step| step.amount.change).sum();
        let has_stayed = bridge.total.as_ref().is_some_and(|it| it.change == 0.0);
        let caused = bridge.steps.iter().filter_map(|step| {
            Some(format!(
                "{} comes from {}",
                step.amount.shown,
                other_cause(step.cause.as_ref()?)
            ))
        });
        let rest = bridge.unexplained.as_ref().zip(bridge.reason.as_ref());
        let rest =
            rest.map(|(rest, why)| format!("{} is not put down to an edit: {why}", rest.shown));
        let aside = caused
            .chain(rest)
            .reduce(|all, next| format!("{all}; {next}"))
            .map(|parts| match has_stayed && by_edits != 0.0 {
                true => format!(
                    "; calculated here, the edits move it by {}",
                    bridge.amount(by_edits).shown
                ),
                false => format!(", of which {parts}"),
            });
        lines.push(bridge_ends(bridge, diff.results.doubt) + &aside.unwrap_or_default());
    }
    (!lines.is_empty()).then(|| Notice {
        is_alarm: false,
        text: "Key outputs:".to_owned(),
        lines,
    })
}

fn about(list: &ResultList, is_alarm: bool, of_one: &str, of_many: &str) -> Option<Notice> {
    let line = |MovedResult { output, reason }: &MovedResult| {
        let reason = reason.as_ref().map(|reason| format!(" ({reason})"));
        format!(
            "{}: {}{}",
            output_name(output),
            movement(output, None),
            reason.unwrap_or_default()
        )
    };
    let mut lines: Vec<String> = list.cells.iter().take(MAX_RESULTS).map(line).collect();
    lines.extend(
        (list.count > MAX_RESULTS)
            .then(|| format!("and {} more", grouped(list.count - MAX_RESULTS))),
    );
    let verb = if list.count == 1 { of_one } else { of_many };
    let text = format!("{} {verb}:", counted(list.count, "stored result"));
    (list.count > 0).then_some(Notice {
        is_alarm,
        text,
        lines,
    })
}

fn doubted(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Missing => "The new version has no stored results.",
        Doubt::Manual => "Calculation is manual, so the stored results may not reflect the edits.",
        Doubt::Unmoved => {
            "No stored result moved, so the workbook may not have been recalculated since the edits."
        }
    }
}

fn lost(diff: &Diff, changes: &[&Change]) -> String {
    // By the noun, and whether only some of its settings were lost.
    let mut counts: BTreeMap<(bool, String), usize> = BTreeMap::new();
    let mut parts = Vec::new();
    for change in changes {
        match &change.operation {
            Operation::DropResults { .. } => parts.push("all stored results".to_owned()),
            Operation::SetCell(_) => {
                *counts
                    .entry((true, "array formula".to_owned()))
                    .or_default() += 1
            }
            operation => {
                let remains = operation
                    .object_edit()
                    .is_some_and(|edit| edit.new.is_some());
                *counts
                    .entry((remains, noun(change.category())))
                    .or_default() += 1;
            }
        }
    }
    for ((remains, noun), count) in counts {
        let noun = if noun == "content" {
            "other part"
        } else {
            &noun
        };
        parts.push(format!(
            "{}{}",
            if remains { "features of " } else { "" },
            counted(count, noun)
        ));
    }
    let by = diff
        .saved_by
        .as_ref()
        .map(|by| format!(" when {} saved", by.new));
    format!(
        "Lost or removed{}: {}.",
        by.unwrap_or_default(),
        parts.join(", ")
    )
}

fn pasted(changes: &[&Change]) -> String {
    let mut sheets = Vec::from_iter(changes.iter().filter_map(|change| change.sheet_name()));
    sheets.dedup();
    let verb = if changes.len() == 1 {
        "was replaced by its value"
    } else {
        "were replaced by their values"
    };
    format!(
        "{} {verb}, on {}.",
        counted(changes.len(), "formula"),
        listed(&sheets, MAX_NAMES)
    )
}
