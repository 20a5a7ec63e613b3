//! The kinds of job that a `POST` can start, and the fields of each.

use xldiff_insight::{Direction, TraceOptions};
use xldiff_snapshot::Origin;

use super::ApiError;
use super::form::Form;
use super::inputs::Given;
use super::lookup::required_path;
use crate::Service;
use crate::request::{Archive, Compare, Extract, Output, Work, parse_time};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Extract,
    Flatten,
    Compare,
    Trace,
    Check,
    Audit,
    Describe,
    Log,
    Blame,
}

pub(super) const KINDS: [(&str, Kind); 9] = [
    ("extract", Kind::Extract),
    ("flatten", Kind::Flatten),
    ("compare", Kind::Compare),
    ("trace", Kind::Trace),
    ("check", Kind::Check),
    ("audit", Kind::Audit),
    ("describe", Kind::Describe),
    ("log", Kind::Log),
    ("blame", Kind::Blame),
];

type Parsed = Result<(Work, Vec<Given>), ApiError>;

impl Kind {
    pub async fn read(self, form: &mut Form, service: &Service) -> Parsed {
        let work = match self {
            Self::Extract => return extract(form, service).await,
            Self::Flatten => return flatten(form, service).await,
            Self::Compare => return compare(form, service).await,
            Self::Log => return log(form),
            Self::Blame => return blame(form),
            Self::Trace => Work::Trace(trace_options(form)?),
            Self::Check => Work::Check {
                contract: contract(form)?,
            },
            Self::Audit => Work::Audit {
                reveal_paths: form.flag("reveal_paths")?.unwrap_or(false),
            },
            Self::Describe => Work::Describe,
        };
        let mut inputs = vec![Given::take(form, "", service).await?];
        if matches!(self, Self::Check) {
            inputs.extend(Given::take_if_any(form, "_baseline", service).await?);
        }
        Ok((work, inputs))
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

async fn extract(form: &mut Form, service: &Service) -> Parsed {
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
    let mut input = Given::take(form, "", service).await?.workbook_only()?;
    if let Some(path) = &origin.origin_path {
        input.name_url_after(path);
    }
    let mut extract = Extract::new(origin, &input.filename).map_err(ApiError::invalid)?;
    extract.allow_plaintext = form.flag("allow_plaintext")?.unwrap_or(false);
    extract.contract = contract(form)?;
    Ok((Work::Extract(Box::new(extract)), vec![input]))
}

async fn flatten(form: &mut Form, service: &Service) -> Parsed {
    let input = Given::take(form, "", service).await?.workbook_only()?;
    let format = form.choice(
        "format",
        &[("zip", Archive::Zip), ("tar.gz", Archive::TarGz)],
    )?;
    Ok((Work::Flatten { format }, vec![input]))
}

async fn compare(form: &mut Form, service: &Service) -> Parsed {
    let old = Given::take(form, "_a", service).await?;
    let new = Given::take(form, "_b", service).await?;
    let outputs = [
        ("both", Output::Both),
        ("json", Output::Json),
        ("text", Output::Text),
    ];
    let compare = Compare {
        output: form.choice("output", &outputs)?,
        diff_context: form.value::<u32>("diff_context")?.unwrap_or(3) as usize,
        options: diff_options(form)?,
    };
    Ok((Work::Compare(compare), vec![old, new]))
}

fn diff_options(form: &mut Form) -> Result<xldiff_diff::Options, ApiError> {
    let categories = form.list("ignore_categories");
    let categories = categories.iter().flat_map(|names| names.split(','));
    let categories: Result<_, _> = categories.map(|name| name.trim().parse()).collect();
    let options = xldiff_diff::Options {
        align: form.flag("align")?.unwrap_or(true),
        keys: form.list("keys"),
        tolerance: form.value("tolerance")?.unwrap_or(0.0),
        relative_tolerance: form.value("relative_tolerance")?.unwrap_or(0.0),
        ignore_sheets: form.list("ignore_sheets"),
        ignore_ranges: form.list("ignore_ranges"),
        ignore_categories: categories.map_err(ApiError::invalid)?,
        impact: form.flag("impact")?.unwrap_or(true),
    };
    options.check().map_err(ApiError::invalid)?;
    Ok(options)
}

fn log(form: &mut Form) -> Parsed {
    let (path, limit) = (required_path(form, "path")?, form.value("limit")?);
    Ok((Work::Log { path, limit }, Vec::new()))
}

fn blame(form: &mut Form) -> Parsed {
    let (path, cell) = (required_path(form, "path")?, form.text("cell")?);
    let cell = cell.ok_or_else(|| ApiError::invalid("cell is missing"))?;
    Ok((Work::Blame { path, cell }, Vec::new()))
}

fn trace_options(form: &mut Form) -> Result<TraceOptions, ApiError> {
    let directions = [
        ("both", Direction::Both),
        ("precedents", Direction::Precedents),
        ("dependents", Direction::Dependents),
    ];
    Ok(TraceOptions {
        cell: form.text("cell")?,
        direction: form.choice("direction", &directions)?,
        depth: form.value("depth")?,
    })
}

/// Like a workbook, a contract is parsed by the job's child process. Only one that is missing where
/// it was meant to be is refused here, since it would let everything pass.
fn contract(form: &mut Form) -> Result<Option<String>, ApiError> {
    if form.was_blank("contract") {
        return Err(ApiError::invalid("the contract is empty"));
    }
    form.text("contract")
}
