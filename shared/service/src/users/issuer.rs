//! An OpenID Connect issuer: finding its keys, and checking its tokens against them.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::sync::Mutex;
use url::{Host, Url};

use crate::net::{explain, install_tls};

/// Keys are fetched again after this, so that one which the issuer has withdrawn stops working.
const FRESH_FOR: Duration = Duration::from_secs(300);
/// While the issuer is down, the keys that it last gave are trusted for so long.
const TRUSTED_FOR: Duration = Duration::from_secs(3600);
/// Tokens that name unknown keys make us ask the issuer no more often than this.
const PAUSE: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(5);

pub(super) type Claims = Map<String, Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Issuer {
    pub url: String,
    pub audience: String,
    #[serde(default)]
    pub sign_in: bool,
    #[serde(skip)]
    known: std::sync::Mutex<Option<(Instant, Vec<Jwk>)>>,
    /// This says when the issuer was last asked, and why that failed.
    #[serde(skip)]
    asked: Mutex<Option<(Instant, Result<(), String>)>>,
}

pub(super) enum Unproved {
    Invalid(String),
    IssuerDown(String),
}

/// Nothing is checked yet. The claim only says whose keys to check the token with.
pub(super) fn claimed_issuer(token: &str) -> Option<String> {
    let claims: Claims = jsonwebtoken::dangerous::insecure_decode(token).ok()?.claims;
    claims.get("iss")?.as_str().map(String::from)
}

/// Whoever could change the keys on their way could be any user.
fn safe_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).with_context(|| format!("{text:?} is not a URL"))?;
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    ensure!(
        url.scheme() == "https" || (url.scheme() == "http" && is_loopback),
        "{url} must start with https://"
    );
    Ok(url)
}

impl Issuer {
    pub fn check(&self) -> Result<()> {
        ensure!(
            !self.audience.trim().is_empty(),
            "the audience of {} is empty",
            self.url
        );
        safe_url(&self.url).map(drop)
    }

    pub async fn verify(&self, token: &str) -> Result<Claims, Unproved> {
        let invalid = |why: &str| Unproved::Invalid(format!("the token {why}"));
        let header = jsonwebtoken::decode_header(token).map_err(|_| invalid("cannot be read"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(invalid("must be signed with a public key of its issuer"));
        }
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.url]);
        rules.set_audience(&[&self.audience]);
        rules.set_required_spec_claims(&["exp", "iss", "aud"]);
        rules.validate_nbf = true;

        let mut refusal = invalid("is signed with a key that its issuer does not have");
        for key in self.keys(header.kid.as_deref()).await? {
            let decoded = DecodingKey::from_jwk(&key)
                .and_then(|key| jsonwebtoken::decode(token, &key, &rules));
            refusal = match decoded.map_err(|error| error.into_kind()) {
                Ok(data) => return Ok(data.claims),
                Err(ErrorKind::ExpiredSignature) => return Err(invalid("has expired")),
                Err(ErrorKind::ImmatureSignature) => return Err(invalid("is not valid yet")),
                Err(ErrorKind::InvalidAudience) => {
                    return Err(invalid(&format!(
                        "is not for the audience {}",
                        self.audience
                    )));
                }
                Err(ErrorKind::MissingRequiredClaim(name)) => {
                    return Err(invalid(&format!("lacks the claim {name}")));
                }
                Err(_) => invalid("does not have a valid signature"),
            };
        }
        Err(refusal)
    }

    /// Gives the keys with this id, or all for a token that names none.
    async fn keys(&self, id: Option<&str>) -> Result<Vec<Jwk>, Unproved> {
        let fresh = self.known_keys(id, FRESH_FOR);
        if !fresh.is_empty() {
            return Ok(fresh);
        }
        let asked = self.ask().await;
        let keys = self.known_keys(id, TRUSTED_FOR);
        match asked {
            Err(why) if keys.is_empty() => Err(Unproved::IssuerDown(format!(
                "cannot get the keys of {}: {why}",
                self.url
            ))),
            _ => Ok(keys),
        }
    }

    fn known_keys(&self, id: Option<&str>, age: Duration) -> Vec<Jwk> {
        let known = self.known.lock().unwrap_or_else(|it| it.into_inner());
        let keys = known
            .iter()
            .filter(|(at, _)| at.elapsed() < age)
            .flat_map(|(_, keys)| keys);
        keys.filter(|it| id.is_none() || it.common.key_id.as_deref() == id)
            .cloned()
            .collect()
    }

    async fn ask(&self) -> Result<(), String> {
        let mut asked = self.asked.lock().await;
        if let Some((_, result)) = asked.as_ref().filter(|(at, _)| at.elapsed() < PAUSE) {
            return result.clone();
        }
        let result = self.fetch_keys().await.map_err(|why| format!("{why:#}"));
        let result = result.map(|keys| {
            *self.known.lock().unwrap_or_else(|it| it.into_inner()) = Some((Instant::now(), keys))
        });
        asked.insert((Instant::now(), result)).1.clone()
    }

    /// OpenID Connect Discovery 1.0, section 4.
    async fn fetch_keys(&self) -> Result<Vec<Jwk>> {
        install_tls();
        let client = reqwest::Client::builder()
            .timeout(TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        let get = async |url: &str| -> Result<Value> {
            let request = client.get(safe_url(url)?);
            let bytes = async { request.send().await?.error_for_status()?.bytes().await };
            Ok(serde_json::from_slice(
                &bytes.await.map_err(|error| anyhow!(explain(error)))?,
            )?)
        };
        let about = get(&format!(
            "{}/.well-known/openid-configuration",
            self.url.trim_end_matches('/')
        ))
        .await?;
        ensure!(
            about["issuer"] == *self.url,
            "it calls itself {}",
            about["issuer"]
        );
        let set = get(about["jwks_uri"].as_str().context("it names no jwks_uri")?).await?;
        // A set may also hold keys for encryption, and keys of kinds that are unknown here.
        let for_signing = set["keys"]
            .as_array()
            .context("it lists no keys")?
            .iter()
            .filter(|it| it["use"] != "enc");
        Ok(for_signing
            .filter_map(|it| Jwk::deserialize(it).ok())
            .collect())
    }
}
