//! Tells what a file is from its content, and takes off its encryption.

use std::borrow::Cow;

use crate::ReadError;
use crate::compound::{self, Streams};
use crate::identify::{Format, identify_compound, not_a_workbook, package_format, text_format};
use crate::{biff_encryption, package_encryption};

/// Excel encrypts with this when a workbook is protected but has no password to open it.
const DEFAULT_PASSWORD: &str = "VelvetSweatshop";

/// A workbook with its encryption, if any, removed.
pub struct Container<'a> {
    pub format: Format,
    pub bytes: Cow<'a, [u8]>,
    /// Whether it took a password other than Excel's default one.
    pub needed_password: bool,
}

impl<'a> Container<'a> {
    /// The file's name matters only if it is text.
    pub fn open(
        bytes: &'a [u8],
        filename: &str,
        password: Option<&str>,
    ) -> Result<Self, ReadError> {
        let format = match bytes {
            [b'P', b'K', 3 | 5 | 7, 4 | 6 | 8, ..] => package_format(bytes)?,
            // Excel 2 to 4 wrote bare records, beginning with BOF.
            [0x09, 0 | 2 | 4 | 8, 4..=16, 0, ..] => Format::Xls,
            _ if bytes.starts_with(compound::SIGNATURE) => return compound_file(bytes, password),
            _ => text_format(bytes, filename).map_err(not_a_workbook)?,
        };
        Ok(Self::plain(format, bytes))
    }

    fn plain(format: Format, bytes: &'a [u8]) -> Self {
        Self {
            format,
            bytes: Cow::Borrowed(bytes),
            needed_password: false,
        }
    }
}

fn compound_file<'a>(bytes: &'a [u8], password: Option<&str>) -> Result<Container<'a>, ReadError> {
    let mut streams = match Streams::read(bytes) {
        Ok(streams) => streams,
        // LibreOffice reads many `.xls` files whose container breaks the rules.
        Err(ReadError::Damaged(_)) if names_a_workbook_stream(bytes) => {
            return Ok(Container::plain(Format::Xls, bytes));
        }
        Err(error) => return Err(error),
    };
    if let Some(package) = streams.get("EncryptedPackage") {
        let info = streams
            .get("EncryptionInfo")
            .ok_or_else(|| ReadError::UnsupportedEncryption("rights management (IRM)".into()))?;
        let (bytes, needed_password) = unlock(password, |password| {
            package_encryption::decrypt(info, package, password)
        })?;
        return Ok(Container {
            format: package_format(&bytes)?,
            bytes: Cow::Owned(bytes),
            needed_password,
        });
    }
    let Some(workbook) = streams.get("Workbook").or(streams.get("Book")) else {
        return Err(not_a_workbook(identify_compound(&streams)));
    };
    if !biff_encryption::is_encrypted(workbook) {
        return Ok(Container::plain(Format::Xls, bytes));
    }
    let (workbook, needed_password) = unlock(password, |password| {
        biff_encryption::decrypt(workbook, password)
    })?;
    streams.insert("Workbook", workbook);
    Ok(Container {
        format: Format::Xls,
        bytes: Cow::Owned(streams.write()?),
        needed_password,
    })
}

fn names_a_workbook_stream(bytes: &[u8]) -> bool {
    [&b"W\0o\0r\0k\0b\0o\0o\0k\0"[..], b"B\0o\0o\0k\0"]
        .iter()
        .any(|name| memchr::memmem::find(bytes, name).is_some())
}

/// Tries Excel's default password and then the given one. `decrypt` gives `None` for a wrong one.
fn unlock(
    password: Option<&str>,
    decrypt: impl Fn(&[u8]) -> Result<Option<Vec<u8>>, ReadError>,
) -> Result<(Vec<u8>, bool), ReadError> {
    let attempt = |password: &str| {
        let utf16: Vec<u8> = password.encode_utf16().flat_map(u16::to_le_bytes).collect();
        decrypt(&utf16)
    };
    if let Some(plain) = attempt(DEFAULT_PASSWORD)? {
        return Ok((plain, false));
    }
    let plain = attempt(password.ok_or(ReadError::PasswordNeeded)?)?;
    Ok((plain.ok_or(ReadError::WrongPassword)?, true))
}
