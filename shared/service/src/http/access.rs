//! Who is calling, and whether they may ask for what they ask.

use axum::Json;
use axum::extract::{Request as HttpRequest, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use sha2::{Digest, Sha256};
use xldiff_ops::Recording;
use xldiff_repo::RepoPath;

use super::client::{Client, Peer, Shared};
use super::error::ApiError;
use crate::Service;
use crate::job::JobId;
use crate::request::{Request, Work};
use crate::users::{Directory, Refusal, Role, User};

/// On a service with users, it puts the caller's [`User`] in the request's extensions. It logs each refusal.
pub(super) async fn check(
    State(service): Shared,
    mut request: HttpRequest,
    next: Next,
) -> Response {
    let path = request.uri().path().to_owned();
    let address = request.extensions().get::<Peer>().map(|it| it.0.clone());
    let (name, response) = match identify(&service, request.method(), request.headers()).await {
        Ok(user) => {
            let name = user.as_ref().and_then(|it| it.name.clone());
            user.map(|user| request.extensions_mut().insert(user));
            (name, next.run(request).await)
        }
        Err(refusal) => (None, refusal.into_response()),
    };
    if let (status @ (401 | 403 | 429), Some(ApiError { message, .. })) =
        (response.status().as_u16(), response.extensions().get())
    {
        tracing::info!(target: "audit", user = name, uploader_ip = address, path, status, error = message, "request refused");
    }
    response
}

/// Gives `None` on a service that has no users.
async fn identify(
    service: &Service,
    method: &Method,
    headers: &HeaderMap,
) -> Result<Option<User>, ApiError> {
    let [site, credentials] = ["sec-fetch-site", "authorization"].map(|name| {
        let value = headers.get(name).and_then(|it| it.to_str().ok());
        value.unwrap_or_default()
    });
    if service.settings.is_open() {
        // Any page that the user visits could otherwise post a form to their own machine.
        let is_foreign = matches!(site, "cross-site" | "same-site");
        if is_foreign && !method.is_safe() {
            return Err(forbidden("pages of other sites may not send jobs"));
        }
        return Ok(None);
    }
    let bearer = credentials
        .split_once(' ')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let token = bearer.map(|(_, token)| token.trim());
    // Comparing digests takes no longer for a near miss.
    let is_nameless = service
        .settings
        .api_tokens
        .iter()
        .any(|own| Some(Sha256::digest(own)) == token.map(Sha256::digest));
    match (&service.settings.users, token) {
        (users, _) if is_nameless => Ok(users.as_ref().map(|_| User::default())),
        (Some(users), Some(token)) => Ok(Some(users.user_of(token).await?)),
        _ => Err(ApiError::new(
            StatusCode::UNAUTHORIZED,
            "send a token of this service, as Authorization: Bearer <token>",
        )),
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unproved(why) => Self::new(StatusCode::UNAUTHORIZED, why),
            Refusal::Stranger => {
                forbidden("the issuer knows you, but no user of this service has your claims")
            }
            Refusal::Nameless => forbidden(
                "your token has no verified email address, and your entry in USERS has no name",
            ),
            Refusal::IssuerDown(why) => Self::new(StatusCode::SERVICE_UNAVAILABLE, why),
        }
    }
}

fn forbidden(why: impl std::fmt::Display) -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, why)
}

/// `snapshots` are those that the request takes as inputs. A name that is looked up in the Snapshot Repo
/// is not judged here, since the job finds only what lies in the user's folders.
pub(super) fn authorize<'a>(
    service: &Service,
    request: &'a Request,
    snapshots: impl Iterator<Item = &'a RepoPath>,
) -> Result<(), ApiError> {
    let user = request.user();
    let (role, needs_name, path) = match &request.work {
        Work::Extract(extract) => (Role::Submit, false, Some(&extract.workbook)),
        Work::Download { path } | Work::Original { path } | Work::Versions { workbook: path } => {
            (Role::Read, false, Some(path))
        }
        Work::Command(call) => match service.recording(call) {
            Some(Recording::Settings) => (Role::Admin, false, None),
            Some(Recording::Verdict) => (Role::Approve, true, None),
            Some(Recording::Comment) => (Role::Submit, true, None),
            None => (Role::Read, false, None),
        },
        Work::Workbooks => (Role::Read, false, None),
    };
    if user.role < role {
        return Err(forbidden(format!(
            "this needs the role {}, and yours is {}",
            json!(role),
            json!(user.role)
        )));
    }
    if needs_name && user.name.is_none() {
        return Err(forbidden(
            "only a named user can decide or comment; the service's USERS setting names them",
        ));
    }
    if let Some(outside) = snapshots.chain(path).find(|it| !user.sees(it)) {
        return Err(forbidden(format!(
            "{outside} is not in your folders: {}",
            user.folders.join(", ")
        )));
    }
    if let Some(url) = &request.repo_url {
        let remote = service
            .settings
            .remote(Some(url))
            .map_err(ApiError::invalid)?;
        if !user.folders.is_empty()
            && !service
                .settings
                .repo
                .as_ref()
                .is_some_and(|own| own.is_same(&remote))
        {
            return Err(forbidden(
                "your folders are those of the service's own Snapshot Repo, so you cannot name another",
            ));
        }
    }
    Ok(())
}

/// Counts a job and some bytes to the share of a user, on a service that has users.
pub(super) async fn take_share(
    service: &Service,
    user: Option<&User>,
    job: Option<JobId>,
    bytes: u64,
) -> Result<(), ApiError> {
    let Some(user) = user else { return Ok(()) };
    let most = service.settings.max_bytes_per_user;
    if bytes > most {
        return Err(ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("this alone is over MAX_BYTES_PER_USER ({most})"),
        ));
    }
    let admitted = service.admit(user, job, bytes).await?;
    admitted.map_err(|why| ApiError::new(StatusCode::TOO_MANY_REQUESTS, why))
}

pub(super) async fn me(client: Client) -> impl IntoResponse {
    let user = client.user.unwrap_or_default();
    Json(
        json!({ "name": user.name, "role": user.role, "folders": user.folders, "may_approve": user.actor().may_approve }),
    )
}

pub(super) async fn sign_in(State(service): Shared) -> impl IntoResponse {
    let (issuer, client_id) = service
        .settings
        .users
        .as_ref()
        .and_then(Directory::sign_in)
        .unzip();
    Json(json!({ "issuer": issuer, "client_id": client_id }))
}
