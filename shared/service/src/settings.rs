//! The settings, read from the environment. `docs/service/service-settings.md` lists them.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use tracing::Level;
use xldiff_ops::parse_flag;
use xldiff_repo::{Login, Person, Remote};

use crate::users::Directory;

/// Of this program, for the audit log, `/health` and outgoing requests.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Settings {
    /// `None` only where no job that needs it can run.
    pub repo: Option<Remote>,
    pub repo_config: xldiff_repo::Config,
    pub allowed_repo_prefixes: Vec<Remote>,
    pub converter_path: Option<PathBuf>,
    pub convert_xlsb: bool,
    pub max_upload_bytes: u64,
    pub timeout: Duration,
    pub result_ttl: Duration,
    pub worker_concurrency: usize,
    pub temp_storage: PathBuf,
    pub include_evaluated_default: bool,
    pub log_level: Level,
    pub callbacks_enabled: bool,
    pub callback_key: Option<Vec<u8>>,
    /// It is told when a version waits or is decided.
    pub approval_callback_url: Option<url::Url>,
    pub(crate) api_tokens: Vec<String>,
    pub(crate) users: Option<Directory>,
    pub max_jobs_per_user: usize,
    pub max_bytes_per_user: u64,
    pub allowed_fetch_hosts: Vec<String>,
    pub public_url: Option<String>,
    pub max_queued_jobs: u64,
    pub job_memory_bytes: u64,
    pub lease: Duration,
    pub idle_timeout: Duration,
    /// How long a `GET` waits for the Snapshot Repo before it answers 202.
    pub lookup_wait: Duration,
}

/// Ten years, so that no sum of times overflows.
const MOST_SECONDS: u64 = 315_360_000;

/// A user's jobs are listed in one record, and DynamoDB takes 400 KB.
const MOST_JOBS_PER_USER: u64 = 4000;

const GITHUBS_LARGEST_FILE: u64 = 100 << 20;
const SMALLEST_PART: u64 = 1 << 20;

impl Settings {
    /// `fallback` gives a back end's own value for a setting that the environment lacks.
    pub fn from_env(fallback: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let env = Env(fallback);
        let temp_storage = env.path("TEMP_STORAGE_PATH");
        let temp_storage = temp_storage.unwrap_or_else(std::env::temp_dir);
        let remote = |text: &str| Remote::parse(text).map_err(anyhow::Error::from);
        let repo = env.text("SNAPSHOT_REPO_URL");
        let mut repo = repo
            .map(|url| remote(&url))
            .transpose()
            .context("SNAPSHOT_REPO_URL")?;
        if let (Some(repo), Some(password)) = (&mut repo, env.text("SNAPSHOT_REPO_TOKEN")) {
            let username = env.text_or("SNAPSHOT_REPO_USERNAME", "x-access-token");
            repo.login = Some(Login { username, password });
        }
        let prefixes = env.list("ALLOWED_REPO_PREFIXES");
        let prefixes: Result<_> = prefixes.iter().map(|prefix| remote(prefix)).collect();
        let max_file_bytes = env.positive("SNAPSHOT_REPO_MAX_FILE_BYTES", GITHUBS_LARGEST_FILE)?;
        ensure!(
            max_file_bytes >= SMALLEST_PART,
            "SNAPSHOT_REPO_MAX_FILE_BYTES must be at least {SMALLEST_PART}"
        );
        let public_url = env.parse::<url::Url>("PUBLIC_URL")?;
        Ok(Self {
            repo,
            repo_config: xldiff_repo::Config {
                cache_dir: (env.path("SNAPSHOT_REPO_LOCAL_PATH"))
                    .unwrap_or_else(|| temp_storage.join("xldiff-repo-cache")),
                branch: env.text("SNAPSHOT_REPO_BRANCH"),
                committer: Person {
                    name: env.text_or("SNAPSHOT_COMMITTER_NAME", "xldiff"),
                    email: env.text_or("SNAPSHOT_COMMITTER_EMAIL", "xldiff@localhost"),
                },
                tracked_ref: env.text("TRACKED_ORIGIN_REF"),
                max_file_bytes: max_file_bytes.try_into()?,
                ssh_command: None,
                interactive: false,
                first_answer_within: None,
                folders: Vec::new(),
            },
            allowed_repo_prefixes: prefixes.context("ALLOWED_REPO_PREFIXES")?,
            converter_path: env.path("CONVERTER_PATH"),
            convert_xlsb: match env.text_or("XLSB_READER", "native").to_lowercase().as_str() {
                "native" => false,
                "converter" => true,
                other => bail!("XLSB_READER must be native or converter, not {other:?}"),
            },
            max_upload_bytes: env.positive("MAX_UPLOAD_BYTES", 200 << 20)?,
            timeout: env.seconds("EXTRACTION_TIMEOUT_SECONDS", 900)?,
            result_ttl: env.seconds("RESULT_TTL_SECONDS", 36_000)?,
            worker_concurrency: env.positive("WORKER_CONCURRENCY", 4)?.try_into()?,
            temp_storage,
            include_evaluated_default: env.flag("INCLUDE_EVALUATED_DEFAULT")?,
            log_level: match env.text_or("LOG_LEVEL", "info").to_lowercase().as_str() {
                "warning" => Level::WARN,
                "critical" => Level::ERROR,
                level => level.parse().context("LOG_LEVEL")?,
            },
            callbacks_enabled: env.flag("CALLBACKS_ENABLED")?,
            callback_key: env.text("CALLBACK_SECRET").map(signing_key).transpose()?,
            approval_callback_url: env.parse("APPROVAL_CALLBACK_URL")?,
            api_tokens: env.list("API_TOKENS"),
            users: users(&env)?,
            max_jobs_per_user: env
                .positive("MAX_JOBS_PER_USER", 200)?
                .min(MOST_JOBS_PER_USER)
                .try_into()?,
            max_bytes_per_user: env.positive("MAX_BYTES_PER_USER", 20 << 30)?,
            allowed_fetch_hosts: env.list("ALLOWED_FETCH_HOSTS"),
            public_url: public_url.map(|url| url.as_str().trim_end_matches('/').to_owned()),
            max_queued_jobs: env.positive("MAX_QUEUED_JOBS", 10_000)?,
            job_memory_bytes: env.positive("MAX_JOB_MEMORY_BYTES", 8 << 30)?,
            lease: env.seconds("JOB_LEASE_SECONDS", 60)?,
            idle_timeout: env.seconds("IDLE_TIMEOUT_SECONDS", 30)?,
            lookup_wait: env.seconds("LOOKUP_WAIT_SECONDS", 900)?,
        })
    }

    /// Whether a request needs no token.
    pub fn is_open(&self) -> bool {
        self.api_tokens.is_empty() && self.users.is_none()
    }

    /// The Snapshot Repo that a request names, if it may.
    pub fn remote(&self, requested: Option<&str>) -> Result<Remote, xldiff_repo::Error> {
        let invalid = xldiff_repo::Error::Invalid;
        let Some(url) = requested else {
            let why = "this service has no SNAPSHOT_REPO_URL";
            return self.repo.clone().ok_or_else(|| invalid(why.to_owned()));
        };
        let mut remote = Remote::parse(url)?;
        if let Some(own) = self.repo.as_ref().filter(|own| own.is_same(&remote)) {
            return Ok(own.clone());
        }
        let mut prefixes = self.allowed_repo_prefixes.iter();
        let Some(prefix) = prefixes.find(|prefix| remote.is_under(prefix)) else {
            return Err(invalid(format!(
                "snapshot_repo_url {remote} is neither SNAPSHOT_REPO_URL nor under ALLOWED_REPO_PREFIXES"
            )));
        };
        let neighbour = self
            .repo
            .as_ref()
            .filter(|own| own.shares_server_with(&remote));
        remote.login = (remote.login)
            .or_else(|| prefix.login.clone())
            .or_else(|| neighbour?.login.clone());
        Ok(remote)
    }
}

fn users(env: &Env<'_>) -> Result<Option<Directory>> {
    let (name, yaml) = match (env.text("USERS"), env.path("USERS_FILE")) {
        (None, None) => return Ok(None),
        (Some(yaml), None) => ("USERS", yaml),
        (None, Some(path)) => (
            "USERS_FILE",
            xldiff_ops::files::read_text(&path).context("USERS_FILE")?,
        ),
        _ => bail!("set USERS or USERS_FILE, and not both"),
    };
    Directory::parse(&yaml).context(name).map(Some)
}

/// Standard Webhooks writes a key as `whsec_` and base64.
fn signing_key(secret: String) -> Result<Vec<u8>> {
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(&secret));
    key.ok().filter(|key| key.len() >= 24).context(
        "CALLBACK_SECRET must be whsec_ and at least 24 bytes in base64, \
         as from: echo whsec_$(openssl rand -base64 32)",
    )
}

struct Env<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Env<'_> {
    /// An empty value counts as none.
    fn text(&self, name: &str) -> Option<String> {
        let given = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let own = std::env::var(name).ok().and_then(given);
        own.or_else(|| self.0(name).and_then(given))
    }

    fn text_or(&self, name: &str, default: &str) -> String {
        self.text(name).unwrap_or_else(|| default.to_owned())
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.text(name).map(PathBuf::from)
    }

    fn list(&self, name: &str) -> Vec<String> {
        let text = self.text_or(name, "");
        let items = text.split([',', '\n']).map(str::trim);
        items
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect()
    }

    fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: String| text.parse().map_err(|why| anyhow!("{name}={text}: {why}"));
        self.text(name).map(parse).transpose()
    }

    fn positive(&self, name: &str, default: u64) -> Result<u64> {
        let number = self.parse(name)?.unwrap_or(default);
        ensure!(number > 0, "{name} must be more than 0");
        Ok(number)
    }

    fn seconds(&self, name: &str, default: u64) -> Result<Duration> {
        let seconds = self.positive(name, default)?;
        Ok(Duration::from_secs(seconds.min(MOST_SECONDS)))
    }

    fn flag(&self, name: &str) -> Result<bool> {
        let text = self.text_or(name, "false");
        parse_flag(&text).with_context(|| format!("{name} must be true or false, not {text:?}"))
    }
}
