//! What a command reads.

#[derive(Clone, Copy, Debug)]
pub enum Inputs {
    /// Those that are required come first.
    Workbooks(&'static [Input]),
    /// The versions of one workbook in a repo. The command line takes `WORKBOOK`, `--repo` and
    /// `--rev`, and the service takes `path`.
    History,
    /// The records of the Snapshot Repo, and perhaps some files. The command line takes `--repo`.
    Records(&'static [Input]),
}

impl Inputs {
    pub fn workbooks(self) -> &'static [Input] {
        match self {
            Self::Workbooks(inputs) | Self::Records(inputs) => inputs,
            Self::History => &[],
        }
    }
}

/// One workbook that a command reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    /// On the command line, `old` is the argument `OLD`, or the flag `--old` if it is optional.
    pub name: &'static str,
    /// The end of its fields in the API: `_a` gives `file_a`, `upload_id_a` and so on.
    pub suffix: &'static str,
    pub help: &'static str,
    pub is_required: bool,
    /// Whether a job may name a snapshot in place of the workbook.
    pub job_takes_snapshot: bool,
}

impl Input {
    /// The input of a command that reads one workbook.
    pub const FILE: Self = Self::new(
        "file",
        "",
        "A workbook, a snapshot folder or an archive of one",
    );

    /// These are the inputs of a command that reads two versions.
    pub const OLD: Self = Self::new(
        "old",
        "_a",
        "A workbook, a snapshot folder or an archive of one; in git, as HEAD~1:model.xlsx",
    );
    pub const NEW: Self = Self::new("new", "_b", "The same, for the later version");

    pub const fn new(name: &'static str, suffix: &'static str, help: &'static str) -> Self {
        Self {
            name,
            suffix,
            help,
            is_required: true,
            job_takes_snapshot: true,
        }
    }

    pub const fn optional(mut self) -> Self {
        self.is_required = false;
        self
    }

    /// For a command that needs the workbook's own bytes.
    pub const fn workbook_only(mut self) -> Self {
        self.job_takes_snapshot = false;
        self
    }
}
