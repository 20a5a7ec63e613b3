//! Has a service run a command.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use xldiff_snapshot::archive::{self, ArchiveFormat};

use crate::artifact::{Artifact, ArtifactKind, Folder};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::given::Given;
use crate::reader::{Reader, Source};
use crate::reply::{Reply, Report};

/// Every command that obeys settings has this field in the API.
pub const SETTINGS: &str = "settings";
/// Every command that has a report has this field in the API.
pub const FORMATS: &str = "formats";
/// A job's result has this field if it was given settings.
pub(crate) const SETTINGS_APPLIED: &str = "settings_applied";

/// An older service passes over a field that it does not know. Each of these is proved by a field of the result.
const PROOFS: [(&str, &str); 3] = [
    ("redact", "redacted"),
    (SETTINGS, SETTINGS_APPLIED),
    ("template", "input_cells"),
];

/// A deployed xldiff.
pub trait Service: Send + Sync {
    /// Sends a job and waits for its result. Each file comes with the end of its field's name, such as `_a`.
    fn run(
        &self,
        route: &str,
        fields: Map<String, Value>,
        files: &[(&str, &Source)],
    ) -> Result<Value>;

    /// Fetches the file behind one of a result's links.
    fn download(&self, url: &str) -> Result<Vec<u8>>;

    /// Fetches a snapshot of the Snapshot Repo, as a zip.
    fn snapshot(&self, path: &str, repo_url: Option<&str>) -> Result<Vec<u8>>;
}

fn failure(why: impl std::fmt::Display) -> Error {
    ErrorKind::Service.because(why)
}

/// The API has no groups of options, so the fields of a group become the command's own.
fn fields_of(options: Value) -> Map<String, Value> {
    let Value::Object(options) = options else {
        return Map::new();
    };
    let fields = options.into_iter().flat_map(|(name, value)| match value {
        Value::Object(group) => group,
        value => Map::from_iter([(name, value)]),
    });
    fields.collect()
}

pub(crate) fn run<C: Command>(
    service: &Arc<dyn Service>,
    command: &C,
    given: &Given<'_>,
    reader: &Reader,
) -> Result<Reply<C::Headline>> {
    let mut fields = fields_of(json!(command));
    if let Some(workbook) = &given.in_repo {
        fields.extend(workbook.fields()?);
    }
    fields.extend(
        given
            .repo_url
            .iter()
            .map(|url| ("snapshot_repo_url".to_owned(), json!(url))),
    );
    fields.extend(given.only_format.map(|it| (FORMATS.to_owned(), json!(it))));
    if let Some(settings) = &given.settings {
        fields.insert(SETTINGS.to_owned(), json!(settings).to_string().into());
    }
    let inputs = C::INPUTS.workbooks().iter();
    let files =
        Vec::from_iter(inputs.filter_map(|&input| Some((input.suffix, given.source(input)?))));
    if !files.is_empty() {
        fields.insert("password".to_owned(), json!(reader.options.password));
    }
    let is_set = |field: &str| fields.get(field).is_some_and(|it| *it != false);
    let proofs = Vec::from_iter(PROOFS.into_iter().filter(|(field, _)| is_set(field)));
    let result = service.run(C::NAME, fields, &files)?;
    if let Some((field, _)) = proofs.iter().find(|(_, proof)| result.get(proof).is_none()) {
        return Err(failure(format!(
            "the service does not know the field {field}; upgrade it, or leave out --server"
        )));
    }
    reply::<C>(Arc::clone(service), result)
}

fn reply<C: Command>(service: Arc<dyn Service>, result: Value) -> Result<Reply<C::Headline>> {
    let headline = serde::Deserialize::deserialize(&result);
    let headline =
        headline.map_err(|why| failure(why).within("the service's result cannot be read"))?;
    let mut warnings = serde_json::from_value(result["warnings"].clone()).unwrap_or_default();
    let made = C::MAKES.filter(|kind| result.get(kind.link()).is_some());
    let download = move |link: &str| match result[link].as_str() {
        Some(url) => service.download(url),
        None => Err(failure(format!("the service's result has no {link}"))),
    };
    let artifact = made
        .map(|kind| artifact(kind, download(kind.link())?))
        .transpose()?;
    if let Some(Artifact::Snapshot { snapshot, .. }) = &artifact {
        warnings = snapshot.warnings.clone();
    }
    Ok(Reply {
        exit_status: C::exit_status(&headline),
        headline,
        warnings,
        artifact,
        not_inline: Vec::new(),
        report: Report::OnService(Box::new(download)),
    })
}

fn artifact(kind: ArtifactKind, bytes: Vec<u8>) -> Result<Artifact> {
    Ok(match kind {
        ArtifactKind::Workbook { .. } => Artifact::Workbook {
            filename: String::new(),
            bytes,
        },
        ArtifactKind::Folder => Artifact::Folder(Folder::from_zip(&bytes)?),
        ArtifactKind::Snapshot => Artifact::Snapshot {
            snapshot: Box::new(archive::read(&bytes, ArchiveFormat::Zip).map_err(failure)?),
            archive: ArchiveFormat::Zip,
        },
    })
}
