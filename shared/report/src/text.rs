//! The listing for a terminal: the edits, sheet by sheet.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;
use xldiff_diff::{Action, Diff, Edit};

use crate::digest::{Item, Length, Summary, digest};
use crate::marks::{Marked, changed_tokens, cut_to_changes};
use crate::printable;
use crate::wording::{self, ImpactWriter, Notice};

pub(crate) const OLD: Style = AnsiColor::Red.on_default();
const NEW: Style = AnsiColor::Green.on_default();
pub(crate) const RISK: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const PLACE: Style = AnsiColor::Cyan.on_default();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const STRONG: Style = Style::new().bold();

/// The column of places is no wider than this.
const WIDEST_PLACE: usize = 14;
/// Two values that take more than this get a line each.
const WIDEST_PAIR: usize = 90;

pub fn write_text(diff: &Diff, length: Length, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let edits = diff.edits();
    let items = digest(&edits, length);
    let mut page = Page {
        out,
        color,
        indent: 0,
        needs_gap: false,
        lists_all: length == Length::All,
        impact: ImpactWriter::new(&diff.results, length == Length::Summarised),
    };
    for notice in wording::overview(diff, &edits) {
        page.notice(&notice)?;
    }
    page.items(&items)?;
    if length == Length::All && diff.summary.by_save > 0 {
        page.heading("Made by saving")?;
        for edit in diff.made_by_save() {
            let sheet = edit.first.sheet_name().map(|sheet| format!("{sheet}  "));
            write!(
                page.out,
                "  {}",
                page.paint(
                    PLACE,
                    &format!("{}{}  ", sheet.unwrap_or_default(), wording::subject(&edit))
                )
            )?;
            page.edit(&edit, false)?;
        }
    }
    let gap = if page.needs_gap { "\n" } else { "" };
    let mut conclusion =
        wording::conclusion(diff, wording::flagged_count(&edits), length == Length::All);
    if items.iter().any(Item::is_folded) {
        conclusion += " Some edits are summarised; --all lists each.";
    }
    writeln!(page.out, "{gap}{conclusion}")
}

/// Printable text, in a style if there is colour.
pub(crate) fn paint(color: bool, style: Style, text: &str) -> String {
    let style = if color { style } else { Style::new() };
    format!("{style}{}{style:#}", printable(text))
}

struct Page<'a> {
    out: &'a mut dyn Write,
    color: bool,
    indent: usize,
    /// Something is written, so the next part starts with a blank line.
    needs_gap: bool,
    lists_all: bool,
    impact: ImpactWriter<'a>,
}

impl Page<'_> {
    fn paint(&self, style: Style, text: &str) -> String {
        paint(self.color, style, text)
    }

    fn line(&mut self, painted: &str) -> io::Result<()> {
        writeln!(self.out, "{:1$}{painted}", "", self.indent)
    }

    fn notice(&mut self, notice: &Notice) -> io::Result<()> {
        let text = match notice.is_alarm {
            true => self.paint(RISK, &format!("! {}", notice.text)),
            false => printable(&notice.text).into_owned(),
        };
        writeln!(self.out, "{text}")?;
        self.needs_gap = true;
        notice
            .lines
            .iter()
            .try_for_each(|line| writeln!(self.out, "    {}", printable(line)))
    }

    fn heading(&mut self, text: &str) -> io::Result<()> {
        let gap = if std::mem::replace(&mut self.needs_gap, true) {
            "\n"
        } else {
            ""
        };
        writeln!(self.out, "{gap}{}", self.paint(STRONG, text))
    }

    fn items(&mut self, items: &[Item<'_>]) -> io::Result<()> {
        let subject = |item: &Item<'_>| match item {
            Item::Edit { edit, .. } => wording::subject(edit),
            Item::Summary(summary) => summary.subject(),
        };
        let places: Vec<String> = items.iter().map(subject).collect();
        let width = places
            .iter()
            .map(String::len)
            .filter(|&len| len <= WIDEST_PLACE)
            .max()
            .unwrap_or(0);
        self.indent = width + 4;
        let mut sheet = None;
        for (item, place) in items.iter().zip(places) {
            let name = item.heading();
            if sheet.replace(name) != Some(name) {
                self.heading(name.unwrap_or("Workbook"))?;
            }
            write!(
                self.out,
                "  {}  ",
                self.paint(PLACE, &format!("{place:width$}"))
            )?;
            match item {
                Item::Edit { edit, with_code } => self.edit(edit, *with_code)?,
                Item::Summary(summary) => self.summary(summary)?,
            }
        }
        Ok(())
    }

    fn warning(&mut self, text: &str) -> io::Result<()> {
        self.line(&self.paint(RISK, &format!("! {text}")))
    }

    fn summary(&mut self, summary: &Summary<'_>) -> io::Result<()> {
        writeln!(self.out, "{}", printable(&summary.text()))?;
        summary
            .warnings()
            .iter()
            .try_for_each(|text| self.warning(text))?;
        let asides = self
            .impact
            .effects(&summary.edits)
            .into_iter()
            .chain(summary.context());
        Vec::from_iter(asides)
            .iter()
            .try_for_each(|text| self.line(&self.paint(FAINT, text)))
    }

    fn edit(&mut self, edit: &Edit<'_>, with_code: bool) -> io::Result<()> {
        let code = wording::code(edit);
        if edit.first.operation.cell_edit().is_some() {
            self.cell(edit)?;
        } else {
            let size = code
                .as_deref()
                .filter(|_| !with_code)
                .map(wording::code_size);
            let asides = size.into_iter().chain(wording::notes(edit));
            let asides: String = asides
                .map(|aside| self.paint(FAINT, &format!(" ({aside})")))
                .collect();
            writeln!(self.out, "{}{asides}", printable(&wording::happened(edit)))?;
        }
        wording::risks(edit).try_for_each(|flag| self.warning(&wording::warning(flag, edit)))?;
        for line in self.impact.lines(edit) {
            self.line(&self.paint(FAINT, &line))?;
        }
        let lists_all = self.lists_all;
        for other in edit
            .rest()
            .iter()
            .filter(|it| lists_all && it.operation.cell_edit().is_none())
        {
            self.line(&printable(&wording::happened(&Edit::of(edit.index, other))))?;
        }
        self.code(code.as_deref().filter(|_| with_code))
    }

    fn cell(&mut self, edit: &Edit<'_>) -> io::Result<()> {
        let change = edit.first;
        let [old, new] = wording::values(change).unwrap_or_default();
        let notes = wording::notes(edit).map(|notes| self.paint(FAINT, &format!("({notes})")));
        let labels = wording::labels(edit).map(|labels| format!("{}:", printable(&labels)));
        let both_formulas = wording::has_two_formulas(change);
        let pair = match change.action() {
            _ if old == new => Some(printable(&new).into_owned()),
            Action::Added => Some(format!("added {}", self.paint(NEW, &new))),
            Action::Removed => Some(format!("cleared {}", self.paint(OLD, &old))),
            _ if both_formulas || old.width() + new.width() > WIDEST_PAIR => None,
            _ => Some(format!(
                "{} → {}",
                self.paint(OLD, &old),
                self.paint(NEW, &new)
            )),
        };
        let labels = labels.or_else(|| pair.is_none().then(|| "changed:".to_owned()));
        let head: Vec<&str> = [&labels, &pair, &notes]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        writeln!(self.out, "{}", head.join(" "))?;
        if pair.is_none() {
            let [old, new] = if both_formulas {
                cut_to_changes(changed_tokens(change, &old, &new))
            } else {
                [old, new].map(|text| vec![(text, false)])
            };
            let is_removal = new
                .iter()
                .all(|(text, changed)| !changed || text.is_empty());
            self.marked('-', OLD, &old, is_removal)?;
            self.marked('+', NEW, &new, true)?;
        }
        Ok(())
    }

    /// Without colour, carets on the next line point at what changed.
    fn marked(
        &mut self,
        sign: char,
        style: Style,
        stretches: &Marked,
        with_carets: bool,
    ) -> io::Result<()> {
        let paint = |(text, changed): &(String, bool)| {
            self.paint(
                if *changed {
                    style.bold().underline()
                } else {
                    style
                },
                text,
            )
        };
        let text: String = stretches
            .iter()
            .filter(|it| !it.0.is_empty())
            .map(paint)
            .collect();
        self.line(&format!("{} {text}", self.paint(style, &sign.to_string())))?;
        let caret = |(text, changed): &(String, bool)| {
            if *changed { "^" } else { " " }.repeat(printable(text).width())
        };
        let carets: String = stretches.iter().map(caret).collect();
        if with_carets && !self.color && carets.contains('^') {
            self.line(&format!("  {}", carets.trim_end()))?;
        }
        Ok(())
    }

    fn code(&mut self, diff: Option<&str>) -> io::Result<()> {
        for line in diff.unwrap_or_default().lines() {
            let style = match line.bytes().next() {
                Some(b'-') => OLD,
                Some(b'+') => NEW,
                Some(b'@') => PLACE,
                _ => FAINT,
            };
            self.line(&self.paint(style, &line.replace('\t', "    ")))?;
        }
        Ok(())
    }
}
