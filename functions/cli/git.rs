//! `xldiff git`: the drivers that git runs on workbooks, and their set-up.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xldiff_history::git::Repo;
use xldiff_ops::git::{ChangedInGit, MergeFiles, Scope};
use xldiff_ops::{App, files, is_null_device};
use xldiff_report::{Length, printable};

use crate::app::ReadArgs;
use crate::mergetool::{self, quoted};
use crate::output::{self, Destination::Stdout};

const INSTALLED: &str = "\
git diff now lists the edits in workbooks. git show and git log -p show their text; add --ext-diff for the edits.
git merge now merges them, and git mergetool --tool=xldiff goes through their conflicts.";

/// Make git show what changed in workbooks, and merge them
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Set up the diff and merge drivers for this repo. No tracked file is changed
    Install(Scope),
    /// Remove what install set up
    Uninstall(Scope),
    /// What `git diff` runs: PATH [OLD HEX MODE NEW HEX MODE [NEW-PATH NOTE]]
    #[command(hide = true)]
    Diff {
        #[arg(required = true)]
        words: Vec<PathBuf>,
    },
    /// What `git show` and `git log -p` run, since they use no other driver unless asked
    #[command(hide = true)]
    Textconv { file: PathBuf },
    /// What `git merge` runs. The result takes the place of OURS
    #[command(hide = true)]
    Merge(MergeFiles),
    /// What `git mergetool` runs. The result takes the place of PATH
    #[command(hide = true)]
    Mergetool(MergeFiles),
}

pub fn run(args: Args) -> Result<u8> {
    let app = args.read.app()?;
    let say = |message: &str| Stdout.write(|out| writeln!(out, "{message}"));
    match args.command {
        Command::Install(scope) => {
            scope.install(&std::env::current_exe()?)?;
            say(INSTALLED)
        }
        Command::Uninstall(scope) => {
            scope.uninstall()?;
            say("The diff driver is removed, and so is the merge driver.")
        }
        Command::Diff { words } => diff(&app, &words),
        Command::Textconv { file } => textconv(&app, &file),
        Command::Merge(files) => return merge(&app, &files),
        Command::Mergetool(files) => return mergetool::run(&app, &files),
    }?;
    Ok(0)
}

/// A driver that fails would end git's whole listing, so what cannot be read is said in its place.
fn textconv(app: &App, file: &Path) -> Result<()> {
    match app.git_text(file) {
        Ok(snapshot) => Stdout.write(|out| xldiff_report::write_flat(&snapshot, out)),
        Err(_) if is_null_device(file) => Ok(()),
        Err(error) => {
            let hash = xldiff_snapshot::sha256(&files::read_file(file)?);
            Stdout.write(|out| writeln!(out, "{}\nsha256 {hash}", printable(&error.to_string())))
        }
    }
}

fn diff(app: &App, words: &[PathBuf]) -> Result<()> {
    let (name, new_name) = (&words[0], words.get(7).unwrap_or(&words[0]));
    let [_, old_file, _, _, new_file, ..] = words else {
        return Stdout.write(|out| writeln!(out, "* Unmerged path {}", name.display()));
    };
    let title = match () {
        _ if is_null_device(old_file) => format!("{} (added)", name.display()),
        _ if is_null_device(new_file) => format!("{} (deleted)", name.display()),
        _ if name != new_name => format!("{} → {} (renamed)", name.display(), new_name.display()),
        _ => name.display().to_string(),
    };
    let sides =
        [(name, old_file), (new_name, new_file)].map(|(path, file)| ChangedInGit { path, file });
    let compared = app.git_diff(sides.each_ref());
    // Under git's pager the output is a pipe, and may have colour all the same.
    let is_paged =
        std::env::var_os("GIT_PAGER_IN_USE").is_some() && std::env::var_os("NO_COLOR").is_none();
    let wish = || Repo::at(".").text(&["config", "--get-colorbool", "color.diff", "true"]);
    let may_color = is_paged && wish().is_ok_and(|answer| answer == "true");
    Stdout.write_listing(|color, out| {
        writeln!(out, "xldiff {}", printable(&title))?;
        match &compared {
            Ok(compared) => {
                if let Some(why) = &compared.why_no_settings {
                    output::say("warning", &format!("the settings are not used: {why}"));
                }
                output::warn(&compared.diff.warnings);
                xldiff_report::write_text(
                    &compared.diff,
                    Length::Summarised,
                    color || may_color,
                    out,
                )?;
            }
            Err(error) => writeln!(out, "cannot be compared: {}", printable(&error.to_string()))?,
        }
        writeln!(out)
    })
}

fn merge(app: &App, files: &MergeFiles) -> Result<u8> {
    let path = quoted(&files.path);
    let outcome = app
        .git_merge(files)
        .with_context(|| format!("{path} is not merged, and ours stays as it is"))?;
    let advice = match (&outcome.refusal, &outcome.conflicts[..]) {
        (Some(_), _) => Some(format!(
            "Keep one side with `git checkout --ours -- {path}` or `--theirs`, redo the other's edits by hand, and run `git add {path}`."
        )),
        (None, []) => None,
        (None, _) => Some(format!(
            "To settle them one by one, run `git mergetool --tool=xldiff -- {path}`. Or edit the workbook, and run `git add {path}`."
        )),
    };
    Stdout.write_listing(|color, out| {
        writeln!(out, "xldiff {}", printable(&files.path.to_string_lossy()))?;
        xldiff_report::write_merge(&outcome, color, out)?;
        advice
            .iter()
            .try_for_each(|advice| writeln!(out, "{advice}"))
    })?;
    output::warn(&outcome.warnings);
    Ok(advice.is_some().into())
}
