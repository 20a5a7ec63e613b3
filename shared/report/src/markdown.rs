//! The edits as Markdown, for a pull request. A workbook's text never becomes markup.

use std::io::{self, Write};

use xldiff_diff::{Diff, Edit};

use crate::digest::{Item, Length, Summary, digest};
use crate::printable;
use crate::wording::{self, ImpactWriter};

const LONGEST_FORMULA: usize = 400;
const LONGEST_NOTICE: usize = 400;
const MAX_WARNINGS: usize = 5;
/// Room for the line that says what was left out.
const RESERVE: usize = 120;

/// Text that stays text in a paragraph, a heading or a table's cell.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    let text = printable(text);
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let starts_block = before.trim_start().chars().all(|c| c.is_ascii_digit())
            && "-+=.)".contains(c)
            && !after.starts_with(char::is_alphanumeric);
        match c {
            // Git hosts link these even when they are escaped. A word joiner cannot be seen, and stops them.
            '@' | '#' if after.starts_with(char::is_alphanumeric) => {
                escaped.extend(['\\', c, '\u{2060}'])
            }
            ':' if after.starts_with(|c: char| c == '/' || c.is_ascii_lowercase()) => {
                escaped.extend([c, '\u{2060}'])
            }
            '.' if before.to_ascii_lowercase().ends_with("www") => escaped.extend(['\u{2060}', c]),
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            _ if "\\`*_[]>|~#$".contains(c) || starts_block => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .max()
            .unwrap_or(0)
            .max(least),
    )
}

/// A code span, for a line that is not in a table.
pub(crate) fn code(text: &str) -> String {
    let text = printable(text);
    let (fence, pad) = (
        fence(&text, 1),
        if text.contains('`') || text.trim().is_empty() {
            " "
        } else {
            ""
        },
    );
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// The flagged edits come first. Edits that would take it past `most_bytes` are counted, not shown.
pub fn write_markdown(
    diff: &Diff,
    length: Length,
    most_bytes: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let edits = diff.edits();
    let mut text = format!(
        "**{}**\n\n",
        wording::conclusion(diff, wording::flagged_count(&edits), false)
    );
    for notice in wording::overview(diff, &edits) {
        let paragraph = escape_markdown(&wording::shortened(&notice.paragraph(), LONGEST_NOTICE));
        text += &if notice.is_alarm {
            format!("⚠️ **{paragraph}**\n\n")
        } else {
            format!("{paragraph}\n\n")
        };
    }
    for warning in diff.warnings.iter().take(MAX_WARNINGS) {
        text += &format!(
            "> Warning: {}\n\n",
            escape_markdown(&wording::shortened(warning, LONGEST_NOTICE))
        );
    }
    let mut items = digest(&edits, length);
    items.sort_by_cached_key(|item| item.edits().iter().map(|edit| wording::rank(edit)).min());
    let (mut shown, mut impact) = (
        0,
        ImpactWriter::new(&diff.results, length == Length::Summarised),
    );
    for item in &items {
        let forms = match item {
            Item::Summary(summary) => vec![summary_item(
                item.heading(),
                summary,
                impact.effects(&summary.edits),
            )],
            Item::Edit { edit, with_code } => {
                let impact = impact.lines(edit);
                vec![
                    edit_item(edit, &impact, *with_code),
                    edit_item(edit, &impact, false),
                ]
            }
        };
        let Some(form) = forms
            .into_iter()
            .find(|form| text.len() + form.len() + RESERVE <= most_bytes)
        else {
            break;
        };
        text += &form;
        shown += item.edits().len();
    }
    if shown < edits.len() {
        text += &format!(
            "\n{} more not shown here; `xldiff compare --all` lists each.\n",
            wording::counted(edits.len() - shown, "edit")
        );
    } else if items.iter().any(Item::is_folded) {
        text += "\nSome edits are summarised; `xldiff compare --all` lists each.\n";
    }
    writeln!(out, "{}", text.trim_end())
}

fn item_head(sheet: Option<&str>, subject: &str) -> String {
    let place = Vec::from_iter(sheet.into_iter().chain([subject])).join(" · ");
    format!("- **{}**", escape_markdown(place.trim()))
}

fn warning_line(text: &str) -> String {
    format!("  - ⚠️ **{}**\n", escape_markdown(text))
}

fn summary_item(sheet: Option<&str>, summary: &Summary<'_>, effects: Option<String>) -> String {
    let mut lines = format!(
        "{} {}\n",
        item_head(sheet, &summary.subject()),
        escape_markdown(&summary.text())
    );
    lines.extend(summary.warnings().iter().map(|text| warning_line(text)));
    lines.extend(
        effects
            .into_iter()
            .chain(summary.context())
            .map(|text| format!("  - {}\n", escape_markdown(&text))),
    );
    lines
}

fn edit_item(edit: &Edit<'_>, impact: &[String], with_code: bool) -> String {
    let change = edit.first;
    let mut line = item_head(change.sheet_name(), &wording::subject(edit));
    line.extend(wording::labels(edit).map(|labels| format!(" {}:", escape_markdown(&labels))));
    line += &match wording::values(change)
        .map(|both| both.map(|value| code(&wording::shortened(&value, LONGEST_FORMULA))))
    {
        Some([old, new]) if old == new => format!(" {new}"),
        Some([old, new]) => format!(" {old} → {new}"),
        None => format!(" {}", escape_markdown(&wording::happened(edit))),
    };
    line.extend(wording::notes(edit).map(|notes| format!(" ({})", escape_markdown(&notes))));
    let hunks = wording::code(edit);
    line.extend(
        hunks
            .as_deref()
            .filter(|_| !with_code)
            .map(|code| format!(" ({})", wording::code_size(code))),
    );
    line.push('\n');
    line.extend(wording::risks(edit).map(|flag| warning_line(&wording::warning(flag, edit))));
    line.extend(
        impact
            .iter()
            .map(|text| format!("  - {}\n", escape_markdown(text))),
    );
    if let Some(hunks) = hunks.filter(|_| with_code) {
        let lines: String = hunks
            .lines()
            .map(|line| format!("  {}\n", printable(&line.replace('\t', "    "))))
            .collect();
        line += &format!("  {0}diff\n{lines}  {0}\n", fence(&hunks, 3));
    }
    line
}
