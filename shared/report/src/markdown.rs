//! The edits as Markdown, for a pull request. A workbook's text never becomes markup.

use std::io::{self, Write};

use xldiff_diff::{Diff, Edit};

use crate::printable;
use crate::wording;

const LONGEST_FORMULA: usize = 400;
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
pub fn write_markdown(diff: &Diff, most_bytes: usize, out: &mut dyn Write) -> io::Result<()> {
    let (edits, flagged) = wording::riskiest_first(diff);
    let mut text = format!("**{}**\n\n", wording::conclusion(&diff.summary, flagged));
    for warning in diff.warnings.iter().take(5) {
        text += &format!(
            "> Warning: {}\n\n",
            escape_markdown(&wording::shortened(warning, 300))
        );
    }
    let mut shown = 0;
    for edit in &edits {
        let fits = |item: &String| text.len() + item.len() + RESERVE <= most_bytes;
        let Some(item) = [true, false]
            .into_iter()
            .map(|with_code| item(edit, with_code))
            .find(fits)
        else {
            break;
        };
        text += &item;
        shown += 1;
    }
    if shown < edits.len() {
        text += &format!(
            "\n{} more not shown here; `xldiff compare` lists them all.\n",
            wording::counted(edits.len() - shown, "edit")
        );
    }
    writeln!(out, "{}", text.trim_end())
}

fn item(edit: &Edit<'_>, with_code: bool) -> String {
    let change = edit.first;
    let place = change
        .sheet_name()
        .map(str::to_owned)
        .into_iter()
        .chain([wording::subject(edit)])
        .collect::<Vec<_>>()
        .join(" · ");
    let mut line = format!("- **{}**", escape_markdown(place.trim()));
    line.extend(wording::labels(edit).map(|labels| format!(" {}:", escape_markdown(&labels))));
    line += &match wording::values(change)
        .map(|both| both.map(|value| code(&wording::shortened(&value, LONGEST_FORMULA))))
    {
        Some([old, new]) if old == new => format!(" {new}"),
        Some([old, new]) => format!(" {old} → {new}"),
        None => format!(" {}", escape_markdown(&wording::happened(edit))),
    };
    line.extend(wording::notes(edit).map(|notes| format!(" ({})", escape_markdown(&notes))));
    line.push('\n');
    line.extend(wording::risks(edit).map(|flag| {
        format!(
            "  - ⚠️ **{}**\n",
            escape_markdown(&wording::warning(flag, change))
        )
    }));
    line.extend(
        wording::impact(change)
            .iter()
            .map(|text| format!("  - {}\n", escape_markdown(text))),
    );
    if let Some(hunks) = wording::code(edit).filter(|_| with_code) {
        let lines: String = hunks
            .lines()
            .map(|line| format!("  {}\n", printable(&line.replace('\t', "    "))))
            .collect();
        line += &format!("  {0}diff\n{lines}  {0}\n", fence(&hunks, 3));
    }
    line
}
