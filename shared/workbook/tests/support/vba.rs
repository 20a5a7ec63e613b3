//! Writes VBA projects (MS-OVBA).

use super::{compound_file, utf16};

/// Literals only, which is valid if larger than need be.
pub fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut container = vec![1];
    for chunk in bytes.chunks(3600) {
        let tokens: Vec<u8> = chunk
            .chunks(8)
            .flat_map(|eight| [&[0], eight].concat())
            .collect();
        container.extend((0xB000 | (tokens.len() as u16 - 1)).to_le_bytes());
        container.extend(tokens);
    }
    container
}

#[derive(Clone)]
pub struct Project {
    pub code_page: u16,
    pub locked: bool,
    /// Leaves out records that ovba insists on and Excel does not.
    pub terse: bool,
    /// Each module's name and its stream. `Module…` is procedural, and `ThisWorkbook` a document.
    pub modules: Vec<(&'static str, Vec<u8>)>,
    /// The streams of its forms.
    pub designs: Vec<(String, Vec<u8>)>,
}

impl Project {
    pub fn with_code(code: &[u8]) -> Self {
        let modules = vec![
            ("Module1", compress(code)),
            ("ThisWorkbook", compress(b"Option Explicit\r\n")),
        ];
        Self {
            code_page: 1252,
            locked: false,
            terse: false,
            modules,
            designs: Vec::new(),
        }
    }

    pub fn with_form(designs: Vec<(String, Vec<u8>)>) -> Self {
        let mut project = Self::with_code(b"");
        project.modules.push(("Entry", compress(b"")));
        Self { designs, ..project }
    }

    pub fn directory(&self) -> Vec<u8> {
        let mut stream = Vec::new();
        let mut add = |id: u16, content: &[u8]| {
            // PROJECTVERSION claims four bytes and has six.
            let size = if id == 9 { 4 } else { content.len() as u32 };
            if !(self.terse && matches!(id, 0x05 | 0x40 | 0x1C | 0x48)) {
                stream.extend([&id.to_le_bytes()[..], &size.to_le_bytes(), content].concat());
            }
        };
        add(0x01, &[1, 0, 0, 0]);
        add(0x02, &[9, 4, 0, 0]);
        add(0x14, &[9, 4, 0, 0]);
        add(0x03, &self.code_page.to_le_bytes());
        add(0x04, b"VBAProject");
        [0x05, 0x40, 0x06, 0x3D]
            .into_iter()
            .for_each(|id| add(id, b""));
        add(0x07, &[0; 4]);
        add(0x08, &[0; 4]);
        add(0x09, &[0; 6]);
        add(0x16, b"Scripting");
        add(0x3E, &utf16("Scripting"));
        let library = br"*\G{420B2830-E718-11CF-893D-00A0C9054228}#1.0#0#C:\scrrun.dll#Scripting";
        add(
            0x0D,
            &[&(library.len() as u32).to_le_bytes()[..], library, &[0; 6]].concat(),
        );
        add(0x0F, &(self.modules.len() as u16).to_le_bytes());
        add(0x13, &[0; 2]);
        for (name, _) in &self.modules {
            add(0x19, name.as_bytes());
            add(0x1A, name.as_bytes());
            add(0x32, &utf16(name));
            add(0x1C, b"");
            add(0x48, b"");
            add(0x31, &[0; 4]);
            add(0x1E, &[0; 4]);
            add(0x2C, &[0; 2]);
            add(
                if name.starts_with("Module") {
                    0x21
                } else {
                    0x22
                },
                b"",
            );
            add(0x2B, b"");
        }
        add(0x10, b"");
        stream
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.bytes_with(&self.directory())
    }

    pub fn bytes_with(&self, directory: &[u8]) -> Vec<u8> {
        let streams = self.streams(directory);
        compound_file(&Vec::from_iter(
            streams
                .iter()
                .map(|(path, it)| (path.as_str(), it.as_slice())),
        ))
    }

    pub fn streams(&self, directory: &[u8]) -> Vec<(String, Vec<u8>)> {
        let state = obfuscate([4, 0, 0, 0, if self.locked { 4 } else { 0 }, 0, 0, 0]);
        let properties = format!("Document=ThisWorkbook/&H00000000\r\nCMG=\"{state}\"\r\n");
        let modules = self
            .modules
            .iter()
            .map(|(name, stream)| (format!("VBA/{name}"), stream.clone()));
        let own = [
            ("PROJECT".into(), properties.into()),
            ("VBA/dir".into(), compress(directory)),
        ];
        modules.chain(own).chain(self.designs.clone()).collect()
    }
}

/// MS-OVBA 2.4.3.2, with a seed and a key of zero.
fn obfuscate(data: [u8; 8]) -> String {
    let mut bytes = vec![0u8, 2, 0];
    let mut previous = 0;
    for byte in data {
        bytes.push(byte ^ bytes[bytes.len() - 2].wrapping_add(previous));
        previous = byte;
    }
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}
