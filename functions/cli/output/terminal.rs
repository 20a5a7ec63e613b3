//! Keeps a workbook's control characters away from a terminal.

use std::io::{self, Write};

/// Spells out control characters. It holds back an unfinished line, whose end may be half a character.
pub struct Terminal<W> {
    out: W,
    held: Vec<u8>,
}

impl<W> Terminal<W> {
    pub fn new(out: W) -> Self {
        let held = Vec::new();
        Self { out, held }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_all_the_text_and_no_control_character() {
        let mut terminal = Terminal::new(Vec::new());
        for byte in "é\t\u{1b}[2J\nlast".bytes() {
            terminal.write_all(&[byte]).unwrap();
        }
        terminal.flush().unwrap();
        let shown = String::from_utf8(terminal.out).unwrap();
        assert!(shown.starts_with("é\t") && shown.ends_with("[2J\nlast"));
        assert!(!shown.contains('\u{1b}'));
    }
}
