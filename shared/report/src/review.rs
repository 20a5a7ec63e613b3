//! The review of a pull request: a section for each workbook, within a size that its host takes.

use std::collections::BTreeSet;

use crate::escape_markdown;

/// This lets a script find its earlier comment.
const MARKER: &str = "<!-- xldiff review -->";
/// This much room is kept for the verdict, and for the line that says what was left out.
const RESERVE: usize = 700;
/// With less room than this, a workbook's section could not show even a few edits.
const SMALLEST_SECTION: usize = 1000;
/// A section's title has `###` and some line ends around it.
const TITLE_MARKUP: usize = 8;

#[derive(Default)]
pub struct ReviewReport {
    workbooks: usize,
    most_bytes: usize,
    is_redacted: bool,
    /// The flags, categories and settings that some workbook fails on.
    pub failed_on: BTreeSet<String>,
    /// Each says why a workbook could not be compared.
    pub errors: Vec<String>,
    sections: String,
    begun: usize,
    /// The section that is being written has this title, and room for so many bytes.
    open: (String, usize),
    /// So many workbooks found no room.
    left_out: usize,
}

impl ReviewReport {
    pub fn new(workbooks: usize, most_bytes: usize, is_redacted: bool) -> Self {
        Self {
            workbooks,
            most_bytes,
            is_redacted,
            ..Self::default()
        }
    }

    /// Begins the section of a workbook, from its old and its new path. Gives the bytes that it may take.
    pub fn begin(&mut self, paths: [Option<&str>; 2]) -> usize {
        let title = match paths.map(|path| path.map(escape_markdown)) {
            [Some(old), Some(new)] if old != new => format!("{old} → {new}"),
            [Some(_), Some(new)] => new,
            [old, None] => format!("{} (deleted)", old.unwrap_or_default()),
            [None, Some(new)] => format!("{new} (added)"),
        };
        let room = self
            .most_bytes
            .saturating_sub(self.sections.len() + RESERVE);
        let share = (room / (self.workbooks - self.begun))
            .max(SMALLEST_SECTION)
            .min(room);
        let share = share.saturating_sub(title.len() + TITLE_MARKUP);
        (self.open, self.begun) = ((title, share), self.begun + 1);
        share
    }

    pub fn add(&mut self, markdown: &str) {
        let (title, room) = &self.open;
        match markdown.len() <= *room {
            true => self.sections += &format!("\n### {title}\n\n{markdown}"),
            false => self.left_out += 1,
        }
    }

    pub fn add_failure(&mut self, why: String) {
        let shown = if self.is_redacted {
            "the cause is in the error output"
        } else {
            &why
        };
        self.add(&format!(
            "**Cannot be compared:** {}\n",
            escape_markdown(shown)
        ));
        self.errors.push(why);
    }

    /// This is empty if there is no new finding.
    pub fn contract_note(findings: usize) -> String {
        match findings {
            0 => String::new(),
            count => format!(
                "**Findings against its contract that are new: {count}.** `xldiff check` lists them.\n\n"
            ),
        }
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("{MARKER}\n## Workbook review\n\n");
        text += &match self.workbooks {
            0 => "No workbook changed.\n".to_owned(),
            1 => "1 workbook changed.\n".to_owned(),
            count => format!("{count} workbooks changed.\n"),
        };
        if !self.failed_on.is_empty() {
            let reasons: Vec<String> = self.failed_on.iter().map(|it| format!("`{it}`")).collect();
            text += &format!("\n**Failed on** {}.\n", reasons.join(", "));
        }
        text += &self.sections;
        if self.left_out > 0 {
            let count = self.left_out;
            text += &format!(
                "\n{count} more are not shown here; `xldiff compare` lists their edits.\n"
            );
        }
        text
    }

    pub fn exit_status(&self) -> u8 {
        match self.errors.len() {
            0 => u8::from(!self.failed_on.is_empty()),
            _ => 2,
        }
    }
}
