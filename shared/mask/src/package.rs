//! Puts the files together, and checks them before anyone can see them.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;
use xldiff_workbook::{ReadError, ReadOptions};
use xldiff_writer::damage;

use crate::Secrets;
use crate::masker::Masker;

/// Each file's content, by its path.
pub type Files = BTreeMap<String, Vec<u8>>;

/// This puts a description into Markdown.
pub type WriteDescription = fn(&xldiff_describe::Description, &mut dyn io::Write) -> io::Result<()>;

/// What is under this may be shared, and nothing else.
pub const SHARED: &str = "package/";
pub const WORKBOOK: &str = "masked.xlsx";
pub const MAP: &str = "local_only/map.json";
pub const KEPT_LABELS: &str = "local_only/kept_labels.txt";
const REFUSAL: &str = "REFUSED.txt";

const NOT_COUNTED: [&str; 5] = [
    "Words of under four letters.",
    "Words that the package has of its own, names of functions, and words like a cell address.",
    "Whole numbers from -12 to 12, and factors of units such as 100 and 365.",
    "In formulas, whole numbers up to 255.",
    "Outside cells and formulas, whole numbers that could be a row or a count.",
];

#[derive(Debug, thiserror::Error)]
pub enum MaskError {
    #[error("cannot make the masked package: {0}")]
    Write(#[from] io::Error),
    #[error("the masked workbook cannot be read back: {0}")]
    ReadBack(#[from] ReadError),
    #[error("the masked workbook was not written, because {0}")]
    Unsound(String),
}

/// It holds no name or hash of the original, since even those tell which file it was.
#[derive(Clone, Debug, Serialize)]
pub struct Manifest {
    pub schema_version: u32,
    /// How often a word or a number of the original stands in the package. Anything but 0 is refused.
    pub raw_value_occurrences: usize,
    pub raw_values_searched: usize,
    pub not_counted: [&'static str; 5],
    pub placeholders: usize,
    /// With `--keep-labels`: how many names and labels stand as they are.
    pub labels_kept: usize,
    pub files: Vec<String>,
}

pub struct Masked {
    /// The package and the map back, or else only a notice of the refusal.
    pub files: Files,
    pub manifest: Manifest,
    /// To check the files again once they are on disk.
    pub secrets: Secrets,
}

impl Secrets {
    /// How often the files that may be shared hold a secret.
    pub fn in_package(&self, files: &Files) -> Result<usize, ReadError> {
        let shared = files.iter().filter(|(name, _)| name.starts_with(SHARED));
        shared
            .map(|(name, bytes)| self.occurrences(name, bytes))
            .sum()
    }
}

pub fn mask(
    snapshot: &Snapshot,
    keeps_labels: bool,
    write_description: WriteDescription,
) -> Result<Masked, MaskError> {
    let graph = Graph::new(snapshot);
    let mut masker = Masker::new(&graph, keeps_labels);
    let mut files = shared_files(masker.workbook()?, snapshot, write_description)?;
    let Masker {
        words,
        real_numbers,
        ..
    } = masker;
    let secrets = Secrets::of(snapshot, real_numbers, &words.kept);
    let mut manifest = Manifest {
        schema_version: xldiff_snapshot::SCHEMA_VERSION,
        raw_value_occurrences: 0,
        raw_values_searched: secrets.count(),
        not_counted: NOT_COUNTED,
        placeholders: words.originals.len(),
        labels_kept: words.kept.len(),
        files: files
            .keys()
            .map(|name| name[SHARED.len()..].to_owned())
            .collect(),
    };
    files.insert(format!("{SHARED}MANIFEST.json"), json(&manifest)?);
    files.insert(MAP.to_owned(), json(&words.originals)?);
    if keeps_labels {
        let lines = words
            .kept
            .iter()
            .map(|label| format!("{}\n", label.replace(char::is_control, " ")));
        files.insert(
            KEPT_LABELS.to_owned(),
            String::from_iter(lines).into_bytes(),
        );
    }

    manifest.raw_value_occurrences = secrets.in_package(&files)?;
    if manifest.raw_value_occurrences > 0 {
        manifest.files.clear();
        files = Files::from([(REFUSAL.to_owned(), manifest.refusal().into_bytes())]);
    }
    Ok(Masked {
        files,
        manifest,
        secrets,
    })
}

impl Manifest {
    pub fn refusal(&self) -> String {
        format!(
            "Refused: words or numbers of the workbook stood {} times in the masked package, so it was not written.\n",
            self.raw_value_occurrences
        )
    }
}

/// The description is of the masked workbook, so it cannot know more than that does.
fn shared_files(
    workbook: Vec<u8>,
    original: &Snapshot,
    write_description: WriteDescription,
) -> Result<Files, MaskError> {
    let options = ReadOptions {
        filename: WORKBOOK.to_owned(),
        ..ReadOptions::default()
    };
    let masked = xldiff_workbook::read(workbook.clone(), &options)?;
    if let Some(damage) = damage(&masked).filter(|_| damage(original).is_none()) {
        return Err(MaskError::Unsound(damage));
    }
    let description = xldiff_describe::describe(&Graph::new(&masked));
    let mut markdown = Vec::new();
    write_description(&description, &mut markdown)?;
    let files = [
        (WORKBOOK, workbook),
        ("description.md", markdown),
        ("description.json", json(&description)?),
    ];
    Ok(files
        .into_iter()
        .map(|(name, bytes)| (format!("{SHARED}{name}"), bytes))
        .collect())
}

fn json(value: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value)? + "\n").into_bytes())
}
