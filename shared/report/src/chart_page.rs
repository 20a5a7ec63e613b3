//! The frame of a page with a chart or tables: one file with no script, which loads nothing.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::printable;

const STYLE: &str = include_str!("chart_page.css");

pub(crate) fn write(
    title: &str,
    warnings: &[String],
    out: &mut dyn Write,
    body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let (title, style_hash) = (escaped(title), policy_hash(STYLE));
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-{style_hash}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<main>\n<h1>{title}</h1>"
    )?;
    for warning in warnings {
        writeln!(out, "<p class=\"warning\">{}</p>", escaped(warning))?;
    }
    body(out)?;
    writeln!(out, "</main>\n</html>")
}

pub(crate) fn escaped(text: &str) -> String {
    quick_xml::escape::escape(&*printable(text)).into_owned()
}

/// By which a page's policy allows an inline script or style. A browser reads CRLF as LF before it
/// takes the hash, and a checkout may have either.
pub(crate) fn policy_hash(text: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n")))
}
