//! Tells git about the drivers, and takes that back.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use xldiff_history::git::Repo;

use crate::input::EXTENSIONS;
use crate::output::{self, Destination::Stdout};

/// It is set only for a user who has chosen no other tool.
const MERGE_TOOL: &str = "merge.tool";

#[derive(clap::Args)]
pub struct Scope {
    /// For all of this user's repos
    #[arg(long)]
    global: bool,
}

impl Scope {
    pub fn install(&self, repo: &Repo) -> Result<()> {
        self.set_attributes(repo, &attribute_lines())?;
        // git gives the commands to a shell.
        let program = std::env::current_exe()?;
        let program = shell_word(&program.to_string_lossy());
        let set = |setting: &str, value: &str| {
            repo.bytes(&["config", self.config_flag(), setting, value])
        };
        for (setting, arguments) in [
            ("diff.xldiff.command", "diff --"),
            ("diff.xldiff.textconv", "textconv --"),
            ("merge.xldiff.driver", "merge -- %O %A %B %P"),
            (
                "mergetool.xldiff.cmd",
                r#"mergetool -- "$BASE" "$LOCAL" "$REMOTE" "$MERGED""#,
            ),
        ] {
            set(setting, &format!("{program} git {arguments}"))?;
        }
        set("merge.xldiff.name", "xldiff's merge of workbooks")?;
        // Of two common ancestors, git then uses their own ancestor. Merging them could hide a conflict.
        set("merge.xldiff.recursive", "binary")?;
        set("mergetool.xldiff.trustExitCode", "true")?;
        if repo.bytes(&["config", "--get", MERGE_TOOL]).is_err() {
            set(MERGE_TOOL, "xldiff")?;
        }
        let message = "git diff now lists the edits in workbooks. \
                       git show and git log -p show their text; add --ext-diff for the edits.\n\
                       git merge now merges them, and git mergetool goes through their conflicts.";
        Stdout.write(|out| writeln!(out, "{message}"))
    }

    pub fn uninstall(&self, repo: &Repo) -> Result<()> {
        self.set_attributes(repo, &[])?;
        let config =
            |arguments: &[&str]| repo.text(&[&["config", self.config_flag()], arguments].concat());
        for section in ["diff.xldiff", "merge.xldiff", "mergetool.xldiff"] {
            if config(&[
                "--get-regexp",
                &format!("^{}[.]", section.replace('.', "[.]")),
            ])
            .is_ok()
            {
                config(&["--remove-section", section])?;
            }
        }
        if config(&["--get", MERGE_TOOL]).is_ok_and(|tool| tool == "xldiff") {
            config(&["--unset", MERGE_TOOL])?;
        }
        Stdout.write(|out| {
            writeln!(
                out,
                "The diff driver is removed, and so is the merge driver."
            )
        })
    }

    fn config_flag(&self) -> &'static str {
        if self.global { "--global" } else { "--local" }
    }

    /// Puts `wanted` in the place of our own lines in git's attributes file, and keeps all others.
    fn set_attributes(&self, repo: &Repo, wanted: &[String]) -> Result<()> {
        let path = match self.global {
            true => repo
                .text(&["var", "GIT_ATTR_GLOBAL"])
                .context("--global needs git 2.42 or later")?,
            false => repo.text(&["rev-parse", "--git-path", "info/attributes"])?,
        };
        let before = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            other => other.with_context(|| format!("cannot read {path}"))?,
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
        file.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| output::write_whole(file, |out| out.write_all(after.as_bytes())))
            .with_context(|| format!("cannot write {path}"))
    }
}

/// A text as one word for a shell.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// One for each attribute and extension, in any letter case.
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
