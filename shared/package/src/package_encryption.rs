//! Decrypts an OOXML package: the standard and agile schemes of MS-OFFCRYPTO 2.3.4.

use aes::cipher::block_padding::NoPadding;
use aes::cipher::{BlockModeDecrypt, KeyIvInit};
use aes::{Aes128, Aes192, Aes256};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::Digest;

use crate::ReadError;
use crate::bytes::Bytes;
use crate::limits::PASSWORD_ROUNDS;
use crate::xml::Element;

const AES_BLOCK: usize = 16;
const SEGMENT: usize = 4096;
const VERIFIER_INPUT: [u8; 8] = [0xFE, 0xA7, 0xD2, 0x76, 0x3B, 0x4B, 0x9E, 0x79];
const VERIFIER_HASH: [u8; 8] = [0xD7, 0xAA, 0x0F, 0x6D, 0x30, 0x61, 0x34, 0x4E];
const KEY_VALUE: [u8; 8] = [0x14, 0x6E, 0x0B, 0xE7, 0xAB, 0xAC, 0xD0, 0xD6];

/// The hash of some pieces, one after another.
pub type Hash = fn(&[&[u8]]) -> Vec<u8>;

pub fn hash<D: Digest>(pieces: &[&[u8]]) -> Vec<u8> {
    let hasher = pieces.iter().fold(D::new(), D::chain_update);
    hasher.finalize().to_vec()
}

/// The package, or `None` if the password (in UTF-16) is wrong.
pub fn decrypt(info: &[u8], package: &[u8], password: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let mut package = Bytes(package);
    let size = u64::from_le_bytes(package.array()?);
    let mut info = Bytes(info);
    let version = (info.u16()?, info.u16()?);
    info.skip(4)?;
    let plain = match version {
        (4, 4) => agile(&Element::parse(info.0)?, package.0, password)?,
        (2..=4, 2) => standard(info, package.0, password)?,
        _ => return Err(unsupported("a third party's scheme")),
    };
    Ok(plain.map(|mut plain| {
        plain.truncate(usize::try_from(size).unwrap_or(usize::MAX));
        plain
    }))
}

fn unsupported(scheme: &str) -> ReadError {
    ReadError::UnsupportedEncryption(scheme.to_owned())
}

fn standard(mut info: Bytes, data: &[u8], password: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let mut header = Bytes(info.sized()?);
    let key_size = match header.skip(8)?.u32()? {
        0x660E => 16,
        0x660F => 24,
        0x6610 => 32,
        _ => return Err(unsupported("a cipher other than AES")),
    };
    let (salt, verifier) = (info.sized()?, info.take(AES_BLOCK)?);
    let verifier_hash = info.skip(4)?.take(2 * AES_BLOCK)?;

    let sha1: Hash = hash::<sha1::Sha1>;
    let digest = sha1(&[&stretch(sha1, salt, password, 50_000), &[0; 4]]);
    let half = |pad: u8| {
        let mut block = [pad; 64];
        block.iter_mut().zip(&digest).for_each(|(to, by)| *to ^= by);
        sha1(&[&block])
    };
    let key = &[half(0x36), half(0x5C)].concat()[..key_size];
    // ECB is CBC with the chaining undone.
    let ecb = |data: &[u8]| {
        let mut plain = cbc(key, &[0; AES_BLOCK], data)?;
        let chained = plain.iter_mut().skip(AES_BLOCK).zip(data);
        chained.for_each(|(byte, previous)| *byte ^= previous);
        Ok::<_, ReadError>(plain)
    };
    if !ecb(verifier_hash)?.starts_with(&sha1(&[&ecb(verifier)?])) {
        return Ok(None);
    }
    ecb(data).map(Some)
}

fn agile(info: &Element, data: &[u8], password: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    let element = info
        .descendants()
        .find(|element| element.name == "encryptedKey" && element.attr("spinCount").is_some())
        .ok_or_else(|| unsupported("a certificate"))?;
    let lock = Parameters::read(element)?;
    let rounds = element.number("spinCount").unwrap_or(0);
    PASSWORD_ROUNDS.check(u64::from(rounds))?;
    let digest = stretch(lock.hash, &lock.salt, password, rounds);
    let open = |attribute, block_key: &[u8]| {
        let key = fit((lock.hash)(&[&digest, block_key]), lock.key_size);
        let iv = fit(lock.salt.clone(), AES_BLOCK);
        cbc(&key, &iv, &binary(element, attribute)?)
    };
    let mut verifier = open("encryptedVerifierHashInput", &VERIFIER_INPUT)?;
    verifier.truncate(lock.salt.len());
    let expected = (lock.hash)(&[&verifier]);
    if !open("encryptedVerifierHashValue", &VERIFIER_HASH)?.starts_with(&expected) {
        return Ok(None);
    }

    let content = Parameters::read(info.child("keyData").unwrap_or(info))?;
    let key = fit(open("encryptedKeyValue", &KEY_VALUE)?, content.key_size);
    let mut plain = Vec::with_capacity(data.len());
    for (segment, number) in data.chunks(SEGMENT).zip(0u32..) {
        let iv = (content.hash)(&[&content.salt, &number.to_le_bytes()]);
        plain.extend(cbc(&key, &fit(iv, AES_BLOCK), segment)?);
    }
    Ok(Some(plain))
}

struct Parameters {
    hash: Hash,
    salt: Vec<u8>,
    key_size: usize,
}

impl Parameters {
    fn read(element: &Element) -> Result<Self, ReadError> {
        let cipher = ["cipherAlgorithm", "cipherChaining"].map(|name| element.attr(name));
        let (key_bits @ (128 | 192 | 256), [Some("AES"), Some("ChainingModeCBC")]) =
            (element.number("keyBits").unwrap_or(0), cipher)
        else {
            return Err(unsupported("a cipher other than AES-CBC"));
        };
        Ok(Self {
            hash: match element.attr("hashAlgorithm") {
                Some("SHA1" | "SHA-1") => hash::<sha1::Sha1>,
                Some("SHA256") => hash::<sha2::Sha256>,
                Some("SHA384") => hash::<sha2::Sha384>,
                Some("SHA512") => hash::<sha2::Sha512>,
                Some("MD5") => hash::<md5::Md5>,
                _ => return Err(unsupported("an unusual hash function")),
            },
            salt: binary(element, "saltValue")?,
            key_size: key_bits / 8,
        })
    }
}

fn binary(element: &Element, attribute: &str) -> Result<Vec<u8>, ReadError> {
    let text = element.attr(attribute).unwrap_or_default();
    BASE64_STANDARD.decode(text).map_err(ReadError::damaged)
}

fn stretch(hash: Hash, salt: &[u8], password: &[u8], rounds: u32) -> Vec<u8> {
    (0..rounds).fold(hash(&[salt, password]), |digest, round| {
        hash(&[&round.to_le_bytes(), &digest])
    })
}

fn fit(mut bytes: Vec<u8>, size: usize) -> Vec<u8> {
    bytes.resize(size, 0x36);
    bytes
}

fn cbc(key: &[u8], iv: &[u8], data: &[u8]) -> Result<Vec<u8>, ReadError> {
    fn with<D: KeyIvInit + BlockModeDecrypt>(key: &[u8], iv: &[u8], data: &mut [u8]) -> Option<()> {
        let cipher = D::new_from_slices(key, iv).ok()?;
        cipher.decrypt_padded::<NoPadding>(data).ok().map(drop)
    }
    let mut plain = data[..data.len() - data.len() % AES_BLOCK].to_vec();
    match key.len() {
        16 => with::<cbc::Decryptor<Aes128>>(key, iv, &mut plain),
        24 => with::<cbc::Decryptor<Aes192>>(key, iv, &mut plain),
        _ => with::<cbc::Decryptor<Aes256>>(key, iv, &mut plain),
    }
    .ok_or_else(|| ReadError::damaged("its encryption key has the wrong size"))?;
    Ok(plain)
}
