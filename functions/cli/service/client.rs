//! `--server URL`: has a deployed service do a subcommand's work.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::blocking::{self, Body, RequestBuilder, Response};
use reqwest::{Method, StatusCode, Url, header};
use serde::Serialize;
use serde_json::{Map, Value, json};
use xldiff_service::job::FailureCode;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// For a service that cannot be reached: long enough for a restart, short enough for a mistyped address.
const UNREACHABLE_PATIENCE: Duration = Duration::from_secs(10);

/// The pause between polls grows, so a small job is seen to end at once and a long one costs few requests.
const FIRST_POLL_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_POLL_PAUSE: Duration = Duration::from_secs(3);

/// The pause before a request is sent again doubles, unless the service says how long to wait.
const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(10);

/// How long to keep trying a service that is busy.
const PATIENCE: Duration = Duration::from_secs(120);
const API_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, clap::Args)]
pub struct ServerArgs {
    /// Have the xldiff service at this URL do the work; its token is read from XLDIFF_TOKEN
    #[arg(
        long,
        env = "XLDIFF_SERVER",
        hide_env_values = true,
        value_name = "URL"
    )]
    server: Option<String>,
}

impl ServerArgs {
    pub fn url(&self) -> Option<&str> {
        let text = self.server.as_deref().map(str::trim);
        text.filter(|text| !text.is_empty())
    }

    pub fn client(&self) -> Result<Option<Client>> {
        let Some(text) = self.url() else {
            return Ok(None);
        };
        let is_http = |url: &Url| matches!(url.scheme(), "http" | "https");
        let url = Url::parse(text).ok().filter(is_http);
        let url = url.context("--server takes a URL that starts with http:// or https://")?;
        let base = url
            .as_str()
            .trim_end_matches('/')
            .trim_end_matches("/api/v1");
        xldiff_service::install_tls();
        let http = blocking::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(None);
        let token = std::env::var("XLDIFF_TOKEN").unwrap_or_default();
        Ok(Some(Client {
            http: http.build()?,
            api: format!("{base}/api/v1"),
            token: Some(token.trim().to_owned()).filter(|token| !token.is_empty()),
        }))
    }
}

struct Opened {
    content: Box<dyn Read + Send>,
    size: u64,
}

struct Upload {
    /// The end of the route's field: `_a` for `file_a`.
    suffix: &'static str,
    name: String,
    /// Is called again for each attempt.
    open: Box<dyn Fn() -> io::Result<Opened>>,
}

/// A job to send.
pub struct Job {
    route: &'static str,
    fields: Map<String, Value>,
    files: Vec<Upload>,
}

impl Job {
    pub fn new(route: &'static str) -> Self {
        Self {
            route,
            fields: Map::new(),
            files: Vec::new(),
        }
    }

    /// `None` is the same as leaving the field out.
    pub fn field(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), json!(value));
        self
    }

    pub fn fields(mut self, object: &impl Serialize) -> Self {
        if let Value::Object(fields) = json!(object) {
            self.fields.extend(fields);
        }
        self
    }

    pub fn file(mut self, suffix: &'static str, path: &Path) -> Self {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let path = path.to_owned();
        let open = Box::new(move || {
            let file = File::open(&path)?;
            let about = file.metadata()?;
            match about.is_dir() {
                true => Err(io::Error::other("a folder cannot be sent; send its zip")),
                false => Ok(Opened {
                    content: Box::new(file),
                    size: about.len(),
                }),
            }
        });
        self.files.push(Upload { suffix, name, open });
        self
    }

    pub fn bytes(mut self, suffix: &'static str, name: &str, bytes: Vec<u8>) -> Self {
        let bytes = std::sync::Arc::<[u8]>::from(bytes);
        let open = Box::new(move || {
            Ok(Opened {
                content: Box::new(Cursor::new(bytes.clone())),
                size: bytes.len() as u64,
            })
        });
        let name = name.to_owned();
        self.files.push(Upload { suffix, name, open });
        self
    }
}

pub struct Client {
    http: blocking::Client,
    api: String,
    token: Option<String>,
}

impl Client {
    /// Gives the job's result. The error of a job that failed is a [`xldiff_service::job::Failure`].
    pub fn run(&self, mut job: Job) -> Result<Value> {
        let bar = ProgressBar::new(100).with_finish(ProgressFinish::AndClear);
        bar.set_style(ProgressStyle::with_template(
            "{msg:30!} {bar:30} {percent}%",
        )?);
        for file in &job.files {
            let Upload { suffix, name, .. } = file;
            let id = self
                .upload(file, &bar)
                .with_context(|| format!("cannot send {name}"))?;
            job.fields.insert(format!("upload_id{suffix}"), id);
        }
        let post = || Ok(self.request(Method::POST, job.route).json(&job.fields));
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

    /// The file behind one of a result's links.
    pub fn download(&self, url: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        send(|| Ok(self.http.get(url)), Repeat::Always)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn upload(&self, file: &Upload, bar: &ProgressBar) -> Result<Value> {
        let Upload { name, open, .. } = file;
        let size = open()?.size;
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
                .body(Body::sized(bar.wrap_read(open()?.content), size)))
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
        _ if status == StatusCode::UNAUTHORIZED => {
            anyhow!("the service wants a token: set XLDIFF_TOKEN to one of its API_TOKENS")
        }
        Some(error) => anyhow!("{}", error.replace(char::is_control, " ")),
        None => anyhow!("the service answered {status}"),
    }
}
