//! The SDK's configuration, and the secrets.
//!
//! Lambda puts the region and the role's credentials in the environment, so nothing else is tried:
//! no profile, no metadata service, and none of the crates that those need.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use aws_sdk_s3::config::retry::RetryConfig;
use aws_sdk_s3::config::timeout::TimeoutConfig;
use aws_sdk_s3::config::{BehaviorVersion, Credentials, Region, SharedCredentialsProvider};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use aws_types::SdkConfig;
use xldiff_service::Settings;

/// Short enough that the SDK's retries still fit in the 30 seconds that API Gateway waits.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// Settings that are too secret for a function's environment, by name.
pub(crate) type Secrets = BTreeMap<String, String>;

pub(crate) fn optional(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn required(name: &str) -> Result<String> {
    optional(name).with_context(|| format!("{name} is not set"))
}

pub(crate) fn sdk() -> Result<SdkConfig> {
    let credentials = Credentials::new(
        required("AWS_ACCESS_KEY_ID")?,
        required("AWS_SECRET_ACCESS_KEY")?,
        optional("AWS_SESSION_TOKEN"),
        None,
        "environment",
    );
    let client = aws_smithy_http_client::Builder::new()
        .tls_provider(Provider::Rustls(CryptoMode::Ring))
        .build_https();
    let timeouts = TimeoutConfig::builder().connect_timeout(CONNECT_TIMEOUT);
    let mut config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(required("AWS_REGION")?))
        .credentials_provider(SharedCredentialsProvider::new(credentials))
        .retry_config(RetryConfig::standard())
        .timeout_config(timeouts.build())
        .http_client(client);
    config.set_endpoint_url(optional("AWS_ENDPOINT_URL"));
    Ok(config.build())
}

pub(crate) async fn secrets(aws: &SdkConfig) -> Result<Secrets> {
    let Some(arn) = optional("SECRET_ARN") else {
        return Ok(Secrets::new());
    };
    let request = aws_sdk_secretsmanager::Client::new(aws).get_secret_value();
    let secret = request.secret_id(&arn).send().await;
    let secret = secret.with_context(|| format!("cannot read the secret {arn}"))?;
    // The parser's error could quote the secret.
    let parsed = serde_json::from_str(secret.secret_string().unwrap_or_default()).ok();
    parsed.with_context(|| format!("the secret {arn} must be a JSON object of strings"))
}

pub(crate) fn settings(secrets: &Secrets) -> Result<Settings> {
    // The rest of the function's memory is for the worker itself, and for git.
    let megabytes = optional("AWS_LAMBDA_FUNCTION_MEMORY_SIZE").and_then(|size| size.parse().ok());
    let memory = megabytes.map(|size: u64| ((size << 20) / 8 * 7).to_string());
    let settings = Settings::from_env(&|name| match name {
        "MAX_JOB_MEMORY_BYTES" => memory.clone(),
        _ => secrets.get(name).cloned(),
    })?;
    // A secret that lost its tokens must not open the API.
    ensure!(
        optional("REQUIRE_API_TOKENS").is_none() || !settings.is_open(),
        "the API's secret has neither API_TOKENS nor USERS"
    );
    Ok(settings)
}

/// A function has no home folder, so ssh is told where its key and known hosts are.
pub(crate) fn ssh_command(secrets: &Secrets, folder: &Path) -> Result<Option<String>> {
    let Some(key) = secrets.get("SNAPSHOT_REPO_SSH_KEY") else {
        return Ok(None);
    };
    let hosts = secrets.get("SNAPSHOT_REPO_KNOWN_HOSTS");
    let hosts = hosts.context("SNAPSHOT_REPO_SSH_KEY needs SNAPSHOT_REPO_KNOWN_HOSTS beside it")?;
    let write = |text: &str| {
        let (_, path) = tempfile::NamedTempFile::new_in(folder)?.keep()?;
        // ssh refuses a key that has carriage returns, or lacks its last line end.
        std::fs::write(&path, format!("{}\n", text.trim().replace('\r', "")))?;
        anyhow::Ok(path.display().to_string())
    };
    Ok(Some(format!(
        "ssh -F /dev/null -i '{}' -o UserKnownHostsFile='{}' \
         -o StrictHostKeyChecking=yes -o IdentitiesOnly=yes -o BatchMode=yes",
        write(key)?,
        write(hosts)?
    )))
}
