//! A recalculation or a what-if, for a terminal.

use std::io::{self, Write};

use xldiff_calc::Status;
use xldiff_impact::{CalcSummary, Calculation, ShownCell};

use crate::digits::grouped;
use crate::printable;
use crate::text::{FAINT, PLACE, RISK, STRONG, paint};
use crate::wording::{counted, shortened};

/// In characters.
const LONGEST_FORMULA: usize = 100;
const MOST_REASONS: usize = 10;

pub fn write_calculation(
    calculation: &Calculation,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (digest, summary) = (&calculation.digest, &calculation.summary);
    let mut sections = Sections { color, out };
    sections.cells("Set", &digest.set, false, 0)?;
    sections.cells("Results", &digest.outputs, true, digest.outputs_left_out)?;
    sections.cells("Also changed", &digest.others, true, digest.others_left_out)?;
    if !digest.differing.is_empty() {
        sections.title("Where a stored result differs from what its formula gives")?;
        digest
            .differing
            .iter()
            .try_for_each(|cell| sections.differing(cell))?;
        sections.more(summary.differs - digest.differing.len())?;
        writeln!(sections.out)?;
    }
    if !digest.reasons.is_empty() {
        sections.title("Not calculated")?;
        for reason in digest.reasons.iter().take(MOST_REASONS) {
            let first = paint(color, PLACE, &reason.first_address);
            let others = match reason.cells - 1 {
                0 => String::new(),
                others => format!(" and {}", counted(others, "other cell")),
            };
            writeln!(
                sections.out,
                "  {first}{others}: {}",
                printable(&reason.reason)
            )?;
        }
        sections.more(digest.reasons.len().saturating_sub(MOST_REASONS))?;
        writeln!(sections.out)?;
    }
    writeln!(out, "{}", conclusion(summary, digest.is_what_if))
}

struct Sections<'a> {
    color: bool,
    out: &'a mut dyn Write,
}

impl Sections<'_> {
    fn title(&mut self, title: &str) -> io::Result<()> {
        writeln!(self.out, "{}", paint(self.color, STRONG, title))
    }

    fn more(&mut self, count: usize) -> io::Result<()> {
        if count > 0 {
            writeln!(
                self.out,
                "  and {}; --format json lists them all",
                counted(count, "other")
            )?;
        }
        Ok(())
    }

    fn head(&self, cell: &ShownCell) -> String {
        let label = cell
            .label
            .as_deref()
            .map(|label| format!("  {}", printable(label)));
        format!(
            "  {}{}:",
            paint(self.color, PLACE, &cell.address),
            label.unwrap_or_default()
        )
    }

    fn cells(
        &mut self,
        title: &str,
        cells: &[ShownCell],
        with_status: bool,
        left_out: usize,
    ) -> io::Result<()> {
        if cells.is_empty() {
            return Ok(());
        }
        self.title(title)?;
        for cell in cells {
            let value = cell.value.as_deref().unwrap_or("no value");
            let values = match &cell.stored {
                Some(stored) if stored != value => format!("{stored} → {value}"),
                _ => value.to_owned(),
            };
            let style = if cell.status > Status::Calculated {
                RISK
            } else {
                FAINT
            };
            let status = match with_status || cell.status > Status::Calculated {
                true => format!("  {}", paint(self.color, style, &standing(cell))),
                false => String::new(),
            };
            writeln!(
                self.out,
                "{} {}{status}",
                self.head(cell),
                printable(&values)
            )?;
        }
        self.more(left_out)?;
        writeln!(self.out)
    }

    fn differing(&mut self, cell: &ShownCell) -> io::Result<()> {
        let [stored, value] = [&cell.stored, &cell.value]
            .map(|it| printable(it.as_deref().unwrap_or("nothing")).to_string());
        writeln!(
            self.out,
            "{} stored {stored}, recalculated {value}",
            self.head(cell)
        )?;
        if let Some(formula) = &cell.formula {
            writeln!(
                self.out,
                "      {}",
                paint(self.color, FAINT, &shortened(formula, LONGEST_FORMULA))
            )?;
        }
        if cell.followers > 0 {
            writeln!(
                self.out,
                "      it changes {}",
                counted(cell.followers, "later result")
            )?;
        }
        Ok(())
    }
}

pub(crate) fn standing(cell: &ShownCell) -> String {
    let origin = cell
        .cause
        .as_ref()
        .and_then(|cause| cause.begins_at.as_ref());
    match (cell.status, origin) {
        (Status::Uncertain, Some(origin)) => format!("uncertain, because of {origin}"),
        (Status::Uncertain, None) => {
            "uncertain, because its formula does not give its stored result".to_owned()
        }
        (status, _) => status_name(status).to_owned(),
    }
}

pub(crate) fn status_name(status: Status) -> &'static str {
    match status {
        Status::Verified => "verified",
        Status::Calculated => "calculated",
        Status::Uncertain => "uncertain",
        Status::Differs => "differs",
        Status::NotCalculated => "not calculated",
    }
}

fn conclusion(summary: &CalcSummary, is_what_if: bool) -> String {
    let counts = [
        (
            summary.verified,
            if is_what_if { "unchanged" } else { "verified" },
        ),
        (summary.calculated, "calculated"),
        (
            summary.differs,
            if summary.differs == 1 {
                "differs"
            } else {
                "differ"
            },
        ),
        (summary.uncertain, "uncertain"),
        (summary.not_calculated, "not calculated"),
    ];
    let parts = counts.iter().filter(|(count, _)| *count > 0);
    let parts = parts.map(|&(count, word)| format!("{} {word}", grouped(count)));
    match summary.cells {
        0 => "No formulas.".to_owned(),
        cells => format!(
            "{}: {}.",
            counted(cells, "cell"),
            Vec::from_iter(parts).join(", ")
        ),
    }
}
