//! A VBA project (MS-OVBA): its modules' code, its forms' design, its references, and whether it is locked.

mod compression;
mod directory;
mod forms;

use std::collections::HashSet;

pub use compression::expand;
use compression::is_regular;
use directory::{Directory, Entry};
pub use forms::activex_properties;

use xldiff_package::ReadError;
use xldiff_package::compound::Streams;

pub struct Project {
    pub directory: Directory,
    pub modules: Vec<Module>,
    pub locked: bool,
}

pub struct Module {
    pub name: String,
    pub kind: Kind,
    pub code: Result<String, ReadError>,
    /// Empty unless it is a form.
    pub design: forms::Design,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Standard,
    Class,
    Form,
    /// The code behind the workbook or a sheet.
    Document,
}

impl Project {
    pub fn read(streams: &Streams) -> Result<Self, ReadError> {
        let stream = streams
            .get("VBA/dir")
            .ok_or_else(|| ReadError::damaged("its list of modules is missing"))?;
        let mut spent = 0;
        let has_regular_list = is_regular(stream, &mut spent)?;
        let directory = Directory::parse(&expand(stream)?)?;
        let properties = directory.decode(streams.get("PROJECT").unwrap_or_default());
        let documents: HashSet<String> = values(&properties, "Document")
            .map(|value| value.split('/').next().unwrap_or(value).to_lowercase())
            .collect();

        let ovba = (has_regular_list && directory.regular)
            .then(|| open_with_ovba(streams))
            .flatten();
        let mut modules = Vec::new();
        let mut seen = HashSet::new();
        for entry in directory
            .modules
            .iter()
            .filter(|it| seen.insert(it.stream.to_uppercase()))
        {
            let code = match module_source(ovba.as_ref(), streams, entry, &mut spent) {
                Err(limit @ ReadError::Limit(_)) => return Err(limit),
                source => source.map(|source| directory.decode(&source).into_owned()),
            };
            let kind = if entry.procedural {
                Kind::Standard
            } else if documents.contains(&entry.name.to_lowercase()) {
                Kind::Document
            } else if streams.under(&entry.stream).next().is_some() {
                Kind::Form
            } else {
                Kind::Class
            };
            let name = entry.name.clone();
            let design = match kind {
                Kind::Form => forms::design(streams.under(&entry.stream), &directory, &mut spent)?,
                _ => forms::Design::new(),
            };
            modules.push(Module {
                name,
                kind,
                code,
                design,
            });
        }
        let locked = values(&properties, "CMG").any(|state| is_locked(state) == Some(true));
        Ok(Self {
            directory,
            modules,
            locked,
        })
    }
}

/// ovba is handed a container that we wrote, never the file's own.
fn open_with_ovba(streams: &Streams) -> Option<ovba::Project> {
    let mut code_only = Streams::default();
    for (path, content) in streams.under("VBA") {
        code_only.insert(&format!("VBA/{path}"), content.to_vec());
    }
    ovba::open_project(code_only.write().ok()?).ok()
}

/// ovba neither bounds nor checks what it expands, so it is given only the modules that keep every rule.
fn module_source(
    ovba: Option<&ovba::Project>,
    streams: &Streams,
    entry: &Entry,
    spent: &mut u64,
) -> Result<Vec<u8>, ReadError> {
    let path = format!("VBA/{}", entry.stream);
    let container = streams
        .get(&path)
        .and_then(|stream| stream.get(entry.offset..));
    let container = container.ok_or_else(|| ReadError::damaged("its code is missing"))?;
    let is_regular = is_regular(container, spent)?;
    ovba.filter(|_| is_regular)
        .and_then(|project| {
            project
                .decompress_stream_from(format!("/{path}"), entry.offset)
                .ok()
        })
        .map_or_else(|| expand(container), Ok)
}

/// The values of a key in the `PROJECT` stream (MS-OVBA 2.3.1).
fn values<'a>(properties: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = properties.lines().filter_map(|line| line.split_once('='));
    pairs.filter_map(move |(name, value)| (name == key).then_some(value.trim_matches('"')))
}

/// Undoes the obfuscation (MS-OVBA 2.4.3) of the project's protection state.
fn is_locked(state: &str) -> Option<bool> {
    let bytes = hex::decode(state).ok()?;
    let &[seed, version, key, ..] = bytes.as_slice() else {
        return None;
    };
    let (mut plain, mut last, mut before_last) = (seed ^ key, key, version);
    let mut decoded = bytes[3..].iter().map(|&byte| {
        plain = byte ^ before_last.wrapping_add(plain);
        (before_last, last) = (last, byte);
        plain
    });
    let (padding, length) = (usize::from(seed & 6) / 2, 4);
    Some(decoded.nth(padding + length)? & 0b111 != 0)
}
