//! A request's fields, the same whether they came as multipart, JSON or a query.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::str::FromStr;

use axum::http::StatusCode;
use serde_json::{Map, Value};
use tempfile::TempPath;
use xldiff_ops::parse_flag;
use xldiff_repo::RepoPath;

use crate::http::error::ApiError;

/// All the fields of a request that are not workbooks, together.
pub(super) const MAX_TEXT_BYTES: usize = 1 << 20;
pub(super) const MAX_FIELDS: usize = 1000;

pub(in crate::http) struct SentFile {
    pub path: TempPath,
    pub filename: String,
    pub size: u64,
}

/// Reading a field takes it out, so that those left over can be refused.
#[derive(Default)]
pub(in crate::http) struct Form {
    texts: BTreeMap<String, Vec<String>>,
    pub(super) files: BTreeMap<String, SentFile>,
    blank: BTreeSet<String>,
    values: usize,
    /// The body was JSON, which a hook may fill with fields of its own.
    pub is_json: bool,
}

pub(super) fn too_much_text() -> ApiError {
    let message = format!(
        "a request may have {MAX_FIELDS} fields and {MAX_TEXT_BYTES} bytes of text; \
         send a workbook as the multipart field \"file\""
    );
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

pub(super) fn unreadable(error: impl Display) -> ApiError {
    ApiError::invalid(format!(
        "the body is malformed, cut short or too slow: {error}"
    ))
}

impl Form {
    pub(super) fn from_query(query: &[u8]) -> Result<Self, ApiError> {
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
    pub(super) fn add(&mut self, name: &str, value: String) -> Result<(), ApiError> {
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

    /// A path in the Snapshot Repo that the route cannot do without.
    pub fn repo_path(&mut self, name: &str) -> Result<RepoPath, ApiError> {
        let path = self.parse(name, RepoPath::parse)?;
        path.ok_or_else(|| ApiError::invalid(format!("{name} is missing")))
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
