//! `--server`, for the subcommands that a service can do in their place.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::input::{Input, Reader};
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Service")]
pub struct Remote {
    #[cfg(feature = "server")]
    #[command(flatten)]
    server: crate::service::client::ServerArgs,
}

/// A job, and which of its results is wanted.
#[cfg_attr(not(feature = "server"), expect(dead_code))]
pub struct Request<'a> {
    pub route: &'static str,
    /// Each with what its field's name ends in: `_a`.
    pub inputs: &'a [(&'static str, &'a Input)],
    pub fields: Value,
    /// The field of the result that links to what is wanted.
    pub link: &'static str,
}

impl Remote {
    /// Has the service do the job, and writes what it made. Gives the result, or `None` if no
    /// service is named.
    pub fn print(
        &self,
        request: Request<'_>,
        reader: &Reader,
        path: Option<&Path>,
    ) -> Result<Option<Value>> {
        let mut made = Vec::new();
        let Some(result) = self.run(request, reader, &mut made)? else {
            return Ok(None);
        };
        let warnings = result["warnings"].as_array().into_iter().flatten();
        warnings
            .filter_map(Value::as_str)
            .for_each(|warning| output::say("warning", warning));
        output::write(path, |out| out.write_all(&made))?;
        Ok(Some(result))
    }

    pub fn is_named(&self) -> bool {
        #[cfg(feature = "server")]
        return self.server.url().is_some();
        #[cfg(not(feature = "server"))]
        false
    }

    #[cfg(feature = "server")]
    pub fn run(
        &self,
        request: Request<'_>,
        reader: &Reader,
        out: &mut dyn Write,
    ) -> Result<Option<Value>> {
        let Some(client) = self.server.client()? else {
            return Ok(None);
        };
        let mut job = crate::service::client::Job::new(request.route).fields(&request.fields);
        for &(suffix, input) in request.inputs {
            job = match input {
                Input::File(path) => job.file(suffix, path),
                Input::Bytes { name, bytes } => job.bytes(suffix, name, bytes.clone()),
                Input::Folder(path) => anyhow::bail!(
                    "{} is a folder; give --server a workbook or an archive",
                    path.display()
                ),
            };
        }
        let done = client.run(job.field(
            "password",
            reader.password().filter(|_| !request.inputs.is_empty()),
        ))?;
        done.download(request.link, out)?;
        Ok(Some(done.result))
    }

    #[cfg(not(feature = "server"))]
    pub fn run(&self, _: Request<'_>, _: &Reader, _: &mut dyn Write) -> Result<Option<Value>> {
        Ok(None)
    }
}
