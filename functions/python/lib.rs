//! `xldiff._native`, which runs one command for the Python package in `xldiff/`. Inputs and options have
//! the names that they have in the API.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use xldiff_cli::RepoArgs;
use xldiff_ops::files::{self, Protected};
use xldiff_ops::{
    AnyCommand, AnyReply, Artifact, Content, Error, ErrorKind, FieldValues, FormatInfo, Inputs,
    Source, Style, WorkbookInRepo,
};

#[derive(FromPyObject)]
enum Workbook {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

/// These are the attributes of `Request` in `xldiff/_calling.py`.
#[derive(FromPyObject)]
struct Request {
    command: String,
    inputs: BTreeMap<String, Workbook>,
    options: FieldValues,
    /// The output may replace none of these files, from which options were read.
    option_files: Vec<PathBuf>,
    repo: Option<String>,
    /// This has the workbook and the commit, for a command that reads a history.
    history: Option<(PathBuf, String)>,
    output: Option<PathBuf>,
    password: Option<String>,
    no_settings: bool,
    server: Option<String>,
}

#[pyclass(frozen, module = "xldiff._native")]
struct Reply {
    reply: AnyReply,
    formats: Vec<FormatInfo>,
    inputs: Protected,
}

fn commands() -> impl Iterator<Item = AnyCommand> {
    xldiff_ops::sign_off::with_sign_off(xldiff_ops::commands::all()).into_iter()
}

fn command_named(name: &str) -> Result<AnyCommand, Error> {
    let command = commands().find(|command| command.name == name);
    command.ok_or_else(|| ErrorKind::Options.because(format!("there is no command {name}")))
}

impl Request {
    fn run(mut self) -> Result<Reply, Error> {
        let command = command_named(&self.command)?;
        let options = command.parse(&self.options)?;
        let mut app = xldiff_cli::app_from_environment(self.server, !self.no_settings)
            .map_err(|why| ErrorKind::Options.because(why))?;
        app.reader.options.password = self.password;
        app.reader.password_hint = " (give it as password=)";

        let unreachable = |why| ErrorKind::Git.because(format!("{why:#}"));
        let place = RepoArgs::from_environment(self.repo.clone()).map_err(unreachable)?;
        let records = match command.inputs {
            Inputs::Records(_) => place.open(&app).map_err(unreachable)?,
            _ => None,
        };
        let mut given = place.recorded(&app, records.as_ref()).given();
        if let Some((workbook, rev)) = self.history {
            let workbook = WorkbookInRepo {
                workbook,
                repo: self.repo,
                rev,
            };
            given.in_repo = Some(match app.service {
                Some(_) => workbook,
                None => place.data.with_repo(workbook).map_err(unreachable)?,
            });
        }
        let mut inputs = Protected::default();
        inputs.extend(self.option_files);
        for input in command.inputs.workbooks() {
            let source = match self.inputs.remove(input.name) {
                None => continue,
                Some(Workbook::Bytes(bytes)) => Source::new(
                    format!("{}.xlsx", input.name),
                    Content::Bytes(bytes.to_vec()),
                ),
                Some(Workbook::Path(path)) => {
                    inputs.extend([&path]);
                    files::find(path)?
                }
            };
            given.sources.insert(input.name, source);
        }
        if let Some((kind, path)) = command.makes.zip(self.output.as_deref()) {
            files::check_artifact(kind, path, &inputs)?;
        }
        let reply = command.run(&app, options, given)?;
        if let Some((artifact, path)) = reply.artifact.as_ref().zip(self.output.as_deref()) {
            files::write_artifact(artifact, path)?;
        }
        Ok(Reply {
            reply,
            formats: command.formats,
            inputs,
        })
    }
}

/// Lets other threads run during the work, and raises the exception of its error's kind.
fn unlocked<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    py.detach(work).or_else(|error| {
        let class = match error.kind {
            ErrorKind::Options | ErrorKind::OptionFile(_) => "OptionsError",
            ErrorKind::Io(std::io::ErrorKind::NotFound) => "MissingFileError",
            ErrorKind::Io(_) => "FileError",
            ErrorKind::Workbook => "WorkbookError",
            ErrorKind::Password => "PasswordError",
            ErrorKind::Place => "PlaceError",
            ErrorKind::Settings => "SettingsError",
            ErrorKind::Git => "GitError",
            ErrorKind::Service => "ServiceError",
            ErrorKind::Sensitive
            | ErrorKind::Contract
            | ErrorKind::Refused
            | ErrorKind::Inspection => "RefusedError",
            ErrorKind::Bug => "Error",
        };
        let class = py.import("xldiff.errors")?.getattr(class)?;
        Err(PyErr::from_value(class.call1((error.to_string(),))?))
    })
}

impl Reply {
    fn written(&self, format: &str) -> Result<Vec<u8>, Error> {
        let mut formats = self.formats.iter();
        let Some(format) = formats.find(|it| it.name == format || it.alias == Some(format)) else {
            let known = self.formats().join(", ");
            return Err(ErrorKind::Options.because(format!("the format must be one of {known}")));
        };
        let (style, mut bytes) = (Style::default(), Vec::new());
        self.reply.report(format)?(style, &mut bytes)?;
        match format.is_workbook && bytes.is_empty() {
            true => Err(ErrorKind::Options.because("call the command with xlsx=True")),
            false => Ok(bytes),
        }
    }
}

#[pymethods]
impl Reply {
    #[getter]
    fn exit_status(&self) -> u8 {
        self.reply.exit_status
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.reply.warnings.clone()
    }

    #[getter]
    fn headline(&self) -> String {
        serde_json::Value::from(self.reply.headline.clone()).to_string()
    }

    #[getter]
    fn formats(&self) -> Vec<&'static str> {
        self.formats.iter().map(|format| format.name).collect()
    }

    #[getter]
    fn workbook(&self) -> Option<&[u8]> {
        match &self.reply.artifact {
            Some(Artifact::Workbook { bytes, .. }) => Some(bytes),
            _ => None,
        }
    }

    fn report(&self, py: Python<'_>, format: &str) -> PyResult<Vec<u8>> {
        unlocked(py, || self.written(format))
    }

    fn save_report(&self, py: Python<'_>, path: PathBuf, format: &str) -> PyResult<()> {
        unlocked(py, || {
            self.inputs.check_report(&path)?;
            files::write_file(&path, self.written(format)?)
        })
    }
}

#[pyfunction]
fn run(py: Python<'_>, request: Request) -> PyResult<Reply> {
    unlocked(py, || request.run())
}

/// Gives each command's inputs and options, so that a test can hold the functions to them.
#[pyfunction]
fn parameters() -> BTreeMap<&'static str, Vec<String>> {
    let of_command = |command: AnyCommand| {
        let inputs = command.inputs.workbooks().iter().map(|input| input.name);
        let fields = command.fields.iter().filter(|it| it.is_on_command_line());
        let names = inputs.chain(fields.map(|field| field.name()));
        (command.name, names.map(String::from).collect())
    };
    commands().map(of_command).collect()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Reply>()?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(parameters, module)?)
}
