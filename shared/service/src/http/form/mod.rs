//! A request's fields, the same whether they came as multipart, JSON or a query.

mod multipart;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use serde_json::{Map, Value};
use tempfile::TempPath;

use super::ApiError;
use crate::Service;
use crate::settings::parse_flag;

/// All the fields of a request that are not workbooks, together.
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_FIELDS: usize = 1000;

pub(super) struct SentFile {
    pub path: TempPath,
    pub filename: String,
}

/// Reading a field takes it out, so that those left over can be refused.
#[derive(Default)]
pub(super) struct Form {
    texts: BTreeMap<String, Vec<String>>,
    files: BTreeMap<String, SentFile>,
    blank: BTreeSet<String>,
    values: usize,
    /// The body was JSON, which a hook may fill with fields of its own.
    pub is_json: bool,
}

impl FromRequest<Arc<Service>> for Form {
    type Rejection = ApiError;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, ApiError> {
        if request.method().is_safe() {
            return Self::from_query(request.uri().query().unwrap_or_default().as_bytes());
        }
        let headers = request.headers();
        let header = |name| headers.get(name)?.to_str().ok();
        let content_type = header(header::CONTENT_TYPE)
            .unwrap_or_default()
            .to_lowercase();
        if content_type.starts_with("multipart/") {
            return multipart::read(request, service).await;
        }
        let body = axum::body::to_bytes(request.into_body(), MAX_TEXT_BYTES).await;
        let body = body.map_err(|error| match error.into_inner() {
            cause if cause.is::<http_body_util::LengthLimitError>() => too_much_text(),
            cause => unreadable(cause),
        })?;
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        // `curl -d '{...}'` calls its JSON a form.
        if content_type.contains("json") || body.trim_ascii_start().starts_with(b"{") {
            Self::from_json(body, "the body")
        } else if body.is_empty() || content_type.starts_with("application/x-www-form") {
            Self::from_query(body)
        } else {
            Err(ApiError::invalid(
                "send multipart/form-data or application/json",
            ))
        }
    }
}

fn too_much_text() -> ApiError {
    let message = format!(
        "a request may have {MAX_FIELDS} fields and {MAX_TEXT_BYTES} bytes of text; \
         send a workbook as the multipart field \"file\""
    );
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

fn unreadable(error: impl Display) -> ApiError {
    ApiError::invalid(format!(
        "the body is malformed, cut short or too slow: {error}"
    ))
}

impl Form {
    fn from_query(query: &[u8]) -> Result<Self, ApiError> {
        let mut form = Self::default();
        for (name, value) in url::form_urlencoded::parse(query) {
            form.add(&name, value.into_owned())?;
        }
        Ok(form)
    }

    pub fn from_json(json: &[u8], what: &str) -> Result<Self, ApiError> {
        let object: Map<String, Value> = serde_json::from_slice(json)
            .map_err(|error| ApiError::invalid(format!("{what} is not a JSON object: {error}")))?;
        let mut form = Self {
            is_json: true,
            ..Self::default()
        };
        for (name, value) in object {
            let items = match value {
                Value::Array(items) => items,
                single => vec![single],
            };
            for item in items {
                match item {
                    Value::Null => {}
                    Value::String(text) => form.add(&name, text)?,
                    other => form.add(&name, other.to_string())?,
                }
            }
        }
        Ok(form)
    }

    /// An empty value counts as none, as when a CI variable is not set.
    fn add(&mut self, name: &str, value: String) -> Result<(), ApiError> {
        self.values += 1;
        if self.values > MAX_FIELDS {
            return Err(too_much_text());
        }
        if value.trim().is_empty() {
            self.blank.insert(name.to_owned());
        } else {
            self.texts.entry(name.to_owned()).or_default().push(value);
        }
        Ok(())
    }

    pub fn was_blank(&self, name: &str) -> bool {
        self.blank.contains(name)
    }

    /// Takes over a field of `other`, under the name `to`, unless this form has that already.
    pub fn adopt(&mut self, other: &mut Self, from: &str, to: &str) {
        if let Some(values) = other.texts.remove(from) {
            self.texts.entry(to.to_owned()).or_insert(values);
        }
    }

    pub fn file(&mut self, name: &str) -> Result<Option<SentFile>, ApiError> {
        if self.texts.contains_key(name) {
            return Err(ApiError::invalid(format!(
                "{name} must be a file in a multipart body, as in: curl -F {name}=@book.xlsx"
            )));
        }
        Ok(self.files.remove(name))
    }

    pub fn list(&mut self, name: &str) -> Vec<String> {
        self.texts.remove(name).unwrap_or_default()
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, ApiError> {
        let mut values = self.list(name);
        values.dedup();
        if values.len() > 1 {
            return Err(ApiError::invalid(format!("{name} is given twice")));
        }
        Ok(values.pop())
    }

    pub fn parse<T, E: Display>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, ApiError> {
        let parsed = self.text(name)?.map(|text| parse(text.trim())).transpose();
        parsed.map_err(|why| ApiError::invalid(format!("{name}: {why}")))
    }

    pub fn value<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>, ApiError> {
        self.parse(name, str::parse)
    }

    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, ApiError> {
        self.parse(name, |text| {
            parse_flag(text).ok_or("expected true or false")
        })
    }

    /// One of some words, in any letter case. The first is the default.
    pub fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<T, ApiError> {
        let chosen = self.parse(name, |text| {
            let found = choices
                .iter()
                .find(|(word, _)| word.eq_ignore_ascii_case(text));
            let words = || choices.iter().map(|(word, _)| *word).collect::<Vec<_>>();
            found.ok_or_else(|| format!("expected one of {}", words().join(", ")))
        })?;
        Ok(chosen.unwrap_or(&choices[0]).1)
    }

    /// A misspelt field that was passed over would give a wrong result without a word.
    pub fn finish(&self) -> Result<(), ApiError> {
        match self.texts.keys().chain(self.files.keys()).next() {
            Some(name) => Err(ApiError::invalid(format!(
                "this route has no field {name:?}"
            ))),
            None => Ok(()),
        }
    }
}
