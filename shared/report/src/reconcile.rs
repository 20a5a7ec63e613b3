//! A bridge from an output's old value to its new one, as a table for a terminal and as a waterfall
//! in HTML.

use std::io::{self, Write};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;
use xldiff_diff::{Bridge, BridgeStep, Diff, Edit, StepStatus};

use crate::chart_page::{self, escaped};
use crate::printable;
use crate::text::{FAINT, STRONG, paint};
use crate::wording::{self, counted, shortened};

/// In characters, so that a line with its amount fits a terminal.
const LONGEST_STEP: usize = 76;
/// Of more steps than this, the smallest share a line. The JSON has each.
const MAX_STEPS: usize = 30;
pub(crate) const ORDER_NOTE: &str = "The edits were applied in this order. Where two of them act on each other, as a rate and an \
    amount do, another order splits the same total differently.";

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    End,
    Step,
    Unexplained,
}

#[derive(Serialize)]
pub(crate) struct Row {
    #[serde(skip)]
    kind: RowKind,
    text: String,
    /// An end's value, or a step's change.
    #[serde(skip)]
    number: f64,
    shown: String,
    /// The index of the first entry of a step's first edit.
    entry: Option<usize>,
}

fn step_text(step: &BridgeStep, edits: &[Edit<'_>]) -> String {
    let first = step
        .entries
        .first()
        .and_then(|entry| edits.binary_search_by_key(entry, |edit| edit.index).ok());
    let mut text = shortened(
        &first
            .map(|index| wording::one_line(&edits[index]))
            .unwrap_or_default(),
        LONGEST_STEP,
    );
    if step.entries.len() > 1 {
        text += &format!(", with {}", counted(step.entries.len() - 1, "other edit"));
    }
    text.extend(step.cause.as_ref().map(wording::other_cause));
    text + if step.status == StepStatus::Uncertain {
        " (uncertain)"
    } else {
        ""
    }
}

/// `None` unless the output is a number before and after.
pub(crate) fn rows(bridge: &Bridge, edits: &[Edit<'_>]) -> Option<Vec<Row>> {
    let end = |text: &str, value: Option<f64>, shown: &Option<String>| {
        Some(Row {
            kind: RowKind::End,
            text: text.to_owned(),
            number: value?,
            shown: shown.clone()?,
            entry: None,
        })
    };
    let change = |kind, text, change| Row {
        kind,
        text,
        number: change,
        shown: bridge.amount(change).shown,
        entry: None,
    };
    let mut by_size = Vec::from_iter(bridge.steps.iter().enumerate());
    let size = |step: &BridgeStep| {
        step.cause
            .as_ref()
            .map_or(step.amount.change.abs(), |_| f64::INFINITY)
    };
    by_size.sort_by(|(_, a), (_, b)| size(b).total_cmp(&size(a)));
    let small = by_size.split_off(by_size.len().min(MAX_STEPS));
    by_size.sort_by_key(|&(order, _)| order);

    let mut rows = vec![end("Before", bridge.old_value, &bridge.output.old)?];
    rows.extend(by_size.iter().map(|(_, step)| Row {
        entry: step.entries.first().copied(),
        ..change(RowKind::Step, step_text(step, edits), step.amount.change)
    }));
    if !small.is_empty() {
        let text = counted(
            small.iter().map(|(_, step)| step.entries.len()).sum(),
            "smaller edit",
        );
        rows.push(change(
            RowKind::Step,
            text,
            small.iter().map(|(_, step)| step.amount.change).sum(),
        ));
    }
    if let Some(rest) = &bridge.unexplained {
        let text = format!(
            "Not put down to an edit: {}",
            bridge.reason.as_deref().unwrap_or_default()
        );
        rows.push(change(RowKind::Unexplained, text, rest.change));
    }
    rows.push(end("After", bridge.new_value, &bridge.output.new)?);
    Some(rows)
}

pub(crate) fn no_bridge(bridge: &Bridge) -> String {
    format!(
        "There is no bridge: {}.",
        bridge.reason.as_deref().unwrap_or("it has no value")
    )
}

pub fn write_bridges(diff: &Diff, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let edits = diff.edits();
    for bridge in &diff.results.outputs {
        writeln!(
            out,
            "{}",
            paint(
                color,
                STRONG,
                &wording::bridge_ends(bridge, diff.results.doubt)
            )
        )?;
        let Some(rows) = rows(bridge, &edits) else {
            writeln!(out, "  {}\n", printable(&no_bridge(bridge)))?;
            continue;
        };
        let width = rows.iter().map(|row| row.shown.width()).max().unwrap_or(0);
        for row in rows {
            let padding = " ".repeat(width - row.shown.width());
            writeln!(
                out,
                "  {padding}{}  {}",
                printable(&row.shown),
                printable(&row.text)
            )?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", paint(color, FAINT, ORDER_NOTE))
}

/// `names` are those of the old workbook and the new.
pub fn write_waterfall(diff: &Diff, names: &[String; 2], out: &mut dyn Write) -> io::Result<()> {
    let edits = diff.edits();
    chart_page::write(
        &format!("From {} to {}", names[0], names[1]),
        &diff.warnings,
        out,
        |out| {
            for bridge in &diff.results.outputs {
                writeln!(
                    out,
                    "<h2>{}</h2>",
                    escaped(&wording::bridge_ends(bridge, diff.results.doubt))
                )?;
                match rows(bridge, &edits) {
                    Some(rows) => write_chart(&rows, out)?,
                    None => writeln!(out, "<p>{}</p>", escaped(&no_bridge(bridge)))?,
                }
            }
            writeln!(
                out,
                "<p>{ORDER_NOTE} The scale covers only the values that the output passes through, so it need not start at zero.</p>"
            )
        },
    )
}

/// For each row its bar: a class, then its left edge and its width in percent.
pub(crate) fn bars(rows: &[Row]) -> Vec<(&'static str, f64, f64)> {
    let mut level = 0.0;
    let bars = rows.iter().map(|row| {
        let from = if row.kind == RowKind::End {
            row.number
        } else {
            level
        };
        level = if row.kind == RowKind::End {
            from
        } else {
            from + row.number
        };
        [from, level]
    });
    let bars: Vec<[f64; 2]> = bars.collect();
    let lowest = bars.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    let highest = bars
        .iter()
        .flatten()
        .copied()
        .fold(f64::NEG_INFINITY, f64::max);
    // The bar of each end starts at the left edge, and takes a fifth of the width at least.
    let x = |value: f64| {
        if highest > lowest {
            20.0 + 80.0 * (value - lowest) / (highest - lowest)
        } else {
            100.0
        }
    };
    let bar = |(row, [from, to]): (&Row, [f64; 2])| {
        let (class, start) = match row.kind {
            RowKind::End => ("total", 0.0),
            RowKind::Unexplained => ("rest", x(from.min(to))),
            RowKind::Step => (if to < from { "down" } else { "up" }, x(from.min(to))),
        };
        (class, start, (x(from.max(to)) - start).max(0.3))
    };
    rows.iter().zip(bars).map(bar).collect()
}

fn write_chart(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "<table>\n<tr><th>Step</th><th class=\"chart\"></th><th class=\"number\">Amount</th></tr>"
    )?;
    for (row, (class, start, width)) in rows.iter().zip(bars(rows)) {
        writeln!(
            out,
            "<tr class=\"{}\"><td>{}</td><td class=\"chart\"><svg aria-hidden=\"true\">\
             <rect class=\"{class}\" x=\"{start:.2}%\" y=\"15%\" width=\"{width:.2}%\" height=\"70%\"/></svg></td>\
             <td class=\"number\">{}</td></tr>",
            if row.kind == RowKind::End {
                "end"
            } else {
                "step"
            },
            escaped(&row.text),
            escaped(&row.shown),
        )?;
    }
    writeln!(out, "</table>")
}
