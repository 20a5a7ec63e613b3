//! Puts modules into a VBA project (MS-OVBA).
//!
//! The compiled code is dropped, so Excel compiles the project again from its source.

use encoding_rs::{Encoding, WINDOWS_1252};
use xldiff_package::bytes::{Bytes, utf16};
use xldiff_package::compound::Streams;
use xldiff_snapshot::{Script, ScriptKind, Snapshot};
use xldiff_workbook::expand_vba;

use crate::error::{Result, WriteError};

// The ids of the records of the `dir` stream (2.3.4.2).
const CODE_PAGE: u16 = 0x03;
const VERSION: u16 = 0x09;
const MODULE_COUNT: u16 = 0x0F;
const END: u16 = 0x10;
const MODULE_NAME: u16 = 0x19;
const STREAM_NAME: u16 = 0x1A;
const SOURCE_OFFSET: u16 = 0x31;
const UNICODE_STREAM_NAME: u16 = 0x32;
/// A `_VBA_PROJECT` stream of no version of Office (2.3.4.1).
const NOT_COMPILED: [u8; 7] = [0xCC, 0x61, 0xFF, 0xFF, 0, 0, 0];

#[derive(Clone)]
struct Record {
    id: u16,
    content: Vec<u8>,
}

struct Project {
    streams: Streams,
    encoding: &'static Encoding,
    /// The records before the first module, and those of each module.
    head: Vec<Record>,
    modules: Vec<Vec<Record>>,
}

fn content(records: &[Record], id: u16) -> &[u8] {
    records
        .iter()
        .find(|it| it.id == id)
        .map_or(&[], |it| &it.content)
}

impl Project {
    fn read(snapshot: &Snapshot) -> Result<Self> {
        let streams = Streams::read(snapshot.vba_project.as_deref().unwrap_or_default())?;
        let directory = expand_vba(streams.get("VBA/dir").unwrap_or_default())?;
        let (mut input, mut head, mut modules) = (Bytes(&directory), Vec::new(), Vec::new());
        while let Some(id) = input.u16().ok().filter(|&id| id != END) {
            let mut content = input.sized()?.to_vec();
            // This record is two bytes longer than it says.
            content.extend(input.take(if id == VERSION { 2 } else { 0 })?);
            modules.extend((id == MODULE_NAME).then(Vec::new));
            modules
                .last_mut()
                .unwrap_or(&mut head)
                .push(Record { id, content });
        }
        let encoding = codepage::to_encoding(Bytes(content(&head, CODE_PAGE)).u16()?);
        Ok(Self {
            streams,
            encoding: encoding.unwrap_or(WINDOWS_1252),
            head,
            modules,
        })
    }

    fn decode(&self, bytes: &[u8]) -> String {
        self.encoding
            .decode_without_bom_handling(bytes)
            .0
            .into_owned()
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>> {
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            _ => Err(WriteError::Unwritable(
                "the code has characters that its code page lacks".into(),
            )),
        }
    }

    fn module(&self, name: &str) -> Option<&[Record]> {
        let is_it = |records: &&Vec<Record>| self.decode(content(records, MODULE_NAME)) == name;
        self.modules.iter().find(is_it).map(Vec::as_slice)
    }

    fn stream_name(&self, module: &[Record]) -> String {
        match content(module, UNICODE_STREAM_NAME) {
            [] => self.decode(content(module, STREAM_NAME)),
            name => utf16(name),
        }
    }

    /// The lines of the `PROJECT` stream, each with the module that it declares (2.3.1).
    fn properties(&self) -> Vec<(String, Option<String>)> {
        let text = self.decode(self.streams.get("PROJECT").unwrap_or_default());
        let declared = |line: &str| match line.split_once('=')? {
            ("Module" | "Class" | "BaseClass" | "Document", name) => {
                Some(name.split('/').next()?.to_owned())
            }
            _ => None,
        };
        text.lines()
            .map(|line| (line.to_owned(), declared(line)))
            .collect()
    }
}

/// The project of `base` with exactly these modules, each of which one of `sides` has by name.
pub(crate) fn with_modules(
    base: &Snapshot,
    sides: &[&Snapshot],
    modules: &[&Script],
) -> Result<Vec<u8>> {
    let project = Project::read(base)?;
    let projects = sides
        .iter()
        .map(|it| Project::read(it))
        .collect::<Result<Vec<_>>>()?;
    let (mut streams, mut directory) = (Streams::default(), project.head.clone());
    let (mut declarations, mut names) = (Vec::new(), Vec::new());
    for &script in modules {
        let same = sides.iter().position(|side| side.scripts.contains(script));
        let named = || {
            projects
                .iter()
                .position(|it| it.module(&script.name).is_some())
        };
        let from = same.or_else(named).map(|index| &projects[index]);
        let Some((from, records)) = from.and_then(|it| Some((it, it.module(&script.name)?))) else {
            return Err(WriteError::Unwritable(format!(
                "neither has the module {}",
                script.name
            )));
        };
        let stream = from.stream_name(records);
        let path = format!("VBA/{stream}");
        let offset = Bytes(content(records, SOURCE_OFFSET)).u32()? as usize;
        let stored = from
            .streams
            .get(&path)
            .and_then(|it| it.get(offset..))
            .unwrap_or_default();
        let stored = from.decode(&expand_vba(stored)?);
        let code = match &script.code {
            Some(code) if same.is_none() => edited_source(script.kind, code, &stored),
            _ => stored,
        };
        streams.insert(&path, compressed(&project.encode(&code)?));
        for (path, design) in from.streams.under(&stream) {
            streams.insert(&format!("{stream}/{path}"), design.to_vec());
        }
        directory.extend_from_slice(records);
        let lines = from
            .properties()
            .into_iter()
            .filter(|it| it.1.as_ref() == Some(&script.name));
        declarations.extend(lines.map(|it| it.0));
        names.extend(project.encode(&script.name)?.into_iter().chain([0]));
        names.extend(
            script
                .name
                .encode_utf16()
                .chain([0])
                .flat_map(u16::to_le_bytes),
        );
    }
    // The declarations follow the project's id. The last section only places the editor's windows.
    let lines = project
        .properties()
        .into_iter()
        .filter(|it| it.1.is_none())
        .map(|it| it.0);
    let mut lines: Vec<String> = lines.take_while(|line| line != "[Workspace]").collect();
    let after_id = lines.len().min(1);
    lines.splice(after_id..after_id, declarations);
    streams.insert(
        "PROJECT",
        project.encode(&format!("{}\r\n", lines.join("\r\n").trim_end()))?,
    );
    streams.insert("PROJECTwm", [names, vec![0, 0]].concat());
    if let Some(licences) = projects.iter().find_map(|it| it.streams.get("PROJECTlk")) {
        streams.insert("PROJECTlk", licences.to_vec());
    }
    streams.insert("VBA/_VBA_PROJECT", NOT_COMPILED.to_vec());
    streams.insert(
        "VBA/dir",
        compressed(&directory_bytes(&directory, modules.len() as u16)),
    );
    Ok(streams.write()?)
}

/// A snapshot leaves out the line that ties a form's code to its design.
fn edited_source(kind: ScriptKind, code: &str, stored: &str) -> String {
    let mut lines: Vec<&str> = code.split('\n').collect();
    let base = stored
        .lines()
        .find(|line| line.starts_with("Attribute VB_Base"));
    lines.splice(1..1, base.filter(|_| kind == ScriptKind::Form));
    lines.join("\r\n")
}

fn directory_bytes(records: &[Record], module_count: u16) -> Vec<u8> {
    let mut bytes = Vec::new();
    let end = Record {
        id: END,
        content: Vec::new(),
    };
    for Record { id, content } in records.iter().chain([&end]) {
        let content = match *id {
            MODULE_COUNT => &module_count.to_le_bytes()[..],
            SOURCE_OFFSET => &[0; 4],
            _ => content,
        };
        let size = if *id == VERSION {
            4
        } else {
            content.len() as u32
        };
        bytes.extend([&id.to_le_bytes()[..], &size.to_le_bytes(), content].concat());
    }
    bytes
}

/// 2.4.1.3.6. Every chunk but the last must hold 4,096 bytes.
fn compressed(bytes: &[u8]) -> Vec<u8> {
    const CHUNK: usize = 4096;
    let mut out = vec![1];
    for chunk in bytes.chunks(CHUNK) {
        let mut packed = packed_chunk(chunk);
        let mut header = 0xB000;
        if packed.len() > CHUNK {
            (packed, header) = (chunk.to_vec(), 0x3000);
            packed.resize(CHUNK, 0);
        }
        out.extend((header | (packed.len() as u16 - 1)).to_le_bytes());
        out.extend(packed);
    }
    out
}

/// Groups of a flag byte and eight tokens, each a byte or a copy of earlier bytes.
fn packed_chunk(chunk: &[u8]) -> Vec<u8> {
    const SHORTEST_COPY: usize = 3;
    let (mut out, mut at) = (Vec::new(), 0);
    while at < chunk.len() {
        let flags = out.len();
        out.push(0);
        for bit in 0..8 {
            let Some(&byte) = chunk.get(at) else { break };
            let length_bits = 16 - at.next_power_of_two().trailing_zeros().max(4);
            let longest = (1 << length_bits) - 1 + SHORTEST_COPY;
            let common = |from: usize| {
                let pairs = chunk[from..].iter().zip(&chunk[at..]).take(longest);
                (pairs.take_while(|(a, b)| a == b).count(), from)
            };
            match memchr::memchr_iter(byte, &chunk[..at]).map(common).max() {
                Some((length, from)) if length >= SHORTEST_COPY => {
                    let token = ((at - from - 1) << length_bits) | (length - SHORTEST_COPY);
                    out[flags] |= 1 << bit;
                    out.extend((token as u16).to_le_bytes());
                    at += length;
                }
                _ => {
                    out.push(byte);
                    at += 1;
                }
            }
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_code_expands_to_itself() {
        let code: String = (0..900)
            .map(|n| format!("x{n} = x{} + 1\r\n", n * n))
            .collect();
        let packed = compressed(code.as_bytes());
        assert!(packed.len() < code.len());
        assert_eq!(expand_vba(&packed).unwrap(), code.as_bytes());
    }
}
