//! Where a report goes.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use xldiff_ops::files::{Protected, write_whole};
use xldiff_ops::{FormatInfo, Reply, Style};

use super::terminal::Terminal;

/// A report can be hundreds of megabytes, and this keeps its system calls few.
const BUFFER_BYTES: usize = 1 << 16;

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
        protected.check_report(path)?;
        Ok(Self::File(path.to_owned()))
    }

    /// Writes a result that holds a workbook's text as it is, such as JSON and patches.
    pub fn write(&self, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.is_terminal() {
            return self.explained(buffered(&mut Terminal::new(io::stdout()), render));
        }
        self.write_listing(|_, out| render(out))
    }

    /// Writes a listing, which makes a workbook's text printable itself. `render` is told whether it may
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

    pub fn write_report<H>(&self, reply: &Reply<H>, format: &FormatInfo) -> Result<()> {
        let report = reply.report(format)?;
        let render = |color, out: &mut dyn Write| {
            report(
                Style {
                    color,
                    indent: true,
                },
                out,
            )
        };
        match reply.is_listing(format) {
            true => self.write_listing(render),
            false => self.write(|out| render(false, out)),
        }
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
