//! Tells git about the drivers, and takes that back.

use std::path::Path;
use std::{fs, io};

use xldiff_history::git::Repo;

use crate::error::{Error, Result};
use crate::files::{EXTENSIONS, write_file};

#[derive(clap::Args)]
pub struct Scope {
    /// For all of this user's repos
    #[arg(long)]
    pub global: bool,
}

impl Scope {
    /// git is to run `program` with the subcommands of `xldiff git`.
    pub fn install(&self, program: &Path) -> Result<()> {
        self.set_attributes(&attribute_lines())?;
        // git gives the commands to a shell.
        let program = shell_word(&program.to_string_lossy());
        for (setting, arguments) in [
            ("diff.xldiff.command", "diff --"),
            ("diff.xldiff.textconv", "textconv --"),
            ("merge.xldiff.driver", "merge -- %O %A %B %P"),
            (
                "mergetool.xldiff.cmd",
                r#"mergetool -- "$BASE" "$LOCAL" "$REMOTE" "$MERGED""#,
            ),
        ] {
            self.config(&[setting, &format!("{program} git {arguments}")])?;
        }
        self.config(&["merge.xldiff.name", "xldiff's merge of workbooks"])?;
        // Of two common ancestors, git then uses their own ancestor. Merging them could hide a conflict.
        self.config(&["merge.xldiff.recursive", "binary"])?;
        self.config(&["mergetool.xldiff.trustExitCode", "true"])?;
        self.give_back_merge_tool()
    }

    pub fn uninstall(&self) -> Result<()> {
        self.set_attributes(&[])?;
        for section in ["diff.xldiff", "merge.xldiff", "mergetool.xldiff"] {
            let pattern = format!("^{}[.]", section.replace('.', "[.]"));
            if self.config(&["--get-regexp", &pattern]).is_ok() {
                self.config(&["--remove-section", section])?;
            }
        }
        self.give_back_merge_tool()
    }

    /// With xldiff as `merge.tool`, `git difftool` and `git mergetool` fail on every text file.
    fn give_back_merge_tool(&self) -> Result<()> {
        if self
            .config(&["--get", "merge.tool"])
            .is_ok_and(|tool| tool == "xldiff")
        {
            self.config(&["--unset", "merge.tool"])?;
        }
        Ok(())
    }

    fn config(&self, arguments: &[&str]) -> Result<String> {
        let scope = if self.global { "--global" } else { "--local" };
        Repo::at(".")
            .text(&[&["config", scope], arguments].concat())
            .map_err(Error::git)
    }

    /// Puts `wanted` in the place of our own lines in git's attributes file, and keeps all others.
    fn set_attributes(&self, wanted: &[String]) -> Result<()> {
        let ask = |words: &[&str]| Repo::at(".").text(words).map_err(Error::git);
        let path = match self.global {
            true => ask(&["var", "GIT_ATTR_GLOBAL"])
                .map_err(|it| it.within("--global needs git 2.42 or later"))?,
            false => ask(&["rev-parse", "--git-path", "info/attributes"])?,
        };
        let before = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            other => other
                .map_err(|cause| Error::from(cause).within(format_args!("cannot read {path}")))?,
        };
        let ours = attribute_lines();
        let kept = before
            .lines()
            .filter(|line| !ours.iter().any(|own| own == line));
        let lines = kept.chain(wanted.iter().map(String::as_str));
        let after: String = lines.map(|line| format!("{line}\n")).collect();
        if after == before {
            return Ok(());
        }
        let file = Path::new(&path);
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        write_file(file, after)
    }
}

/// Gives a text as one word for a shell.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// There is one line for each attribute and extension, in any letter case.
fn attribute_lines() -> Vec<String> {
    let pattern = |extension: &str| {
        String::from_iter(
            extension
                .chars()
                .map(|c| format!("[{c}{}]", c.to_ascii_uppercase())),
        )
    };
    let lines = |attribute| {
        EXTENSIONS.map(|extension| format!("*.{} {attribute}=xldiff", pattern(extension)))
    };
    ["diff", "merge"].into_iter().flat_map(lines).collect()
}
