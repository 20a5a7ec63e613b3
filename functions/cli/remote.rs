//! `--server`: has a service run an operation.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;
use xldiff_ops::{Command, FieldValues, Reader, Source};

#[derive(clap::Args)]
#[command(next_help_heading = "Service")]
pub struct Remote {
    #[cfg(feature = "server")]
    #[command(flatten)]
    server: crate::service::client::ServerArgs,
}

/// Fetches the file behind a link.
type Fetch = Box<dyn Fn(&str) -> Result<Vec<u8>>>;

/// A job that succeeded.
#[cfg_attr(not(feature = "server"), allow(dead_code))]
pub struct Reply {
    pub result: Value,
    fetch: Fetch,
}

impl Reply {
    /// `link` is a field of the result, such as `text_url`.
    pub fn download(&self, link: &str) -> Result<Vec<u8>> {
        match self.result[link].as_str() {
            Some(url) => (self.fetch)(url),
            None => anyhow::bail!("the service's result has no {link}"),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        serde_json::from_value(self.result["warnings"].clone()).unwrap_or_default()
    }
}

#[cfg(feature = "server")]
impl Remote {
    pub fn is_named(&self) -> bool {
        self.server.url().is_some()
    }

    /// `sources` are by the names of the command's inputs.
    pub fn run(
        &self,
        command: &Command,
        mut values: FieldValues,
        sources: &BTreeMap<&'static str, Source>,
        reader: &Reader,
    ) -> Result<Reply> {
        use anyhow::{Context, bail};
        use xldiff_ops::Content;

        let client = self.server.client()?.context("no service is named")?;
        // An upload has a name, but no folder.
        if let Some(file) = sources
            .get("file")
            .filter(|_| command.has_field("workbook_path"))
        {
            values.insert("workbook_path".to_owned(), vec![file.name.clone()]);
        }
        let mut job = crate::service::client::Job::new(command.name).fields(&values);
        for input in command.inputs.workbooks() {
            let Some(Source { name, content, .. }) = sources.get(input.name) else {
                continue;
            };
            job = match content {
                Content::Path(path) if path.is_dir() => {
                    bail!("{name} is a folder; give --server a workbook or an archive")
                }
                Content::Path(path) => job.file(input.suffix, path),
                Content::Bytes(bytes) => job.bytes(input.suffix, name, bytes.clone()),
            };
        }
        if !sources.is_empty() {
            job = job.field("password", &reader.options.password);
        }
        let result = client.run(job)?;
        // An older service passes over a field that it does not know.
        for (field, proof) in [
            ("redact", "redacted"),
            ("settings", "breaches"),
            ("template", "input_cells"),
        ] {
            if values.contains_key(field) && result.get(proof).is_none() {
                bail!(
                    "the service does not know the field {field}; upgrade it, or leave out --server"
                );
            }
        }
        Ok(Reply {
            result,
            fetch: Box::new(move |url| client.download(url)),
        })
    }
}

#[cfg(not(feature = "server"))]
impl Remote {
    pub fn is_named(&self) -> bool {
        false
    }

    pub fn run(
        &self,
        _: &Command,
        _: FieldValues,
        _: &BTreeMap<&'static str, Source>,
        _: &Reader,
    ) -> Result<Reply> {
        anyhow::bail!("this xldiff was built without --server")
    }
}
