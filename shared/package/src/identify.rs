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
}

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

/// Says what a file is that is neither a zip nor a compound file.
pub fn identify(bytes: &[u8]) -> &'static str {
    let start = xml::to_text(&bytes[..bytes.len().min(2048)]).to_lowercase();
    let start = start.trim_start();
    let has = |needle| start.contains(needle);
    let is_text = !start.chars().any(|c| c.is_control() && !c.is_whitespace());
    match bytes {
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
        _ if !is_text => "its content is of no format that xldiff knows",
        _ if has("urn:schemas-microsoft-com:office:spreadsheet") && has("<workbook") => {
            "it is an XML Spreadsheet 2003 file; save it as .xlsx"
        }
        _ if has("<html") || has("<!doctype html") || has("<table") => {
            "it is an HTML page, such as a sign-in page or a web export; if Excel opens it, save it as .xlsx"
        }
        _ if start.starts_with('<') => "it is an XML or HTML document",
        _ if start.starts_with(['{', '[']) => "it is JSON text",
        _ if start.contains([',', ';', '\t']) => {
            "it is CSV or other plain text; open it in a spreadsheet program and save it as .xlsx"
        }
        _ => "it is plain text",
    }
}
