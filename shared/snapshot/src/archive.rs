//! A snapshot as a zip or a tar.gz that holds its folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use zip::CompressionMethod::Stored;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::folder::{self, Folder};
use crate::{Manifest, ParseError, Snapshot, StoredFiles, WriteError};

/// An archive may unpack to this much, and `PER_BYTE` more for each of its bytes.
const BASE: u64 = 128 << 20;
const PER_BYTE: u64 = 100;
const MAX_ENTRIES: usize = 200_000;
/// Twice as fast as the default, and a few percent larger.
const LEVEL: u32 = 3;
/// From this size on, a file in a zip gets the fastest level. It would otherwise take longer to compress
/// than to make.
const LARGE_FILE: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArchiveFormat {
    Zip,
    TarGz,
}

impl ArchiveFormat {
    pub fn of_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        if name.ends_with(".zip") {
            Some(Self::Zip)
        } else {
            (name.ends_with(".tar.gz") || name.ends_with(".tgz")).then_some(Self::TarGz)
        }
    }

    /// The format of bytes that are an archived snapshot, and no workbook.
    pub fn of_content(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(&[0x1f, 0x8b]) {
            return Some(Self::TarGz);
        }
        let zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
        let has = |end: &str| {
            zip.file_names()
                .flatten()
                .any(|name| name.replace('\\', "/").ends_with(end))
        };
        (has(Manifest::PATH) && has("workbook/structure.txt")).then_some(Self::Zip)
    }
}

/// Writes beside `path` and then renames, so that it never holds half an archive.
pub fn write(
    snapshot: &Snapshot,
    format: ArchiveFormat,
    path: &Path,
) -> Result<Manifest, WriteError> {
    let path = &std::path::absolute(path).map_err(WriteError::at(path))?;
    let parent = path.parent().unwrap_or(path);
    let staging = folder::Scratch::new(parent).map_err(WriteError::at(path))?;
    let (files, draft) = (staging.path().join("files"), staging.path().join("archive"));
    let manifest = folder::write_new(snapshot, &files)?;
    fs::File::create(&draft)
        .and_then(|out| pack(&files, &snapshot.provenance.folder_name(), format, out))
        .and_then(|()| fs::rename(&draft, path))
        .map_err(WriteError::at(path))?;
    Ok(manifest)
}

/// Packs a snapshot's folder under the name `root`. The same files give the same bytes.
pub fn pack(
    folder: &Path,
    root: &str,
    format: ArchiveFormat,
    out: impl Write + Seek,
) -> io::Result<()> {
    let open = |path: &str| {
        let file = fs::File::open(folder.join(path))?;
        io::Result::Ok((format!("{root}/{path}"), file.metadata()?.len(), file))
    };
    let (paths, out) = (Folder(folder).paths()?, BufWriter::new(out));
    match format {
        ArchiveFormat::Zip => {
            let mut zip = ZipWriter::new(out);
            for path in paths {
                let (name, size, file) = open(&path)?;
                let options =
                    SimpleFileOptions::DEFAULT.large_file(size >= u64::from(u32::MAX) / 2);
                let options = match size {
                    ..LARGE_FILE => options.compression_level(Some(LEVEL.into())),
                    // A workbook that large is a zip already.
                    _ if path.starts_with("original/") => options.compression_method(Stored),
                    _ => options.compression_level(Some(1)),
                };
                zip.start_file(name, options)?;
                io::copy(&mut io::BufReader::with_capacity(1 << 20, file), &mut zip)?;
            }
            zip.finish()?.flush()
        }
        ArchiveFormat::TarGz => {
            let mut tar = tar::Builder::new(GzEncoder::new(out, Compression::new(LEVEL)));
            for path in paths {
                let (name, size, file) = open(&path)?;
                let mut header = tar::Header::new_gnu();
                header.set_size(size);
                header.set_mode(0o644);
                tar.append_data(&mut header, name, file)?;
            }
            tar.into_inner()?.finish()?.flush()
        }
    }
}

/// Makes the folder again from a zip that [`pack`] wrote. It has no limits, so it is not for a user's file.
pub fn unzip(zip: &Path, folder: &Path) -> io::Result<()> {
    let mut zip = ZipArchive::new(io::BufReader::new(fs::File::open(zip)?))?;
    Ok(zip.extract_unwrapped_root_dir(folder, |_| true)?)
}

/// Unpacks in memory, so no name in the archive ever becomes a path.
pub fn read(bytes: &[u8], format: ArchiveFormat) -> Result<Snapshot, ParseError> {
    let files = unpack(bytes, format).map_err(ParseError::at("the archive"))?;
    let roots = files
        .keys()
        .filter_map(|path| path.strip_suffix(Manifest::PATH));
    let roots = roots.filter(|root| root.is_empty() || root.ends_with('/'));
    let root = match roots.collect::<Vec<_>>()[..] {
        [] => return Err(ParseError::NoManifest),
        [root] => root.to_owned(),
        _ => {
            return Err(ParseError::damaged(
                "the archive",
                "it holds more than one snapshot",
            ));
        }
    };
    let inside = |(path, bytes): (String, _)| Some((path.strip_prefix(&root)?.to_owned(), bytes));
    Snapshot::parse(
        &files
            .into_iter()
            .filter_map(inside)
            .collect::<BTreeMap<_, _>>(),
    )
}

fn unpack(bytes: &[u8], format: ArchiveFormat) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let limit = BASE + PER_BYTE * bytes.len() as u64;
    let (mut files, mut left, mut entries) = (BTreeMap::new(), limit, 0);
    let mut keep = |name: String, entry: &mut dyn Read| {
        let mut content = Vec::new();
        entries += 1;
        match left.checked_sub(entry.take(left + 1).read_to_end(&mut content)? as u64) {
            Some(rest) if entries <= MAX_ENTRIES => left = rest,
            _ => {
                let limits = format!("{} MB and {MAX_ENTRIES} entries", limit >> 20);
                return Err(io::Error::other(format!(
                    "it is over the archive limit of {limits}"
                )));
            }
        }
        files.insert(name.replace('\\', "/"), content);
        Ok(())
    };
    match format {
        ArchiveFormat::Zip => {
            let mut zip = ZipArchive::new(Cursor::new(bytes))?;
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index)?;
                keep(String::from_utf8_lossy(entry.name_raw()).into(), &mut entry)?;
            }
        }
        ArchiveFormat::TarGz => {
            // The second limit bounds what tar reads by itself, such as long names.
            for entry in tar::Archive::new(GzDecoder::new(bytes).take(2 * limit)).entries()? {
                let mut entry = entry?;
                keep(
                    String::from_utf8_lossy(&entry.path_bytes()).into(),
                    &mut entry,
                )?;
            }
        }
    }
    Ok(files)
}
