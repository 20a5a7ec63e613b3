//! Tells the format of a package, and says what a file is that is no workbook.

use crate::compound::Streams;
use crate::package::Package;
use crate::{ReadError, xml};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `.xlsx`, `.xlsm`, `.xltx`, `.xltm` and `.xlam`.
    Xml,
    Xlsb,
    Xls,
    Ods,
    /// XML Spreadsheet 2003, which many systems export under the name `.xls`.
    Xml2003,
    /// An HTML page of tables, which Excel opens likewise.
    Html,
    /// CSV, TSV and the like.
    Delimited,
}

impl Format {
    /// Whether it is a zip of parts.
    pub fn is_package(self) -> bool {
        matches!(self, Format::Xml | Format::Xlsb | Format::Ods)
    }

    /// As in "xldiff cannot write …".
    pub fn name(self) -> &'static str {
        match self {
            Format::Xml => ".xlsx",
            Format::Xlsb => ".xlsb",
            Format::Xls => ".xls",
            Format::Ods => ".ods",
            Format::Xml2003 => "XML Spreadsheet 2003",
            Format::Html => "HTML",
            Format::Delimited => "CSV",
        }
    }
}

/// Text has no signature, and a failed download is text too. So it counts as a workbook only under
/// a name that Excel would open it by.
const HTML_EXTENSIONS: [&str; 3] = ["xls", "htm", "html"];
const DELIMITED_EXTENSIONS: [&str; 5] = ["csv", "tsv", "tab", "txt", "xls"];

pub fn package_format(bytes: &[u8]) -> Result<Format, ReadError> {
    let package = Package::new(bytes)?;
    if let Some(main) = package.main_part()? {
        let main = main.to_lowercase();
        return match main.split('/').next() {
            Some("word") => Err(not_a_workbook("it is a Word document")),
            Some("ppt") => Err(not_a_workbook("it is a PowerPoint presentation")),
            _ if main.ends_with(".bin") => Ok(Format::Xlsb),
            _ => Ok(Format::Xml),
        };
    }
    let has = |name| package.part(name).is_some();
    let media_type = package.read("mimetype").unwrap_or_default();
    if let Some(kind) = media_type.strip_prefix(b"application/vnd.oasis.opendocument.") {
        if !kind.starts_with(b"spreadsheet") {
            return Err(not_a_workbook(
                "it is an OpenDocument file other than a spreadsheet",
            ));
        }
        let manifest = package.xml("META-INF/manifest.xml").unwrap_or_default();
        if manifest.find("encryption-data").is_some() {
            let scheme = "an OpenDocument password".into();
            return Err(ReadError::UnsupportedEncryption(scheme));
        }
        return Ok(Format::Ods);
    }
    if has("[Content_Types].xml") && has("xl/styles.xml") {
        return Err(ReadError::damaged("the part xl/workbook.xml is missing"));
    }
    Err(not_a_workbook(if has("Index/Document.iwa") {
        "it is an Apple Numbers or iWork document; export it to Excel"
    } else {
        "it is a zip archive of other files; unpack it first"
    }))
}

pub fn not_a_workbook(what: &str) -> ReadError {
    ReadError::NotAWorkbook(what.to_owned())
}

/// Says what a compound file is that has no workbook.
pub fn identify_compound(streams: &Streams) -> &'static str {
    let known = [
        ("WordDocument", "it is a Word document"),
        ("PowerPoint Document", "it is a PowerPoint presentation"),
        ("__properties_version1.0", "it is an Outlook message"),
        ("VBA/dir", "it is a VBA project on its own"),
    ];
    let found = known
        .iter()
        .find(|(stream, _)| streams.get(stream).is_some());
    found.map_or("it is an Office file with no workbook in it", |it| it.1)
}

/// The format of a file that is neither a zip nor a compound file, or else what it is.
pub fn text_format(bytes: &[u8], filename: &str) -> Result<Format, &'static str> {
    let start = xml::to_text(&bytes[..bytes.len().min(4096)]).to_lowercase();
    let start = start.trim_start();
    let has = |needle| start.contains(needle);
    let is_named = |extensions: &[&str]| {
        let own = filename.rsplit_once('.').map_or("", |it| it.1);
        extensions.iter().any(|it| it.eq_ignore_ascii_case(own))
    };
    // MS-DOS ended text with Ctrl-Z.
    let is_binary = |c: char| c.is_control() && !c.is_whitespace() && c != '\x1a';
    let is_text = !start.chars().any(is_binary);
    let is_markup = start.starts_with('<') && has(">");
    let is_html = has("<html") || has("<!doctype html") || has("<table");
    Err(match bytes {
        [] => "the file is empty",
        [0x1F, 0x8B, ..] => "it is a gzip archive; unpack it first",
        [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => "it is an image",
        _ if start.starts_with("%pdf-") => "it is a PDF document",
        _ if start.starts_with("version https://git-lfs") => {
            "it is a git-lfs pointer; run `git lfs pull` to fetch the workbook that it stands for"
        }
        _ if bytes.iter().all(|&byte| byte == 0) => {
            "it holds only zero bytes, as an unfinished download or copy does"
        }
        _ if !is_text && bytes.len() == 165 => {
            "it is the lock file (~$…) that Excel keeps beside a workbook"
        }
        _ if !is_text && is_named(&DELIMITED_EXTENSIONS[..4]) => {
            "it is not text in an encoding that Excel saves; save it as CSV UTF-8"
        }
        _ if !is_text => "its content is of no format that xldiff knows",
        _ if start.starts_with("mime-version:") => {
            "it is a web page in a single file (MHTML); if Excel opens it, save it as .xlsx"
        }
        _ if is_markup
            && has("urn:schemas-microsoft-com:office:spreadsheet")
            && has("<workbook") =>
        {
            return Ok(Format::Xml2003);
        }
        _ if (is_markup || has("<table")) && is_named(&HTML_EXTENSIONS) => return Ok(Format::Html),
        _ if !(is_markup && is_html) && is_named(&DELIMITED_EXTENSIONS) => {
            return Ok(Format::Delimited);
        }
        _ if is_html => {
            "it is an HTML page, such as a sign-in page; if it is an export of tables, give it a name that ends in .html"
        }
        _ if is_markup => "it is an XML or HTML document",
        _ if start.starts_with(['{', '[']) => "it is JSON text",
        _ if start.contains([',', ';', '\t']) => {
            "it is CSV or other plain text; to read it as CSV, give it a name that ends in .csv"
        }
        _ => "it is plain text",
    })
}
