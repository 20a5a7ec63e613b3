//! Reads a snapshot back from its files.

use serde::Deserialize;

use super::loader::{Loader, StoredFiles};
use super::write::{CALCULATION_CHAIN, CALENDAR, METADATA};
use super::{formats, lines, linked, objects, scripts, sheets};
use crate::{Calendar, FORMAT_VERSION, Manifest, ParseError, Snapshot};

impl Manifest {
    pub fn parse(json: &[u8]) -> Result<Self, ParseError> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u64,
        }
        let damaged = |error| ParseError::damaged(Manifest::PATH, error);
        let Versioned { format_version } = serde_json::from_slice(json).map_err(damaged)?;
        if format_version > FORMAT_VERSION.into() {
            return Err(ParseError::Newer(format_version));
        }
        serde_json::from_slice(json).map_err(damaged)
    }
}

impl Snapshot {
    pub fn parse(source: &dyn StoredFiles) -> Result<Self, ParseError> {
        let loader = Loader::new(source)?;
        let manifest = Manifest::parse(
            &loader
                .bytes(Manifest::PATH)?
                .ok_or(ParseError::NoManifest)?,
        )?;
        let mut snapshot = Snapshot::new(manifest.provenance);
        snapshot.warnings = manifest.warnings;
        let original = snapshot.provenance.original_path();
        for file in manifest.files.iter().filter(|file| file.path != original) {
            if !loader.has(&file.path) {
                let path = &file.path;
                snapshot.warnings.push(format!(
                    "{path} is in the manifest, but not in the snapshot"
                ));
            }
        }
        snapshot.original = loader.bytes(&original)?;
        if loader.optional(CALENDAR)?.trim() == "1904" {
            snapshot.calendar = Calendar::From1904;
        }
        snapshot.calculation_chain = loader.optional(CALCULATION_CHAIN)?;
        lines::each(METADATA, &loader.optional(METADATA)?, |line| {
            objects::parse_field(line).map(|field| snapshot.metadata.0.push(field))
        })?;
        snapshot.sheets = sheets::parse(&loader)?;
        snapshot.linked = linked::parse(&loader)?;
        formats::parse(&loader, &mut snapshot)?;
        objects::parse(&loader, &mut snapshot)?;
        scripts::parse(&loader, &mut snapshot)?;
        snapshot.put_in_order();
        Ok(snapshot)
    }
}
