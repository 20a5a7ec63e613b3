//! Where a report goes.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::file::write_whole;
use super::protected::Protected;
use super::terminal::Terminal;
use crate::input::has_workbook_name;

/// A report can be hundreds of megabytes, and this keeps its system calls few.
const BUFFER_BYTES: usize = 1 << 16;

/// How a zip and a compound file start. Every workbook is one or the other.
const WORKBOOK_SIGNATURES: [[u8; 4]; 2] = [*b"PK\x03\x04", [0xd0, 0xcf, 0x11, 0xe0]];

pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    /// `path` is what follows `-o`.
    pub fn for_report(path: Option<&Path>, protected: &Protected) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::Stdout);
        };
        protected.check(path)?;
        ensure!(
            !is_workbook(path),
            "{} is a workbook, and the report would replace it; choose another name after -o",
            path.display()
        );
        Ok(Self::File(path.to_owned()))
    }

    /// For results that hold a workbook's text as it is, such as JSON and patches.
    pub fn write(&self, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.is_terminal() {
            return self.explained(buffered(&mut Terminal::new(io::stdout()), render));
        }
        self.write_listing(|_, out| render(out))
    }

    /// For listings, which make a workbook's text printable themselves. `render` is told whether it may
    /// use colour, which honours `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn write_listing(
        &self,
        render: impl FnOnce(bool, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.explained(match self {
            Self::File(path) => write_whole(path, |file| buffered(file, |out| render(false, out))),
            _ if self.has_color() => buffered(&mut anstream::stdout(), |out| render(true, out)),
            Self::Stdout => buffered(&mut io::stdout(), |out| render(false, out)),
        })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Stdout) && io::stdout().is_terminal()
    }

    pub fn has_color(&self) -> bool {
        matches!(self, Self::Stdout)
            && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
    }

    /// A reader that closes the pipe early, as `head` does, is no error.
    fn explained(&self, written: io::Result<()>) -> Result<()> {
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.with_context(|| match self {
                Self::File(path) => format!("cannot write {}", path.display()),
                Self::Stdout => "cannot write to standard output".to_owned(),
            }),
        }
    }
}

fn buffered(
    out: &mut dyn Write,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    render(&mut out)?;
    out.flush()
}

fn is_workbook(path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else {
        return false;
    };
    let mut start = [0; 4];
    let mut read_start = || File::open(&path)?.read_exact(&mut start);
    path.is_file()
        && has_workbook_name(&path.to_string_lossy())
        && read_start().is_ok()
        && WORKBOOK_SIGNATURES.contains(&start)
}
