//! Results go to standard output or a file, and all else to standard error.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

type Listing<T> = fn(&T, bool, &mut dyn Write) -> io::Result<()>;

impl TextOrJson {
    /// Where a service's result has this format.
    pub fn link(self) -> &'static str {
        match self {
            TextOrJson::Text => "text_url",
            TextOrJson::Json => "json_url",
        }
    }

    pub fn write<T: serde::Serialize>(
        self,
        path: Option<&Path>,
        value: &T,
        as_text: Listing<T>,
    ) -> Result<()> {
        match self {
            TextOrJson::Text => write_listing(path, |color, out| as_text(value, color, out)),
            TextOrJson::Json => write(path, |out| xldiff_report::write_json(value, out)),
        }
    }
}

/// For results that hold a workbook's text as it is, such as JSON and patches.
pub fn write(
    path: Option<&Path>,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if path.is_none() && io::stdout().is_terminal() {
        let (out, held) = (io::stdout(), Vec::new());
        return finish(path, &mut Terminal { out, held }, render);
    }
    write_listing(path, |_, out| render(out))
}

/// For listings, which make a workbook's text printable themselves. `render` is told whether it may
/// use colour, which honours `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn write_listing(
    path: Option<&Path>,
    render: impl FnOnce(bool, &mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match path {
        Some(path) => {
            let mut file =
                File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
            finish(Some(path), &mut file, |out| render(false, out))
        }
        None => match anstream::AutoStream::choice(&io::stdout()) {
            anstream::ColorChoice::Never => {
                finish(None, &mut io::stdout(), |out| render(false, out))
            }
            _ => finish(None, &mut anstream::stdout(), |out| render(true, out)),
        },
    }
}

/// A reader that closes the pipe early, as `head` does, is no error.
fn finish(
    path: Option<&Path>,
    out: &mut dyn Write,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match render(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.with_context(|| match path {
            Some(path) => format!("cannot write {}", path.display()),
            None => "cannot write to standard output".to_owned(),
        }),
    }
}

/// Spells out control characters. It holds back an unfinished line, whose end may be half a character.
struct Terminal<W> {
    out: W,
    held: Vec<u8>,
}

impl<W: Write> Write for Terminal<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.held.extend(line);
            if line.ends_with(b"\n") {
                self.flush()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let line = std::mem::take(&mut self.held);
        for piece in String::from_utf8_lossy(&line).split_inclusive(['\n', '\t']) {
            let text = piece.trim_end_matches(['\n', '\t']);
            let end = &piece[text.len()..];
            write!(self.out, "{}{end}", xldiff_report::printable(text))?;
        }
        self.out.flush()
    }
}

pub fn say(level: &str, message: &str) {
    // With standard error closed there is no one left to tell.
    let _ = writeln!(
        io::stderr(),
        "xldiff: {level}: {}",
        xldiff_report::printable(message)
    );
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| say("warning", warning));
}

/// Leaves a large value for the process's end to free, which is much the quicker way.
pub fn leave<T>(value: T) {
    std::mem::forget(value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_all_the_text_and_no_control_character() {
        let (out, held) = (Vec::new(), Vec::new());
        let mut terminal = Terminal { out, held };
        for byte in "é\t\u{1b}[2J\nlast".bytes() {
            terminal.write_all(&[byte]).unwrap();
        }
        terminal.flush().unwrap();
        let shown = String::from_utf8(terminal.out).unwrap();
        assert!(shown.starts_with("é\t") && shown.ends_with("[2J\nlast"));
        assert!(!shown.contains('\u{1b}'));
    }
}
