//! What a handler is told of the service and of whoever calls it.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;

use crate::users::User;
use crate::{Caller, Service};

pub(super) type Shared = State<Arc<Service>>;

/// The client's address. Whoever serves the router puts it in each request's extensions.
#[derive(Clone)]
pub struct Peer(pub String);

/// The other end of a request.
pub(super) struct Client {
    pub caller: Caller,
    /// This is `None` on a service that has no users.
    pub user: Option<User>,
    /// This service, as the client reaches it.
    pub base_url: String,
}

impl FromRequestParts<Arc<Service>> for Client {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Infallible> {
        let header = |name: &str| parts.headers.get(name)?.to_str().ok();
        let base_url = service.settings.public_url.clone().unwrap_or_else(|| {
            let scheme = match header("x-forwarded-proto") {
                Some("https") => "https",
                _ => "http",
            };
            format!("{scheme}://{}", header("host").unwrap_or("localhost"))
        });
        let peer = parts.extensions.get::<Peer>();
        let caller = Caller {
            address: peer.map(|peer| peer.0.clone()).unwrap_or_default(),
            forwarded_for: header("x-forwarded-for").map(str::to_owned),
        };
        let user = parts.extensions.get().cloned();
        Ok(Self {
            caller,
            user,
            base_url,
        })
    }
}

impl Client {
    pub fn name(&self) -> Option<&str> {
        self.user.as_ref()?.name.as_deref()
    }
}
