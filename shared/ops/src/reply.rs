//! What a command gave, wherever it ran.

use std::io::{self, Write};

use crate::artifact::Artifact;
use crate::command::{Answer, Command};
use crate::error::{Error, Result};
use crate::format::{FormatInfo, Style};

type Writer = Box<dyn Fn(&str, Style, &mut dyn Write) -> io::Result<()> + Send + Sync>;
type Download = Box<dyn Fn(&str) -> Result<Vec<u8>> + Send + Sync>;

pub(crate) enum Report {
    /// It takes a format's name.
    Here(Writer),
    /// It takes the name of a format's link.
    OnService(Download),
}

pub struct Reply<H> {
    pub headline: H,
    pub exit_status: u8,
    pub warnings: Vec<String>,
    pub artifact: Option<Artifact>,
    /// The names of the formats that a job's result is not to repeat.
    pub not_inline: Vec<&'static str>,
    pub(crate) report: Report,
}

impl<H> Reply<H> {
    pub(crate) fn from_answer<C: Command<Headline = H>>(answer: Answer<C>) -> Self {
        let (report, formats) = (answer.report, C::formats());
        let write = move |name: &str, style, out: &mut dyn Write| {
            let format = formats.iter().find(|format| format.info.name == name);
            let format =
                format.ok_or_else(|| io::Error::other(format!("there is no format {name}")))?;
            xldiff_report::buffered(out, &|out| (format.render)(&report, style, out))
        };
        Self {
            exit_status: C::exit_status(&answer.headline),
            headline: answer.headline,
            warnings: answer.warnings,
            artifact: answer.artifact,
            not_inline: answer.not_inline,
            report: Report::Here(Box::new(write)),
        }
    }

    pub(crate) fn map_headline<T>(self, convert: impl FnOnce(H) -> T) -> Reply<T> {
        Reply {
            headline: convert(self.headline),
            exit_status: self.exit_status,
            warnings: self.warnings,
            artifact: self.artifact,
            not_inline: self.not_inline,
            report: self.report,
        }
    }

    /// Whether the report is a listing that is known to hold no control character of a workbook's.
    pub fn is_listing(&self, format: &FormatInfo) -> bool {
        format.is_listing && matches!(self.report, Report::Here(_))
    }

    /// Gives what writes the report in one format. A service's report is fetched first, so that a
    /// failure leaves nothing half written.
    pub fn report<'a>(
        &'a self,
        format: &'a FormatInfo,
    ) -> Result<impl Fn(Style, &mut dyn Write) -> io::Result<()> + 'a> {
        let fetched = match &self.report {
            Report::Here(_) => Vec::new(),
            Report::OnService(download) => download(format.link)?,
        };
        Ok(move |style, out: &mut dyn Write| match &self.report {
            Report::Here(write) => write(format.name, style, out),
            Report::OnService(_) => out.write_all(&fetched),
        })
    }

    pub fn text(&self, format: &FormatInfo, style: Style) -> Result<String> {
        let mut bytes = Vec::new();
        self.report(format)?(style, &mut bytes)?;
        String::from_utf8(bytes).map_err(Error::options)
    }
}
