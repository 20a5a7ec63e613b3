//! The ways in which a result can be written.

use std::io::{self, Write};

use serde::Serialize;

/// How the place that a result goes to wants it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub color: bool,
    /// Whether JSON is indented. A job's is not.
    pub indent: bool,
}

pub(crate) type Render<T> = fn(&T, Style, &mut dyn Write) -> io::Result<()>;

/// One value of `--format`, and one link in a job's result.
pub struct Format<T> {
    pub(crate) info: FormatInfo,
    pub(crate) render: Render<T>,
}

#[derive(Clone, Copy, Debug)]
pub struct FormatInfo {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    pub help: Option<&'static str>,
    /// The field of a job's result that links to this format.
    pub link: &'static str,
    /// The name of the file behind that link.
    pub file: &'static str,
    /// A listing makes a workbook's text printable by itself, and may have colour. Other formats hold
    /// the text as it is, so control characters are spelled out on their way to a terminal.
    pub is_listing: bool,
    pub inline: Inline,
    /// A workbook takes long to write, so it is there only if the option of the format's name is set.
    pub is_workbook: bool,
}

/// What a job's result repeats of a format, when that is small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inline {
    Nothing,
    /// The fields of a JSON object become the result's own.
    Fields,
    /// The whole text, in the field of this name.
    Text(&'static str),
}

impl<T> Format<T> {
    pub fn new(
        name: &'static str,
        link: &'static str,
        file: &'static str,
        render: Render<T>,
    ) -> Self {
        let info = FormatInfo {
            name,
            alias: None,
            help: None,
            link,
            file,
            is_listing: false,
            inline: Inline::Nothing,
            is_workbook: false,
        };
        Self { info, render }
    }

    /// A listing for a terminal, at `text_url`.
    pub fn text(file: &'static str, render: Render<T>) -> Self {
        let mut format = Self::new("text", "text_url", file, render);
        format.info.is_listing = true;
        format
    }

    /// The result itself, at `json_url`.
    pub fn json(file: &'static str) -> Self
    where
        T: Serialize,
    {
        Self::new("json", "json_url", file, write_json).inline(Inline::Fields)
    }

    /// At `markdown_url`.
    pub fn markdown(file: &'static str, render: Render<T>) -> Self {
        Self::new("markdown", "markdown_url", file, render)
    }

    /// At `report_url`.
    pub fn html(render: Render<T>) -> Self {
        Self::new("html", "report_url", "report.html", render).help("A visual report in one file")
    }

    /// At `xlsx_url`. The command needs a flag `xlsx`.
    pub fn xlsx(render: Render<T>) -> Self {
        let mut format = Self::new("xlsx", "xlsx_url", "report.xlsx", render);
        format.info.is_workbook = true;
        format.help("The workbook with coloured cells, and a list to sign off")
    }

    pub fn link(mut self, link: &'static str) -> Self {
        self.info.link = link;
        self
    }

    pub fn alias(mut self, alias: &'static str) -> Self {
        self.info.alias = Some(alias);
        self
    }

    pub fn help(mut self, help: &'static str) -> Self {
        self.info.help = Some(help);
        self
    }

    pub fn inline(mut self, inline: Inline) -> Self {
        self.info.inline = inline;
        self
    }
}

/// The name must be that of one of the formats.
pub(crate) fn format_named<T>(formats: Vec<Format<T>>, name: &str) -> FormatInfo {
    let format = formats.iter().find(|format| format.info.name == name);
    format.expect("the command has that format").info
}

fn write_json<T: Serialize>(value: &T, style: Style, out: &mut dyn Write) -> io::Result<()> {
    if style.indent {
        return xldiff_report::write_json(value, out);
    }
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
