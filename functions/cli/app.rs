//! The arguments from which the application is built: how to read, which settings, and where to run.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use xldiff_ops::files::{Protected, read_text};
use xldiff_ops::settings::Finder;
use xldiff_ops::{App, Reader, Service};
use xldiff_workbook::{Converter, ReadOptions};

use crate::output::workbook_bar;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// A file whose first line is the password of an encrypted workbook
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// LibreOffice, for .xls and .ods [default: found on the PATH]
    #[arg(long, env = "CONVERTER_PATH", value_name = "PATH")]
    converter_path: Option<PathBuf>,
    /// Seconds that LibreOffice may take
    #[arg(
        long,
        env = "EXTRACTION_TIMEOUT_SECONDS",
        default_value_t = 900,
        value_name = "N"
    )]
    converter_timeout: u64,
    /// What reads .xlsb
    #[arg(
        long,
        env = "XLSB_READER",
        default_value = "native",
        ignore_case = true
    )]
    xlsb_reader: XlsbReader,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum XlsbReader {
    Native,
    Converter,
}

impl ReadArgs {
    /// The application reads the settings files on disk, and does the work itself.
    pub fn app(&self) -> Result<App> {
        Ok(App {
            reader: self.reader()?,
            settings: vec![Finder::on_disk()],
            service: None,
            on_progress: Some(workbook_bar()),
        })
    }

    /// No output may replace the password's file.
    pub fn protected(&self) -> Protected {
        let mut protected = Protected::default();
        protected.extend(&self.password_file);
        protected
    }

    fn reader(&self) -> Result<Reader> {
        let text = self.password_file.as_deref().map(read_text).transpose()?;
        let options = ReadOptions {
            password: text.map(|text| text.lines().next().unwrap_or_default().to_owned()),
            converter: Converter {
                path: self.converter_path.clone(),
                timeout: Duration::from_secs(self.converter_timeout),
                for_xlsb: self.xlsb_reader == XlsbReader::Converter,
            },
            ..ReadOptions::default()
        };
        Ok(Reader {
            options,
            password_hint: " (see --password-file)",
            extracted_at: None,
        })
    }
}

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// Do not read .xldiff.yaml
    #[arg(long)]
    pub no_settings: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Service")]
pub struct ServerArgs {
    /// Have the xldiff service at this URL do the work; its token is read from XLDIFF_TOKEN
    #[cfg(feature = "server")]
    #[arg(
        long,
        env = "XLDIFF_SERVER",
        hide_env_values = true,
        value_name = "URL"
    )]
    server: Option<String>,
}

impl ServerArgs {
    pub fn service(&self) -> Result<Option<Arc<dyn Service>>> {
        #[cfg(feature = "server")]
        if let Some(url) = self
            .server
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            let token = std::env::var("XLDIFF_TOKEN").ok();
            return Ok(Some(Arc::new(xldiff_client::Client::new(url, token)?)));
        }
        Ok(None)
    }
}

pub fn app(read: &ReadArgs, server: &ServerArgs, reads_settings: bool) -> Result<App> {
    let mut app = read.app()?;
    app.settings.retain(|_| reads_settings);
    Ok(App {
        service: server.service()?,
        ..app
    })
}

/// Gives the application that the environment's variables describe, for a front end that has no arguments.
pub fn app_from_environment(server: Option<String>, reads_settings: bool) -> Result<App> {
    let server = from_arguments(server.map(|url| format!("--server={url}")))?;
    Ok(App {
        on_progress: None,
        ..app(&from_arguments(None)?, &server, reads_settings)?
    })
}

/// What the arguments leave out comes from the environment's variables.
pub fn from_arguments<A: Args>(arguments: Option<String>) -> Result<A> {
    let definition = A::augment_args(clap::Command::new("xldiff")).no_binary_name(true);
    Ok(A::from_arg_matches(
        &definition.try_get_matches_from(arguments)?,
    )?)
}
