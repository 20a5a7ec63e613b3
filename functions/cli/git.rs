//! `xldiff git`: the diff driver, and its set-up.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use xldiff_history::git::Repo;
use xldiff_ops::commands::compare::compare_or_empty;
use xldiff_ops::{Content, Reader, Source};
use xldiff_report::printable;
use xldiff_snapshot::Snapshot;

use crate::input::{self, EXTENSIONS};
use crate::output::{self, Destination::Stdout};

const ATTRIBUTE: &str = " diff=xldiff";

/// Make git show what changed in workbooks
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    read: input::ReadArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Set up the diff driver for this repo. No tracked file is changed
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
}

#[derive(clap::Args)]
struct Scope {
    /// For all of this user's repos
    #[arg(long)]
    global: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (repo, reader) = (Repo::at("."), args.read.reader()?);
    match args.command {
        Command::Install(scope) => scope.install(&repo),
        Command::Uninstall(scope) => scope.uninstall(&repo),
        Command::Diff { words } => diff(&repo, &reader, &words),
        // A driver that fails would end git's whole listing, so what cannot be read is said in its place.
        Command::Textconv { file } => match open(&repo, &reader, &file, Path::new("workbook")) {
            Ok(snapshot) => Stdout.write(|out| {
                snapshot
                    .iter()
                    .try_for_each(|snapshot| write_flat(snapshot, out))
            }),
            Err(error) => {
                let hash = xldiff_snapshot::sha256(&input::read_file(&file)?);
                Stdout.write(|out| {
                    writeln!(out, "{}\nsha256 {hash}", printable(&format!("{error:#}")))
                })
            }
        },
    }?;
    Ok(ExitCode::SUCCESS)
}

impl Scope {
    fn install(&self, repo: &Repo) -> Result<()> {
        self.set_attributes(repo, &attribute_lines())?;
        // git gives the command to a shell.
        let program = std::env::current_exe()?;
        let program = format!("'{}'", program.to_string_lossy().replace('\'', r"'\''"));
        for (setting, subcommand) in [("command", "diff"), ("textconv", "textconv")] {
            let command = format!("{program} git {subcommand} --");
            let setting = format!("diff.xldiff.{setting}");
            repo.bytes(&["config", self.config_flag(), &setting, &command])?;
        }
        let message = "git diff now lists the edits in workbooks. \
                       git show and git log -p show their text; add --ext-diff for the edits.";
        Stdout.write(|out| writeln!(out, "{message}"))
    }

    fn uninstall(&self, repo: &Repo) -> Result<()> {
        self.set_attributes(repo, &[])?;
        let settings = repo.bytes(&[
            "config",
            self.config_flag(),
            "--get-regexp",
            r"^diff\.xldiff\.",
        ]);
        if settings.is_ok() {
            repo.bytes(&[
                "config",
                self.config_flag(),
                "--remove-section",
                "diff.xldiff",
            ])?;
        }
        Stdout.write(|out| writeln!(out, "The diff driver is removed."))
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

/// One for each extension, in any letter case.
fn attribute_lines() -> Vec<String> {
    let line = |extension: &&str| {
        let letters = extension
            .chars()
            .map(|c| format!("[{c}{}]", c.to_ascii_uppercase()));
        format!("*.{}{ATTRIBUTE}", letters.collect::<String>())
    };
    EXTENSIONS.iter().map(line).collect()
}

/// `None` for the side of a file that was added or deleted.
fn open(repo: &Repo, reader: &Reader, file: &Path, name: &Path) -> Result<Option<Snapshot>> {
    if file == Path::new("/dev/null") {
        return Ok(None);
    }
    let content = Content::Bytes(repo.smudged(input::read_file(file)?)?);
    let source = Source::new(name.to_string_lossy(), content);
    Ok(Some(reader.open(&source)?))
}

fn diff(repo: &Repo, reader: &Reader, words: &[PathBuf]) -> Result<()> {
    let (name, new_name) = (&words[0], words.get(7).unwrap_or(&words[0]));
    let [_, old, _, _, new, ..] = words else {
        return Stdout.write(|out| writeln!(out, "* Unmerged path {}", name.display()));
    };
    let (old, new) = rayon::join(
        || open(repo, reader, old, name),
        || open(repo, reader, new, new_name),
    );
    let title = match (&old, &new) {
        (Ok(None), _) => format!("{} (added)", name.display()),
        (_, Ok(None)) => format!("{} (deleted)", name.display()),
        _ if name != new_name => format!("{} → {} (renamed)", name.display(), new_name.display()),
        _ => name.display().to_string(),
    };
    let diff = old.and_then(|old| Ok(compare_or_empty(old, new?, &Default::default())));
    // Under git's pager the output is a pipe, and may have colour all the same.
    let is_paged =
        std::env::var_os("GIT_PAGER_IN_USE").is_some() && std::env::var_os("NO_COLOR").is_none();
    let may_color = is_paged
        && repo
            .text(&["config", "--get-colorbool", "color.diff", "true"])
            .is_ok_and(|answer| answer == "true");
    Stdout.write_listing(|color, out| {
        writeln!(out, "xldiff {}", printable(&title))?;
        match &diff {
            Ok(diff) => {
                output::warn(&diff.warnings);
                xldiff_report::write_text(
                    diff,
                    xldiff_report::Length::Summarised,
                    color || may_color,
                    out,
                )?;
            }
            Err(error) => writeln!(
                out,
                "cannot be compared: {}",
                printable(&format!("{error:#}"))
            )?,
        }
        writeln!(out)
    })
}

/// The snapshot's files that can be changes, one after the other. A title starts at the margin and
/// its lines do not, so git names the file in each hunk's header.
fn write_flat(snapshot: &Snapshot, out: &mut dyn Write) -> io::Result<()> {
    for file in snapshot
        .files()
        .iter()
        .filter(|file| file.is_compared && !file.path.ends_with(".csv"))
    {
        let text: String = file.pieces().collect();
        if !text.is_empty() {
            writeln!(out, "{}", printable(&file.path))?;
        }
        for line in text.lines() {
            writeln!(
                out,
                "  {}",
                line.split('\t')
                    .map(printable)
                    .collect::<Vec<_>>()
                    .join("\t")
            )?;
        }
    }
    Ok(())
}
