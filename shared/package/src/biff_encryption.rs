//! Decrypts the workbook stream of an `.xls` (MS-XLS 2.2.10), since LibreOffice's command line takes
//! no password.

use rc4::{KeyInit, Rc4, StreamCipher};

use crate::ReadError;
use crate::bytes::Bytes;
use crate::package_encryption::{Hash, hash};

const FILE_PASS: u16 = 0x002F;
const BOUND_SHEET: u16 = 0x0085;
/// BOF, FilePass, UsrExcl, FileLock, InterfaceHdr, RRDInfo and RRDHead.
const NEVER_ENCRYPTED: [u16; 7] = [0x0809, FILE_PASS, 0x0194, 0x0195, 0x00E1, 0x0196, 0x0138];
const HEADER: usize = 4;
const BLOCK: usize = 1024;

/// Each record's offset, type and content.
fn records(stream: &[u8]) -> impl Iterator<Item = (usize, u16, &[u8])> {
    let mut rest = Bytes(stream);
    std::iter::from_fn(move || {
        let offset = stream.len() - rest.0.len();
        let (kind, size) = (rest.u16().ok()?, rest.u16().ok()?);
        Some((offset, kind, rest.take(size.into()).ok()?))
    })
}

/// FilePass follows BOF, or the WriteProtect record after it.
fn file_pass(stream: &[u8]) -> Option<&[u8]> {
    let mut first = records(stream).take(4);
    first.find_map(|(_, kind, content)| (kind == FILE_PASS).then_some(content))
}

pub fn is_encrypted(stream: &[u8]) -> bool {
    file_pass(stream).is_some()
}

/// The stream in the clear, or `None` if the password (in UTF-16) is wrong.
pub fn decrypt(stream: &[u8], password: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let mut header = Bytes(file_pass(stream).unwrap_or_default());
    if header.u16()? != 1 {
        let scheme = "the XOR obfuscation of Excel 95".into();
        return Err(ReadError::UnsupportedEncryption(scheme));
    }
    let Some(key) = Key::verified(header, password)? else {
        return Ok(None);
    };
    // The key stream runs over the whole stream, past the bytes that it leaves alone.
    let mut plain = stream.to_vec();
    for (block, number) in plain.chunks_mut(BLOCK).zip(0..) {
        key.cipher(number)?.apply_keystream(block);
    }
    for (offset, kind, content) in records(stream) {
        let clear = match kind {
            _ if NEVER_ENCRYPTED.contains(&kind) => content.len(),
            BOUND_SHEET => content.len().min(4),
            _ => 0,
        };
        let clear = offset..offset + HEADER + clear;
        plain[clear.clone()].copy_from_slice(&stream[clear]);
        if kind == FILE_PASS {
            // It becomes a record of no known type, so that the sheets' offsets stay right.
            plain[offset..offset + 2].fill(0xFF);
        }
    }
    Ok(Some(plain))
}

struct Key {
    hash: Hash,
    base: Vec<u8>,
    size: usize,
}

impl Key {
    fn verified(mut header: Bytes, password: &[u8]) -> Result<Option<Self>, ReadError> {
        let (key, verifier, expected) = if (header.u16()?, header.u16()?) == (1, 1) {
            // MS-OFFCRYPTO 2.3.6
            let hash: Hash = hash::<md5::Md5>;
            let salted = [&hash(&[password])[..5], header.take(16)?].concat();
            let base = hash(&[&salted.repeat(16)])[..5].to_vec();
            let size = 16;
            (
                Self { hash, base, size },
                header.take(16)?,
                header.take(16)?,
            )
        } else {
            // MS-OFFCRYPTO 2.3.5
            let hash: Hash = hash::<sha1::Sha1>;
            let bits = Bytes(header.skip(4)?.sized()?).skip(16)?.u32()?;
            let base = hash(&[header.sized()?, password]);
            let size = bits.clamp(40, 128) as usize / 8;
            (Self { hash, base, size }, header.take(16)?, header.sized()?)
        };
        let mut both = [verifier, expected].concat();
        key.cipher(0)?.apply_keystream(&mut both);
        let (verifier, expected) = both.split_at(verifier.len());
        Ok(((key.hash)(&[verifier]) == expected).then_some(key))
    }

    fn cipher(&self, block: u32) -> Result<Rc4, ReadError> {
        let mut key = (self.hash)(&[&self.base, &block.to_le_bytes()]);
        key.truncate(self.size);
        if self.size == 5 {
            key.resize(16, 0);
        }
        Rc4::new_from_slice(&key).map_err(ReadError::damaged)
    }
}
