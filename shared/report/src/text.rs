//! The listing for a terminal: the edits, sheet by sheet.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;
use xldiff_diff::{Action, Diff, Edit};

use crate::marks::{Marked, changed_tokens};
use crate::printable;
use crate::wording;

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

pub fn write_text(diff: &Diff, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let edits = diff.edits();
    let places: Vec<String> = edits.iter().map(wording::subject).collect();
    let width = places
        .iter()
        .map(String::len)
        .filter(|&len| len <= WIDEST_PLACE)
        .max()
        .unwrap_or(0);
    let mut page = Page {
        out,
        color,
        indent: width + 4,
    };
    let mut sheet = None;
    for (edit, place) in edits.iter().zip(places) {
        if sheet.replace(edit.first.sheet_name()) != Some(edit.first.sheet_name()) {
            let gap = if std::ptr::eq(edit, &edits[0]) {
                ""
            } else {
                "\n"
            };
            writeln!(
                page.out,
                "{gap}{}",
                page.paint(STRONG, edit.first.sheet_name().unwrap_or("Workbook"))
            )?;
        }
        write!(
            page.out,
            "  {}  ",
            page.paint(PLACE, &format!("{place:width$}"))
        )?;
        match edit.first.operation.cell_edit() {
            Some(_) => page.cell(edit)?,
            None => writeln!(page.out, "{}", printable(&wording::happened(edit)))?,
        }
        if let Some(notes) =
            wording::notes(edit).filter(|_| edit.first.operation.cell_edit().is_none())
        {
            page.line(&page.paint(FAINT, &format!("({notes})")))?;
        }
        for flag in wording::risks(edit) {
            page.line(&page.paint(RISK, &format!("! {}", wording::warning(flag, edit.first))))?;
        }
        for line in wording::impact(edit.first) {
            page.line(&page.paint(FAINT, &line))?;
        }
        page.code(wording::code(edit).as_deref())?;
    }
    let flagged = edits
        .iter()
        .filter(|edit| wording::risks(edit).next().is_some())
        .count();
    let gap = if edits.is_empty() { "" } else { "\n" };
    writeln!(
        page.out,
        "{gap}{}",
        wording::conclusion(&diff.summary, flagged)
    )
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
}

impl Page<'_> {
    fn paint(&self, style: Style, text: &str) -> String {
        paint(self.color, style, text)
    }

    fn line(&mut self, painted: &str) -> io::Result<()> {
        writeln!(self.out, "{:1$}{painted}", "", self.indent)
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
                changed_tokens(&old, &new)
            } else {
                [&old, &new].map(|text| vec![(text.as_str(), false)])
            };
            let is_removal = new.iter().all(|stretch| !stretch.1);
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
        stretches: &Marked<'_>,
        with_carets: bool,
    ) -> io::Result<()> {
        let paint = |&(text, changed): &(&str, bool)| {
            self.paint(
                if changed {
                    style.bold().underline()
                } else {
                    style
                },
                text,
            )
        };
        let text: String = stretches.iter().map(paint).collect();
        self.line(&format!("{} {text}", self.paint(style, &sign.to_string())))?;
        let caret = |&(text, changed): &(&str, bool)| {
            if changed { "^" } else { " " }.repeat(printable(text).width())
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
