//! Sends jobs to a deployed service, and waits for them.

use std::fs::File;
use std::io::{Cursor, Read};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::blocking::{self, Body, RequestBuilder, Response};
use reqwest::{Method, StatusCode, Url, header};
use serde_json::{Map, Value, json};
use xldiff_ops::{Content, ErrorKind, Service, Source};
use xldiff_service::job::{Failure, FailureCode};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A service that cannot be reached is tried long enough for a restart, and not too long for a mistyped address.
const UNREACHABLE_PATIENCE: Duration = Duration::from_secs(10);

/// The pause between polls grows, so a small job is seen to end at once and a long one costs few requests.
const FIRST_POLL_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_POLL_PAUSE: Duration = Duration::from_secs(3);

/// The pause before a request is sent again doubles, unless the service says how long to wait.
const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(10);

/// A service that is busy is tried for so long.
const PATIENCE: Duration = Duration::from_secs(120);
const API_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Client {
    http: blocking::Client,
    api: String,
    token: Option<String>,
}

impl Service for Client {
    fn run(
        &self,
        route: &str,
        fields: Map<String, Value>,
        files: &[(&str, &Source)],
    ) -> xldiff_ops::Result<Value> {
        self.job(route, fields, files)
            .map_err(|error| match error.downcast_ref::<Failure>() {
                Some(failure) if failure.code == FailureCode::ContractFailed => {
                    ErrorKind::Contract.because(error)
                }
                _ => ErrorKind::Service.because(error),
            })
    }

    fn download(&self, url: &str) -> xldiff_ops::Result<Vec<u8>> {
        let response = send(|| Ok(self.http.get(url)), Repeat::Always);
        let mut bytes = Vec::new();
        response
            .map_err(|why| ErrorKind::Service.because(why))?
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn snapshot(&self, path: &str, repo_url: Option<&str>) -> xldiff_ops::Result<Vec<u8>> {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let query = query
            .append_pair("path", path)
            .extend_pairs(repo_url.map(|it| ("snapshot_repo_url", it)))
            .finish();
        let get = || Ok(self.request(Method::GET, &format!("snapshots/download?{query}")));
        let mut response =
            send(get, Repeat::Always).map_err(|why| ErrorKind::Service.because(why))?;
        if response.status() == StatusCode::ACCEPTED {
            return Err(ErrorKind::Service
                .because(format!("the service is slow to read {path}; try again")));
        }
        let mut bytes = Vec::new();
        response.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Gives a file's content and its size.
fn open(source: &Source) -> Result<(Box<dyn Read + Send>, u64)> {
    if let Content::Path(path) = &source.content {
        ensure!(
            !path.is_dir(),
            "it is a folder; give --server a workbook or an archive"
        );
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        return Ok((Box::new(file), size));
    }
    let bytes = source.bytes()?;
    let size = bytes.len() as u64;
    Ok((Box::new(Cursor::new(bytes)), size))
}

impl Client {
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        let is_http = |url: &Url| matches!(url.scheme(), "http" | "https");
        let url = Url::parse(url).ok().filter(is_http);
        let url = url.context("--server takes a URL that starts with http:// or https://")?;
        let base = url
            .as_str()
            .trim_end_matches('/')
            .trim_end_matches("/api/v1");
        xldiff_service::install_tls();
        let http = blocking::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(None);
        Ok(Self {
            http: http.build()?,
            api: format!("{base}/api/v1"),
            token: token
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty()),
        })
    }

    /// Gives the job's result. The error of a job that failed is a [`Failure`].
    fn job(
        &self,
        route: &str,
        mut fields: Map<String, Value>,
        files: &[(&str, &Source)],
    ) -> Result<Value> {
        let bar = ProgressBar::new(100).with_finish(ProgressFinish::AndClear);
        bar.set_style(ProgressStyle::with_template(
            "{msg:30!} {bar:30} {percent}%",
        )?);
        for (suffix, file) in files {
            let id = self
                .upload(file, &bar)
                .with_context(|| format!("cannot send {}", file.file_name()))?;
            fields.insert(format!("upload_id{suffix}"), id);
        }
        let post = || Ok(self.request(Method::POST, route).json(&fields));
        let accepted: Value = send(post, Repeat::IfRefused)?.json()?;
        let id = accepted["job_id"]
            .as_str()
            .context("the service named no job")?;

        bar.set_length(100);
        let mut pause = FIRST_POLL_PAUSE;
        loop {
            sleep(pause);
            pause = pause.mul_f32(1.4).min(LONGEST_POLL_PAUSE);
            let poll = || Ok(self.request(Method::GET, &format!("jobs/{id}")));
            let polled = send(poll, Repeat::Always).with_context(|| format!("job {id}"));
            let mut view: Value = polled?.json()?;
            let text = |name: &str| view[name].as_str().unwrap_or_default();
            match text("status") {
                "success" => return Ok(view["result"].take()),
                "failed" => {
                    let code = serde_json::from_value(view["error_code"].clone());
                    let code = code.unwrap_or(FailureCode::Internal);
                    return Err(code.because(text("error")).into());
                }
                _ => bar.set_message(text("stage").replace(char::is_control, " ")),
            }
            bar.set_position(view["progress"].as_u64().unwrap_or(0));
        }
    }

    fn upload(&self, file: &Source, bar: &ProgressBar) -> Result<Value> {
        let (name, (_, size)) = (file.file_name(), open(file)?);
        let fields = json!({ "filename": name, "size_bytes": size });
        let ask = || Ok(self.request(Method::POST, "uploads").json(&fields));
        let mut upload: Value = send(ask, Repeat::Always)?.json()?;
        let url = upload["upload_url"]
            .as_str()
            .context("the service gave no link")?;
        bar.set_message(format!("sending {}", name.replace(char::is_control, " ")));
        bar.set_length(size);
        // A link carries its own signature, and S3 refuses a token beside it.
        let put = || {
            bar.set_position(0);
            Ok(self
                .http
                .put(url)
                .body(Body::sized(bar.wrap_read(open(file)?.0), size)))
        };
        send(put, Repeat::Always)?;
        Ok(upload["upload_id"].take())
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/{route}", self.api));
        match &self.token {
            Some(token) => request.bearer_auth(token).timeout(API_TIMEOUT),
            None => request.timeout(API_TIMEOUT),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Repeat {
    Always,
    /// Only when the service said that it did nothing: twice would be two jobs.
    IfRefused,
}

fn send(request: impl Fn() -> Result<RequestBuilder>, repeat: Repeat) -> Result<Response> {
    let (started, mut pause) = (Instant::now(), FIRST_RETRY_PAUSE);
    loop {
        let (error, patience) = match request()?.send() {
            Ok(response) if response.status().is_success() => return Ok(response),
            Ok(response) => {
                let status = response.status();
                let asked = response.headers().get(header::RETRY_AFTER);
                let asked = asked.and_then(|value| value.to_str().ok()?.parse().ok());
                pause = asked.map_or(pause, Duration::from_secs).min(PATIENCE);
                let may_pass = status == StatusCode::TOO_MANY_REQUESTS
                    || (status.is_server_error() && repeat == Repeat::Always);
                (refusal(response), may_pass.then_some(PATIENCE))
            }
            Err(error) => {
                let patience = (repeat == Repeat::Always).then_some(UNREACHABLE_PATIENCE);
                let error = anyhow::Error::from(error.without_url());
                (error.context("cannot reach the service"), patience)
            }
        };
        if patience.is_none_or(|patience| started.elapsed() + pause > patience) {
            return Err(error);
        }
        sleep(pause);
        pause = (pause * 2).min(LONGEST_RETRY_PAUSE);
    }
}

fn refusal(response: Response) -> anyhow::Error {
    let status = response.status();
    let body = response.json::<Value>().unwrap_or_default();
    match body["error"].as_str() {
        Some(error) if status == StatusCode::UNAUTHORIZED => {
            anyhow!(
                "the service wants a token in XLDIFF_TOKEN: {}",
                error.replace(char::is_control, " ")
            )
        }
        Some(error) => anyhow!("{}", error.replace(char::is_control, " ")),
        None => anyhow!("the service answered {status}"),
    }
}
