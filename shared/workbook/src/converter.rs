//! Has LibreOffice turn a format that we do not read into OOXML.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use which::which;

use xldiff_package::ReadError;

/// A fresh profile's settings: no macros, no link updates, no recalculation.
const PROFILE: &str = include_str!("converter.xcu");
const URL_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':');
const USUAL_PLACES: [&str; 4] = [
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
];

#[derive(Debug, Clone)]
pub struct Converter {
    /// `CONVERTER_PATH`. Without it LibreOffice is looked for on the `PATH`.
    pub path: Option<PathBuf>,
    pub timeout: Duration,
    /// `XLSB_READER=converter`: use it for `.xlsb` too.
    pub for_xlsb: bool,
}

impl Default for Converter {
    fn default() -> Self {
        Self {
            path: None,
            timeout: Duration::from_secs(900),
            for_xlsb: false,
        }
    }
}

impl Converter {
    /// The workbook as `.xlsx`. `extension` is that of its true format.
    pub(crate) fn convert(&self, bytes: &[u8], extension: &str) -> Result<Vec<u8>, ReadError> {
        let program = self.program(extension)?;
        let failed = |error| {
            let program = program.display();
            ReadError::Converter(format!("the converter {program} could not be run: {error}"))
        };
        let folder = tempfile::tempdir().map_err(failed)?;
        let root = std::path::absolute(folder.path()).map_err(failed)?;
        let run = start(&program, &root, bytes, extension).map_err(failed)?;
        let Some(status) = run.wait(self.timeout).map_err(failed)? else {
            return Err(ReadError::Converter(format!(
                "LibreOffice did not convert this .{extension} file in {} seconds; \
                 raise EXTRACTION_TIMEOUT_SECONDS, or save the file as .xlsx",
                self.timeout.as_secs()
            )));
        };
        // LibreOffice reports success even when it could not load the file.
        let converted = fs::read(root.join("out/workbook.xlsx")).ok();
        converted.filter(|_| status.success()).ok_or_else(|| {
            let log = fs::read(root.join("log")).unwrap_or_default();
            let log = String::from_utf8_lossy(&log);
            let reason = log.lines().last().map_or(status.to_string(), str::to_owned);
            ReadError::Converter(format!(
                "LibreOffice could not convert this .{extension} file, which may be damaged: {reason}"
            ))
        })
    }

    pub fn find(&self) -> Option<PathBuf> {
        let found = match &self.path {
            Some(path) => which(path).ok(),
            None => USUAL_PLACES.iter().find_map(|name| which(name).ok()),
        };
        std::path::absolute(found?).ok()
    }

    fn program(&self, extension: &str) -> Result<PathBuf, ReadError> {
        if cfg!(target_arch = "wasm32") {
            return Err(ReadError::Converter(format!(
                "a .{extension} file cannot be read inside the browser; save it as .xlsx first"
            )));
        }
        self.find().ok_or_else(|| {
            let place = self.path.as_ref().map_or("on the PATH".into(), |path| {
                format!("at CONVERTER_PATH ({})", path.display())
            });
            ReadError::Converter(format!(
                "reading this .{extension} file needs LibreOffice, which is not {place}. Install it \
                 (`apt install libreoffice-calc`, `brew install --cask libreoffice`, or from \
                 libreoffice.org) or set CONVERTER_PATH to its `soffice` program"
            ))
        })
    }
}

fn start(program: &Path, root: &Path, bytes: &[u8], extension: &str) -> io::Result<Run> {
    let input = root.join("workbook").with_extension(extension);
    fs::write(&input, bytes)?;
    fs::create_dir_all(root.join("profile/user"))?;
    fs::write(root.join("profile/user/registrymodifications.xcu"), PROFILE)?;
    let profile = root.join("profile").to_string_lossy().replace('\\', "/");
    let profile = utf8_percent_encode(profile.trim_start_matches('/'), URL_PATH);
    let log = File::create(root.join("log"))?;

    let mut command = supervised(program);
    command
        .arg(format!("-env:UserInstallation=file:///{profile}"))
        .args(["--headless", "--norestore", "--nolockcheck"])
        .args(["--convert-to", "xlsx:Calc MS Excel 2007 XML", "--outdir"])
        .args([root.join("out"), input])
        .current_dir(root)
        .envs([("HOME", root), ("TMPDIR", root)])
        .envs([("LC_ALL", "C.UTF-8"), ("LANGUAGE", "en_US"), ("TZ", "UTC")])
        .stdin(Stdio::piped())
        .stdout(log.try_clone()?)
        .stderr(log);
    command.spawn().map(Run)
}

/// LibreOffice forks, so it runs in a process group beside a watcher that kills the group when our
/// end of its standard input closes. That also happens if this process is killed.
#[cfg(unix)]
fn supervised(program: &Path) -> Command {
    use std::os::unix::process::CommandExt;

    const WATCH: &str = r#"exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" 3<&- </dev/null"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCH, "sh"]).arg(program);
    command.process_group(0).env_clear();
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

#[cfg(not(unix))]
fn supervised(program: &Path) -> Command {
    Command::new(program)
}

/// A running converter, which ends with all its children when dropped.
struct Run(Child);

impl Run {
    fn wait(mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.0.try_wait()?;
            if status.is_some() || started.elapsed() > timeout {
                return Ok(status);
            }
            sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if cfg!(windows) && matches!(self.0.try_wait(), Ok(None)) {
            let tree = ["/F", "/T", "/PID", &self.0.id().to_string()];
            let _ = Command::new("taskkill").args(tree).output();
        }
        drop(self.0.stdin.take());
        let _ = self.0.wait();
    }
}
