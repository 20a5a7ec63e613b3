//! A dependency graph as two trees for a terminal, and as a Mermaid flowchart.

use std::collections::BTreeMap;
use std::io::{self, Write};

use xldiff_describe::{Direction, Node, NodeKind, Trace};

use crate::printable;
use crate::text::{FAINT, PLACE, RISK, STRONG, paint};
use crate::wording::{counted, listed, shortened};

/// Deeper levels are numbered instead of indented further.
const DEEPEST_INDENT: usize = 12;
const MOST_UNRESOLVED: usize = 10;

fn line(node: &Node, color: bool) -> String {
    let content = match (&node.formula, &node.value, node.kind) {
        (Some(formula), Some(value), _) => Some(format!("{} → {value}", shortened(formula, 100))),
        (Some(formula), None, _) => Some(shortened(formula, 100)),
        (None, _, NodeKind::External) => Some("(another workbook)".to_owned()),
        (None, value, _) => value.clone(),
    };
    let unresolved = node
        .unresolved
        .iter()
        .map(|reason| paint(color, RISK, &format!("! unresolved: {reason}")));
    let label = node.label.as_ref().map(|label| paint(color, FAINT, label));
    let parts = [paint(color, PLACE, &node.address)]
        .into_iter()
        .chain(label)
        .chain(content.map(|text| printable(&text).into_owned()));
    parts.chain(unresolved).collect::<Vec<_>>().join("  ")
}

pub fn write_trace(
    trace: &Trace,
    direction: Direction,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    match trace.start {
        Some(start) => {
            writeln!(out, "{}", line(&trace.nodes[start], color))?;
            if direction != Direction::Dependents {
                tree(trace, start, true, color, out)?;
            }
            if direction != Direction::Precedents {
                tree(trace, start, false, color, out)?;
            }
        }
        None => {
            let (nodes, edges) = (
                counted(trace.nodes.len(), "node"),
                counted(trace.edges.len(), "edge"),
            );
            writeln!(
                out,
                "{nodes} and {edges}. Name a cell to follow it, or export them as JSON or Mermaid."
            )?;
        }
    }
    if !trace.cycles.is_empty() {
        writeln!(out, "\n{}", paint(color, RISK, "Circular references"))?;
        trace
            .cycles
            .iter()
            .try_for_each(|cycle| writeln!(out, "  {}", printable(&listed(cycle, 12))))?;
    }
    if !trace.unresolved.is_empty() {
        writeln!(
            out,
            "\n{}",
            paint(color, RISK, "Unresolved: these may read any cell")
        )?;
        for formulas in trace.unresolved.iter().take(MOST_UNRESOLVED) {
            let reasons: Vec<&String> = formulas.reasons.iter().collect();
            writeln!(
                out,
                "  {}  {}",
                paint(color, PLACE, &formulas.spot.to_string()),
                printable(&listed(&reasons, 3))
            )?;
        }
        if let more @ 1.. = trace.unresolved.len().saturating_sub(MOST_UNRESOLVED) {
            writeln!(out, "  and {more} more")?;
        }
    }
    if !trace.complete {
        writeln!(out, "\nThe graph goes on past what is shown.")?;
    }
    Ok(())
}

fn tree(
    trace: &Trace,
    start: usize,
    upstream: bool,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut next: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &(from, to) in &trace.edges {
        let (parent, child) = if upstream { (to, from) } else { (from, to) };
        next.entry(parent).or_default().push(child);
    }
    writeln!(
        out,
        "\n{}",
        paint(color, STRONG, if upstream { "Fed by" } else { "Feeds" })
    )?;
    let children = |node: usize, depth: usize| {
        next.get(&node)
            .into_iter()
            .flatten()
            .rev()
            .map(move |&child| (child, depth))
    };
    let (mut pending, mut seen): (Vec<_>, _) =
        (children(start, 1).collect(), vec![false; trace.nodes.len()]);
    if pending.is_empty() {
        let is_sure = if upstream {
            trace.nodes[start].unresolved.is_empty()
        } else {
            trace.unresolved.is_empty()
        };
        writeln!(
            out,
            "  {}",
            if is_sure && trace.complete {
                "nothing"
            } else {
                "nothing that can be traced"
            }
        )?;
    }
    while let Some((node, depth)) = pending.pop() {
        let level = if depth > DEEPEST_INDENT {
            format!("({depth}) ")
        } else {
            String::new()
        };
        let indent = "  ".repeat(depth.min(DEEPEST_INDENT)) + &level;
        if std::mem::replace(&mut seen[node], true) {
            writeln!(
                out,
                "{indent}{}",
                paint(
                    color,
                    FAINT,
                    &format!("{} (see above)", trace.nodes[node].address)
                )
            )?;
        } else {
            writeln!(out, "{indent}{}", line(&trace.nodes[node], color))?;
            pending.extend(children(node, depth + 1));
        }
    }
    Ok(())
}

/// Mermaid's entity codes keep everything but letters, digits and spaces from being syntax or HTML.
fn mermaid_text(text: &str) -> String {
    let code = |c: char| {
        if c.is_alphanumeric() || " .,!".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    printable(text).chars().map(code).collect()
}

pub fn write_mermaid(trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "flowchart LR")?;
    for node in &trace.nodes {
        let unresolved = (!node.unresolved.is_empty()).then(|| "unresolved".to_owned());
        let lines = [
            Some(node.address.clone()),
            node.label.clone(),
            node.formula.clone().or(node.value.clone()),
            unresolved,
        ];
        let lines: Vec<String> = lines
            .iter()
            .flatten()
            .map(|line| mermaid_text(&shortened(line, 60)))
            .collect();
        let (open, close) = match node.kind {
            NodeKind::Formula => ("[", "]"),
            NodeKind::Input => ("([", "])"),
            NodeKind::External => ("[(", ")]"),
        };
        writeln!(
            out,
            "  n{}{open}\"{}\"{close}",
            node.id,
            lines.join("<br/>")
        )?;
    }
    trace
        .edges
        .iter()
        .try_for_each(|(from, to)| writeln!(out, "  n{from} --> n{to}"))?;
    trace
        .start
        .iter()
        .try_for_each(|start| writeln!(out, "  style n{start} stroke-width:4px"))
}
