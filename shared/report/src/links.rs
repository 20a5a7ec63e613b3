//! The links between some workbooks, for a terminal.

use std::io::{self, Write};

use xldiff_links::{LinkMap, LinkStatus, WorkbookLink};

use crate::printable;
use crate::text::{FAINT, PLACE, RISK, STRONG, paint};
use crate::wording::{counted, shortened};

/// So many stale values of one link get a line.
const MOST_VALUES: usize = 5;

const STATUSES: [(LinkStatus, &str); 5] = [
    (LinkStatus::Broken, "broken"),
    (LinkStatus::Stale, "stale"),
    (LinkStatus::Outside, "outside"),
    (LinkStatus::Unchecked, "unchecked"),
    (LinkStatus::Current, "current"),
];

pub fn write_links(map: &LinkMap, color: bool, out: &mut dyn Write) -> io::Result<()> {
    if map.links.is_empty() {
        return writeln!(out, "No workbook links to another.");
    }
    for links in map.links.chunk_by(|a, b| a.from == b.from) {
        writeln!(out, "{} reads", paint(color, STRONG, &links[0].from))?;
        links
            .iter()
            .try_for_each(|link| write_link(link, color, out))?;
    }
    for cycle in &map.cycles {
        let text = format!("! These read each other in a circle: {}", cycle.join(", "));
        writeln!(out, "{}", paint(color, RISK, &text))?;
    }
    let counts = STATUSES.iter().filter_map(|&(status, word)| {
        let count = map
            .links
            .iter()
            .filter(|it| it.verdict.status == status)
            .count();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let counts = Vec::from_iter(counts).join(", ");
    writeln!(out, "\n{}: {counts}.", counted(map.links.len(), "link"))
}

fn write_link(link: &WorkbookLink, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let verdict = &link.verdict;
    let compared = counted(verdict.values_compared, "cached value");
    let why = match (&verdict.reason, verdict.values_stale) {
        (Some(reason), _) => reason.clone(),
        (None, 0) => compared,
        (None, stale) => format!("{stale} of {compared}"),
    };
    let word = STATUSES.iter().find(|it| it.0 == verdict.status);
    let style = if verdict.status <= LinkStatus::Outside {
        RISK
    } else {
        FAINT
    };
    writeln!(
        out,
        "  {}{}  {}: {}",
        paint(color, PLACE, &link.to),
        if link.matched_by_name {
            " (by its name)"
        } else {
            ""
        },
        paint(color, style, word.map_or("", |it| it.1)),
        printable(&why)
    )?;
    for value in verdict.stale.iter().take(MOST_VALUES) {
        let [cached, source] = [&value.cached, &value.source]
            .map(|side| shortened(side.as_deref().unwrap_or("empty"), 40));
        let line = format!("{} is {source} there, and {cached} here", value.address);
        writeln!(out, "      {}", printable(&line))?;
    }
    Ok(())
}
