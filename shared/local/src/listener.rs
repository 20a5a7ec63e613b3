//! Connections. No client can hold one for nothing: headers, bodies and answers all have a clock.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{StatusCode, header, uri::Authority};
use axum::response::IntoResponse;
use futures_util::StreamExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use url::{Host, Url};
use xldiff_service::Settings;
use xldiff_service::http::{ApiError, Peer};

/// Accepting fails when the process has no file descriptor left, and trying again at once would spin.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

/// More wait in the system's backlog. With their files, these fit in the usual 1,024 descriptors.
const MOST_CONNECTIONS: usize = 400;

/// Each byte of a body buys this much time, so that a drip cannot last.
const SLOWEST_BYTES_PER_SECOND: f64 = 1000.0;

/// How long the rest of a refused body is read, since many clients listen only once they have sent.
const LINGER: Duration = Duration::from_secs(10);

pub(crate) async fn serve(
    listener: TcpListener,
    routes: Router,
    settings: &Settings,
    stop: &CancellationToken,
) {
    let idle = settings.idle_timeout;
    let on_loopback = listener
        .local_addr()
        .is_ok_and(|own| own.ip().is_loopback());
    let names = (on_loopback && settings.is_open()).then(|| OwnNames::new(settings));
    let turns = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    let connections = GracefulShutdown::new();
    let next = async || (turns.clone().acquire_owned().await, listener.accept().await);
    while let Some((turn, accepted)) = stop.run_until_cancelled(next()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(PAUSE_AFTER_ERROR).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(idle));
        let (routes, names) = (TowerToHyperService::new(routes.clone()), names.clone());
        let answer = service_fn(move |request: Request<Incoming>| {
            let refusal = names.as_ref().and_then(|names| names.check(&request).err());
            let mut request = request.map(|body| paced(body, idle));
            request.extensions_mut().insert(Peer(peer.ip().to_string()));
            let routes = routes.clone();
            async move {
                match refusal {
                    Some(refusal) => Ok(refusal.into_response()),
                    None => routes.call(request).await,
                }
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(idle)
            .serve_connection(TokioIo::new(Box::pin(stream)), answer);
        let connection = connections.watch(connection);
        tokio::spawn(async move { (connection.await, turn) });
    }
    drop(listener);
    let _ = timeout(idle, connections.shutdown()).await;
}

/// Fails a body that stalls or drips, and drains one that its route did not finish.
fn paced(body: Incoming, idle: Duration) -> Body {
    if hyper::body::Body::is_end_stream(&body) {
        return Body::empty();
    }
    let (sender, mut receiver) = mpsc::channel(2);
    tokio::spawn(async move {
        let mut chunks = Body::new(body).into_data_stream();
        let mut credit = Instant::now() + idle;
        loop {
            let next = timeout_at(credit.min(Instant::now() + idle), chunks.next()).await;
            let chunk = match next {
                Ok(None) => return,
                Ok(Some(chunk)) => chunk,
                Err(_) => Err(axum::Error::new("it stalled (IDLE_TIMEOUT_SECONDS)")),
            };
            let Ok(size) = chunk.as_ref().map(|bytes| bytes.len() as f64) else {
                return drop(sender.send(chunk).await);
            };
            credit += Duration::from_secs_f64(size / SLOWEST_BYTES_PER_SECOND);
            if sender.send(chunk).await.is_err() {
                let drain = async { while let Some(Ok(_)) = chunks.next().await {} };
                return drop(timeout(LINGER, drain).await);
            }
        }
    });
    Body::from_stream(futures_util::stream::poll_fn(move |context| {
        receiver.poll_recv(context)
    }))
}

/// An open server on loopback answers only to its own names. Otherwise any web page could point its
/// domain at 127.0.0.1 and read the Snapshot Repo (DNS rebinding).
#[derive(Clone)]
struct OwnNames {
    public: Option<String>,
}

impl OwnNames {
    fn new(settings: &Settings) -> Self {
        let url = settings
            .public_url
            .as_deref()
            .and_then(|url| Url::parse(url).ok());
        let public = url.and_then(|url| url.host_str().map(str::to_owned));
        Self { public }
    }

    fn check<B>(&self, request: &Request<B>) -> Result<(), ApiError> {
        let Some(host) = request.headers().get(header::HOST) else {
            return Ok(());
        };
        let authority = Authority::try_from(host.as_bytes()).ok();
        let is_ours = match authority.and_then(|authority| Host::parse(authority.host()).ok()) {
            Some(Host::Domain(name)) => name == "localhost" || Some(name) == self.public,
            address => address.is_some(),
        };
        let message = "this server is open and on loopback, so it answers only to localhost; \
                       to use another name, set PUBLIC_URL or API_TOKENS";
        match is_ours {
            true => Ok(()),
            false => Err(ApiError::new(StatusCode::FORBIDDEN, message)),
        }
    }
}
