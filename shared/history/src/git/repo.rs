//! Runs git in one repo.

use std::ffi::OsStr;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub struct Repo {
    pub(super) folder: PathBuf,
}

impl Repo {
    /// The repo that a folder is in.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
        }
    }

    pub(super) fn with_input(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.arg("-C")
            .arg(&self.folder)
            .arg("--literal-pathspecs")
            .args(args);
        let output = super::process::run(&mut git, input, &std::env::temp_dir(), None);
        let output = output
            .context("cannot run git; is it installed?")?
            .context("git was stopped")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!(
                "git: {}",
                said.lines()
                    .next()
                    .unwrap_or("it failed")
                    .trim_start_matches("fatal: ")
            );
        }
        Ok(output.stdout)
    }

    pub fn bytes(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        self.with_input(args, &[])
    }

    /// Gives what git printed, without the last line end.
    pub fn text(&self, args: &[impl AsRef<OsStr>]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args)?)
            .trim_end_matches('\n')
            .to_owned())
    }

    /// Gives the id of what `HEAD~1:model.xlsx` or the like names.
    pub fn resolve(&self, name: &str) -> Result<String> {
        self.text(&["rev-parse", "--verify", "--end-of-options", name])
    }

    /// Gives a file's bytes or, for a snapshot's folder, a zip of it.
    pub fn content(&self, name: &str) -> Result<Vec<u8>> {
        let id = self.resolve(name)?;
        if self.text(&["cat-file", "-t", &id])? == "blob" {
            return self.smudged(self.bytes(&["cat-file", "blob", &id])?);
        }
        self.zip_of_folder(&id)
    }

    /// As [`Self::content`] for each of these ids, with one run of git for all that are files.
    pub(super) fn contents(&self, ids: &[&str]) -> Result<Vec<Result<Vec<u8>>>> {
        let all = self.with_input(&["cat-file", "--batch"], ids.join("\n").as_bytes())?;
        let (mut rest, mut objects) = (&all[..], Vec::new());
        for &id in ids {
            let mut header = String::new();
            rest.read_line(&mut header)?;
            let [_, kind, size] = Vec::from_iter(header.split_whitespace())[..] else {
                bail!("git: {}", header.trim());
            };
            let (bytes, after) = rest
                .split_at_checked(size.parse()?)
                .context("git stopped")?;
            objects.push((id, (kind == "blob").then_some(bytes)));
            rest = after.get(1..).unwrap_or_default();
        }
        let content = |(id, blob): (&str, Option<&[u8]>)| match blob {
            Some(bytes) => self.smudged(bytes.to_vec()),
            None => self.zip_of_folder(id),
        };
        Ok(objects.into_par_iter().map(content).collect())
    }

    fn zip_of_folder(&self, id: &str) -> Result<Vec<u8>> {
        // From a folder of the work tree, `archive` would take only that folder.
        let git_dir = Repo::at(self.text(&["rev-parse", "--absolute-git-dir"])?);
        git_dir.bytes(&[
            "-c",
            "core.autocrlf=false",
            "archive",
            "--format=zip",
            "-0",
            id,
        ])
    }

    /// Gives what a git-lfs pointer stands for. Other bytes are themselves.
    pub fn smudged(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if !bytes.starts_with(LFS_POINTER) {
            return Ok(bytes);
        }
        self.with_input(&["lfs", "smudge"], &bytes)
            .context("it is a git-lfs pointer, and its content cannot be fetched")
    }

    /// Gives what git stores for `content` at `path`: a pointer, if git-lfs keeps such files.
    pub fn cleaned(&self, content: &[u8], path: &str) -> Result<Vec<u8>> {
        let id = self.with_input(
            &["hash-object", "-w", "--stdin", &format!("--path={path}")],
            content,
        )?;
        self.bytes(&["cat-file", "blob", String::from_utf8_lossy(&id).trim()])
    }

    /// Gives the top of the work tree, with no link in its path.
    pub fn top(&self) -> Result<PathBuf> {
        Ok(Path::new(&self.text(&["rev-parse", "--show-toplevel"])?).canonicalize()?)
    }

    /// Gives a path as typed, from the repo's root.
    pub(super) fn relative(&self, path: &Path) -> Result<String> {
        let path = match path.is_absolute() {
            true => path
                .canonicalize()
                .unwrap_or(path.to_owned())
                .strip_prefix(self.top()?)
                .context("it is outside the repo")?
                .to_owned(),
            false => Path::new(&self.text(&["rev-parse", "--show-prefix"])?).join(path),
        };
        let mut names = Vec::new();
        for name in path
            .iter()
            .map(OsStr::to_string_lossy)
            .filter(|name| name != ".")
        {
            if name == ".." {
                names.pop().context("it is outside the repo")?;
            } else {
                names.push(name);
            }
        }
        Ok(names.join("/"))
    }

    /// Gives the same repo, from its root if it has a work tree.
    pub(super) fn root(&self) -> Result<Repo> {
        Ok(Repo::at(
            self.folder.join(self.text(&["rev-parse", "--show-cdup"])?),
        ))
    }
}
