//! What a pack holds. It follows from a commit and a request alone, so that it can be made again.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize, Serializer};
use xldiff_diff::{Change, Content, Diff};
use xldiff_history::Period;
use xldiff_history::record::RecordedVersion;

use crate::wording;
use crate::worklist::{Tone, Worklist};

const SEAL_START: &str = "xldiff-evidence:";

/// The request that a pack answers. Each form of the pack carries it as one word.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seal {
    pub made_by: String,
    pub commit: String,
    /// If it is empty, the pack covers the whole repo.
    pub folders: Vec<String>,
    pub period: Period,
}

impl Seal {
    pub(super) fn word(&self) -> String {
        SEAL_START.to_owned() + &BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!(self).to_string())
    }

    /// A pack gives its seal before anything that it quotes.
    pub fn first_in(text: &str) -> Option<Self> {
        let (_, rest) = text.split_once(SEAL_START)?;
        let word = rest
            .split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
            .next()?;
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(word).ok()?).ok()
    }
}

#[derive(Serialize)]
pub struct Pack {
    pub schema_version: u32,
    #[serde(serialize_with = "as_word")]
    pub seal: Seal,
    pub commit: String,
    #[serde(flatten)]
    pub period: Period,
    /// Those that are neither approved nor routine come first.
    pub versions: Vec<PackedVersion>,
    /// These workbooks have no version in the period.
    pub unchanged: Vec<String>,
    pub warnings: Vec<String>,
}

fn as_word<S: Serializer>(seal: &Seal, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&seal.word())
}

#[derive(Serialize)]
pub struct PackedVersion {
    pub workbook: String,
    #[serde(flatten)]
    pub version: RecordedVersion,
    /// This later version was made from it, and was approved.
    pub covered_by: Option<String>,
    /// It counts the edits, or says why there are none to show.
    pub summary: String,
    /// They are against the first of its parents.
    pub edits: Vec<PackedEdit>,
    pub effects: Vec<String>,
    pub findings: Vec<String>,
}

#[derive(Serialize)]
pub struct PackedEdit {
    pub sheet: String,
    pub place: String,
    pub label: String,
    pub change: String,
    pub effect: String,
    pub flagged: bool,
    pub cells: Vec<PackedCell>,
}

#[derive(Serialize)]
pub struct PackedCell {
    pub cell: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl PackedVersion {
    pub fn new(workbook: &str, version: RecordedVersion, summary: &str) -> Self {
        let (workbook, summary) = (workbook.to_owned(), summary.to_owned());
        Self {
            workbook,
            version,
            covered_by: None,
            summary,
            edits: Vec::new(),
            effects: Vec::new(),
            findings: Vec::new(),
        }
    }

    pub fn add_edits(&mut self, diff: &Diff) {
        let (edits, list) = (diff.edits(), Worklist::of_diff(diff, ["", ""]));
        let lines = &list.lines[list.notices..];
        self.edits = Vec::from_iter(edits.iter().zip(lines).map(|(edit, line)| {
            PackedEdit {
                sheet: line.sheet.clone(),
                place: line.subject.clone(),
                label: line.texts[0].clone(),
                change: line.texts[1].clone(),
                effect: line.texts[4].clone(),
                flagged: line.tone == Some(Tone::Alarm),
                cells: edit
                    .changes()
                    .chain(edit.consequences().iter().copied())
                    .filter_map(packed_cell)
                    .collect(),
            }
        }));
        self.effects = wording::overview(diff, &edits)
            .iter()
            .map(|it| it.paragraph())
            .collect();
        self.summary = list.summary;
    }

    pub fn add_findings(&mut self, findings: &[xldiff_check::Finding]) {
        let weighty = findings
            .iter()
            .filter(|it| it.severity != xldiff_check::Severity::Note);
        self.findings = Vec::from_iter(weighty.map(|finding| {
            let place = crate::check::place(finding)
                .map(|it| format!(" in {it}"))
                .unwrap_or_default();
            format!(
                "{}{place}: {}",
                crate::check::level(finding.severity),
                finding.message
            )
        }));
    }
}

fn packed_cell(change: &Change) -> Option<PackedCell> {
    let edit = change.operation.cell_edit()?;
    let text = |side: &Option<Content>| side.as_ref().map(|it| it.text().to_owned());
    Some(PackedCell {
        cell: edit.at().to_string(),
        old: text(&edit.old),
        new: text(&edit.new),
    })
}

/// What `evidence --verify` found.
#[derive(Clone, Serialize, Deserialize)]
pub struct Verification {
    pub verified: bool,
    pub message: String,
}
