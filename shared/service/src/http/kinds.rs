//! Reads the fields of a `POST` that starts a job: those of `extract`, or those of a command.

use serde_json::json;
use xldiff_ops::{AnyCommand, FORMATS, FieldKind, FieldValues, Inputs};
use xldiff_repo::RepoPath;
use xldiff_snapshot::Origin;

use super::client::Client;
use super::error::ApiError;
use super::form::Form;
use super::inputs::GivenInput;
use crate::Service;
use crate::request::{Call, Channel, Extract, HISTORY_FIELD, Work, parse_time};

pub(super) struct Submission {
    pub work: Work,
    pub inputs: Vec<GivenInput>,
}

pub(super) async fn command(
    command: &AnyCommand,
    form: &mut Form,
    service: &Service,
    client: &Client,
) -> Result<Submission, ApiError> {
    let mut inputs = Vec::new();
    for input in command.inputs.workbooks() {
        let given = match input.is_required {
            true => Some(GivenInput::take(form, input.suffix, service, client).await?),
            false => GivenInput::take_if_any(form, input.suffix, service, client).await?,
        };
        let Some(mut given) = given else { continue };
        given.name = Some(input.name.to_owned());
        inputs.push(match input.job_takes_snapshot {
            true => given,
            false => given.workbook_only()?,
        });
    }
    let history = match command.inputs {
        Inputs::History => Some(form.repo_path(HISTORY_FIELD)?),
        Inputs::Workbooks(_) | Inputs::Records(_) => None,
    };
    let mut values = FieldValues::new();
    for field in &command.fields {
        let given = match field.kind {
            FieldKind::TextFile => Vec::from_iter(text_file(form, field.name())?),
            _ => form.list(field.name()),
        };
        values.insert(field.name().to_owned(), given);
    }
    let mut options = command.parse(&values).map_err(ApiError::invalid)?;
    options.extend(history.map(|path| (HISTORY_FIELD.to_owned(), json!(path))));
    let name = command.name.to_owned();
    let work = Work::Command(Call { name, options });
    Ok(Submission { work, inputs })
}

pub(super) fn formats(command: &AnyCommand, form: &mut Form) -> Result<Vec<String>, ApiError> {
    let (asked, known) = (
        form.list(FORMATS),
        Vec::from_iter(command.formats.iter().map(|it| it.name)),
    );
    match asked.iter().find(|it| !known.contains(&it.as_str())) {
        Some(unknown) => Err(ApiError::invalid(format!(
            "{FORMATS} takes {known:?}, and not {unknown:?}"
        ))),
        None => Ok(asked),
    }
}

const HOOK_FIELDS: [&str; 8] = [
    "origin_repo",
    "origin_path",
    "origin_commit",
    "origin_commit_message",
    "origin_author",
    "origin_committed_at",
    "origin_ref",
    "file_url",
];

pub(super) async fn extract(
    form: &mut Form,
    service: &Service,
    client: &Client,
) -> Result<Submission, ApiError> {
    if let Some(json) = form.text("hook_payload")? {
        let mut hook = Form::from_json(json.as_bytes(), "hook_payload")?;
        for name in HOOK_FIELDS {
            form.adopt(&mut hook, name, name);
        }
        form.adopt(&mut hook, "url", "file_url");
    }
    let origin = Origin {
        origin_repo: form.value("origin_repo")?,
        origin_path: form.value("origin_path")?,
        origin_commit: form.value("origin_commit")?,
        origin_commit_message: form.text("origin_commit_message")?,
        origin_author: form.value("origin_author")?,
        origin_committed_at: form.parse("origin_committed_at", parse_time)?,
        origin_ref: form.value("origin_ref")?,
    };
    let mut input = GivenInput::take(form, "", service, client)
        .await?
        .workbook_only()?;
    if let Some(path) = &origin.origin_path {
        input.name_url_after(path);
    }
    let mut extract = Extract::new(origin, &input.filename).map_err(ApiError::invalid)?;
    extract.allow_plaintext = form.flag("allow_plaintext")?.unwrap_or(false);
    extract.contract = text_file(form, "contract")?;
    // A hook's payload may have fields of these names for purposes of its own.
    if !(form.is_json && extract.origin.origin_commit.is_some()) {
        take_lineage(form, &mut extract)?;
    }
    let is_reviewed = client.user.is_some()
        || extract.comes_from == Channel::Folder
        || service.settings.approval_callback_url.is_some();
    extract.assess = form.flag("assess")?.unwrap_or(is_reviewed);
    Ok(Submission {
        work: Work::Extract(Box::new(extract)),
        inputs: vec![input],
    })
}

/// A merge of more copies than this is not made by hand.
const MOST_HASHES: usize = 50;

fn take_lineage(form: &mut Form, extract: &mut Extract) -> Result<(), ApiError> {
    if let Some(workbook) = form.parse("workbook", RepoPath::of_folder)? {
        if extract.origin.origin_repo.is_some() || extract.origin.origin_path.is_some() {
            return Err(ApiError::invalid(
                "workbook takes the place of origin_repo and origin_path",
            ));
        }
        (extract.workbook, extract.comes_from) = (workbook, Channel::Folder);
    }
    extract.parents = take_hashes(form, "parents")?;
    extract.children = take_hashes(form, "children")?;
    extract.quiet = form.flag("quiet")?.unwrap_or(false);
    Ok(())
}

fn take_hashes(form: &mut Form, field: &str) -> Result<Vec<String>, ApiError> {
    let hashes = Vec::from_iter(form.list(field).iter().map(|it| it.trim().to_lowercase()));
    let is_hash = |it: &String| it.len() == 64 && it.bytes().all(|it| it.is_ascii_hexdigit());
    match hashes.len() <= MOST_HASHES && hashes.iter().all(is_hash) {
        true => Ok(hashes),
        false => Err(ApiError::invalid(format!(
            "{field} takes the SHA-256 of up to {MOST_HASHES} versions"
        ))),
    }
}

/// Like a workbook, a file such as a contract is parsed by the job's child process. Only one that is
/// missing where it was meant to be is refused here, since no contract would let everything pass.
fn text_file(form: &mut Form, name: &str) -> Result<Option<String>, ApiError> {
    if form.was_blank(name) {
        return Err(ApiError::invalid(format!("the {name} is empty")));
    }
    form.text(name)
}
